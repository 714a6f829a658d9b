/* A mesh in the GPU's memory. For the render queue, between the driver's `begin` and `submit`. */
#pragma once

#include "render/shader_data.h"

typedef struct lum_uploaded_mesh {
    lum_gpu_buffer *buffer;  /* the vertices, any influences, the indices, and any morph targets */
    size_t influence_offset; /* without any it is 0, and the shader ignores what it finds there */
    size_t index_offset;
    size_t morph_offset; /* or 0 */
    uint32_t index_count;
    lum_topology topology;
} lum_uploaded_mesh;

lum_status lum_mesh_upload(const lum_gpu_driver *driver, lum_gpu *gpu, const lum_mesh_data *mesh,
                           lum_uploaded_mesh *uploaded);

/* How many vectors each morph target has for a vertex: its position, and then its normal and tangent if any has. */
uint32_t lum_morph_stride_of(const lum_mesh_data *mesh);

static inline uint32_t lum_index_count_of(const lum_mesh_data *mesh)
{
    return 3 * mesh->triangle_count + 2 * mesh->line_count + mesh->point_count;
}
