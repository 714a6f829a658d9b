/* What a client has been sent and has yet to acknowledge. */
#pragma once

#include "replication/view.h"

typedef struct lum_sent_entry {
    lum_client_view_slot *slot;
    lum_entity_state *state; /* it has a reference; NULL for a removal */
    uint16_t life, sends;
} lum_sent_entry;

/* Notes a packet of `count` entries, and returns room for them, which the caller fills. `number` is a datagram's
 * sequence number, or where a frame ends in its stream. Returns NULL after lum_fail. */
lum_sent_entry *lum_sent_queue_add(lum_sent_queue *queue, uint64_t number, uint64_t tick, size_t count);
void lum_sent_queue_free(lum_sent_queue *queue);

/* A datagram counts as lost once one that was sent `reordering` ticks after it has been acknowledged. It fails for an
 * acknowledgement of what has not been sent. */
lum_status lum_client_view_acknowledge(lum_client_view *view, const lum_acknowledgements *acknowledgements,
                                       uint64_t reordering);

/* The client has been given that much of the stream. */
void lum_client_view_acknowledge_stream(lum_client_view *view, uint64_t total);

/* Gives up the oldest datagrams of a client that acknowledges none. */
void lum_client_view_limit_flight(lum_client_view *view);
