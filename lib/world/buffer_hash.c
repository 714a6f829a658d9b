/* Keeps the hashes of a buffer's chunks up to date by their versions. */
#include "world/buffer_hash.h"

#include "world/checkpoint.h"

static uint64_t hash_chunk(const lum_writer *writer, const lum_type *type, const lum_buffer_body *body, size_t chunk)
{
    const size_t length = lum_chunk_length_of(type), first = chunk * length;
    lum_writer own = { .hashing = true, .is_within_stage = writer->is_within_stage };
    lum_put_u64(&own, first);
    lum_put_values(&own, type, body->values.bytes + first * type->size,
                   LUM_MIN(length, body->values.length / type->size - first));
    return lum_hasher_result(&own.hasher);
}

/* A pointer may be written through until the tick ends or the next begins, which raises no version. So a chunk that has
 * been opened is hashed each time until the tick has changed. */
static void update(const lum_writer *writer, const lum_type *type, lum_buffer_body *body, size_t end)
{
    lum_chunk_hashes *cache = &body->hashes;
    uint64_t *hashes = LUM_ITEMS(&cache->chunks, uint64_t);
    if (cache->buffer_length != body->values.length) {
        memset(hashes, 0, end * sizeof *hashes);
        *cache = (lum_chunk_hashes){ cache->chunks, .buffer_length = body->values.length };
    }
    for (size_t chunk = 0; chunk < end; chunk++) {
        if (cache->settled && (chunk = lum_buffer_next_changed(body, cache->settled, chunk, end)) == end)
            break;
        cache->sum -= hashes[chunk];
        cache->sum += hashes[chunk] = hash_chunk(writer, type, body, chunk);
    }
    if (cache->tick != writer->tick)
        cache->settled = cache->version;
    cache->tick = writer->tick;
    cache->version = writer->version;
}

void lum_put_buffer_hash(lum_writer *writer, const lum_type *type, lum_buffer_body *body)
{
    const size_t length = lum_chunk_length_of(type), end = (body->values.length / type->size + length - 1) / length;
    uint64_t sum = 0;
    if (writer->version && lum_vector_reserve(&body->hashes.chunks, end * sizeof sum, "the hashes of a buffer")) {
        update(writer, type, body, end);
        sum = body->hashes.sum;
    } else {
        for (size_t chunk = 0; chunk < end; chunk++)
            sum += hash_chunk(writer, type, body, chunk);
    }
    lum_put_u64(writer, sum);
}
