/* Converts a glTF's skins, and the joints and weights of the vertices that they move. */
#include "drivers/model/gltf.h"

#include <stdio.h>

enum {
    MAX_SETS = 16, /* of four joints; any more are ignored */
    BATCH = 1024,
};

/* Keeps the four greatest, in falling order. */
static void add_weight(lum_influence *influence, uint16_t joint, float weight)
{
    for (int i = 3; i >= 0 && weight > influence->weights[i]; i--) {
        if (i < 3) {
            influence->joints[i + 1] = influence->joints[i];
            influence->weights[i + 1] = influence->weights[i];
        }
        influence->joints[i] = joint;
        influence->weights[i] = weight;
    }
}

static bool open_set(const lum_gltf_primitive *primitive, const char *kind, int set, lum_accessor *accessor)
{
    char name[32];
    snprintf(name, sizeof name, "%s_%d", kind, set);
    return lum_gltf_attribute(primitive, name, 1, accessor);
}

/* A joint that the skin lacks is ignored. */
static bool add_set(const lum_gltf_primitive *primitive, const lum_accessor *joints, const lum_accessor *weights,
                    uint32_t joint_count, lum_influence *influences)
{
    float joint[4 * BATCH] = { 0 }, weight[4 * BATCH] = { 0 };
    for (uint32_t done = 0; done < primitive->vertices.count; done += BATCH) {
        const lum_selection part = lum_selection_part(primitive->vertices, done, BATCH);
        if (!lum_accessor_read(primitive->gltf, joints, part, 4, joint) ||
            !lum_accessor_read(primitive->gltf, weights, part, 4, weight))
            return false;
        for (uint32_t i = 0; i < 4 * part.count; i++)
            if (joint[i] >= 0 && joint[i] < (float)joint_count)
                add_weight(&influences[done + i / 4], (uint16_t)joint[i], lum_min(weight[i], UINT16_MAX));
    }
    return true;
}

/* A vertex with no weight follows the first joint. */
static void normalize(lum_influence *influence)
{
    float *weights = influence->weights;
    const float sum = weights[0] + weights[1] + weights[2] + weights[3];
    for (int i = 0; i < 4; i++)
        weights[i] = isnormal(sum) ? weights[i] / sum : (float)(i == 0);
}

bool lum_gltf_read_influences(const lum_gltf_primitive *primitive, uint32_t joint_count)
{
    lum_mesh_data *mesh = primitive->mesh;
    lum_influence *influences = lum_decoder_keep(primitive->gltf->decoder, mesh->vertex_count, sizeof *influences);
    if (!influences)
        return false;
    for (int set = 0; set < MAX_SETS; set++) {
        lum_accessor joints, weights;
        if (!open_set(primitive, "JOINTS", set, &joints) || !open_set(primitive, "WEIGHTS", set, &weights))
            return false;
        if (!joints.bytes || !weights.bytes)
            break;
        joints.normalized = false;
        weights.normalized = true;
        if (!add_set(primitive, &joints, &weights, joint_count, influences))
            return false;
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        normalize(&influences[i]);
    mesh->influences = influences;
    return true;
}

/* Without inverse bind matrices, each is the identity. The hierarchy has checked the joints, and placed them. */
static bool read_joints(lum_gltf *gltf, uint32_t index, lum_skin_data *skin)
{
    const json_t *json = lum_gltf_item(gltf, "skins", index), *nodes = json_object_get(json, "joints");
    const uint32_t count = (uint32_t)json_array_size(nodes);
    lum_accessor matrices;
    if (!lum_accessor_open(gltf, lum_json_index(json, "inverseBindMatrices"), 16, &matrices))
        return false;
    if (matrices.bytes && matrices.count < count)
        return LUM_DAMAGED(gltf, "skin %u has fewer matrices than joints", index);
    lum_joint_data *joints = lum_decoder_keep(gltf->decoder, count, sizeof *joints);
    for (uint32_t i = 0; joints && i < count; i++) {
        joints[i] = (lum_joint_data){ { 1, [5] = 1, [10] = 1, [15] = 1 },
                                      .node = gltf->nodes[lum_json_as_index(json_array_get(nodes, i))] };
        if (matrices.bytes &&
            !lum_accessor_read(gltf, &matrices, (lum_selection){ 1, i, NULL }, 16, joints[i].inverse_bind))
            return false;
    }
    *skin = (lum_skin_data){ .joints = joints, .joint_count = count };
    return joints;
}

bool lum_gltf_read_skin(lum_gltf *gltf, uint32_t index, uint32_t *model_index)
{
    if (!gltf->skins[index]) {
        lum_skin_data *skin = &gltf->model_skins[gltf->decoder->model->skin_count++];
        gltf->skins[index] = skin;
        if (!read_joints(gltf, index, skin))
            return false;
    }
    *model_index = (uint32_t)(gltf->skins[index] - gltf->model_skins);
    return true;
}
