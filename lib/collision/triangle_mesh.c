/* Flattens a model's nodes into one list of triangles. */
#include "collision/triangle_mesh.h"

#include "base/memory.h"
#include "scene/rest_pose.h"

#include <stdlib.h>

static const char what[] = "a model's collision mesh";

/* A triangle with no area has no normal, and is left out. */
static void add_mesh(lum_triangle_mesh *mesh, const lum_model_data *model, const lum_affine *places, uint32_t node,
                     const lum_mesh_data *source)
{
    lum_vec3 *points = mesh->points + mesh->point_count;
    for (uint32_t i = 0; i < source->vertex_count; i++) {
        points[i] = lum_vertex_at_rest(model, places, node, source, i);
        if (!(lum_vec3_dot(points[i], points[i]) < 1e24f))
            mesh->flaw = "has a vertex that is too far away, or is not a number";
    }
    for (size_t i = 0; i < source->triangle_count; i++) {
        const uint32_t *corners = source->indices + 3 * i;
        const lum_vec3 area = lum_vec3_cross(lum_vec3_subtract(points[corners[1]], points[corners[0]]),
                                             lum_vec3_subtract(points[corners[2]], points[corners[0]]));
        for (int j = 0; j < 3; j++)
            mesh->triangles[mesh->triangle_count][j] = mesh->point_count + corners[j];
        mesh->triangle_count += lum_vec3_dot(area, area) > 0;
    }
    mesh->point_count += source->vertex_count;
}

static lum_status flatten(lum_triangle_mesh *mesh, const lum_model_data *model)
{
    uint64_t point_count = 0, triangle_count = 0;
    for (const lum_node_data *node = model->nodes; node && node < model->nodes + model->node_count; node++) {
        for (uint32_t i = 0; i < node->mesh_count; i++) {
            point_count += model->meshes[node->first_mesh + i].vertex_count;
            triangle_count += model->meshes[node->first_mesh + i].triangle_count;
        }
    }
    if (triangle_count > LUM_MAX_COLLISION_TRIANGLES || point_count > UINT64_C(3) * LUM_MAX_COLLISION_TRIANGLES)
        mesh->flaw = "has more than 2097152 triangles, or three times as many vertices, which is the limit";
    if (mesh->flaw || !triangle_count)
        return LUM_OK;
    lum_affine *places = lum_allocate(model->node_count, sizeof *places, what);
    const bool has_room = places && (mesh->points = lum_allocate(point_count, sizeof *mesh->points, what)) &&
                          (mesh->triangles = lum_allocate(triangle_count, sizeof *mesh->triangles, what));
    if (has_room)
        lum_nodes_place(model, NULL, places);
    for (uint32_t node = 0; has_room && node < model->node_count; node++) {
        const lum_mesh_data *sources = model->meshes + model->nodes[node].first_mesh;
        for (uint32_t i = 0; i < model->nodes[node].mesh_count; i++)
            if (sources[i].triangle_count)
                add_mesh(mesh, model, places, node, &sources[i]);
    }
    free(places);
    return has_room ? LUM_OK : LUM_ERROR_NO_MEMORY;
}

static lum_aabb bounds_of(const void *data, uint32_t triangle)
{
    const lum_triangle_mesh *mesh = data;
    lum_aabb bounds = lum_aabb_empty();
    for (int i = 0; i < 3; i++)
        bounds = lum_aabb_with_point(bounds, lum_vec3a_from(mesh->points[mesh->triangles[triangle][i]]));
    return bounds;
}

lum_triangle_mesh *lum_triangle_mesh_create(const lum_model_data *model)
{
    lum_triangle_mesh *mesh = lum_allocate(1, sizeof *mesh, what);
    if (mesh && flatten(mesh, model) == LUM_OK) {
        if (!mesh->flaw && !mesh->triangle_count)
            mesh->flaw = "has no triangle with any area";
        if (mesh->flaw || lum_bvh_build(&mesh->bvh, mesh->triangle_count, bounds_of, mesh) == LUM_OK)
            return mesh;
    }
    lum_triangle_mesh_destroy(mesh);
    return NULL;
}

void lum_triangle_mesh_destroy(lum_triangle_mesh *mesh)
{
    if (!mesh)
        return;
    lum_bvh_free(&mesh->bvh);
    free(mesh->points);
    free(mesh->triangles);
    free(mesh);
}
