/* Starts a model's clips, and moves them on. */
#include "animation/animation.h"
#include "animation/playhead.h"
#include "base/sized_struct.h"
#include "world/access_check.h"
#include "world/entity.h"
#include "world/raw_access.h"

#include <strings.h>

static lum_status refuse_clip(const lum_clip *clip, const lum_model_data *model)
{
    char buffer[256];
    lum_text names = LUM_TEXT_IN(buffer);
    if (!*clip->name || !model->animation_count)
        return lum_fail(LUM_ERROR_INVALID, "its model has %u clips, and so none of index %u", model->animation_count,
                        *clip->name ? 0 : clip->index);
    for (uint32_t i = 0; i < model->animation_count; i++) {
        lum_text_add_string(&names, i ? ", " : "");
        lum_text_add_string(&names, model->animations[i].name);
    }
    return lum_fail(LUM_ERROR_INVALID, "its model has no clip \"%.63s\", only %s", clip->name, lum_text_string(&names));
}

/* A name is looked up in every tick, since the model may have been reloaded or replaced. One that is exact wins. */
static const lum_animation_data *find(lum_clip *clip, const lum_model_data *model)
{
    const bool is_known = clip->index < model->animation_count;
    if (!*clip->name || (is_known && strncmp(model->animations[clip->index].name, clip->name, sizeof clip->name) == 0))
        return is_known ? &model->animations[clip->index] : NULL;
    clip->index = LUM_NO_INDEX;
    for (uint32_t i = model->animation_count; i--;)
        if (strncasecmp(model->animations[i].name, clip->name, sizeof clip->name) == 0 &&
            (clip->index == LUM_NO_INDEX || strncmp(model->animations[i].name, clip->name, sizeof clip->name) == 0))
            clip->index = i;
    return clip->index == LUM_NO_INDEX ? NULL : &model->animations[clip->index];
}

/* A clip that the model lacks is reported once, and ends. */
static lum_status take_turn(lum_world *world, lum_entity entity, lum_animator *animator, const lum_model_data *model)
{
    lum_playhead *playhead = &animator->clip.playhead;
    const lum_animation_data *clip = find(&animator->clip, model);
    if (!clip && playhead->has_ended)
        return LUM_OK;
    if (!clip) {
        playhead->has_ended = true;
        refuse_clip(&animator->clip, model);
    }
    if (!clip || lum_playhead_check(playhead) != LUM_OK)
        return lum_animation_refuse(world, entity);

    const lum_animation_data *fading = animator->fade_left > 0 ? find(&animator->fading, model) : NULL;
    if (fading && lum_playhead_check(&animator->fading.playhead) == LUM_OK)
        lum_playhead_advance(&animator->fading.playhead, fading->duration, world, NULL);
    const float fade_left = animator->fade_left - (float)world->schedule.step;
    animator->fade_left = fade_left > 1e-5f ? fade_left : 0;
    return lum_playhead_advance(playhead, clip->duration, world,
                                &(lum_animation_event){ .entity = entity, .clip = animator->clip.index });
}

/* One entity's failure does not stop the others. The last is the one that is reported. */
lum_status lum_animators_run(lum_batch *batch)
{
    lum_animator *animators = lum_batch_write(batch, LUM_ANIMATOR);
    const lum_model *models = lum_batch_read(batch, LUM_MODEL);
    bool failed = false;
    for (size_t i = 0; i < batch->count; i++) {
        const lum_model_data *model = lum_model_for_tick(batch->data, &models[i]);
        failed |= model && take_turn(batch->world, batch->entities[i], &animators[i], model) != LUM_OK;
    }
    return failed ? lum_error_status() : LUM_OK;
}

static bool is_under_way(const lum_clip *clip, const lum_clip *wanted)
{
    return !clip->playhead.has_ended && strncasecmp(clip->name, wanted->name, sizeof clip->name) == 0 &&
           (*wanted->name || clip->index == wanted->index);
}

/* Only two clips can show, so a fade that is cut short goes on from whichever showed more. */
static lum_status play_now(lum_world *world, lum_entity entity, const lum_type *type, const void *payload)
{
    lum_animator next = *(const lum_animator *)payload;
    lum_animator *old = lum_world_edit_value(world, entity, type->id);
    if (old && is_under_way(&old->clip, &next.clip)) {
        const lum_playhead kept = old->clip.playhead;
        old->clip.playhead = next.clip.playhead;
        old->clip.playhead.time = kept.time;
        old->clip.playhead.advance = kept.advance;
        old->clip.playhead.has_begun = kept.has_begun;
        return LUM_OK;
    }
    if (old && next.fade > 0) {
        next.fading = old->fade_left > old->fade / 2 ? old->fading : old->clip;
        next.fade_left = next.fade;
    }
    return lum_entity_set_now(world, entity, type, &next);
}

static lum_status read_request(lum_animator *animator, const lum_animation_desc *desc)
{
    const char *name = desc->name ? desc->name : "";
    *animator = (lum_animator){
        .clip = { .index = *name ? LUM_NO_INDEX : desc->index,
                  .playhead = { desc->time, desc->speed, desc->flags,
                                .mark_count = (uint32_t)LUM_MIN(desc->mark_count, UINT32_MAX),
                                .zeros = (uint32_t)desc->zeros } },
        .fade = desc->fade,
    };
    if (strlen(name) >= sizeof animator->clip.name)
        return lum_fail(LUM_ERROR_INVALID, "the clip's name is past the limit of 63 bytes; use its .index");
    if (!(desc->fade >= 0 && desc->fade <= 3600))
        return lum_fail(LUM_ERROR_INVALID, "its .fade is %g; the limits are 0 and 3,600", desc->fade);
    if (desc->mark_count && !desc->marks)
        return lum_fail(LUM_ERROR_INVALID, "it has a .mark_count, and no .marks");
    if (lum_playhead_check(&animator->clip.playhead) != LUM_OK)
        return LUM_ERROR_INVALID;
    lum_playhead_resolve(&animator->clip.playhead);
    memcpy(animator->clip.name, name, strlen(name));
    for (size_t i = 0; i < desc->mark_count; i++)
        animator->clip.playhead.marks[i] = desc->marks[i];
    return LUM_OK;
}

lum_status lum_animation_play(lum_engine *engine, lum_entity entity, const lum_animation_desc *desc)
{
    lum_animation_desc own;
    lum_caller caller;
    const lum_assets *assets = lum_engine_assets(engine, __func__);
    if (!assets || LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK || lum_zeros_check(own.zeros, __func__) != LUM_OK ||
        !lum_caller_enter(&caller, lum_assets_world(assets), __func__))
        return lum_error_status();
    lum_animator wanted;
    if (read_request(&wanted, &own) != LUM_OK)
        return lum_animation_refuse(caller.world, entity);
    return lum_caller_change(&caller, play_now, entity, lum_world_type(caller.world, LUM_ANIMATOR), &wanted,
                             sizeof wanted);
}
