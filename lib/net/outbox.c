/* Queues what the game sends, and sends it after the tick.
 *
 * A value waits as it was given, since only the main thread can translate its entities. */
#include "base/sized_struct.h"
#include "net/connections.h"
#include "net/endpoint.h"
#include "net/replication_client.h"
#include "world/pack.h"

#include <lumina/log.h>

enum {
    MAX_OUTBOX_SIZE = 64 << 20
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

/* Under replication each client is told only of the entities that it may see. */
static void send_message(lum_net *net, lum_connection *to, const lum_message_kind *kind, const char *value)
{
    const uint16_t tag = (uint16_t)(kind - net->protocol->messages + 1);
    const bool is_reliable = !(kind->desc.flags & LUM_MESSAGE_UNRELIABLE);
    const lum_translator translators[] = { { lum_replicas_original, &net->replicas }, { lasting, net } };
    net->scratch.length = 0;
    char *room = lum_vector_push(&net->scratch, sizeof tag + kind->type->packed_size, "a message");
    if (room && to->client)
        lum_replication_pack_message(net, to, kind->type, value, mempcpy(room, &tag, sizeof tag), is_reliable);
    else if (room)
        lum_value_pack(kind->type, value, mempcpy(room, &tag, sizeof tag), &translators[net->endpoint->is_server]);
    if (room && to->peer.id)
        lum_connections_send(net, to, &net->scratch, is_reliable);
}

static void deliver(lum_net *net, const outgoing *head, const char *value)
{
    const lum_message_kind *kind = head->kind == SEND ? lum_protocol_find(net->protocol, head->subject) : NULL;
    if (head->kind == SEND && (!kind || kind->type->size != head->size))
        return;
    if (!kind || kind->type->references.length)
        lum_replication_catch_up(net);
    const bool is_for_all = head->to.id == LUM_ALL_CLIENTS.id && net->endpoint->is_server;
    lum_connection *first = is_for_all ? net->endpoint->connections : lum_connections_find(net, head->to.id);
    for (lum_connection *to = first; first && to < first + (is_for_all ? net->endpoint->count : 1); to++) {
        if (to->peer.id && kind)
            send_message(net, to, kind, value);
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

void lum_net_flush(lum_net *net, bool has_ticked)
{
    if (has_ticked && net->endpoint && net->endpoint->is_server)
        lum_replication_end_tick(net);
    if (atomic_load(&net->has_outgoing))
        empty_outbox(net);
    lum_connection *server = lum_connections_find(net, LUM_SERVER.id);
    if (server && server->server)
        lum_replication_answer(net, server);
    if (has_ticked && net->endpoint && lum_schema_is_in_use(&net->protocol->schema))
        lum_net_publish_traffic(net);
    lum_endpoint_transmit(net);
}
