/* Gives each client a player, a view and a queue of inputs, and joins those to its connection. */
#include "net/replication_server.h"

#include "base/memory.h"
#include "net/connections.h"
#include "replication/delivery.h"
#include "replication/input_stream.h"
#include "replication/players.h"
#include "world/pack.h"
#include "world/raw_access.h"

#include <lumina/cast.h>
#include <lumina/trace.h>

#include <stdlib.h>

enum {
    MAX_LAST_UPDATE_SIZE = 2 << 20
};

_Static_assert(LUM_MAX_PACKET_SIZE == (int)LUM_FRAGMENT_SIZE && LUM_MAX_CLIENTS < (int)LUM_MAX_SEATS, "each must fit");

static const char what[] = "a client";
static const double reordering_seconds = 0.1;

typedef struct lum_remote_client {
    lum_client_view view;
    lum_input_queue inputs;
    lum_welcome welcome;   /* the last that it has been sent */
    uint64_t barrier_tick; /* likewise */
} lum_remote_client;

static lum_connection **players_of(const lum_replication_server *server, size_t *count)
{
    *count = LUM_ITEM_COUNT(&server->by_player, lum_connection *);
    return LUM_ITEMS(&server->by_player, lum_connection *);
}

static lum_writer begin_notice(lum_net *net, lum_notice_kind kind)
{
    lum_writer writer = { .bytes = &net->notice };
    net->notice.length = 0;
    lum_put(&writer, &(uint16_t){ LUM_UPDATE_TAG }, sizeof(uint16_t));
    lum_put(&writer, &(uint8_t){ (uint8_t)kind }, 1);
    return writer;
}

static void send_notice(lum_net *net, lum_connection *to, const lum_writer *writer)
{
    if (to->peer.id && writer->failed)
        lum_connections_drop(net, to, LUM_PEER_DISCONNECTED, lum_error_message());
    else if (to->peer.id)
        lum_connections_send(net, to, writer->bytes, true);
}

static void keep_welcomed(lum_net *net, lum_connection *to)
{
    const lum_schema *schema = &net->protocol->schema;
    const lum_game_time *time = lum_world_game_time(net->world);
    lum_welcome *last = &to->client->welcome;
    const lum_welcome welcome = { net->server.tick, time->tick_rate, schema->has_players ? time->time_scale : 1,
                                  to->client->view.player, lum_schema_update_period(schema, time->tick_rate) };
    if (last->tick_rate == welcome.tick_rate && last->time_scale == welcome.time_scale &&
        last->period == welcome.period)
        return;
    *last = welcome;
    lum_writer writer = begin_notice(net, LUM_NOTICE_WELCOME);
    lum_put(&writer, &welcome, sizeof welcome);
    send_notice(net, to, &writer);
}

/* The lowest that is free. A server's own player is 0. Returns false after lum_fail. */
static bool take_number(lum_replication_server *server, lum_connection *client, bool has_own_player)
{
    size_t count, number = has_own_player;
    for (lum_connection *const *taken = players_of(server, &count); number < count && taken[number];)
        number++;
    if (!lum_vector_reserve(&server->by_player, (number + 1) * sizeof client, what))
        return false;
    server->by_player.length = LUM_MAX(count, number + 1) * sizeof client;
    players_of(server, &count)[client->client->view.player = (uint32_t)number] = client;
    return true;
}

void lum_replication_admit(lum_net *net, lum_connection *client)
{
    const lum_schema *schema = &net->protocol->schema;
    lum_replication_server *server = &net->server;
    if (!lum_schema_is_in_use(schema))
        return;
    server->tick += !server->tick;
    if ((client->client = lum_allocate(1, sizeof *client->client, what))) {
        client->client->view = (lum_client_view){ .player = LUM_NO_PLAYER, .last_tick = server->tick - 1 };
        server->client_count++;
    }
    if (!client->client || (schema->has_players && !take_number(server, client, schema->settings.sample)))
        lum_connections_drop(net, client, LUM_PEER_SERVER_FULL, lum_error_message());
    else
        keep_welcomed(net, client);
}

/* Replicas go with the connection, but singletons stay, so their last values must not be lost. */
static void send_singletons(lum_net *net, lum_connection *to)
{
    lum_writer writer = begin_notice(net, LUM_NOTICE_SINGLETONS);
    lum_packer_put_singletons(&net->server.packer, &to->client->view, &writer);
    const lum_slice frame = { net->notice.bytes, net->notice.length };
    if (!writer.failed && frame.size <= MAX_LAST_UPDATE_SIZE &&
        lum_frame_send(net->endpoint->driver, to->session, frame) == LUM_OK)
        to->written += LUM_FRAME_HEADER_SIZE + frame.size;
}

void lum_replication_dismiss(lum_net *net, lum_connection *client, bool is_parting)
{
    lum_remote_client *own = client->client;
    if (!own)
        return;
    if (is_parting && own->view.slots.count)
        send_singletons(net, client);
    if (own->view.player != LUM_NO_PLAYER)
        players_of(&net->server, &(size_t){ 0 })[own->view.player] = NULL;
    lum_client_view_free(&own->view);
    free(own);
    client->client = NULL;
    net->server.client_count--;
}

static lum_status take_packet(lum_net *net, lum_remote_client *from, uint32_t sequence, lum_reader *packet)
{
    const lum_type *input = net->protocol->schema.input;
    lum_acknowledgements acknowledgements = { .newest = sequence };
    acknowledgements.bits[0] = lum_take_u64(packet);
    acknowledgements.bits[1] = lum_take_u64(packet);
    if (packet->left && !input)
        lum_reader_refuse(packet, "it has an input, and the game has none");
    const uint64_t reordering = (uint64_t)(reordering_seconds * from->welcome.tick_rate) + 1;
    if (packet->failed || lum_client_view_acknowledge(&from->view, &acknowledgements, reordering) != LUM_OK)
        return lum_error_status();
    lum_net_count_updates(net, from->view.settled);
    from->view.settled = (lum_delivery_count){ 0 };
    return packet->left && input ? lum_input_queue_take_packet(&from->inputs, input, packet) : LUM_OK;
}

void lum_replication_take_inputs(lum_net *net, lum_connection *from, uint32_t sequence, lum_slice packet)
{
    if (--from->packet_tokens < 0)
        lum_connections_drop(net, from, LUM_PEER_TOO_FAST, "it sends more packets of input a second than the limit");
    else if (take_packet(net, from->client, sequence, &(lum_reader){ packet.bytes, packet.size, false }) != LUM_OK)
        lum_connections_drop(net, from, LUM_PEER_BAD_MESSAGE, lum_error_message());
}

void lum_replication_acknowledge_stream(lum_connection *from, uint64_t total)
{
    if (from->client)
        lum_client_view_acknowledge_stream(&from->client->view, total);
}

static lum_status post_own_player(lum_net *net)
{
    const lum_schema *schema = &net->protocol->schema;
    char packed[LUM_MAX_INPUT_SIZE];
    if (lum_players_sample(net->world->engine, schema->input, schema->settings.sample, 0, 0, packed) != LUM_OK)
        return lum_error_status();
    return lum_players_post(net->world->engine, schema->input, &(lum_seat){ .player = 0 }, packed);
}

/* A client may claim to have seen any time, so its lag is held within what can be rewound. */
static lum_status post_client(lum_net *net, const lum_connection *from)
{
    lum_input_queue *inputs = &from->client->inputs;
    const double tick_rate = lum_world_tick_rate(net->world);
    lum_input_queue_advance(inputs, tick_rate);
    const double lag = ((double)net->server.tick + 1 - lum_queued_input_shown_time(&inputs->current)) / tick_rate;
    const lum_seat seat = { from->peer, from->client->view.player,
                            inputs->has_begun ? lum_clamp((float)lag, 0, LUM_MAX_REWIND) : 0 };
    return lum_players_post(net->world->engine, net->protocol->schema.input, &seat, inputs->current.packed);
}

lum_status lum_replication_post_players(lum_net *net)
{
    size_t count;
    lum_connection *const *clients = players_of(&net->server, &count);
    lum_status status = net->protocol->schema.settings.sample && !(count && clients[0]) ? post_own_player(net) : LUM_OK;
    for (size_t number = 0; status == LUM_OK && number < count; number++)
        status = clients[number] ? post_client(net, clients[number]) : LUM_OK;
    return status;
}

static bool send_datagram(void *data, uint32_t sequence, const char *bytes, size_t size)
{
    lum_connection *to = data;
    to->packet_tokens++;
    atomic_fetch_add(&to->net->messages_sent, 1);
    return lum_unsequenced_send(to->net->endpoint->driver, to->session, sequence, (lum_slice){ bytes, size }) == LUM_OK;
}

static bool write_stream(void *data, const char *bytes, size_t size)
{
    const lum_connection *to = data;
    return to->net->endpoint->driver->write(to->session, LUM_BULK_STREAM, bytes, size) == LUM_OK;
}

/* An update that waited for the link would be out of date, so only what fits in the send window is written. */
static void update(lum_net *net, lum_connection *to)
{
    lum_replication_server *server = &net->server;
    const lum_session_statistics session = net->endpoint->driver->get_session_statistics(to->session);
    const size_t used = session.in_flight + session.unsent_datagram_bytes;
    lum_update_link link = { send_datagram, write_stream, to,
                             .room = to->window.size - LUM_MIN(used, to->window.size) };
    if (session.unsent_stream_bytes > to->window.size)
        link.room = LUM_MIN(link.room, LUM_MAX_PACKET_SIZE);
    if (!lum_client_view_follow(&to->client->view, &server->interest) ||
        !lum_packer_send(&server->packer, &to->client->view, &link, lum_world_tick_rate(net->world),
                         to->client->inputs.applied))
        lum_connections_drop(net, to, LUM_PEER_DISCONNECTED, lum_error_message());
    else
        to->window.has_held_back |= link.was_filled;
}

void lum_replication_catch_up(lum_net *net)
{
    lum_replication_server *server = &net->server;
    const lum_schema *schema = &net->protocol->schema;
    if (!server->client_count || server->shadows.tick == server->tick)
        return;
    LUM_ZONE("replication");
    server->interest.shadows = server->packer.shadows = &server->shadows;
    server->interest.schema = schema;
    server->interest.engine = net->world->engine;
    server->packer.codec = &net->codec;
    if (lum_shadows_update(&server->shadows, net->world, schema, &net->archetypes, server->tick) != LUM_OK) {
        lum_connections_drop_all(net, LUM_PEER_DISCONNECTED, lum_error_message());
        lum_replication_server_clear(server);
        return;
    }
    LUM_FOR_EACH_CONNECTION(each, net->endpoint) {
        if (each->client)
            keep_welcomed(net, each);
        if (each->client)
            update(net, each);
    }
}

static uint64_t next_round(const lum_net *net)
{
    const uint64_t period = lum_schema_update_period(&net->protocol->schema, lum_world_tick_rate(net->world));
    return (net->server.tick + period - 1) / period * period;
}

void lum_replication_end_tick(lum_net *net)
{
    lum_replication_server *server = &net->server;
    server->tick++;
    if (!server->client_count && server->shadows.count)
        lum_replication_server_clear(server);
    else if (server->client_count && next_round(net) == server->tick)
        lum_replication_catch_up(net);
}

typedef struct message_packing {
    lum_net *net;
    lum_connection *to;
    lum_writer *barriers; /* NULL for a message that waits for nothing */
    const char *packed;
} message_packing;

/* An entity that the client may not see is nobody, and one that has yet to arrive is hurried. */
static uint64_t mention(void *data, uint64_t handle)
{
    const message_packing *work = data;
    lum_client_view *view = &work->to->client->view;
    handle = lum_world_resolve(work->net->world, (lum_entity){ handle }).id;
    lum_client_view_slot *slot = lum_client_view_find(view, &work->net->server.shadows, handle);
    if (slot && work->barriers)
        lum_put(work->barriers, &(lum_barrier){ slot->id, slot->entered_tick }, sizeof(lum_barrier));
    if (slot && work->barriers && !slot->baseline) {
        lum_bitset_add(&view->sets[LUM_VIEW_URGENT], slot->id);
        slot->is_known = true;
    }
    return slot ? handle : 0;
}

static bool send_asset_name(void *data, size_t offset)
{
    const message_packing *work = data;
    const lum_asset asset = { lum_handle_load(work->packed + offset) };
    if (!asset.id)
        return true;
    lum_writer writer = begin_notice(work->net, LUM_NOTICE_ASSET);
    lum_put_asset_name(&writer, work->net->assets, asset);
    send_notice(work->net, work->to, &writer);
    return true;
}

/* A reliable message is shown with the state of its tick, as the game has seen the two on the server. */
void lum_replication_pack_message(lum_net *net, lum_connection *to, const lum_type *type, const char *value,
                                  char *packed, bool is_reliable)
{
    const uint64_t tick = net->server.shadows.tick == net->server.tick ? net->server.tick : next_round(net);
    lum_writer barriers = begin_notice(net, LUM_NOTICE_BARRIER);
    const size_t empty = net->notice.length;
    message_packing work = { net, to, is_reliable ? &barriers : NULL, packed };
    if (is_reliable && to->client->barrier_tick != tick)
        lum_put(&barriers, &(lum_barrier){ 0, to->client->barrier_tick = tick }, sizeof(lum_barrier));
    lum_value_pack(type, value, packed, &(lum_translator){ mention, &work });
    if (net->notice.length > empty || barriers.failed)
        send_notice(net, to, &barriers);
    if (is_reliable)
        lum_packed_visit_handles(type, 1, LUM_TYPE_ASSET, send_asset_name, &work);
}

void lum_replication_server_clear(lum_replication_server *server)
{
    lum_shadows_free(&server->shadows);
    lum_interest_query_free(&server->interest);
    lum_packer_free(&server->packer);
    lum_vector_free(&server->by_player);
    *server = (lum_replication_server){ .tick = server->tick };
}
