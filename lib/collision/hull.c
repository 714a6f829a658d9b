/* Turns the driver's hull into faces and mass properties.
 *
 * Rounding cuts a flat side of a model into several faces, on any one of which a body would wobble. So neighbours that
 * are nearly coplanar are merged. */
#include "collision/hull.h"

#include "base/compiler.h"
#include "base/memory.h"

#include <stdlib.h>

static const char what[] = "a convex hull";

/* A face joins another if it is this close to its plane, as a fraction of the hull's volume over the square of its
 * size: about a thousandth of a cube's side, and less for what is thin. */
static const float coplanar_fraction = 0.005f;

typedef struct builder {
    lum_hull *hull;
    const lum_half_edge *edges;
    uint32_t edge_count, corner_count;
    uint32_t *group_of; /* by edge: the merged face that it is in, from 1 */
    uint32_t *members;  /* the edges of the latest group */
    float tolerance;
    bool is_clockwise;
} builder;

/* The normal of the face that `edge` is on, times twice its area. */
static lum_vec3a area_vector(const builder *self, uint32_t edge)
{
    const lum_half_edge *edges = self->edges;
    const lum_vec3a *vertices = self->hull->vertices, apex = vertices[edges[edge].vertex];
    lum_vec3a sum = { 0 };
    for (uint32_t at = edges[edge].next; edges[at].next != edge; at = edges[at].next)
        sum += lum_cross(vertices[edges[at].vertex] - apex, vertices[edges[edges[at].next].vertex] - apex);
    return self->is_clockwise ? -sum : sum;
}

/* Sums over tetrahedra that share the origin. It leaves every edge marked. */
static void integrate(builder *self, uint32_t mark)
{
    lum_hull *hull = self->hull;
    const lum_half_edge *edges = self->edges;
    lum_vec3a first = { 0 }, second = { 0 };
    float volume = 0;
    for (uint32_t edge = 0; edge < self->edge_count; edge++) {
        if (self->group_of[edge] == mark)
            continue;
        const lum_vec3a a = hull->vertices[edges[edge].vertex];
        for (uint32_t at = edge; self->group_of[at] != mark; at = edges[at].next) {
            const lum_vec3a b = hull->vertices[edges[at].vertex], c = hull->vertices[edges[edges[at].next].vertex];
            const float part = lum_dot(a, lum_cross(b - a, c - a)) / 6;
            volume += part;
            first += (a + b + c) * (part / 4);
            second += (a * (a + b + c) + b * (b + c) + c * c) * (part / 10);
            self->group_of[at] = mark;
        }
    }
    self->is_clockwise = volume < 0;
    hull->volume = fabsf(volume);
    hull->second_moments = second / volume;
    hull->centroid += first / volume;
    for (uint32_t i = 0; i < hull->vertex_count; i++)
        hull->vertices[i] -= first / volume;
}

static uint32_t add_to_group(builder *self, uint32_t edge, uint32_t count)
{
    for (; !self->group_of[edge]; edge = self->edges[edge].next) {
        self->group_of[edge] = self->hull->face_count + 1;
        self->members[count++] = edge;
    }
    return count;
}

static bool is_boundary(const builder *self, uint32_t edge)
{
    return self->group_of[self->edges[edge].twin] != self->group_of[edge];
}

static void trace_boundary(builder *self, lum_hull_face *face, uint32_t start)
{
    const lum_half_edge *edges = self->edges;
    uint32_t count = 0, edge = start;
    do {
        self->members[count++] = edges[edge].vertex;
        for (edge = edges[edge].next; !is_boundary(self, edge);)
            edge = edges[edges[edge].twin].next;
    } while (edge != start);
    face->first = self->corner_count;
    face->count = LUM_MIN(count, LUM_MAX_FACE_VERTICES);
    for (uint32_t i = 0; i < face->count; i++) {
        const uint32_t place = (uint32_t)((uint64_t)i * count / face->count);
        const uint32_t vertex = self->members[self->is_clockwise ? count - 1 - place : place];
        self->hull->corners[self->corner_count++] = vertex;
        face->distance = lum_max(face->distance, lum_dot(self->hull->vertices[vertex], face->normal));
    }
}

static bool is_in_plane(const builder *self, uint32_t edge, lum_vec3a origin, lum_vec3a normal)
{
    uint32_t at = edge;
    do {
        if (fabsf(lum_dot(self->hull->vertices[self->edges[at].vertex] - origin, normal)) > self->tolerance)
            return false;
    } while ((at = self->edges[at].next) != edge);
    return lum_dot(area_vector(self, edge), normal) >= 0;
}

/* A flood fill from the face of `seed`. */
static void add_face(builder *self, uint32_t seed)
{
    lum_vec3a area = area_vector(self, seed);
    const lum_vec3a normal = lum_normalize(area);
    uint32_t count = add_to_group(self, seed, 0), boundary = seed;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t twin = self->edges[self->members[i]].twin;
        if (!self->group_of[twin] && is_in_plane(self, twin, self->hull->vertices[self->edges[seed].vertex], normal)) {
            area += area_vector(self, twin);
            count = add_to_group(self, twin, count);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        boundary = is_boundary(self, self->members[i]) ? self->members[i] : boundary;
    lum_hull_face *face = &self->hull->faces[self->hull->face_count++];
    face->normal = lum_normalize(area);
    trace_boundary(self, face, boundary);
    if (lum_dot(area, area) > 0)
        self->hull->inner_radius = lum_min(self->hull->inner_radius, face->distance);
}

/* The second integration is about the centroid that the first has found. */
static lum_status build(builder *self, const lum_half_edge_mesh *mesh)
{
    lum_hull *hull = self->hull;
    hull->vertex_count = mesh->vertex_count;
    hull->centroid = lum_vec3a_from(mesh->vertices[0]);
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        hull->vertices[i] = lum_vec3a_from(mesh->vertices[i]) - hull->centroid;
    integrate(self, 1);
    if (!(hull->volume > 0))
        return LUM_ERROR_INVALID;
    integrate(self, 0);
    for (uint32_t i = 0; i < hull->vertex_count; i++)
        hull->half = lum_floats_max(hull->half, lum_floats_abs(hull->vertices[i]));
    hull->inner_radius = INFINITY;
    const float size = 2 * lum_length(hull->half);
    self->tolerance = coplanar_fraction * hull->volume / (size * size);

    /* A sliver's normal is mostly rounding, so those come last, when most have joined a neighbour. */
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t edge = 0; edge < self->edge_count; edge++)
            if (!self->group_of[edge] && (pass || lum_length(area_vector(self, edge)) > 10 * self->tolerance * size))
                add_face(self, edge);
    return hull->inner_radius > 1e-5f ? LUM_OK : LUM_ERROR_INVALID;
}

static lum_status fill(lum_hull *hull, const lum_half_edge_mesh *mesh)
{
    builder self = { .hull = hull, .edges = mesh->edges, .edge_count = mesh->edge_count };
    lum_status status = LUM_ERROR_NO_MEMORY;
    if (mesh->vertex_count < 4)
        status = LUM_ERROR_INVALID;
    else if ((hull->vertices = lum_allocate(mesh->vertex_count, sizeof *hull->vertices, what)) &&
             (hull->faces = lum_allocate(mesh->edge_count / 2, sizeof *hull->faces, what)) &&
             (hull->corners = lum_allocate(mesh->edge_count, sizeof *hull->corners, what)) &&
             (self.group_of = lum_allocate(mesh->edge_count, sizeof *self.group_of, what)) &&
             (self.members = lum_allocate(mesh->edge_count, sizeof *self.members, what)))
        status = build(&self, mesh);
    free(self.group_of);
    free(self.members);
    return status == LUM_ERROR_INVALID ? lum_fail(status, "its hull is flat") : status;
}

lum_hull *lum_hull_create(const lum_collision_driver *driver, const lum_vec3 *points, uint32_t count)
{
    lum_half_edge_mesh mesh = { 0 };
    lum_hull *hull = lum_allocate(1, sizeof *hull, what);
    if (hull && (driver->convex_hull(points, count, &mesh) != LUM_OK || fill(hull, &mesh) != LUM_OK)) {
        lum_hull_destroy(hull);
        hull = NULL;
    }
    free(mesh.vertices);
    free(mesh.edges);
    return hull;
}

void lum_hull_destroy(lum_hull *hull)
{
    if (!hull)
        return;
    free(hull->vertices);
    free(hull->faces);
    free(hull->corners);
    free(hull);
}
