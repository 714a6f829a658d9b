/* A collider's whole shape, at its scale and about its centre of mass: convex pieces, a triangle mesh, or the solid
 * cells of a grid. */
#pragma once

#include "collision/convex.h"
#include "collision/solid_grid.h"
#include "collision/triangle_mesh.h"

typedef struct lum_geometry {
    lum_aabb bounds;
    lum_vec3a center;  /* of mass, in the entity's axes */
    lum_vec3a inertia; /* about those axes, for a mass of 1 */
    lum_convex *pieces;
    uint32_t piece_count;
    lum_bvh bvh; /* of the pieces, if there are several */

    const lum_triangle_mesh *mesh; /* instead of pieces; it is borrowed */
    lum_mat34 mesh_pose;           /* which may scale */

    const lum_solid_grid *grid; /* instead of either; it is borrowed too */
} lum_geometry;

/* Completes one that has its mesh, its grid, or its pieces in the entity's axes. It owns the pieces and their hulls,
 * and is to be freed even after a failure. */
lum_status lum_geometry_finish(lum_geometry *geometry);
void lum_geometry_free(lum_geometry *geometry);

lum_aabb lum_geometry_bounds(const lum_geometry *geometry, const lum_mat34 *pose);

/* Visits the pieces or the triangles, at `pose`, whose bounds the cast enters by the time `*limit`. The visitor may
 * lower that. */
void lum_geometry_visit(const lum_geometry *geometry, const lum_mat34 *pose, const lum_aabb_cast *cast,
                        const float *limit, lum_piece_visitor *visit, void *data);
