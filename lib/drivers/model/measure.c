/* Measures a model at rest: how many triangles its nodes draw, and their bounds. */
#include "drivers/model/geometry.h"
#include "scene/rest_pose.h"

enum {
    MAX_DEFORMATIONS = 1 << 27
};

typedef struct measuring {
    lum_model_decoder *decoder;
    lum_affine *places;
    bool has_bounds;
} measuring;

static void add_point(measuring *work, lum_vec3 point)
{
    lum_bounds *box = &work->decoder->model->bounds;
    point = (lum_vec3){ lum_finite(point.x, 0), lum_finite(point.y, 0), lum_finite(point.z, 0) };
    *box = work->has_bounds ? lum_bounds_with(*box, point) : (lum_bounds){ point, point };
    work->has_bounds = true;
}

static void add_box(measuring *work, const lum_affine *place, lum_bounds box)
{
    const lum_vec3 ends[2] = { box.min, box.max };
    for (int corner = 0; corner < 8; corner++)
        add_point(work, lum_affine_point(
                            place, lum_vec3_make(ends[corner & 1].x, ends[corner >> 1 & 1].y, ends[corner >> 2].z)));
}

static bool add_vertices(measuring *work, uint32_t node, const lum_mesh_data *mesh)
{
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        add_point(work, lum_vertex_at_rest(work->decoder->model, work->places, node, mesh, i));
        if (!lum_decoder_proceeds_at(work->decoder, i))
            return false;
    }
    return true;
}

/* Nodes may share meshes, so the limits on those do not bound this work. */
static bool check_cost(lum_model_decoder *decoder)
{
    const lum_model_data *model = decoder->model;
    uint64_t drawn = 0, deformations = 0;
    for (uint32_t i = 0; i < model->node_count; i++)
        drawn += model->nodes[i].mesh_count;
    if (!lum_decoder_within(decoder, drawn, LUM_MAX_DRAWN_MESHES, "meshes, counting each for every node that draws it"))
        return false;
    for (const lum_node_data *node = model->nodes; node < model->nodes + model->node_count; node++) {
        const uint64_t each = lum_node_is_deformed(model, node) ? 1 + (uint64_t)node->weight_count : 0;
        for (uint32_t i = 0; each && i < node->mesh_count; i++)
            deformations += each * model->meshes[node->first_mesh + i].vertex_count;
    }
    return lum_decoder_within(decoder, deformations, MAX_DEFORMATIONS, "vertices to skin or morph, over all nodes");
}

static bool measure_node(measuring *work, uint32_t index)
{
    lum_model_data *model = work->decoder->model;
    const lum_node_data *node = &model->nodes[index];
    const bool is_deformed = lum_node_is_deformed(model, node);
    for (uint32_t i = 0; i < node->mesh_count; i++) {
        const lum_mesh_data *mesh = &model->meshes[node->first_mesh + i];
        model->triangle_count += mesh->triangle_count;
        if (!is_deformed)
            add_box(work, &work->places[index], mesh->bounds);
        else if (!add_vertices(work, index, mesh))
            return false;
    }
    return lum_decoder_proceeds_at(work->decoder, index);
}

bool lum_model_measure(lum_model_decoder *decoder)
{
    const lum_model_data *model = decoder->model;
    measuring work = { .decoder = decoder };
    if (!check_cost(decoder) || !(work.places = lum_decoder_scratch(decoder, model->node_count, sizeof *work.places)))
        return false;
    lum_nodes_place(model, NULL, work.places);
    for (uint32_t i = 0; i < model->node_count; i++)
        if (!measure_node(&work, i))
            return false;
    return true;
}
