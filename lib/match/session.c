/* Keeps a peer's clock, and exchanges inputs with the others.
 *
 * Each end of a connection sees the other's clock late by the trip. Half the difference between the two views is how
 * far one is really ahead, and that one's ticks are stretched until it is not. */
#include "match/session.h"

#include <math.h>

enum {
    MOST_IN_A_DATAGRAM = 1000, /* a longer packet goes reliably, once */
    MOST_TICKS_IN_A_PACKET = 1024,
    MOST_BEHIND = 30,    /* ticks that a clock may trail the inputs, before it jumps */
    WATCHING_BUFFER = 4, /* ticks that a spectator trails them, against jitter */
    MOST_AHEAD = 4 * (LUM_MAX_ROLLBACK_WINDOW + LUM_MAX_INPUT_DELAY), /* of a client's input, past the host's */
    MOST_EVENT_BYTES = 256 << 20,
};

/* A PI controller. */
static const double lead_smoothing = 0.1, stretch_for_a_tick = 0.015, drift_for_a_tick = 0.0001;
static const double most_stretch = 0.1, most_drift = 0.05;

static lum_match_peer *find_peer(const lum_match_session *session, uint64_t id)
{
    LUM_FOR_EACH_PEER(peer, session)
    if (peer->id == id && peer->stage != LUM_CLIENT_GONE)
        return peer;
    return NULL;
}

void lum_session_free(lum_match_session *session)
{
    LUM_FOR_EACH_PEER(peer, session)
    lum_vector_free(&peer->snapshot);
    if (session->has_world) {
        lum_rollback_free(&session->rollback);
        lum_input_history_free(&session->history);
    }
    lum_vector_free(&session->peers);
    lum_vector_free(&session->message);
    lum_vector_free(&session->events);
}

lum_status lum_session_take_world(lum_match_session *session, uint64_t tick)
{
    session->has_world = true;
    session->clock = session->sampled = session->agreed_tick = tick;
    session->rollback.table = session->table;
    session->rollback.game = session->game;
    session->rollback.history = &session->history;
    if (!lum_input_history_init(&session->history, session->settings.max_players, session->settings.input_size, tick))
        return lum_error_status();
    return lum_rollback_begin(&session->rollback, tick);
}

lum_writer lum_session_begin_message(lum_match_session *session, lum_match_message kind)
{
    lum_writer writer = { .bytes = &session->message };
    session->message.length = 0;
    lum_put(&writer, &(uint8_t){ (uint8_t)kind }, 1);
    return writer;
}

lum_status lum_session_send(lum_match_session *session, const lum_match_peer *peer, const lum_writer *writer)
{
    if (writer->failed)
        return lum_error_status();
    session->link->send(session->network, peer->id, writer->bytes, true);
    return LUM_OK;
}

lum_status lum_session_connect(lum_match_session *session, uint64_t id)
{
    if (LUM_ITEM_COUNT(&session->peers, lum_match_peer) == LUM_MAX_MATCH_PEERS) {
        session->link->drop(session->network, id, LUM_PEER_SERVER_FULL,
                            "the match has all the spectators that it takes");
        return LUM_OK;
    }
    lum_match_peer *peer = LUM_PUSH(&session->peers, lum_match_peer, "a match");
    if (!peer)
        return lum_error_status();
    *peer = (lum_match_peer){ id, .progressed_at = session->now };
    return session->is_host ? lum_host_greet(session, peer) : LUM_OK;
}

lum_status lum_session_receive(lum_match_session *session, uint64_t id, lum_slice message)
{
    lum_match_peer *peer = find_peer(session, id);
    if (!peer || !message.size)
        return LUM_OK;
    lum_reader reader = { message.bytes + 1, message.size - 1, false };
    return (session->is_host ? lum_host_receive : lum_client_receive)(session, peer, (uint8_t)*message.bytes, &reader);
}

lum_status lum_session_disconnect(lum_match_session *session, uint64_t id, lum_peer_event_kind kind)
{
    lum_match_peer *peer = find_peer(session, id);
    if (session->is_host)
        return peer ? lum_host_lose(session, peer) : LUM_OK;
    if (peer)
        peer->stage = LUM_CLIENT_GONE;
    session->ended_by = session->ended_by ? session->ended_by : kind;
    return LUM_OK;
}

static bool is_seat(const lum_match_peer *peer, uint32_t stream)
{
    return stream != LUM_HOST_STREAM && peer->seats >> stream & 1;
}

/* A client's own streams come from the host only up to where it has taken them over. */
static uint64_t limit_for(const lum_match_session *session, const lum_match_peer *peer, uint32_t stream)
{
    if (session->is_host)
        return is_seat(peer, stream) ? session->history.known[LUM_HOST_STREAM] + MOST_AHEAD : 0;
    if (is_seat(peer, stream))
        return peer->first_tick - 1;
    return session->history.events_size > MOST_EVENT_BYTES ? 0 : session->rollback.confirmed + LUM_MAX_TICKS_BEHIND;
}

/* The last tick of a stream that is this end's to give to that peer. */
static uint64_t owed(const lum_match_session *session, const lum_match_peer *peer, uint32_t stream)
{
    if (!session->is_host)
        return is_seat(peer, stream) ? session->sampled : 0;
    return is_seat(peer, stream) ? peer->first_tick - 1 : session->history.known[stream];
}

static void note_clock(const lum_match_session *session, lum_match_peer *peer, const lum_packet_head *head)
{
    if (head->clock < peer->clock)
        return;
    const double ours = (double)(int64_t)(session->clock - head->clock),
                 theirs = (double)(int64_t)(head->clock - head->heard_clock);
    const double lead = fmin(fmax((ours - theirs) / 2, -LUM_MAX_ROLLBACK_WINDOW), LUM_MAX_ROLLBACK_WINDOW);
    peer->has_spoken = true;
    peer->clock = head->clock;
    peer->round_trip = (uint64_t)fmin(fmax(ours + theirs, 0), LUM_MAX_ROLLBACK_WINDOW);
    peer->confirmed = head->confirmed;
    if (peer->stage != LUM_CLIENT_PLAYING)
        return;
    peer->lead += (lead - peer->lead) * lead_smoothing;
    peer->drift = fmin(fmax(peer->drift + fmin(fmax(peer->lead, -1), 1) * drift_for_a_tick, -most_drift), most_drift);
}

void lum_session_take_inputs(lum_match_session *session, lum_match_peer *peer, lum_reader *reader,
                             lum_packet_head *head)
{
    lum_input_history *history = &session->history;
    uint64_t limits[LUM_STREAMS], before[LUM_STREAMS];
    memcpy(before, history->known, sizeof before);
    lum_input_packet_take_head(reader, head);
    LUM_FOR_EACH_STREAM(stream, history)
    {
        const uint64_t acknowledged = LUM_MIN(head->acknowledged[stream], owed(session, peer, stream));
        limits[stream] = limit_for(session, peer, stream);
        if (acknowledged > peer->acknowledged[stream]) {
            peer->acknowledged[stream] = acknowledged;
            peer->progressed_at = session->now;
        }
    }
    note_clock(session, peer, head);
    lum_input_packet_take_streams(reader, head, history, limits, session->table->is_valid_input, session->game);
    session->has_news |= session->is_stalled && memcmp(before, history->known, sizeof before) != 0;
}

static lum_status send_inputs(lum_match_session *session, lum_match_peer *peer)
{
    const lum_input_history *history = &session->history;
    lum_packet_head head = { session->clock, peer->clock, .confirmed = session->rollback.confirmed };
    const uint64_t most_ticks =
        session->link->backlog(session->network, peer->id) < LUM_MOST_IN_FLIGHT ? MOST_TICKS_IN_A_PACKET : 0;
    lum_tick_range ranges[LUM_STREAMS];
    head.hash = (uint32_t)lum_rollback_kept(&session->rollback, lum_rollback_last_hashed(&session->rollback))->hash;
    LUM_FOR_EACH_STREAM(stream, history)
    {
        const uint64_t from = LUM_MAX(peer->acknowledged[stream], peer->sent_reliably[stream]);
        ranges[stream] = (lum_tick_range){ from, LUM_MIN(owed(session, peer, stream), from + most_ticks) };
        head.acknowledging |= (uint32_t)(!session->is_host || is_seat(peer, stream)) << stream;
        head.acknowledged[stream] = history->known[stream];
    }
    lum_writer writer = lum_session_begin_message(session, LUM_MATCH_INPUTS);
    lum_input_packet_put(&writer, &head, history, ranges);
    if (writer.failed)
        return lum_error_status();
    const bool is_long = session->message.length > MOST_IN_A_DATAGRAM;
    LUM_FOR_EACH_STREAM(stream, history)
    peer->sent_reliably[stream] =
        is_long ? LUM_MAX(ranges[stream].from, ranges[stream].to) : peer->sent_reliably[stream];
    session->link->send(session->network, peer->id, &session->message, is_long);
    return LUM_OK;
}

lum_status lum_session_sample(lum_match_session *session)
{
    const uint64_t tick = session->sampled + 1;
    if (!lum_input_history_extend(&session->history, tick))
        return lum_error_status();
    for (uint32_t player = 0, local = 0; player < session->settings.max_players; player++) {
        char input[LUM_MAX_INPUT_SIZE] = { 0 };
        if (!(session->seats >> player & 1))
            continue;
        if (session->table->sample(session->game, local++, player, input) != LUM_OK)
            return lum_error_status();
        memcpy(lum_input_history_input(&session->history, tick, player), input, session->settings.input_size);
    }
    session->sampled = tick;
    session->has_news = true;
    return LUM_OK;
}

static bool has_players(const lum_match_session *session)
{
    return session->is_host
               ? session->seats
               : lum_session_state(session) == LUM_MATCH_PLAYING && LUM_ITEMS(&session->peers, lum_match_peer)->seats;
}

/* A longer delay takes several samples at once, and a shorter one none for a while. So none is lost or doubled. */
static lum_status produce_input(lum_match_session *session)
{
    const uint64_t last = LUM_MIN(session->clock + 1 + session->settings.input_delay, session->settings.last_tick);
    lum_status status = LUM_OK;
    while (status == LUM_OK && session->sampled < last && (session->is_host || has_players(session)))
        status = session->is_host ? lum_host_produce_tick(session) : lum_session_sample(session);
    if (!session->is_host)
        lum_client_note_own_inputs(session);
    return status;
}

/* Only a machine with players guesses. A dedicated host's clock runs ahead all the same, since the others need its
 * stream in time. */
static uint64_t last_allowed(const lum_match_session *session, bool is_for_clock)
{
    const uint64_t final = lum_rollback_last_final(&session->rollback);
    const uint64_t last = has_players(session)
                              ? LUM_MIN(lum_input_history_complete(&session->history) + session->settings.window,
                                        final + LUM_MAX_UNCONFIRMED)
                          : is_for_clock && session->is_host ? final + LUM_MAX_ROLLBACK_WINDOW
                                                             : final;
    return LUM_MIN(last, session->settings.last_tick);
}

lum_status lum_session_advance_clock(lum_match_session *session, uint64_t due)
{
    if (!session->has_begun)
        return LUM_OK;
    const uint64_t complete = LUM_MIN(lum_input_history_complete(&session->history), session->settings.last_tick);
    const bool is_joining = lum_session_state(session) == LUM_MATCH_JOINING;
    if (!session->is_host && (is_joining || complete > session->clock + MOST_BEHIND))
        session->clock = LUM_MAX(session->clock, complete);
    for (; due; due--) {
        if (produce_input(session) != LUM_OK)
            return lum_error_status();
        const bool is_stalled = session->clock >= last_allowed(session, true);
        session->stalled_since = is_stalled && session->is_stalled ? session->stalled_since : session->now;
        session->is_stalled = is_stalled;
        session->stalls += is_stalled && has_players(session) && session->clock < session->settings.last_tick;
        session->clock += !is_stalled;
    }
    return LUM_OK;
}

static bool is_running(const lum_match_session *session)
{
    return session->has_world && !session->rollback.has_ended &&
           (session->is_host || LUM_ITEMS(&session->peers, lum_match_peer)->stage != LUM_CLIENT_DESYNCED) &&
           session->ended_by != LUM_PEER_DESYNC;
}

lum_status lum_session_correct(lum_match_session *session)
{
    if (!is_running(session))
        return LUM_OK;
    const lum_status status = lum_rollback_correct(&session->rollback);
    return status == LUM_OK && session->is_host ? lum_host_send_snapshots(session) : status;
}

static uint64_t target_of(const lum_match_session *session)
{
    return LUM_MIN(session->clock, last_allowed(session, false));
}

lum_status lum_session_step(lum_match_session *session, bool *has_arrived)
{
    *has_arrived = !is_running(session) || session->rollback.position >= target_of(session);
    return *has_arrived ? LUM_OK : lum_rollback_step(&session->rollback, target_of(session));
}

static void forget_inputs(lum_match_session *session)
{
    const lum_rollback *rollback = &session->rollback;
    uint64_t oldest = rollback->confirmed - LUM_MIN(rollback->confirmed, (uint64_t)LUM_REVIEWED_TICKS);
    LUM_FOR_EACH_PEER(peer, session)
    LUM_FOR_EACH_STREAM(stream, &session->history)
    if (peer->stage >= LUM_CLIENT_LOADING && peer->stage <= LUM_CLIENT_PLAYING &&
        peer->acknowledged[stream] < owed(session, peer, stream))
        oldest = LUM_MIN(oldest, peer->acknowledged[stream]);
    lum_input_history_forget_before(&session->history, oldest);
}

lum_status lum_session_serve(lum_match_session *session)
{
    if ((session->is_host ? lum_host_serve : lum_client_serve)(session) != LUM_OK)
        return lum_error_status();
    if (!session->has_world || (!session->has_news && session->now - session->sent_at < session->settings.tick_period))
        return LUM_OK;
    session->has_news = false;
    session->sent_at = session->now;
    LUM_FOR_EACH_PEER(peer, session)
    if (lum_peer_gets_inputs(peer) && send_inputs(session, peer) != LUM_OK)
        return lum_error_status();
    forget_inputs(session);
    return LUM_OK;
}

/* A client comes to keep its host's rate. The host only slows down, for the player who is furthest behind. */
double lum_session_stretch(const lum_match_session *session)
{
    double stretch = 0;
    LUM_FOR_EACH_PEER(peer, session)
    {
        if (peer->stage == LUM_CLIENT_PLAYING)
            stretch = session->is_host ? fmax(stretch, peer->lead * stretch_for_a_tick)
                                       : peer->lead * stretch_for_a_tick + peer->drift;
        else if (!session->is_host && lum_peer_gets_inputs(peer))
            stretch =
                (double)(int64_t)(session->clock + WATCHING_BUFFER - lum_input_history_complete(&session->history)) *
                stretch_for_a_tick;
    }
    return fmin(fmax(stretch, -most_stretch), most_stretch);
}

/* A player needs to hear, too, that its host has its input. */
bool lum_session_is_delivered(const lum_match_session *session)
{
    LUM_FOR_EACH_PEER(peer, session)
    {
        if (session->is_host && peer->stage == LUM_CLIENT_PLAYING && peer->confirmed < session->rollback.confirmed)
            return false;
        LUM_FOR_EACH_STREAM(stream, &session->history)
        if (lum_peer_gets_inputs(peer) && peer->acknowledged[stream] < owed(session, peer, stream))
            return false;
    }
    return true;
}

bool lum_session_is_over(const lum_match_session *session)
{
    return session->ended_by && (!is_running(session) || session->rollback.confirmed >= last_allowed(session, false));
}

lum_match_state lum_session_state(const lum_match_session *session)
{
    const lum_match_peer *host = session->peers.length ? LUM_ITEMS(&session->peers, lum_match_peer) : NULL;
    const lum_client_stage goal = session->settings.local_players ? LUM_CLIENT_PLAYING : LUM_CLIENT_WATCHING;
    if (!session->is_host && (!host || host->stage != goal))
        return LUM_MATCH_JOINING;
    return session->has_begun ? LUM_MATCH_PLAYING : LUM_MATCH_WAITING;
}

lum_match_state lum_session_shown_state(const lum_match_session *session)
{
    const lum_match_peer *host = LUM_ITEMS(&session->peers, lum_match_peer);
    if (session->is_host || !session->has_world)
        return lum_session_state(session);
    if (host->stage >= LUM_CLIENT_DESYNCED)
        return session->has_begun ? LUM_MATCH_PLAYING : LUM_MATCH_WAITING;
    return host->has_spoken ? lum_session_state(session) : LUM_MATCH_JOINING;
}
