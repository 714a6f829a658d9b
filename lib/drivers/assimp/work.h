/* The decoding of one model.
 *
 * assimp trusts the counts in a file, and cannot park. So the file is first held against the limits and its other files
 * are read (gltf.c, limits.c, obj.c); then assimp parses it all from memory; and then its scene becomes the model. */
#pragma once

#include "asset/codec.h"
#include "base/compiler.h"
#include "drivers/assimp/import.h"

#include <jansson.h>
#include <math.h>

typedef struct lum_model_work {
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
} lum_model_work;

/* Each step returns false after LUM_REFUSE, or after a call below has failed. */
bool lum_gltf_prepare(lum_model_work *work);
bool lum_gltf_check(lum_model_work *work);
bool lum_obj_prepare(lum_model_work *work);
bool lum_convert_materials(lum_model_work *work);
bool lum_convert_meshes(lum_model_work *work);
bool lum_convert_nodes(lum_model_work *work);
bool lum_convert_animations(lum_model_work *work);

#define LUM_REFUSE(work, ...) ((work)->status = (work)->host->fail(__VA_ARGS__), false)

bool lum_work_succeeds(lum_model_work *work, lum_status status);
bool lum_work_proceeds(lum_model_work *work);

/* Fails with "it has COUNT WHAT, past the limit of LIMIT". */
bool lum_work_within(lum_model_work *work, uint64_t count, uint64_t limit, const char *what);

/* Zeroed memory: the model's, or for the host's release. */
void *lum_work_keep(lum_model_work *work, size_t count, size_t size);
void *lum_work_allocate(lum_model_work *work, size_t count, size_t size);

/* NULL is kept as "". */
const char *lum_work_keep_text(lum_model_work *work, const char *text);

bool lum_work_reserve_files(lum_model_work *work, size_t count);

/* The index in the glTF of the node that assimp calls `name`, or LUM_NO_INDEX. */
uint32_t lum_gltf_node_named(const lum_model_work *work, const struct aiString *name);

/* What is not a whole number, or is negative, gives SIZE_MAX. */
static inline size_t lum_json_index(const json_t *value)
{
    return json_is_integer(value) && json_integer_value(value) >= 0 ? (size_t)json_integer_value(value) : SIZE_MAX;
}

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
    bounds->min = (lum_vec3){ fminf(old.min.x, point.x), fminf(old.min.y, point.y), fminf(old.min.z, point.z) };
    bounds->max = (lum_vec3){ fmaxf(old.max.x, point.x), fmaxf(old.max.y, point.y), fmaxf(old.max.z, point.z) };
}

static inline lum_quat lum_quat_from(struct aiQuaternion q)
{
    const float length = sqrtf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    return isnormal(length) ? (lum_quat){ q.x / length, q.y / length, q.z / length, q.w / length }
                            : (lum_quat){ 0, 0, 0, 1 };
}
