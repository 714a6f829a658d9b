/* Reads and writes the tiles of a map, and finds its cells in the world. */
#include "base/sized_struct.h"
#include "spatial/world_pose.h"
#include "tile/tile_view.h"
#include "world/access_check.h"

#include <lumina/buffer.h>

#include <inttypes.h>

lum_tile lum_tile_get(lum_world *world, const lum_tile_map *map, lum_cell cell)
{
    LUM_REQUIRE_ARGUMENT(map, 0);
    size_t count;
    const lum_tile *tiles = lum_buffer_read(world, map->tiles, LUM_TILES, &count);
    return lum_tile_map_contains(map, cell) && lum_tile_index(map, cell) < count ? tiles[lum_tile_index(map, cell)] : 0;
}

lum_status lum_tile_set(lum_world *world, const lum_tile_map *map, lum_cell cell, lum_tile tile)
{
    LUM_REQUIRE_ARGUMENT(map, LUM_ERROR_INVALID);
    if (!lum_tile_map_contains(map, cell))
        return lum_fail(LUM_ERROR_INVALID,
                        "%s: cell (%" PRId32 ", %" PRId32 ") is outside a map of %" PRIu32 " x %" PRIu32, __func__,
                        cell.x, cell.y, map->width, map->height);
    lum_tile *target = lum_buffer_write_range(world, map->tiles, LUM_TILES, lum_tile_index(map, cell), 1);
    if (!target)
        return lum_error_status();
    *target = tile;
    return LUM_OK;
}

/* `pose` gets its place in the world. Returns NULL after lum_fail. */
static const lum_tile_map *find_map(lum_world *world, lum_entity entity, lum_transform *pose, const char *function)
{
    lum_caller caller;
    if (!lum_caller_enter(&caller, world, function) || !lum_caller_check_entity(&caller, entity))
        return NULL;
    entity = lum_world_resolve(world, entity);
    if (!lum_world_value(world, entity, LUM_TILE_MAP.id) || !lum_world_value(world, entity, LUM_TRANSFORM.id)) {
        lum_fail(LUM_ERROR_INVALID, "%s: %s is dead, or lacks LUM_TILE_MAP or LUM_TRANSFORM", function,
                 lum_world_label(world, entity).text);
        return NULL;
    }
    const lum_tile_map *map = lum_entity_read(world, entity, LUM_TILE_MAP);
    const lum_transform *local = map ? lum_entity_read(world, entity, LUM_TRANSFORM) : NULL;
    const lum_family *family = lum_world_value(world, entity, LUM_FAMILY.id);
    if (!local)
        return NULL;
    if (family && family->parent.id && caller.visit &&
        !(caller.visit->system->access[LUM_TRANSFORM.id] & LUM_ACCESS_OTHERS)) {
        lum_caller_refuse(&caller, "reads the LUM_TRANSFORM of a map's parent, which needs .reads_others");
        return NULL;
    }
    *pose = family ? lum_pose_of(world, local, family) : *local;
    pose->rotation = lum_quat_normalize(pose->rotation);
    return map;
}

static lum_vec2 point_on_map(const lum_transform *pose, lum_vec3 point)
{
    const lum_vec3 scaled = lum_quat_rotate(lum_quat_inverse(pose->rotation), lum_vec3_subtract(point, pose->position));
    return (lum_vec2){ scaled.x / pose->scale.x, scaled.y / pose->scale.y };
}

lum_status lum_tile_map_get_position(lum_world *world, lum_entity map, lum_cell cell, lum_vec3 *position)
{
    LUM_REQUIRE_ARGUMENT(position, LUM_ERROR_INVALID);
    lum_transform pose;
    const lum_tile_map *own = find_map(world, map, &pose, __func__);
    if (!own)
        return lum_error_status();
    const lum_vec2 center = lum_tile_map_center(own, cell);
    *position = lum_transform_point(&pose, lum_vec3_make(center.x, center.y, 0));
    return LUM_OK;
}

lum_status lum_tile_map_find_cell(lum_world *world, lum_entity map, lum_vec3 point, lum_cell *cell)
{
    LUM_REQUIRE_ARGUMENT(cell, LUM_ERROR_INVALID);
    lum_transform pose;
    const lum_tile_map *own = find_map(world, map, &pose, __func__);
    if (!own)
        return lum_error_status();
    *cell = lum_tile_map_cell_at(own, point_on_map(&pose, point));
    return LUM_OK;
}

static float squared_distance_to_outline(const lum_tile_map *map, lum_cell cell, lum_vec2 point)
{
    lum_vec2 corners[LUM_TILE_MAX_CORNERS];
    const size_t count = lum_tile_outline(map, cell, corners);
    float least = INFINITY;
    for (size_t i = 0, last = count - 1; i < count; last = i++) {
        const lum_vec3 side = { corners[i].x - corners[last].x, corners[i].y - corners[last].y, 0 };
        const lum_vec3 offset = { point.x - corners[last].x, point.y - corners[last].y, 0 };
        const float along = lum_clamp(lum_vec3_dot(offset, side) / lum_max(lum_vec3_dot(side, side), 1e-30f), 0, 1);
        const lum_vec3 way = lum_vec3_subtract(offset, lum_vec3_scale(side, along));
        least = lum_min(least, lum_vec3_dot(way, way));
    }
    return least;
}

/* A point on the surface is in the cell on either side of it, as rounding has it. */
lum_status lum_tile_map_find_solid(lum_world *world, lum_entity map, lum_vec3 point, lum_cell *cell)
{
    LUM_REQUIRE_ARGUMENT(cell, LUM_ERROR_INVALID);
    lum_transform pose;
    lum_tile_view view;
    const lum_tile_map *own = find_map(world, map, &pose, __func__);
    if (!own || lum_tile_view_open_for(&view, world, own, __func__) != LUM_OK)
        return lum_error_status();
    const lum_vec2 local = point_on_map(&pose, point);
    const lum_axial center = lum_axial_of(own, lum_tile_map_cell_at(own, local));
    float least = INFINITY;
    for (int i = 0; i < 9; i++) {
        const lum_axial step = { i % 3 - 1, i / 3 - 1 };
        const lum_cell near = lum_cell_of(own, (lum_axial){ center.u + step.u, center.v + step.v });
        if (!lum_tile_map_contains(own, near) || !(lum_tile_view_type(&view, near)->flags & LUM_TILE_SOLID))
            continue;
        const float distance = step.u || step.v ? squared_distance_to_outline(own, near, local) : -1;
        if (distance < least) {
            least = distance;
            *cell = near;
        }
    }
    return least < INFINITY
               ? LUM_OK
               : lum_fail_plain(LUM_ERROR_NOT_FOUND, "lum_tile_map_find_solid: no solid tile is next to the point");
}
