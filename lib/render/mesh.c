/* Checks a game's mesh, copies it, and works out what it has left out. */
#include "render/mesh.h"

#include "asset/decode.h"
#include "base/memory.h"
#include "render/render_math.h"

#include <stdlib.h>

typedef struct mesh_block {
    lum_model_data model;
    lum_mesh_data mesh;
    lum_material_data material;
    lum_node_data node;
    char arrays[];
} mesh_block;

lum_material_data lum_material_plain(void)
{
    const lum_material_map none = { .texture = LUM_NO_INDEX, .scale = { 1, 1 } };
    return (lum_material_data){ .name = "",
                                .base_color = { 1, 1, 1, 1 },
                                .roughness = 0.8f,
                                .normal_scale = 1,
                                .occlusion_strength = 1,
                                .alpha_cutoff = 0.5f,
                                .base_color_map = none,
                                .emissive_map = none,
                                .metallic_roughness_map = none,
                                .normal_map = none,
                                .occlusion_map = none,
                                .extension_map = none };
}

static lum_status check(const lum_mesh_desc *desc)
{
    if (!desc->positions || !desc->vertex_count || !desc->triangle_count)
        return lum_fail(LUM_ERROR_INVALID, "it needs .positions, a .vertex_count and a .triangle_count");
    if (desc->vertex_count > LUM_MAX_VERTICES || desc->triangle_count > LUM_MAX_TRIANGLES)
        return lum_fail(LUM_ERROR_LIMIT, "the limit is %d vertices, and as many triangles", LUM_MAX_VERTICES);
    for (size_t i = 0; i < 3 * desc->triangle_count; i++)
        if ((desc->indices ? desc->indices[i] : i) >= desc->vertex_count)
            return lum_fail(LUM_ERROR_INVALID, "triangle %zu has a vertex past its %zu", i / 3, desc->vertex_count);
    for (size_t i = 0; i < desc->vertex_count; i++)
        if (!isfinite(lum_vec3_length(desc->positions[i])))
            return lum_fail(LUM_ERROR_INVALID, "the position of vertex %zu is not a number, or is too great", i);
    return LUM_OK;
}

/* Each triangle counts by its area. */
static void average_normals(const lum_mesh_data *mesh, lum_vec3 *normals)
{
    for (const uint32_t *corners = mesh->indices; corners < mesh->indices + 3 * (size_t)mesh->triangle_count;
         corners += 3) {
        const lum_vec3 first = mesh->positions[corners[0]];
        const lum_vec3 normal = lum_vec3_cross(lum_vec3_subtract(mesh->positions[corners[1]], first),
                                               lum_vec3_subtract(mesh->positions[corners[2]], first));
        for (int i = 0; i < 3; i++)
            normals[corners[i]] = lum_vec3_add(normals[corners[i]], normal);
    }
}

static lum_bounds bounds_of(const lum_vec3 *points, size_t count)
{
    lum_bounds bounds = { points[0], points[0] };
    for (const lum_vec3 *point = points; point < points + count; point++) {
        bounds.min =
            lum_vec3_make(fminf(bounds.min.x, point->x), fminf(bounds.min.y, point->y), fminf(bounds.min.z, point->z));
        bounds.max =
            lum_vec3_make(fmaxf(bounds.max.x, point->x), fmaxf(bounds.max.y, point->y), fmaxf(bounds.max.z, point->z));
    }
    return bounds;
}

static void *carve(char **room, const void *source, size_t size)
{
    *room += size;
    return source ? memcpy(*room - size, source, size) : *room - size;
}

static void fill(lum_mesh_data *mesh, const lum_mesh_desc *desc, char *room)
{
    const size_t count = desc->vertex_count;
    uint32_t *indices = carve(&room, desc->indices, 3 * desc->triangle_count * sizeof *indices);
    lum_vec3 *normals = carve(&room, desc->normals, count * sizeof *normals);
    lum_vec4 *colors = desc->colors ? carve(&room, NULL, count * sizeof *colors) : NULL;
    *mesh = (lum_mesh_data){ "",      (uint32_t)count,    (uint32_t)desc->triangle_count,
                             indices, .normals = normals, .colors = colors };
    mesh->positions = carve(&room, desc->positions, count * sizeof(lum_vec3));
    mesh->uvs = desc->uvs ? carve(&room, desc->uvs, count * sizeof(lum_vec2)) : NULL;
    mesh->bounds = bounds_of(mesh->positions, count);

    for (uint32_t i = 0; !desc->indices && i < 3 * desc->triangle_count; i++)
        indices[i] = i;
    if (!desc->normals)
        average_normals(mesh, normals);
    for (size_t i = 0; i < count; i++) {
        normals[i] = lum_vec3_length(normals[i]) > 0 ? lum_vec3_normalize(normals[i]) : lum_vec3_make(0, 1, 0);
        if (colors)
            colors[i] = lum_color_linear(desc->colors[i], 1);
    }
}

lum_model_data *lum_mesh_build(const lum_mesh_desc *desc)
{
    if (check(desc) != LUM_OK)
        return NULL;
    const size_t vertex_size =
        2 * sizeof(lum_vec3) + (desc->uvs ? sizeof(lum_vec2) : 0) + (desc->colors ? sizeof(lum_vec4) : 0);
    mesh_block *block = lum_allocate(
        1, sizeof *block + desc->vertex_count * vertex_size + 3 * desc->triangle_count * sizeof(uint32_t), "a mesh");
    if (!block)
        return NULL;
    fill(&block->mesh, desc, block->arrays);
    block->material = lum_material_plain();
    block->node = (lum_node_data){ "", LUM_TRANSFORM_IDENTITY, LUM_NO_INDEX, .mesh_count = 1, .skin = LUM_NO_INDEX };
    block->model = *LUM_MODEL_DATA(.meshes = &block->mesh, .materials = &block->material, .nodes = &block->node,
                                   .mesh_count = 1, .material_count = 1, .node_count = 1,
                                   .triangle_count = desc->triangle_count, .bounds = block->mesh.bounds);
    return &block->model;
}
