/* Converts between the cells of a map and points.
 *
 * Within this file Y points down, as in Tiled. Every corner of a cell is a whole number of half cells from the origin,
 * plus a whole number of half sides on a hexagonal map. Each point is worked out from those numbers alone, which is why
 * neighbours agree on it. */
#include "tile/tile_grid.h"

#include "base/compiler.h"
#include "world/defaults.h"

#include <math.h>

#define FAR_CELL (1 << 28) /* a point that is further out, or NaN, is in a cell this far out */

/* halves * size / 2 + sides * hex_side / 2 */
typedef struct coordinate {
    int64_t halves, sides;
} coordinate;

typedef struct place {
    coordinate x, y;
} place;

/* Its corners are relative to the top left corner of a cell's bounding box. */
typedef struct cell_shape {
    size_t count;
    place corners[LUM_TILE_MAX_CORNERS];
    lum_axial sides[LUM_TILE_MAX_CORNERS];
} cell_shape;

static const cell_shape rectangle = {
    4,
    { { { 0, 0 }, { 2, 0 } }, { { 2, 0 }, { 2, 0 } }, { { 2, 0 }, { 0, 0 } }, { { 0, 0 }, { 0, 0 } } },
    { { 0, 1 }, { 1, 0 }, { 0, -1 }, { -1, 0 } },
};

static const cell_shape diamond = {
    4,
    { { { 0, 0 }, { 1, 0 } }, { { 1, 0 }, { 2, 0 } }, { { 2, 0 }, { 1, 0 } }, { { 1, 0 }, { 0, 0 } } },
    { { 0, 1 }, { 1, 0 }, { 0, -1 }, { -1, 0 } },
};

static const cell_shape pointy_hexagon = {
    6,
    { { { 0, 0 }, { 1, 1 } },
      { { 1, 0 }, { 2, 0 } },
      { { 2, 0 }, { 1, 1 } },
      { { 2, 0 }, { 1, -1 } },
      { { 1, 0 }, { 0, 0 } },
      { { 0, 0 }, { 1, -1 } } },
    { { 0, 1 }, { 1, 0 }, { 1, -1 }, { 0, -1 }, { -1, 0 }, { -1, 1 } },
};

static const cell_shape flat_hexagon = {
    6,
    { { { 0, 0 }, { 1, 0 } },
      { { 1, -1 }, { 2, 0 } },
      { { 1, 1 }, { 2, 0 } },
      { { 2, 0 }, { 1, 0 } },
      { { 1, 1 }, { 0, 0 } },
      { { 1, -1 }, { 0, 0 } } },
    { { 0, 1 }, { 1, 1 }, { 1, 0 }, { 0, -1 }, { -1, -1 }, { -1, 0 } },
};

static const place middle = { { 1, 0 }, { 1, 0 } };

static bool staggers_columns(const lum_tile_map *map)
{
    return map->layout & LUM_TILES_STAGGER_X;
}

static const cell_shape *shape_of(const lum_tile_map *map)
{
    if (map->orientation == LUM_TILES_HEXAGONAL)
        return staggers_columns(map) ? &flat_hexagon : &pointy_hexagon;
    return map->orientation == LUM_TILES_ISOMETRIC || map->orientation == LUM_TILES_STAGGERED ? &diamond : &rectangle;
}

static double hex_side_of(const lum_tile_map *map)
{
    return map->orientation == LUM_TILES_HEXAGONAL ? map->hex_side : 0;
}

lum_vec2 lum_tile_cell_size(const lum_tile_map *map)
{
    return (lum_vec2){ lum_or_default(map->tile_size.x, 1), lum_or_default(map->tile_size.y, 1) };
}

const char *lum_tile_map_flaw(const lum_tile_map *map)
{
    const lum_vec2 size = lum_tile_cell_size(map);
    if (map->width > LUM_TILE_MAP_MAX_SIDE || map->height > LUM_TILE_MAP_MAX_SIDE)
        return "its width or height is past the limit of 65536 cells";
    if (!(size.x > 0 && size.y > 0 && isfinite(size.x) && isfinite(size.y)))
        return "its tile_size is not positive and finite";
    if ((uint32_t)map->orientation > LUM_TILES_HEXAGONAL)
        return "its orientation is not a lum_tile_orientation";
    if (!(hex_side_of(map) >= 0 && hex_side_of(map) <= (staggers_columns(map) ? size.x : size.y)))
        return "its hex_side is negative, or longer than a cell";
    return NULL;
}

/* The top left corner of a cell's bounding box. */
static place place_of(const lum_tile_map *map, lum_cell cell)
{
    const int64_t x = cell.x, y = cell.y;
    if (map->orientation == LUM_TILES_ISOMETRIC)
        return (place){ { x - y + map->height - 1, 0 }, { x + y, 0 } };
    if (!lum_tile_map_is_staggered(map))
        return (place){ { 2 * x, 0 }, { 2 * y, 0 } };
    if (staggers_columns(map))
        return (place){ { x, x }, { 2 * y + lum_tile_shift(map, cell.x), 0 } };
    return (place){ { 2 * x + lum_tile_shift(map, cell.y), 0 }, { y, y } };
}

static double length_of(coordinate base, coordinate offset, double size, double side)
{
    return ((double)(base.halves + offset.halves) * size + (double)(base.sides + offset.sides) * side) / 2;
}

static lum_vec2 point_of(const lum_tile_map *map, place base, place offset)
{
    const lum_vec2 size = lum_tile_cell_size(map);
    const double side = hex_side_of(map);
    return (lum_vec2){ (float)length_of(base.x, offset.x, size.x, side),
                       (float)(0 - length_of(base.y, offset.y, size.y, side)) };
}

lum_vec2 lum_tile_map_center(const lum_tile_map *map, lum_cell cell)
{
    return point_of(map, place_of(map, cell), middle);
}

static void find_center(const lum_tile_map *map, lum_axial axial, const double from[2], double center[2])
{
    const place base = place_of(map, lum_cell_of(map, axial));
    center[0] = length_of(base.x, middle.x, lum_tile_cell_size(map).x, hex_side_of(map)) - from[0];
    center[1] = -length_of(base.y, middle.y, lum_tile_cell_size(map).y, hex_side_of(map)) - from[1];
}

lum_axial_basis lum_axial_basis_of(const lum_tile_map *map)
{
    lum_axial_basis basis;
    find_center(map, (lum_axial){ 0, 0 }, (const double[]){ 0, 0 }, basis.origin);
    find_center(map, (lum_axial){ 1, 0 }, basis.origin, basis.u);
    find_center(map, (lum_axial){ 0, 1 }, basis.origin, basis.v);
    return basis;
}

lum_tile_box lum_tile_cell_box(const lum_tile_map *map, lum_cell cell)
{
    const place base = place_of(map, cell);
    return (lum_tile_box){ point_of(map, base, rectangle.corners[0]), point_of(map, base, rectangle.corners[2]) };
}

size_t lum_tile_outline(const lum_tile_map *map, lum_cell cell, lum_vec2 corners[LUM_TILE_MAX_CORNERS])
{
    const cell_shape *shape = shape_of(map);
    const place base = place_of(map, cell);
    for (size_t i = 0; i < shape->count; i++)
        corners[i] = point_of(map, base, shape->corners[i]);
    return shape->count;
}

const lum_axial *lum_tile_sides(const lum_tile_map *map, size_t *count)
{
    *count = shape_of(map)->count;
    return shape_of(map)->sides;
}

size_t lum_tile_neighbors(const lum_tile_map *map, lum_cell cell, lum_cell neighbors[LUM_TILE_MAX_CORNERS])
{
    const cell_shape *shape = shape_of(map);
    const lum_axial center = lum_axial_of(map, cell);
    for (size_t i = 0; i < shape->count; i++)
        neighbors[i] = lum_cell_of(map, (lum_axial){ center.u + shape->sides[i].u, center.v + shape->sides[i].v });
    return shape->count;
}

/* Tiled leaves no room for the shift of a map that has one row or column, even if that one is shifted. */
lum_vec2 lum_tile_map_extent(const lum_tile_map *map)
{
    const int64_t width = map->width, height = map->height;
    place end = { { 2 * width, 0 }, { 2 * height, 0 } };
    if (map->orientation == LUM_TILES_ISOMETRIC)
        end = (place){ { width + height, 0 }, { width + height, 0 } };
    else if (lum_tile_map_is_staggered(map) && staggers_columns(map))
        end = (place){ { width + 1, width - 1 }, { 2 * height + (width > 1), 0 } };
    else if (lum_tile_map_is_staggered(map))
        end = (place){ { 2 * width + (height > 1), 0 }, { height + 1, height - 1 } };
    const lum_vec2 corner = point_of(map, end, (place){ { 0, 0 }, { 0, 0 } });
    return (lum_vec2){ corner.x, 0 - corner.y };
}

static int32_t floor_to_cell(double value)
{
    return value > -FAR_CELL ? (int32_t)floor(LUM_MIN(value, FAR_CELL)) : -FAR_CELL;
}

/* For a map whose rows are staggered. The band from the top of one row to that of the next holds its cells, and between
 * their tips those of the row above. */
static lum_cell staggered_cell_at(const lum_tile_map *map, double x, double y, double width, double height)
{
    const double tip = (height - hex_side_of(map)) / 2, pitch = height - tip;
    int32_t row = floor_to_cell(y / pitch);
    const double column = x / width - lum_tile_shift(map, row) / 2.0;
    if (y - row * pitch < tip * fabs(2 * (column - floor(column)) - 1))
        row--;
    return (lum_cell){ floor_to_cell(x / width - lum_tile_shift(map, row) / 2.0), row };
}

static lum_cell isometric_cell_at(const lum_tile_map *map, double x, double y)
{
    const lum_vec2 size = lum_tile_cell_size(map);
    const double across = x / size.x - map->height / 2.0, down = y / size.y;
    return (lum_cell){ floor_to_cell(down + across), floor_to_cell(down - across) };
}

lum_cell lum_tile_map_cell_at(const lum_tile_map *map, lum_vec2 point)
{
    const lum_vec2 size = lum_tile_cell_size(map);
    const double x = point.x, y = -point.y;
    if (map->orientation == LUM_TILES_ISOMETRIC)
        return isometric_cell_at(map, x, y);
    if (!lum_tile_map_is_staggered(map))
        return (lum_cell){ floor_to_cell(x / size.x), floor_to_cell(y / size.y) };
    if (!staggers_columns(map))
        return staggered_cell_at(map, x, y, size.x, size.y);
    const lum_cell transposed = staggered_cell_at(map, y, x, size.y, size.x);
    return (lum_cell){ transposed.y, transposed.x };
}

static int32_t clamp_to_side(int32_t value, uint32_t side)
{
    return LUM_MAX(0, LUM_MIN(value, (int32_t)LUM_MIN(side, LUM_TILE_MAP_MAX_SIDE)));
}

/* A cell whose bounding box holds a point is the point's own cell or a neighbour, and the corners of the box have the
 * extreme coordinates to within the stagger. */
lum_cell_range lum_tile_cells_near(const lum_tile_map *map, lum_tile_box box)
{
    const lum_vec2 corners[] = { box.min, { box.max.x, box.min.y }, box.max, { box.min.x, box.max.y } };
    lum_cell low = { FAR_CELL, FAR_CELL }, high = { -FAR_CELL, -FAR_CELL };
    for (size_t i = 0; i < LUM_COUNT_OF(corners); i++) {
        const lum_cell cell = lum_tile_map_cell_at(map, corners[i]);
        low = (lum_cell){ LUM_MIN(low.x, cell.x), LUM_MIN(low.y, cell.y) };
        high = (lum_cell){ LUM_MAX(high.x, cell.x), LUM_MAX(high.y, cell.y) };
    }
    const int32_t margin = lum_tile_map_is_staggered(map) ? 2 : 1;
    return (lum_cell_range){
        { clamp_to_side(low.x - margin, map->width), clamp_to_side(low.y - margin, map->height) },
        { clamp_to_side(high.x + margin + 1, map->width), clamp_to_side(high.y + margin + 1, map->height) },
    };
}

/* Down the screen, and then to the right. */
uint64_t lum_tile_draw_order(const lum_tile_map *map, lum_cell cell)
{
    uint32_t x = (uint32_t)cell.x, y = (uint32_t)cell.y;
    if (map->orientation == LUM_TILES_ORTHOGONAL) {
        x = map->layout & LUM_TILES_RIGHT_TO_LEFT ? map->width - 1 - x : x;
        y = map->layout & LUM_TILES_BOTTOM_TO_TOP ? map->height - 1 - y : y;
    } else if (map->orientation == LUM_TILES_ISOMETRIC) {
        y += x;
    } else if (staggers_columns(map)) {
        y = 2 * y + (uint32_t)lum_tile_shift(map, cell.x);
    }
    return (uint64_t)y * LUM_TILE_MAP_MAX_SIDE + x;
}
