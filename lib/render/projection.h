/* Projections, and the frusta that they see. Depth runs backward, from 1 at the near plane, so that floats are dense
 * where perspective makes depths sparse. */
#pragma once

#include "render/render_math.h"

typedef struct lum_basis {
    lum_vec3 place, right, up, back;
} lum_basis;

typedef struct lum_frustum {
    lum_vec4 planes[6]; /* each gives the distance inward */
} lum_frustum;

lum_basis lum_basis_of(const lum_transform *pose);
lum_basis lum_basis_facing(lum_vec3 place, lum_vec3 back); /* with no roll */

/* The row that gives `scale` times the distance along an axis from `origin`, and then `bias` more. */
lum_vec4 lum_row_along(lum_vec3 axis, lum_vec3 origin, float scale, float bias);

lum_projection lum_orthographic(const lum_basis *eye, float half_width, float half_height, float nearest,
                                float farthest);

/* `across` and `up` are how far its edges are from its middle, for each unit ahead. `farthest` may be infinite. */
lum_projection lum_perspective(const lum_basis *eye, float across, float up, float nearest, float farthest);

lum_frustum lum_frustum_of(const lum_projection *to_clip);
bool lum_frustum_touches(const lum_frustum *frustum, lum_sphere sphere);
