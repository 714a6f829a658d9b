/* The index is an octree that fits its points rather than a fixed cube.
 *
 * A node cuts the tight bounds of its points into eight cells by halving the longest side three times, so a flat world
 * gets 4 by 2 cells and empty space costs no depth. Points that coincide are dealt out by index instead. So no leaf is
 * large, whatever the points are. Every step keeps points in order of index, and the tree does not depend on how the
 * work was shared. */
#pragma once

#include "base/vector.h"
#include "spatial/simd.h"

#include <lumina/space.h>

#include <stdalign.h>

enum {
    LUM_OCTANTS = 8,
    LUM_LEAF_SIZE = 32,
    LUM_MAX_POINTS = 1 << 28,
    LUM_OCTREE_DEPTH = 160,
};

/* A point as it was given. */
typedef struct lum_site {
    lum_entity entity;
    lum_vec3 position;
    uint32_t layers;
} lum_site;

/* A leaf lies where its points would, as a column for each of these members. */
typedef struct lum_point {
    float x, y, z;
    uint32_t index;
    uint32_t layers;
} lum_point;

typedef enum lum_leaf_column {
    LUM_LEAF_X,
    LUM_LEAF_Y,
    LUM_LEAF_Z,
    LUM_LEAF_LAYERS,
    LUM_LEAF_INDEX,
} lum_leaf_column;

/* Describes its children, so that a search tests them all at once. An empty one has no layers. */
typedef struct lum_octree_node {
    alignas(64) float low[3][LUM_OCTANTS];
    float high[3][LUM_OCTANTS];
    uint32_t layers[LUM_OCTANTS];
    uint32_t least_index[LUM_OCTANTS];
    uint32_t count[LUM_OCTANTS]; /* of points: up to LUM_LEAF_SIZE make a leaf */
    uint32_t link[LUM_OCTANTS];  /* a leaf's first point, or a node */
} lum_octree_node;

struct lum_space {
    uint32_t count;
    lum_vector nodes;     /* the first is the root, unless `count` is 0 */
    lum_vector sites;     /* by index */
    lum_vector points[2]; /* each level is sorted from one into the other; the leaves end up in the first */
};

/* Where a build gets its points. `fetch` stores those from `begin` to `end` at their own places in `sites`. It is
 * called from many jobs, and perhaps more than once for a point. */
typedef struct lum_site_source {
    void (*fetch)(const void *data, uint32_t begin, uint32_t end, lum_site *sites);
    const void *data;
    size_t count;
} lum_site_source;

/* Leaves out the points that are out of bounds, and gives the index of the first in `stray`, or else the count. */
lum_status lum_octree_build(lum_space *space, lum_scheduler *scheduler, const lum_site_source *source, size_t *stray);

void lum_octree_free(lum_space *space);

static inline const lum_site *lum_space_site(const lum_space *space, size_t index)
{
    return &LUM_ITEMS(&space->sites, lum_site)[index];
}

/* False for NaN too. */
static inline bool lum_position_is_valid(lum_vec3 position)
{
    return fabsf(position.x) <= LUM_SPACE_EXTENT && fabsf(position.y) <= LUM_SPACE_EXTENT &&
           fabsf(position.z) <= LUM_SPACE_EXTENT;
}

/* Fails with a message that goes on from the subject, as in "point 7". */
lum_status lum_position_refuse(lum_vec3 position, const char *format, ...) LUM_PRINTF(2, 3) __attribute__((cold));
