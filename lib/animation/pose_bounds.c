/* Bounds a model's poses. Rotations keep lengths, so only the largest translation, scale and morph weight of each node
 * matter, whichever clips they come from and however those are blended. */
#include "animation/pose_bounds.h"

#include "animation/skeleton.h"
#include "animation/track.h"
#include "base/memory.h"
#include "base/status.h"
#include "scene/node_transforms.h"

#include <stdlib.h>

/* The most that a node is ever moved and enlarged: at first by itself, and then with its ancestors. */
typedef struct extremes {
    float distance, scale;
} extremes;

static void add_clip(const lum_model_data *model, const lum_animation_data *clip, extremes *nodes, float *weights)
{
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const lum_track_data *track = &clip->tracks[i];
        extremes *node = &nodes[track->node];
        if (track->target == LUM_TRACK_POSITION)
            node->distance = lum_max(lum_track_peak(track, lum_vec3_length), node->distance);
        if (track->target == LUM_TRACK_SCALE)
            node->scale = lum_max(lum_track_peak(track, lum_vec3_largest), node->scale);
    }
    for (uint32_t i = 0; i < clip->weight_track_count; i++) {
        const lum_node_data *node = &model->nodes[clip->weight_tracks[i].node];
        for (uint32_t k = 0; k < node->weight_count; k++)
            weights[node->first_weight + k] = lum_max(
                lum_weight_track_peak(&clip->weight_tracks[i], node->weight_count, k), weights[node->first_weight + k]);
    }
}

static void find_extremes(const lum_model_data *model, extremes *nodes, float *weights)
{
    for (uint32_t i = 0; i < model->node_count; i++)
        nodes[i] = (extremes){ lum_vec3_length(model->nodes[i].transform.position),
                               lum_vec3_largest(model->nodes[i].transform.scale) };
    for (uint32_t i = 0; i < model->weight_count; i++)
        weights[i] = fabsf(model->weights[i]);
    for (uint32_t i = 0; i < model->animation_count; i++)
        add_clip(model, &model->animations[i], nodes, weights);
    for (uint32_t i = 0; i < model->node_count; i++) {
        const uint32_t parent = model->nodes[i].parent;
        if (parent != LUM_NO_INDEX)
            nodes[i] = (extremes){ nodes[parent].distance + nodes[parent].scale * nodes[i].distance,
                                   nodes[parent].scale * nodes[i].scale };
    }
}

static float farthest_corner(lum_bounds box)
{
    return lum_vec3_length(
        (lum_vec3){ lum_max(-box.min.x, box.max.x), lum_max(-box.min.y, box.max.y), lum_max(-box.min.z, box.max.z) });
}

/* How far a mesh reaches unmorphed, and the most that it is enlarged. */
static extremes extremes_of_skinned(const lum_mesh_data *mesh, const lum_skin_data *skin, const extremes *nodes)
{
    extremes most = { 0, 0 };
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        for (int k = 0; k < 4; k++) {
            if (mesh->influences[i].weights[k] == 0)
                continue;
            const lum_joint_data *joint = &skin->joints[mesh->influences[i].joints[k]];
            const lum_affine unbind = lum_joint_unbind(joint);
            const extremes node = nodes[joint->node];
            const float distance = lum_vec3_length(lum_affine_point(&unbind, mesh->positions[i]));
            most.distance = lum_max(node.distance + node.scale * distance, most.distance);
            for (int row = 0; mesh->target_count && row < 3; row++)
                most.scale = lum_max(node.scale * lum_vec3_length(lum_row_axes(unbind.rows[row])), most.scale);
        }
    }
    return most;
}

static void add_node(const lum_model_data *model, uint32_t index, const extremes *nodes, const float *weights,
                     lum_model_reach *reach)
{
    const lum_node_data *node = &model->nodes[index];
    const extremes own = nodes[index];
    reach->scale = lum_max(own.scale, reach->scale);
    for (uint32_t i = 0; i < node->mesh_count; i++) {
        const lum_mesh_data *mesh = &model->meshes[node->first_mesh + i];
        extremes most = node->skin != LUM_NO_INDEX
                            ? extremes_of_skinned(mesh, &model->skins[node->skin], nodes)
                            : (extremes){ own.distance + own.scale * farthest_corner(mesh->bounds), own.scale };
        float morphed = 0;
        for (uint32_t k = 0; k < node->weight_count; k++) {
            const float displacement = most.scale * farthest_corner(mesh->targets[k].bounds);
            most.distance += weights[node->first_weight + k] * displacement;
            morphed += displacement;
        }
        reach->radius = lum_max(most.distance, reach->radius);
        reach->morph_radius = lum_max(morphed, reach->morph_radius);
    }
}

lum_status lum_model_measure_reach(const lum_model_data *model, lum_model_reach *reach)
{
    extremes *nodes = lum_allocate(model->node_count + 1, sizeof *nodes, "an animated model");
    float *weights = nodes ? lum_allocate(model->weight_count + 1, sizeof *weights, "an animated model") : NULL;
    const lum_status status = weights ? LUM_OK : lum_error_status();
    *reach = (lum_model_reach){ .scale = 1 };
    if (weights)
        find_extremes(model, nodes, weights);
    for (uint32_t i = 0; weights && i < model->node_count; i++)
        add_node(model, i, nodes, weights, reach);
    free(weights);
    free(nodes);
    return status;
}

static float displacement_of(const lum_override *each, const lum_transform *place, const lum_model_reach *reach)
{
    if (each->kind != LUM_OVERRIDE_POSITION && each->kind != LUM_OVERRIDE_OFFSET)
        return 0;
    if (each->flags & (LUM_BONE_LOCAL_SPACE | LUM_BONE_MODEL_SPACE))
        return lum_vec3_length(each->target) * (each->flags & LUM_BONE_LOCAL_SPACE ? reach->scale : 1);
    return lum_vec3_length(each->kind == LUM_OVERRIDE_OFFSET ? lum_vector_within(place, each->target)
                                                             : lum_point_within(place, each->target));
}

float lum_pose_radius(const lum_pose_inputs *inputs, const lum_model_reach *reach)
{
    float weight = 0, moved = 0, farthest = 0;
    for (uint32_t i = inputs->morphs ? lum_morph_count(inputs->morphs) : 0; i--;)
        weight = lum_max(fabsf(inputs->morphs->weights[i]), weight);
    for (uint32_t i = inputs->overrides ? lum_override_count(inputs->overrides) : 0; i--;)
        moved += lum_max(displacement_of(&inputs->overrides->overrides[i], &inputs->place, reach), 0);
    for (uint32_t i = inputs->ragdoll ? lum_ragdoll_bone_count(inputs->ragdoll) : 0; i--;)
        farthest =
            lum_max(lum_vec3_length(lum_point_within(&inputs->place, inputs->ragdoll->bones[i].position)), farthest);
    return reach->radius + weight * reach->morph_radius + moved + farthest;
}
