/* Reads animators, blends and layers. */
#include "animation/playback.h"

#include "animation/names.h"
#include "base/compiler.h"

/* With `is_phase` the playhead's times are fractions of the clip. */
static lum_clip_moment clip_moment(const lum_model_data *model, uint32_t index, const lum_playhead *playhead,
                                   float back, bool is_phase)
{
    if (index == LUM_NO_INDEX)
        return (lum_clip_moment){ 0 };
    const lum_animation_data *clip = &model->animations[index];
    const float unit = is_phase ? clip->duration : 1;
    float time = ((float)playhead->time - back * playhead->advance) * unit;
    if (playhead->flags & LUM_PLAYHEAD_LOOPING && clip->duration > 0 && (time < 0 || time > clip->duration))
        time -= floorf(time / clip->duration) * clip->duration;
    return (lum_clip_moment){ clip, time, playhead->advance * unit };
}

static lum_blend_moment blend_moment(const lum_model_data *model, const lum_clip *clip, const lum_blend *blend,
                                     float back)
{
    lum_blend_moment moment = { 0 };
    if (!clip->is_blend || !blend) {
        moment.clips[0] =
            clip_moment(model, lum_clip_find(model, clip->name, clip->index), &clip->playhead, back, false);
        return moment;
    }
    moment.share = lum_clamp(blend->share, 0, 1);
    for (int i = 0; i < 2; i++)
        moment.clips[i] =
            clip_moment(model, lum_clip_find(model, blend->names[i], blend->indices[i]), &clip->playhead, back, true);
    return moment;
}

static lum_playback playback_of(const lum_pose_inputs *inputs, const lum_model_data *model,
                                const lum_animator *animator, const lum_blends *blends)
{
    const float back = lum_ragdoll_is_simulated(inputs->ragdoll) ? 0 : inputs->back;
    lum_playback playback = { blend_moment(model, &animator->clip, blends ? &blends->clip : NULL, back), .weight = 1 };
    if (animator->fade_left > 0) {
        playback.fading = blend_moment(model, &animator->fading, blends ? &blends->fading : NULL, back);
        playback.fading_weight = lum_clamp((animator->fade_left + back * inputs->seconds) / animator->fade, 0, 1);
    }
    return playback;
}

uint32_t lum_playbacks_of(const lum_pose_inputs *inputs, const lum_model_data *model,
                          lum_playback playbacks[1 + LUM_MAX_LAYERS])
{
    uint32_t count = 1;
    playbacks[0] =
        inputs->animator ? playback_of(inputs, model, inputs->animator, inputs->blends) : (lum_playback){ .weight = 1 };
    for (size_t i = 0; inputs->layers && i < LUM_MAX_LAYERS; i++) {
        const lum_layer *layer = &inputs->layers->layers[i];
        if (!layer->is_active || !(layer->weight > 0))
            continue;
        playbacks[count] = playback_of(inputs, model, &layer->animator, &layer->blends);
        playbacks[count].weight = lum_min(layer->weight, 1);
        playbacks[count++].mask = *layer->mask[0] ? layer->mask : NULL;
    }
    return count;
}

static uint32_t masked_bone(const lum_playback *playback, const lum_model_data *model, size_t index)
{
    return playback->mask && *playback->mask[index] ? lum_node_find(model, playback->mask[index]) : LUM_NO_INDEX;
}

bool lum_playback_moves(const lum_playback *playback, const lum_model_data *model, uint32_t node)
{
    for (size_t i = 0; i < LUM_MAX_MASK_BONES; i++) {
        const uint32_t bone = masked_bone(playback, model, i);
        for (uint32_t above = node; above != LUM_NO_INDEX; above = model->nodes[above].parent)
            if (above == bone)
                return true;
    }
    return !playback->mask;
}

void lum_playback_mask(const lum_playback *playback, const lum_model_data *model, bool *moves)
{
    for (uint32_t i = 0; i < model->node_count; i++)
        moves[i] = !playback->mask;
    for (size_t i = 0; i < LUM_MAX_MASK_BONES; i++) {
        const uint32_t bone = masked_bone(playback, model, i);
        if (bone != LUM_NO_INDEX)
            moves[bone] = true;
    }
    for (uint32_t i = 0; i < model->node_count; i++)
        moves[i] |= model->nodes[i].parent != LUM_NO_INDEX && moves[model->nodes[i].parent];
}
