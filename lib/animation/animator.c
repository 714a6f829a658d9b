/* Moves animators on, layer by layer. */
#include "animation/animation.h"
#include "animation/names.h"
#include "animation/playhead.h"
#include "animation/pose_inputs.h"
#include "world/raw_access.h"

typedef struct turn {
    lum_world *world;
    const lum_model_data *model;
    lum_entity entity;
    uint32_t layer;
} turn;

static bool is_none(const lum_clip *clip)
{
    return !*clip->name && clip->index == LUM_NO_INDEX;
}

/* Sets the indices, and returns whether the model has all that it names. A blend's is that of its heavier clip. */
static bool resolve(lum_clip *clip, lum_blend *blend, const lum_model_data *model)
{
    if (!clip->is_blend) {
        const uint32_t index = lum_clip_find(model, clip->name, clip->index);
        clip->index = *clip->name ? index : clip->index;
        return index != LUM_NO_INDEX;
    }
    for (int i = 0; i < 2; i++)
        blend->indices[i] = lum_clip_find(model, blend->names[i], blend->indices[i]);
    clip->index = blend->indices[blend->share > 0.5f];
    return blend->indices[0] != LUM_NO_INDEX && blend->indices[1] != LUM_NO_INDEX;
}

/* A blend's playhead goes from 0 to 1, in a time between its clips' durations. */
static lum_status advance(const turn *work, lum_clip *clip, const lum_blend *blend, const lum_animation_event *event)
{
    const lum_animation_data *clips = work->model->animations;
    const double step = work->world->schedule.step;
    if (!clip->is_blend)
        return lum_playhead_advance(&clip->playhead, clips[clip->index].duration, step, work->world, event);
    const float cycle =
        lum_lerp(clips[blend->indices[0]].duration, clips[blend->indices[1]].duration, lum_clamp(blend->share, 0, 1));
    return lum_playhead_advance(&clip->playhead, 1, cycle > 0 ? step / cycle : step, work->world, event);
}

/* A clip that the model lacks is reported once, and ends. */
static lum_status refuse_once(lum_clip *clip, const lum_blend *blend, const lum_model_data *model)
{
    if (clip->playhead.has_ended)
        return LUM_OK;
    clip->playhead.has_ended = true;
    return lum_clip_refuse(model, clip->is_blend ? blend->names[blend->indices[0] != LUM_NO_INDEX] : clip->name,
                           clip->index);
}

static lum_status move_on(const turn *work, lum_animator *animator, lum_blends *blends)
{
    lum_blend *blend = &blends->clip, *fading = &blends->fading;
    const bool is_stopped = is_none(&animator->clip);
    animator->hold -= animator->hold > 0;
    if (!is_stopped && !resolve(&animator->clip, blend, work->model))
        return refuse_once(&animator->clip, blend, work->model);
    if (lum_playhead_check(&animator->clip.playhead) != LUM_OK)
        return LUM_ERROR_INVALID;

    if (animator->fade_left > 0 && resolve(&animator->fading, fading, work->model) &&
        lum_playhead_check(&animator->fading.playhead) == LUM_OK)
        advance(work, &animator->fading, fading, NULL);
    animator->fade_left = lum_fade_after(animator->fade_left, (float)work->world->schedule.step);
    const lum_animation_event event = { work->entity, .clip = animator->clip.index, .layer = work->layer };
    return is_stopped ? LUM_OK : advance(work, &animator->clip, blend, &event);
}

static lum_status move_layer_on(const turn *work, lum_layer *layer)
{
    lum_status status = move_on(work, &layer->animator, &layer->blends);
    layer->is_active = !is_none(&layer->animator.clip) || layer->animator.fade_left > 0;
    for (uint32_t i = 0, node; status == LUM_OK && i < LUM_MAX_MASK_BONES && *layer->mask[i]; i++)
        status = lum_node_require(work->model, layer->mask[i], &node);
    return status;
}

/* The last two may be NULL. With no blends, no clip is one. */
static lum_status take_turn(turn work, lum_animator *animator, lum_blends *blends, lum_layers *layers)
{
    lum_blends unread;
    if (!blends) {
        animator->clip.is_blend = animator->fading.is_blend = false;
        blends = memset(&unread, 0, sizeof unread);
    }
    lum_status status =
        move_on(&work, animator, blends) == LUM_OK ? LUM_OK : lum_animation_refuse(work.world, work.entity);
    for (work.layer = 1; layers && work.layer <= LUM_MAX_LAYERS; work.layer++) {
        lum_layer *layer = &layers->layers[work.layer - 1];
        if (layer->is_active && move_layer_on(&work, layer) != LUM_OK)
            status = lum_animation_refuse(work.world, work.entity);
    }
    return status;
}

static bool all_are_ragdolls(const lum_ragdoll *ragdolls, size_t count)
{
    while (ragdolls && count && lum_ragdoll_is_simulated(&ragdolls[count - 1]))
        count--;
    return !count;
}

/* One entity's failure does not stop the others. The last is the one that is reported. Ragdolls at rest write nothing.
 */
lum_status lum_animators_run(lum_batch *batch)
{
    const lum_ragdoll *ragdolls = lum_batch_read(batch, LUM_RAGDOLL);
    if (all_are_ragdolls(ragdolls, batch->count))
        return LUM_OK;
    lum_animator *animators = lum_batch_write(batch, LUM_ANIMATOR);
    lum_blends *blends = lum_batch_write(batch, LUM_BLENDS);
    lum_layers *layers = lum_batch_write(batch, LUM_LAYERS);
    const lum_model *models = lum_batch_read(batch, LUM_MODEL);
    bool failed = false;
    for (size_t i = 0; i < batch->count; i++) {
        const turn work = { batch->world, lum_model_for_tick(batch->data, &models[i]), batch->entities[i], 0 };
        if (work.model && !lum_ragdoll_is_simulated(ragdolls ? &ragdolls[i] : NULL))
            failed |= take_turn(work, &animators[i], blends ? &blends[i] : NULL, layers ? &layers[i] : NULL) != LUM_OK;
    }
    return failed ? lum_error_status() : LUM_OK;
}
