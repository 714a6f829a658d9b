/* Samples tracks, and blends two clips node by node. */
#include "animation/pose.h"

#include "base/memory.h"
#include "scene/node_transforms.h"

#include <stdlib.h>

static lum_clip_moment moment_of(const lum_clip *clip, float back)
{
    const lum_playhead *playhead = &clip->playhead;
    return (lum_clip_moment){ clip->index, (float)playhead->time - back * playhead->advance,
                              playhead->flags & LUM_PLAYHEAD_LOOPING };
}

lum_model_pose lum_model_pose_of(const lum_animator *animator, float back, float seconds)
{
    const float weight = animator->fade_left > 0 ? (animator->fade_left + back * seconds) / animator->fade : 0;
    return (lum_model_pose){ moment_of(&animator->clip, back), moment_of(&animator->fading, back),
                             lum_clamp(weight, 0, 1) };
}

/* The last key that is not later, or the first. */
static uint32_t key_at(const lum_track_data *track, float time)
{
    uint32_t low = 0;
    for (uint32_t high = track->key_count; high - low > 1;) {
        const uint32_t middle = (low + high) / 2;
        *(track->times[middle] <= time ? &low : &high) = middle;
    }
    return low;
}

static void apply_track(const lum_track_data *track, float time, lum_transform *local)
{
    const uint32_t key = key_at(track, time);
    const bool holds =
        key + 1 == track->key_count || track->interpolation == LUM_INTERPOLATION_STEP || !(time > track->times[key]);
    const lum_vec4 from = track->values[key], to = track->values[key + !holds];
    const float share = holds ? 0 : (time - track->times[key]) / (track->times[key + 1] - track->times[key]);
    if (track->target == LUM_TRACK_ROTATION)
        local->rotation =
            lum_quat_slerp((lum_quat){ from.x, from.y, from.z, from.w }, (lum_quat){ to.x, to.y, to.z, to.w }, share);
    else
        *(track->target == LUM_TRACK_POSITION ? &local->position : &local->scale) =
            lum_vec3_lerp(lum_row_axes(from), lum_row_axes(to), share);
}

static void sample_clip(lum_clip_moment moment, const lum_model_data *model, lum_transform *locals)
{
    for (uint32_t i = 0; i < model->node_count; i++)
        locals[i] = model->nodes[i].transform;
    if (moment.index >= model->animation_count)
        return;
    const lum_animation_data *clip = &model->animations[moment.index];
    if (moment.loops && clip->duration > 0 && (moment.time < 0 || moment.time > clip->duration))
        moment.time -= floorf(moment.time / clip->duration) * clip->duration;
    for (const lum_track_data *track = clip->tracks; track < clip->tracks + clip->track_count; track++)
        apply_track(track, moment.time, &locals[track->node]);
}

void lum_model_pose_sample(const lum_model_pose *posture, const lum_model_data *model, lum_transform *locals)
{
    const float weight = posture->fading_weight;
    lum_transform *fading = locals + model->node_count;
    sample_clip(posture->clip, model, locals);
    if (weight == 0)
        return;
    sample_clip(posture->fading, model, fading);
    for (uint32_t i = 0; i < model->node_count; i++) {
        locals[i].position = lum_vec3_lerp(locals[i].position, fading[i].position, weight);
        locals[i].rotation = lum_quat_slerp(locals[i].rotation, fading[i].rotation, weight);
        locals[i].scale = lum_vec3_lerp(locals[i].scale, fading[i].scale, weight);
    }
}

/* The most that a node is ever moved and enlarged: at first by itself, and then with its ancestors. */
typedef struct extremes {
    float distance, scale;
} extremes;

static float largest(lum_vec3 v)
{
    return lum_max(lum_max(fabsf(v.x), fabsf(v.y)), fabsf(v.z));
}

static void find_extremes(const lum_model_data *model, extremes *nodes)
{
    for (uint32_t i = 0; i < model->node_count; i++)
        nodes[i] =
            (extremes){ lum_vec3_length(model->nodes[i].transform.position), largest(model->nodes[i].transform.scale) };
    for (const lum_animation_data *clip = model->animations; clip < model->animations + model->animation_count;
         clip++) {
        for (const lum_track_data *track = clip->tracks; track < clip->tracks + clip->track_count; track++) {
            extremes *node = &nodes[track->node];
            for (uint32_t key = 0; track->target == LUM_TRACK_POSITION && key < track->key_count; key++)
                node->distance = lum_max(lum_vec3_length(lum_row_axes(track->values[key])), node->distance);
            for (uint32_t key = 0; track->target == LUM_TRACK_SCALE && key < track->key_count; key++)
                node->scale = lum_max(largest(lum_row_axes(track->values[key])), node->scale);
        }
    }
    for (uint32_t i = 0; i < model->node_count; i++) {
        const uint32_t parent = model->nodes[i].parent;
        if (parent != LUM_NO_INDEX)
            nodes[i] = (extremes){ nodes[parent].distance + nodes[parent].scale * nodes[i].distance,
                                   nodes[parent].scale * nodes[i].scale };
    }
}

static float reach_of_skinned(const lum_mesh_data *mesh, const lum_skin_data *skin, const extremes *nodes)
{
    float reach = 0;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        for (int k = 0; k < 4; k++) {
            if (mesh->influences[i].weights[k] == 0)
                continue;
            const lum_joint_data *joint = &skin->joints[mesh->influences[i].joints[k]];
            const lum_affine unbind = lum_joint_unbind(joint);
            const float distance = lum_vec3_length(lum_affine_point(&unbind, mesh->positions[i]));
            reach = lum_max(nodes[joint->node].distance + nodes[joint->node].scale * distance, reach);
        }
    }
    return reach;
}

float lum_model_reach(const lum_model_data *model)
{
    extremes *nodes = lum_allocate(model->node_count, sizeof *nodes, "an animated model");
    if (!nodes)
        return -1;
    find_extremes(model, nodes);
    float reach = 0;
    for (uint32_t i = 0; i < model->node_count; i++) {
        const lum_node_data *node = &model->nodes[i];
        for (const lum_mesh_data *mesh = model->meshes + node->first_mesh;
             mesh < model->meshes + node->first_mesh + node->mesh_count; mesh++) {
            const lum_bounds box = mesh->bounds;
            const lum_vec3 corner = { lum_max(-box.min.x, box.max.x), lum_max(-box.min.y, box.max.y),
                                      lum_max(-box.min.z, box.max.z) };
            reach = lum_max(reach, node->skin != LUM_NO_INDEX
                                       ? reach_of_skinned(mesh, &model->skins[node->skin], nodes)
                                       : nodes[i].distance + nodes[i].scale * lum_vec3_length(corner));
        }
    }
    free(nodes);
    return reach;
}
