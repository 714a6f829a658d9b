/* Opens a glTF primitive: finds its attributes, in accessors or in Draco's data, turns its indices into a plain list of
 * triangles, lines or points, and selects the vertices that those use. */
#include "drivers/model/gltf.h"

static bool decompress(lum_gltf_primitive *primitive)
{
    lum_gltf *gltf = primitive->gltf;
    const json_t *extension = lum_json_extension(primitive->json, lum_gltf_codec_extensions[LUM_CODEC_DRACO]);
    const void *driver = NULL;
    lum_slice bytes;
    if (extension && !lum_gltf_load_driver(gltf, LUM_CODEC_DRACO, &driver))
        return false;
    if (!driver)
        return true;
    if (!lum_gltf_view(gltf, lum_json_index(extension, "bufferView"), &bytes))
        return false;
    primitive->draco = driver;
    primitive->draco_attributes = json_object_get(extension, "attributes");
    if (!(primitive->decompressed = primitive->draco->decode(bytes.bytes, bytes.size, LUM_MAX_TRIANGLES)))
        return lum_decoder_succeeds(gltf->decoder, gltf->decoder->host->failure());
    return lum_decoder_proceeds(gltf->decoder);
}

/* Draco's own counts hold where the accessors' differ, as they do in the files of some exporters. */
static bool open_compressed(const lum_gltf_primitive *primitive, const char *name, uint32_t least_width,
                            lum_accessor *accessor)
{
    const lum_gltf *gltf = primitive->gltf;
    const uint32_t index = lum_json_index(json_object_get(primitive->json, "attributes"), name);
    lum_draco_attribute found;
    if (!lum_decoder_succeeds(gltf->decoder,
                              primitive->draco->attribute(primitive->decompressed,
                                                          lum_json_index(primitive->draco_attributes, name), &found)))
        return false;
    if (found.width < least_width)
        return LUM_DAMAGED(gltf, "a mesh's compressed %s has too few components", name);
    *accessor = (lum_accessor){ found.values,
                                found.width * lum_gltf_type_size(found.type),
                                primitive->decompressed->vertex_count,
                                found.width,
                                (lum_gltf_type)found.type,
                                json_is_true(json_object_get(lum_gltf_item(gltf, "accessors", index), "normalized")) };
    return true;
}

static bool open_attribute(const lum_gltf_primitive *primitive, const char *name, uint32_t least_width,
                           lum_accessor *accessor)
{
    if (lum_json_index(primitive->draco_attributes, name) != LUM_NO_INDEX)
        return open_compressed(primitive, name, least_width, accessor);
    return lum_accessor_open(primitive->gltf, lum_json_index(json_object_get(primitive->json, "attributes"), name),
                             least_width, accessor);
}

bool lum_gltf_has_attribute(const json_t *primitive, const char *name)
{
    return lum_json_index(json_object_get(primitive, "attributes"), name) != LUM_NO_INDEX;
}

bool lum_gltf_attribute(const lum_gltf_primitive *primitive, const char *name, uint32_t least_width,
                        lum_accessor *accessor)
{
    return open_attribute(primitive, name, least_width, accessor) &&
           (!accessor->bytes || accessor->count == primitive->vertex_count ||
            LUM_DAMAGED(primitive->gltf, "a mesh's %s and POSITION differ in length", name));
}

/* Without indices, the accessor stays absent but has the count. */
static bool open_indices(const lum_gltf_primitive *primitive, lum_accessor *indices)
{
    const lum_draco_mesh *decompressed = primitive->decompressed;
    if (decompressed)
        *indices = (lum_accessor){ (const char *)decompressed->indices,
                                   sizeof(uint32_t),
                                   3 * decompressed->triangle_count,
                                   1,
                                   LUM_GLTF_UINT32,
                                   false };
    else if (!lum_accessor_open(primitive->gltf, lum_json_index(primitive->json, "indices"), 1, indices))
        return false;
    if (!indices->bytes && !decompressed)
        indices->count = primitive->vertex_count;
    return indices->type != LUM_GLTF_FLOAT || LUM_DAMAGED(primitive->gltf, "a mesh's indices are floats");
}

static uint32_t corners_of_shape(uint32_t mode)
{
    return mode >= LUM_GLTF_TRIANGLES ? 3 : mode >= LUM_GLTF_LINES ? 2 : 1;
}

/* Spreads a strip, a loop or a fan out into a list. That is done in place, from the back, since no shape's indices lie
 * after those that it gets. */
static void make_list(uint32_t mode, uint32_t *indices, size_t index_count, size_t shape_count)
{
    const size_t corners = corners_of_shape(mode);
    if (mode == LUM_GLTF_POINTS || mode == LUM_GLTF_LINES || mode == LUM_GLTF_TRIANGLES)
        return;
    for (size_t i = shape_count; i--;) {
        uint32_t shape[3] = { indices[mode == LUM_GLTF_TRIANGLE_FAN ? 0 : i], indices[(i + 1) % index_count] };
        if (corners == 3) {
            const bool is_reversed = mode == LUM_GLTF_TRIANGLE_STRIP && i % 2;
            shape[2] = indices[i + 2 - is_reversed];
            shape[1] = indices[i + 1 + is_reversed];
        }
        memcpy(indices + i * corners, shape, corners * sizeof *shape);
    }
}

/* The least and the greatest of at least one index. The blocks have a fixed size, so that compilers vectorize them. */
static void find_range(const uint32_t *indices, size_t count, uint32_t range[2])
{
    enum {
        BLOCK = 256
    };
    uint32_t least = *indices, greatest = *indices;
    for (; count >= BLOCK; count -= BLOCK, indices += BLOCK) {
        for (size_t i = 0; i < BLOCK; i++) {
            least = LUM_MIN(least, indices[i]);
            greatest = LUM_MAX(greatest, indices[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        least = LUM_MIN(least, indices[i]);
        greatest = LUM_MAX(greatest, indices[i]);
    }
    range[0] = least;
    range[1] = greatest;
}

/* Returns how many indices are left. */
static size_t drop_broken_shapes(uint32_t *indices, size_t count, size_t corners, uint32_t vertex_count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i += corners) {
        uint32_t range[2];
        find_range(indices + i, corners, range);
        if (range[1] >= vertex_count)
            continue;
        memmove(indices + kept, indices + i, corners * sizeof *indices);
        kept += corners;
    }
    return kept;
}

/* The mesh gets the range of vertices that its indices span, or a vertex for each index if that is fewer. */
static bool select_vertices(lum_gltf_primitive *primitive, uint32_t *indices, uint32_t count, const uint32_t range[2])
{
    if (!primitive->is_flat && range[1] - range[0] < count) {
        primitive->vertices = (lum_selection){ range[1] - range[0] + 1, range[0], NULL };
        for (size_t i = 0; range[0] && i < count; i++)
            indices[i] -= range[0];
        return true;
    }
    if (!(primitive->corners = lum_decoder_allocate(primitive->gltf->decoder, count, sizeof *indices)))
        return false;
    primitive->vertices = (lum_selection){ count, 0, memcpy(primitive->corners, indices, count * sizeof *indices) };
    for (uint32_t i = 0; i < count; i++)
        indices[i] = i;
    return true;
}

static bool take_shapes(lum_gltf_primitive *primitive, uint32_t *indices, uint32_t count, uint32_t corners)
{
    lum_mesh_data *mesh = primitive->mesh;
    uint32_t range[2];
    find_range(indices, count, range);
    if (range[1] >= primitive->vertex_count) {
        if (!LUM_WARN(primitive->gltf->decoder, "mesh \"%s\" has the index %u but only %u vertices", mesh->name,
                      range[1], primitive->vertex_count))
            return false;
        if (!(count = (uint32_t)drop_broken_shapes(indices, count, corners, primitive->vertex_count)))
            return true;
        find_range(indices, count, range);
    }
    primitive->is_flat = corners == 3 && !lum_gltf_has_attribute(primitive->json, "NORMAL");
    if (!select_vertices(primitive, indices, count, range))
        return false;
    mesh->indices = indices;
    mesh->vertex_count = primitive->vertices.count;
    *(corners == 3 ? &mesh->triangle_count : corners == 2 ? &mesh->line_count : &mesh->point_count) = count / corners;
    return true;
}

bool lum_gltf_primitive_open(lum_gltf_primitive *primitive)
{
    lum_gltf *gltf = primitive->gltf;
    lum_accessor positions, source;
    if (!decompress(primitive) || !open_attribute(primitive, "POSITION", 3, &positions))
        return false;
    primitive->vertex_count = positions.count;
    const uint32_t mode = primitive->decompressed ? LUM_GLTF_TRIANGLES : lum_gltf_mode_of(primitive->json);
    if (mode > LUM_GLTF_TRIANGLE_FAN)
        return LUM_DAMAGED(gltf, "mesh \"%s\" has an unknown mode", primitive->mesh->name);
    if (!open_indices(primitive, &source))
        return false;
    const uint32_t shapes = (uint32_t)lum_gltf_shape_count(mode, source.count), corners = corners_of_shape(mode);
    const uint32_t vertices =
        primitive->decompressed ? primitive->decompressed->vertex_count : LUM_MIN(positions.count, source.count);
    if (!lum_gltf_count_primitive(gltf, vertices, shapes))
        return false;
    if (!shapes || !positions.count)
        return true;

    const uint32_t count = shapes * corners;
    uint32_t *indices = lum_decoder_keep(gltf->decoder, LUM_MAX(count, source.count), sizeof *indices);
    if (!indices)
        return false;
    if (source.bytes)
        lum_accessor_read_indices(&source, indices);
    for (uint32_t i = 0; !source.bytes && i < source.count; i++)
        indices[i] = i;
    make_list(mode, indices, source.count, shapes);
    return lum_decoder_proceeds(gltf->decoder) && take_shapes(primitive, indices, count, corners);
}

void lum_gltf_primitive_close(lum_gltf_primitive *primitive)
{
    if (primitive->decompressed)
        primitive->draco->destroy(primitive->decompressed);
    primitive->gltf->decoder->host->release(primitive->corners);
}
