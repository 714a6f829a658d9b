/* Peers of a toy game and the network between them, in one process and in simulated time. */
#pragma once

#include "match/session.h"
#include "support/test.h"

enum {
    MAX_NODES = 10,
    MAX_TICKS = 4000,
    HOST = 0,
};

#define TICK_PERIOD (LUM_SECONDS(1) / 60)

typedef struct toy {
    uint64_t tick, sum;
} toy;

typedef struct node {
    /* The test's to set, before `join`. */
    uint32_t local_players, input_delay, window;
    double speed; /* of its clock */
    lum_time tick_cost;
    uint64_t wrong_tick; /* in which its game differs, or 0 */
    bool counts_up;      /* its input is the number of its samples; otherwise it changes now and then */

    lum_match_session *session; /* NULL unless it is there */
    uint64_t id;
    lum_time next_frame, next_tick, last_reliable[2]; /* the arrivals of those to the host and from it */
    toy state;
    uint32_t samples, input, ticks_in_frame, most_ticks_in_a_frame;
    uint64_t runs[LUM_ROLLBACK_RING];
    lum_tick_input inputs[LUM_ROLLBACK_RING];
    uint64_t confirmed;
    lum_peer_event_kind ended_by;
    char finding[256];
    lum_time found_at;
} node;

typedef struct lan {
    uint32_t min_players, max_players, input_size;
    lum_time round_trip, jitter;
    double loss;
    size_t snapshot_size;
    uint64_t last_tick;

    lum_random random;
    lum_time now;
    node nodes[MAX_NODES];

    /* As the first peer to confirm each tick has had it. Every other must agree, unless it is a wrong one. */
    uint64_t sums[MAX_TICKS];
    uint8_t present[MAX_TICKS];
    uint8_t inputs[MAX_TICKS][LUM_MAX_PLAYERS];
    uint64_t agreements;
} lan;

extern lan net;

/* For two players on a perfect network, with usual settings on every node. */
void reset_lan(uint64_t seed);

/* The host first. A node that has left may join again. */
void join(size_t index);
void leave(size_t index);

void run_for(lum_time duration);

/* Until every node that is there has confirmed the last tick. */
void run_to_end(void);
