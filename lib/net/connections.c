/* Accepts, limits and drops connections, on ENet.
 *
 * ENet passes one number when a peer connects, which is the protocol's hash, and one when it leaves, which is the news.
 * It gives zero for a timeout. */
#include "net/connections.h"

#include "base/memory.h"
#include "net/pack.h"

#include <lumina/log.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

enum {
    RELIABLE_CHANNEL,
    UNRELIABLE_CHANNEL,
    CHANNEL_COUNT,
};

enum {
    SPARE_CONNECTIONS = 32, /* for those that are being refused, or have yet to finish connecting */
    MAX_WAITING = 1 << 20,
    MAX_BACKLOG = 4 << 20,
    PACKET_OVERHEAD = 128,
    SOCKET_BUFFER_SIZE = 4 << 20,
    MAX_INBOX_SIZE = 64 << 20, /* past which nobody more is let in */
    BURST_SECONDS = 2,
    RESENDS_IN_A_TIMEOUT = 20,
};

static const lum_time default_timeout = LUM_SECONDS(10), time_to_part = LUM_MILLISECONDS(500),
                      time_to_receive = LUM_MILLISECONDS(10);

/* ENet would abort. */
static void bear_shortage(void)
{
}

static lum_status resolve(const char *host, int port, ENetAddress *address)
{
    address->port = (enet_uint16)port;
    if (port < 0)
        return lum_fail(LUM_ERROR_INVALID, "it has no port");
    return enet_address_set_host(address, host) == 0 ? LUM_OK : lum_fail(LUM_ERROR_NOT_FOUND, "its host is not known");
}

static bool open_host(lum_net *net, const ENetAddress *own, size_t count)
{
    lum_connections *endpoint = lum_allocate(1, sizeof *endpoint + count * sizeof(lum_connection), "connections");
    enet_initialize_with_callbacks(ENET_VERSION, &(ENetCallbacks){ .no_memory = bear_shortage });
    if (!endpoint)
        return false;
    if (!(endpoint->host = enet_host_create(own, count, CHANNEL_COUNT, 0, 0))) {
        lum_fail_errno(errno, "there is no socket for it");
        free(endpoint);
        return false;
    }
    fcntl(endpoint->host->socket, F_SETFD, FD_CLOEXEC);
    enet_socket_set_option(endpoint->host->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER_SIZE);
    enet_socket_set_option(endpoint->host->socket, ENET_SOCKOPT_SNDBUF, SOCKET_BUFFER_SIZE);
    endpoint->host->maximumPacketSize = own ? 2 * LUM_MAX_VALUE_SIZE : LUM_MAX_UPDATE_SIZE;
    endpoint->host->maximumWaitingData = own ? MAX_WAITING : 2 * LUM_MAX_UPDATE_SIZE;
    endpoint->is_server = own;
    endpoint->served_at = lum_clock_now();
    endpoint->count = count;
    for (size_t i = 0; i < count; i++)
        (endpoint->connections[i].wire = &endpoint->host->peers[i])->data = &endpoint->connections[i];
    net->endpoint = endpoint;
    return true;
}

static bool open_server(lum_net *net, ENetAddress *own, bool takes_any_port)
{
    const size_t count = net->protocol->listen.max_clients + SPARE_CONNECTIONS;
    if (open_host(net, own, count))
        return true;
    if (!takes_any_port)
        return false;
    LUM_LOG_WARNING("net", "port %u cannot be had, so the game takes another", own->port);
    own->port = 0;
    return open_host(net, own, count);
}

/* Handles start from the date, so that none is that of a peer in a save. */
lum_status lum_connections_listen(lum_net *net, const char *address)
{
    const lum_protocol *protocol = net->protocol;
    char host[LUM_ADDRESS_SIZE] = "127.0.0.1";
    int port = -1;
    ENetAddress own;
    struct timespec date;
    if (lum_address_split(protocol->address, host, &port) != LUM_OK ||
        (address && lum_address_split(address, host, &port) != LUM_OK))
        return lum_error_status();
    if (resolve(host, port, &own) != LUM_OK ||
        !open_server(net, &own, !address && protocol->listen.flags & LUM_LISTEN_ANY_PORT))
        return lum_fail(lum_error_status(), "cannot listen on %s:%d: %s", host, LUM_MAX(port, 0), lum_error_message());
    clock_gettime(CLOCK_REALTIME, &date);
    net->endpoint->next_peer = ((uint64_t)date.tv_sec + 1) << 20 | (uint64_t)date.tv_nsec >> 10;
    memcpy(net->endpoint->address, protocol->address, sizeof protocol->address);
    atomic_store(&net->port, net->endpoint->host->address.port);
    LUM_LOG_INFO("net", "listening on %s:%u", host, net->endpoint->host->address.port);
    return LUM_OK;
}

static bool admit(lum_net *net, lum_connection *connection, uint64_t peer)
{
    if (!lum_id_map_add(&net->endpoint->by_peer, peer, connection, "a connection"))
        return false;
    connection->peer.id = peer;
    connection->tokens = (double)BURST_SECONDS * net->protocol->listen.max_rate;
    connection->waiting = connection->round = 0;
    return true;
}

void lum_connections_connect(lum_net *net, const char *address)
{
    char host[LUM_ADDRESS_SIZE] = "127.0.0.1";
    int port = -1;
    ENetAddress server;
    if (lum_connections_find(net, LUM_SERVER.id) && strcmp(net->endpoint->address, address) == 0)
        return;
    if (net->endpoint && !net->endpoint->is_server)
        lum_connections_close(net);
    if (net->endpoint)
        lum_fail(LUM_ERROR_INVALID, "this is a server");
    else if (lum_address_split(address, host, &port) == LUM_OK && resolve(host, port, &server) == LUM_OK &&
             open_host(net, NULL, 1) && enet_host_connect(net->endpoint->host, &server, CHANNEL_COUNT, net->hash) &&
             admit(net, net->endpoint->connections, LUM_SERVER.id)) {
        snprintf(net->endpoint->address, sizeof net->endpoint->address, "%s", address);
        return;
    }
    LUM_LOG_WARNING("net", "cannot connect to \"%s\": %s", address, lum_error_message());
    lum_inbox_add_peer_event(net, LUM_SERVER.id, LUM_PEER_TIMED_OUT);
}

static void complain(lum_net *net, const ENetPeer *wire, const char *cause)
{
    char host[32] = "";
    uint64_t skipped;
    atomic_fetch_add(&net->dropped, 1);
    enet_address_get_host_ip(&wire->address, host, sizeof host);
    if (lum_throttle_admit(&net->complaints, &skipped))
        LUM_LOG_WARNING("net", "dropped %s:%u: %s%s", host, wire->address.port, cause,
                        skipped ? " (and others since the last such line)" : "");
}

static void forget(lum_net *net, lum_connection *connection, lum_peer_event_kind event_kind)
{
    if (!connection->peer.id)
        return;
    lum_inbox_add_peer_event(net, connection->peer.id, event_kind);
    lum_id_map_remove(&net->endpoint->by_peer, connection->peer.id);
    connection->peer.id = 0;
    atomic_store(&net->peers, net->endpoint->by_peer.count);
}

void lum_connections_drop(lum_net *net, lum_connection *connection, lum_peer_event_kind event_kind, const char *cause)
{
    if (cause)
        complain(net, connection->wire, cause);
    forget(net, connection, event_kind);
    (cause ? enet_peer_disconnect : enet_peer_disconnect_later)(connection->wire, event_kind);
}

void lum_connections_drop_all(lum_net *net, lum_peer_event_kind event_kind, const char *cause)
{
    for (size_t i = 0; net->endpoint && i < net->endpoint->count; i++)
        if (net->endpoint->connections[i].peer.id)
            lum_connections_drop(net, &net->endpoint->connections[i], event_kind, cause);
}

static void send_held(lum_net *net, lum_connection *to)
{
    lum_vector *held = &net->endpoint->held, message = { 0 };
    for (size_t at = 0; at < held->length; at += sizeof message.length + message.length) {
        memcpy(&message.length, held->bytes + at, sizeof message.length);
        message.bytes = held->bytes + at + sizeof message.length;
        lum_connections_send(net, to, &message, true);
    }
    lum_vector_free(held);
}

static void greet(lum_net *net, lum_connection *connection, uint32_t hash)
{
    lum_connections *endpoint = net->endpoint;
    if (endpoint->is_server && (hash != net->hash || connection->wire->channelCount != CHANNEL_COUNT))
        lum_connections_drop(net, connection, LUM_PEER_OTHER_GAME,
                             "it is of another game, or another version of this one");
    else if (endpoint->is_server &&
             (endpoint->by_peer.count >= net->protocol->listen.max_clients || net->inbox.length > MAX_INBOX_SIZE ||
              !admit(net, connection, endpoint->next_peer++)))
        lum_connections_drop(net, connection, LUM_PEER_SERVER_FULL, "the server is full");
    else if (connection->peer.id)
        lum_inbox_add_peer_event(net, connection->peer.id, LUM_PEER_CONNECTED);
    send_held(net, connection);
    atomic_store(&net->peers, endpoint->by_peer.count);
}

/* Returns 0 after lum_fail. */
static uint64_t subject_of(const lum_net *net, const ENetPacket *packet)
{
    uint16_t tag = UINT16_MAX;
    memcpy(&tag, packet->data, packet->dataLength < sizeof tag ? 0 : sizeof tag);
    if (tag == LUM_UPDATE_TAG && !net->endpoint->is_server)
        return LUM_SUBJECT_UPDATE;
    const lum_message_kind *kind =
        tag && tag <= net->protocol->message_count ? &net->protocol->messages[tag - 1] : NULL;
    const char *flaw;
    if (!kind)
        lum_fail(LUM_ERROR_INVALID, "it has sent what is no message");
    else if (net->endpoint->is_server && !kind->desc.on_server)
        lum_fail(LUM_ERROR_INVALID, "it has sent %s, which has no handler on a server", kind->type->name);
    else if (packet->dataLength != sizeof tag + kind->type->packed_size)
        lum_fail(LUM_ERROR_INVALID, "it has sent %s with the wrong size", kind->type->name);
    else if ((flaw = lum_value_invalid_field(kind->type, (const char *)packet->data + sizeof tag, true)))
        lum_fail(LUM_ERROR_INVALID, "it has sent a %s.%s that is not finite", kind->type->name, flaw);
    else
        return kind->type->name_hash;
    return 0;
}

/* What may be lost is the first to go when the ticks are not taking anything. */
static void take_packet(lum_net *net, lum_connection *from, const ENetPacket *packet)
{
    const bool is_server = net->endpoint->is_server;
    const size_t room = is_server ? MAX_WAITING : 4 * LUM_MAX_UPDATE_SIZE,
                 cost = packet->dataLength + sizeof(lum_arrival);
    const uint64_t subject = packet->data ? subject_of(net, packet) : 0;
    if (!subject)
        lum_connections_drop(net, from, LUM_PEER_BAD_MESSAGE,
                             packet->data ? lum_error_message() : "it has sent an empty packet");
    else if (is_server && --from->tokens < 0)
        lum_connections_drop(net, from, LUM_PEER_TOO_FAST, "it sends more messages a second than the limit");
    else if (!(packet->flags & ENET_PACKET_FLAG_RELIABLE) && from->waiting + cost > room / 4)
        return;
    else if ((from->waiting += cost) > room ||
             !lum_inbox_add(net, from->peer.id, subject, packet->data + sizeof(uint16_t),
                            packet->dataLength - sizeof(uint16_t)))
        lum_connections_drop(net, from, LUM_PEER_TOO_FAST, "too much of what it has sent is waiting for a tick");
    else
        atomic_fetch_add(&net->messages_received, 1);
}

static void take_event(lum_net *net, const ENetEvent *event)
{
    lum_connection *connection = event->peer->data;
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        greet(net, connection, event->data);
    } else if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        if (connection->peer.id)
            take_packet(net, connection, event->packet);
        enet_packet_destroy(event->packet);
    } else if (connection->peer.id) {
        if (!event->data)
            complain(net, event->peer, "it does not answer");
        forget(net, connection,
               !event->data                                                     ? LUM_PEER_TIMED_OUT
               : net->endpoint->is_server || event->data > LUM_PEER_BAD_MESSAGE ? LUM_PEER_DISCONNECTED
                                                                                : (lum_peer_event_kind)event->data);
    }
}

/* All of a long silence is credited, since what has piled up meanwhile is no fault of the clients. */
static void refill_tokens(lum_net *net)
{
    lum_connections *endpoint = net->endpoint;
    const lum_time now = lum_clock_now();
    const double rate = net->protocol->listen.max_rate, earned = rate * (double)(now - endpoint->served_at) * 1e-9;
    endpoint->served_at = now;
    for (size_t i = 0; endpoint->by_peer.count && i < endpoint->count; i++)
        endpoint->connections[i].tokens = fmin(endpoint->connections[i].tokens, BURST_SECONDS * rate) + earned;
}

/* ENet doubles its wait before each resend, and has no option to bound that. A few losses in a row would use up the
 * timeout of a peer that is alive. The list is in the order of sending. */
static void hasten_resends(ENetPeer *wire, enet_uint32 patience)
{
    ENetList *sent = &wire->sentReliableCommands;
    const enet_uint32 now = wire->host->serviceTime, longest = wire->roundTripTime + patience;
    for (ENetListIterator link = enet_list_begin(sent); link != enet_list_end(sent); link = enet_list_next(link)) {
        ENetOutgoingCommand *command = (ENetOutgoingCommand *)link;
        if (now - command->sentTime < longest)
            return;
        command->roundTripTimeout = LUM_MIN(command->roundTripTimeout, longest);
        wire->nextTimeout = now;
    }
}

/* Also of those that are still connecting, of which ENet tells nothing. */
static void set_timeouts(const lum_net *net)
{
    const lum_time timeout = net->protocol->listen.timeout ? net->protocol->listen.timeout : default_timeout;
    const enet_uint32 milliseconds = (enet_uint32)(timeout / LUM_MILLISECONDS(1)) + 1;
    for (size_t i = 0; i < net->endpoint->count; i++) {
        ENetPeer *wire = &net->endpoint->host->peers[i];
        if (wire->state == ENET_PEER_STATE_DISCONNECTED)
            continue;
        enet_peer_timeout(wire, 0, milliseconds, milliseconds);
        hasten_resends(wire, milliseconds / RESENDS_IN_A_TIMEOUT);
    }
}

/* ENet may stop before the socket is empty, and a flood must not keep the tick waiting. */
void lum_connections_receive(lum_net *net)
{
    if (!net->endpoint)
        return;
    ENetHost *host = net->endpoint->host;
    ENetEvent event;
    refill_tokens(net);
    set_timeouts(net);
    for (bool goes_on = true; goes_on;) {
        const enet_uint32 before = host->totalReceivedPackets;
        int found = enet_host_service(host, &event, 0);
        goes_on = (found > 0 || host->totalReceivedPackets != before) &&
                  lum_clock_now() - net->endpoint->served_at < time_to_receive;
        for (; found > 0; found = enet_host_check_events(host, &event))
            take_event(net, &event);
    }
    atomic_fetch_add(&net->bytes_received, host->totalReceivedData);
    atomic_fetch_add(&net->bytes_sent, host->totalSentData);
    host->totalReceivedData = host->totalSentData = 0;
    if (!net->endpoint->is_server)
        atomic_store(&net->round_trip, LUM_MILLISECONDS(host->peers->roundTripTime));
}

static bool is_update(const ENetPacket *packet)
{
    return !packet->data[0] && !packet->data[1];
}

static void note_taken(ENetPacket *packet)
{
    lum_connection *connection = packet->userData;
    if (is_update(packet))
        connection->updates--;
    else
        connection->backlog -= packet->dataLength + PACKET_OVERHEAD;
}

/* ENet has one limit for both directions, and a server sends more than it takes. */
static bool queue_packet(ENetPeer *wire, ENetPacket *packet, bool is_reliable)
{
    const size_t limit = wire->host->maximumPacketSize;
    wire->host->maximumPacketSize = LUM_MAX_UPDATE_SIZE;
    const bool is_queued = enet_peer_send(wire, is_reliable ? RELIABLE_CHANNEL : UNRELIABLE_CHANNEL, packet) == 0;
    wire->host->maximumPacketSize = limit;
    return is_queued;
}

/* ENet takes no packet before the handshake is over. */
static void hold(lum_net *net, lum_connection *to, const lum_vector *bytes)
{
    lum_vector *held = &net->endpoint->held;
    char *room =
        held->length > MAX_BACKLOG ? NULL : lum_vector_push(held, sizeof bytes->length + bytes->length, "messages");
    if (room)
        memcpy(mempcpy(room, &bytes->length, sizeof bytes->length), bytes->bytes, bytes->length);
    else
        lum_connections_drop(net, to, LUM_PEER_TOO_SLOW, "too much has been sent to it before it has answered");
}

void lum_connections_send(lum_net *net, lum_connection *to, const lum_vector *bytes, bool is_reliable)
{
    if (to->wire->state == ENET_PEER_STATE_CONNECTING && is_reliable)
        hold(net, to, bytes);
    if (to->wire->state != ENET_PEER_STATE_CONNECTED)
        return;
    ENetPacket *packet = enet_packet_create(
        bytes->bytes, bytes->length, is_reliable ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT);
    if (!packet || to->backlog > MAX_BACKLOG || !queue_packet(to->wire, packet, is_reliable)) {
        enet_packet_destroy(packet);
        lum_connections_drop(net, to, LUM_PEER_TOO_SLOW, "it does not take what is sent to it");
        return;
    }
    packet->userData = to;
    packet->freeCallback = note_taken;
    if (is_update(packet))
        to->updates++;
    else
        to->backlog += packet->dataLength + PACKET_OVERHEAD;
    atomic_fetch_add(&net->messages_sent, 1);
}

static bool is_parting(const lum_connections *endpoint)
{
    for (size_t i = 0; i < endpoint->count; i++)
        if (endpoint->host->peers[i].state >= ENET_PEER_STATE_CONNECTED)
            return true;
    return false;
}

void lum_connections_close(lum_net *net)
{
    lum_connections *endpoint = net->endpoint;
    if (!endpoint)
        return;
    ENetEvent event;
    lum_connections_drop_all(net, LUM_PEER_DISCONNECTED, NULL);
    for (const lum_time until = lum_clock_now() + time_to_part; is_parting(endpoint) && lum_clock_now() < until;)
        if (enet_host_service(endpoint->host, &event, 2) > 0 && event.type == ENET_EVENT_TYPE_RECEIVE)
            enet_packet_destroy(event.packet);
    enet_host_destroy(endpoint->host);
    lum_id_map_free(&endpoint->by_peer, NULL);
    lum_vector_free(&endpoint->held);
    free(endpoint);
    net->endpoint = NULL;
    atomic_store(&net->port, 0);
}
