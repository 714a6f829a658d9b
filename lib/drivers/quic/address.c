/* Classifies, compares and prints addresses. One of IPv4 that has come through a socket of IPv6 counts as of IPv4. */
#include "drivers/quic/address.h"

#include <arpa/inet.h>
#include <stdio.h>

static quic_address unmapped(const quic_address *address)
{
    if (address->sa.sa_family != AF_INET6 || !IN6_IS_ADDR_V4MAPPED(&address->in6.sin6_addr))
        return *address;
    return (quic_address){ .in = { .sin_family = AF_INET,
                                   .sin_port = address->in6.sin6_port,
                                   .sin_addr = { address->in6.sin6_addr.s6_addr32[3] } } };
}

uint16_t quic_address_port(const quic_address *address)
{
    return ntohs(address->sa.sa_family == AF_INET6 ? address->in6.sin6_port : address->in.sin_port);
}

bool quic_address_is_wildcard(const quic_address *address)
{
    return address->sa.sa_family == AF_INET6 ? IN6_IS_ADDR_UNSPECIFIED(&address->in6.sin6_addr)
                                             : address->in.sin_addr.s_addr == htonl(INADDR_ANY);
}

bool quic_address_is_loopback(const quic_address *address)
{
    const quic_address plain = unmapped(address);
    return plain.sa.sa_family == AF_INET6 ? IN6_IS_ADDR_LOOPBACK(&plain.in6.sin6_addr)
                                          : ntohl(plain.in.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

bool quic_address_is_same_host(const quic_address *a, const quic_address *b)
{
    const quic_address first = unmapped(a), second = unmapped(b);
    if (first.sa.sa_family != second.sa.sa_family)
        return false;
    return first.sa.sa_family == AF_INET6 ? memcmp(&first.in6.sin6_addr, &second.in6.sin6_addr, 64 / 8) == 0
                                          : first.in.sin_addr.s_addr == second.in.sin_addr.s_addr;
}

void quic_address_format(const quic_address *address, char text[LUM_PEER_NAME_SIZE])
{
    const quic_address plain = unmapped(address);
    const bool is_v6 = plain.sa.sa_family == AF_INET6;
    char host[INET6_ADDRSTRLEN] = "";
    inet_ntop(plain.sa.sa_family, is_v6 ? (const void *)&plain.in6.sin6_addr : &plain.in.sin_addr, host, sizeof host);
    snprintf(text, LUM_PEER_NAME_SIZE, is_v6 ? "[%s]:%u" : "%s:%u", host, quic_address_port(&plain));
}
