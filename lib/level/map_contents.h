/* What a map's nodes are, as its driver leaves them for spawning. Units are pixels, with +Y up. */
#pragma once

#include <lumina/level.h>
#include <lumina/media.h>
#include <lumina/tile_map.h>

/* The key of an object's node is its ID with this, and that of a layer's is its ID alone. */
#define LUM_MAP_OBJECT_KEY (UINT64_C(1) << 32)

typedef struct lum_map_property {
    lum_property_data value;
    const char *file; /* the asset's name of the map, tile set or template that has it, where its paths start */
} lum_map_property;

typedef struct lum_map_grid {
    lum_tile_map component; /* without its buffers */
    const lum_tile *tiles;
    const lum_tile_type *types; /* NULL for the map's */
    uint32_t type_count;
} lum_map_grid;

typedef struct lum_map_outline {
    lum_map_object component; /* without its buffers */
    const lum_vec2 *points;
    uint32_t point_count;
    const char *text; /* or NULL */
} lum_map_outline;

/* Each pointer but the first may be NULL. */
typedef struct lum_map_node {
    const char *class_name;
    const lum_map_property *properties; /* with those that it inherits */
    uint32_t property_count;
    const lum_map_outline *object;
    const lum_sprite *sprite;
    const lum_map_grid *grid;
} lum_map_node;

typedef struct lum_map_contents {
    const lum_map_node *nodes;
    const lum_tile_type *types; /* by Tiled's global tile ID, and then the frames of animations */
    uint32_t type_count;
} lum_map_contents;
