/* Lays out a mesh's tiles, and replaces those whose colliders have changed.
 *
 * Jobs gather each dirty tile's triangles and take its polygons from the cache, which builds what it lacks. The caller
 * then puts those that differ into the graph. */
#include "navigation/navmesh.h"

#include "base/hash.h"
#include "base/memory.h"
#include "physics/validate.h"
#include "world/defaults.h"
#include "world/raw_access.h"

#include <lumina/log.h>
#include <lumina/parallel.h>

#include <stdlib.h>

enum {
    DEFAULT_SIDE = 128, /* in tiles */
    MAX_SIDE = 256,
    MAX_CELLS_FROM_ORIGIN = 1 << 18, /* floats there are a thirty-second of a cell apart */
    MAX_CELLS_IN_RADIUS = 16,
    MAX_LEVELS_IN_AGENT = 240, /* the driver counts the headroom in a byte */
};

typedef struct lum_tile_slot {
    lum_built_tile *tile, *next; /* the second during an update */
    bool is_dirty;
} lum_tile_slot;

typedef struct update {
    lum_navmesh *mesh;
    lum_tile_source *source;
} update;

static const char what[] = "a navigation mesh";

static lum_nav_mesh with_defaults(lum_nav_mesh settings)
{
    settings.radius = lum_or_default(settings.radius, 0.3f);
    settings.height = lum_or_default(settings.height, 1.8f);
    settings.step_height = lum_or_default(settings.step_height, 0.3f);
    settings.max_slope = lum_or_default(settings.max_slope, 50 * LUM_PI / 180);
    settings.cell_size = lum_or_default(settings.cell_size, settings.radius / 3);
    settings.width = lum_or_default(settings.width, DEFAULT_SIDE * LUM_TILE_CELLS * settings.cell_size);
    settings.mask = settings.mask ? settings.mask : UINT32_MAX;
    return settings;
}

static bool check(const lum_nav_mesh *settings)
{
    const float radius = settings->radius, cell = settings->cell_size;
    return lum_check_number(".radius", radius, 0.03f, 100) &&
           lum_check_number(".height", settings->height, 0.03f, 1000) &&
           lum_check_number(".step_height", settings->step_height, 0.001f, settings->height) &&
           lum_check_number(".max_slope, in radians,", settings->max_slope, 0.001f, 1.5f) &&
           lum_check_number(".cell_size", cell, lum_max(radius / MAX_CELLS_IN_RADIUS, 0.009f), 10 * radius) &&
           lum_check_number(".width", settings->width, cell, MAX_SIDE * LUM_TILE_CELLS * cell) &&
           lum_check_vector(".center", settings->center, MAX_CELLS_FROM_ORIGIN * cell);
}

/* A size that is a whole number of cells must not be rounded to the next. */
static lum_voxel_grid grid_of(const lum_nav_mesh *settings)
{
    const float cell = settings->cell_size, tolerance = 0.001f;
    const float level = lum_max(lum_min(cell, settings->step_height) / 4,
                                (settings->height + settings->step_height) / MAX_LEVELS_IN_AGENT);
    const int32_t radius = (int32_t)ceilf(settings->radius / cell - tolerance);
    return (lum_voxel_grid){ .cell_size = cell,
                             .cell_height = level,
                             .radius = radius,
                             .height = (int32_t)lum_max(ceilf(settings->height / level - tolerance), 3),
                             .step_height = (int32_t)lum_max(settings->step_height / level + tolerance, 1),
                             .border = radius + 3 };
}

/* With a width that is not an even number of tiles, the square is the next that is. */
static void lay_out(lum_navmesh *mesh)
{
    const lum_nav_mesh *settings = &mesh->settings;
    const float tile = LUM_TILE_CELLS * settings->cell_size;
    const int32_t half = (int32_t)lum_min(ceilf(settings->width / tile / 2 - 0.001f), MAX_SIDE / 2.0f);
    mesh->tile_settings = (lum_tile_settings){ grid_of(settings), lum_cos(settings->max_slope), settings->mask };
    mesh->side = 2 * half;
    mesh->first_x = (int32_t)roundf(settings->center.x / tile) - half;
    mesh->first_z = (int32_t)roundf(settings->center.z / tile) - half;
    mesh->digest = lum_hash_bytes(settings, offsetof(lum_nav_mesh, reserved)) | 1;
}

static void disturb(void *mesh, void *proxy)
{
    lum_navmesh_disturb(mesh, proxy, ((const lum_proxy *)proxy)->placement.box);
}

static bool create_tiles(lum_navmesh *mesh, const lum_tile_source *source)
{
    lay_out(mesh);
    const lum_voxel_grid *grid = &mesh->tile_settings.grid;
    const size_t count = (size_t)mesh->side * (size_t)mesh->side;
    uint32_t room = 128; /* so that a tile's limit is within the driver's */
    while (room < count)
        room *= 2;
    mesh->most_polygons = LUM_GRAPH_POLYGONS / room;
    if (!(mesh->slots = lum_allocate(count, sizeof *mesh->slots, what)) ||
        !lum_vector_reserve(&mesh->dirty, count * sizeof(uint32_t), what) ||
        !(mesh->graph = source->driver->create_graph(grid->cell_size, room)))
        return false;
    const lum_aabb bounds = lum_tile_bounds(grid, mesh->first_x, mesh->first_z, mesh->side);
    lum_tree_query(&source->proxies->trees[LUM_SET_STATIC], bounds, LUM_ALL_LAYERS, disturb, mesh);
    return true;
}

/* Logs the caller's error, and counts it as a system's would be. */
static void report(lum_world *world)
{
    atomic_fetch_add(&world->failures, 1);
    LUM_LOG_ERROR("navigation", "%s", lum_error_message());
}

lum_navmesh *lum_navmesh_create(lum_tile_source *source, lum_entity entity, const lum_nav_mesh *given)
{
    lum_navmesh *mesh = lum_allocate(1, sizeof *mesh, what);
    if (!mesh)
        return NULL;
    mesh->entity = entity;
    mesh->given = *given;
    mesh->settings = with_defaults(*given);
    if (!check(&mesh->settings)) {
        lum_error_keep(&mesh->flaw, lum_fail(LUM_ERROR_INVALID, "the LUM_NAV_MESH of %s is left out: %s",
                                             lum_world_label(source->world, entity).text, lum_error_message()));
        report(source->world);
    } else if (!create_tiles(mesh, source)) {
        lum_navmesh_destroy(mesh, source);
        return NULL;
    }
    return mesh;
}

void lum_navmesh_destroy(lum_navmesh *mesh, lum_tile_source *source)
{
    for (int32_t i = 0; mesh->slots && i < mesh->side * mesh->side; i++)
        lum_tile_cache_give_back(&source->cache, mesh->slots[i].tile);
    source->driver->destroy_graph(mesh->graph);
    lum_vector_free(&mesh->dirty);
    free(mesh->slots);
    free(mesh);
}

/* From the mesh's first tile; -1 and `side` stand for all that are outside. */
static int32_t tile_at(const lum_navmesh *mesh, float coordinate, int32_t first)
{
    const float tile = floorf(coordinate / (LUM_TILE_CELLS * mesh->settings.cell_size));
    return (int32_t)lum_clamp(tile - (float)first, -1, (float)mesh->side);
}

void lum_navmesh_disturb(lum_navmesh *mesh, const lum_proxy *proxy, lum_aabb part)
{
    if (!(proxy->filter.layers & mesh->tile_settings.mask))
        return;
    const lum_voxel_grid *grid = &mesh->tile_settings.grid;
    const lum_aabb box = lum_aabb_grow(part, (float)(grid->border + 1) * grid->cell_size);
    const int32_t left = tile_at(mesh, box.min[0], mesh->first_x), right = tile_at(mesh, box.max[0], mesh->first_x);
    const int32_t back = tile_at(mesh, box.min[2], mesh->first_z), front = tile_at(mesh, box.max[2], mesh->first_z);
    for (int32_t z = LUM_MAX(back, 0); z <= front && z < mesh->side; z++) {
        for (int32_t x = LUM_MAX(left, 0); x <= right && x < mesh->side; x++) {
            const uint32_t index = (uint32_t)(z * mesh->side + x);
            if (!mesh->slots[index].is_dirty)
                lum_vector_append(&mesh->dirty, &index, sizeof index, what); /* it has room for all */
            mesh->slots[index].is_dirty = true;
        }
    }
}

static lum_status find_tile(const update *work, lum_tile_geometry *geometry, int32_t index)
{
    const lum_navmesh *mesh = work->mesh;
    lum_tile_input input;
    if (lum_tile_gather(geometry, work->source->proxies, &mesh->tile_settings, mesh->first_x + index % mesh->side,
                        mesh->first_z + index / mesh->side, &input) != LUM_OK)
        return lum_error_status();
    if (!input.triangle_count)
        return LUM_OK;
    mesh->slots[index].next = lum_tile_cache_take(&work->source->cache, work->source->driver, &input);
    return mesh->slots[index].next ? LUM_OK : lum_error_status();
}

static lum_status find_tiles(void *data, size_t begin, size_t end)
{
    const update *work = data;
    lum_tile_geometry geometry = { 0 };
    lum_status status = LUM_OK;
    for (size_t i = begin; i < end && status == LUM_OK; i++)
        status = find_tile(work, &geometry, (int32_t)LUM_ITEMS(&work->mesh->dirty, uint32_t)[i]);
    lum_tile_geometry_free(&geometry);
    return status;
}

/* Even, so that the sum stays odd. */
static uint64_t digest_of(const lum_built_tile *tile, int32_t index)
{
    return tile ? lum_hash_step(tile->key, (uint64_t)index) << 1 : 0;
}

static lum_status place(const lum_navmesh *mesh, const lum_tile_source *source, int32_t index)
{
    const lum_built_tile *tile = mesh->slots[index].tile;
    const int32_t x = mesh->first_x + index % mesh->side, z = mesh->first_z + index / mesh->side;
    if (tile && (tile->is_too_intricate || tile->data.polygon_count > mesh->most_polygons)) {
        const float side = LUM_TILE_CELLS * mesh->settings.cell_size;
        lum_fail(LUM_ERROR_LIMIT,
                 "the navigation mesh has a hole around x = %g, z = %g: that tile does not fit in %u polygons; give "
                 "LUM_NAV_MESH a smaller .width, which allows more",
                 ((float)x + 0.5f) * side, ((float)z + 0.5f) * side, mesh->most_polygons);
        report(source->world);
        tile = NULL;
    }
    return source->driver->set_tile(mesh->graph, &mesh->tile_settings.grid, x, z,
                                    tile && tile->data.bytes ? &tile->data : NULL);
}

static lum_status replace_tile(lum_navmesh *mesh, lum_tile_source *source, int32_t index)
{
    lum_built_tile *old = mesh->slots[index].tile, *tile = mesh->slots[index].next;
    mesh->slots[index] = (lum_tile_slot){ .tile = tile };
    mesh->digest += digest_of(tile, index) - digest_of(old, index);
    const lum_status status = tile == old ? LUM_OK : place(mesh, source, index);
    lum_tile_cache_give_back(&source->cache, old);
    return status;
}

lum_status lum_navmesh_update(lum_navmesh *mesh, lum_tile_source *source, lum_scheduler *scheduler)
{
    update work = { mesh, source };
    const size_t count = LUM_ITEM_COUNT(&mesh->dirty, uint32_t);
    lum_status status = scheduler ? lum_parallel_for(scheduler, LUM_FOR(.name = "navigation tiles", .count = count,
                                                                        .run = find_tiles, .data = &work))
                                  : find_tiles(&work, 0, count);
    for (size_t i = 0; i < count && status == LUM_OK; i++)
        status = replace_tile(mesh, source, (int32_t)LUM_ITEMS(&mesh->dirty, uint32_t)[i]);
    mesh->dirty.length = 0;
    return status;
}
