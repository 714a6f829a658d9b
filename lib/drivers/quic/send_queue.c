/* Keeps a stream's bytes in a list of chunks, and datagrams in a list of their own. */
#include "drivers/quic/send_queue.h"

#include <string.h>

enum {
    LEAST_CHUNK_SIZE = 2048,
    MOST_CHUNK_SIZE = 256 << 10, /* so that a long write is freed bit by bit */
};

typedef struct quic_chunk {
    lum_link link;
    uint64_t offset; /* in the stream */
    size_t length, capacity;
    uint8_t bytes[];
} quic_chunk;

typedef struct datagram {
    lum_link link;
    lum_time added_at;
    size_t size;
    uint8_t bytes[];
} datagram;

static quic_chunk *chunk_at(lum_link *link)
{
    return link ? LUM_CONTAINER_OF(link, quic_chunk, link) : NULL;
}

/* Returns the last chunk, which has room, or NULL after a failure. */
static quic_chunk *chunk_for(quic_stream_queue *queue, size_t size)
{
    quic_chunk *chunk = chunk_at(queue->chunks.last);
    if (chunk && chunk->length < chunk->capacity)
        return chunk;
    const size_t capacity = LUM_MIN(LUM_MAX(size, LEAST_CHUNK_SIZE), MOST_CHUNK_SIZE);
    if (!(chunk = quic_host->reallocate(NULL, 1, sizeof *chunk + capacity, "what is to be sent")))
        return NULL;
    *chunk = (quic_chunk){ .offset = queue->written, .capacity = capacity };
    lum_list_append(&queue->chunks, &chunk->link);
    if (!queue->sending)
        queue->sending = chunk;
    return chunk;
}

lum_status quic_stream_queue_write(quic_stream_queue *queue, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        quic_chunk *chunk = chunk_for(queue, size - done);
        if (!chunk)
            return quic_host->failure();
        const size_t part = LUM_MIN(size - done, chunk->capacity - chunk->length);
        memcpy(chunk->bytes + chunk->length, (const char *)bytes + done, part);
        chunk->length += part;
        queue->written += part;
        done += part;
    }
    return LUM_OK;
}

ngtcp2_vec quic_stream_queue_peek(quic_stream_queue *queue)
{
    if (queue->sent == queue->sending->offset + queue->sending->length)
        queue->sending = chunk_at(queue->sending->link.next);
    const size_t place = (size_t)(queue->sent - queue->sending->offset);
    return (ngtcp2_vec){ queue->sending->bytes + place, queue->sending->length - place };
}

void quic_stream_queue_acknowledge(quic_stream_queue *queue, uint64_t offset)
{
    for (quic_chunk *first; (first = chunk_at(queue->chunks.first)) && first->offset + first->capacity <= offset;) {
        if (queue->sending == first)
            queue->sending = chunk_at(first->link.next);
        lum_list_remove(&queue->chunks, &first->link);
        quic_host->release(first);
    }
}

void quic_stream_queue_free(quic_stream_queue *queue)
{
    quic_stream_queue_acknowledge(queue, UINT64_MAX);
}

static datagram *first_datagram(const quic_datagram_queue *queue)
{
    return LUM_CONTAINER_OF(queue->datagrams.first, datagram, link);
}

lum_status quic_datagram_queue_add(quic_datagram_queue *queue, const void *bytes, size_t size)
{
    datagram *added = quic_host->reallocate(NULL, 1, sizeof *added + size, "a datagram");
    if (!added)
        return quic_host->failure();
    *added = (datagram){ .added_at = quic_now(), .size = size };
    memcpy(added->bytes, bytes, size);
    lum_list_append(&queue->datagrams, &added->link);
    queue->size += size;
    return LUM_OK;
}

ngtcp2_vec quic_datagram_queue_peek(const quic_datagram_queue *queue)
{
    return (ngtcp2_vec){ first_datagram(queue)->bytes, first_datagram(queue)->size };
}

void quic_datagram_queue_pop(quic_datagram_queue *queue)
{
    datagram *first = first_datagram(queue);
    lum_list_remove(&queue->datagrams, &first->link);
    queue->size -= first->size;
    quic_host->release(first);
}

void quic_datagram_queue_expire(quic_datagram_queue *queue, lum_time time)
{
    while (queue->size && first_datagram(queue)->added_at < time)
        quic_datagram_queue_pop(queue);
}
