/* Queues what the game sends, and sends it after the tick with the updates of replication.
 *
 * A value waits as it was given, since only the main thread can translate its entities. */
#include "base/sized_struct.h"
#include "net/connections.h"
#include "net/endpoint.h"
#include "net/pack.h"

#include <lumina/log.h>
#include <lumina/trace.h>

enum {
    MAX_OUTBOX_SIZE = 64 << 20,
    MOST_FOR_NEWCOMERS = 4 << 20, /* in a tick, but for the update that passes it */
};

typedef enum outgoing_kind {
    SEND,
    DISCONNECT,
    CONNECT,
    LISTEN,
    CLOSE,
} outgoing_kind;

/* It is followed by `size` bytes: a value, or a lum_net_settings. */
typedef struct outgoing {
    lum_peer to;
    uint64_t subject; /* the hash of a message's name */
    outgoing_kind kind;
    uint32_t size;
} outgoing;

static lum_status apply_add(lum_engine *engine, const lum_effect *effect)
{
    lum_net *net = lum_subsystem_state(engine, &lum_net_subsystem);
    const outgoing *head = effect->arguments;
    char *room = NULL;
    pthread_mutex_lock(&net->lock);
    if (net->outbox.length > MAX_OUTBOX_SIZE)
        lum_fail(LUM_ERROR_LIMIT, "%d MiB of messages have been sent in this tick, which is the limit",
                 MAX_OUTBOX_SIZE >> 20);
    else if ((room = lum_vector_push(&net->outbox, sizeof *head + head->size, "messages")))
        memcpy(mempcpy(room, head, sizeof *head), effect->payload, head->size);
    atomic_store(&net->has_outgoing, true);
    pthread_mutex_unlock(&net->lock);
    return room ? LUM_OK : lum_error_status();
}

static lum_status add(lum_engine *engine, outgoing head, const void *bytes, const lum_type *type)
{
    return lum_effect_emit(engine, &(lum_effect){ apply_add, LUM_EFFECT_ARGUMENTS(head), .payload = bytes,
                                                  .payload_size = head.size, .payload_type = type });
}

static bool is_message(lum_net *net, const lum_type *type)
{
    pthread_mutex_lock(&net->lock);
    const bool is_added = lum_protocol_find(net->protocol, type->name_hash);
    pthread_mutex_unlock(&net->lock);
    return is_added;
}

lum_status lum_net_send(lum_engine *engine, lum_peer to, lum_component type, const void *message)
{
    LUM_REQUIRE_ARGUMENT(message, LUM_ERROR_INVALID);
    lum_net *net = lum_engine_net(engine, __func__);
    const lum_type *sent = net ? lum_world_type(net->world, type) : NULL;
    if (!sent)
        return net ? lum_fail(LUM_ERROR_INVALID, "%s: its type has not been declared", __func__) : lum_error_status();
    const char *flaw = lum_value_invalid_field(sent, message, false);
    if (flaw)
        return lum_fail(LUM_ERROR_INVALID, "cannot send %s: its .%s is not finite", sent->name, flaw);
    if (!is_message(net, sent))
        return lum_fail(LUM_ERROR_INVALID, "%s: its type has not been added with lum_message_add", __func__);
    return add(engine, (outgoing){ to, sent->name_hash, SEND, sent->size }, message, sent);
}

static lum_status join(lum_engine *engine, const lum_join_desc *desc, const char *function)
{
    lum_net_settings settings;
    if (!lum_engine_net(engine, function) || lum_net_settings_for_client(&settings, desc) != LUM_OK)
        return lum_error_status();
    return add(engine, (outgoing){ .kind = CONNECT, .size = sizeof settings }, &settings, NULL);
}

lum_status lum_net_connect(lum_engine *engine, const char *address)
{
    LUM_REQUIRE_ARGUMENT(address, LUM_ERROR_INVALID);
    return join(engine, &(lum_join_desc){ .address = address }, __func__);
}

lum_status lum_net_join(lum_engine *engine, const lum_join_desc *desc)
{
    lum_join_desc own;
    return LUM_DESCRIPTOR_READ(&own, desc) == LUM_OK ? join(engine, &own, __func__) : lum_error_status();
}

lum_status lum_outbox_listen(lum_engine *engine, const lum_listen_desc *desc)
{
    lum_net_settings settings;
    if (lum_net_settings_for_server(&settings, desc) != LUM_OK)
        return lum_error_status();
    return add(engine, (outgoing){ .kind = LISTEN, .size = sizeof settings }, &settings, NULL);
}

lum_status lum_net_close(lum_engine *engine)
{
    return lum_engine_net(engine, __func__) ? add(engine, (outgoing){ .kind = CLOSE }, "", NULL) : lum_error_status();
}

lum_status lum_net_disconnect(lum_engine *engine, lum_peer peer)
{
    lum_net *net = lum_engine_net(engine, __func__);
    return net ? add(engine, (outgoing){ peer, .kind = DISCONNECT }, "", NULL) : lum_error_status();
}

static uint64_t lasting(void *net, uint64_t entity)
{
    return lum_world_resolve(((const lum_net *)net)->world, (lum_entity){ entity }).id;
}

static bool pack_message(lum_net *net, const lum_message_kind *kind, const char *value)
{
    const uint16_t tag = (uint16_t)(kind - net->protocol->messages + 1);
    const lum_translator translators[] = { { lum_replicas_original, &net->replicas }, { lasting, net } };
    net->scratch.length = 0;
    char *room = lum_vector_push(&net->scratch, sizeof tag + kind->type->packed_size, "a message");
    if (room)
        lum_value_pack(kind->type, value, mempcpy(room, &tag, sizeof tag), &translators[net->endpoint->is_server]);
    return room;
}

static void deliver(lum_net *net, const outgoing *head, const char *value)
{
    const lum_message_kind *kind = head->kind == SEND ? lum_protocol_find(net->protocol, head->subject) : NULL;
    const bool is_for_all = head->to.id == LUM_ALL_CLIENTS.id && net->endpoint->is_server;
    lum_connection *first = is_for_all ? net->endpoint->connections : lum_connections_find(net, head->to.id);
    if (!first || (head->kind == SEND && (!kind || kind->type->size != head->size || !pack_message(net, kind, value))))
        return;
    for (lum_connection *to = first; to < first + (is_for_all ? net->endpoint->count : 1); to++) {
        if (to->peer.id && kind)
            lum_connections_send(net, to, &net->scratch, !(kind->desc.flags & LUM_MESSAGE_UNRELIABLE));
        else if (to->peer.id)
            lum_connections_drop(net, to, LUM_PEER_DISCONNECTED, NULL);
    }
}

static void change_role(lum_net *net, const outgoing *head, const char *bytes)
{
    lum_net_settings settings;
    memcpy(&settings, bytes, head->size);
    if (head->kind == CLOSE) {
        lum_endpoint_close(net);
    } else if (head->kind == CONNECT) {
        lum_endpoint_connect(net, &settings);
    } else if (lum_endpoint_listen(net, &settings) == LUM_OK) {
        net->endpoint->is_declared = false;
    } else {
        LUM_LOG_WARNING("net", "%s", lum_error_message());
        lum_inbox_add_peer_event(net, LUM_SERVER.id, LUM_PEER_CANNOT_LISTEN);
    }
}

static void empty_outbox(lum_net *net)
{
    pthread_mutex_lock(&net->lock);
    const lum_vector full = net->outbox;
    net->outbox = net->outgoing;
    net->outgoing = full;
    net->outbox.length = 0;
    atomic_store(&net->has_outgoing, false);
    pthread_mutex_unlock(&net->lock);

    outgoing head;
    for (size_t at = 0; at < full.length && !net->is_offline; at += sizeof head + head.size) {
        memcpy(&head, full.bytes + at, sizeof head);
        if (head.kind != SEND && head.kind != DISCONNECT)
            change_role(net, &head, full.bytes + at + sizeof head);
        else if (net->endpoint)
            deliver(net, &head, full.bytes + at + sizeof head);
    }
}

static bool pack_update(lum_net *net, uint64_t since)
{
    lum_writer writer = { .bytes = &net->scratch };
    net->scratch.length = 0;
    lum_put(&writer, &(uint16_t){ LUM_UPDATE_TAG }, sizeof(uint16_t));
    lum_replicator_put_update(&net->replicator, net->protocol, since, &writer);
    if (!writer.failed && net->scratch.length > LUM_MAX_UPDATE_SIZE)
        lum_fail(LUM_ERROR_LIMIT, "its update is past the limit of %d MiB", LUM_MAX_UPDATE_SIZE >> 20);
    return !writer.failed && net->scratch.length <= LUM_MAX_UPDATE_SIZE;
}

/* Most clients have had the same round, and share an update. Newcomers get the whole world, so a crowd of them takes
 * several ticks. */
static void send_updates(lum_net *net, bool to_newcomers)
{
    uint64_t packed_since = UINT64_MAX;
    size_t sent = 0;
    bool is_packed = false;
    LUM_FOR_EACH_CONNECTION(to, net->endpoint) {
        if (!to->peer.id || to->round == net->replicator.round || to->updates >= LUM_MAX_UPDATES ||
            (to->round == 0) != to_newcomers || (to_newcomers && sent > MOST_FOR_NEWCOMERS))
            continue;
        if (packed_since != to->round)
            is_packed = pack_update(net, packed_since = to->round);
        to->round = net->replicator.round;
        sent += net->scratch.length;
        if (is_packed)
            lum_connections_send(net, to, &net->scratch, true);
        else
            lum_connections_drop(net, to, LUM_PEER_DISCONNECTED, lum_error_message());
    }
}

static uint64_t oldest_round(const lum_net *net)
{
    uint64_t oldest = net->replicator.round;
    LUM_FOR_EACH_CONNECTION(to, net->endpoint)
        oldest = to->peer.id && to->round ? LUM_MIN(oldest, to->round) : oldest;
    return oldest;
}

static void replicate(lum_net *net)
{
    LUM_ZONE("replication");
    if (net->endpoint->by_peer.count && lum_replicator_scan(&net->replicator, net->world, net->protocol) != LUM_OK)
        lum_connections_drop_all(net, LUM_PEER_DISCONNECTED, lum_error_message());
    if (net->endpoint->by_peer.count) {
        send_updates(net, false);
        send_updates(net, true);
        lum_replicator_forget(&net->replicator, oldest_round(net));
    }
    if (!net->endpoint->by_peer.count && net->replicator.packed.bytes)
        lum_replicator_clear(&net->replicator);
}

/* Updates go first, so that a message can speak of an entity that is new. */
void lum_net_flush(lum_net *net, bool has_ticked)
{
    const bool has_outgoing = atomic_load(&net->has_outgoing);
    if (has_ticked && net->endpoint && net->endpoint->is_server && net->protocol->replicated_count)
        replicate(net);
    if (has_outgoing)
        empty_outbox(net);
    lum_endpoint_transmit(net);
}
