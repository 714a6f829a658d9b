/* The solid cells of a tile map as a shape, extruded along Z.
 *
 * No piece is kept. Each query merges the cells around it into the largest boxes or prisms that it can, so a changed
 * cell costs nothing but its bit, there is no border of a chunk to cross, and no history can show in the pieces. */
#pragma once

#include "base/bitset.h"
#include "collision/convex.h"
#include "tile/tile_grid.h"

typedef struct lum_solid_grid {
    const lum_bitset *cells; /* by index in the map; it is borrowed, and may change between queries */
    lum_tile_map map;        /* only its layout counts */
    lum_mat34 frame;         /* of the map, in the entity's axes; it does not scale */
    lum_vec3a scale;
    float half_depth;

    /* These are in the frame, with the scale applied. */
    lum_axial_basis basis;
    lum_vec3a half_edges[3]; /* of one cell, as a prism's */
    float least_side;        /* of a cell's bounds */
    lum_axial low, high;     /* no cell of the map is outside these */
} lum_solid_grid;

/* Completes one that has the fields up to `half_depth`. The map has no flaw, and the scale is not zero on X or Y. */
void lum_solid_grid_finish(lum_solid_grid *grid);

/* Of all its cells, solid or not; and of one, at `pose`. */
lum_aabb lum_solid_grid_bounds(const lum_solid_grid *grid);
lum_aabb lum_solid_grid_cell_bounds(const lum_solid_grid *grid, const lum_mat34 *pose, lum_cell cell);

bool lum_solid_grid_contains(const lum_solid_grid *grid, const lum_mat34 *pose, lum_vec3a point);

/* Visits pieces that cover all the solid cells that the cast enters by the time `*limit`, which the visitor may lower.
 * They may overlap, and where one ends within solid cells, that is at least a cell away from the cast. */
void lum_solid_grid_visit(const lum_solid_grid *grid, const lum_mat34 *pose, const lum_aabb_cast *cast,
                          const float *limit, lum_piece_visitor *visit, void *data);
