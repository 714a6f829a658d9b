/* Makes and caches the collision shapes.
 *
 * A shape is known by a hash of all that it is made from: its fields, its scale, its parts and its models' versions. */
#include "physics/shapes.h"

#include "base/memory.h"
#include "physics/validate.h"
#include "scene/node_transforms.h"
#include "world/buffer.h"

#include <stdlib.h>

enum {
    MAX_PARTS = 1024,
    MAX_TRIANGLES = 1 << 21, /* of one shape */
};

static const char what[] = "a collider's shape";

/* The parts of a shape, once checked. One that is no compound is its own part. */
typedef struct plan {
    const lum_shape *parts;
    size_t count;
    lum_transform outer;
    lum_hasher key;
    uint64_t triangle_count;
    bool is_loading;
} plan;

static lum_status load_driver(lum_shapes *shapes)
{
    static lum_driver bullet = LUM_DRIVER("bullet", lum_simulator, LUM_SIMULATOR_VERSION);
    return shapes->driver || (shapes->driver = lum_driver_load(&bullet)) ? LUM_OK : lum_error_status();
}

static lum_transform place_of(const lum_shape *shape)
{
    return (lum_transform){ shape->position, lum_quat_normalize(shape->rotation), .scale = { 1, 1, 1 } };
}

lum_sim_part lum_shape_part(const lum_shape *shape, const lum_transform *outer)
{
    const lum_transform own = place_of(shape), pose = lum_transform_combine(outer, &own);
    const lum_vec3 scale = { fabsf(pose.scale.x), fabsf(pose.scale.y), fabsf(pose.scale.z) };
    const float across = fmaxf(scale.x, scale.z);
    if (shape->kind == LUM_SHAPE_BOX)
        return (lum_sim_part){ shape->kind,
                               { pose.position, pose.rotation },
                               .size = lum_vec3_multiply(shape->size, scale) };
    if (shape->kind == LUM_SHAPE_SPHERE)
        return (lum_sim_part){ shape->kind,
                               { pose.position, LUM_QUAT_IDENTITY },
                               .radius = shape->radius * fmaxf(across, scale.y) };
    return (lum_sim_part){ shape->kind,
                           { pose.position, pose.rotation },
                           .radius = shape->radius * across,
                           .height = shape->height * scale.y };
}

static bool has_model(const lum_shape *shape)
{
    return shape->kind == LUM_SHAPE_HULL || shape->kind == LUM_SHAPE_MESH;
}

static lum_status check_model(const lum_shapes *shapes, const lum_shape *part, plan *work)
{
    if (!part->model.id)
        return lum_fail(LUM_ERROR_INVALID, "its hull or mesh has no .model");
    const lum_asset_version *version = lum_assets_find_for_tick(shapes->assets, part->model);
    work->is_loading |= !version;
    if (!version)
        return LUM_OK;
    if (version->status != LUM_OK)
        return lum_fail(LUM_ERROR_INVALID, "its .model has failed: %s", version->reason);
    if (version->kind != LUM_ASSET_KIND_MODEL)
        return lum_fail(LUM_ERROR_INVALID, "its .model, \"%s\", is not a model", lum_version_name(version));
    if ((work->triangle_count += version->model->triangle_count) > MAX_TRIANGLES)
        return lum_fail(LUM_ERROR_INVALID, "its shape has more than %d triangles, which is the limit", MAX_TRIANGLES);
    lum_hasher_add(&work->key, &version->serial, sizeof version->serial);
    return LUM_OK;
}

static lum_status open_compound(const lum_shapes *shapes, const lum_shape *shape, plan *work)
{
    const lum_buffer_body *parts =
        lum_buffer_find(shapes->world, lum_world_type(shapes->world, LUM_SHAPES), shape->parts);
    if (!parts)
        return lum_fail(LUM_ERROR_INVALID, "its compound's .parts is not a buffer of LUM_SHAPES");
    const lum_transform own = place_of(shape);
    work->outer = lum_transform_combine(&work->outer, &own);
    work->parts = LUM_ITEMS(&parts->values, lum_shape);
    work->count = LUM_ITEM_COUNT(&parts->values, lum_shape);
    if (!work->count || work->count > MAX_PARTS)
        return lum_fail(LUM_ERROR_INVALID, "its compound has %zu parts; the limits are 1 and %d", work->count,
                        MAX_PARTS);
    for (size_t i = 0; i < work->count; i++)
        if (work->parts[i].kind == LUM_SHAPE_MESH || work->parts[i].kind == LUM_SHAPE_COMPOUND)
            return lum_fail(LUM_ERROR_INVALID, "its compound's part %zu is a mesh or a compound", i);
    return LUM_OK;
}

static lum_status make_plan(const lum_shapes *shapes, const lum_shape *shape, lum_vec3 scale, plan *work)
{
    *work = (plan){ .parts = shape, .count = 1, .outer = { .rotation = LUM_QUAT_IDENTITY, .scale = scale } };
    if (shape->kind == LUM_SHAPE_COMPOUND &&
        (!lum_check_shape(shape, scale) || open_compound(shapes, shape, work) != LUM_OK))
        return LUM_ERROR_INVALID;
    for (const lum_shape *part = work->parts; part < work->parts + work->count; part++)
        if (!lum_check_shape(part, scale) || (has_model(part) && check_model(shapes, part, work) != LUM_OK))
            return LUM_ERROR_INVALID;
    lum_hasher_add(&work->key, &work->outer, offsetof(lum_transform, reserved));
    for (size_t i = 0; i < work->count; i++)
        lum_hasher_add(&work->key, &work->parts[i], offsetof(lum_shape, reserved));
    return LUM_OK;
}

/* A triangle with no area has no normal, and is left out. */
static lum_status add_mesh(lum_sim_part *part, const lum_mesh_data *mesh, const lum_affine *place)
{
    lum_vec3 *points = (lum_vec3 *)part->points + part->point_count;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        if (!lum_check_vector("model's vertex", points[i] = lum_affine_point(place, mesh->positions[i]),
                              LUM_PHYSICS_EXTENT))
            return LUM_ERROR_INVALID;
    for (const uint32_t *corners = mesh->indices; corners < mesh->indices + 3 * (size_t)mesh->triangle_count;
         corners += 3) {
        const lum_vec3 area = lum_vec3_cross(lum_vec3_subtract(points[corners[1]], points[corners[0]]),
                                             lum_vec3_subtract(points[corners[2]], points[corners[0]]));
        if (!(lum_vec3_dot(area, area) > 1e-20f))
            continue;
        uint32_t *kept = (uint32_t *)part->indices + 3 * (size_t)part->triangle_count++;
        for (int i = 0; i < 3; i++)
            kept[i] = part->point_count + corners[i];
    }
    part->point_count += mesh->vertex_count;
    return LUM_OK;
}

/* The caller frees the part's points and indices, whatever happens. */
static lum_status flatten(const lum_model_data *model, const lum_affine *outer, lum_sim_part *part)
{
    uint64_t point_count = 0;
    for (const lum_node_data *node = model->nodes; node < model->nodes + model->node_count; node++)
        for (uint32_t i = 0; i < node->mesh_count; i++)
            point_count += model->meshes[node->first_mesh + i].vertex_count;
    if (point_count > UINT64_C(3) * MAX_TRIANGLES)
        return lum_fail(LUM_ERROR_INVALID, "its model has more than %d vertices, which is the limit",
                        3 * MAX_TRIANGLES);
    lum_affine *places = lum_allocate(model->node_count, sizeof *places, what);
    lum_status status = places && (part->points = lum_allocate(point_count, sizeof *part->points, what)) &&
                                (part->indices = lum_allocate(3 * model->triangle_count, sizeof *part->indices, what))
                            ? LUM_OK
                            : LUM_ERROR_NO_MEMORY;
    if (status == LUM_OK)
        lum_nodes_place(model, NULL, places);
    for (uint32_t node = 0; status == LUM_OK && node < model->node_count; node++) {
        const lum_affine inner = lum_node_mesh_place(model, places, node), place = lum_affine_combine(outer, &inner);
        for (uint32_t i = 0; status == LUM_OK && i < model->nodes[node].mesh_count; i++)
            status = add_mesh(part, &model->meshes[model->nodes[node].first_mesh + i], &place);
    }
    free(places);
    if (status == LUM_OK && !part->triangle_count)
        return lum_fail(LUM_ERROR_INVALID, "its model has no triangle with any area, at this scale");
    return status;
}

static lum_status make_part(const lum_shapes *shapes, const lum_shape *shape, const lum_transform *outer,
                            lum_sim_part *part)
{
    if (!has_model(shape)) {
        *part = lum_shape_part(shape, outer);
        return LUM_OK;
    }
    const lum_transform own = place_of(shape);
    const lum_affine above = lum_affine_from(outer), below = lum_affine_from(&own);
    const lum_affine place = lum_affine_combine(&above, &below);
    part->kind = shape->kind;
    return flatten(lum_assets_find_for_tick(shapes->assets, shape->model)->model, &place, part);
}

static lum_status build(const lum_shapes *shapes, const plan *work, lum_shared_shape *shape)
{
    lum_sim_part *parts = lum_allocate(work->count, sizeof *parts, what);
    lum_status status = parts ? LUM_OK : LUM_ERROR_NO_MEMORY;
    for (size_t i = 0; status == LUM_OK && i < work->count; i++)
        status = make_part(shapes, &work->parts[i], &work->outer, &parts[i]);
    if (status == LUM_OK && !(shape->made = shapes->driver->make_shape(parts, work->count, &shape->center)))
        status = lum_error_status();
    for (size_t i = 0; parts && i < work->count; i++) {
        free((void *)parts[i].points);
        free((void *)parts[i].indices);
    }
    free(parts);
    return status;
}

static void destroy(const lum_shapes *shapes, lum_shared_shape *shape)
{
    if (shape && shape->made)
        shapes->driver->destroy_shape(shape->made);
    free(shape);
}

lum_status lum_shapes_take(lum_shapes *shapes, const lum_shape *shape, lum_vec3 scale, lum_shared_shape **taken)
{
    plan work;
    *taken = NULL;
    const lum_status status = make_plan(shapes, shape, scale, &work);
    if (status != LUM_OK || work.is_loading)
        return status;
    const uint64_t key = lum_hasher_result(&work.key);
    lum_shared_shape *shared = lum_id_map_find(&shapes->index, key);
    if (!shared && (load_driver(shapes) != LUM_OK || !(shared = lum_allocate(1, sizeof *shared, what)) ||
                    build(shapes, &work, shared) != LUM_OK || !lum_id_map_add(&shapes->index, key, shared, what))) {
        destroy(shapes, shared);
        return lum_error_status();
    }
    shared->key = key;
    shared->users++;
    *taken = shared;
    return LUM_OK;
}

void lum_shapes_give_back(lum_shapes *shapes, lum_shared_shape *shape)
{
    if (!shape || --shape->users || shape->is_idle)
        return;
    shape->is_idle = true;
    lum_list_append(&shapes->idle, &shape->idle_link);
}

void lum_shapes_sweep(lum_shapes *shapes)
{
    for (lum_link *link; (link = lum_list_shift(&shapes->idle));) {
        lum_shared_shape *shape = LUM_CONTAINER_OF(link, lum_shared_shape, idle_link);
        shape->is_idle = false;
        if (!shape->users) {
            lum_id_map_remove(&shapes->index, shape->key);
            destroy(shapes, shape);
        }
    }
}
