/* Works out a shape's mass properties and bounds, and finds its pieces. */
#include "collision/geometry.h"

#include <stdlib.h>

typedef struct mass_properties {
    float volume;
    lum_vec3a second_moments; /* as a hull's, in the piece's own axes */
} mass_properties;

typedef struct search {
    const lum_geometry *geometry;
    lum_mat34 pose; /* of the pieces, or of the mesh */
    const lum_aabb_cast *cast;
    const float *limit;
    lum_piece_visitor *visit;
    void *data;
} search;

/* A sphere is a capsule whose cylinder has no length. */
static mass_properties mass_properties_of(const lum_convex *piece)
{
    const lum_vec3a half = piece->half;
    if (piece->hull)
        return (mass_properties){ piece->hull->volume, piece->hull->second_moments };
    if (piece->kind == LUM_CONVEX_BOX)
        return (mass_properties){ 8 * half[0] * half[1] * half[2], half * half / 3 };
    const float r = piece->radius, h = half[1];
    const float cylinder = 2 * LUM_PI * r * r * h, ends = 4 * LUM_PI * r * r * r / 3;
    const float across = cylinder * r * r / 4 + ends * r * r / 5;
    const float along = cylinder * h * h / 3 + ends * (h * h + 0.75f * h * r + r * r / 5);
    return (mass_properties){ cylinder + ends, (lum_vec3a){ across, along, across } / (cylinder + ends) };
}

/* The products of inertia are left out, so the entity's own axes serve as the principal ones. */
static void center_pieces(lum_geometry *geometry)
{
    lum_convex *const end = geometry->pieces + geometry->piece_count;
    float volume = 0;
    for (const lum_convex *piece = geometry->pieces; piece < end; piece++)
        volume += mass_properties_of(piece).volume;
    for (const lum_convex *piece = geometry->pieces; piece < end; piece++)
        geometry->center += piece->pose.origin * (mass_properties_of(piece).volume / volume);
    lum_vec3a moments = { 0 };
    for (lum_convex *piece = geometry->pieces; piece < end; piece++) {
        const mass_properties own = mass_properties_of(piece);
        piece->pose.origin -= geometry->center;
        lum_vec3a about_center = piece->pose.origin * piece->pose.origin;
        for (int i = 0; i < 3; i++)
            about_center += piece->pose.axes[i] * piece->pose.axes[i] * own.second_moments[i];
        moments += about_center * (own.volume / volume);
    }
    geometry->inertia = lum_yzx(moments) + lum_zxy(moments);
}

static lum_aabb bounds_of_piece(const void *pieces, uint32_t index)
{
    return lum_convex_bounds((const lum_convex *)pieces + index);
}

static lum_aabb transform_bounds(lum_aabb bounds, const lum_mat34 *pose)
{
    return lum_aabb_around(lum_mat34_point(pose, lum_aabb_center(bounds)),
                           lum_mat34_extent(pose, lum_aabb_half(bounds)));
}

lum_status lum_geometry_finish(lum_geometry *geometry)
{
    if (geometry->mesh) {
        geometry->bounds = transform_bounds(geometry->mesh->bvh.bounds, &geometry->mesh_pose);
        return LUM_OK;
    }
    if (geometry->grid) {
        geometry->bounds = lum_solid_grid_bounds(geometry->grid);
        return LUM_OK;
    }
    center_pieces(geometry);
    geometry->bounds = lum_aabb_empty();
    for (uint32_t i = 0; i < geometry->piece_count; i++)
        geometry->bounds = lum_aabb_union(geometry->bounds, bounds_of_piece(geometry->pieces, i));
    if (geometry->piece_count == 1)
        return LUM_OK;
    return lum_bvh_build(&geometry->bvh, geometry->piece_count, bounds_of_piece, geometry->pieces);
}

void lum_geometry_free(lum_geometry *geometry)
{
    for (uint32_t i = 0; i < geometry->piece_count; i++)
        lum_hull_destroy((lum_hull *)geometry->pieces[i].hull);
    free(geometry->pieces);
    lum_bvh_free(&geometry->bvh);
}

lum_aabb lum_geometry_bounds(const lum_geometry *geometry, const lum_mat34 *pose)
{
    if (geometry->piece_count != 1)
        return transform_bounds(geometry->bounds, pose);
    const lum_convex piece = lum_convex_transform(geometry->pieces, pose);
    return lum_convex_bounds(&piece);
}

static void offer(void *data, const lum_convex *piece)
{
    const search *self = data;
    if (lum_aabb_cast_entry(self->cast, lum_convex_bounds(piece)) <= *self->limit)
        self->visit(self->data, piece);
}

static void offer_piece(void *data, uint32_t index)
{
    const search *self = data;
    const lum_convex piece = lum_convex_transform(&self->geometry->pieces[index], &self->pose);
    offer(data, &piece);
}

/* Scaling may have left it with no area. */
static void offer_triangle(void *data, uint32_t index)
{
    const search *self = data;
    const lum_triangle_mesh *mesh = self->geometry->mesh;
    lum_convex triangle = { .kind = LUM_CONVEX_TRIANGLE };
    for (int i = 0; i < 3; i++)
        triangle.corners[i] = lum_mat34_point(&self->pose, lum_vec3a_from(mesh->points[mesh->triangles[index][i]]));
    const lum_vec3a area =
        lum_cross(triangle.corners[1] - triangle.corners[0], triangle.corners[2] - triangle.corners[0]);
    triangle.normal = lum_normalize(area);
    if (lum_dot(area, area) > 1e-20f)
        offer(data, &triangle);
}

void lum_geometry_visit(const lum_geometry *geometry, const lum_mat34 *pose, const lum_aabb_cast *cast,
                        const float *limit, lum_piece_visitor *visit, void *data)
{
    search self = { geometry, *pose, cast, limit, visit, data };
    if (geometry->piece_count == 1) {
        offer_piece(&self, 0);
        return;
    }
    if (geometry->grid) {
        lum_solid_grid_visit(geometry->grid, pose, cast, limit, offer, &self);
        return;
    }
    if (geometry->mesh)
        self.pose = lum_mat34_combine(pose, &geometry->mesh_pose);
    const lum_mat34 inverse = lum_mat34_inverse(&self.pose);
    const lum_aabb_cast local =
        lum_aabb_cast_make(lum_mat34_vector(&inverse, cast->from - self.pose.origin),
                           lum_mat34_vector(&inverse, cast->way), lum_mat34_extent(&inverse, cast->half));
    if (geometry->mesh)
        lum_bvh_cast(&geometry->mesh->bvh, &local, limit, offer_triangle, &self);
    else
        lum_bvh_cast(&geometry->bvh, &local, limit, offer_piece, &self);
}
