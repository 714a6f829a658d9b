/* Where the cells of a map are, in each orientation, as Tiled places them.
 *
 * Points are in the axes of the map's entity, so a map covers X from 0 up and Y from 0 down. A cell may be outside the
 * map. Corners that two cells share have the same bits in both. Any thread.
 *
 * Every orientation is the same lattice under an affine map. Its axial coordinates have no stagger, so in them each
 * cell has its neighbours at the same offsets. */
#pragma once

#include <lumina/tile_map.h>

enum {
    LUM_TILE_MAX_CORNERS = 6
};

typedef struct lum_tile_box {
    lum_vec2 min, max;
} lum_tile_box;

/* From `first` up to `end` on each axis. It is empty if either has end <= first. */
typedef struct lum_cell_range {
    lum_cell first, end;
} lum_cell_range;

/* +U is along a row of an orthogonal map and +V down a column. In the others +U is down to the right on the screen, and
 * +V down to the left. */
typedef struct lum_axial {
    int32_t u, v;
} lum_axial;

/* The centre of the cell at axial (0, 0), and the steps to the next ones, as X and Y. */
typedef struct lum_axial_basis {
    double origin[2], u[2], v[2];
} lum_axial_basis;

/* Why the map's size, orientation or lengths are of no use, or NULL. With a flaw, the functions below give results that
 * mean nothing, but they are safe to call. */
const char *lum_tile_map_flaw(const lum_tile_map *map);

/* tile_size, with its default. */
lum_vec2 lum_tile_cell_size(const lum_tile_map *map);

/* The bounding box of a cell, which has that size. A tile's picture has its bottom left corner at `min`. */
lum_tile_box lum_tile_cell_box(const lum_tile_map *map, lum_cell cell);

/* The width and the height of the whole map. */
lum_vec2 lum_tile_map_extent(const lum_tile_map *map);

/* Includes each cell of the map whose bounding box touches this one. On an isometric map, half or more of the range
 * does not. */
lum_cell_range lum_tile_cells_near(const lum_tile_map *map, lum_tile_box box);

/* Of two cells of the map, the one with the greater number is drawn over the other. It is below 2^34. */
uint64_t lum_tile_draw_order(const lum_tile_map *map, lum_cell cell);

/* Writes a cell's corners counter-clockwise, and returns how many: 4, or 6 for a hexagon. */
size_t lum_tile_outline(const lum_tile_map *map, lum_cell cell, lum_vec2 corners[LUM_TILE_MAX_CORNERS]);

/* Writes the cell beyond each side of that outline, the first being that from corner 0 to corner 1, and returns how
 * many. */
size_t lum_tile_neighbors(const lum_tile_map *map, lum_cell cell, lum_cell neighbors[LUM_TILE_MAX_CORNERS]);

/* The same as axial offsets, which are those of every cell. */
const lum_axial *lum_tile_sides(const lum_tile_map *map, size_t *count);

lum_axial_basis lum_axial_basis_of(const lum_tile_map *map);

static inline bool lum_tile_map_contains(const lum_tile_map *map, lum_cell cell)
{
    return cell.x >= 0 && cell.y >= 0 && (uint32_t)cell.x < map->width && (uint32_t)cell.y < map->height;
}

/* Of a cell of the map, in its buffer. */
static inline size_t lum_tile_index(const lum_tile_map *map, lum_cell cell)
{
    return (size_t)cell.y * map->width + (size_t)cell.x;
}

static inline bool lum_tile_map_is_staggered(const lum_tile_map *map)
{
    return map->orientation == LUM_TILES_STAGGERED || map->orientation == LUM_TILES_HEXAGONAL;
}

/* 1 if this row or column of a staggered map is shifted by half a cell, or else 0. */
static inline int32_t lum_tile_shift(const lum_tile_map *map, int32_t line)
{
    return (line & 1) ^ !!(map->layout & LUM_TILES_STAGGER_EVEN);
}

/* These two are for coordinates below 2^29 in size. */
static inline lum_axial lum_axial_of(const lum_tile_map *map, lum_cell cell)
{
    if (!lum_tile_map_is_staggered(map))
        return (lum_axial){ cell.x, cell.y };
    const bool by_columns = map->layout & LUM_TILES_STAGGER_X;
    const int32_t shift = lum_tile_shift(map, by_columns ? cell.x : cell.y) - lum_tile_shift(map, 0);
    const int32_t across = by_columns ? cell.x : 2 * cell.x + shift, down = by_columns ? 2 * cell.y + shift : cell.y;
    return (lum_axial){ (down + across) / 2, (down - across) / 2 };
}

static inline lum_cell lum_cell_of(const lum_tile_map *map, lum_axial axial)
{
    if (!lum_tile_map_is_staggered(map))
        return (lum_cell){ axial.u, axial.v };
    const bool by_columns = map->layout & LUM_TILES_STAGGER_X;
    const int32_t across = axial.u - axial.v, down = axial.u + axial.v;
    const int32_t shift = lum_tile_shift(map, down) - lum_tile_shift(map, 0);
    return by_columns ? (lum_cell){ across, (down - shift) / 2 } : (lum_cell){ (across - shift) / 2, down };
}
