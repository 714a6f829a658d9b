/* Greets and admits peers, checks each packet that they send, and moves it to the inbox.
 *
 * A password never travels. The hello has a proof of it that is good for that one session. Since a proof lets its
 * receiver try guesses, a client with a password has verified its server before it gets here. */
#include "net/receiver.h"

#include "net/connections.h"
#include "net/replication_client.h"
#include "world/pack.h"

#include <stdio.h>

enum {
    MAX_WAITING = 1 << 20,
    MAX_INBOX_SIZE = 64 << 20, /* past which nobody more is let in */
    MAX_BULK_SIZE = 2 * LUM_MAX_STATE_SIZE,
    MAX_MESSAGE_SIZE = sizeof(uint16_t) + LUM_MAX_VALUE_SIZE,
};

_Static_assert(MAX_MESSAGE_SIZE <= LUM_MAX_FRAGMENTS * LUM_FRAGMENT_SIZE, "any message can be unreliable");

static void *on_accepted(void *data, lum_session *session)
{
    lum_net *net = data;
    if (!net->endpoint->is_closing)
        return lum_connections_add(net, session, LUM_GREETING);
    net->endpoint->driver->close(session, LUM_PEER_DISCONNECTED);
    return NULL;
}

static void on_connected(void *context)
{
    lum_connection *server = context;
    lum_net *net = server->net;
    const char *password = net->endpoint->settings.password;
    lum_hello hello = { .protocol = net->hash };
    server->stage = LUM_GREETING;
    server->since = lum_clock_now();
    if (*password && net->endpoint->driver->derive_proof(server->session, password, hello.proof) != LUM_OK)
        lum_connections_drop(net, server, LUM_PEER_DISCONNECTED, lum_error_message());
    else
        lum_connections_greet(net, server, (lum_slice){ (const char *)&hello, sizeof hello });
}

/* The right proof is another in each session, and a session gets one try. So the time of the comparison tells nothing.
 */
static bool knows_password(const lum_connections *endpoint, const lum_connection *client, const lum_hello *hello)
{
    uint8_t proof[LUM_PROOF_SIZE];
    return !*endpoint->settings.password ||
           (endpoint->driver->derive_proof(client->session, endpoint->settings.password, proof) == LUM_OK &&
            memcmp(proof, hello->proof, sizeof proof) == 0);
}

static void admit(lum_net *net, lum_connection *connection)
{
    connection->stage = LUM_ADMITTED;
    lum_inbox_add_peer_event(net, connection->peer.id, LUM_PEER_CONNECTED);
    atomic_store(&net->peers, net->endpoint->by_peer.count);
    if (net->endpoint->is_server)
        lum_replication_admit(net, connection);
}

static void take_hello(lum_net *net, lum_connection *from, lum_slice frame)
{
    lum_connections *endpoint = net->endpoint;
    lum_hello hello = { 0 };
    memcpy(&hello, frame.bytes, frame.size);
    if (frame.size != sizeof hello || hello.protocol != net->hash)
        lum_connections_drop(net, from, LUM_PEER_OTHER_GAME, "it is of another game, or another version of this one");
    else if (!knows_password(endpoint, from, &hello))
        lum_connections_drop(net, from, LUM_PEER_WRONG_PASSWORD, "it does not know the password");
    else if (endpoint->by_peer.count >= endpoint->settings.max_clients || net->inbox.length > MAX_INBOX_SIZE ||
             !lum_connections_name(net, from, endpoint->next_peer++))
        lum_connections_drop(net, from, LUM_PEER_SERVER_FULL, "the server is full");
    else if (lum_connections_greet(net, from, (lum_slice){ 0 }))
        admit(net, from);
}

static bool is_replicated_to(const lum_net *net)
{
    return !net->endpoint->is_server && lum_schema_is_in_use(&net->protocol->schema);
}

/* Returns 0 after lum_fail. */
static uint64_t subject_of(const lum_net *net, lum_slice packet)
{
    uint16_t tag = UINT16_MAX;
    memcpy(&tag, packet.bytes, packet.size < sizeof tag ? 0 : sizeof tag);
    if (tag == LUM_MATCH_TAG && net->world->engine->is_match)
        return LUM_SUBJECT_MATCH;
    if (tag == LUM_UPDATE_TAG && is_replicated_to(net))
        return LUM_SUBJECT_UPDATE;
    const lum_message_kind *kind =
        tag && tag <= net->protocol->message_count ? &net->protocol->messages[tag - 1] : NULL;
    const char *flaw;
    if (!kind)
        lum_fail(LUM_ERROR_INVALID, "it has sent what is no message");
    else if (net->endpoint->is_server && !kind->desc.on_server)
        lum_fail(LUM_ERROR_INVALID, "it has sent %s, which has no handler on a server", kind->type->name);
    else if (packet.size != sizeof tag + kind->type->packed_size)
        lum_fail(LUM_ERROR_INVALID, "it has sent %s with the wrong size", kind->type->name);
    else if ((flaw = lum_value_invalid_field(kind->type, packet.bytes + sizeof tag, true)))
        lum_fail(LUM_ERROR_INVALID, "it has sent a %s.%s that is not finite", kind->type->name, flaw);
    else
        return kind->type->name_hash;
    return 0;
}

/* What may be lost is the first to go when the ticks are not taking anything. */
static void take_packet(lum_net *net, lum_connection *from, lum_slice packet, bool is_reliable)
{
    const bool is_server = net->endpoint->is_server;
    const size_t room = is_server ? MAX_WAITING : MAX_INBOX_SIZE, cost = packet.size + sizeof(lum_arrival);
    const uint64_t subject = subject_of(net, packet);
    const lum_slice body =
        subject ? (lum_slice){ packet.bytes + sizeof(uint16_t), packet.size - sizeof(uint16_t) } : packet;
    if (!subject)
        lum_connections_drop(net, from, LUM_PEER_BAD_MESSAGE, lum_error_message());
    else if (subject == LUM_SUBJECT_UPDATE)
        lum_replication_take_notice(net, from, body);
    else if (is_server && subject != LUM_SUBJECT_MATCH && --from->tokens < 0)
        lum_connections_drop(net, from, LUM_PEER_TOO_FAST, "it sends more messages a second than the limit");
    else if (!is_reliable && from->waiting + cost > room / 4)
        return;
    else if ((from->waiting += cost) > room ||
             !lum_arrival_append(is_reliable ? lum_replication_queue_for(net, from) : &net->inbox, from->peer.id,
                                 subject, body.bytes, body.size))
        lum_connections_drop(net, from, LUM_PEER_TOO_FAST, "too much of what it has sent is waiting for a tick");
    else
        atomic_fetch_add(&net->messages_received, 1);
}

static size_t frame_limit(const lum_connections *endpoint, const lum_connection *from)
{
    if (from->stage == LUM_ADMITTED)
        return endpoint->is_server ? MAX_MESSAGE_SIZE : LUM_MAX_FRAME_SIZE;
    return endpoint->is_server ? sizeof(lum_hello) : 0;
}

static void take_frame(lum_net *net, lum_connection *from, lum_slice frame)
{
    if (from->stage == LUM_ADMITTED)
        take_packet(net, from, frame, true);
    else if (net->endpoint->is_server)
        take_hello(net, from, frame);
    else
        admit(net, from);
}

static void on_stream_received(void *context, unsigned stream, const char *bytes, size_t size)
{
    lum_connection *from = context;
    lum_net *net = from->net;
    lum_slice input = { bytes, size }, frame;
    const bool is_bulk = stream == LUM_BULK_STREAM && is_replicated_to(net);
    if (stream != LUM_MESSAGE_STREAM && !is_bulk)
        lum_connections_drop(net, from, LUM_PEER_BAD_MESSAGE, "it has written to a stream that is not in use");
    while (from->session && !from->is_parting) {
        const lum_reassembly result =
            is_bulk ? lum_frame_read(&from->bulk_frames, &input, MAX_BULK_SIZE, &frame)
                    : lum_frame_read(&from->frames, &input, frame_limit(net->endpoint, from), &frame);
        if (result == LUM_MESSAGE_INCOMPLETE)
            return;
        if (result == LUM_MESSAGE_COMPLETE && is_bulk)
            lum_replication_take_update(net, from, NULL, frame);
        else if (result == LUM_MESSAGE_COMPLETE)
            take_frame(net, from, frame);
        else
            lum_connections_drop(net, from, LUM_PEER_BAD_MESSAGE, lum_error_message());
    }
}

static void take_unsequenced(lum_net *net, lum_connection *from, uint32_t number, lum_slice packet)
{
    if (from->client)
        lum_replication_take_inputs(net, from, number, packet);
    else if (is_replicated_to(net))
        lum_replication_take_update(net, from, &number, packet);
    else
        lum_connections_drop(net, from, LUM_PEER_BAD_MESSAGE, "it has sent a datagram that is no part of a message");
}

/* One can overtake the frame that admits a client, and then counts as lost. */
static void on_datagram_received(void *context, const char *bytes, size_t size)
{
    lum_connection *from = context;
    lum_slice packet = { bytes, size };
    uint32_t number;
    if (from->stage != LUM_ADMITTED || from->is_parting)
        return;
    if (lum_unsequenced_read(&packet, &number)) {
        take_unsequenced(from->net, from, number, packet);
        return;
    }
    const lum_reassembly result = lum_fragment_read(&from->fragments, (lum_slice){ bytes, size }, &packet);
    if (result == LUM_MESSAGE_COMPLETE)
        take_packet(from->net, from, packet, false);
    else if (result == LUM_MESSAGE_REFUSED)
        lum_connections_drop(from->net, from, LUM_PEER_BAD_MESSAGE, lum_error_message());
}

static void on_stream_acknowledged(void *connection, unsigned stream, uint64_t total)
{
    if (stream == LUM_MESSAGE_STREAM)
        lum_connections_acknowledge(connection, total);
    else
        lum_replication_acknowledge_stream(connection, total);
}

/* A server does not take a client's word for why it has left. */
static lum_peer_event_kind event_for(const lum_connection *connection, const lum_session_end *end)
{
    const bool is_reason =
        (end->code > LUM_PEER_CONNECTED && end->code <= LUM_PEER_BAD_MESSAGE) || end->code == LUM_PEER_WRONG_PASSWORD;
    switch (end->kind) {
    case LUM_END_CLOSED:
        return is_reason && !connection->net->endpoint->is_server ? (lum_peer_event_kind)end->code
                                                                  : LUM_PEER_DISCONNECTED;
    case LUM_END_NOT_TRUSTED:
        return LUM_PEER_NOT_TRUSTED;
    case LUM_END_FAILED:
        return connection->stage == LUM_CONNECTING ? LUM_PEER_TIMED_OUT : LUM_PEER_DISCONNECTED;
    default:
        return LUM_PEER_TIMED_OUT;
    }
}

static void on_ended(void *context, const lum_session_end *end)
{
    lum_connection *connection = context;
    const lum_peer_event_kind kind = event_for(connection, end);
    const char *cause = end->kind != LUM_END_CLOSED ? end->cause : NULL;
    char refusal[64];
    if (!cause && kind != LUM_PEER_DISCONNECTED) {
        snprintf(refusal, sizeof refusal, "it has refused this client: %s", lum_peer_event_text(kind));
        cause = refusal;
    }
    lum_connections_remove(connection->net, connection, kind, connection->peer.id ? cause : NULL);
}

const lum_session_handlers lum_receiver = {
    .accepted = on_accepted,
    .connected = on_connected,
    .stream_received = on_stream_received,
    .datagram_received = on_datagram_received,
    .stream_acknowledged = on_stream_acknowledged,
    .ended = on_ended,
};
