/* Prevents ghost collisions with the internal edges of a surface that is made of triangles or of abutting tiles. */
#pragma once

#include "collision/manifold.h"

/* One triangle, or convex part of a collider, that a shape is close to. */
typedef struct lum_contact_candidate {
    lum_convex piece;
    lum_contact_axis axis;
    uint32_t source;  /* the caller's */
    bool is_movable;  /* it is no part of a fixed surface, and is left as it is */
    bool is_internal; /* its axis has been replaced */
} lum_contact_candidate;

void lum_internal_edges_correct(const lum_convex *shape, lum_contact_candidate *candidates, size_t count);
