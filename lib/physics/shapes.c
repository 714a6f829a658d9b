/* Makes and caches the collision shapes.
 *
 * A shape is known by a hash of all that it is made from: its fields, its scale, its parts and its models' versions. */
#include "physics/shapes.h"

#include "base/memory.h"
#include "collision/distance.h"
#include "physics/validate.h"
#include "scene/model_parts.h"
#include "world/buffer.h"

#include <stdlib.h>

enum {
    MAX_PROMPT_TRIANGLES = 1 << 17, /* of a model whose tree is always there once it is ready */
    MAX_PARTS = 1024,
    MAX_IDLE = 256,
};

static const char what[] = "a collider's shape";
static const float least_scale = 1e-9f;

/* A hull is this much larger than its points, so that two at rest are measured by GJK, and not by the slower EPA. */
static const float hull_margin = 0.01f;

/* The parts of a shape, once checked. One that is no compound is its own part. */
typedef struct plan {
    const lum_shape *parts;
    size_t count;
    lum_transform outer;
    lum_hasher key;
    uint64_t triangle_count;
    bool is_loading;
} plan;

static lum_transform place_of(const lum_shape *shape)
{
    return (lum_transform){ shape->position, lum_quat_normalize(shape->rotation), .scale = { 1, 1, 1 } };
}

lum_convex lum_shape_to_convex(const lum_shape *shape, const lum_transform *outer)
{
    const lum_transform own = place_of(shape), pose = lum_transform_combine(outer, &own);
    const lum_vec3a scale = lum_floats_abs(lum_vec3a_from(pose.scale));
    const float across = lum_max(scale[0], scale[2]);
    lum_convex convex = { .pose = lum_mat34_make(lum_vec3a_from(pose.position), pose.rotation) };
    if (shape->kind == LUM_SHAPE_BOX) {
        convex.kind = LUM_CONVEX_BOX;
        convex.half = lum_vec3a_from(shape->size) * scale / 2;
    } else if (shape->kind == LUM_SHAPE_SPHERE) {
        convex.radius = shape->radius * lum_max(across, scale[1]);
    } else {
        convex.radius = shape->radius * across;
        convex.half[1] = lum_max(shape->height * scale[1] / 2 - convex.radius, 0);
        convex.kind = convex.half[1] > 0 ? LUM_CONVEX_CAPSULE : LUM_CONVEX_SPHERE;
    }
    return convex;
}

static bool has_model(const lum_shape *shape)
{
    return shape->kind == LUM_SHAPE_HULL || shape->kind == LUM_SHAPE_MESH;
}

/* A tick that comes before the loader has finished builds its own, and the first that is done stays. */
static lum_status derive_whole(lum_asset_version *version)
{
    if (atomic_load(&version->derived))
        return LUM_OK;
    lum_triangle_mesh *mesh = lum_triangle_mesh_create(version->model);
    void *none = NULL;
    if (!mesh)
        return lum_error_status();
    if (!atomic_compare_exchange_strong(&version->derived, &none, mesh))
        lum_triangle_mesh_destroy(mesh);
    return LUM_OK;
}

/* The triangles of a whole model, or of one node, which are made here when they are first needed. Returns NULL after
 * lum_fail. */
static const lum_triangle_mesh *triangles_of(lum_asset_version *version, lum_node node)
{
    if (!lum_node_or_none(node).id)
        return derive_whole(version) == LUM_OK ? atomic_load(&version->derived) : NULL;
    const lum_model_parts *parts = lum_model_parts_of(version);
    lum_model_part *part = parts ? lum_model_parts_find(parts, node) : NULL;
    if (parts && !part)
        lum_fail(LUM_ERROR_INVALID, "its .model, \"%s\", has no mesh at its .node", lum_version_name(version));
    if (part && !part->derived)
        part->derived = lum_triangle_mesh_create(&part->model);
    return part ? part->derived : NULL;
}

static lum_status check_model(const lum_shapes *shapes, const lum_shape *part, plan *work)
{
    if (!part->model.id)
        return lum_fail(LUM_ERROR_INVALID, "its hull or mesh has no .model");
    lum_asset_version *version = lum_assets_find_for_tick(shapes->assets, part->model);
    work->is_loading |= !version;
    if (!version)
        return LUM_OK;
    if (version->status != LUM_OK)
        return lum_fail(LUM_ERROR_INVALID, "its .model has failed: %s", version->reason);
    if (version->kind != LUM_ASSET_KIND_MODEL)
        return lum_fail(LUM_ERROR_INVALID, "its .model, \"%s\", is not a model", lum_version_name(version));
    const lum_triangle_mesh *mesh = triangles_of(version, part->node);
    if (!mesh)
        return lum_error_status();
    if (mesh->flaw)
        return lum_fail(LUM_ERROR_INVALID, "its .model, \"%s\", %s", lum_version_name(version), mesh->flaw);
    if ((work->triangle_count += mesh->triangle_count) > LUM_MAX_COLLISION_TRIANGLES)
        return lum_fail(LUM_ERROR_INVALID, "its shape has more than %d triangles, which is the limit",
                        LUM_MAX_COLLISION_TRIANGLES);
    lum_hasher_add(&work->key, &version->serial, sizeof version->serial);
    lum_hasher_add(&work->key, &part->node, sizeof part->node);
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
        if (work->parts[i].kind >= LUM_SHAPE_MESH && work->parts[i].kind <= LUM_SHAPE_TILES)
            return lum_fail(LUM_ERROR_INVALID, "its compound's part %zu is a mesh or a compound, or tiles", i);
    return LUM_OK;
}

static lum_status make_plan(const lum_shapes *shapes, const lum_shape *shape, lum_vec3 scale, plan *work)
{
    *work = (plan){ .parts = shape, .count = 1, .outer = { .rotation = LUM_QUAT_IDENTITY, .scale = scale } };
    if (shape->kind == LUM_SHAPE_TILES)
        return lum_fail(LUM_ERROR_INVALID, "its tiles have no shape apart from their map");
    if (shape->kind == LUM_SHAPE_COMPOUND &&
        (!lum_check_shape(shape, scale) || open_compound(shapes, shape, work) != LUM_OK))
        return LUM_ERROR_INVALID;
    for (const lum_shape *part = work->parts; part < work->parts + work->count; part++)
        if (!lum_check_shape(part, scale) || (has_model(part) && check_model(shapes, part, work) != LUM_OK))
            return lum_error_status();
    lum_hasher_add(&work->key, &work->outer, offsetof(lum_transform, reserved));
    for (size_t i = 0; i < work->count; i++)
        lum_hasher_add(&work->key, &work->parts[i], offsetof(lum_shape, reserved));
    return LUM_OK;
}

/* From a model's space to the entity's. A scale of zero becomes a tiny one, so that there is an inverse. */
static lum_status place_model(const lum_triangle_mesh *mesh, const lum_shape *shape, const lum_transform *outer,
                              lum_mat34 *pose)
{
    const lum_transform own = place_of(shape);
    const lum_mat34 inner = lum_mat34_make(lum_vec3a_from(own.position), own.rotation);
    const lum_vec3a scale = lum_vec3a_from(outer->scale);
    *pose = lum_mat34_make(lum_vec3a_from(outer->position), outer->rotation);
    int flat_axes = 0;
    for (int i = 0; i < 3; i++) {
        flat_axes += fabsf(scale[i]) < least_scale;
        pose->axes[i] *= fabsf(scale[i]) < least_scale ? least_scale : scale[i];
    }
    *pose = lum_mat34_combine(pose, &inner);
    if (flat_axes > 1)
        return lum_fail(LUM_ERROR_INVALID, "its model has no triangle with any area, at this scale");
    const lum_vec3a reach = lum_floats_abs(lum_mat34_point(pose, lum_aabb_center(mesh->bvh.bounds))) +
                            lum_mat34_extent(pose, lum_aabb_half(mesh->bvh.bounds));
    return lum_check_vector("model's extent", lum_vec3_from(reach), LUM_PHYSICS_EXTENT) ? LUM_OK : LUM_ERROR_INVALID;
}

static lum_status make_hull(const lum_triangle_mesh *mesh, const lum_mat34 *pose, lum_convex *piece)
{
    lum_vec3 *points = lum_allocate(mesh->point_count, sizeof *points, what);
    if (!points)
        return LUM_ERROR_NO_MEMORY;
    for (uint32_t i = 0; i < mesh->point_count; i++)
        points[i] = lum_vec3_from(lum_mat34_point(pose, lum_vec3a_from(mesh->points[i])));
    const lum_hull *hull = lum_hull_create(lum_collision_driver_load(), points, mesh->point_count);
    free(points);
    if (!hull)
        return lum_error_status();
    *piece = (lum_convex){ .pose = lum_mat34_make(hull->centroid, LUM_QUAT_IDENTITY),
                           .half = hull->half,
                           .hull = hull,
                           .kind = LUM_CONVEX_HULL,
                           .radius = lum_min(hull_margin, hull->inner_radius / 10) };
    return LUM_OK;
}

static lum_status add_part(const lum_shapes *shapes, const lum_shape *part, const lum_transform *outer,
                           lum_shared_shape *shape)
{
    lum_geometry *geometry = &shape->geometry;
    if (!has_model(part)) {
        geometry->pieces[geometry->piece_count++] = lum_shape_to_convex(part, outer);
        return LUM_OK;
    }
    lum_asset_version *version = lum_assets_find_for_tick(shapes->assets, part->model);
    const lum_triangle_mesh *mesh = triangles_of(version, part->node);
    lum_mat34 pose;
    if (!mesh)
        return lum_error_status();
    if (place_model(mesh, part, outer, &pose) != LUM_OK)
        return LUM_ERROR_INVALID;
    if (part->kind == LUM_SHAPE_HULL)
        return make_hull(mesh, &pose, &geometry->pieces[geometry->piece_count++]);
    lum_version_pin(shape->model = version);
    geometry->mesh = mesh;
    geometry->mesh_pose = pose;
    return LUM_OK;
}

static void destroy(void *data)
{
    lum_shared_shape *shape = data;
    if (shape->model)
        lum_version_unpin(shape->model);
    lum_tile_shape_destroy(shape->tiles);
    lum_geometry_free(&shape->geometry);
    free(shape);
}

/* Returns NULL after lum_fail. */
static lum_shared_shape *build(lum_shapes *shapes, const plan *work, uint64_t key)
{
    lum_shared_shape *shape = lum_collision_driver_load() ? lum_allocate(1, sizeof *shape, what) : NULL;
    if (!shape)
        return NULL;
    shape->key = key;
    bool is_made = (shape->geometry.pieces = lum_allocate(work->count, sizeof(lum_convex), what));
    for (size_t i = 0; is_made && i < work->count; i++)
        is_made = add_part(shapes, &work->parts[i], &work->outer, shape) == LUM_OK;
    if (is_made && lum_geometry_finish(&shape->geometry) == LUM_OK && lum_id_map_add(&shapes->index, key, shape, what))
        return shape;
    destroy(shape);
    return NULL;
}

static void end_idling(lum_shapes *shapes, const lum_shared_shape *shape)
{
    lum_list_remove(&shapes->idle, &shape->idle_link);
    shapes->idle_count--;
}

lum_status lum_shapes_take(lum_shapes *shapes, const lum_shape *shape, lum_vec3 scale, lum_shared_shape **taken)
{
    plan work;
    *taken = NULL;
    lum_assets_stop_deferring(shapes->assets);
    const lum_status status = make_plan(shapes, shape, scale, &work);
    if (status != LUM_OK || work.is_loading)
        return status;
    const uint64_t key = lum_hasher_result(&work.key);
    lum_shared_shape *shared = lum_id_map_find(&shapes->index, key);
    if (shared && !shared->users)
        end_idling(shapes, shared);
    if (!shared && !(shared = build(shapes, &work, key)))
        return lum_error_status();
    shared->users++;
    *taken = shared;
    return LUM_OK;
}

lum_status lum_shapes_take_tiles(lum_shapes *shapes, lum_entity entity, const lum_shape *shape, lum_vec3 scale,
                                 lum_shared_shape *old, lum_shared_shape **taken)
{
    *taken = NULL;
    const lum_tile_map *map = lum_tile_shape_check(shapes->world, entity, shape, scale);
    if (!map)
        return LUM_ERROR_INVALID;
    const uint64_t key = lum_tile_shape_key(entity, map, shape, scale);
    lum_shared_shape *own = lum_id_map_find(&shapes->index, key);
    if (!own) {
        if (!(own = lum_collision_driver_load() ? lum_allocate(1, sizeof *own, what) : NULL))
            return lum_error_status();
        own->key = key;
        own->tiles = lum_tile_shape_create(map, shape, scale, old ? old->tiles : NULL);
        own->geometry.grid = own->tiles ? &own->tiles->grid : NULL;
        if (!own->tiles || lum_geometry_finish(&own->geometry) != LUM_OK ||
            !lum_id_map_add(&shapes->index, key, own, what)) {
            destroy(own);
            return lum_error_status();
        }
    }
    own->users++;
    *taken = own;
    return LUM_OK;
}

/* One that borrows a mesh is cheap to make, and would keep its model from being collected. Tiles are one entity's. */
void lum_shapes_give_back(lum_shapes *shapes, lum_shared_shape *shape)
{
    if (!shape || --shape->users)
        return;
    if (!shape->model && !shape->tiles) {
        lum_list_append(&shapes->idle, &shape->idle_link);
        if (++shapes->idle_count <= MAX_IDLE)
            return;
        shape = LUM_CONTAINER_OF(shapes->idle.first, lum_shared_shape, idle_link);
        end_idling(shapes, shape);
    }
    lum_id_map_remove(&shapes->index, shape->key);
    destroy(shape);
}

static void destroy_mesh(void *mesh)
{
    lum_triangle_mesh_destroy(mesh);
}

/* A node with properties may well get a collider from them, so its tree is built here too, and not in a tick. A large
 * model takes far longer for its tree than to decode, so a game that has no collider yet does not wait for that. */
static lum_status derive_mesh(lum_asset_version *version, bool may_defer)
{
    const lum_model_data *model = version->model;
    version->destroy_derived = destroy_mesh;
    if (may_defer && model->triangle_count > MAX_PROMPT_TRIANGLES)
        version->derive_later = derive_whole;
    else if (derive_whole(version) != LUM_OK)
        return lum_error_status();
    for (uint32_t i = 0; i < model->node_count; i++) {
        const lum_node_details *details = model->nodes[i].details;
        if (!model->nodes[i].mesh_count || !details || !details->extras)
            continue;
        const lum_model_parts *parts = lum_model_parts_of(version);
        if (!parts || (parts->nodes[i].part && !triangles_of(version, parts->nodes[i].id)))
            return lum_error_status();
    }
    return LUM_OK;
}

void lum_shapes_init(lum_shapes *shapes, const lum_world *world, lum_assets *assets)
{
    *shapes = (lum_shapes){ .world = world, .assets = assets };
    lum_assets_derive_from_models(assets, derive_mesh);
}

void lum_shapes_free(lum_shapes *shapes)
{
    lum_id_map_free(&shapes->index, destroy);
}
