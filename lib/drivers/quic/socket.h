/* A UDP socket that never blocks, and moves packets in batches. */
#pragma once

#include "drivers/quic/link_simulator.h"

enum {
    QUIC_BATCH_SIZE = 32
};

typedef struct quic_socket {
    int descriptor;
    quic_address local;
    bool tracks_local; /* it listens on every address, and must answer from the one that it was reached at */
    quic_link inbound, outbound;
    uint64_t bytes_received, bytes_sent;
    size_t sending_count;
    quic_packet sending[QUIC_BATCH_SIZE], receiving[QUIC_BATCH_SIZE];
} quic_socket;

typedef void quic_packet_handler(void *data, quic_packet *packet);

/* The socket is all zeroes. Without `server` it listens at the host and the port. Otherwise it is for a client, and
 * `*server` becomes their address. After a failure it needs no closing. */
lum_status quic_socket_open(quic_socket *udp, const lum_endpoint_desc *desc, quic_address *server);
void quic_socket_close(quic_socket *udp);

/* Gives the handler each packet that has come, except those that are empty or too long. */
void quic_socket_receive(quic_socket *udp, lum_time deadline, quic_packet_handler *handler, void *data);

/* The packet is copied, and leaves by the next flush at the latest. */
void quic_socket_send(quic_socket *udp, const quic_packet *packet);
void quic_socket_flush(quic_socket *udp);
