/* The point and spot lights that reach into a view, and their shadow maps.
 *
 * The shaders get one buffer. It begins with three vectors for each lamp:
 *
 *     its place, and 1 / the square of its range
 *     its light, and the index of its shadow's first vector or 0
 *     a row that gives the cone's falloff from the way to the lamp
 *
 * A shadow is the size of a texel at a distance of 1, the near plane, and whether it is a cube; and then for each of
 * its maps the rows that give a point's u, v and w in the atlas. The views' clusters come last. */
#pragma once

#include "render/cull.h"
#include "render/views.h"

enum {
    LUM_LAMP_VECTORS = 3
};

typedef struct lum_lamp {
    lum_sphere bounds; /* of what it lights */
    float distance;    /* of those from the nearest camera */
    const lum_placed_light *placed;
} lum_lamp;

/* All zeroes is ready for use. */
typedef struct lum_lamps {
    lum_vector lit, shadow_maps; /* of lum_lamp and lum_shadow_map */
    lum_vector buffer;
    uint32_t columns, rows, side; /* of the atlas, and of each map in it */
} lum_lamps;

/* Fills all but the clusters, and adds a visible set for each shadow map. */
void lum_lamps_gather(lum_lamps *lamps, lum_frame_plan *plan, lum_visibility *visibility, const lum_views *views);
void lum_lamps_free(lum_lamps *lamps);
