/* A UDP datagram, with the addresses of its two ends. */
#pragma once

#include "drivers/quic/compat.h"

#include <stddef.h>
#include <string.h>

enum {
    QUIC_PACKET_SIZE = 1200, /* which every path that can carry QUIC takes whole; peers are told to send no more */
    QUIC_MAX_RECEIVED_SIZE = 1500, /* since a client's first packets come before it has been told */
};

typedef ngtcp2_sockaddr_union quic_address;

typedef struct quic_packet {
    quic_address local, remote;
    size_t size;
    uint8_t bytes[QUIC_MAX_RECEIVED_SIZE];
} quic_packet;

static inline socklen_t quic_address_size(const quic_address *address)
{
    return address->sa.sa_family == AF_INET6 ? sizeof address->in6 : sizeof address->in;
}

/* It points into the packet, so ngtcp2 can also fill in a packet's addresses through it. */
static inline ngtcp2_path quic_packet_path(quic_packet *packet)
{
    return (ngtcp2_path){ .local = { &packet->local.sa, quic_address_size(&packet->local) },
                          .remote = { &packet->remote.sa, quic_address_size(&packet->remote) } };
}

static inline void quic_packet_copy(quic_packet *to, const quic_packet *from)
{
    memcpy(to, from, offsetof(quic_packet, bytes) + from->size);
}
