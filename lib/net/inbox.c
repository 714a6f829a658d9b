/* Puts what the network has brought in the input record, and hands it to the handlers of messages.
 *
 * What has come out of the record is checked again, since it may be a replay's.
 *
 * The roster of peers is part of the world. So a game hears of each peer's coming and going exactly once, even when a
 * save brings back a world whose peers have gone. */
#include "input/input_record.h"
#include "net/connections.h"
#include "net/endpoint.h"
#include "net/replication_client.h"
#include "world/buffer.h"
#include "world/event.h"
#include "world/observer.h"
#include "world/pack.h"
#include "world/raw_access.h"

#include <lumina/log.h>
#include <lumina/trace.h>

enum {
    MOST_FOR_A_TICK = 16 << 20 /* but for the arrival that passes it */
};

static const char what[] = "what the network has brought";

bool lum_arrival_append(lum_vector *queue, uint64_t peer, uint64_t subject, const void *bytes, size_t size)
{
    char *room = lum_vector_push(queue, sizeof(lum_arrival) + size, what);
    if (room)
        memcpy(mempcpy(room, &(lum_arrival){ peer, subject, size }, sizeof(lum_arrival)), bytes, size);
    return room;
}

bool lum_inbox_add(lum_net *net, uint64_t peer, uint64_t subject, const void *bytes, size_t size)
{
    return lum_arrival_append(&net->inbox, peer, subject, bytes, size);
}

void lum_inbox_add_peer_event(lum_net *net, uint64_t peer, lum_peer_event_kind event_kind)
{
    lum_inbox_add(net, peer, LUM_SUBJECT_PEER_EVENT, &(uint32_t){ event_kind }, sizeof(uint32_t));
}

void lum_inbox_keep_only_peer_events(lum_net *net)
{
    size_t kept = 0;
    lum_arrival next;
    for (size_t at = 0; at < net->inbox.length; at += sizeof next + next.size) {
        memcpy(&next, net->inbox.bytes + at, sizeof next);
        if (next.subject != LUM_SUBJECT_PEER_EVENT)
            continue;
        memmove(net->inbox.bytes + kept, net->inbox.bytes + at, sizeof next + next.size);
        kept += sizeof next + next.size;
    }
    net->inbox.length = kept;
}

static uint64_t *roster_of(const lum_net *net, size_t *count)
{
    const lum_buffer_body *roster = lum_buffer_sole(net->world, LUM_NET_ROSTER);
    *count = roster ? LUM_ITEM_COUNT(&roster->values, uint64_t) : 0;
    return roster ? LUM_ITEMS(&roster->values, uint64_t) : NULL;
}

/* It is in order. Returns the peer's place, or where that would be. */
static size_t place_in_roster(const lum_net *net, uint64_t peer, bool *is_there)
{
    size_t count, low = 0;
    const uint64_t *peers = roster_of(net, &count);
    for (size_t high = count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (peers[middle] < peer)
            low = middle + 1;
        else
            high = middle;
    }
    *is_there = low < count && peers[low] == peer;
    return low;
}

/* The news goes before what is waiting, which may be from a peer that the save does not know. A client has to part,
 * since its replicas are no longer what its server takes them for. */
static void follow_restore(lum_net *net)
{
    size_t count;
    const uint64_t *peers = roster_of(net, &count);
    const bool is_server = net->endpoint && net->endpoint->is_server;
    net->is_restored = false;
    if (!is_server && atomic_load(&net->peers)) {
        lum_connections_drop_all(net, LUM_PEER_DISCONNECTED, NULL);
        lum_inbox_keep_only_peer_events(net);
        return;
    }
    lum_vector waiting = net->inbox;
    net->inbox = (lum_vector){ 0 };
    for (size_t i = 0; i < count; i++)
        if (!is_server || !lum_connections_find(net, peers[i]))
            lum_inbox_add_peer_event(net, peers[i], LUM_PEER_DISCONNECTED);
    for (size_t i = 0; is_server && i < net->endpoint->count; i++)
        if (net->endpoint->connections[i].peer.id)
            lum_inbox_add_peer_event(net, net->endpoint->connections[i].peer.id, LUM_PEER_CONNECTED);
    lum_vector_append(&net->inbox, waiting.bytes, waiting.length, what);
    lum_vector_free(&waiting);
}

/* A game that is not a welcomed client plays as a server does, even if it has no connection. */
static lum_status gather_replication(lum_net *net)
{
    lum_connection *server = lum_connections_find(net, LUM_SERVER.id);
    if (server && server->server && lum_replication_present(net, server) != LUM_OK)
        return lum_error_status();
    const bool is_client = server && server->server;
    return !is_client && net->protocol->schema.has_players && !net->world->engine->is_replay
               ? lum_replication_post_players(net)
               : LUM_OK;
}

lum_status lum_net_post(lum_net *net)
{
    if (net->is_restored && !net->is_offline)
        follow_restore(net);
    lum_endpoint_receive(net);
    if (gather_replication(net) != LUM_OK)
        return lum_error_status();
    size_t size = 0;
    for (lum_arrival next; size < net->inbox.length && size < MOST_FOR_A_TICK; size += sizeof next + next.size) {
        memcpy(&next, net->inbox.bytes + size, sizeof next);
        lum_connection *from = next.subject <= LUM_SUBJECT_UPDATE ? NULL : lum_connections_find(net, next.peer);
        if (from)
            from->waiting -= LUM_MIN(from->waiting, sizeof next + sizeof(uint16_t) + next.size);
    }
    if (!size)
        return LUM_OK;
    const lum_status status = lum_input_post_bytes(net->input, LUM_NET_BYTES, net->inbox.bytes, size);
    memmove(net->inbox.bytes, net->inbox.bytes + size, net->inbox.length -= size);
    return status;
}

static lum_status call(lum_net *net, const lum_message_desc *desc, uint64_t peer, const void *message)
{
    lum_message_handler *handler = peer == LUM_SERVER.id ? desc->on_client : desc->on_server;
    if (!handler)
        return LUM_OK;
    const char *name = lum_world_type(net->world, desc->type)->name;
    const uint32_t serial = lum_error_serial();
    lum_observe_before_stages(net->world, LUM_CAUSE_ENGINE, lum_net_subsystem.name);
    const lum_status status = handler(net->world->engine, (lum_peer){ peer }, message);
    lum_observe_before_stages(net->world, LUM_CAUSE_HANDLER, name);
    if (status == LUM_OK)
        return LUM_OK;
    return lum_fail(status, "the handler of %s has failed: %s", name, lum_error_since(serial, status));
}

static lum_status change_roster(lum_net *net, size_t place, uint64_t peer, bool adding)
{
    size_t count;
    uint64_t *peers = roster_of(net, &count);
    if (!adding)
        memmove(peers + place, peers + place + 1, (count - place - 1) * sizeof *peers);
    const lum_buffer_body *roster =
        lum_buffer_resize_sole(net->world, LUM_NET_ROSTER, adding ? count + 1 : count - 1, 0);
    if (!roster)
        return lum_error_status();
    if (adding) {
        peers = LUM_ITEMS(&roster->values, uint64_t);
        memmove(peers + place + 1, peers + place, (count - place) * sizeof *peers);
        peers[place] = peer;
    }
    return LUM_OK;
}

/* A server that has never answered is not in the roster, but its client has to hear of it. */
static lum_status take_peer_event(lum_net *net, const lum_arrival *arrival, const char *bytes)
{
    const lum_peer_event event = { { arrival->peer },
                                   (lum_peer_event_kind)lum_take_u32(&(lum_reader){ bytes, arrival->size, false }),
                                   { 0 } };
    const bool comes = event.kind == LUM_PEER_CONNECTED, is_server = arrival->peer == LUM_SERVER.id;
    bool is_known;
    const size_t place = place_in_roster(net, arrival->peer, &is_known);
    if (comes == is_known && (comes || !is_server))
        return LUM_OK;
    if (comes != is_known && change_roster(net, place, arrival->peer, comes) != LUM_OK)
        return lum_error_status();
    if (is_server && !comes)
        lum_replicas_destroy_all(&net->replicas);
    if (lum_event_emit_now(net->world, (lum_entity){ 0 }, lum_world_type(net->world, LUM_PEER_EVENT), &event) != LUM_OK)
        return lum_error_status();
    return call(net, &net->protocol->on_peer, arrival->peer, &event);
}

static lum_status take_message(lum_net *net, const lum_arrival *arrival, const char *bytes)
{
    const lum_message_kind *kind = lum_protocol_find(net->protocol, arrival->subject);
    if (!kind || kind->type->packed_size != arrival->size || lum_value_invalid_field(kind->type, bytes, true))
        return LUM_OK;
    if (!lum_vector_reserve(&net->scratch, kind->type->size, what))
        return lum_error_status();
    const lum_translator from_server = { lum_replicas_local, &net->replicas };
    lum_value_unpack(kind->type, bytes, net->scratch.bytes,
                     arrival->peer == LUM_SERVER.id ? &from_server : &lum_same_entities);
    return call(net, &kind->desc, arrival->peer, net->scratch.bytes);
}

static lum_status take_arrival(lum_net *net, const lum_arrival *arrival, const char *bytes)
{
    bool is_known;
    if (arrival->subject == LUM_SUBJECT_PEER_EVENT)
        return take_peer_event(net, arrival, bytes);
    place_in_roster(net, arrival->peer, &is_known);
    if (!is_known)
        return LUM_OK;
    if (arrival->subject == LUM_SUBJECT_UPDATE)
        return lum_replicas_apply(&net->replicas, &net->protocol->schema, bytes, arrival->size);
    return take_message(net, arrival, bytes);
}

void lum_net_dispatch(lum_net *net)
{
    size_t count;
    const char *pieces = lum_input_applied(net->input, LUM_NET_BYTES, &count);
    net->delivery.length = 0;
    if (!count ||
        !lum_vector_append(&net->delivery, pieces, count * lum_world_type(net->world, LUM_NET_BYTES)->size, what))
        return;
    LUM_ZONE("messages");
    lum_reader reader = { net->delivery.bytes, net->delivery.length, false };
    for (lum_arrival next; reader.left >= sizeof next;) {
        memcpy(&next, lum_take(&reader, 1, sizeof next), sizeof next);
        const char *bytes = next.peer ? lum_take(&reader, next.size, 1) : NULL;
        if (!bytes)
            break;
        lum_connection *from = take_arrival(net, &next, bytes) == LUM_OK ? NULL : lum_connections_find(net, next.peer);
        if (from)
            lum_connections_drop(net, from, LUM_PEER_BAD_MESSAGE, lum_error_message());
    }
}
