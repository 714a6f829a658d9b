/* Uploads textures, meshes and instances to device memory, by copies at the start of the frame. */
#include "drivers/vulkan/device.h"

#include <string.h>

lum_gpu_texture *make_texture(lum_gpu *gpu, uint32_t width, uint32_t height, lum_texel_format format)
{
    static const VkFormat formats[] = { [LUM_TEXELS_SRGB] = VK_FORMAT_R8G8B8A8_SRGB,
                                        [LUM_TEXELS_LINEAR] = VK_FORMAT_R8G8B8A8_UNORM,
                                        [LUM_TEXELS_COVERAGE] = VK_FORMAT_R8_UNORM };
    const uint32_t levels = format == LUM_TEXELS_COVERAGE ? 1 : 32 - (uint32_t)__builtin_clz(width | height);
    lum_gpu_texture *texture = (lum_gpu_texture *)make_image(
        gpu, sizeof *texture,
        (VkImageCreateInfo){ .format = formats[format],
                             .extent = { width, height, 1 },
                             .mipLevels = levels,
                             .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                      VK_IMAGE_USAGE_TRANSFER_DST_BIT });
    if (texture) {
        texture->width = width;
        texture->height = height;
        texture->levels = levels;
    }
    return texture;
}

static VkOffset3D end_of_level(const lum_gpu_texture *texture, uint32_t level)
{
    return (VkOffset3D){ (int32_t)LUM_MAX(texture->width >> level, 1), (int32_t)LUM_MAX(texture->height >> level, 1),
                         1 };
}

/* Each level is the one before it, halved. An sRGB format makes the blit average light, and not bytes. */
static void make_mipmaps(const lum_gpu *gpu, const lum_gpu_texture *texture)
{
    VkImage image = texture->base.image;
    for (uint32_t level = 0;; level++) {
        image_barrier(gpu, image, VK_IMAGE_ASPECT_COLOR_BIT, level, 1, COPY_TO, COPY_FROM);
        if (level + 1 == texture->levels)
            return;
        const VkImageBlit halving = { .srcSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1 },
                                      .srcOffsets[1] = end_of_level(texture, level),
                                      .dstSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, level + 1, 0, 1 },
                                      .dstOffsets[1] = end_of_level(texture, level + 1) };
        vkCmdBlitImage(gpu->slot->commands, image, COPY_FROM.layout, image, COPY_TO.layout, 1, &halving,
                       VK_FILTER_LINEAR);
    }
}

void write_texture(lum_gpu *gpu, lum_gpu_texture *texture, lum_gpu_span texels, uint32_t first_row, uint32_t rows)
{
    const VkBufferImageCopy copy = { .bufferOffset = texels.offset,
                                     .imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 },
                                     .imageOffset = { 0, (int32_t)first_row, 0 },
                                     .imageExtent = { texture->width, rows, 1 } };
    color_barrier(gpu, texture->base.image, texture->written ? SAMPLED : forgotten(SAMPLED), COPY_TO);
    vkCmdCopyBufferToImage(gpu->slot->commands, buffer_of(texels), texture->base.image, COPY_TO.layout, 1, &copy);
    make_mipmaps(gpu, texture);
    color_barrier(gpu, texture->base.image, COPY_FROM, SAMPLED);
    texture->written = true;
}

static uint16_t to_16_bits(float value)
{
    return (uint16_t)(fminf(fmaxf(value, 0), 1) * UINT16_MAX + 0.5f);
}

static mesh_vertex vertex_of(const lum_mesh_data *mesh, uint32_t i)
{
    const lum_vec4 color = mesh->colors ? mesh->colors[i] : (lum_vec4){ 1, 1, 1, 1 };
    const lum_vec2 uv = mesh->uvs ? mesh->uvs[i] : (lum_vec2){ 0, 0 };
    return (mesh_vertex){ mesh->positions[i],
                          mesh->normals[i],
                          { uv, mesh->second_uvs ? mesh->second_uvs[i] : uv },
                          mesh->tangents ? mesh->tangents[i] : (lum_vec4){ 0, 0, 0, 0 },
                          { to_16_bits(color.x), to_16_bits(color.y), to_16_bits(color.z), to_16_bits(color.w) } };
}

static mesh_influence influence_of(const lum_influence *influence)
{
    mesh_influence packed;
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

lum_gpu_mesh *make_mesh(lum_gpu *gpu, const lum_mesh_data *mesh)
{
    const size_t vertices_size = mesh->vertex_count * sizeof(mesh_vertex);
    const size_t index_offset = vertices_size + (mesh->influences ? mesh->vertex_count * sizeof(mesh_influence) : 0);
    const size_t index_end = index_offset + lum_index_count_of(mesh) * sizeof(uint32_t);
    const size_t morph_offset = mesh->target_count ? lum_align_up(index_end, ALIGNMENT) : 0;
    const size_t morph_size = sizeof(lum_vec3) * lum_morph_stride_of(mesh) * mesh->vertex_count * mesh->target_count;
    if (morph_size > gpu->properties.limits.maxStorageBufferRange) {
        host->fail(LUM_ERROR_LIMIT, "the %zu bytes of a mesh's morph targets are past this GPU's limit of %u",
                   morph_size, gpu->properties.limits.maxStorageBufferRange);
        return NULL;
    }
    const size_t size = morph_offset ? morph_offset + morph_size : index_end;
    const lum_gpu_span staged = reserve(gpu, size);
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                                     VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    lum_gpu_mesh *made = staged.memory ? (lum_gpu_mesh *)make_buffer(gpu, sizeof *made, size, usage, false) : NULL;
    if (!made)
        return NULL;
    made->index_offset = index_offset;
    made->index_count = lum_index_count_of(mesh);
    made->topology = lum_topology_of(mesh);
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        ((mesh_vertex *)staged.memory)[i] = vertex_of(mesh, i);
    made->influence_offset = mesh->influences ? vertices_size : 0;
    for (uint32_t i = 0; mesh->influences && i < mesh->vertex_count; i++)
        ((mesh_influence *)((mesh_vertex *)staged.memory + mesh->vertex_count))[i] = influence_of(&mesh->influences[i]);
    memcpy((char *)staged.memory + index_offset, mesh->indices, index_end - index_offset);
    made->morph_offset = morph_offset;
    write_morph_targets((void *)((char *)staged.memory + morph_offset), mesh);
    vkCmdCopyBuffer(gpu->slot->commands, buffer_of(staged), made->base.buffer, 1,
                    &(VkBufferCopy){ staged.offset, 0, size });
    return made;
}

lum_status make_room(lum_gpu *gpu, size_t instance_count)
{
    discard(gpu, gpu->instances);
    gpu->instances = make_buffer(gpu, sizeof(resource), instance_count * sizeof(lum_gpu_instance),
                                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, false);
    return gpu->instances ? LUM_OK : host->failure();
}

void write_instances(lum_gpu *gpu, size_t first, lum_gpu_span instances, size_t count)
{
    const VkBufferCopy copy = { instances.offset, first * sizeof(lum_gpu_instance), count * sizeof(lum_gpu_instance) };
    vkCmdCopyBuffer(gpu->slot->commands, buffer_of(instances), gpu->instances->buffer, 1, &copy);
}
