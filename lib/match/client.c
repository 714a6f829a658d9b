/* A client's side of a match: it checks its host's game, loads the world, asks for seats, and compares hashes. */
#include "match/session.h"

#include "base/status.h"
#include "world/snapshot.h"

#include <stdio.h>

enum {
    CAUGHT_UP = 8 /* ticks behind the inputs, at most */
};

/* With the caller's error as the reason, which both logs get. */
static lum_status leave(lum_match_session *session, lum_match_peer *host, lum_peer_event_kind kind)
{
    char reason[LUM_MESSAGE_SIZE];
    snprintf(reason, sizeof reason, "%s", lum_error_message());
    lum_writer writer = lum_session_begin_message(session, LUM_MATCH_FAREWELL);
    lum_put_string(&writer, reason);
    const lum_status status = lum_session_send(session, host, &writer);
    if (kind == LUM_PEER_DESYNC)
        session->table->report_desync(session->game, reason);
    else
        session->table->report_refusal(session->game, reason);
    session->link->drop(session->network, host->id, kind, NULL);
    return status == LUM_OK ? lum_session_disconnect(session, host->id, kind) : status;
}

lum_status lum_client_leave(lum_match_session *session, lum_peer_event_kind kind)
{
    session->rollback.has_ended = true;
    return leave(session, LUM_ITEMS(&session->peers, lum_match_peer), kind);
}

static lum_status take_manifest(lum_match_session *session, lum_match_peer *host, const lum_reader *reader)
{
    if (session->table->check_manifest(session->game, (lum_slice){ reader->next, reader->left }) != LUM_OK)
        return leave(session, host, LUM_PEER_OTHER_GAME);
    lum_writer writer = lum_session_begin_message(session, LUM_MATCH_JOIN);
    lum_put_u64(&writer, session->settings.local_players);
    host->stage = LUM_CLIENT_LOADING;
    return lum_session_send(session, host, &writer);
}

static lum_status use_snapshot(lum_match_session *session, lum_match_peer *host, uint64_t first_tick)
{
    const lum_slice snapshot = { host->snapshot.bytes, host->snapshot.length };
    uint64_t tick;
    if (host->stage == LUM_CLIENT_DESYNCED) {
        lum_desync_explain(&session->desync, &session->rollback, first_tick, snapshot);
        return leave(session, host, LUM_PEER_DESYNC);
    }
    if (session->table->adopt(session->game, snapshot, &tick) != LUM_OK)
        return leave(session, host, LUM_PEER_OTHER_GAME);
    host->stage = LUM_CLIENT_WATCHING;
    host->clock = tick;
    return lum_session_take_world(session, tick);
}

/* Memory follows what has come, not the size that is announced. */
static lum_status take_part(lum_match_session *session, lum_match_peer *host, lum_reader *reader)
{
    const uint64_t size = lum_take_u64(reader), first_tick = lum_take_u64(reader);
    if (size > LUM_MAX_SNAPSHOT_SIZE || host->snapshot.length + reader->left > size)
        lum_reader_refuse(reader, "its snapshot has the wrong size");
    if (reader->failed)
        return LUM_OK;
    if (!lum_vector_append(&host->snapshot, reader->next, reader->left, "the host's world"))
        return lum_error_status();
    if (host->snapshot.length < size)
        return LUM_OK;
    const lum_status status = use_snapshot(session, host, first_tick);
    lum_vector_free(&host->snapshot);
    return status;
}

static void take_seats(lum_match_session *session, lum_match_peer *host, lum_reader *reader)
{
    const uint64_t seats = lum_take_u64(reader), first = lum_take_u64(reader), clock = lum_take_u64(reader);
    const uint64_t confirmed = session->rollback.confirmed;
    if (seats >> session->settings.max_players ||
        (uint32_t)__builtin_popcountll(seats) != session->settings.local_players || first <= confirmed ||
        first - confirmed > LUM_MAX_TICKS_BEHIND || clock >= first)
        lum_reader_refuse(reader, "its seats make no sense");
    if (reader->failed)
        return;
    host->stage = LUM_CLIENT_PLAYING;
    host->seats = session->seats = (uint8_t)seats;
    host->first_tick = first;
    session->sampled = first - 1;
    session->clock = LUM_MAX(session->clock, clock);
    for (size_t stream = 0; stream < LUM_STREAMS; stream++)
        host->acknowledged[stream] = first - 1;
    lum_client_note_own_inputs(session);
}

void lum_client_note_own_inputs(lum_match_session *session)
{
    const lum_match_peer *host = LUM_ITEMS(&session->peers, lum_match_peer);
    uint64_t *known = session->history.known;
    uint64_t acknowledged = UINT64_MAX;
    for (uint32_t player = 0; player < LUM_MAX_PLAYERS; player++) {
        if (!(host->seats >> player & 1))
            continue;
        if (known[player] + 1 >= host->first_tick)
            known[player] = LUM_MAX(known[player], session->sampled);
        acknowledged = LUM_MIN(acknowledged, host->acknowledged[player]);
    }
    session->rollback.acknowledged = acknowledged;
}

static void take_inputs(lum_match_session *session, lum_match_peer *host, lum_reader *reader)
{
    lum_packet_head head;
    lum_session_take_inputs(session, host, reader, &head);
    lum_client_note_own_inputs(session);
    session->has_begun |= session->history.known[LUM_HOST_STREAM] > session->rollback.start;
    if (session->hashed_tick <= session->agreed_tick) {
        session->hashed_tick = head.confirmed - head.confirmed % LUM_HASH_PERIOD;
        session->hash = head.hash;
    }
}

lum_status lum_client_receive(lum_match_session *session, lum_match_peer *host, lum_match_message kind,
                              lum_reader *reader)
{
    lum_status status = LUM_OK;
    if (kind == LUM_MATCH_INPUTS && lum_peer_gets_inputs(host))
        take_inputs(session, host, reader);
    else if (kind == LUM_MATCH_MANIFEST && host->stage == LUM_CLIENT_GREETING)
        status = take_manifest(session, host, reader);
    else if (kind == LUM_MATCH_SNAPSHOT && (host->stage == LUM_CLIENT_LOADING || host->stage == LUM_CLIENT_DESYNCED))
        status = take_part(session, host, reader);
    else if (kind == LUM_MATCH_SEATS && host->stage == LUM_CLIENT_READY)
        take_seats(session, host, reader);
    else if (kind != LUM_MATCH_INPUTS && host->stage != LUM_CLIENT_DESYNCED) /* those may have been on their way */
        lum_reader_refuse(reader, "it is out of place");
    return status == LUM_OK && reader->failed ? leave(session, host, LUM_PEER_BAD_MESSAGE) : status;
}

static lum_status compare_hash(lum_match_session *session, lum_match_peer *host)
{
    const uint64_t tick = session->hashed_tick;
    const lum_past_tick *own = lum_rollback_kept(&session->rollback, tick);
    if (tick <= session->agreed_tick || tick > session->rollback.confirmed)
        return LUM_OK;
    session->hashed_tick = 0;
    if (own && (uint32_t)own->hash == session->hash)
        session->agreed_tick = tick;
    if (!own || session->agreed_tick == tick)
        return LUM_OK;
    if (lum_desync_describe(&session->desync, &session->rollback, session->agreed_tick, tick) != LUM_OK)
        return lum_error_status();
    lum_writer writer = lum_session_begin_message(session, LUM_MATCH_DESYNC);
    lum_put(&writer, &session->desync, sizeof session->desync);
    host->stage = LUM_CLIENT_DESYNCED;
    return lum_session_send(session, host, &writer);
}

/* It has heard the host's clock, and has nearly run up to that. */
static bool has_caught_up(const lum_match_session *session, const lum_match_peer *host)
{
    const uint64_t complete = lum_input_history_complete(&session->history);
    return host->has_spoken && session->rollback.confirmed + CAUGHT_UP >= complete &&
           session->history.known[LUM_HOST_STREAM] >= host->clock;
}

lum_status lum_client_serve(lum_match_session *session)
{
    lum_match_peer *host = session->peers.length ? LUM_ITEMS(&session->peers, lum_match_peer) : NULL;
    if (!host || !lum_peer_gets_inputs(host))
        return LUM_OK;
    if (host->stage != LUM_CLIENT_WATCHING || !session->settings.local_players || !has_caught_up(session, host))
        return compare_hash(session, host);
    lum_writer writer = lum_session_begin_message(session, LUM_MATCH_READY);
    lum_put_u64(&writer, session->seats);
    host->stage = LUM_CLIENT_READY;
    return lum_session_send(session, host, &writer);
}
