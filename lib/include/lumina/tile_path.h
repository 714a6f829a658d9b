/* Paths over the cells of a tile map. See lum_tile_find_path(3). */
#ifndef LUMINA_TILE_PATH_H
#define LUMINA_TILE_PATH_H

#include <lumina/navigation.h>
#include <lumina/tile_map.h>

LUM_BEGIN_DECLS

typedef enum lum_tile_path_flags {
    LUM_TILE_PATH_NO_DIAGONALS = 1 << 0, /* four ways, and not eight; a hexagon has six in either case */
} lum_tile_path_flags;

typedef struct lum_tile_path_desc {
    size_t size;
    const lum_tile_map *map;
    lum_cell from, to;
    uint32_t flags;       /* lum_tile_path_flags */
    uint32_t max_visits;  /* the search gives up after this many cells; zero is 65,536 */
    uint32_t layer_count; /* `map` is an array of this many, with the same cells; zero is 1 */
} lum_tile_path_desc;

#define LUM_TILE_PATH(...) LUM_DESC(lum_tile_path_desc, __VA_ARGS__)

typedef struct lum_tile_path {
    lum_path_status status; /* LUM_PATH_NONE if .from is solid, or outside the map */
    uint32_t cell_count;    /* with its start and its end */
    float cost;             /* its length in cells, with each part multiplied by the cost of its tile */
    lum_cell end;
    uint32_t visits; /* if it is .max_visits, a partial path does not prove that there is no complete one */
    uint32_t reserved[2];
} lum_tile_path;

/* Finds a cheapest path, and stores up to `capacity` of its cells, which may be 0. For the main thread, and for systems
 * that have LUM_TILES and LUM_TILE_TYPES in .reads, any number of them at once. Never parks. */
LUM_API lum_status lum_tile_find_path(lum_world *world, const lum_tile_path_desc *desc, lum_cell *cells,
                                      size_t capacity, lum_tile_path *path);

LUM_END_DECLS

#endif
