/* Turns outlines into triangles. */
#include "lathe.h"

#include "glb.h"

#include <lumina/random.h>

#include <assert.h>

enum {
    MAX_VERTICES = 4096
};

static lum_vec3 positions[MAX_VERTICES], normals[MAX_VERTICES], colors[MAX_VERTICES];
static size_t vertex_count;

static float linear(uint32_t byte)
{
    return lum_pow((float)(byte & 255) / 255, 2.2f);
}

static void add_triangle(lum_vec3 a, lum_vec3 b, lum_vec3 c, uint32_t color, float rough)
{
    static lum_random random;
    const lum_vec3 normal = lum_vec3_cross(lum_vec3_subtract(b, a), lum_vec3_subtract(c, a)), corners[] = { a, b, c };
    const lum_vec3 plain = { linear(color >> 16), linear(color >> 8), linear(color) };
    const float shade = 1 - rough * lum_random_float(&random);
    if (lum_vec3_length(normal) < 1e-7f)
        return;
    assert(vertex_count + 3 <= MAX_VERTICES);
    for (int i = 0; i < 3; i++, vertex_count++) {
        positions[vertex_count] = corners[i];
        normals[vertex_count] = lum_vec3_normalize(normal);
        colors[vertex_count] = lum_vec3_scale(plain, shade);
    }
}

static lum_vec3 point_on(const shape *outline, const ring *circle, int side)
{
    const float angle = 2 * LUM_PI * ((float)side + 0.5f) / (float)outline->sides;
    const lum_vec3 point = { circle->radius * lum_sin(angle), circle->y, circle->radius * lum_cos(angle) };
    lum_transform place = lum_transform_at(outline->position);
    place.rotation = lum_quat_turn(place.rotation, lum_vec3_make(1, 0, 0), outline->tilt);
    if (outline->scale.x > 0)
        place.scale = outline->scale;
    return lum_transform_point(&place, point);
}

void add_shape(const shape *outline)
{
    for (const ring *upper = outline->rings; upper->color; upper++) {
        for (int side = 0; side < outline->sides; side++) {
            const lum_vec3 a = point_on(outline, upper, side), b = point_on(outline, upper + 1, side);
            const lum_vec3 c = point_on(outline, upper + 1, side + 1), d = point_on(outline, upper, side + 1);
            add_triangle(a, b, c, upper->color, outline->rough);
            add_triangle(a, c, d, upper->color, outline->rough);
        }
    }
}

void add_ball(lum_vec3 position, lum_vec3 radii, uint32_t color)
{
    shape ball = { .sides = 10, .position = position, .scale = radii };
    for (int i = 0; i <= 6; i++)
        ball.rings[i] = (ring){ lum_sin(LUM_PI * (float)i / 6), lum_cos(LUM_PI * (float)i / 6), i < 6 ? color : 0 };
    add_shape(&ball);
}

int finish_mesh(void)
{
    const int position = glb_accessor(positions, vertex_count, 3), normal = glb_accessor(normals, vertex_count, 3);
    const int color = glb_accessor(colors, vertex_count, 3);
    const int material = glb_add(GLB_MATERIALS, "{'pbrMetallicRoughness':{'metallicFactor':0,'roughnessFactor':0.9}}");
    vertex_count = 0;
    return glb_add(GLB_MESHES, "{'primitives':[{'attributes':{'POSITION':%d,'NORMAL':%d,'COLOR_0':%d},'material':%d}]}",
                   position, normal, color, material);
}
