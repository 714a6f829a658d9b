/* A server's handling of clients that have no session yet. */
#pragma once

#include "drivers/quic/session.h"

/* For a packet that belongs to no session. */
void quic_listener_read(lum_endpoint *endpoint, quic_packet *packet);

/* The table's `accept`. */
bool quic_listener_accept(lum_endpoint *endpoint);
