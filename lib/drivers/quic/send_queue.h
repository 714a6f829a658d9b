/* What a session has yet to send, or may have to send again. All zeroes is an empty queue of either kind. */
#pragma once

#include "base/list.h"
#include "drivers/quic/compat.h"
#include "drivers/quic/host.h"

/* ngtcp2 keeps pointers to the bytes of a stream until they are acknowledged, so those never move. */
typedef struct quic_stream_queue {
    lum_list chunks;
    struct quic_chunk *sending; /* the one with the first byte that is unsent, or with the last that is sent */
    uint64_t written, sent;
} quic_stream_queue;

lum_status quic_stream_queue_write(quic_stream_queue *queue, const void *bytes, size_t size);

/* The next unsent bytes that lie together. There are some. */
ngtcp2_vec quic_stream_queue_peek(quic_stream_queue *queue);

/* Frees what lies before that offset. */
void quic_stream_queue_acknowledge(quic_stream_queue *queue, uint64_t offset);
void quic_stream_queue_free(quic_stream_queue *queue);

typedef struct quic_datagram_queue {
    lum_list datagrams;
    size_t size; /* of them all */
} quic_datagram_queue;

lum_status quic_datagram_queue_add(quic_datagram_queue *queue, const void *bytes, size_t size);

/* These two are for a queue that is not empty. */
ngtcp2_vec quic_datagram_queue_peek(const quic_datagram_queue *queue);
void quic_datagram_queue_pop(quic_datagram_queue *queue);

/* Drops those that were added before that time. */
void quic_datagram_queue_expire(quic_datagram_queue *queue, lum_time time);
