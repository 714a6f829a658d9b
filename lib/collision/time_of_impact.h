/* The time of impact of a convex piece that both moves and turns, with one collider's geometry at rest. */
#pragma once

#include "collision/shape_cast.h"

/* A body's centre of mass goes from `from` by `way`, while it turns from `rotation` by `turn`, an axis times an angle.
 */
typedef struct lum_motion {
    lum_vec3a from, way, turn;
    lum_quat rotation;
} lum_motion;

typedef struct lum_sweep {
    lum_convex piece; /* in the body's axes; not a triangle */
    lum_motion motion;
    float limit;     /* the fraction of the motion that is swept */
    float allowance; /* how much nearer it may always get, even to what it overlaps as it starts */
} lum_sweep;

static inline lum_quat lum_motion_rotation(const lum_motion *motion, float fraction)
{
    return lum_rotation_advance(motion->rotation, motion->turn * fraction);
}

/* No point of a piece's core is farther than this from the centre of mass. */
static inline float lum_piece_reach(const lum_convex *piece)
{
    return lum_length(piece->pose.origin) + lum_length(piece->half);
}

lum_aabb_cast lum_sweep_bounds(const lum_sweep *sweep);

/* Returns false if nothing is hit. It does not see a piece that its own centre starts inside. */
bool lum_geometry_sweep(const lum_geometry *geometry, const lum_mat34 *pose, const lum_sweep *sweep,
                        lum_shape_hit *hit);
