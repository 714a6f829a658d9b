/* Keeps each cell's points side by side, and frees a cell with its last point. */
#include "replication/grid.h"

#include "base/memory.h"

#include <stdlib.h>

enum {
    AXIS_BITS = 21,
    LAST_COORDINATE = (1 << AXIS_BITS) - 1,
};

static const char what[] = "the grid of interest";

typedef struct lum_grid_cell {
    uint64_t key;
    lum_vector points;
} lum_grid_cell;

/* The outermost cells take all that is beyond them. */
static uint64_t coordinate_of(const lum_grid *grid, double along)
{
    const double cell = along / grid->cell_width + (1 << (AXIS_BITS - 1));
    return (uint64_t)(int64_t)(cell > 0 ? LUM_MIN(cell, LAST_COORDINATE) : 0);
}

static uint64_t key_at(uint64_t x, uint64_t y, uint64_t z)
{
    return (x << AXIS_BITS | y) << AXIS_BITS | z;
}

static void destroy_cell(void *cell)
{
    lum_vector_free(&((lum_grid_cell *)cell)->points);
    free(cell);
}

static lum_grid_place *place_of(const lum_grid *grid, uint32_t id)
{
    lum_grid_place *place =
        id < LUM_ITEM_COUNT(&grid->places, lum_grid_place) ? &LUM_ITEMS(&grid->places, lum_grid_place)[id] : NULL;
    return place && place->cell ? place : NULL;
}

void lum_grid_remove(lum_grid *grid, uint32_t id)
{
    lum_grid_place *place = place_of(grid, id);
    if (!place)
        return;
    lum_grid_cell *cell = place->cell;
    lum_grid_point *points = LUM_ITEMS(&cell->points, lum_grid_point);
    cell->points.length -= sizeof *points;
    points[place->index] = points[LUM_ITEM_COUNT(&cell->points, lum_grid_point)];
    LUM_ITEMS(&grid->places, lum_grid_place)[points[place->index].id].index = place->index;
    place->cell = NULL;
    if (cell->points.length)
        return;
    lum_id_map_remove(&grid->cells, cell->key);
    destroy_cell(cell);
}

static bool insert(lum_grid *grid, uint64_t key, lum_grid_point point)
{
    const size_t size = LUM_MAX(grid->places.length, ((size_t)point.id + 1) * sizeof(lum_grid_place));
    if (!lum_vector_reserve(&grid->places, size, what))
        return false;
    grid->places.length = size;
    lum_grid_cell *cell = lum_id_map_find(&grid->cells, key);
    if (!cell && (!(cell = lum_allocate(1, sizeof *cell, what)) || !lum_id_map_add(&grid->cells, key, cell, what))) {
        free(cell);
        return false;
    }
    cell->key = key;
    const lum_grid_place place = { cell, (uint32_t)LUM_ITEM_COUNT(&cell->points, lum_grid_point) };
    if (!lum_vector_append(&cell->points, &point, sizeof point, what))
        return false;
    LUM_ITEMS(&grid->places, lum_grid_place)[point.id] = place;
    return true;
}

bool lum_grid_put(lum_grid *grid, uint32_t id, const lum_vec3 *at)
{
    const uint64_t key = key_at(coordinate_of(grid, at->x), coordinate_of(grid, at->y), coordinate_of(grid, at->z));
    const lum_grid_place *place = place_of(grid, id);
    if (LUM_LIKELY(place && place->cell->key == key)) {
        LUM_ITEMS(&place->cell->points, lum_grid_point)[place->index].position = *at;
        return true;
    }
    lum_grid_remove(grid, id);
    return insert(grid, key, (lum_grid_point){ *at, id });
}

const lum_vec3 *lum_grid_position(const lum_grid *grid, uint32_t id)
{
    const lum_grid_place *place = place_of(grid, id);
    return place ? &LUM_ITEMS(&place->cell->points, lum_grid_point)[place->index].position : NULL;
}

static void visit_cell(const lum_grid_cell *cell, lum_grid_visitor *visit, void *data)
{
    if (cell)
        visit(data, LUM_ITEMS(&cell->points, lum_grid_point), LUM_ITEM_COUNT(&cell->points, lum_grid_point));
}

/* A sphere that spans more cells than there are goes through those that there are. */
void lum_grid_search(const lum_grid *grid, lum_vec3 center, float radius, lum_grid_visitor *visit, void *data)
{
    const double middle[3] = { center.x, center.y, center.z };
    uint64_t low[3], high[3];
    double cell_count = 1;
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = coordinate_of(grid, middle[axis] - radius);
        high[axis] = coordinate_of(grid, middle[axis] + radius);
        cell_count *= (double)(high[axis] - low[axis] + 1);
    }
    if (cell_count > 64 && cell_count > (double)grid->cells.count) {
        for (size_t i = 0; i < grid->cells.capacity; i++)
            visit_cell(grid->cells.entries[i].value, visit, data);
        return;
    }
    for (uint64_t x = low[0]; x <= high[0]; x++)
        for (uint64_t y = low[1]; y <= high[1]; y++)
            for (uint64_t z = low[2]; z <= high[2]; z++)
                visit_cell(lum_id_map_find(&grid->cells, key_at(x, y, z)), visit, data);
}

void lum_grid_free(lum_grid *grid)
{
    lum_id_map_free(&grid->cells, destroy_cell);
    lum_vector_free(&grid->places);
}
