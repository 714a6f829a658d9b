/* Converts the tree of nodes and the skins that bind meshes to it, and computes the model's bounds. */
#include "drivers/assimp/decode_context.h"

#include <assimp/cimport.h>

#include <string.h>

typedef struct tree {
    lum_model_decoder *decoder;
    lum_node_data *nodes;
    lum_skin_data *skins;
    const struct aiMesh **boned; /* for each node, its first mesh, if all of them have the same number of bones */
    lum_transform *poses;        /* for each node, in the model */
} tree;

static size_t count_nodes(const struct aiNode *node)
{
    size_t count = 1;
    for (uint32_t i = 0; i < node->mNumChildren; i++)
        count += count_nodes(node->mChildren[i]);
    return count;
}

/* A glTF's own numbers are exact, and survive a scale of zero, which a matrix does not. */
static void take_numbers(const json_t *node, const char *key, float *values, size_t count)
{
    const json_t *list = json_object_get(node, key);
    for (size_t i = 0; json_array_size(list) == count && i < count; i++)
        values[i] = (float)json_number_value(json_array_get(list, i));
}

static lum_transform transform_of(const struct aiNode *source, const json_t *node)
{
    float p[3] = { 0, 0, 0 }, r[4] = { 0, 0, 0, 1 }, s[3] = { 1, 1, 1 };
    take_numbers(node, "translation", p, 3);
    take_numbers(node, "rotation", r, 4);
    take_numbers(node, "scale", s, 3);
    struct aiVector3D position = { p[0], p[1], p[2] }, scale = { s[0], s[1], s[2] };
    struct aiQuaternion rotation = { .x = r[0], .y = r[1], .z = r[2], .w = r[3] };
    if (json_object_get(node, "matrix"))
        aiDecomposeMatrix(&source->mTransformation, &scale, &rotation, &position);
    return (lum_transform){ .position = lum_vec3_from(position),
                            .rotation = lum_quat_from(rotation),
                            .scale = lum_vec3_from(scale) };
}

static bool take_meshes(tree *all, uint32_t index, const struct aiNode *source)
{
    lum_model_decoder *decoder = all->decoder;
    const uint32_t first = source->mMeshes[0];
    for (uint32_t i = 0; i < source->mNumMeshes; i++) {
        if (source->mMeshes[i] != first + i || first + i >= decoder->scene->mNumMeshes)
            return LUM_REFUSE(decoder, LUM_ERROR_INVALID, "the model is damaged: a node's meshes are out of order");
        const struct aiMesh *mesh = decoder->scene->mMeshes[first + i];
        if (i == 0 || mesh->mNumBones != decoder->scene->mMeshes[first]->mNumBones)
            all->boned[index] = i == 0 && mesh->mNumBones ? mesh : NULL;
    }
    all->nodes[index].first_mesh = decoder->mesh_places[first];
    all->nodes[index].mesh_count = decoder->mesh_places[first + source->mNumMeshes] - decoder->mesh_places[first];
    return true;
}

static bool take_node(tree *all, const struct aiNode *source, uint32_t parent)
{
    lum_model_decoder *decoder = all->decoder;
    const uint32_t index = decoder->model->node_count++;
    /* assimp adds a root of its own where the scene has several. */
    const uint32_t origin = decoder->gltf ? lum_gltf_node_named(decoder, &source->mName) : LUM_NO_INDEX;
    const json_t *node = json_array_get(json_object_get(decoder->gltf, "nodes"), origin);
    const char *name = decoder->gltf            ? json_string_value(json_array_get(decoder->node_names, origin))
                       : parent == LUM_NO_INDEX ? NULL
                                                : source->mName.data;
    if (node)
        decoder->node_places[origin] = index;
    all->nodes[index] = (lum_node_data){ .name = lum_decoder_keep_text(decoder, name),
                                         .transform = transform_of(source, node),
                                         .parent = parent,
                                         .skin = LUM_NO_INDEX };
    all->poses[index] = parent == LUM_NO_INDEX
                            ? all->nodes[index].transform
                            : lum_transform_combine(&all->poses[parent], &all->nodes[index].transform);
    if (!all->nodes[index].name || (source->mNumMeshes && !take_meshes(all, index, source)))
        return false;
    if (!json_object_get(node, "skin"))
        all->boned[index] = NULL;
    for (uint32_t i = 0; i < source->mNumChildren; i++)
        if (!take_node(all, source->mChildren[i], index))
            return false;
    return true;
}

/* Neighbours that have the same joints share a skin. */
static bool take_skin(tree *all, uint32_t index)
{
    lum_model_decoder *decoder = all->decoder;
    const struct aiMesh *mesh = all->boned[index];
    lum_joint_data *joints = lum_decoder_keep(decoder, mesh->mNumBones, sizeof *joints);
    for (uint32_t i = 0; joints && i < mesh->mNumBones; i++) {
        const uint32_t origin = lum_gltf_node_named(decoder, &mesh->mBones[i]->mName);
        joints[i].node = origin == LUM_NO_INDEX ? LUM_NO_INDEX : decoder->node_places[origin];
        if (joints[i].node == LUM_NO_INDEX)
            return LUM_DAMAGED(decoder, "a joint is not in its scene");
        float rows[16];
        memcpy(rows, &mesh->mBones[i]->mOffsetMatrix, sizeof rows);
        for (int k = 0; k < 16; k++)
            joints[i].inverse_bind[k] = lum_finite(rows[k % 4 * 4 + k / 4], 0);
    }
    if (!joints)
        return false;
    uint32_t *count = &decoder->model->skin_count;
    if (!*count || all->skins[*count - 1].joint_count != mesh->mNumBones ||
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the same bits are what counts */
        memcmp(all->skins[*count - 1].joints, joints, mesh->mNumBones * sizeof *joints) != 0)
        all->skins[(*count)++] = (lum_skin_data){ .joints = joints, .joint_count = mesh->mNumBones };
    all->nodes[index].skin = *count - 1;
    return true;
}

/* A skinned mesh at rest lies where its first joint puts it. */
static lum_vec3 place_point(const tree *all, uint32_t index, lum_vec3 p)
{
    if (all->nodes[index].skin != LUM_NO_INDEX) {
        const lum_joint_data *joint = all->skins[all->nodes[index].skin].joints;
        const float *m = joint->inverse_bind;
        p = (lum_vec3){ m[0] * p.x + m[4] * p.y + m[8] * p.z + m[12], m[1] * p.x + m[5] * p.y + m[9] * p.z + m[13],
                        m[2] * p.x + m[6] * p.y + m[10] * p.z + m[14] };
        index = joint->node;
    }
    p = lum_transform_point(&all->poses[index], p);
    return lum_vec3_from((struct aiVector3D){ p.x, p.y, p.z });
}

static void measure_node(const tree *all, uint32_t index)
{
    lum_model_data *model = all->decoder->model;
    const lum_node_data *node = &all->nodes[index];
    for (uint32_t i = 0; i < node->mesh_count; i++) {
        const lum_mesh_data *mesh = &model->meshes[node->first_mesh + i];
        const lum_vec3 ends[2] = { mesh->bounds.min, mesh->bounds.max };
        for (int corner = 0; corner < 8; corner++) {
            const lum_vec3 point = { ends[corner & 1].x, ends[corner >> 1 & 1].y, ends[corner >> 2].z };
            lum_bounds_add(&model->bounds, place_point(all, index, point), !model->triangle_count && !corner);
        }
        model->triangle_count += mesh->triangle_count;
    }
}

bool lum_convert_nodes(lum_model_decoder *decoder)
{
    const struct aiNode *root = decoder->scene->mRootNode;
    const size_t count = root ? count_nodes(root) : 0, origins = json_array_size(decoder->node_names);
    tree all = { decoder, lum_decoder_keep(decoder, count, sizeof *all.nodes),
                 lum_decoder_keep(decoder, count, sizeof *all.skins),
                 lum_decoder_allocate(decoder, count, sizeof *all.boned),
                 lum_decoder_allocate(decoder, count, sizeof *all.poses) };
    decoder->model->nodes = all.nodes;
    decoder->model->skins = all.skins;
    decoder->node_places = lum_decoder_allocate(decoder, origins, sizeof(uint32_t));
    bool taken = all.nodes && all.skins && all.boned && all.poses && decoder->node_places;
    for (size_t i = 0; taken && i < origins; i++)
        decoder->node_places[i] = LUM_NO_INDEX;
    taken = taken && (!root || take_node(&all, root, LUM_NO_INDEX));
    for (uint32_t i = 0; taken && i < count; i++) {
        taken = !all.boned[i] || take_skin(&all, i);
        measure_node(&all, i);
    }
    decoder->host->release(all.boned);
    decoder->host->release(all.poses);
    return taken;
}
