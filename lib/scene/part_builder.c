/* Collects the arrays of a part, and points its model at them once they have stopped growing. */
#include "scene/part_builder.h"

#include "base/memory.h"
#include "scene/rest_pose.h"

#include <stddef.h>
#include <stdlib.h>

static const char what[] = "a part of a model";

lum_part_builder *lum_part_builder_create(const lum_model_data *whole)
{
    lum_part_builder *builder = lum_allocate(1, sizeof *builder, what);
    if (!builder)
        return NULL;
    builder->part.model =
        *LUM_MODEL_DATA(.meshes = whole->meshes, .materials = whole->materials, .textures = whole->textures,
                        .mesh_count = whole->mesh_count, .material_count = whole->material_count,
                        .texture_count = whole->texture_count);
    builder->part.moved_node = LUM_NO_INDEX;
    return builder;
}

bool lum_part_add_node(lum_part_builder *builder, const lum_model_data *whole, lum_node_data node)
{
    lum_model_data *model = &builder->part.model;
    const float *weights = node.weight_count ? whole->weights + node.first_weight : NULL;
    node.first_weight = model->weight_count;
    node.details = NULL;
    model->weight_count += node.weight_count;
    model->node_count++;
    return lum_vector_append(&builder->weights, weights, node.weight_count * sizeof *weights, what) &&
           lum_vector_append(&builder->nodes, &node, sizeof node, what);
}

bool lum_part_add_skin(lum_part_builder *builder, const lum_skin_data *skin, const uint32_t *slots)
{
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        lum_joint_data joint = skin->joints[i];
        joint.node = slots[joint.node];
        if (!lum_vector_append(&builder->joints, &joint, sizeof joint, what))
            return false;
    }
    return lum_vector_append(&builder->skins, skin, sizeof *skin, what);
}

/* The part's copy of a clip, which is the last. Returns NULL after lum_fail. */
static lum_animation_data *open_clip(lum_part_builder *builder, const lum_animation_data *clip)
{
    const lum_animation_data empty = { .name = clip->name, .duration = clip->duration };
    if (builder->last_clip != clip && !lum_vector_append(&builder->clips, &empty, sizeof empty, what))
        return NULL;
    builder->part.model.animation_count += builder->last_clip != clip;
    builder->last_clip = clip;
    return &LUM_ITEMS(&builder->clips, lum_animation_data)[builder->part.model.animation_count - 1];
}

bool lum_part_add_track(lum_part_builder *builder, const lum_animation_data *clip, lum_track_data track)
{
    lum_animation_data *own = open_clip(builder, clip);
    if (own)
        own->track_count++;
    return own && lum_vector_append(&builder->tracks, &track, sizeof track, what);
}

bool lum_part_add_weight_track(lum_part_builder *builder, const lum_animation_data *clip, lum_weight_track_data track)
{
    lum_animation_data *own = open_clip(builder, clip);
    if (own)
        own->weight_track_count++;
    return own && lum_vector_append(&builder->weight_tracks, &track, sizeof track, what);
}

/* Even an empty array of a model has an address. */
static void *array_of(const lum_vector *vector)
{
    static max_align_t none;
    return vector->bytes ? (void *)vector->bytes : &none;
}

static void link_arrays(lum_part_builder *builder)
{
    lum_model_data *model = &builder->part.model;
    lum_skin_data *skins = array_of(&builder->skins);
    lum_animation_data *clips = array_of(&builder->clips);
    const lum_joint_data *joints = array_of(&builder->joints);
    const lum_track_data *tracks = array_of(&builder->tracks);
    const lum_weight_track_data *weight_tracks = array_of(&builder->weight_tracks);
    model->nodes = array_of(&builder->nodes);
    model->weights = array_of(&builder->weights);
    model->skins = skins;
    model->animations = clips;
    for (uint32_t i = 0; i < model->skin_count; joints += skins[i++].joint_count)
        skins[i].joints = joints;
    for (uint32_t i = 0; i < model->animation_count; i++) {
        clips[i].tracks = tracks;
        clips[i].weight_tracks = weight_tracks;
        tracks += clips[i].track_count;
        weight_tracks += clips[i].weight_track_count;
    }
}

static void enclose(lum_bounds *box, lum_vec3 p)
{
    box->min = lum_vec3_make(lum_min(box->min.x, p.x), lum_min(box->min.y, p.y), lum_min(box->min.z, p.z));
    box->max = lum_vec3_make(lum_max(box->max.x, p.x), lum_max(box->max.y, p.y), lum_max(box->max.z, p.z));
}

static void enclose_mesh(lum_bounds *box, const lum_model_data *model, const lum_affine *places, uint32_t node,
                         const lum_mesh_data *mesh)
{
    const lum_vec3 min = mesh->bounds.min, max = mesh->bounds.max;
    if (lum_node_is_deformed(model, &model->nodes[node])) {
        for (uint32_t i = 0; i < mesh->vertex_count; i++)
            enclose(box, lum_vertex_at_rest(model, places, node, mesh, i));
        return;
    }
    for (int i = 0; i < 8; i++)
        enclose(box, lum_affine_point(&places[node], lum_vec3_make(i & 1 ? max.x : min.x, i & 2 ? max.y : min.y,
                                                                   i & 4 ? max.z : min.z)));
}

bool lum_part_finish(lum_part_builder *builder)
{
    lum_model_data *model = &builder->part.model;
    lum_affine *places = lum_allocate(model->node_count, sizeof *places, what);
    if (!places)
        return false;
    link_arrays(builder);
    lum_nodes_place(model, NULL, places);
    lum_bounds bounds = { { INFINITY, INFINITY, INFINITY }, { -INFINITY, -INFINITY, -INFINITY } };
    for (uint32_t node = 0; node < model->node_count; node++) {
        for (uint32_t i = 0; i < model->nodes[node].mesh_count; i++) {
            const lum_mesh_data *mesh = &model->meshes[model->nodes[node].first_mesh + i];
            model->triangle_count += mesh->triangle_count;
            enclose_mesh(&bounds, model, places, node, mesh);
        }
    }
    if (bounds.min.x <= bounds.max.x)
        model->bounds = bounds;
    free(places);
    return true;
}

void lum_part_builder_destroy(lum_part_builder *builder)
{
    lum_vector *const vectors[] = { &builder->nodes, &builder->weights, &builder->skins,        &builder->joints,
                                    &builder->clips, &builder->tracks,  &builder->weight_tracks };
    for (size_t i = 0; i < LUM_COUNT_OF(vectors); i++)
        lum_vector_free(vectors[i]);
    free(builder);
}
