/* Evaluates a pose: the base layer over the rest pose, each higher layer over that, and then the game's morph weights,
 * and its overrides or a ragdoll.
 *
 * A layer cross-fades between two states, each of which is a clip or a blend of two. Every clip is sampled over a copy
 * of what is beneath its layer, so what it has no track for shows through. */
#include "animation/pose.h"

#include "animation/morph.h"
#include "animation/override.h"
#include "animation/root_bone.h"
#include "animation/skeleton.h"
#include "animation/track.h"
#include "base/status.h"

/* A higher layer needs a pose for its result, one for what is fading, and one for the second clip of a blend. */
typedef struct evaluation {
    const lum_model_data *model;
    lum_root_bone root;
    lum_model_pose result, layer, fading, second;
    bool *mask;
} evaluation;

/* With no `locals`, `from` is the rest pose. */
static void copy(const lum_model_data *model, lum_model_pose from, lum_model_pose to)
{
    for (uint32_t i = 0; i < model->node_count; i++)
        to.locals[i] = from.locals ? from.locals[i] : model->nodes[i].transform;
    for (uint32_t i = 0; i < model->weight_count; i++)
        to.weights[i] = from.locals ? from.weights[i] : model->weights[i];
}

/* `mask` may be NULL. */
static void mix(const lum_model_data *model, lum_model_pose pose, lum_model_pose other, float share, const bool *mask)
{
    for (uint32_t i = 0; i < model->node_count; i++) {
        lum_transform *local = &pose.locals[i];
        if (mask && !mask[i])
            continue;
        local->position = lum_vec3_lerp(local->position, other.locals[i].position, share);
        local->rotation = lum_quat_slerp(local->rotation, other.locals[i].rotation, share);
        local->scale = lum_vec3_lerp(local->scale, other.locals[i].scale, share);
    }
    for (uint32_t i = 0; i < model->weight_count; i++)
        pose.weights[i] = lum_lerp(pose.weights[i], other.weights[i], share);
}

static void sample_clip(const evaluation *work, lum_clip_moment moment, lum_model_pose beneath, lum_model_pose pose)
{
    const lum_animation_data *clip = moment.clip;
    copy(work->model, beneath, pose);
    if (!clip)
        return;
    for (uint32_t i = 0; i < clip->track_count; i++)
        lum_track_sample(&clip->tracks[i], moment.time, &pose.locals[clip->tracks[i].node]);
    for (uint32_t i = 0; i < clip->weight_track_count; i++) {
        const lum_node_data *node = &work->model->nodes[clip->weight_tracks[i].node];
        lum_weight_track_sample(&clip->weight_tracks[i], moment.time, node->weight_count,
                                pose.weights + node->first_weight);
    }
    lum_root_bone_hold(&work->root, moment, pose.locals);
}

static void sample_blend(const evaluation *work, const lum_blend_moment *blend, lum_model_pose beneath,
                         lum_model_pose pose)
{
    sample_clip(work, blend->clips[0], beneath, pose);
    if (blend->share == 0)
        return;
    sample_clip(work, blend->clips[1], beneath, work->second);
    mix(work->model, pose, work->second, blend->share, NULL);
}

static void sample_layer(const evaluation *work, const lum_playback *layer, lum_model_pose beneath, lum_model_pose pose)
{
    sample_blend(work, &layer->current, beneath, pose);
    if (layer->fading_weight == 0)
        return;
    sample_blend(work, &layer->fading, beneath, work->fading);
    mix(work->model, pose, work->fading, layer->fading_weight, NULL);
}

static void sample_layers(const evaluation *work, const lum_pose_inputs *inputs)
{
    lum_playback playbacks[1 + LUM_MAX_LAYERS];
    const uint32_t count = lum_playbacks_of(inputs, work->model, playbacks);
    sample_layer(work, &playbacks[0], (lum_model_pose){ 0 }, work->result);
    for (const lum_playback *layer = playbacks + 1; layer < playbacks + count; layer++) {
        sample_layer(work, layer, work->result, work->layer);
        lum_playback_mask(layer, work->model, work->mask);
        mix(work->model, work->result, work->layer, layer->weight, work->mask);
    }
}

/* The model may have been reloaded, with fewer nodes. */
static void follow_bodies(const lum_model_data *model, const lum_pose_inputs *inputs, lum_transform *locals)
{
    for (uint32_t i = 0; i < lum_ragdoll_bone_count(inputs->ragdoll); i++) {
        const lum_ragdoll_bone *bone = &inputs->ragdoll->bones[i];
        if (bone->node >= model->node_count)
            continue;
        const lum_transform parent = lum_skeleton_place(model, locals, model->nodes[bone->node].parent);
        locals[bone->node].position = lum_point_within(&parent, lum_point_within(&inputs->place, bone->position));
        locals[bone->node].rotation =
            lum_quat_within(parent.rotation, lum_quat_within(inputs->place.rotation, bone->rotation));
    }
}

static void fade_from_bodies(const evaluation *work, const lum_pose_inputs *inputs)
{
    const float share = (inputs->ragdoll->fade_left + inputs->back * inputs->seconds) / inputs->ragdoll->fade;
    copy(work->model, work->result, work->layer);
    follow_bodies(work->model, inputs, work->layer.locals);
    mix(work->model, work->result, work->layer, lum_clamp(share, 0, 1), NULL);
}

static bool lay_out(evaluation *work, lum_vector *memory)
{
    lum_model_pose *const poses[] = { &work->result, &work->layer, &work->fading, &work->second };
    const size_t node_count = work->model->node_count;
    const size_t size = node_count * sizeof(lum_transform) + work->model->weight_count * sizeof(float);
    if (!lum_vector_reserve(memory, LUM_COUNT_OF(poses) * size + node_count + 1, "a model's pose"))
        return false;
    for (size_t i = 0; i < LUM_COUNT_OF(poses); i++) {
        poses[i]->locals = (void *)(memory->bytes + i * size);
        poses[i]->weights = (void *)(poses[i]->locals + node_count);
    }
    work->mask = (void *)(memory->bytes + LUM_COUNT_OF(poses) * size);
    return true;
}

lum_status lum_pose_evaluate(const lum_pose_inputs *inputs, const lum_model_data *model, lum_vector *memory,
                             lum_model_pose *pose)
{
    evaluation work = { model, .root = lum_root_bone_of(model, inputs->root_motion) };
    if (!lay_out(&work, memory))
        return lum_error_status();
    *pose = work.result;
    sample_layers(&work, inputs);
    if (inputs->morphs)
        lum_morphs_apply(inputs->morphs, model, pose->weights);
    if (lum_ragdoll_is_simulated(inputs->ragdoll)) {
        follow_bodies(model, inputs, pose->locals);
        return LUM_OK;
    }
    if (inputs->overrides)
        lum_overrides_apply(inputs->overrides, &inputs->place, model, pose->locals);
    if (inputs->ragdoll)
        fade_from_bodies(&work, inputs);
    return LUM_OK;
}
