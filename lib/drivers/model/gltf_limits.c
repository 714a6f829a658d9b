/* Holds a glTF against the limits, by the counts in its JSON, before any buffer is read or memory is taken for them. */
#include "drivers/model/gltf.h"

enum {
    MAX_EXTENSIONS = 256,
    MAX_INSTANCES = 1 << 20,
    MAX_MORPH_DELTAS = 1 << 25,
    MAX_MORPH_WEIGHTS = 1 << 25,
    LEAST_DELTAS = 8, /* what a target counts as, since it takes memory of its own */
};

uint32_t lum_gltf_mode_of(const json_t *primitive)
{
    const uint32_t mode = lum_json_index(primitive, "mode");
    return mode == LUM_NO_INDEX ? LUM_GLTF_TRIANGLES : mode;
}

uint64_t lum_gltf_shape_count(uint32_t mode, uint64_t index_count)
{
    switch (mode) {
    case LUM_GLTF_POINTS:
        return index_count;
    case LUM_GLTF_LINES:
        return index_count / 2;
    case LUM_GLTF_LINE_LOOP:
        return index_count < 2 ? 0 : index_count;
    case LUM_GLTF_LINE_STRIP:
        return index_count < 2 ? 0 : index_count - 1;
    case LUM_GLTF_TRIANGLES:
        return index_count / 3;
    default:
        return index_count < 3 ? 0 : index_count - 2;
    }
}

bool lum_gltf_count_primitive(lum_gltf *gltf, uint64_t vertices, uint64_t triangles)
{
    return lum_decoder_within(gltf->decoder, gltf->vertices += vertices, LUM_MAX_VERTICES, "vertices") &&
           lum_decoder_within(gltf->decoder, gltf->triangles += triangles, LUM_MAX_TRIANGLES, "triangles");
}

bool lum_gltf_count_deltas(lum_gltf *gltf, uint64_t targets, uint64_t vertices)
{
    return lum_decoder_within(gltf->decoder, gltf->morph_deltas += targets * LUM_MAX(vertices, LEAST_DELTAS),
                              MAX_MORPH_DELTAS, "vertices in its morph targets");
}

bool lum_gltf_count_weights(lum_gltf *gltf, uint64_t count)
{
    return lum_decoder_within(gltf->decoder, gltf->morph_weights += count, MAX_MORPH_WEIGHTS, "morph weights");
}

size_t lum_gltf_primitive_count(const lum_gltf *gltf)
{
    size_t count = 0;
    for (uint32_t i = 0; i < lum_gltf_count(gltf, "meshes"); i++)
        count += json_array_size(json_object_get(lum_gltf_item(gltf, "meshes", i), "primitives"));
    return count;
}

/* Of the accessor that the key names; 0 if there is none. */
static uint64_t element_count(const lum_gltf *gltf, const json_t *object, const char *key)
{
    return lum_json_size(lum_gltf_item(gltf, "accessors", lum_json_index(object, key)), "count");
}

static bool check_lists(const lum_gltf *gltf)
{
    static const char *const lists[] = { "nodes", "meshes",  "materials",  "textures", "images",
                                         "skins", "cameras", "animations", "buffers" };
    lum_model_decoder *decoder = gltf->decoder;
    for (size_t i = 0; i < LUM_COUNT_OF(lists); i++)
        if (!lum_decoder_within(decoder, lum_gltf_count(gltf, lists[i]), LUM_MAX_MODEL_PARTS, lists[i]))
            return false;
    const size_t extensions =
        LUM_MAX(lum_gltf_count(gltf, "extensionsUsed"), lum_gltf_count(gltf, "extensionsRequired"));
    return lum_decoder_within(decoder, extensions, MAX_EXTENSIONS, "extensions") &&
           lum_decoder_within(decoder, lum_gltf_primitive_count(gltf), LUM_MAX_MODEL_PARTS, "meshes");
}

/* A primitive keeps no more vertices than it has indices, so many can share one long accessor. */
static bool check_primitive(lum_gltf *tally, const json_t *primitive)
{
    const uint64_t positions = element_count(tally, json_object_get(primitive, "attributes"), "POSITION");
    const uint64_t indices =
        lum_json_index(primitive, "indices") == LUM_NO_INDEX ? positions : element_count(tally, primitive, "indices");
    const uint64_t vertices = LUM_MIN(positions, indices);
    return lum_gltf_count_primitive(tally, vertices, lum_gltf_shape_count(lum_gltf_mode_of(primitive), indices)) &&
           lum_gltf_count_deltas(tally, json_array_size(json_object_get(primitive, "targets")), vertices);
}

/* It counts in a copy, since the primitives are counted again as they are read: Draco may hold more than is claimed. */
static bool check_meshes(const lum_gltf *gltf)
{
    lum_gltf tally = *gltf;
    for (uint32_t i = 0; i < lum_gltf_count(gltf, "meshes"); i++) {
        const json_t *primitives = json_object_get(lum_gltf_item(gltf, "meshes", i), "primitives");
        for (size_t k = 0; k < json_array_size(primitives); k++)
            if (!check_primitive(&tally, json_array_get(primitives, k)))
                return false;
    }
    return true;
}

static bool check_keys(const lum_gltf *gltf)
{
    uint64_t keys = 0;
    for (uint32_t i = 0; i < lum_gltf_count(gltf, "animations"); i++) {
        const json_t *animation = lum_gltf_item(gltf, "animations", i);
        const json_t *channels = json_object_get(animation, "channels");
        for (size_t k = 0; k < json_array_size(channels); k++) {
            const uint32_t sampler = lum_json_index(json_array_get(channels, k), "sampler");
            keys += element_count(gltf, json_array_get(json_object_get(animation, "samplers"), sampler), "input");
        }
    }
    return lum_decoder_within(gltf->decoder, keys, LUM_MAX_KEYS, "animation keys");
}

uint32_t lum_gltf_instance_count(const lum_gltf *gltf, const json_t *node)
{
    json_t *attributes = json_object_get(lum_json_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    void *first = json_object_iter(attributes);
    if (!first || lum_json_index(node, "mesh") == LUM_NO_INDEX)
        return 0;
    return (uint32_t)element_count(gltf, attributes, json_object_iter_key(first));
}

static bool check_instances(const lum_gltf *gltf)
{
    uint64_t instances = 0;
    for (uint32_t i = 0; i < lum_gltf_count(gltf, "nodes"); i++)
        instances += lum_gltf_instance_count(gltf, lum_gltf_item(gltf, "nodes", i));
    return lum_decoder_within(gltf->decoder, instances, MAX_INSTANCES, "instances");
}

static bool check_joints(const lum_gltf *gltf)
{
    uint64_t joints = 0;
    for (uint32_t i = 0; i < lum_gltf_count(gltf, "skins"); i++) {
        const size_t count = json_array_size(json_object_get(lum_gltf_item(gltf, "skins", i), "joints"));
        if (!lum_decoder_within(gltf->decoder, count, LUM_MAX_MODEL_PARTS, "joints in a skin"))
            return false;
        joints += count;
    }
    return lum_decoder_within(gltf->decoder, joints, LUM_MAX_JOINTS, "joints");
}

bool lum_gltf_check_limits(const lum_gltf *gltf)
{
    return check_lists(gltf) && check_meshes(gltf) && check_keys(gltf) && check_instances(gltf) && check_joints(gltf);
}
