/* Lists the faces of the colliders around a tile, in the order of their handles, which no history can change.
 *
 * Faces are moved to the tile's corner and clipped to its border. So the tiles of a wide floor have the same input,
 * bit for bit, and are built once. */
#include "navigation/tile_geometry.h"

#include "collision/prism.h"

#include <stdlib.h>

enum {
    MAX_CLIPPED = 8, /* corners of a quadrilateral that four sides have cut */
    LEAST_RINGS = 4, /* from the equator of a sphere to a pole */
    MOST_RINGS = 16,
};

static const char what[] = "the triangles of a navigation mesh";

typedef struct face {
    lum_vec3a corners[2 * MAX_CLIPPED]; /* rounding can leave one concave, and so cut twice by a side */
    int count;
} face;

typedef struct gathering {
    lum_tile_geometry *geometry;
    const lum_tile_settings *settings;
    lum_vec3a origin;
    uint32_t solid, solid_count;
    float lowest, lowest_walkable;
    bool failed;
} gathering;

lum_aabb lum_tile_bounds(const lum_voxel_grid *grid, int32_t x, int32_t z, int32_t count)
{
    const lum_vec3a first = { (float)x, 0, (float)z };
    lum_aabb bounds = { (first * (float)LUM_TILE_CELLS - (float)grid->border) * grid->cell_size,
                        ((first + (float)count) * (float)LUM_TILE_CELLS + (float)grid->border) * grid->cell_size };
    bounds.min[1] = -1e7f, bounds.max[1] = 1e7f;
    return bounds;
}

/* Keeps the part whose coordinate, times `sign`, is at least that of `limit`. */
static void clip(face *polygon, int axis, float limit, float sign)
{
    const face whole = *polygon;
    polygon->count = 0;
    for (int i = 0, last = whole.count - 1; i < whole.count && polygon->count < 2 * MAX_CLIPPED - 1; last = i++) {
        const lum_vec3a from = whole.corners[last], to = whole.corners[i];
        const float from_depth = (from[axis] - limit) * sign, to_depth = (to[axis] - limit) * sign;
        if ((from_depth < 0) != (to_depth < 0)) {
            lum_vec3a cut = from + (to - from) * (from_depth / (from_depth - to_depth));
            cut[axis] = limit;
            polygon->corners[polygon->count++] = cut;
        }
        if (to_depth >= 0)
            polygon->corners[polygon->count++] = to;
    }
}

static void add_fan(gathering *self, const face *polygon, bool is_walkable)
{
    for (int i = 2; i < polygon->count; i++) {
        const lum_tile_triangle triangle = { { lum_vec3_from(polygon->corners[0]),
                                               lum_vec3_from(polygon->corners[i - 1]),
                                               lum_vec3_from(polygon->corners[i]) },
                                             is_walkable,
                                             self->solid };
        const float lowest = lum_min(triangle.corners[0].y, lum_min(triangle.corners[1].y, triangle.corners[2].y));
        self->lowest = lum_min(self->lowest, lowest);
        if (is_walkable)
            self->lowest_walkable = lum_min(self->lowest_walkable, lowest);
        self->failed |= !lum_vector_append(&self->geometry->triangles, &triangle, sizeof triangle, what);
    }
}

/* Of three or four corners. `upness` is the Y of its normal. */
static void add_face(gathering *self, const lum_vec3a *corners, int count, float upness)
{
    const lum_aabb square = lum_tile_bounds(&self->settings->grid, 0, 0, 1);
    lum_aabb bounds = lum_aabb_empty();
    face polygon;
    polygon.count = count;
    for (int i = 0; i < count; i++)
        bounds = lum_aabb_with_point(bounds, polygon.corners[i] = corners[i] - self->origin);
    if (!lum_aabb_overlaps(square, bounds))
        return;
    for (int axis = 0; axis <= 2 && !lum_aabb_contains(square, bounds); axis += 2) {
        clip(&polygon, axis, square.min[axis], 1);
        clip(&polygon, axis, square.max[axis], -1);
    }
    add_fan(self, &polygon, upness >= self->settings->least_upness);
}

static void add_box(gathering *self, const lum_convex *box)
{
    for (int side = 0; side < 6; side++) {
        const int axis = side / 2;
        const float sign = side % 2 ? -1 : 1;
        lum_vec3a corners[4];
        for (int i = 0; i < 4; i++) {
            lum_vec3a corner = box->half;
            corner[axis] *= sign;
            corner[(axis + 1) % 3] *= i < 2 ? 1 : -1;
            corner[(axis + 2) % 3] *= i == 0 || i == 3 ? 1 : -1;
            corners[i] = lum_mat34_point(&box->pose, corner);
        }
        add_face(self, corners, 4, box->pose.axes[axis][1] * sign);
    }
}

static void add_hull(gathering *self, const lum_convex *convex)
{
    const lum_hull *hull = convex->hull;
    for (const lum_hull_face *side = hull->faces; side < hull->faces + hull->face_count; side++) {
        const uint32_t *indices = hull->corners + side->first;
        for (uint32_t i = 2; i < side->count; i++) {
            const lum_vec3a corners[] = { lum_mat34_point(&convex->pose, hull->vertices[indices[0]]),
                                          lum_mat34_point(&convex->pose, hull->vertices[indices[i - 1]]),
                                          lum_mat34_point(&convex->pose, hull->vertices[indices[i]]) };
            add_face(self, corners, 3, lum_mat34_vector(&convex->pose, side->normal)[1]);
        }
    }
}

static void add_prism(gathering *self, const lum_convex *prism)
{
    lum_slab slabs[LUM_PRISM_SLABS];
    const int count = lum_prism_slabs(prism, slabs);
    for (int i = 0; i < 2 * count; i++) {
        lum_face side;
        lum_prism_face(prism, i % 2 ? -slabs[i / 2].normal : slabs[i / 2].normal, &side);
        for (uint32_t j = 2; j < side.count; j++)
            add_face(self, (const lum_vec3a[]){ side.vertices[0], side.vertices[j - 1], side.vertices[j] }, 3,
                     side.normal[1]);
    }
}

/* Rings count from the top. The equator is two of them, with the shaft between. */
static lum_vec3a capsule_point(const lum_convex *capsule, int rings, int ring, int meridian)
{
    const float step = LUM_PI / 2 / (float)rings, polar = step * (float)(ring > rings ? ring - 1 : ring);
    const float azimuth = step * (float)(meridian % (4 * rings)), across = lum_sin(polar);
    lum_vec3a point = (lum_vec3a){ across * lum_cos(azimuth), lum_cos(polar), across * lum_sin(azimuth) };
    point *= capsule->radius;
    point[1] += ring > rings ? -capsule->half[1] : capsule->half[1];
    return lum_mat34_point(&capsule->pose, point);
}

/* With faces that stay within a third of a cell of its surface, unless it is huge. */
static void add_capsule(gathering *self, const lum_convex *capsule)
{
    const float wanted = ceilf(sqrtf(capsule->radius / self->settings->grid.cell_size));
    const int rings = (int)lum_clamp(wanted, LEAST_RINGS, MOST_RINGS);
    for (int ring = 0; ring <= 2 * rings; ring++) {
        lum_vec3a corners[4] = {
            [1] = capsule_point(capsule, rings, ring, 0), [2] = capsule_point(capsule, rings, ring + 1, 0)
        };
        for (int meridian = 1; meridian <= 4 * rings; meridian++) {
            corners[0] = corners[1], corners[1] = capsule_point(capsule, rings, ring, meridian);
            corners[3] = corners[2], corners[2] = capsule_point(capsule, rings, ring + 1, meridian);
            add_face(self, corners, 4, lum_normalize(lum_cross(corners[2] - corners[0], corners[3] - corners[1]))[1]);
        }
    }
}

static void add_piece(void *data, const lum_convex *piece)
{
    gathering *self = data;
    const size_t length = self->geometry->triangles.length;
    self->solid = piece->kind == LUM_CONVEX_TRIANGLE ? 0 : self->solid_count + 1;
    if (piece->kind == LUM_CONVEX_TRIANGLE)
        add_face(self, piece->corners, 3, fabsf(piece->normal[1]));
    else if (piece->kind == LUM_CONVEX_BOX)
        add_box(self, piece);
    else if (piece->kind == LUM_CONVEX_HULL)
        add_hull(self, piece);
    else if (piece->kind == LUM_CONVEX_PRISM)
        add_prism(self, piece);
    else
        add_capsule(self, piece);
    self->solid_count += self->solid && self->geometry->triangles.length > length;
}

static void add_proxy(void *data, void *proxy)
{
    gathering *self = data;
    self->failed |= !lum_vector_append(&self->geometry->proxies, &proxy, sizeof proxy, what);
}

static int compare_handles(const void *a, const void *b)
{
    const uint64_t first = (*(lum_proxy *const *)a)->entity.id, second = (*(lum_proxy *const *)b)->entity.id;
    return (first > second) - (first < second);
}

/* The box is cut to the collider's height, since it is turned into the collider's axes, where that would widen it. */
static void add_collider(gathering *self, const lum_proxy *proxy, lum_aabb bounds)
{
    if (!lum_aabb_overlaps(bounds, proxy->placement.box))
        return;
    bounds.min[1] = proxy->placement.box.min[1], bounds.max[1] = proxy->placement.box.max[1];
    const lum_aabb_cast cast = lum_aabb_cast_at_rest(bounds);
    lum_geometry_visit(lum_proxy_geometry(proxy), &proxy->placement.frame, &cast, &(float){ 1 }, add_piece, self);
}

/* The voxels of all tiles line up. They lie a little above round heights, since a floor is rounded up to the next. */
static float bottom_of(const gathering *self)
{
    const float step = self->settings->grid.cell_height;
    const float lowest = lum_max(self->lowest, self->lowest_walkable - step * LUM_TILE_LEVELS / 4);
    return (floorf(lowest / step) - 2 + 1.0f / 16) * step;
}

lum_status lum_tile_gather(lum_tile_geometry *geometry, const lum_proxy_store *proxies,
                           const lum_tile_settings *settings, int32_t x, int32_t z, lum_tile_input *input)
{
    const lum_aabb bounds = lum_tile_bounds(&settings->grid, x, z, 1);
    const lum_vec3a origin = (lum_vec3a){ (float)x, 0, (float)z } * (float)LUM_TILE_CELLS * settings->grid.cell_size;
    gathering self = { geometry, settings, origin, .lowest = INFINITY, .lowest_walkable = INFINITY };
    geometry->proxies.length = geometry->triangles.length = 0;
    lum_tree_query(&proxies->trees[LUM_SET_STATIC], bounds, (lum_layer_filter){ UINT32_MAX, settings->mask }, add_proxy,
                   &self);
    const size_t count = LUM_ITEM_COUNT(&geometry->proxies, void *);
    if (count)
        qsort(geometry->proxies.bytes, count, sizeof(void *), compare_handles);
    for (size_t i = 0; i < count; i++)
        add_collider(&self, LUM_ITEMS(&geometry->proxies, void *)[i], bounds);

    *input = (lum_tile_input){ .grid = settings->grid };
    if (self.lowest_walkable < INFINITY)
        *input = (lum_tile_input){ settings->grid, bottom_of(&self), LUM_ITEMS(&geometry->triangles, lum_tile_triangle),
                                   LUM_ITEM_COUNT(&geometry->triangles, lum_tile_triangle) };
    return self.failed ? lum_error_status() : LUM_OK;
}

void lum_tile_geometry_free(lum_tile_geometry *geometry)
{
    lum_vector_free(&geometry->proxies);
    lum_vector_free(&geometry->triangles);
}
