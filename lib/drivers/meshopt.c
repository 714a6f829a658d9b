/* Decompresses the buffer views of EXT_meshopt_compression, through meshoptimizer. */
#include "asset/mesh_codec.h"

#include <meshoptimizer.h>

static bool decode(const lum_meshopt_stream *stream, void *output)
{
    static int (*const decoders[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        [LUM_MESHOPT_ATTRIBUTES] = meshopt_decodeVertexBuffer,
        [LUM_MESHOPT_TRIANGLES] = meshopt_decodeIndexBuffer,
        [LUM_MESHOPT_INDICES] = meshopt_decodeIndexSequence,
    };
    static void (*const filters[])(void *, size_t, size_t) = {
        [LUM_MESHOPT_OCTAHEDRAL] = meshopt_decodeFilterOct,
        [LUM_MESHOPT_QUATERNION] = meshopt_decodeFilterQuat,
        [LUM_MESHOPT_EXPONENTIAL] = meshopt_decodeFilterExp,
    };
    if (decoders[stream->mode](output, stream->count, stream->stride, stream->bytes, stream->size) != 0)
        return false;
    if (stream->filter != LUM_MESHOPT_NO_FILTER)
        filters[stream->filter](output, stream->count, stream->stride);
    return true;
}

static lum_status start(const lum_driver_host *host)
{
    (void)host;
    return LUM_OK;
}

LUM_DRIVER_EXPORT const lum_meshopt_driver lum_driver_table = {
    .header = LUM_DRIVER_HEADER(lum_meshopt_driver, LUM_MESH_CODEC_VERSION, start),
    .decode = decode,
};
