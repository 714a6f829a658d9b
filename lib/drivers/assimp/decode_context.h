/* The decoding of one model.
 *
 * assimp trusts the counts in a file, and cannot park. So the file is first held against the limits and its other files
 * are read (gltf_preprocess.c, gltf_validate.c, gltf_unpack_accessors.c, obj_preprocess.c); then assimp parses it all
 * from memory; and then its scene becomes the model. */
#pragma once

#include "asset/codec.h"
#include "base/compiler.h"
#include "drivers/assimp/import.h"

#include <jansson.h>
#include <math.h>

typedef struct lum_model_decoder {
    const lum_driver_host *host;
    lum_model_task *task;
    lum_model_data *model;
    lum_status status; /* of the first failure */
    lum_time next_turn;

    lum_import_file *files;
    char **owned; /* for each file, the memory to release, or NULL */
    size_t file_count;
    json_t *gltf; /* NULL for an OBJ */
    json_t *node_names;

    const struct aiScene *scene;
    uint32_t *mesh_places; /* for each of the scene's meshes, how many before it have triangles; and then the total */
    uint32_t *node_places; /* for each node of the glTF, its index in the model, or LUM_NO_INDEX */
} lum_model_decoder;

/* Each step returns false after LUM_REFUSE, or after a call below has failed. */
bool lum_gltf_prepare(lum_model_decoder *decoder);
bool lum_gltf_validate(lum_model_decoder *decoder);
bool lum_gltf_expand_accessors(lum_model_decoder *decoder); /* fills the last of the files */
bool lum_obj_prepare(lum_model_decoder *decoder);
bool lum_convert_materials(lum_model_decoder *decoder);
bool lum_convert_meshes(lum_model_decoder *decoder);
bool lum_convert_nodes(lum_model_decoder *decoder);
bool lum_convert_animations(lum_model_decoder *decoder);

#define LUM_REFUSE(decoder, ...) ((decoder)->status = (decoder)->host->fail(__VA_ARGS__), false)
#define LUM_DAMAGED(decoder, ...) LUM_REFUSE(decoder, LUM_ERROR_INVALID, "the glTF file is damaged: " __VA_ARGS__)

bool lum_decoder_succeeds(lum_model_decoder *decoder, lum_status status);
bool lum_decoder_proceeds(lum_model_decoder *decoder);
bool lum_decoder_lacks_memory(lum_model_decoder *decoder); /* always fails */

/* Fails with "it has COUNT WHAT, past the limit of LIMIT". */
bool lum_decoder_within(lum_model_decoder *decoder, uint64_t count, uint64_t limit, const char *what);

/* Zeroed memory: the model's, or for the host's release. */
void *lum_decoder_keep(lum_model_decoder *decoder, size_t count, size_t size);
void *lum_decoder_allocate(lum_model_decoder *decoder, size_t count, size_t size);

/* NULL is kept as "". */
const char *lum_decoder_keep_text(lum_model_decoder *decoder, const char *text);

bool lum_decoder_reserve_files(lum_model_decoder *decoder, size_t count);

/* Makes room for `size` more bytes of a file, and returns its end. Its size stays as it is. */
char *lum_decoder_extend(lum_model_decoder *decoder, size_t file, size_t size);

/* The index in the glTF of the node that assimp calls `name`, or LUM_NO_INDEX. */
uint32_t lum_gltf_node_named(const lum_model_decoder *decoder, const struct aiString *name);

/* What is not a whole number, or is negative, gives SIZE_MAX. */
static inline size_t lum_json_index(const json_t *value)
{
    return json_is_integer(value) && json_integer_value(value) >= 0 ? (size_t)json_integer_value(value) : SIZE_MAX;
}

/* A count, an offset or a length. A missing one gives 0, and a bad one more than any file has. */
static inline uint64_t lum_json_size(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return value ? LUM_MIN(lum_json_index(value), UINT32_MAX) : 0;
}

/* What is no text gives "". */
static inline const char *lum_json_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* The item of one of the glTF's lists that `index` names, or NULL. */
static inline json_t *lum_gltf_item(const lum_model_decoder *decoder, const char *list, const json_t *index)
{
    return json_array_get(json_object_get(decoder->gltf, list), lum_json_index(index));
}

/* The values of a "componentType". */
enum {
    LUM_GLTF_INT8 = 5120,
    LUM_GLTF_UINT8 = 5121,
    LUM_GLTF_INT16 = 5122,
    LUM_GLTF_UINT16 = 5123,
    LUM_GLTF_FLOAT = 5126,
};

/* The bytes in each of an accessor's numbers, and the numbers in each of its elements; 0 for a type of no use here. */
uint64_t lum_gltf_number_size(const json_t *accessor);
uint64_t lum_gltf_width(const json_t *accessor);

static inline float lum_finite(float value, float otherwise)
{
    return isfinite(value) ? value : otherwise;
}

static inline lum_vec3 lum_vec3_from(struct aiVector3D v)
{
    return (lum_vec3){ lum_finite(v.x, 0), lum_finite(v.y, 0), lum_finite(v.z, 0) };
}

static inline void lum_bounds_add(lum_bounds *bounds, lum_vec3 point, bool first)
{
    const lum_bounds old = first ? (lum_bounds){ point, point } : *bounds;
    bounds->min = (lum_vec3){ lum_min(old.min.x, point.x), lum_min(old.min.y, point.y), lum_min(old.min.z, point.z) };
    bounds->max = (lum_vec3){ lum_max(old.max.x, point.x), lum_max(old.max.y, point.y), lum_max(old.max.z, point.z) };
}

static inline lum_quat lum_quat_from(struct aiQuaternion q)
{
    const float length = sqrtf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    return isnormal(length) ? (lum_quat){ q.x / length, q.y / length, q.z / length, q.w / length }
                            : (lum_quat){ 0, 0, 0, 1 };
}
