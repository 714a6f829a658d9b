/* One direction of a simulated link, which delays, reorders and loses packets. */
#pragma once

#include "drivers/quic/host.h"
#include "drivers/quic/packet.h"

/* All zeroes is a perfect link, which need not be used. */
typedef struct quic_link {
    lum_impairment impairment;
    struct quic_delayed *heap; /* the packet that is due first is at the top */
    size_t count, capacity;
    uint64_t serial;
} quic_link;

static inline bool quic_link_is_impaired(const quic_link *link)
{
    return link->impairment.most_delay > 0 || link->impairment.loss > 0;
}

void quic_link_put(quic_link *link, const quic_packet *packet, lum_time now);

/* Returns false if no packet is due. */
bool quic_link_take(quic_link *link, quic_packet *packet, lum_time now);

void quic_link_free(quic_link *link);
