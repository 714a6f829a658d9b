/* One peer's part in a match: its clock, its inputs, and its talk with the others. It has no socket and reads no clock.
 *
 * A match is a star. The host relays each player's stream to the rest, and speaks for a player who is absent or has
 * left, so that all peers get the same streams. So a client's input is final only once the host has it.
 * A client joins like this:
 *
 *     host     MANIFEST   what the two must share
 *     client   JOIN       or FAREWELL, with what differs; a full match refuses it here, while it has its own world
 *     host     SNAPSHOT   in parts, of a confirmed tick; and from then on INPUTS, to which the client answers in kind
 *     client   READY      once it has caught up, unless it only watches
 *     host     SEATS      its players, and the first tick for which it is to give their input
 *
 * A client whose hash is not the host's sends DESYNC, gets a SNAPSHOT, and says FAREWELL with what it has found.
 * session.c has what the two ends share, and host.c and client.c the rest. */
#pragma once

#include "match/desync.h"
#include "match/input_packet.h"

enum {
    LUM_MAX_INPUT_DELAY = 30,
    LUM_MAX_MATCH_PEERS = 64,
    LUM_MOST_IN_FLIGHT = 2 << 20,   /* of reliable bytes to one peer */
    LUM_MAX_TICKS_BEHIND = 1 << 16, /* that the host keeps for a client */
};

/* A message's first byte. The numbers that follow are 64 bits each. */
typedef enum lum_match_message {
    LUM_MATCH_INPUTS,   /* see input_packet.h */
    LUM_MATCH_MANIFEST, /* the game's */
    LUM_MATCH_JOIN,     /* how many players */
    LUM_MATCH_SNAPSHOT, /* its whole size, the first tick of a desync or 0, and the next bytes */
    LUM_MATCH_READY,    /* a bit for each player that it would like to be again */
    LUM_MATCH_SEATS,    /* a bit for each player, their first tick, and what its clock is to be */
    LUM_MATCH_DESYNC,   /* a lum_desync */
    LUM_MATCH_FAREWELL, /* a string */
} lum_match_message;

/* Of a client, as either end sees it. */
typedef enum lum_client_stage {
    LUM_CLIENT_GREETING,
    LUM_CLIENT_QUEUED, /* for its snapshot */
    LUM_CLIENT_LOADING,
    LUM_CLIENT_WATCHING,
    LUM_CLIENT_READY, /* it has asked for seats; only the client knows this stage */
    LUM_CLIENT_PLAYING,
    LUM_CLIENT_DESYNCED,
    LUM_CLIENT_GONE,
} lum_client_stage;

/* The other end of one connection. */
typedef struct lum_match_peer {
    uint64_t id;
    lum_client_stage stage;
    lum_time progressed_at;
    uint8_t seats;       /* the client's */
    uint64_t first_tick; /* of those */
    uint32_t reserved;   /* how many seats the host keeps for it, until it is ready */

    uint64_t acknowledged[LUM_STREAMS];
    uint64_t sent_reliably[LUM_STREAMS];
    bool has_spoken;     /* it has sent inputs */
    uint64_t clock;      /* as last heard */
    uint64_t confirmed;  /* likewise */
    uint64_t round_trip; /* in ticks */
    double lead;         /* of our clock over its own, in ticks, smoothed */
    double drift;        /* the stretch that keeps the two at one rate */

    lum_vector snapshot; /* on its way */
    size_t snapshot_sent;
    uint64_t snapshot_tick; /* the first of a desync, or 0 */
} lum_match_peer;

typedef struct lum_match_settings {
    uint32_t input_size, min_players, max_players, local_players;
    uint32_t input_delay, window; /* these two may change at any time */
    uint64_t last_tick;           /* that is to be run */
    lum_time tick_period, timeout;
} lum_match_settings;

typedef struct lum_match_session {
    const lum_match_game *table;
    void *game;
    const lum_match_link *link;
    void *network;
    lum_match_settings settings;
    bool is_host;
    uint8_t seats; /* this machine's; before it has any, those that it would like */

    /* The rest starts as zeroes. */
    lum_input_history history;
    lum_rollback rollback;
    bool has_world, has_begun;
    lum_vector peers; /* a client has one */
    lum_vector message, events;
    lum_time now, sent_at, stalled_since;
    bool has_news, is_stalled;
    uint64_t clock;   /* the tick that is to be shown */
    uint64_t sampled; /* the last that has this machine's input */
    uint64_t stalls;

    /* The host's. */
    uint8_t used_seats;

    /* A client's. */
    uint64_t agreed_tick, hashed_tick; /* the second is the host's, and waits for a comparison */
    uint32_t hash;
    lum_desync desync;
    lum_peer_event_kind ended_by;
} lum_match_session;

/* A failure of any of these is the game's or the allocator's, and ends the match. A peer's fault only drops it. */

/* For a host, whose game is at that tick with those players. A client's begins when its host connects. */
lum_status lum_host_begin(lum_match_session *session, uint64_t tick, uint8_t present);
void lum_session_free(lum_match_session *session);

/* What the network brings. Set `now` first. */
lum_status lum_session_connect(lum_match_session *session, uint64_t id);
lum_status lum_session_receive(lum_match_session *session, uint64_t id, lum_slice message);
lum_status lum_session_disconnect(lum_match_session *session, uint64_t id, lum_peer_event_kind kind);

/* Then, in each frame and in this order: the clock takes the ticks that are due; guesses are corrected; the game runs
 * up to the clock, a tick for each call until `*has_arrived`; and the peers are told. The game may be saved between the
 * second and the third. */
lum_status lum_session_advance_clock(lum_match_session *session, uint64_t due);
lum_status lum_session_correct(lum_match_session *session);
lum_status lum_session_step(lum_match_session *session, bool *has_arrived);
lum_status lum_session_serve(lum_match_session *session);

/* For a client whose game cannot go on with this host, with the caller's error as the reason. */
lum_status lum_client_leave(lum_match_session *session, lum_peer_event_kind kind);

/* By what share the next tick is to be longer, so that the clocks converge. */
double lum_session_stretch(const lum_match_session *session);

/* Whether every peer has all that this one has to give. */
bool lum_session_is_delivered(const lum_match_session *session);

/* Whether a client has lost its host, and has run all that it had. */
bool lum_session_is_over(const lum_match_session *session);

lum_match_state lum_session_state(const lum_match_session *session);

/* The same, but a client has joined only once it has heard its host's clock, and stays so while it leaves. */
lum_match_state lum_session_shown_state(const lum_match_session *session);

/* The rest is for host.c and client.c. */

#define LUM_FOR_EACH_PEER(each, session)                                                                          \
    for (lum_match_peer *each = LUM_ITEMS(&(session)->peers, lum_match_peer);                                     \
         each &&                                                                                                  \
         each < LUM_ITEMS(&(session)->peers, lum_match_peer) + LUM_ITEM_COUNT(&(session)->peers, lum_match_peer); \
         each++)

lum_writer lum_session_begin_message(lum_match_session *session, lum_match_message kind);
lum_status lum_session_send(lum_match_session *session, const lum_match_peer *peer, const lum_writer *writer);

/* Starts the history and the rollback at the game's tick. */
lum_status lum_session_take_world(lum_match_session *session, uint64_t tick);

/* Takes a packet of inputs, and gives its head. A flaw fails the reader. */
void lum_session_take_inputs(lum_match_session *session, lum_match_peer *peer, lum_reader *reader,
                             lum_packet_head *head);

/* Samples this machine's players for one more tick. */
lum_status lum_session_sample(lum_match_session *session);

lum_status lum_host_greet(lum_match_session *session, lum_match_peer *peer);
lum_status lum_host_receive(lum_match_session *session, lum_match_peer *peer, lum_match_message kind,
                            lum_reader *reader);
lum_status lum_host_lose(lum_match_session *session, lum_match_peer *peer);
lum_status lum_host_produce_tick(lum_match_session *session);
lum_status lum_host_send_snapshots(lum_match_session *session);
lum_status lum_host_serve(lum_match_session *session);

lum_status lum_client_receive(lum_match_session *session, lum_match_peer *host, lum_match_message kind,
                              lum_reader *reader);
void lum_client_note_own_inputs(lum_match_session *session);
lum_status lum_client_serve(lum_match_session *session);

static inline bool lum_peer_gets_inputs(const lum_match_peer *peer)
{
    return peer->stage >= LUM_CLIENT_WATCHING && peer->stage <= LUM_CLIENT_PLAYING;
}
