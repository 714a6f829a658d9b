/* Begins a session when the game listens or connects, carries its messages, and ends it. */
#include "match/match.h"

#include "base/memory.h"
#include "console/console.h"
#include "input/input_record.h"
#include "match/simulation_game.h"
#include "net/connections.h"
#include "net/endpoint.h"
#include "replay/recorder.h"
#include "replication/players.h"
#include "save/saves.h"
#include "timeline/timeline.h"
#include "world/raw_access.h"

#include <lumina/log.h>
#include <lumina/trace.h>

#include <inttypes.h>
#include <stdlib.h>

enum {
    DEFAULT_INPUT_DELAY = 2,
    DEFAULT_WINDOW = 12,
};

static const lum_time time_to_catch_up = LUM_MILLISECONDS(50), time_to_deliver = LUM_SECONDS(3);

static lum_net *net_of(const lum_match *match)
{
    return lum_subsystem_state(match->engine, &lum_net_subsystem);
}

static void send_message(void *link, uint64_t peer, const lum_vector *message, bool is_reliable)
{
    lum_match *match = link;
    lum_connection *to = lum_connections_find(net_of(match), peer);
    lum_writer writer = { .bytes = &match->packet };
    match->packet.length = 0;
    lum_put(&writer, &(uint16_t){ LUM_MATCH_TAG }, sizeof(uint16_t));
    lum_put(&writer, message->bytes, message->length);
    if (to && writer.failed)
        lum_connections_drop(net_of(match), to, LUM_PEER_DISCONNECTED, lum_error_message());
    else if (to)
        lum_connections_send(net_of(match), to, &match->packet, is_reliable);
}

/* One that has gone takes no more. */
static size_t backlog(void *link, uint64_t peer)
{
    const lum_connection *to = lum_connections_find(net_of(link), peer);
    return to ? to->written - to->acknowledged : SIZE_MAX;
}

static void drop_peer(void *link, uint64_t peer, lum_peer_event_kind kind, const char *cause)
{
    lum_connection *connection = lum_connections_find(net_of(link), peer);
    if (connection)
        lum_connections_drop(net_of(link), connection, kind, cause);
}

static const lum_match_link network = { send_message, backlog, drop_peer };

void lum_match_choose_seats(lum_match *match)
{
    const unsigned all = (1u << match->declared.max_players) - 1,
                   count = LUM_MIN(match->local_players, match->declared.max_players);
    unsigned seats = match->seats & all;
    while ((unsigned)__builtin_popcount(seats) > count)
        seats &= ~(1u << (31 - __builtin_clz(seats)));
    while ((unsigned)__builtin_popcount(seats) < count)
        seats |= seats + 1;
    match->seats = (uint8_t)seats;
}

static uint8_t seats_in_state(const lum_world *world)
{
    unsigned present = 0;
    for (uint32_t player = 0; player < LUM_MAX_PLAYERS; player++)
        present |= (unsigned)!!lum_players_find(world, player) << player;
    return (uint8_t)present;
}

static lum_status begin_session(lum_match *match, bool is_host, uint64_t ticks_left)
{
    lum_engine *engine = match->engine;
    const lum_match_declaration *declared = &match->declared;
    const uint64_t tick = lum_world_tick(engine->world);
    if (!(match->session = lum_allocate(1, sizeof *match->session, "a match")))
        return lum_error_status();
    *match->session = (lum_match_session){
        &lum_simulation_game,
        match,
        &network,
        match,
        .settings = { declared->input->packed_size, declared->min_players, declared->max_players, match->local_players,
                      .last_tick = ticks_left > UINT64_MAX - tick ? UINT64_MAX : tick + ticks_left },
        .seats = is_host || match->ended_by ? match->seats : 0,
    };
    match->ended_by = LUM_PEER_CONNECTED;
    match->tick_offset = engine->simulation->tick - tick;
    lum_timeline_suspend(lum_timeline_of(engine), "a game that hosts or has joined a match cannot be rewound");
    lum_recorder_hold_ticks(engine, true);
    engine->shares_world = true;
    lum_console_of(engine)->refusal = is_host ? NULL : "only the host of a match can change it";
    return is_host ? lum_host_begin(match->session, tick, seats_in_state(engine->world)) : LUM_OK;
}

static lum_status settle(void *state)
{
    lum_match_session *session = ((lum_match *)state)->session;
    return session && session->has_world ? lum_rollback_settle(&session->rollback) : LUM_OK;
}

static void free_session(lum_match *match)
{
    if (match->session)
        lum_session_free(match->session);
    free(match->session);
    match->session = NULL;
}

/* The game goes on alone from its confirmed tick, where it sees the others leave. */
static void end_session(lum_match *match)
{
    lum_engine *engine = match->engine;
    const lum_match_session *session = match->session;
    lum_net *net = net_of(match);
    if (settle(match) != LUM_OK)
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    lum_effects_branch(&engine->effects, engine->simulation->tick);
    match->ended_by = session->ended_by;
    match->seats = session->seats ? session->seats : match->seats;
    match->totals.rollbacks += session->rollback.rollbacks;
    match->totals.repeated_ticks += session->rollback.repeated_ticks;
    match->totals.stalls += session->stalls;
    match->correcting_tick = 0;
    free_session(match);
    engine->shares_world = false;
    lum_console_of(engine)->refusal = NULL;
    lum_recorder_hold_ticks(engine, false);
    if (net->endpoint && !net->endpoint->is_server && !lum_connections_find(net, LUM_SERVER.id))
        lum_endpoint_close(net);
    if (!atomic_load(&engine->quitting) && lum_timeline_begin(lum_timeline_of(engine)) != LUM_OK)
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
}

static void check(lum_match *match, lum_status status)
{
    if (status != LUM_OK && !match->is_incompatible) {
        lum_engine_fail(match->engine, LUM_EXIT_FAILURE);
    } else if (status != LUM_OK) {
        lum_client_leave(match->session, LUM_PEER_OTHER_GAME);
        match->is_incompatible = false;
    }
}

static lum_status take_arrival(lum_match *match, const lum_arrival *arrival, const char *bytes)
{
    lum_match_session *session = match->session;
    if (arrival->subject == LUM_SUBJECT_MATCH)
        return session ? lum_session_receive(session, arrival->peer, (lum_slice){ bytes, arrival->size }) : LUM_OK;
    if (arrival->subject != LUM_SUBJECT_PEER_EVENT)
        return LUM_OK;
    const lum_peer_event_kind kind = lum_take_u32(&(lum_reader){ bytes, arrival->size, false });
    if (!session && arrival->peer == LUM_SERVER.id && !match->ended_by)
        match->ended_by = kind;
    if (!session || (arrival->peer == LUM_SERVER.id) == session->is_host)
        return LUM_OK;
    return kind == LUM_PEER_CONNECTED ? lum_session_connect(session, arrival->peer)
                                      : lum_session_disconnect(session, arrival->peer, kind);
}

/* Dropping a peer adds to the inbox, so that is taken over first. */
static void take_inbox(lum_match *match)
{
    lum_net *net = net_of(match);
    lum_status status = LUM_OK;
    lum_arrival next;
    match->inbox.length = 0;
    lum_vector_swap(&match->inbox, &net->inbox);
    if (match->session)
        match->session->now = lum_clock_now();
    for (size_t at = 0; status == LUM_OK && at < match->inbox.length; at += sizeof next + next.size) {
        memcpy(&next, match->inbox.bytes + at, sizeof next);
        lum_connection *from = lum_connections_find(net, next.peer);
        if (from)
            from->waiting = 0;
        status = take_arrival(match, &next, match->inbox.bytes + at + sizeof next);
    }
    check(match, status);
}

static bool is_over(const lum_match *match)
{
    const lum_connections *endpoint = net_of(match)->endpoint;
    return match->session->is_host ? !endpoint || !endpoint->is_server : lum_session_is_over(match->session);
}

static void count_ticks(lum_match *match, uint64_t *ticks_left)
{
    const lum_match_session *session = match->session;
    const uint64_t last = session->settings.last_tick;
    if (!session->has_world || last == UINT64_MAX)
        return;
    *ticks_left = last - LUM_MIN(session->rollback.confirmed, last);
    if (session->rollback.start > last) {
        lum_fail(LUM_ERROR_FAILED, "--ticks ends the run at tick %" PRIu64 ", and the match is past that", last);
        lum_engine_fail(match->engine, LUM_EXIT_FAILURE);
    }
}

static void log_end(const lum_match_session *session)
{
    const char *cause = lum_peer_event_text(session->ended_by);
    if (session->ended_by == LUM_PEER_OTHER_GAME && !session->has_world)
        cause = "it runs another module, or another version of this one";
    if (session->ended_by && session->has_world)
        LUM_LOG_INFO("match", "the game has left its host: %s", cause);
    else if (session->ended_by)
        LUM_LOG_WARNING("match", "the game could not join its host, and goes on alone: %s", cause);
}

bool lum_match_poll(lum_engine *engine, uint64_t *ticks_left)
{
    if (!engine->is_match || engine->is_replay)
        return false;
    LUM_ZONE("match");
    lum_match *match = lum_match_of(engine);
    lum_net *net = net_of(match);
    if (atomic_load(&net->has_outgoing))
        lum_net_flush(net, false);
    if (match->session && is_over(match)) {
        log_end(match->session);
        end_session(match);
        return true;
    }
    if (!match->session)
        take_inbox(match);
    lum_match_choose_seats(match);
    if (!match->session && net->endpoint)
        check(match, begin_session(match, net->endpoint->is_server, *ticks_left));
    if (!match->session)
        return false;
    match->session->settings.input_delay = match->input_delay;
    match->session->settings.window = match->window;
    match->session->settings.timeout = net->endpoint ? net->endpoint->settings.timeout : 0;
    match->session->settings.tick_period = LUM_SECONDS(1 / lum_world_tick_rate(engine->world));
    if (!match->session->ended_by)
        lum_endpoint_receive(net);
    take_inbox(match);
    return true;
}

/* Only the host's events reach the ticks. A client gathers its own all the same, which is when assets are collected. */
static lum_status drop_own_events(lum_match *match)
{
    lum_engine *engine = match->engine;
    const char *posted = match->has_warned_of_post ? NULL : lum_input_find_posted(engine->input);
    if ((match->has_warned_of_post |= posted != NULL) && posted)
        LUM_LOG_WARNING("match", "a client's lum_input_post of %s is lost; put it in the player's input", posted);
    const lum_status status = LUM_CALL_SUBSYSTEMS(engine, gather_input);
    lum_input_drop(engine->input);
    return status;
}

/* A rollback is always finished, so that no frame shows the past. Only new ticks wait for a later frame. */
static lum_status run_ticks(lum_match *match, bool *has_arrived)
{
    lum_match_session *session = match->session;
    const lum_time deadline = lum_deadline_after(time_to_catch_up);
    const uint64_t position = session->rollback.position;
    do {
        if (lum_session_step(session, has_arrived) != LUM_OK)
            return lum_error_status();
    } while (!*has_arrived && (session->rollback.position < session->rollback.furthest || lum_clock_now() < deadline));
    return session->rollback.position == position ? LUM_OK : lum_simulation_prepare(match->engine->simulation);
}

static lum_status run_frame(lum_match *match, uint64_t due, bool *has_arrived)
{
    lum_engine *engine = match->engine;
    lum_match_session *session = match->session;
    if ((due && !session->is_host && drop_own_events(match) != LUM_OK) ||
        lum_session_advance_clock(session, due) != LUM_OK || lum_session_serve(session) != LUM_OK)
        return lum_error_status();
    lum_endpoint_transmit(net_of(match));
    if (lum_session_correct(session) != LUM_OK || lum_recorder_serve(engine) != LUM_OK)
        return lum_error_status();
    lum_saves_serve(engine);
    return run_ticks(match, has_arrived);
}

lum_match_pace lum_match_run(lum_engine *engine, uint64_t due, uint64_t *ticks_left)
{
    lum_match *match = lum_match_of(engine);
    const lum_match_session *session = match->session;
    bool has_arrived = true;
    if (!session)
        return (lum_match_pace){ 0 };
    if (!atomic_load(&engine->quitting))
        check(match, run_frame(match, due, &has_arrived));
    count_ticks(match, ticks_left);
    return (lum_match_pace){ lum_session_stretch(session), session->is_stalled || !session->has_begun, !has_arrived };
}

/* It does not park, so that no job runs meanwhile. */
static void deliver(lum_match *match)
{
    lum_match_session *session = match->session;
    const lum_time deadline = lum_deadline_after(time_to_deliver);
    session->has_news = true;
    while (match->engine->failure.status == LUM_OK && lum_session_serve(session) == LUM_OK) {
        lum_endpoint_transmit(net_of(match));
        if (lum_session_is_delivered(session) || lum_clock_now() > deadline)
            break;
        nanosleep(&(struct timespec){ .tv_nsec = LUM_MILLISECONDS(1) }, NULL);
        lum_endpoint_receive(net_of(match));
        take_inbox(match);
    }
}

void lum_match_finish(lum_engine *engine)
{
    lum_match *match = lum_match_of(engine);
    if (!match->session)
        return;
    deliver(match);
    end_session(match);
}

static lum_status create(void *state, lum_engine *engine)
{
    *(lum_match *)state =
        (lum_match){ engine, .local_players = 1, .input_delay = DEFAULT_INPUT_DELAY, .window = DEFAULT_WINDOW };
    return LUM_OK;
}

static lum_status declared(void *state)
{
    lum_match *match = state;
    const lum_options *options = &match->engine->options;
    const lum_protocol *protocol = net_of(match)->protocol;
    match->input_delay = options->input_delay.given ? (uint32_t)options->input_delay.value : match->input_delay;
    match->window = options->rollback_window.given ? (uint32_t)options->rollback_window.value : match->window;
    if (!match->engine->is_match && (options->input_delay.given || options->rollback_window.given))
        return lum_fail(LUM_ERROR_INVALID,
                        "--input-delay and --rollback-window are for a match, and %s has not called lum_match_declare",
                        match->engine->name);
    if (match->engine->is_match &&
        (protocol->message_count || lum_schema_is_in_use(&protocol->schema) || protocol->on_peer.size))
        return lum_fail(LUM_ERROR_INVALID,
                        "%s: in a match only inputs travel, so it can have no messages and no replication",
                        match->engine->name);
    return LUM_OK;
}

static lum_status gather_input(void *state)
{
    lum_match *match = state;
    if (!match->engine->is_match || match->engine->is_replay || match->session)
        return LUM_OK;
    lum_match_choose_seats(match);
    const lum_match_declaration *declared = &match->declared;
    char packed[LUM_MAX_INPUT_SIZE];
    for (uint32_t player = 0, local = 0; player < LUM_MAX_PLAYERS; player++)
        if (match->seats >> player & 1 &&
            (lum_players_sample(match->engine, declared->input, declared->sample, local++, player, packed) != LUM_OK ||
             lum_players_post(match->engine, declared->input, &(lum_seat){ .player = player }, packed) != LUM_OK))
            return lum_error_status();
    return LUM_OK;
}

static lum_status take_input(void *state)
{
    const lum_match *match = state;
    return match->engine->is_match ? lum_players_take_input(match->engine, match->declared.input) : LUM_OK;
}

static void close_match(void *match)
{
    free_session(match);
}

static void destroy(void *state)
{
    lum_match *match = state;
    lum_vector_free(&match->inbox);
    lum_vector_free(&match->packet);
    lum_vector_free(&match->record);
}

/* The peers would not have the new code. */
static lum_status begin_reload(void *state)
{
    lum_match *match = state;
    if (match->session) {
        lum_connections_drop_all(net_of(match), LUM_PEER_OTHER_GAME, "the module is reloaded, which ends a match");
        take_inbox(match);
        end_session(match);
    }
    match->former = match->declared;
    match->declared = (lum_match_declaration){ 0 };
    match->engine->is_match = match->engine->has_players = false;
    return LUM_OK;
}

static void abort_reload(void *state)
{
    lum_match *match = state;
    match->declared = match->former;
    match->engine->is_match = match->engine->has_players = match->declared.input;
}

const lum_subsystem lum_match_subsystem = {
    .name = "the players",
    .size = sizeof(lum_match),
    .create = create,
    .declared = declared,
    .close = close_match,
    .destroy = destroy,
    .gather_input = gather_input,
    .take_input = take_input,
    .settle = settle,
    .begin_reload = begin_reload,
    .abort_reload = abort_reload,
};
