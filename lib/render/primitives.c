/* The built-in meshes. The round ones are an outline turned about the Y axis. */
#include "render/mesh.h"

#include "base/compiler.h"
#include "base/memory.h"

#include <lumina/scene.h>

#include <stdlib.h>

enum {
    SEGMENTS = 32,
    ARC_STEPS = 8, /* in a quarter of a circle */
    MAX_RINGS = 2 * (ARC_STEPS + 1),
    MAX_VERTICES = MAX_RINGS * (SEGMENTS + 1),
};

typedef struct shape {
    lum_vec3 positions[MAX_VERTICES], normals[MAX_VERTICES];
    lum_vec2 uvs[MAX_VERTICES];
    uint32_t indices[6 * MAX_VERTICES];
    uint32_t vertex_count, index_count;
} shape;

static void add_vertex(shape *made, lum_vec3 position, lum_vec3 normal, float u, float v)
{
    made->positions[made->vertex_count] = position;
    made->normals[made->vertex_count] = normal;
    made->uvs[made->vertex_count++] = (lum_vec2){ u, v };
}

/* Each of the two is a left corner, whose right one follows it. */
static void add_quad(shape *made, uint32_t top, uint32_t bottom)
{
    const uint32_t corners[] = { top, bottom, bottom + 1, top, bottom + 1, top + 1 };
    for (size_t i = 0; i < LUM_COUNT_OF(corners); i++)
        made->indices[made->index_count++] = corners[i];
}

static void add_face(shape *made, lum_vec3 normal, float distance)
{
    const lum_vec3 down = lum_vec3_make(0, normal.y != 0 ? 0 : -1, normal.y), right = lum_vec3_cross(normal, down);
    add_quad(made, made->vertex_count, made->vertex_count + 2);
    for (int corner = 0; corner < 4; corner++) {
        const float u = (float)(corner & 1), v = (float)(corner >> 1);
        const lum_vec3 across = lum_vec3_add_scaled(lum_vec3_scale(right, u - 0.5f), down, v - 0.5f);
        add_vertex(made, lum_vec3_add(lum_vec3_scale(normal, distance), across), normal, u, v);
    }
}

/* `slope` is the angle of the normal above the level. Rings go from the top down. */
static void add_ring(shape *made, float radius, float y, float slope, float v, bool joined)
{
    for (uint32_t i = 0; i <= SEGMENTS; i++) {
        const float u = (float)i / SEGMENTS, x = -sinf(2 * LUM_PI * u), z = -cosf(2 * LUM_PI * u);
        if (joined && i < SEGMENTS)
            add_quad(made, made->vertex_count - SEGMENTS - 1, made->vertex_count);
        add_vertex(made, lum_vec3_make(x * radius, y, z * radius),
                   lum_vec3_make(x * cosf(slope), sinf(slope), z * cosf(slope)), u, v);
    }
}

static void add_capsule(shape *made, float length)
{
    for (int ring = 0; ring < MAX_RINGS; ring++) {
        const bool lower = ring > ARC_STEPS;
        const float slope = LUM_PI / 2 * (1 - (float)(ring - lower) / ARC_STEPS);
        const float y = (sinf(slope) + (lower ? -length : length)) / 2;
        add_ring(made, cosf(slope) / 2, y, slope, length > 0 ? 0.5f - y / (length + 1) : 0.5f - slope / LUM_PI,
                 ring > 0);
    }
}

static void add_frustum(shape *made, float top_radius)
{
    const float slope = atanf(0.5f - top_radius);
    if (top_radius > 0) {
        add_ring(made, 0, 0.5f, LUM_PI / 2, 0, false);
        add_ring(made, top_radius, 0.5f, LUM_PI / 2, 0, true);
    }
    add_ring(made, top_radius, 0.5f, slope, 0, false);
    add_ring(made, 0.5f, -0.5f, slope, 1, true);
    add_ring(made, 0.5f, -0.5f, -LUM_PI / 2, 1, false);
    add_ring(made, 0, -0.5f, -LUM_PI / 2, 1, true);
}

lum_model_data *lum_shape_build(lum_mesh which)
{
    static const lum_vec3 faces[] = { { 1, 0, 0 }, { -1, 0, 0 }, { 0, 1, 0 }, { 0, -1, 0 }, { 0, 0, 1 }, { 0, 0, -1 } };
    shape *made = lum_allocate(1, sizeof *made, "a mesh");
    if (!made)
        return NULL;
    for (size_t i = 0; which.id == LUM_CUBE.id && i < LUM_COUNT_OF(faces); i++)
        add_face(made, faces[i], 0.5f);
    if (which.id == LUM_PLANE.id)
        add_face(made, lum_vec3_make(0, 1, 0), 0);
    else if (which.id == LUM_SPHERE.id || which.id == LUM_CAPSULE.id)
        add_capsule(made, which.id == LUM_CAPSULE.id);
    else if (which.id == LUM_CYLINDER.id || which.id == LUM_CONE.id)
        add_frustum(made, which.id == LUM_CONE.id ? 0 : 0.5f);

    lum_model_data *model = lum_mesh_build(
        LUM_MESH(.vertex_count = made->vertex_count, .triangle_count = made->index_count / 3,
                 .positions = made->positions, .indices = made->indices, .normals = made->normals, .uvs = made->uvs));
    free(made);
    return model;
}
