/* Packs a mesh as the vertex shader reads it, and sends it to the GPU. */
#include "render/mesh_upload.h"

enum {
    STORAGE_ALIGNMENT = 256,
    LARGEST_STORAGE = 1 << 27, /* that every device can bind */
};

uint32_t lum_morph_stride_of(const lum_mesh_data *mesh)
{
    uint32_t stride = 1;
    for (uint32_t i = 0; i < mesh->target_count; i++)
        stride = LUM_MAX(stride, mesh->targets[i].tangents ? 3U : 1U + (mesh->targets[i].normals != NULL));
    return stride;
}

static uint16_t to_16_bits(float value)
{
    return (uint16_t)(fminf(fmaxf(value, 0), 1) * UINT16_MAX + 0.5f);
}

static lum_gpu_mesh_vertex vertex_of(const lum_mesh_data *mesh, uint32_t i)
{
    const lum_vec4 color = mesh->colors ? mesh->colors[i] : (lum_vec4){ 1, 1, 1, 1 };
    const lum_vec2 uv = mesh->uvs ? mesh->uvs[i] : (lum_vec2){ 0, 0 };
    return (
        lum_gpu_mesh_vertex){ mesh->positions[i],
                              mesh->normals[i],
                              { uv, mesh->second_uvs ? mesh->second_uvs[i] : uv },
                              mesh->tangents ? mesh->tangents[i] : (lum_vec4){ 0, 0, 0, 0 },
                              { to_16_bits(color.x), to_16_bits(color.y), to_16_bits(color.z), to_16_bits(color.w) } };
}

static lum_gpu_influence influence_of(const lum_influence *influence)
{
    lum_gpu_influence packed;
    for (int i = 0; i < 4; i++) {
        packed.joints[i] = influence->joints[i];
        packed.weights[i] = to_16_bits(influence->weights[i]);
    }
    return packed;
}

static void write_morph_targets(lum_vec3 *to, const lum_mesh_data *mesh)
{
    const uint32_t stride = lum_morph_stride_of(mesh);
    for (uint32_t target = 0; target < mesh->target_count; target++) {
        const lum_morph_target_data *own = &mesh->targets[target];
        const lum_vec3 *const attributes[] = { own->positions, own->normals, own->tangents };
        for (uint32_t i = 0; i < mesh->vertex_count; i++)
            for (uint32_t k = 0; k < stride; k++)
                *to++ = attributes[k] ? attributes[k][i] : (lum_vec3){ 0, 0, 0 };
    }
}

static void pack(char *bytes, const lum_mesh_data *mesh, const lum_uploaded_mesh *layout)
{
    lum_gpu_mesh_vertex *vertices = (void *)bytes;
    lum_gpu_influence *influences = (void *)(bytes + layout->influence_offset);
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        vertices[i] = vertex_of(mesh, i);
    for (uint32_t i = 0; mesh->influences && i < mesh->vertex_count; i++)
        influences[i] = influence_of(&mesh->influences[i]);
    memcpy(bytes + layout->index_offset, mesh->indices, layout->index_count * sizeof *mesh->indices);
    write_morph_targets((void *)(bytes + layout->morph_offset), mesh);
}

lum_status lum_mesh_upload(const lum_gpu_driver *driver, lum_gpu *gpu, const lum_mesh_data *mesh,
                           lum_uploaded_mesh *uploaded)
{
    const size_t vertices_size = mesh->vertex_count * sizeof(lum_gpu_mesh_vertex);
    const size_t index_offset = vertices_size + (mesh->influences ? mesh->vertex_count * sizeof(lum_gpu_influence) : 0);
    const size_t index_end = index_offset + lum_index_count_of(mesh) * sizeof(uint32_t);
    const size_t morph_offset = mesh->target_count ? lum_align_up(index_end, STORAGE_ALIGNMENT) : 0;
    const size_t morph_size = sizeof(lum_vec3) * lum_morph_stride_of(mesh) * mesh->vertex_count * mesh->target_count;
    if (morph_size > LARGEST_STORAGE)
        return lum_fail(LUM_ERROR_LIMIT, "the %zu bytes of a mesh's morph targets are past the limit of 128 MiB",
                        morph_size);
    const lum_gpu_span staged = driver->reserve(gpu, morph_offset ? morph_offset + morph_size : index_end);
    *uploaded = (lum_uploaded_mesh){ staged.buffer ? driver->make_buffer(gpu, staged.size, false) : NULL,
                                     mesh->influences ? vertices_size : 0,
                                     index_offset,
                                     morph_offset,
                                     lum_index_count_of(mesh),
                                     mesh->point_count  ? LUM_TOPOLOGY_POINTS
                                     : mesh->line_count ? LUM_TOPOLOGY_LINES
                                                        : LUM_TOPOLOGY_TRIANGLES };
    if (!staged.buffer || !uploaded->buffer)
        return lum_error_status();
    pack(lum_gpu_span_memory(staged), mesh, uploaded);
    driver->write_buffer(gpu, uploaded->buffer, 0, staged);
    return LUM_OK;
}
