/* Opens a UDP socket, and receives and sends its packets, through the link simulator if that is in use.
 *
 * A client's socket is bound to no address and connected to none. So the kernel sends from whichever address the
 * machine has at the time, and the server sees a change as a migration. */
#include "drivers/quic/socket.h"

#include "drivers/quic/address.h"

#include <errno.h>
#include <netdb.h>
#include <stdalign.h>
#include <stdio.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 4 << 20
};

typedef struct envelope {
    struct iovec contents;
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct in6_pktinfo))];
} envelope;

static void set_option(const quic_socket *udp, int level, int name, int value)
{
    setsockopt(udp->descriptor, level, name, &value, sizeof value);
}

/* Returns an error number, or 0. */
static int bind_to(quic_socket *udp, const quic_address *address)
{
    socklen_t size = sizeof udp->local;
    udp->descriptor = socket(address->sa.sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (udp->descriptor < 0)
        return errno;
    if (address->sa.sa_family == AF_INET6)
        set_option(udp, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    set_option(udp, SOL_SOCKET, SO_RCVBUF, BUFFER_SIZE);
    set_option(udp, SOL_SOCKET, SO_SNDBUF, BUFFER_SIZE);
    if (bind(udp->descriptor, &address->sa, quic_address_size(address)) == 0 &&
        getsockname(udp->descriptor, &udp->local.sa, &size) == 0)
        return 0;
    const int error = errno;
    close(udp->descriptor);
    return error;
}

static int open_server(quic_socket *udp, const quic_address *address)
{
    const int error = bind_to(udp, address);
    udp->tracks_local = !error && quic_address_is_wildcard(address);
    if (udp->tracks_local && address->sa.sa_family == AF_INET6)
        set_option(udp, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1);
    else if (udp->tracks_local)
        set_option(udp, IPPROTO_IP, IP_PKTINFO, 1);
    return error;
}

/* Connecting a socket sends nothing. It tells whether there is a route, and turns a wildcard into loopback. */
static int open_client(quic_socket *udp, quic_address *server)
{
    socklen_t size = sizeof *server;
    const int probe = socket(server->sa.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return errno;
    const bool has_route =
        connect(probe, &server->sa, quic_address_size(server)) == 0 && getpeername(probe, &server->sa, &size) == 0;
    const int error = has_route ? 0 : errno;
    close(probe);
    return error ? error : bind_to(udp, &(quic_address){ .in6 = { .sin6_family = server->sa.sa_family } });
}

/* A port that is taken ends the search, or a second server would start on the name's other address. */
static int open_first(quic_socket *udp, const struct addrinfo *candidates, quic_address *server)
{
    static const int families[] = { AF_INET, AF_INET6 };
    int error = EAFNOSUPPORT;
    for (size_t i = 0; i < LUM_COUNT_OF(families); i++) {
        for (const struct addrinfo *next = candidates; next; next = next->ai_next) {
            quic_address own, *address = server ? server : &own;
            if (next->ai_family != families[i])
                continue;
            memcpy(address, next->ai_addr, next->ai_addrlen);
            error = server ? open_client(udp, address) : open_server(udp, address);
            if (!error || error == EADDRINUSE)
                return error;
        }
    }
    return error;
}

lum_status quic_socket_open(quic_socket *udp, const lum_endpoint_desc *desc, quic_address *server)
{
    const struct addrinfo wanted = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_DGRAM };
    struct addrinfo *candidates;
    char port[8], text[128];
    snprintf(port, sizeof port, "%u", desc->port);
    if (getaddrinfo(desc->host, port, &wanted, &candidates) != 0)
        return quic_host->fail(LUM_ERROR_NOT_FOUND, "its host is not known");
    const int error = open_first(udp, candidates, server);
    freeaddrinfo(candidates);
    if (error)
        return quic_host->fail(error == EACCES ? LUM_ERROR_DENIED : LUM_ERROR_SYSTEM, "there is no socket for it: %s",
                               strerror_r(error, text, sizeof text));
    udp->inbound.impairment = udp->outbound.impairment = desc->impairment;
    return LUM_OK;
}

void quic_socket_close(quic_socket *udp)
{
    close(udp->descriptor);
    quic_link_free(&udp->inbound);
    quic_link_free(&udp->outbound);
}

static struct msghdr describe(quic_packet *packet, envelope *wrapping, size_t size, socklen_t address_size)
{
    wrapping->contents = (struct iovec){ packet->bytes, size };
    return (struct msghdr){ .msg_name = &packet->remote,
                            .msg_namelen = address_size,
                            .msg_iov = &wrapping->contents,
                            .msg_iovlen = 1,
                            .msg_control = wrapping->control };
}

static void read_destination(struct msghdr *message, quic_address *local)
{
    const struct cmsghdr *control = CMSG_FIRSTHDR(message);
    if (control && local->sa.sa_family == AF_INET6)
        memcpy(&local->in6.sin6_addr, CMSG_DATA(control) + offsetof(struct in6_pktinfo, ipi6_addr),
               sizeof local->in6.sin6_addr);
    else if (control)
        memcpy(&local->in.sin_addr, CMSG_DATA(control) + offsetof(struct in_pktinfo, ipi_addr),
               sizeof local->in.sin_addr);
}

static void write_source(struct msghdr *message, const quic_address *local)
{
    const bool is_v6 = local->sa.sa_family == AF_INET6;
    const size_t size = is_v6 ? sizeof(struct in6_pktinfo) : sizeof(struct in_pktinfo);
    struct cmsghdr *control = memset(message->msg_control, 0, CMSG_SPACE(size));
    message->msg_controllen = CMSG_SPACE(size);
    control->cmsg_len = CMSG_LEN(size);
    control->cmsg_level = is_v6 ? IPPROTO_IPV6 : IPPROTO_IP;
    control->cmsg_type = is_v6 ? IPV6_PKTINFO : IP_PKTINFO;
    if (is_v6)
        memcpy(CMSG_DATA(control), &(struct in6_pktinfo){ .ipi6_addr = local->in6.sin6_addr }, size);
    else
        memcpy(CMSG_DATA(control), &(struct in_pktinfo){ .ipi_spec_dst = local->in.sin_addr }, size);
}

/* Returns how many it has read. One that was too long is left empty. */
static size_t receive_batch(quic_socket *udp)
{
    struct mmsghdr messages[QUIC_BATCH_SIZE];
    envelope envelopes[QUIC_BATCH_SIZE];
    for (size_t i = 0; i < QUIC_BATCH_SIZE; i++) {
        messages[i].msg_hdr = describe(&udp->receiving[i], &envelopes[i], QUIC_MAX_RECEIVED_SIZE, sizeof(quic_address));
        messages[i].msg_hdr.msg_controllen = sizeof envelopes[i].control;
    }
    const int count = recvmmsg(udp->descriptor, messages, QUIC_BATCH_SIZE, 0, NULL);
    for (int i = 0; i < count; i++) {
        quic_packet *packet = &udp->receiving[i];
        udp->bytes_received += messages[i].msg_len;
        packet->size = messages[i].msg_hdr.msg_flags & MSG_TRUNC ? 0 : messages[i].msg_len;
        packet->local = udp->local;
        read_destination(&messages[i].msg_hdr, &packet->local);
    }
    return (size_t)LUM_MAX(count, 0);
}

void quic_socket_receive(quic_socket *udp, lum_time deadline, quic_packet_handler *handler, void *data)
{
    size_t count;
    do {
        count = receive_batch(udp);
        for (quic_packet *packet = udp->receiving; packet < udp->receiving + count; packet++) {
            if (packet->size && quic_link_is_impaired(&udp->inbound))
                quic_link_put(&udp->inbound, packet, quic_now());
            else if (packet->size)
                handler(data, packet);
        }
    } while (count == QUIC_BATCH_SIZE && quic_now() < deadline);
    for (const lum_time now = quic_now(); quic_link_take(&udp->inbound, udp->receiving, now);)
        handler(data, udp->receiving);
}

/* A packet that the kernel refuses is lost like any other, and those after it still go. */
static void send_batch(quic_socket *udp)
{
    struct mmsghdr messages[QUIC_BATCH_SIZE];
    envelope envelopes[QUIC_BATCH_SIZE];
    for (size_t i = 0; i < udp->sending_count; i++) {
        quic_packet *packet = &udp->sending[i];
        messages[i].msg_hdr = describe(packet, &envelopes[i], packet->size, quic_address_size(&packet->remote));
        if (udp->tracks_local)
            write_source(&messages[i].msg_hdr, &packet->local);
        udp->bytes_sent += packet->size;
    }
    for (size_t done = 0; done < udp->sending_count;) {
        const int count = sendmmsg(udp->descriptor, messages + done, (unsigned)(udp->sending_count - done), 0);
        done += (size_t)LUM_MAX(count, 1);
    }
    udp->sending_count = 0;
}

static void add_to_batch(quic_socket *udp, const quic_packet *packet)
{
    quic_packet_copy(&udp->sending[udp->sending_count++], packet);
    if (udp->sending_count == QUIC_BATCH_SIZE)
        send_batch(udp);
}

void quic_socket_send(quic_socket *udp, const quic_packet *packet)
{
    if (quic_link_is_impaired(&udp->outbound))
        quic_link_put(&udp->outbound, packet, quic_now());
    else
        add_to_batch(udp, packet);
}

void quic_socket_flush(quic_socket *udp)
{
    quic_packet packet;
    for (const lum_time now = quic_now(); quic_link_take(&udp->outbound, &packet, now);)
        add_to_batch(udp, &packet);
    send_batch(udp);
}
