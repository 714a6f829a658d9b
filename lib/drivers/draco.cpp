/* Decompresses the meshes of KHR_draco_mesh_compression, through Draco. */
#include "asset/mesh_codec.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

namespace
{

const lum_driver_host *host;

struct Mesh : lum_draco_mesh {
    draco::Mesh source;
    std::vector<uint32_t> corners;
    std::vector<std::vector<char>> attributes;
};

lum_status lack_memory()
{
    return host->fail(LUM_ERROR_NO_MEMORY, "out of memory for a Draco mesh");
}

lum_status check_counts(uint32_t vertices, uint32_t triangles, uint32_t most)
{
    if (vertices <= most && triangles <= most)
        return LUM_OK;
    return host->fail(LUM_ERROR_LIMIT, "a Draco mesh has %u vertices and %u triangles, past the limit of %u of each",
                      vertices, triangles, most);
}

/* Draco takes memory for the counts that follow its header before it looks at the data. They are read here as version
 * 2.2 has them, which is the one that glTF names. Any damage is left for Draco to report. */
lum_status check_header(draco::DecoderBuffer buffer, uint32_t most)
{
    draco::DracoHeader header;
    draco::GeometryMetadata metadata;
    uint32_t first = 0, second = 0;
    uint8_t traversal;
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() || header.version_major != 2 ||
        header.version_minor < 2 ||
        ((header.flags & METADATA_FLAG_MASK) && !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata)))
        return LUM_OK;
    const bool is_sequential = header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING;
    if (!(is_sequential || buffer.Decode(&traversal)) || !draco::DecodeVarint(&first, &buffer) ||
        !draco::DecodeVarint(&second, &buffer))
        return LUM_OK;
    return is_sequential ? check_counts(second, first, most) : check_counts(first, second, most);
}

lum_status fill(Mesh &mesh, const void *bytes, size_t size, uint32_t most)
{
    draco::DecoderBuffer buffer;
    buffer.Init(static_cast<const char *>(bytes), size);
    if (check_header(buffer, most) != LUM_OK)
        return host->failure();
    const draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &mesh.source);
    if (!status.ok())
        return host->fail(LUM_ERROR_INVALID, "a Draco mesh is damaged: %s", status.error_msg());
    mesh.vertex_count = mesh.source.num_points();
    mesh.triangle_count = mesh.source.num_faces();
    if (check_counts(mesh.vertex_count, mesh.triangle_count, most) != LUM_OK)
        return host->failure();
    mesh.corners.reserve(size_t{ 3 } * mesh.triangle_count);
    for (draco::FaceIndex face(0); face < mesh.triangle_count; ++face)
        for (const draco::PointIndex &point : mesh.source.face(face))
            mesh.corners.push_back(point.value());
    mesh.indices = mesh.corners.data();
    return LUM_OK;
}

lum_draco_mesh *decode(const void *bytes, size_t size, uint32_t most)
try {
    auto mesh = std::make_unique<Mesh>();
    return fill(*mesh, bytes, size, most) == LUM_OK ? mesh.release() : nullptr;
} catch (const std::exception &) {
    lack_memory();
    return nullptr;
}

/* glTF's "componentType", or 0. */
uint32_t type_of(draco::DataType type)
{
    if (type >= draco::DT_INT8 && type <= draco::DT_UINT32)
        return 5120 + (type - draco::DT_INT8);
    return type == draco::DT_FLOAT32 ? 5126 : 0;
}

lum_status attribute(lum_draco_mesh *given, uint32_t id, lum_draco_attribute *result)
try {
    Mesh &mesh = *static_cast<Mesh *>(given);
    const draco::PointAttribute *source = mesh.source.GetAttributeByUniqueId(id);
    if (!source || !type_of(source->data_type()) || source->num_components() > 4)
        return host->fail(LUM_ERROR_INVALID, "a Draco mesh is damaged: attribute %u is missing, or of a wrong type",
                          id);
    const size_t size =
        size_t{ source->num_components() } * static_cast<size_t>(draco::DataTypeLength(source->data_type()));
    char *values = mesh.attributes.emplace_back(size * mesh.vertex_count + 1).data();
    for (uint32_t i = 0; i < mesh.vertex_count; i++) {
        const bool is_mapped = source->is_mapping_identity() || i < source->indices_map_size();
        if (!is_mapped || source->mapped_index(draco::PointIndex(i)).value() >= source->size())
            return host->fail(LUM_ERROR_INVALID, "a Draco mesh is damaged: attribute %u has too few values", id);
        std::memcpy(values + i * size, source->GetAddressOfMappedIndex(draco::PointIndex(i)), size);
    }
    *result = { values, type_of(source->data_type()), source->num_components() };
    return LUM_OK;
} catch (const std::exception &) {
    return lack_memory();
}

void destroy(lum_draco_mesh *mesh)
{
    delete static_cast<Mesh *>(mesh);
}

lum_status start(const lum_driver_host *given)
{
    host = given;
    return LUM_OK;
}

} // namespace

extern "C" LUM_DRIVER_EXPORT const lum_draco_driver lum_driver_table = {
    LUM_DRIVER_HEADER(lum_draco_driver, LUM_MESH_CODEC_VERSION, start),
    decode,
    attribute,
    destroy,
};
