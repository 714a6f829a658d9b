/* A spatial hash of points, for finding those within about a cell's width of a place. Moving a point costs the same
 * however many there are. */
#pragma once

#include "base/id_map.h"
#include "base/vector.h"

#include <lumina/math.h>

typedef struct lum_grid_point {
    lum_vec3 position;
    uint32_t id;
} lum_grid_point;

/* Where a point is kept. All zeroes is nowhere. */
typedef struct lum_grid_place {
    struct lum_grid_cell *cell;
    uint32_t index;
} lum_grid_place;

/* All but the width starts as zeroes. */
typedef struct lum_grid {
    float cell_width;
    lum_id_map cells;
    lum_vector places; /* of lum_grid_place, by id */
} lum_grid;

/* Adds or moves a point, whose position is finite. Returns false after lum_fail. */
bool lum_grid_put(lum_grid *grid, uint32_t id, const lum_vec3 *at);

/* Each accepts an id that is not there, for which the second returns NULL. */
void lum_grid_remove(lum_grid *grid, uint32_t id);
const lum_vec3 *lum_grid_position(const lum_grid *grid, uint32_t id);

/* Visits, a cell at a time, at least the points that are within `radius`. */
typedef void lum_grid_visitor(void *data, const lum_grid_point *points, size_t count);
void lum_grid_search(const lum_grid *grid, lum_vec3 center, float radius, lum_grid_visitor *visit, void *data);

void lum_grid_free(lum_grid *grid);
