/* Starts and stops clips and blends, on any layer. */
#include "animation/animation.h"
#include "animation/names.h"
#include "animation/playhead.h"
#include "base/sized_struct.h"
#include "world/entity.h"
#include "world/raw_access.h"

#include <lumina/scene.h>

enum {
    HOLD_STAGES = 2 /* each ANIMATION stage counts it down, and one comes between two ticks' requests */
};

typedef struct request {
    lum_clip clip;
    float fade;
    bool restarts;
    uint32_t layer;
    lum_blend blend;
    float weight;
    char mask[LUM_MAX_MASK_BONES][LUM_NAME_SIZE];
} request;

static const lum_animator stopped = { .clip = { .index = LUM_NO_INDEX,
                                                .playhead = { .speed = 1, .zeros = LUM_ZEROS_LITERAL } } };

static bool is_stop(const request *wanted)
{
    return !*wanted->clip.name && wanted->clip.index == LUM_NO_INDEX;
}

/* One that has ended goes on only for a game that keeps asking, so that another can play it anew. */
static bool goes_on(const lum_animator *animator, const request *wanted)
{
    const lum_clip *clip = &animator->clip;
    return !wanted->restarts && (!clip->playhead.has_ended || animator->hold) &&
           clip->is_blend == wanted->clip.is_blend && lum_names_match(clip->name, wanted->clip.name, LUM_NAME_SIZE) &&
           (*clip->name || clip->index == wanted->clip.index);
}

static void update_playhead(lum_playhead *playhead, const lum_playhead *wanted)
{
    const lum_playhead kept = *playhead;
    *playhead = *wanted;
    playhead->time = kept.time;
    playhead->advance = kept.advance;
    playhead->has_begun = kept.has_begun;
    playhead->has_ended = kept.has_ended;
}

/* Only two clips can show, so a fade that is cut short goes on from whichever showed more. */
static void replace_clip(lum_animator *animator, lum_blends *blends, const request *wanted, bool fades)
{
    const bool keeps_fading = animator->fade_left > animator->fade / 2;
    lum_animator next = { .clip = wanted->clip, .fade = wanted->fade };
    if (fades && wanted->fade > 0) {
        next.fading = keeps_fading ? animator->fading : animator->clip;
        next.fade_left = next.fade;
    }
    lum_playhead_resolve(&next.fading.playhead);
    *animator = next;
    if (blends && !keeps_fading)
        blends->fading = blends->clip;
}

/* `blends` is there if the request is for one. */
static void play(lum_animator *animator, lum_blends *blends, const request *wanted, bool is_new)
{
    if (!is_new && goes_on(animator, wanted))
        update_playhead(&animator->clip.playhead, &wanted->clip.playhead);
    else
        replace_clip(animator, blends, wanted, !is_new);
    animator->hold = wanted->clip.playhead.flags & LUM_PLAYHEAD_LOOPING ? 0 : HOLD_STAGES;
    if (blends && wanted->clip.is_blend)
        blends->clip = wanted->blend;
}

static lum_status play_base(lum_world *world, lum_entity entity, const request *wanted)
{
    const bool is_new = !lum_world_value(world, entity, LUM_ANIMATOR.id);
    if (is_new && is_stop(wanted))
        return LUM_OK;
    if (wanted->clip.is_blend && !lum_animation_obtain(world, entity, LUM_BLENDS))
        return lum_error_status();
    lum_animator *animator = lum_animation_obtain(world, entity, LUM_ANIMATOR);
    if (!animator)
        return lum_error_status();
    play(animator, lum_world_edit_value(world, entity, LUM_BLENDS.id), wanted, is_new);
    return LUM_OK;
}

static lum_status play_layer(lum_world *world, lum_entity entity, const request *wanted)
{
    const lum_layers *before = lum_world_value(world, entity, LUM_LAYERS.id);
    if (is_stop(wanted) && !(before && before->layers[wanted->layer - 1].is_active))
        return LUM_OK;
    if (!lum_world_value(world, entity, LUM_ANIMATOR.id) &&
        lum_entity_set_now(world, entity, lum_world_type(world, LUM_ANIMATOR), &stopped) != LUM_OK)
        return lum_error_status();
    lum_layers *layers = lum_animation_obtain(world, entity, LUM_LAYERS);
    if (!layers)
        return lum_error_status();
    lum_layer *layer = &layers->layers[wanted->layer - 1];
    if (!layer->is_active)
        *layer = (lum_layer){ stopped, .is_active = true };
    play(&layer->animator, &layer->blends, wanted, false);
    if (!is_stop(wanted)) {
        layer->weight = wanted->weight;
        memcpy(layer->mask, wanted->mask, sizeof layer->mask);
    }
    return LUM_OK;
}

static lum_status play_now(lum_world *world, lum_entity entity, const lum_type *none, const void *payload)
{
    (void)none;
    const request *wanted = payload;
    if (lum_world_value(world, entity, LUM_SCENE.id) && !lum_world_value(world, entity, LUM_MODEL.id)) {
        lum_fail(LUM_ERROR_INVALID, "it is the root of a scene, and has no LUM_MODEL; animate the entity of its "
                                    "armature, from lum_scene_find");
        return lum_animation_refuse(world, entity);
    }
    return (wanted->layer ? play_layer : play_base)(world, entity, wanted);
}

static lum_status read_clip(lum_clip *clip, const lum_animation_desc *desc)
{
    const char *name = desc->name ? desc->name : "";
    *clip = (lum_clip){ .index = *name ? LUM_NO_INDEX : desc->index,
                        .playhead = { desc->time, desc->speed, desc->flags,
                                      .mark_count = (uint32_t)LUM_MIN(desc->mark_count, UINT32_MAX),
                                      .zeros = (uint32_t)desc->zeros } };
    if (strlen(name) >= sizeof clip->name)
        return lum_fail(LUM_ERROR_INVALID, "the clip's name is past the limit of 63 bytes; use its .index");
    if (desc->mark_count && !desc->marks)
        return lum_fail(LUM_ERROR_INVALID, "it has a .mark_count, and no .marks");
    if (lum_playhead_check(&clip->playhead) != LUM_OK)
        return LUM_ERROR_INVALID;
    lum_playhead_resolve(&clip->playhead);
    memcpy(clip->name, name, strlen(name));
    for (size_t i = 0; i < desc->mark_count; i++)
        clip->playhead.marks[i] = desc->marks[i];
    return LUM_OK;
}

static lum_status check_points(const lum_animation_desc *desc)
{
    if (isnan(desc->parameter))
        return lum_fail(LUM_ERROR_INVALID, "its .parameter is NaN");
    for (size_t i = 0; i < desc->blend_count; i++) {
        char name[LUM_NAME_SIZE];
        const float position = desc->blend[i].position;
        if (lum_name_copy(name, sizeof name, desc->blend[i].name, "a clip of its .blend") != LUM_OK)
            return LUM_ERROR_INVALID;
        if (!isfinite(position) || (i && position <= desc->blend[i - 1].position))
            return lum_fail(LUM_ERROR_INVALID, "\"%s\" is at %g in its .blend, whose positions must be finite and rise",
                            name, position);
    }
    return LUM_OK;
}

/* A blend with no name of its own is known by that of its first clip. */
static lum_status read_blend(request *wanted, const lum_animation_desc *desc)
{
    if (!desc->blend && !desc->blend_count)
        return LUM_OK;
    if (!desc->blend || !desc->blend_count)
        return lum_fail(LUM_ERROR_INVALID, "it needs both a .blend and a .blend_count, or neither");
    if (check_points(desc) != LUM_OK)
        return LUM_ERROR_INVALID;
    const lum_blend_point *low = desc->blend, *last = desc->blend + desc->blend_count - 1;
    while (low < last && desc->parameter >= low[1].position)
        low++;
    const lum_blend_point *high = low + (low < last);
    lum_blend *blend = &wanted->blend;
    *blend = (lum_blend){ .indices = { LUM_NO_INDEX, LUM_NO_INDEX } };
    blend->share =
        low < high ? lum_clamp((desc->parameter - low->position) / (high->position - low->position), 0, 1) : 0;
    memcpy(blend->names[0], low->name, strlen(low->name));
    memcpy(blend->names[1], high->name, strlen(high->name));
    if (!*wanted->clip.name)
        memcpy(wanted->clip.name, desc->blend->name, strlen(desc->blend->name));
    wanted->clip.is_blend = true;
    return LUM_OK;
}

static lum_status read_layer(request *wanted, const lum_animation_desc *desc)
{
    wanted->weight = desc->zeros ? desc->weight : lum_or_default(desc->weight, 1);
    if (desc->layer > LUM_MAX_LAYERS)
        return lum_fail(LUM_ERROR_INVALID, "its .layer is %u; the limit is %d", desc->layer, LUM_MAX_LAYERS);
    if (!desc->layer && (desc->mask || desc->mask_count || desc->weight != 0))
        return lum_fail(LUM_ERROR_INVALID, "the base layer takes no .mask or .weight; give a .layer of 1 or more");
    if (!(wanted->weight >= 0 && wanted->weight <= 1))
        return lum_fail(LUM_ERROR_INVALID, "its .weight is %g; the limits are 0 and 1", wanted->weight);
    if (desc->mask_count > LUM_MAX_MASK_BONES || !desc->mask != !desc->mask_count)
        return lum_fail(LUM_ERROR_INVALID, "it needs a .mask and a .mask_count of 1 to %d, or neither",
                        LUM_MAX_MASK_BONES);
    for (size_t i = 0; desc->mask && i < desc->mask_count; i++)
        if (lum_name_copy(wanted->mask[i], LUM_NAME_SIZE, desc->mask[i], "a bone of its .mask") != LUM_OK)
            return LUM_ERROR_INVALID;
    return LUM_OK;
}

static lum_status ask(const lum_caller *caller, lum_entity entity, const lum_animation_desc *desc)
{
    request wanted = { .fade = desc->fade, .restarts = desc->restart, .layer = desc->layer };
    if (lum_fade_check(desc->fade) != LUM_OK || read_clip(&wanted.clip, desc) != LUM_OK ||
        read_blend(&wanted, desc) != LUM_OK || read_layer(&wanted, desc) != LUM_OK)
        return lum_animation_refuse(caller->world, entity);
    return lum_caller_change(caller, play_now, entity, NULL, &wanted, sizeof wanted);
}

lum_status lum_animation_play(lum_engine *engine, lum_entity entity, const lum_animation_desc *desc)
{
    lum_animation_desc own;
    lum_caller caller;
    if (!lum_animation_enter(&caller, engine, __func__) || LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK ||
        lum_zeros_check(own.zeros, __func__) != LUM_OK)
        return lum_error_status();
    return ask(&caller, entity, &own);
}

lum_status lum_animation_stop(lum_engine *engine, lum_entity entity, uint32_t layer, float fade)
{
    lum_caller caller;
    if (!lum_animation_enter(&caller, engine, __func__))
        return lum_error_status();
    return ask(&caller, entity, LUM_ANIMATION(.index = LUM_NO_INDEX, .fade = fade, .layer = layer));
}
