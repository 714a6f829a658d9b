/* The table of the navigation driver, which turns triangles into tiles of walkable polygons, joins tiles into a graph,
 * and searches that. No result depends on the order in which the tiles came, or on a searcher's earlier work. */
#pragma once

#include "base/driver.h"

#include <lumina/math.h>

enum {
    LUM_NAVIGATION_DRIVER_VERSION = 1,
    LUM_TILE_CELLS = 64,          /* along a tile's side */
    LUM_TILE_LEVELS = 8000,       /* the most cells from its bottom to its top */
    LUM_GRAPH_POLYGONS = 1 << 22, /* shared evenly among the tiles that a graph has room for */
    LUM_MAX_SEARCH_NODES = 65535,
    LUM_MAX_PATH_CORNERS = 16384,
};

/* The voxels, and an agent's size in them. */
typedef struct lum_voxel_grid {
    float cell_size, cell_height;
    int32_t radius, height, step_height;
    int32_t border; /* how far around a tile geometry still shapes it */
} lum_voxel_grid;

/* X and Z are from the tile's lowest corner. */
typedef struct lum_tile_triangle {
    lum_vec3 corners[3];
    uint32_t is_walkable;
    uint32_t solid; /* a run of triangles with one number bounds a convex solid; 0 is a bare surface */
} lum_tile_triangle;

typedef struct lum_tile_input {
    lum_voxel_grid grid;
    float bottom;
    const lum_tile_triangle *triangles;
    size_t triangle_count;
} lum_tile_input;

/* It has no place of its own, so one serves wherever the input is the same. */
typedef struct lum_tile_data {
    void *bytes; /* for free(); NULL without polygons */
    uint32_t size, polygon_count;
} lum_tile_data;

typedef struct lum_nav_graph lum_nav_graph;

/* The memory of a search, for one thread at a time. */
typedef struct lum_nav_searcher lum_nav_searcher;

/* A point on the graph. */
typedef struct lum_nav_point {
    lum_vec3 position;
    uint32_t polygon; /* 0 is none; it lasts until the graph changes, and must not reach the state */
} lum_nav_point;

typedef struct lum_corner_list {
    lum_vec3 *corners; /* the searcher's, until its next search; the caller may change them */
    uint32_t count;    /* at least 1 */
    uint32_t cost;     /* the nodes that the search has visited */
    bool is_complete;
} lum_corner_list;

typedef void lum_graph_edge_visitor(void *data, lum_vec3 from, lum_vec3 to, bool is_boundary);

typedef struct lum_navigation_driver {
    lum_driver_header header;

    /* Any thread. LUM_ERROR_LIMIT is for geometry that is too intricate. */
    lum_status (*build_tile)(const lum_tile_input *input, lum_tile_data *data);

    /* `tile_count` is a power of two. The two that create return NULL after lum_fail; those that destroy accept it. */
    lum_nav_graph *(*create_graph)(float cell_size, uint32_t tile_count);
    void (*destroy_graph)(lum_nav_graph *graph);
    lum_nav_searcher *(*create_searcher)(void);
    void (*destroy_searcher)(lum_nav_searcher *searcher);

    /* Replaces a tile with a copy of `data`, or with none if that is NULL. No other call may be using the graph. */
    lum_status (*set_tile)(lum_nav_graph *graph, const lum_voxel_grid *grid, int32_t x, int32_t z,
                           const lum_tile_data *data);
    void (*visit_edges)(const lum_nav_graph *graph, lum_graph_edge_visitor *visit, void *data);

    /* The rest are for the graph that the searcher was last given, and allocate nothing. */
    void (*select_graph)(lum_nav_searcher *searcher, const lum_nav_graph *graph);

    /* Of the polygons whose bounds are within `reach` of the point along each axis. */
    lum_nav_point (*find_nearest)(lum_nav_searcher *searcher, lum_vec3 point, lum_vec3 reach);

    /* Whether a line that is straight from above leads over the graph from one to the other. */
    bool (*is_clear)(lum_nav_searcher *searcher, lum_nav_point from, lum_vec3 to);

    /* Without a way to `to`, it leads to the nearest point that there is a way to. */
    lum_corner_list (*find_path)(lum_nav_searcher *searcher, lum_nav_point from, lum_nav_point to);
} lum_navigation_driver;
