/* Joins the tracks, the playback clock and the player's inputs to the connection and to the inbox. */
#include "net/replication_client.h"

#include "base/memory.h"
#include "net/connections.h"
#include "replication/playback_clock.h"
#include "replication/players.h"
#include "replication/presenter.h"
#include "replication/varint.h"
#include "simulation/simulation.h"
#include "world/pack.h"
#include "world/raw_access.h"

#include <lumina/trace.h>

#include <stdlib.h>

enum {
    MOST_UNANSWERED = LUM_ACKNOWLEDGEMENT_WINDOW / 4, /* so that each update is acknowledged four times */
    MAX_HELD_SIZE = 64 << 20,
};

static const char what[] = "replication";

typedef struct lum_remote_server {
    lum_welcome welcome;
    bool has_new_pace;
    lum_tracks tracks;
    lum_presenter presenter;
    lum_playback_clock clock;
    lum_acknowledgements received;
    uint32_t unanswered; /* updates */
    lum_time answered_at;
    lum_input_history inputs;
    lum_vector held;    /* arrivals that begin with barriers */
    uint64_t next_tick; /* of the simulation, which the last changes have led up to; or 0 */
} lum_remote_server;

static lum_status take_welcome(lum_net *net, lum_connection *server, lum_reader *notice)
{
    const lum_schema *schema = &net->protocol->schema;
    const char *bytes = lum_take(notice, 1, sizeof(lum_welcome));
    lum_welcome welcome = { 0 };
    memcpy(&welcome, bytes ? bytes : "", bytes ? sizeof welcome : 0);
    if (!lum_tick_rate_is_valid(welcome.tick_rate) || !lum_time_scale_is_valid(welcome.time_scale) || !welcome.tick ||
        welcome.tick >> 48 || !welcome.period || (schema->has_players && welcome.player >= LUM_MAX_SEATS))
        return lum_fail(LUM_ERROR_INVALID, "its welcome makes no sense");
    const bool is_first = !server->server;
    if (is_first && !(server->server = lum_allocate(1, sizeof *server->server, what)))
        return lum_error_status();
    lum_remote_server *own = server->server;
    own->welcome = welcome;
    own->has_new_pace = schema->has_players;
    own->tracks.codec = &net->codec;
    own->presenter.tracks = &own->tracks;
    own->inputs.size = schema->input ? schema->input->packed_size : 0;
    own->clock.tick_rate = welcome.tick_rate;
    own->clock.period = welcome.period;
    if (is_first)
        lum_playback_clock_observe(&own->clock, welcome.tick);
    return LUM_OK;
}

static bool hold(lum_remote_server *own, uint64_t subject, const lum_reader *bytes)
{
    if (own->held.length <= MAX_HELD_SIZE)
        return lum_arrival_append(&own->held, LUM_SERVER.id, subject, bytes->next, bytes->left);
    lum_fail(LUM_ERROR_LIMIT, "too much of what it has sent is waiting for a tick");
    return false;
}

static bool add_changes(void *net, const char *bytes, size_t size)
{
    return lum_inbox_add(net, LUM_SERVER.id, LUM_SUBJECT_UPDATE, bytes, size);
}

/* A list that has one change, of that kind. */
static bool add_change(lum_net *net, uint8_t kind, const void *bytes, size_t size)
{
    lum_change_writer writer = { { .bytes = &net->notice }, NULL, add_changes, net };
    net->notice.length = 0;
    lum_changes_flush(&writer);
    lum_change_begin(&writer, 0, kind);
    lum_put(&writer.out, bytes, size);
    lum_changes_flush(&writer);
    return !writer.out.failed;
}

static bool take_asset(lum_net *net, lum_reader *notice)
{
    const lum_reader whole = *notice;
    return lum_take_asset_name(notice, net->assets) && add_change(net, LUM_CHANGE_ASSET, whole.next, whole.left);
}

void lum_replication_take_notice(lum_net *net, lum_connection *server, lum_slice notice)
{
    lum_reader reader = { notice.bytes, notice.size, false };
    const uint8_t kind = lum_take_byte(&reader);
    bool is_taken = true;
    if (kind == LUM_NOTICE_WELCOME)
        is_taken = take_welcome(net, server, &reader) == LUM_OK;
    else if (server->server && kind == LUM_NOTICE_BARRIER && reader.left % sizeof(lum_barrier) == 0)
        is_taken = hold(server->server, LUM_SUBJECT_BARRIER, &reader);
    else if (server->server && kind == LUM_NOTICE_ASSET)
        is_taken = take_asset(net, &reader);
    else if (server->server && kind == LUM_NOTICE_SINGLETONS)
        lum_replication_take_update(net, server, NULL, (lum_slice){ reader.next, reader.left });
    else
        is_taken = lum_reader_refuse(&reader, "it has sent what is no message");
    if (!is_taken)
        lum_connections_drop(net, server, LUM_PEER_BAD_MESSAGE, lum_error_message());
}

static void send_answer(lum_net *net, lum_connection *server)
{
    lum_remote_server *own = server->server;
    lum_writer packet = { .bytes = &net->notice };
    net->notice.length = 0;
    lum_put(&packet, own->received.bits, sizeof own->received.bits);
    if (own->inputs.count)
        lum_input_history_put(&own->inputs, &packet);
    own->unanswered = 0;
    own->answered_at = lum_clock_now();
    if (!packet.failed)
        lum_unsequenced_send(net->endpoint->driver, server->session, own->received.newest,
                             (lum_slice){ net->notice.bytes, net->notice.length });
}

/* One can overtake the welcome, and then counts as lost. */
void lum_replication_take_update(lum_net *net, lum_connection *server, const uint32_t *sequence, lum_slice update)
{
    lum_remote_server *own = server->server;
    uint64_t tick = 0;
    const lum_update_outcome outcome =
        own ? lum_tracks_take_update(&own->tracks, update.bytes, update.size, &tick) : LUM_UPDATE_STALE;
    if (outcome == LUM_UPDATE_REFUSED)
        lum_connections_drop(net, server, LUM_PEER_BAD_MESSAGE, lum_error_message());
    if (outcome != LUM_UPDATE_TAKEN)
        return;
    atomic_fetch_add(&net->messages_received, 1);
    if (!sequence)
        return;
    lum_playback_clock_observe(&own->clock, tick);
    lum_net_count_updates(net, lum_acknowledgements_add(&own->received, *sequence));
    if (++own->unanswered == MOST_UNANSWERED)
        send_answer(net, server);
}

/* A client that runs faster than the clock sends no faster than twice the server's tick rate. */
void lum_replication_answer(lum_net *net, lum_connection *server)
{
    const lum_remote_server *own = server->server;
    if (own->unanswered || (own->inputs.count != own->inputs.sent_count &&
                            lum_clock_now() - own->answered_at >= LUM_SECONDS(0.5 / own->welcome.tick_rate)))
        send_answer(net, server);
}

lum_vector *lum_replication_queue_for(lum_net *net, lum_connection *from)
{
    return from->server && from->server->held.length ? &from->server->held : &net->inbox;
}

static bool has_passed(const lum_remote_server *own, const char *bytes, size_t size)
{
    lum_barrier barrier;
    for (size_t at = 0; at < size; at += sizeof barrier) {
        memcpy(&barrier, bytes + at, sizeof barrier);
        const lum_track *track = barrier.id ? lum_id_map_find(&own->tracks.by_id, barrier.id) : NULL;
        if (barrier.id ? !track || track->shown.tick < barrier.tick : own->clock.time < (double)barrier.tick)
            return false;
    }
    return true;
}

static bool release_held(lum_net *net, lum_remote_server *own, bool all)
{
    size_t at = 0;
    bool is_whole = true;
    for (lum_arrival next; is_whole && at < own->held.length; at += sizeof next + next.size) {
        const char *bytes = own->held.bytes + at + sizeof next;
        memcpy(&next, bytes - sizeof next, sizeof next);
        if (next.subject != LUM_SUBJECT_BARRIER)
            is_whole = lum_inbox_add(net, next.peer, next.subject, bytes, next.size);
        else if (!all && !has_passed(own, bytes, next.size))
            break;
    }
    if (at)
        memmove(own->held.bytes, own->held.bytes + at, own->held.length -= at);
    return is_whole;
}

static bool add_pace(lum_net *net, double tick_rate, double time_scale)
{
    return add_change(net, LUM_CHANGE_CLOCK, (const double[]){ tick_rate, time_scale }, 2 * sizeof(double));
}

/* The sampler sees the world as the last tick has left it, so the input goes with the time that that has shown.
 * The first input is zeroes, since that world was still the client's own. */
static lum_status post_player(lum_net *net, lum_remote_server *own, double shown_time)
{
    const lum_schema *schema = &net->protocol->schema;
    lum_engine *engine = net->world->engine;
    const lum_seat seat = { LUM_SERVER, own->welcome.player, 0 };
    if (!schema->input)
        return lum_players_post(engine, NULL, &seat, NULL);
    alignas(max_align_t) char value[LUM_MAX_INPUT_SIZE];
    lum_logged_input *input = lum_input_history_add(&own->inputs, shown_time);
    if (own->inputs.count > 1 &&
        lum_players_sample(engine, schema->input, schema->settings.sample, 0, seat.player, input->own) != LUM_OK)
        return lum_error_status();
    lum_value_unpack(schema->input, input->own, value, &lum_same_entities);
    lum_value_pack(schema->input, value, input->sent, &(lum_translator){ lum_replicas_original, &net->replicas });
    return lum_players_post(engine, schema->input, &seat, input->own);
}

static bool add_news(lum_net *net, lum_remote_server *own)
{
    const double seconds = 1 / lum_world_tick_rate(net->world);
    lum_playback_clock_advance(&own->clock, seconds, atomic_load(&net->loss));
    atomic_store(&net->interpolation_delay, LUM_SECONDS(LUM_MAX(own->clock.delay, 0) / own->clock.tick_rate));
    if (own->has_new_pace && !add_pace(net, own->welcome.tick_rate, own->welcome.time_scale))
        return false;
    own->has_new_pace = false;
    return lum_presenter_run(&own->presenter, &(lum_moment){ own->clock.time, own->clock.tick_rate, seconds },
                             own->inputs.size ? &own->inputs : NULL, add_changes, net) &&
           release_held(net, own, false);
}

/* A client that goes on from a rewind has to part, since its replicas are no longer what has been shown. */
lum_status lum_replication_present(lum_net *net, lum_connection *server)
{
    LUM_ZONE("replication");
    lum_remote_server *own = server->server;
    const uint64_t tick = net->world->engine->simulation->tick;
    const double shown_time = own->clock.time;
    const bool is_rewound = own->next_tick && own->next_tick != tick;
    own->next_tick = tick + 1;
    if (is_rewound)
        lum_connections_drop(net, server, LUM_PEER_DISCONNECTED, NULL);
    else if (!add_news(net, own))
        lum_connections_drop(net, server, LUM_PEER_BAD_MESSAGE, lum_error_message());
    return server->server && net->protocol->schema.has_players ? post_player(net, own, shown_time) : LUM_OK;
}

/* A game that is left in its server's pause could never end it. */
void lum_replication_leave(lum_net *net, lum_connection *server, bool flushes)
{
    lum_remote_server *own = server->server;
    if (!own)
        return;
    if (flushes &&
        lum_presenter_run(&own->presenter, &(lum_moment){ 0x1p50, own->clock.tick_rate, 1 }, NULL, add_changes, net))
        release_held(net, own, true);
    if (own->welcome.time_scale != 1)
        add_pace(net, own->welcome.tick_rate, 1);
    lum_presenter_free(&own->presenter);
    lum_tracks_free(&own->tracks);
    lum_vector_free(&own->held);
    free(own);
    server->server = NULL;
}
