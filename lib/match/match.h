/* Matches as a subsystem. A game that declares one is alone until it has a connection: its players are sampled into
 * each input record, and the ordinary stepper runs it. While it hosts or has joined, a session steps it instead:
 *
 *     match.c             begins and ends the session, and carries its messages
 *     session.h           the clock, and the protocol
 *     rollback.h          prediction and correction
 *     simulation_game.c   the simulation, as those see it
 *
 * For the main thread. */
#pragma once

#include "base/log_throttle.h"
#include "match/session.h"
#include "subsystem/engine_state.h"

/* What `declare` has said. All zeroes is no match. */
typedef struct lum_match_declaration {
    const lum_type *input;
    lum_input_sampler *sample;
    uint32_t min_players, max_players;
    char version[64];
} lum_match_declaration;

typedef struct lum_match {
    lum_engine *engine;
    lum_match_declaration declared, former; /* the second during a reload */
    uint32_t local_players, input_delay, window;
    uint8_t seats; /* of the local players */
    lum_peer_event_kind ended_by;
    lum_match_info totals; /* the counts of the sessions that have ended */
    bool has_warned_of_post;

    lum_match_session *session; /* or NULL */
    lum_vector inbox, packet;

    /* simulation_game.c's. */
    lum_vector record;
    uint64_t tick_offset;     /* the simulation's count, less the world's */
    uint64_t correcting_tick; /* up to which a rollback is under way, or 0 */
    bool is_incompatible;     /* a tick has failed because this client lacks what the host has */
    lum_throttle reports;
} lum_match;

/* For the frame loop, after FRAME_START. It serves the network, and returns whether this frame is a session's.
 * So is the one in which a session ends, so that the game's frames learn of that before a tick runs alone.
 * `ticks_left` is how many the run may yet have, which both calls keep up to date. */
bool lum_match_poll(lum_engine *engine, uint64_t *ticks_left);

typedef struct lum_match_pace {
    double stretch;  /* see lum_session_stretch */
    bool is_waiting; /* for input or for a peer */
    bool is_behind;  /* it has more ticks to run at once */
} lum_match_pace;

/* Takes the ticks that are due. */
lum_match_pace lum_match_run(lum_engine *engine, uint64_t due, uint64_t *ticks_left);

/* Gives the peers what they still need, and leaves the world at its confirmed tick. */
void lum_match_finish(lum_engine *engine);

/* Gives this machine as many seats as it has players, and keeps those that it has. */
void lum_match_choose_seats(lum_match *match);

extern const lum_subsystem lum_match_subsystem;

static inline lum_match *lum_match_of(const lum_engine *engine)
{
    return lum_subsystem_state(engine, &lum_match_subsystem);
}
