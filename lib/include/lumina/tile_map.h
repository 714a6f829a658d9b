/* Tile maps: a grid of tiles in a buffer, which is drawn, collides and is searched for paths. See lumina-tiles(7).
 *
 * A map lies in the X-Y plane of its entity, with its top left corner at the origin: columns run along +X, and rows
 * along -Y. */
#ifndef LUMINA_TILE_MAP_H
#define LUMINA_TILE_MAP_H

#include <lumina/scene.h>

LUM_BEGIN_DECLS

#define LUM_TILE_MAP LUM_HANDLE_(lum_component, 36)   /* lum_tile_map; it needs LUM_TRANSFORM */
#define LUM_TILES LUM_HANDLE_(lum_component, 37)      /* the type of buffers of lum_tile */
#define LUM_TILE_TYPES LUM_HANDLE_(lum_component, 38) /* the type of buffers of lum_tile_type */

#define LUM_TILE_MAP_MAX_SIDE UINT32_C(65536) /* in cells; a buffer holds 2^28 in all */

/* The index of a tile type, or zero for an empty cell, with any of the flags below. They are Tiled's. */
typedef uint32_t lum_tile;

#define LUM_TILE_FLIP_X UINT32_C(0x80000000)
#define LUM_TILE_FLIP_Y UINT32_C(0x40000000)
#define LUM_TILE_FLIP_DIAGONAL UINT32_C(0x20000000) /* X and Y are swapped first; a hexagon turns by 60 degrees */
#define LUM_TILE_TURN_120 UINT32_C(0x10000000)      /* only for a hexagon */
#define LUM_TILE_INDEX UINT32_C(0x0fffffff)         /* the mask of the rest */

typedef enum lum_tile_type_flags {
    LUM_TILE_SOLID = 1 << 0, /* no path crosses it, and it is part of a collider of LUM_SHAPE_TILES */
} lum_tile_type_flags;

/* What a tile looks like and does. That at index zero stands for an empty cell, and is never drawn. */
typedef struct lum_tile_type {
    lum_asset image;
    lum_texture texture; /* or else this; with neither it is not drawn */
    lum_rectangle region;
    lum_vec2 size;        /* in units; zero is the map's tile_size. Its bottom left corner is at that of its cell */
    lum_vec2 offset;      /* from there, with +Y up */
    uint32_t first_frame; /* an animated tile looks like each of `frame_count` types in turn, from this index on */
    uint32_t frame_count;
    float duration; /* in seconds, for which it shows as a frame of an animation */
    float cost;     /* multiplies the length of a path across it; zero is 1 */
    uint32_t flags; /* lum_tile_type_flags */
    uint32_t reserved[1];
} lum_tile_type;

typedef enum lum_tile_orientation {
    LUM_TILES_ORTHOGONAL = 0,
    LUM_TILES_ISOMETRIC = 1, /* a diamond, with cell (0, 0) at its top */
    LUM_TILES_STAGGERED = 2, /* isometric tiles, with every other row shifted by half a tile */
    LUM_TILES_HEXAGONAL = 3,
} lum_tile_orientation;

typedef enum lum_tile_layout_flags {
    LUM_TILES_STAGGER_X = 1 << 0,     /* columns are shifted, and not rows */
    LUM_TILES_STAGGER_EVEN = 1 << 1,  /* the even ones are shifted, and not the odd */
    LUM_TILES_RIGHT_TO_LEFT = 1 << 2, /* these two reverse the order in which an orthogonal map's tiles overlap */
    LUM_TILES_BOTTOM_TO_TOP = 1 << 3,
} lum_tile_layout_flags;

typedef struct lum_tile_map {
    lum_buffer tiles;       /* of LUM_TILES: width * height of them, row by row from the top */
    lum_buffer types;       /* of LUM_TILE_TYPES; maps may share it */
    uint32_t width, height; /* in cells */
    lum_vec2 tile_size;     /* of a cell, in units; zero is 1 */
    lum_tile_orientation orientation;
    uint32_t layout; /* lum_tile_layout_flags */
    float hex_side;  /* the length of a hexagon's two sides that lie along an axis, in units */
    lum_color tint;
    int32_t layer;  /* as a sprite's */
    uint32_t flags; /* lum_draw_flags */
    uint32_t zeros; /* LUM_ZEROS_LITERAL, or 0 */
    uint32_t reserved[14];
} lum_tile_map;

/* An image of equal tiles, in rows. It need not have loaded. */
typedef struct lum_tile_atlas_desc {
    size_t size;
    lum_asset image;
    lum_texture texture;              /* or else this; with neither the tiles are not drawn */
    uint32_t columns, rows;           /* of tiles; zero rows is 1 */
    uint32_t tile_width, tile_height; /* in pixels; the second defaults to the first */
    uint32_t margin, spacing;         /* the pixels around the tiles, and between them */
} lum_tile_atlas_desc;

#define LUM_TILE_ATLAS(...) LUM_DESC(lum_tile_atlas_desc, __VA_ARGS__)

/* Makes a buffer of LUM_TILE_TYPES, in which the atlas's first tile has index 1. Otherwise as lum_buffer_create. */
LUM_API lum_buffer lum_tile_types_create(lum_world *world, const lum_tile_atlas_desc *desc, lum_entity owner);

/* Exactly one of `atlas` and `types` is set. The fields from `tile_size` on are those of lum_tile_map. */
typedef struct lum_tile_map_desc {
    size_t size;
    uint32_t width, height;
    const lum_tile_atlas_desc *atlas; /* for types of its own */
    lum_buffer types;                 /* that it shares */
    lum_tile fill;                    /* of every cell */
    lum_vec3 position;
    lum_vec2 tile_size;
    lum_tile_orientation orientation;
    uint32_t layout;
    float hex_side; /* here zero is half of a cell, as in a regular hexagon */
    int32_t layer;
} lum_tile_map_desc;

#define LUM_TILE_MAP_DESC(...) LUM_DESC(lum_tile_map_desc, __VA_ARGS__)

/* Spawns an entity with LUM_TRANSFORM and LUM_TILE_MAP, and the buffers that it owns. `map`, if not NULL, gets a copy
 * of the component, which works at once even if the spawn is deferred. A system has LUM_TILES in .writes, and for an
 * atlas LUM_TILE_TYPES. Returns the zero handle on failure. Never parks. */
LUM_API lum_entity lum_tile_map_create(lum_world *world, const lum_tile_map_desc *desc, lum_tile_map *map);

typedef struct lum_cell {
    int32_t x, y; /* its column and its row */
} lum_cell;

/* Between cells and points in the axes of the map's entity. A cell may be outside the map. Any thread. */
LUM_API lum_vec2 lum_tile_map_center(const lum_tile_map *map, lum_cell cell);
LUM_API lum_cell lum_tile_map_cell_at(const lum_tile_map *map, lum_vec2 point);

/* The same for points in the world. A system has LUM_TILE_MAP and LUM_TRANSFORM in .reads_others. None parks.
 *
 * The third finds the solid cell that a contact or a hit at that point is with, and fails with LUM_ERROR_NOT_FOUND if
 * the point is neither in nor next to one. It also reads LUM_TILES and LUM_TILE_TYPES. */
LUM_API lum_status lum_tile_map_get_position(lum_world *world, lum_entity map, lum_cell cell, lum_vec3 *position);
LUM_API lum_status lum_tile_map_find_cell(lum_world *world, lum_entity map, lum_vec3 point, lum_cell *cell);
LUM_API lum_status lum_tile_map_find_solid(lum_world *world, lum_entity map, lum_vec3 point, lum_cell *cell);

/* A system declares LUM_TILES as for lum_buffer_read and lum_buffer_write_range. Outside the map, getting gives zero
 * and setting fails. Neither parks. */
LUM_API lum_tile lum_tile_get(lum_world *world, const lum_tile_map *map, lum_cell cell);
LUM_API lum_status lum_tile_set(lum_world *world, const lum_tile_map *map, lum_cell cell, lum_tile tile);

LUM_END_DECLS

#endif
