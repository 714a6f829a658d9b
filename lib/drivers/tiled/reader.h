/* The state of reading one map, and the parts of the reader. Each follows its section of Tiled's format reference. */
#pragma once

#include "drivers/tiled/document.h"
#include "level/map_contents.h"

enum {
    LUM_TILED_MAX_CELLS = 1 << 27,     /* of all layers */
    LUM_TILED_MAX_TILES = 1 << 20,     /* of all tile sets, with the frames of their animations */
    LUM_TILED_MAX_NODES = 1 << 18,     /* layers and objects */
    LUM_TILED_MAX_COPIES = 1 << 22,    /* see lum_tiled_count_copies */
    LUM_TILED_MAX_FILES = 4096,        /* tile sets, and likewise templates */
    LUM_TILED_MAX_CELL = 1 << 24,      /* a column or a row, either way */
    LUM_TILED_MAX_PIXELS = UINT16_MAX, /* a side of a tile or of an image */
};

/* A rectangle of cells, as Tiled numbers them. */
typedef struct lum_tiled_area {
    int32_t x, y;
    uint32_t width, height;
} lum_tiled_area;

typedef struct lum_tiled_properties {
    const lum_map_property *items;
    uint32_t count;
    uint64_t value_count; /* with those inside classes and lists */
} lum_tiled_properties;

typedef struct lum_tiled_frame {
    uint32_t tile;
    float duration;
} lum_tiled_frame;

typedef struct lum_tiled_tile {
    lum_tile_type type;     /* without its size and offset. It has no image if the set has no such tile */
    const char *class_name; /* or NULL */
    lum_tiled_properties properties;
    const lum_tiled_frame *frames;
} lum_tiled_tile;

typedef struct lum_tiled_set {
    const char *file;   /* NULL if it is inside the map */
    uint32_t first_gid; /* 0 if only a template has it */
    uint32_t tile_count;
    lum_tiled_tile *tiles;
    lum_vec2 offset; /* with +Y down */
    lum_vec2 anchor; /* of its objects, in shares of their size from the top left */
    bool fills_cells, keeps_aspect;
} lum_tiled_set;

/* What groups pass down to their layers. */
typedef struct lum_tiled_look {
    lum_color tint;
    uint32_t flags; /* lum_draw_flags */
    int32_t layer;
    lum_vec2 offset; /* of the layer from the root, with +Y up */
} lum_tiled_look;

typedef struct lum_tiled {
    lum_tiled_input in;

    /* layout.c */
    lum_tile_map layout; /* with the size of a cell, the orientation and their flags */
    lum_tiled_area area;
    float top_x; /* of the top corner of an isometric map's cell (0, 0) */
    bool is_infinite;

    /* tile_sets.c */
    lum_tiled_set *sets;
    uint32_t set_count;
    uint32_t gid_end; /* the frames follow from here */
    uint64_t tile_count;
    json_t *images; /* see lum_tiled_remember */

    /* objects.c */
    json_t *templates;

    /* layers.c and nodes.c */
    lum_node_data *nodes;
    lum_map_node *contents;
    uint64_t *keys;
    int32_t draw_layer; /* the next one */
    uint64_t cell_count, read_count, copy_count;
    lum_map_contents *map;
} lum_tiled;

/* layout.c */
void lum_tiled_read_layout(lum_tiled *tiled, const json_t *map);
lum_tiled_area lum_tiled_read_area(lum_tiled *tiled, const json_t *object); /* of a layer or a chunk */

/* Grows an area so that a grid which begins there shifts the same rows or columns as the map does. */
lum_tiled_area lum_tiled_align(const lum_tiled *tiled, lum_tiled_area area);
lum_bounds lum_tiled_bounds(const lum_tiled *tiled, lum_tiled_area area);

/* From the axes of objects, which in an isometric map lie along the grid. */
lum_vec2 lum_tiled_vector(const lum_tiled *tiled, lum_vec2 vector);
lum_vec2 lum_tiled_position(const lum_tiled *tiled, lum_vec2 position);

/* properties.c */
lum_tiled_properties lum_tiled_read_properties(lum_tiled *tiled, const json_t *object);
lum_tiled_properties lum_tiled_override(lum_tiled *tiled, lum_tiled_properties inherited, lum_tiled_properties own);
const char *lum_tiled_read_class(lum_tiled *tiled, const json_t *object); /* of a tile or an object */

/* tile_sets.c. The second takes a template's reference to a file, and returns NULL after a failure. */
void lum_tiled_read_tile_sets(lum_tiled *tiled, const json_t *map);
const lum_tiled_set *lum_tiled_open_tile_set(lum_tiled *tiled, const json_t *reference);
const lum_tiled_set *lum_tiled_set_of(const lum_tiled *tiled, uint32_t gid); /* or NULL */

/* Its asset is zero if the object has none. */
lum_map_image lum_tiled_read_image(lum_tiled *tiled, const json_t *object);

/* A tile as it is drawn in a box, from that box's bottom left corner. A `size` of zero is the tile's own. The type has
 * no image if there is no such tile. The second does that for each of its frames, and returns their number. */
lum_tile_type lum_tiled_fit(const lum_tiled_set *set, uint32_t tile, lum_vec2 size);
uint32_t lum_tiled_fit_frames(const lum_tiled_set *set, uint32_t tile, lum_vec2 size, lum_tile_type *types);

/* tile_data.c. Reads the tiles of a layer or a chunk, in the encoding that the layer gives. */
bool lum_tiled_read_tiles(lum_tiled_input *in, const json_t *layer, const json_t *holder, lum_tile *tiles,
                          size_t count);

/* layers.c */
void lum_tiled_read_layers(lum_tiled *tiled, const json_t *map);

/* nodes.c. The first gives the index, and there is always room. */
uint32_t lum_tiled_add_node(lum_tiled *tiled, const char *name, uint32_t parent, lum_vec2 position, uint64_t key);
void lum_tiled_add_sprite(lum_tiled *tiled, uint32_t node, lum_sprite sprite, const lum_tiled_look *look);

void lum_tiled_give_properties(lum_tiled *tiled, const json_t *object, uint32_t node, const char *class_name,
                               lum_tiled_properties properties);

/* Counts values that the map's nodes get: properties, points and frames. A template's are shared in the map,
 * but each instance gets its own when it is spawned. */
bool lum_tiled_count_copies(lum_tiled *tiled, const json_t *object, uint64_t count);

/* Returns its cells, which are empty, or NULL after a failure. */
lum_tile *lum_tiled_add_grid(lum_tiled *tiled, const json_t *object, uint32_t node, lum_map_grid grid,
                             const lum_tiled_look *look);

/* objects.c */
void lum_tiled_read_objects(lum_tiled *tiled, const json_t *layer, uint32_t node, lum_tiled_look look);

/* draw_order.c. For the nodes of one layer's objects, from `first` to before `end`. */
void lum_tiled_order_by_y(lum_tiled *tiled, uint32_t first, uint32_t end);
void lum_tiled_order_by_index(lum_tiled *tiled, uint32_t first, uint32_t end);
