/* Puts the nodes of a glTF's scene in order, depth first, under one root.
 *
 * Saves hold the indices of nodes, so this order cannot change. A scene that has several roots, or none, gets a root
 * with no name above them. Joints that lie outside the scene follow it, with their ancestors. */
#include "drivers/model/geometry.h"
#include "drivers/model/gltf.h"

typedef struct ordering {
    lum_gltf *gltf;
    uint32_t count;    /* of the file's nodes */
    uint32_t *parents; /* for each of those, or LUM_NO_INDEX */
    uint32_t *origins;
} ordering;

static bool find_parents(const ordering *work)
{
    const lum_gltf *gltf = work->gltf;
    for (uint32_t i = 0; i < work->count; i++)
        work->parents[i] = gltf->nodes[i] = LUM_NO_INDEX;
    for (uint32_t i = 0; i < work->count; i++) {
        const json_t *children = json_object_get(lum_gltf_item(gltf, "nodes", i), "children");
        for (size_t k = 0; k < json_array_size(children); k++) {
            const uint32_t child = lum_json_as_index(json_array_get(children, k));
            if (child >= work->count || (work->parents[child] != LUM_NO_INDEX && work->parents[child] != i))
                return LUM_DAMAGED(gltf, "node %u has a child that is missing, or has another parent", i);
            work->parents[child] = i;
        }
    }
    return true;
}

static bool check_depth(const ordering *work)
{
    for (uint32_t i = 0; i < work->count; i++) {
        int depth = 0;
        for (uint32_t above = work->parents[i]; above != LUM_NO_INDEX; above = work->parents[above])
            if (++depth == LUM_MAX_NODE_DEPTH)
                return LUM_REFUSE(work->gltf->decoder, LUM_ERROR_LIMIT,
                                  "its nodes form a ring, or nest past the limit of %d", LUM_MAX_NODE_DEPTH);
    }
    return true;
}

static lum_transform transform_of(const json_t *node)
{
    float matrix[16] = { 0 }, r[4] = { 0, 0, 0, 1 };
    if (lum_json_floats(node, "matrix", matrix, 16))
        return lum_matrix_decompose(matrix);
    lum_json_floats(node, "rotation", r, 4);
    return (lum_transform){ .position = lum_json_vec3(node, "translation", 0),
                            .rotation = lum_unit_quat((lum_quat){ r[0], r[1], r[2], r[3] }),
                            .scale = lum_json_vec3(node, "scale", 1) };
}

/* With LUM_NO_INDEX as its origin, it is the added root. */
static bool add_node(const ordering *work, uint32_t origin, uint32_t parent, bool is_in_scene)
{
    lum_gltf *gltf = work->gltf;
    const json_t *json = lum_gltf_item(gltf, "nodes", origin);
    const uint32_t index = gltf->decoder->model->node_count++;
    if (origin != LUM_NO_INDEX)
        gltf->nodes[origin] = index;
    work->origins[index] = is_in_scene ? origin : LUM_NO_INDEX;
    gltf->model_nodes[index] = (lum_node_data){ .name = lum_json_keep_name(gltf->decoder, json),
                                                .transform = transform_of(json),
                                                .parent = parent,
                                                .skin = LUM_NO_INDEX };
    return gltf->model_nodes[index].name;
}

static bool add_tree(const ordering *work, uint32_t origin, uint32_t parent)
{
    const uint32_t *places = work->gltf->nodes;
    const json_t *children = json_object_get(lum_gltf_item(work->gltf, "nodes", origin), "children");
    if (places[origin] != LUM_NO_INDEX)
        return true;
    bool added = add_node(work, origin, parent, true);
    for (size_t i = 0; added && i < json_array_size(children); i++)
        added = add_tree(work, lum_json_as_index(json_array_get(children, i)), places[origin]);
    return added;
}

/* Each once, in the scene's order. A file with no scene shows all of its trees. */
static bool list_roots(const ordering *work, const json_t *scene, bool *is_listed, uint32_t *roots, uint32_t *count)
{
    const json_t *list = json_object_get(scene, "nodes");
    for (uint32_t i = 0; i < (scene ? json_array_size(list) : work->count); i++) {
        const uint32_t node = scene ? lum_json_as_index(json_array_get(list, i)) : i;
        if (node >= work->count)
            return LUM_DAMAGED(work->gltf, "its scene has a node that is missing");
        if (!is_listed[node])
            roots[(*count)++] = node;
        is_listed[node] = true;
    }
    return true;
}

/* Some exporters list children among the roots. Returns how many roots are left. */
static uint32_t drop_descendants(const ordering *work, const bool *is_listed, uint32_t *roots, uint32_t count)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t above = work->parents[roots[i]];
        while (above != LUM_NO_INDEX && !is_listed[above])
            above = work->parents[above];
        if (above == LUM_NO_INDEX)
            roots[kept++] = roots[i];
    }
    return kept;
}

static bool add_scene(const ordering *work, const json_t *scene)
{
    lum_model_decoder *decoder = work->gltf->decoder;
    bool *is_listed = lum_decoder_scratch(decoder, work->count, sizeof *is_listed);
    uint32_t *roots = is_listed ? lum_decoder_scratch(decoder, work->count, sizeof *roots) : NULL, count = 0;
    if (!roots || !list_roots(work, scene, is_listed, roots, &count))
        return false;
    count = drop_descendants(work, is_listed, roots, count);
    bool added = count == 1 || add_node(work, LUM_NO_INDEX, LUM_NO_INDEX, false);
    for (uint32_t i = 0; added && i < count; i++)
        added = add_tree(work, roots[i], count == 1 ? LUM_NO_INDEX : 0);
    return added;
}

static bool add_with_ancestors(const ordering *work, uint32_t origin)
{
    const uint32_t *places = work->gltf->nodes, parent = work->parents[origin];
    if (places[origin] != LUM_NO_INDEX)
        return true;
    if (parent == LUM_NO_INDEX)
        return add_node(work, origin, LUM_NO_INDEX, false);
    return add_with_ancestors(work, parent) && add_node(work, origin, places[parent], false);
}

static bool add_joints(const ordering *work, uint32_t skin)
{
    const json_t *joints = json_object_get(lum_gltf_item(work->gltf, "skins", skin), "joints");
    for (size_t i = 0; i < json_array_size(joints); i++) {
        const uint32_t joint = lum_json_as_index(json_array_get(joints, i));
        if (joint >= work->count)
            return LUM_DAMAGED(work->gltf, "skin %u has a joint that is missing", skin);
        if (!add_with_ancestors(work, joint))
            return false;
    }
    return true;
}

static bool add_joints_of_all(const ordering *work)
{
    const lum_gltf *gltf = work->gltf;
    bool *is_done = lum_decoder_scratch(gltf->decoder, lum_gltf_count(gltf, "skins"), sizeof *is_done);
    for (uint32_t i = 0; is_done && i < gltf->decoder->model->node_count; i++) {
        const json_t *node = lum_gltf_item(gltf, "nodes", work->origins[i]);
        const uint32_t skin = lum_json_index(node, "skin");
        if (skin == LUM_NO_INDEX || lum_json_index(node, "mesh") == LUM_NO_INDEX)
            continue;
        if (!lum_gltf_require(gltf, "skins", skin) || (!is_done[skin] && !add_joints(work, skin)))
            return false;
        is_done[skin] = true;
    }
    return is_done;
}

bool lum_gltf_read_hierarchy(lum_gltf *gltf, const json_t *scene, const uint32_t **origins)
{
    lum_model_decoder *decoder = gltf->decoder;
    ordering work = { .gltf = gltf, .count = (uint32_t)lum_gltf_count(gltf, "nodes") };
    size_t room = (size_t)work.count + 1;
    for (uint32_t i = 0; i < work.count; i++)
        room += lum_gltf_instance_count(gltf, lum_gltf_item(gltf, "nodes", i));
    return (decoder->model->nodes = gltf->model_nodes = lum_decoder_keep(decoder, room, sizeof(lum_node_data))) &&
           (*origins = work.origins = lum_decoder_scratch(decoder, work.count + 1, sizeof *work.origins)) &&
           (work.parents = lum_decoder_scratch(decoder, work.count, sizeof *work.parents)) && find_parents(&work) &&
           check_depth(&work) && add_scene(&work, scene) && add_joints_of_all(&work);
}
