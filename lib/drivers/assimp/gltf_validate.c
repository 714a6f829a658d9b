/* Checks a glTF against the limits, and against the rules that assimp takes for granted, before any memory is taken. */
#include "drivers/assimp/decode_context.h"

#include <string.h>

enum {
    MAX_JSON_DEPTH = 64,
    MAX_ELEMENTS = 3 * LUM_MAX_TRIANGLES, /* of one accessor */
};

static bool is_pair_or_absent(const json_t *value)
{
    return !value || (json_is_number(json_array_get(value, 0)) && json_is_number(json_array_get(value, 1)));
}

static bool check_json(lum_model_decoder *decoder, json_t *value, int depth)
{
    if (depth > MAX_JSON_DEPTH)
        return LUM_REFUSE(decoder, LUM_ERROR_LIMIT, "its JSON nests past the limit of %d", MAX_JSON_DEPTH);
    const json_t *transform = json_object_get(value, "KHR_texture_transform");
    if (!is_pair_or_absent(json_object_get(transform, "offset")) ||
        !is_pair_or_absent(json_object_get(transform, "scale")))
        return LUM_DAMAGED(decoder, "a texture's offset or scale is not two numbers");
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!check_json(decoder, json_array_get(value, i), depth + 1))
            return false;
    for (void *member = json_object_iter(value); member; member = json_object_iter_next(value, member))
        if (!check_json(decoder, json_object_iter_value(member), depth + 1))
            return false;
    return true;
}

static bool check_extensions(lum_model_decoder *decoder)
{
    static const char *const known[] = { "KHR_materials_", "KHR_texture_transform", "KHR_lights_punctual",
                                         "KHR_draco_mesh_compression" };
    const json_t *required = json_object_get(decoder->gltf, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        size_t k = 0;
        while (name && k < LUM_COUNT_OF(known) && strncmp(name, known[k], strlen(known[k])) != 0)
            k++;
        if (k == LUM_COUNT_OF(known))
            return LUM_REFUSE(decoder, LUM_ERROR_INVALID, "it requires the extension %s; export it without that", name);
    }
    return true;
}

static bool check_lists(lum_model_decoder *decoder)
{
    static const char *const lists[] = { "nodes",  "meshes", "materials",  "textures",
                                         "images", "skins",  "animations", "buffers" };
    for (size_t i = 0; i < LUM_COUNT_OF(lists); i++) {
        const json_t *list = json_object_get(decoder->gltf, lists[i]);
        if (!lum_decoder_within(decoder, json_array_size(list), LUM_MAX_MODEL_PARTS, lists[i]))
            return false;
        for (size_t k = 0; k < json_array_size(list); k++)
            if (!json_is_object(json_array_get(list, k)))
                return LUM_DAMAGED(decoder, "%s[%zu] is not an object", lists[i], k);
    }
    return true;
}

/* 0 if `index` names no accessor. */
static uint64_t count_of(const lum_model_decoder *decoder, const json_t *index)
{
    const size_t count = lum_json_index(json_object_get(lum_gltf_item(decoder, "accessors", index), "count"));
    return count == SIZE_MAX ? 0 : LUM_MIN(count, UINT32_MAX);
}

uint64_t lum_gltf_number_size(const json_t *accessor)
{
    const uint64_t type = lum_json_size(accessor, "componentType");
    return type < LUM_GLTF_INT8 || type > LUM_GLTF_FLOAT ? 0
           : type <= LUM_GLTF_UINT8                      ? 1
           : type <= LUM_GLTF_UINT16                     ? 2
                                                         : 4;
}

uint64_t lum_gltf_width(const json_t *accessor)
{
    static const char *const types[] = { [1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4" };
    for (uint64_t width = 1; width < LUM_COUNT_OF(types); width++)
        if (types[width] && strcmp(lum_json_text(accessor, "type"), types[width]) == 0)
            return width;
    return 0;
}

/* Whether the buffer view that `user` names has `count` elements of `size` bytes, from its offset on. */
static bool fits_its_view(const lum_model_decoder *decoder, const json_t *user, uint64_t count, uint64_t size)
{
    const json_t *view = lum_gltf_item(decoder, "bufferViews", json_object_get(user, "bufferView"));
    const uint64_t stride = LUM_MAX(lum_json_size(view, "byteStride"), size);
    return count && size &&
           lum_json_size(user, "byteOffset") + (count - 1) * stride + size <= lum_json_size(view, "byteLength");
}

static bool check_accessors(lum_model_decoder *decoder)
{
    const json_t *accessors = json_object_get(decoder->gltf, "accessors");
    for (size_t i = 0; i < json_array_size(accessors); i++) {
        const json_t *accessor = json_array_get(accessors, i), *sparse = json_object_get(accessor, "sparse");
        const json_t *places = json_object_get(sparse, "indices"), *values = json_object_get(sparse, "values");
        const uint64_t count = lum_json_size(accessor, "count"), changed = lum_json_size(sparse, "count");
        const uint64_t size = lum_gltf_width(accessor) * lum_gltf_number_size(accessor);
        if (!lum_decoder_within(decoder, count, MAX_ELEMENTS, "elements in an accessor"))
            return false;
        if (!count || !size || changed > count)
            return LUM_DAMAGED(decoder, "accessor %zu has a bad count or type", i);
        if (json_object_get(accessor, "bufferView") && !fits_its_view(decoder, accessor, count, size))
            return LUM_DAMAGED(decoder, "accessor %zu reaches past its buffer view", i);
        if (sparse && !(fits_its_view(decoder, places, changed, lum_gltf_number_size(places)) &&
                        fits_its_view(decoder, values, changed, size)))
            return LUM_DAMAGED(decoder, "sparse accessor %zu lacks some of its indices or values", i);
    }
    return true;
}

static bool check_primitive(lum_model_decoder *decoder, const json_t *primitive, uint64_t *vertices,
                            uint64_t *triangles)
{
    json_t *attributes = json_object_get(primitive, "attributes");
    const json_t *indices = json_object_get(primitive, "indices"), *mode = json_object_get(primitive, "mode");
    const uint64_t count = count_of(decoder, json_object_get(attributes, "POSITION"));
    const uint64_t corners = indices ? count_of(decoder, indices) : count;
    *vertices += count;
    *triangles += !mode || lum_json_index(mode) == 4 ? corners / 3 : corners;
    if (!count || !corners || (mode && lum_json_index(mode) > 4 && corners < 3))
        return LUM_DAMAGED(decoder, "a mesh has no positions, or too few indices");
    for (void *member = json_object_iter(attributes); member; member = json_object_iter_next(attributes, member))
        if (count_of(decoder, json_object_iter_value(member)) != count)
            return LUM_DAMAGED(decoder, "a mesh's %s and POSITION differ in length", json_object_iter_key(member));
    return true;
}

static bool check_meshes(lum_model_decoder *decoder)
{
    const json_t *meshes = json_object_get(decoder->gltf, "meshes");
    uint64_t parts = 0, vertices = 0, triangles = 0;
    for (size_t i = 0; i < json_array_size(meshes); i++) {
        const json_t *primitives = json_object_get(json_array_get(meshes, i), "primitives");
        parts += json_array_size(primitives);
        for (size_t k = 0; k < json_array_size(primitives); k++)
            if (!check_primitive(decoder, json_array_get(primitives, k), &vertices, &triangles))
                return false;
    }
    return lum_decoder_within(decoder, parts, LUM_MAX_MODEL_PARTS, "meshes") &&
           lum_decoder_within(decoder, vertices, LUM_MAX_VERTICES, "vertices") &&
           lum_decoder_within(decoder, triangles, LUM_MAX_TRIANGLES, "triangles");
}

/* assimp gives each mesh of a skinned node its own copy of the joints. */
static bool check_skins(lum_model_decoder *decoder)
{
    const json_t *nodes = json_object_get(decoder->gltf, "nodes");
    uint64_t bindings = 0;
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i),
                     *skin = lum_gltf_item(decoder, "skins", json_object_get(node, "skin"));
        const json_t *mesh = lum_gltf_item(decoder, "meshes", json_object_get(node, "mesh"));
        const json_t *matrices = json_object_get(skin, "inverseBindMatrices");
        const size_t joints = json_array_size(json_object_get(skin, "joints"));
        bindings += joints * json_array_size(json_object_get(mesh, "primitives"));
        if (skin && (!joints || joints > LUM_MAX_MODEL_PARTS || (matrices && count_of(decoder, matrices) < joints)))
            return LUM_DAMAGED(decoder, "the skin of node %zu has no joints, or fewer matrices", i);
    }
    return lum_decoder_within(decoder, bindings, LUM_MAX_MODEL_PARTS * 4, "pairs of a joint and a mesh");
}

static bool check_animations(lum_model_decoder *decoder)
{
    const json_t *animations = json_object_get(decoder->gltf, "animations");
    uint64_t keys = 0;
    for (size_t i = 0; i < json_array_size(animations); i++) {
        const json_t *channels = json_object_get(json_array_get(animations, i), "channels");
        const json_t *samplers = json_object_get(json_array_get(animations, i), "samplers");
        for (size_t k = 0; k < json_array_size(channels); k++) {
            const json_t *channel = json_array_get(channels, k), *target = json_object_get(channel, "target");
            const json_t *sampler = json_array_get(samplers, lum_json_index(json_object_get(channel, "sampler")));
            const uint64_t count = count_of(decoder, json_object_get(sampler, "input"));
            const uint64_t each = strcmp(lum_json_text(sampler, "interpolation"), "CUBICSPLINE") == 0 ? 3 : 1;
            keys += count;
            if (!target || !count || count_of(decoder, json_object_get(sampler, "output")) < count * each)
                return LUM_DAMAGED(decoder, "animation %zu has a channel with no target, or too few values", i);
        }
    }
    return lum_decoder_within(decoder, keys, LUM_MAX_KEYS, "animation keys");
}

/* `parents` has each node's parent plus one. */
static bool check_tree(lum_model_decoder *decoder, const json_t *nodes, uint32_t *parents)
{
    const size_t count = json_array_size(nodes);
    for (size_t i = 0; i < count; i++) {
        const json_t *children = json_object_get(json_array_get(nodes, i), "children");
        for (size_t k = 0; k < json_array_size(children); k++) {
            const size_t child = lum_json_index(json_array_get(children, k));
            if (child >= count || parents[child])
                return LUM_DAMAGED(decoder, "node %zu has a child that is missing, or has another parent", i);
            parents[child] = (uint32_t)i + 1;
        }
    }
    for (size_t i = 0; i < count; i++) {
        int depth = 0;
        for (uint32_t above = parents[i]; above; above = parents[above - 1])
            if (++depth == LUM_MAX_NODE_DEPTH)
                return LUM_REFUSE(decoder, LUM_ERROR_LIMIT, "its nodes form a ring, or nest past the limit of %d",
                                  LUM_MAX_NODE_DEPTH);
    }
    const json_t *scene_index = json_object_get(decoder->gltf, "scene");
    const json_t *scene = scene_index ? lum_gltf_item(decoder, "scenes", scene_index)
                                      : json_array_get(json_object_get(decoder->gltf, "scenes"), 0);
    const json_t *roots = json_object_get(scene, "nodes");
    for (size_t i = 0; i < json_array_size(roots); i++) {
        const size_t root = lum_json_index(json_array_get(roots, i));
        if (root >= count || parents[root])
            return LUM_DAMAGED(decoder, "its scene has a node that is missing, repeated, or another's child");
        parents[root] = UINT32_MAX;
    }
    return true;
}

bool lum_gltf_validate(lum_model_decoder *decoder)
{
    if (!check_json(decoder, decoder->gltf, 1) || !check_extensions(decoder) || !check_lists(decoder) ||
        !check_meshes(decoder) || !check_accessors(decoder) || !check_skins(decoder) || !check_animations(decoder))
        return false;
    const json_t *nodes = json_object_get(decoder->gltf, "nodes");
    uint32_t *parents = lum_decoder_allocate(decoder, json_array_size(nodes), sizeof *parents);
    const bool sound = parents && check_tree(decoder, nodes, parents);
    decoder->host->release(parents);
    return sound;
}
