/* Navigation as a subsystem: it keeps a mesh for each LUM_NAV_MESH. It loads no driver until the world needs one. */
#include "base/hash.h"
#include "base/memory.h"
#include "navigation/navigation_state.h"

#include <lumina/trace.h>
#include <lumina/watchdog.h>

#include <stdlib.h>

/* The entities with the lowest handles, in order. */
typedef struct wanted_meshes {
    lum_entity entities[LUM_MAX_NAV_MESHES + 1];
    size_t count;
} wanted_meshes;

static lum_driver recast = LUM_DRIVER("recast", lum_navigation_driver, LUM_NAVIGATION_DRIVER_VERSION);

/* The watchdog allows this much more for each tile, so that a large level is no hang. */
static const lum_time time_for_tile = LUM_MILLISECONDS(20);

static void want(wanted_meshes *wanted, lum_entity entity)
{
    size_t place = wanted->count;
    for (; place && wanted->entities[place - 1].id > entity.id; place--)
        wanted->entities[place] = wanted->entities[place - 1];
    wanted->entities[place] = entity;
    wanted->count += wanted->count < LUM_MAX_NAV_MESHES;
}

static wanted_meshes find_wanted(const lum_world *world)
{
    wanted_meshes wanted = { 0 };
    bool has_agent = false;
    for (size_t i = 0; i < lum_world_table_count(world); i++) {
        const lum_table *table = lum_world_table_in_order(world, i);
        has_agent |= table->count && table->column_of[LUM_NAV_AGENT.id];
        for (uint32_t row = 0; table->column_of[LUM_NAV_MESH.id] && row < table->count; row++)
            want(&wanted, lum_table_entities(table)[row]);
    }
    if (has_agent && !wanted.count)
        want(&wanted, (lum_entity){ 0 });
    return wanted;
}

static lum_status load_driver(lum_navigation *navigation)
{
    if (!navigation->source.driver && (navigation->source.driver = lum_driver_load(&recast)))
        navigation->pathfinders = lum_allocate_aligned(LUM_MAX_PATHFINDERS * sizeof(lum_pathfinder), "pathfinders");
    return navigation->pathfinders ? LUM_OK : lum_error_status();
}

/* Takes the entity's mesh out of the list, or makes one. Returns NULL after lum_fail. */
static lum_navmesh *obtain_mesh(lum_navigation *navigation, lum_entity entity)
{
    static const lum_nav_mesh defaults;
    const lum_nav_mesh *given =
        entity.id ? lum_world_value(navigation->source.world, entity, LUM_NAV_MESH.id) : &defaults;
    for (size_t i = 0; i < navigation->mesh_count; i++) {
        lum_navmesh *mesh = navigation->meshes[i];
        if (mesh->entity.id == entity.id && LUM_SAME_UP_TO(reserved, mesh->given, *given)) {
            navigation->meshes[i] = navigation->meshes[--navigation->mesh_count];
            return mesh;
        }
    }
    return load_driver(navigation) == LUM_OK ? lum_navmesh_create(&navigation->source, entity, given) : NULL;
}

static void destroy_meshes(lum_navigation *navigation)
{
    while (navigation->mesh_count)
        lum_navmesh_destroy(navigation->meshes[--navigation->mesh_count], &navigation->source);
}

static lum_status list_meshes(lum_navigation *navigation)
{
    const wanted_meshes wanted = find_wanted(navigation->source.world);
    lum_navmesh *meshes[LUM_MAX_NAV_MESHES];
    size_t count = 0;
    while (count < wanted.count && (meshes[count] = obtain_mesh(navigation, wanted.entities[count])))
        count++;
    destroy_meshes(navigation);
    for (; navigation->mesh_count < count; navigation->mesh_count++)
        navigation->meshes[navigation->mesh_count] = meshes[navigation->mesh_count];
    return count == wanted.count ? LUM_OK : lum_error_status();
}

/* A coroutine that waited for jobs would let ticks change the colliders beneath them. */
static lum_status build(lum_navigation *navigation, lum_navmesh *mesh)
{
    const lum_time tile_count = (lum_time)LUM_ITEM_COUNT(&mesh->dirty, uint32_t);
    if (!tile_count)
        return LUM_OK;
    lum_scheduler *scheduler = lum_fiber_current().id ? NULL : navigation->source.world->scheduler;
    const lum_watchdog_extension extension = lum_watchdog_extend("a navigation mesh", tile_count * time_for_tile);
    const lum_zone zone = lum_zone_begin("navigation mesh");
    const lum_status status = lum_navmesh_update(mesh, &navigation->source, scheduler);
    lum_zone_end(zone);
    lum_watchdog_extension_end(extension);
    return status;
}

static lum_status note(lum_navigation *navigation, lum_status status)
{
    if (status != LUM_OK)
        lum_error_keep(&navigation->failure, lum_fail(status, "navigation cannot go on: %s", lum_error_message()));
    return status;
}

lum_status lum_navigation_update(lum_navigation *navigation)
{
    if (navigation->failure.status != LUM_OK)
        return lum_error_raise(&navigation->failure);
    lum_status status = list_meshes(navigation);
    for (size_t i = 0; i < navigation->mesh_count && status == LUM_OK; i++)
        status = build(navigation, navigation->meshes[i]);
    return note(navigation, status);
}

const lum_navmesh *lum_navigation_find_mesh(const lum_navigation *navigation, lum_entity entity)
{
    for (size_t i = 0; i < navigation->mesh_count; i++)
        if (!entity.id || navigation->meshes[i]->entity.id == entity.id)
            return navigation->meshes[i];
    if (!entity.id)
        lum_fail(LUM_ERROR_INVALID, "there is no navigation mesh; give any entity a LUM_NAV_MESH, before this stage");
    else if (navigation->mesh_count == LUM_MAX_NAV_MESHES &&
             lum_world_value(navigation->source.world, entity, LUM_NAV_MESH.id))
        lum_fail(LUM_ERROR_LIMIT, "the mesh of %s is past the limit of %d",
                 lum_world_label(navigation->source.world, entity).text, LUM_MAX_NAV_MESHES);
    else
        lum_fail(LUM_ERROR_INVALID, "its mesh, %s, had no LUM_NAV_MESH as this stage began",
                 lum_world_label(navigation->source.world, entity).text);
    return NULL;
}

static void disturb(lum_static_watcher *watcher, const lum_proxy *proxy, lum_aabb box)
{
    const lum_navigation *navigation = LUM_CONTAINER_OF(watcher, lum_navigation, watcher);
    for (size_t i = 0; i < navigation->mesh_count; i++)
        lum_navmesh_disturb(navigation->meshes[i], proxy, box);
}

/* A failure is kept for the tick's end. */
static void begin_stage(lum_cache *cache, lum_stage stage)
{
    lum_navigation *navigation = LUM_CONTAINER_OF(cache, lum_navigation, cache);
    if (lum_navigation_update(navigation) == LUM_OK && stage == LUM_STAGE_AI && navigation->mesh_count)
        note(navigation, lum_crowd_gather(&navigation->crowd, navigation));
}

static lum_status create(void *state, lum_engine *engine)
{
    lum_navigation *navigation = state;
    lum_physics *physics = lum_subsystem_state(engine, &lum_physics_subsystem);
    navigation->physics = physics;
    navigation->source = (lum_tile_source){ .world = engine->world, .proxies = &physics->proxies };
    if (lum_navigation_declare(navigation) != LUM_OK)
        return lum_error_status();
    navigation->watcher.disturb = disturb;
    physics->static_watcher = &navigation->watcher;

    /* After physics, whose proxies it reads. */
    navigation->cache = (lum_cache){ .begin_stage = begin_stage, .next = physics->cache.next };
    physics->cache.next = &navigation->cache;
    return LUM_OK;
}

/* So that the first frame does not wait for the mesh of a level that `start` or a save has made. */
static lum_status begin(void *navigation)
{
    return lum_navigation_update(navigation);
}

static lum_status end_tick(void *navigation)
{
    return lum_error_raise(&((lum_navigation *)navigation)->failure);
}

static void destroy(void *state)
{
    lum_navigation *navigation = state;
    lum_crowd_free(&navigation->crowd);
    destroy_meshes(navigation);
    lum_tile_cache_free(&navigation->source.cache);
    if (navigation->pathfinders)
        lum_pathfinders_free(navigation->pathfinders);
    free(navigation->pathfinders);
}

const lum_subsystem lum_navigation_subsystem = {
    .name = "navigation",
    .size = sizeof(lum_navigation),
    .create = create,
    .open = begin,
    .destroy = destroy,
    .end_tick = end_tick,
};

/* A slope with a wall across a part of it, which takes every step of a build. */
uint64_t lum_navigation_fingerprint(void)
{
    static const lum_tile_triangle triangles[] = {
        { { { -1, 0, -1 }, { 7.3f, 1.1f, 0.7f }, { 1.9f, 0.4f, 5.7f } }, .is_walkable = true },
        { { { 1.3f, 0, 1.1f }, { 3.1f, 0, 2.3f }, { 2.2f, 3, 1.6f } }, .solid = 1 },
    };
    const lum_tile_input input = { { 0.1f, 0.025f, 3, 72, 12, 6 }, -1, triangles, LUM_COUNT_OF(triangles) };
    const lum_navigation_driver *driver = lum_driver_load(&recast);
    lum_tile_data data;
    if (!driver || driver->build_tile(&input, &data) != LUM_OK)
        return 0;
    const uint64_t hash = lum_hash_bytes(data.bytes, data.size);
    free(data.bytes);
    return hash;
}
