/* Updates the proxies of colliders from their components. Only a value that differs from the proxy's has an effect. */
#include "physics/physics_state.h"
#include "physics/validate.h"
#include "world/buffer.h"
#include "world/checkpoint.h"

enum {
    MAX_DISTURBING_CELLS = 1024 /* if more of a map's cells change at once, that disturbs all of it */
};

/* An entity's components, as its proxy is to have them. */
typedef struct components {
    lum_transform pose;
    const lum_body *state;
    const lum_collider *collider;
    lum_entity parent;
    bool has_state, is_character;
} components;

/* How they differ from the proxy's. */
typedef struct differences {
    bool in_shape, in_settings, in_pose, in_motion;
} differences;

typedef struct cell_changes {
    lum_physics *physics;
    lum_proxy *proxy;
    size_t count;
} cell_changes;

/* Returns false if it has no collider. The pose is still in its parent's space. */
static bool read_components(const lum_world *world, lum_entity entity, components *read)
{
    static const lum_body of_static = { .kind = LUM_BODY_STATIC }, of_character = { .kind = LUM_BODY_KINEMATIC };
    if (!(read->collider = lum_world_value(world, entity, LUM_COLLIDER.id)))
        return false;
    const lum_transform *local = lum_world_value(world, entity, LUM_TRANSFORM.id);
    const lum_family *family = lum_world_value(world, entity, LUM_FAMILY.id);
    const lum_body *state = lum_world_value(world, entity, LUM_BODY.id);
    read->pose = local ? *local : LUM_TRANSFORM_IDENTITY;
    read->parent = family ? family->parent : (lum_entity){ 0 };
    read->has_state = state;
    read->is_character = lum_world_value(world, entity, LUM_CHARACTER.id);
    read->state = state ? state : read->is_character ? &of_character : &of_static;
    return true;
}

static differences compare(const lum_proxy *proxy, const components *next)
{
    const size_t material_size = offsetof(lum_collider, zeros) - offsetof(lum_collider, friction);
    return (differences){
        .in_shape = !proxy->has_collider || !LUM_SAME_UP_TO(reserved, proxy->collider.shape, next->collider->shape) ||
                    proxy->collider.shape.node.id != next->collider->shape.node.id ||
                    !LUM_SAME(proxy->pose.scale, next->pose.scale),
        .in_settings = memcmp((const char *)&proxy->collider + offsetof(lum_collider, friction),
                              (const char *)next->collider + offsetof(lum_collider, friction), material_size) != 0 ||
                       !LUM_SAME_UP_TO(velocity, proxy->state, *next->state) || proxy->has_state != next->has_state ||
                       proxy->is_character != next->is_character || proxy->has_parent != (next->parent.id != 0),
        .in_pose = !LUM_SAME_UP_TO(scale, proxy->pose, next->pose),
        .in_motion = !LUM_SAME_UP_TO(unused, proxy->state, *next->state),
    };
}

static bool check(const components *next)
{
    const bool is_dynamic = next->state->kind == LUM_BODY_DYNAMIC;
    const lum_shape_kind shape = next->collider->shape.kind;
    if (!lum_check_pose(&next->pose) || !lum_check_collider(next->collider) || !lum_check_body(next->state))
        return false;
    if (next->is_character && (next->has_state || next->parent.id || shape != LUM_SHAPE_CAPSULE))
        lum_fail(LUM_ERROR_INVALID, "a character must be a capsule, with no parent and no LUM_BODY");
    else if (is_dynamic && next->parent.id)
        lum_fail(LUM_ERROR_INVALID, "a dynamic body cannot have a parent; use a joint");
    else if (is_dynamic && shape == LUM_SHAPE_MESH)
        lum_fail(LUM_ERROR_INVALID, "a dynamic body cannot be a mesh; use a hull or a compound");
    else if (is_dynamic && shape == LUM_SHAPE_TILES)
        lum_fail(LUM_ERROR_INVALID, "a dynamic body cannot be a tile map; make it static or kinematic");
    else
        return true;
    return false;
}

/* For a part of a collider that comes, goes or is moved, and may be what others rest on or are inside. */
static void disturb_part(lum_physics *physics, const lum_proxy *proxy, lum_aabb part, bool wakes)
{
    if (proxy->is_trigger)
        lum_proxy_store_dirty_within(&physics->proxies, part);
    else if (proxy->state.kind == LUM_BODY_STATIC && physics->static_watcher)
        physics->static_watcher->disturb(physics->static_watcher, proxy, part);
    if (wakes && physics->cause == LUM_SYNC_EDIT && !proxy->is_trigger)
        lum_proxy_store_enlist_within(&physics->proxies, LUM_SET_ASLEEP, part, proxy->filter, LUM_LIST_TO_WAKE);
}

/* For all of one, which others may also hang from. */
static void disturb_around(lum_physics *physics, const lum_proxy *proxy, bool wakes)
{
    if (!proxy->shape)
        return;
    disturb_part(physics, proxy, proxy->placement.box, wakes);
    if (!wakes)
        return;
    LUM_LIST_FOR_EACH(link, &proxy->joints)
        lum_physics_wake_later(physics, lum_joint_partner(lum_joint_at(link), proxy));
}

static void remember(lum_proxy *proxy, const components *next)
{
    proxy->pose = next->pose;
    proxy->state = *next->state;
    proxy->collider = *next->collider;
    proxy->filter.layers = next->collider->layers ? next->collider->layers : 1;
    proxy->filter.mask = next->collider->mask ? next->collider->mask : UINT32_MAX;
    proxy->is_trigger = next->collider->flags & LUM_COLLIDER_TRIGGER;
    proxy->has_collider = true;
    proxy->has_state = next->has_state;
    proxy->is_character = next->is_character;
    proxy->has_parent = next->parent.id;
}

static void update_lists(lum_physics *physics, lum_proxy *proxy)
{
    lum_proxy_store *proxies = &physics->proxies;
    const bool is_tiled = proxy->collider.shape.kind == LUM_SHAPE_TILES;
    const bool is_sourced = proxy->collider.shape.kind >= LUM_SHAPE_HULL && !is_tiled;
    (is_tiled ? lum_proxy_enlist : lum_proxy_delist)(proxies, proxy, LUM_LIST_TILED);
    (is_sourced ? lum_proxy_enlist : lum_proxy_delist)(proxies, proxy, LUM_LIST_SOURCED);
    if (proxy->has_state && (proxy->state.kind == LUM_BODY_KINEMATIC || proxy->state.has_jumped))
        lum_proxy_enlist(proxies, proxy, LUM_LIST_MOVING);
    lum_physics_wake_later(physics, proxy);
}

/* Takes over `shape`, unless it is the proxy's own. */
static lum_status change(lum_physics *physics, lum_proxy *proxy, const components *next, lum_shared_shape *shape,
                         differences differs)
{
    const bool is_rebuilt = differs.in_settings || shape != proxy->shape, disturbs = is_rebuilt || differs.in_pose;
    const bool is_put_to_sleep = next->state->is_asleep && !(proxy->shape && proxy->state.is_asleep);
    const bool keeps_anchor =
        physics->cause == LUM_SYNC_EDIT && proxy->shape && proxy->state.kind == LUM_BODY_KINEMATIC;
    if (disturbs)
        disturb_around(physics, proxy, true);
    if (shape != proxy->shape)
        lum_shapes_give_back(&physics->shapes, proxy->shape);
    proxy->shape = shape;
    remember(proxy, next);
    update_lists(physics, proxy);
    if (is_put_to_sleep)
        proxy->slept_in = physics->sync_number;
    if (!keeps_anchor)
        lum_kinematic_anchor(proxy, physics->cause == LUM_SYNC_RESTORE);
    if (is_rebuilt && !lum_list_empty(&proxy->joints))
        lum_proxy_enlist(&physics->proxies, proxy, LUM_LIST_TO_BIND);
    const lum_vec3a origin = proxy->placement.frame.origin;
    if (shape)
        proxy->placement = lum_placement_of(&shape->geometry, lum_proxy_pose(proxy));
    if (disturbs)
        disturb_around(physics, proxy, !is_put_to_sleep);
    return lum_proxy_refile(&physics->proxies, proxy,
                            is_rebuilt ? (lum_vec3a){ 0 } : proxy->placement.frame.origin - origin);
}

static lum_status remove_collider(lum_physics *physics, lum_proxy *proxy)
{
    disturb_around(physics, proxy, true);
    lum_shapes_give_back(&physics->shapes, proxy->shape);
    proxy->shape = NULL;
    proxy->has_collider = false;
    proxy->flaw = 0;
    lum_proxy_delist(&physics->proxies, proxy, LUM_LIST_SOURCED);
    lum_proxy_delist(&physics->proxies, proxy, LUM_LIST_TILED);
    const lum_status status = lum_proxy_refile(&physics->proxies, proxy, (lum_vec3a){ 0 });
    lum_proxy_release_if_unused(&physics->proxies, proxy);
    return status;
}

/* A save may have the collider of a node that its level has lost since, and that the next tick removes. */
static bool awaits_update(const lum_physics *physics, const lum_shape *shape)
{
    return physics->cause == LUM_SYNC_RESTORE && lum_world_tick(physics->world) && shape->node.id;
}

/* Gives NULL for a collider that is refused, or whose model is loading. */
static lum_status find_shape(lum_physics *physics, lum_proxy *proxy, const components *next, bool may_differ,
                             lum_shared_shape **shape)
{
    *shape = proxy->shape;
    lum_status status = check(next) ? LUM_OK : LUM_ERROR_INVALID;
    if (status == LUM_OK && (may_differ || !proxy->shape)) {
        const lum_shape *wanted = &next->collider->shape;
        status = wanted->kind == LUM_SHAPE_TILES ? lum_shapes_take_tiles(&physics->shapes, proxy->entity, wanted,
                                                                         next->pose.scale, proxy->shape, shape)
                                                 : lum_shapes_take(&physics->shapes, wanted, next->pose.scale, shape);
        if (*shape == proxy->shape)
            lum_shapes_give_back(&physics->shapes, *shape);
    }
    if (status == LUM_OK)
        proxy->flaw = 0;
    if (status != LUM_ERROR_INVALID)
        return status;
    if (!awaits_update(physics, &next->collider->shape))
        lum_refusals_add(&physics->refusals, physics->world, proxy->entity, &proxy->flaw);
    *shape = NULL;
    return LUM_OK;
}

/* A cell's bounds stay within the collider's, so that it adds nothing where all of that has been disturbed. */
static bool disturb_cell(void *data, lum_cell cell)
{
    cell_changes *changes = data;
    lum_proxy *proxy = changes->proxy;
    lum_aabb part = proxy->placement.box;
    if (changes->count++ < MAX_DISTURBING_CELLS) {
        const lum_aabb own = lum_aabb_grow(
            lum_solid_grid_cell_bounds(&proxy->shape->tiles->grid, &proxy->placement.frame, cell), LUM_CONTACT_MARGIN);
        part = (lum_aabb){ lum_floats_max(part.min, own.min), lum_floats_min(part.max, own.max) };
    }
    disturb_part(changes->physics, proxy, part, true);
    if (proxy->set == LUM_SET_KINEMATIC)
        lum_proxy_enlist(&changes->physics->proxies, proxy, LUM_LIST_DIRTY);
    return changes->count <= MAX_DISTURBING_CELLS;
}

static lum_status update_tiles(lum_physics *physics, lum_proxy *proxy)
{
    if (!proxy->shape || !proxy->shape->tiles || proxy->shape->verified_in == physics->sync_number)
        return LUM_OK;
    proxy->shape->verified_in = physics->sync_number;
    return lum_solid_tiles_update(&proxy->shape->tiles->solid, physics->world,
                                  lum_world_value(physics->world, proxy->entity, LUM_TILE_MAP.id),
                                  physics->tiles_version, disturb_cell, &(cell_changes){ physics, proxy, 0 });
}

static lum_status update(lum_physics *physics, lum_entity entity, bool has_new_source)
{
    components next;
    if (!read_components(physics->world, entity, &next)) {
        lum_proxy *gone = lum_proxy_find(&physics->proxies, entity);
        return gone && gone->has_collider ? remove_collider(physics, gone) : LUM_OK;
    }
    lum_proxy *proxy = lum_proxy_obtain(&physics->proxies, entity);
    if (!proxy ||
        (next.parent.id && lum_ancestors_apply(&physics->ancestors, physics->world, next.parent, &next.pose) != LUM_OK))
        return lum_error_status();
    const differences differs = compare(proxy, &next);
    const bool is_changed = differs.in_shape || differs.in_settings || differs.in_pose || differs.in_motion;
    has_new_source |= next.collider->shape.kind == LUM_SHAPE_TILES;
    if (!is_changed && !has_new_source)
        return LUM_OK;
    lum_shared_shape *shape;
    if (find_shape(physics, proxy, &next, differs.in_shape || has_new_source, &shape) != LUM_OK ||
        ((is_changed || shape != proxy->shape) && change(physics, proxy, &next, shape, differs) != LUM_OK))
        return lum_error_status();
    return update_tiles(physics, proxy);
}

static bool may_have_new_source(const lum_physics *physics, const lum_proxy *proxy, bool has_new_assets)
{
    if (proxy->collider.shape.kind != LUM_SHAPE_COMPOUND)
        return has_new_assets && (!proxy->shape || proxy->shape->verified_in != physics->sync_number);
    const lum_buffer_body *parts =
        lum_buffer_find(physics->world, lum_world_type(physics->world, LUM_SHAPES), proxy->collider.shape.parts);
    return has_new_assets || !parts || lum_buffer_changed_since(parts, physics->version);
}

/* For the models and the buffers that shapes are made from. Each proxy matches its components by now. */
static lum_status update_sources(lum_physics *physics)
{
    const uint64_t assets_version = lum_assets_tick_version(physics->shapes.assets);
    const bool has_new_assets = assets_version != physics->assets_version || !physics->version;
    physics->assets_version = assets_version;
    if (!has_new_assets && !lum_type_changed_since(physics->world, LUM_SHAPES, physics->version))
        return LUM_OK;
    LUM_FOR_EACH_PROXY(proxy, &physics->proxies, LUM_LIST_SOURCED) {
        if (!may_have_new_source(physics, proxy, has_new_assets))
            continue;
        if (update(physics, proxy->entity, true) != LUM_OK)
            return lum_error_status();
        if (proxy->shape)
            proxy->shape->verified_in = physics->sync_number;
    }
    return LUM_OK;
}

static lum_status update_entity(void *physics, lum_entity entity)
{
    return update(physics, entity, false);
}

bool lum_bodies_have_new_tiles(const lum_physics *physics)
{
    return !lum_list_empty(&physics->proxies.lists[LUM_LIST_TILED]) &&
           (lum_type_changed_since(physics->world, LUM_TILES, physics->tiles_version) ||
            lum_type_changed_since(physics->world, LUM_TILE_TYPES, physics->tiles_version));
}

static lum_status update_maps(lum_physics *physics)
{
    if (!lum_bodies_have_new_tiles(physics))
        return LUM_OK;
    LUM_FOR_EACH_PROXY(proxy, &physics->proxies, LUM_LIST_TILED)
        if (update(physics, proxy->entity, true) != LUM_OK)
            return lum_error_status();
    return LUM_OK;
}

lum_status lum_bodies_sync(lum_physics *physics)
{
    lum_world *world = physics->world;
    lum_ancestors_begin_round(&physics->ancestors);
    if (lum_tracker_scan(&physics->collider_tracker, world, physics->version, update_entity, physics) != LUM_OK ||
        lum_ancestors_scan(&physics->ancestors, world, update_entity, physics) != LUM_OK ||
        update_maps(physics) != LUM_OK)
        return lum_error_status();
    return update_sources(physics);
}
