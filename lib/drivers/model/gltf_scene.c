/* Gives the nodes of a glTF's default scene their contents: meshes, skins, morph weights, details and instances. */
#include "drivers/model/geometry.h"
#include "drivers/model/gltf.h"

/* A mesh may be drawn with several skins, and its vertices can use only the joints that all of those have. */
static bool note_mesh(const lum_gltf *gltf, const json_t *node)
{
    const uint32_t index = lum_json_index(node, "mesh");
    const json_t *skin = lum_gltf_item(gltf, "skins", lum_json_index(node, "skin"));
    const uint32_t joint_count = (uint32_t)json_array_size(json_object_get(skin, "joints"));
    if (index == LUM_NO_INDEX)
        return true;
    if (!lum_gltf_require(gltf, "meshes", index))
        return false;
    lum_gltf_mesh *mesh = &gltf->meshes[index];
    if (joint_count && (!mesh->joint_count || joint_count < mesh->joint_count))
        mesh->joint_count = joint_count;
    return true;
}

static bool attach_mesh(lum_gltf *gltf, const json_t *json, lum_node_data *node, lum_node_details *details)
{
    const uint32_t index = lum_json_index(json, "mesh"), skin = lum_json_index(json, "skin");
    if (index == LUM_NO_INDEX)
        return true;
    if (!lum_gltf_read_mesh(gltf, index))
        return false;
    const lum_gltf_mesh *mesh = &gltf->meshes[index];
    details->mesh_extras = mesh->extras;
    if (!mesh->count)
        return true;
    if (!lum_gltf_count_weights(gltf, mesh->target_count))
        return false;
    node->first_mesh = mesh->first;
    node->mesh_count = mesh->count;
    node->first_weight = gltf->decoder->model->weight_count;
    node->weight_count = mesh->target_count;
    gltf->decoder->model->weight_count += mesh->target_count;
    const bool has_joints = json_array_size(json_object_get(lum_gltf_item(gltf, "skins", skin), "joints"));
    return !mesh->is_skinned || !has_joints || lum_gltf_read_skin(gltf, skin, &node->skin);
}

/* A node with none of them needs no copy. */
static bool keep_details(const lum_gltf *gltf, const lum_node_details *details, lum_node_data *node)
{
    if (!details->extras && !details->mesh_extras && !details->light && !details->camera && !details->instance_count)
        return true;
    lum_node_details *kept = lum_decoder_keep(gltf->decoder, 1, sizeof *kept);
    if (kept)
        *kept = *details;
    return (node->details = kept);
}

static bool open_instances(lum_gltf *gltf, const json_t *json, uint32_t count, lum_accessor parts[3])
{
    static const char *const names[] = { "TRANSLATION", "ROTATION", "SCALE" };
    const json_t *attributes = json_object_get(lum_json_extension(json, "EXT_mesh_gpu_instancing"), "attributes");
    for (int i = 0; i < 3; i++) {
        if (!lum_accessor_open(gltf, lum_json_index(attributes, names[i]), i == 1 ? 4 : 3, &parts[i]))
            return false;
        if (parts[i].bytes && parts[i].count != count)
            return LUM_DAMAGED(gltf, "a node has %u instances, but %u in their %s", count, parts[i].count, names[i]);
    }
    return true;
}

static bool read_instance(const lum_gltf *gltf, const lum_accessor parts[3], uint32_t index, lum_transform *transform)
{
    float v[3][4] = { { 0, 0, 0 }, { 0, 0, 0, 1 }, { 1, 1, 1 } };
    for (int i = 0; i < 3; i++)
        if (parts[i].bytes && !lum_accessor_read(gltf, &parts[i], (lum_selection){ 1, index, NULL }, 4, v[i]))
            return false;
    *transform = (lum_transform){ .position = { v[0][0], v[0][1], v[0][2] },
                                  .rotation = lum_unit_quat((lum_quat){ v[1][0], v[1][1], v[1][2], v[1][3] }),
                                  .scale = { v[2][0], v[2][1], v[2][2] } };
    return true;
}

/* Moves the node's meshes to a new child for each instance. A skin ignores the node's transform, and so theirs. */
static bool add_instances(lum_gltf *gltf, const json_t *json, uint32_t index, lum_node_details *details)
{
    lum_model_data *model = gltf->decoder->model;
    lum_node_data *owner = &gltf->model_nodes[index], instance = *owner;
    const uint32_t count = lum_gltf_instance_count(gltf, json);
    lum_accessor parts[3];
    if (!count || !owner->mesh_count || owner->skin != LUM_NO_INDEX)
        return true;
    if (!open_instances(gltf, json, count, parts))
        return lum_decoder_forgive(gltf->decoder);
    instance.name = "";
    instance.parent = index;
    if (!lum_gltf_count_weights(gltf, (uint64_t)count * owner->weight_count) ||
        !keep_details(gltf, &(lum_node_details){ sizeof *details, .mesh_extras = details->mesh_extras }, &instance))
        return false;
    owner->mesh_count = 0;
    details->mesh_extras = NULL;
    details->first_instance = model->node_count;
    details->instance_count = count;
    for (uint32_t i = 0; i < count; i++) {
        if (!read_instance(gltf, parts, i, &instance.transform))
            return false;
        gltf->model_nodes[model->node_count++] = instance;
    }
    return true;
}

static bool fill_node(lum_gltf *gltf, const json_t *json, uint32_t index)
{
    lum_node_details details = { .size = sizeof details };
    lum_node_data *node = &gltf->model_nodes[index];
    return attach_mesh(gltf, json, node, &details) && lum_gltf_read_details(gltf, json, &details) &&
           add_instances(gltf, json, index, &details) && keep_details(gltf, &details, node) &&
           lum_decoder_proceeds_at(gltf->decoder, index);
}

/* A node's own weights hold if it has any, and otherwise its mesh's. */
static bool read_weights(const lum_gltf *gltf, const uint32_t *origins, uint32_t count)
{
    float *weights = lum_decoder_keep(gltf->decoder, gltf->decoder->model->weight_count, sizeof *weights);
    for (uint32_t i = 0; weights && i < count; i++) {
        const lum_node_data *node = &gltf->model_nodes[i];
        const json_t *json = lum_gltf_item(gltf, "nodes", origins[i]), *list = json_object_get(json, "weights");
        if (!json_array_size(list))
            list = json_object_get(lum_gltf_item(gltf, "meshes", lum_json_index(json, "mesh")), "weights");
        for (uint32_t k = 0; k < node->weight_count; k++)
            weights[node->first_weight + k] = lum_json_as_float(json_array_get(list, k), 0);
    }
    return (gltf->decoder->model->weights = weights);
}

/* A file need not say which of its scenes to show, nor have any. */
static bool choose_scene(const lum_gltf *gltf, const json_t **scene)
{
    const uint32_t index = lum_json_index(gltf->root, "scene");
    *scene = NULL;
    return !lum_gltf_count(gltf, "scenes") ||
           (*scene = lum_gltf_require(gltf, "scenes", index == LUM_NO_INDEX ? 0 : index));
}

bool lum_gltf_read_scene(lum_gltf *gltf)
{
    const json_t *scene;
    const uint32_t *origins;
    if (!choose_scene(gltf, &scene) || !lum_gltf_read_hierarchy(gltf, scene, &origins))
        return false;
    const uint32_t count = gltf->decoder->model->node_count;
    for (uint32_t i = 0; i < count; i++)
        if (!note_mesh(gltf, lum_gltf_item(gltf, "nodes", origins[i])))
            return false;
    for (uint32_t i = 0; i < count; i++)
        if (!fill_node(gltf, lum_gltf_item(gltf, "nodes", origins[i]), i))
            return false;
    return read_weights(gltf, origins, count) && lum_gltf_read_extras(gltf, scene, &gltf->decoder->model->extras);
}
