/* Questions about the addresses of IPv4 and IPv6. */
#pragma once

#include "drivers/quic/host.h"
#include "drivers/quic/packet.h"

uint16_t quic_address_port(const quic_address *address);
bool quic_address_is_wildcard(const quic_address *address);
bool quic_address_is_loopback(const quic_address *address);

/* A host of IPv6 can have a whole /64 to itself, so that counts as one. */
bool quic_address_is_same_host(const quic_address *a, const quic_address *b);

/* As "HOST:PORT" or "[HOST]:PORT". */
void quic_address_format(const quic_address *address, char text[LUM_PEER_NAME_SIZE]);
