/* The host's side of a match: it admits clients, gives out seats, and decides who is present in each tick. */
#include "match/session.h"

#include "base/status.h"

#include <stdio.h>

enum {
    PART_SIZE = 256 << 10, /* of a snapshot */
    SEATING_MARGIN = 10,   /* ticks, beyond the round trip, for the news of a seat to arrive */
    LOADING_FACTOR = 6,    /* a client that is not playing may take this many timeouts to show progress */
};

static uint8_t all_seats(const lum_match_session *session)
{
    return (uint8_t)((1u << session->settings.max_players) - 1);
}

/* With `tick` at UINT64_MAX, also those whose first tick is yet to come. */
static uint8_t seats_taken(const lum_match_session *session, uint64_t tick)
{
    uint8_t seats = session->seats;
    LUM_FOR_EACH_PEER(peer, session)
    seats |= peer->first_tick <= tick ? peer->seats : 0;
    return seats;
}

/* Those that it had before; then those that nobody has had, so that others can come back to theirs. */
static uint8_t choose_seats(const lum_match_session *session, uint8_t free, uint64_t count, uint8_t wanted)
{
    const uint8_t preferences[] = { wanted, (uint8_t)~session->used_seats, UINT8_MAX };
    uint8_t chosen = 0;
    for (size_t i = 0; i < LUM_COUNT_OF(preferences); i++) {
        for (unsigned left = free & preferences[i] & ~chosen; left && count; left &= left - 1, count--)
            chosen |= (uint8_t)(left & -left);
    }
    return chosen;
}

static void begin_if_ready(lum_match_session *session)
{
    session->has_begun |=
        (uint32_t)__builtin_popcount(seats_taken(session, UINT64_MAX)) >= session->settings.min_players;
}

lum_status lum_host_begin(lum_match_session *session, uint64_t tick, uint8_t present)
{
    session->is_host = true;
    session->used_seats = session->seats =
        choose_seats(session, all_seats(session), session->settings.local_players, session->seats);
    begin_if_ready(session);
    if (lum_session_take_world(session, tick) != LUM_OK)
        return lum_error_status();
    lum_input_history_at(&session->history, tick)->present = present & all_seats(session);
    return LUM_OK;
}

/* Gives those seats no input up to that tick. */
static lum_status fill_streams(lum_match_session *session, uint8_t seats, uint64_t tick)
{
    lum_input_history *history = &session->history;
    for (uint32_t player = 0; player < history->player_count; player++)
        if (seats >> player & 1)
            history->known[player] = LUM_MAX(history->known[player], tick);
    return lum_input_history_extend(history, tick) ? LUM_OK : lum_error_status();
}

lum_status lum_host_produce_tick(lum_match_session *session)
{
    const uint64_t tick = session->sampled + 1;
    session->events.length = 0;
    if (lum_session_sample(session) != LUM_OK ||
        session->table->gather_events(session->game, &session->events) != LUM_OK ||
        !lum_input_history_add_host_tick(&session->history, seats_taken(session, tick),
                                         (lum_slice){ session->events.bytes, session->events.length }))
        return lum_error_status();
    return fill_streams(session, session->seats | ~seats_taken(session, UINT64_MAX), tick);
}

static lum_status free_seats(lum_match_session *session, lum_match_peer *peer)
{
    const uint8_t seats = peer->seats;
    peer->seats = 0;
    peer->reserved = 0;
    return fill_streams(session, seats, session->history.known[LUM_HOST_STREAM]);
}

lum_status lum_host_lose(lum_match_session *session, lum_match_peer *peer)
{
    if (peer->stage == LUM_CLIENT_DESYNCED)
        session->table->report_desync(session->game, "desync of a client, which has left without saying where");
    peer->stage = LUM_CLIENT_GONE;
    lum_vector_free(&peer->snapshot);
    return free_seats(session, peer);
}

static lum_status drop(lum_match_session *session, lum_match_peer *peer, lum_peer_event_kind kind, const char *cause)
{
    session->link->drop(session->network, peer->id, kind, cause);
    return lum_host_lose(session, peer);
}

lum_status lum_host_greet(lum_match_session *session, lum_match_peer *peer)
{
    lum_writer writer = lum_session_begin_message(session, LUM_MATCH_MANIFEST);
    session->table->put_manifest(session->game, &writer);
    return lum_session_send(session, peer, &writer);
}

/* A seat is empty for at least a tick between two players, so that the game sees one leave and the other join. */
static uint64_t first_tick_for(const lum_match_session *session, const lum_match_peer *peer, uint8_t seats)
{
    const lum_input_history *history = &session->history;
    const uint64_t decided = history->known[LUM_HOST_STREAM];
    uint64_t first = decided + 1 + !!(lum_input_history_at(history, decided)->present & seats);
    if (session->has_begun)
        first = LUM_MAX(first, session->clock + peer->round_trip + SEATING_MARGIN);
    for (uint32_t player = 0; player < history->player_count; player++)
        first = seats >> player & 1 ? LUM_MAX(first, history->known[player] + 1) : first;
    return first;
}

static lum_status reserve_seats(lum_match_session *session, lum_match_peer *peer, uint64_t count)
{
    uint32_t room = session->settings.max_players - (uint32_t)__builtin_popcount(seats_taken(session, UINT64_MAX));
    LUM_FOR_EACH_PEER(other, session)
    room -= other->reserved;
    if (count > room)
        return drop(session, peer, LUM_PEER_SERVER_FULL, "the match has no room for its players");
    peer->reserved = (uint32_t)count;
    peer->stage = LUM_CLIENT_QUEUED;
    return LUM_OK;
}

static lum_status seat(lum_match_session *session, lum_match_peer *peer, uint8_t wanted)
{
    const uint8_t seats =
        choose_seats(session, all_seats(session) & ~seats_taken(session, UINT64_MAX), peer->reserved, wanted);
    peer->reserved = 0;
    peer->first_tick = first_tick_for(session, peer, seats);
    peer->seats = seats;
    peer->stage = LUM_CLIENT_PLAYING;
    session->used_seats |= seats;
    lum_writer writer = lum_session_begin_message(session, LUM_MATCH_SEATS);
    lum_put_u64(&writer, seats);
    lum_put_u64(&writer, peer->first_tick);
    lum_put_u64(&writer, session->clock + (session->has_begun ? peer->round_trip / 2 : 0));
    begin_if_ready(session);
    return fill_streams(session, seats, peer->first_tick - 1) == LUM_OK ? lum_session_send(session, peer, &writer)
                                                                        : lum_error_status();
}

/* There is one at a time, since it takes as much memory as the world. */
static bool is_sending_snapshot(const lum_match_session *session)
{
    LUM_FOR_EACH_PEER(peer, session)
    if (peer->snapshot.length)
        return true;
    return false;
}

static lum_status send_part(lum_match_session *session, lum_match_peer *peer)
{
    const size_t size = LUM_MIN(peer->snapshot.length - peer->snapshot_sent, (size_t)PART_SIZE);
    lum_writer writer = lum_session_begin_message(session, LUM_MATCH_SNAPSHOT);
    lum_put_u64(&writer, peer->snapshot.length);
    lum_put_u64(&writer, peer->snapshot_tick);
    lum_put(&writer, size ? peer->snapshot.bytes + peer->snapshot_sent : "", size);
    peer->progressed_at = session->now;
    if ((peer->snapshot_sent += size) == peer->snapshot.length) {
        lum_vector_free(&peer->snapshot);
        peer->snapshot_sent = 0;
        peer->stage = peer->stage == LUM_CLIENT_LOADING ? LUM_CLIENT_WATCHING : peer->stage;
    }
    return lum_session_send(session, peer, &writer);
}

static lum_status answer_desync(lum_match_session *session, lum_match_peer *peer, const char *bytes)
{
    lum_desync desync;
    memcpy(&desync, bytes, sizeof desync);
    peer->stage = LUM_CLIENT_DESYNCED;
    if (free_seats(session, peer) != LUM_OK ||
        (!is_sending_snapshot(session) &&
         lum_desync_find(&desync, &session->rollback, &peer->snapshot_tick, &peer->snapshot) != LUM_OK))
        return lum_error_status();
    return send_part(session, peer);
}

static lum_status take_farewell(lum_match_session *session, lum_match_peer *peer, lum_reader *reader)
{
    char finding[LUM_MESSAGE_SIZE];
    const bool is_desync = peer->stage == LUM_CLIENT_DESYNCED;
    const char *text = lum_take_string(reader);
    snprintf(finding, sizeof finding, "%s says: %s", is_desync ? "a client" : "it", text ? text : "");
    if (is_desync)
        session->table->report_desync(session->game, finding);
    peer->stage = LUM_CLIENT_GONE;
    return drop(session, peer, is_desync ? LUM_PEER_DESYNC : LUM_PEER_OTHER_GAME, is_desync ? NULL : finding);
}

static lum_status take_join(lum_match_session *session, lum_match_peer *peer, lum_reader *reader)
{
    const uint64_t count = lum_take_u64(reader);
    return reader->failed ? LUM_OK : reserve_seats(session, peer, count);
}

static lum_status take_ready(lum_match_session *session, lum_match_peer *peer, lum_reader *reader)
{
    const uint64_t wanted = lum_take_u64(reader);
    return reader->failed ? LUM_OK : seat(session, peer, (uint8_t)wanted);
}

lum_status lum_host_receive(lum_match_session *session, lum_match_peer *peer, lum_match_message kind,
                            lum_reader *reader)
{
    lum_status status = LUM_OK;
    const char *desync;
    if (kind == LUM_MATCH_INPUTS && lum_peer_gets_inputs(peer))
        lum_session_take_inputs(session, peer, reader, &(lum_packet_head){ 0 });
    else if (kind == LUM_MATCH_JOIN && peer->stage == LUM_CLIENT_GREETING)
        status = take_join(session, peer, reader);
    else if (kind == LUM_MATCH_READY && peer->stage == LUM_CLIENT_WATCHING && peer->reserved)
        status = take_ready(session, peer, reader);
    else if (kind == LUM_MATCH_DESYNC && lum_peer_gets_inputs(peer) &&
             (desync = lum_take(reader, 1, sizeof(lum_desync))))
        status = answer_desync(session, peer, desync);
    else if (kind == LUM_MATCH_FAREWELL)
        return take_farewell(session, peer, reader);
    else if (kind != LUM_MATCH_INPUTS) /* one of those may be overtaken */
        lum_reader_refuse(reader, "it is out of place");
    return status == LUM_OK && reader->failed ? drop(session, peer, LUM_PEER_BAD_MESSAGE, lum_error_message()) : status;
}

static lum_status take_snapshot(lum_match_session *session, lum_match_peer *peer)
{
    if (lum_rollback_settle(&session->rollback) != LUM_OK ||
        session->table->snapshot(session->game, &peer->snapshot) != LUM_OK)
        return lum_error_status();
    peer->stage = LUM_CLIENT_LOADING;
    for (size_t stream = 0; stream < LUM_STREAMS; stream++)
        peer->acknowledged[stream] = session->rollback.confirmed;
    return LUM_OK;
}

/* NULL if it is not too slow. */
static const char *find_delay(const lum_match_session *session, const lum_match_peer *peer)
{
    const lum_input_history *history = &session->history;
    const lum_time timeout = session->settings.timeout;
    const uint64_t acknowledged = peer->acknowledged[LUM_HOST_STREAM], decided = history->known[LUM_HOST_STREAM];
    if (peer->seats && session->is_stalled && session->now - session->stalled_since > timeout)
        for (uint32_t player = 0; player < history->player_count; player++)
            if (peer->seats >> player & 1 && history->known[player] == lum_input_history_complete(history) &&
                history->known[player] < decided)
                return "the match has waited too long for its input";
    if (peer->stage == LUM_CLIENT_QUEUED)
        return NULL;
    if (peer->stage != LUM_CLIENT_GREETING && decided - acknowledged > LUM_MAX_TICKS_BEHIND)
        return "it has fallen too far behind the match";
    return session->now - peer->progressed_at > LOADING_FACTOR * timeout ? "it does not follow the match" : NULL;
}

lum_status lum_host_send_snapshots(lum_match_session *session)
{
    lum_status status = LUM_OK;
    LUM_FOR_EACH_PEER(peer, session)
    {
        if (status == LUM_OK && peer->stage == LUM_CLIENT_QUEUED && !is_sending_snapshot(session))
            status = take_snapshot(session, peer);
        while (status == LUM_OK && peer->snapshot.length &&
               session->link->backlog(session->network, peer->id) < LUM_MOST_IN_FLIGHT)
            status = send_part(session, peer);
    }
    return status;
}

lum_status lum_host_serve(lum_match_session *session)
{
    lum_match_peer *kept = LUM_ITEMS(&session->peers, lum_match_peer);
    lum_status status = LUM_OK;
    size_t count = 0;
    LUM_FOR_EACH_PEER(peer, session)
    {
        if (lum_peer_gets_inputs(peer) &&
            peer->acknowledged[LUM_HOST_STREAM] == session->history.known[LUM_HOST_STREAM])
            peer->progressed_at = session->now;
        const char *delay = peer->stage == LUM_CLIENT_GONE ? NULL : find_delay(session, peer);
        if (delay && status == LUM_OK)
            status = drop(session, peer, LUM_PEER_TOO_SLOW, delay);
        if (peer->stage != LUM_CLIENT_GONE)
            kept[count++] = *peer;
    }
    session->peers.length = count * sizeof *kept;
    return status;
}
