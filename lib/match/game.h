/* What a match needs of the game that it runs, and of the network. The engine supplies both (simulation_game.c,
 * match.c), and a test can supply its own, to run many peers in one process. */
#pragma once

#include "net/framing.h"
#include "world/stream.h"

#include <lumina/match.h>

/* All that one tick takes in. */
typedef struct lum_tick_input {
    uint8_t present;                                   /* a bit for each player */
    char players[LUM_MAX_PLAYERS][LUM_MAX_INPUT_SIZE]; /* packed; zeroes for the absent */
    lum_slice events;                                  /* the host's */
} lum_tick_input;

typedef enum lum_step_kind {
    LUM_STEP_FINAL,  /* its input is known, and it is confirmed next */
    LUM_STEP_GUESS,  /* it may be confirmed later, or rewound */
    LUM_STEP_REVIEW, /* a confirmed tick, run only to look at its result */
} lum_step_kind;

/* A function that fails does so through lum_fail. */
typedef struct lum_match_game {
    /* `is_last` if the frame shows its result, and `is_new` if that tick has never been run. */
    lum_status (*step)(void *game, const lum_tick_input *input, lum_step_kind kind, bool is_last, bool is_new);

    /* The latest run of that tick is final. Returns false if the game ends with it. */
    bool (*confirm)(void *game, uint64_t tick);

    void *(*checkpoint)(void *game); /* NULL is a failure */
    lum_status (*rewind)(void *game, void *checkpoint);
    void (*release)(void *checkpoint);
    lum_status (*hash)(void *game, uint64_t *hash);

    /* A local player's next input, and on the host the other events of its next tick. Both begin empty. */
    lum_status (*sample)(void *game, uint32_t local, uint32_t player, char input[LUM_MAX_INPUT_SIZE]);
    lum_status (*gather_events)(void *game, lum_vector *events);

    /* Whether a peer's input is one that a player could have made. */
    bool (*is_valid_input)(void *game, const char *input);

    /* What peers must share. The check fails with the name of the first thing that differs. */
    void (*put_manifest)(void *game, lum_writer *writer);
    lum_status (*check_manifest)(void *game, lum_slice manifest);

    /* The state for a peer; becoming that state, whose tick it gives; and a failure that tells how the two differ. */
    lum_status (*snapshot)(void *game, lum_vector *bytes);
    lum_status (*adopt)(void *game, lum_slice snapshot, uint64_t *tick);
    lum_status (*compare)(void *game, lum_slice snapshot);

    /* These tell the user of a desync, and why this client cannot play with its host. */
    void (*report_desync)(void *game, const char *finding);
    void (*report_refusal)(void *game, const char *reason);
} lum_match_game;

/* None of these calls back. */
typedef struct lum_match_link {
    void (*send)(void *link, uint64_t peer, const lum_vector *message, bool is_reliable);
    size_t (*backlog)(void *link, uint64_t peer); /* reliable bytes that it has yet to take */

    /* `cause` is for the log. Without one, what has been sent still arrives. The session hears no more of the peer. */
    void (*drop)(void *link, uint64_t peer, lum_peer_event_kind kind, const char *cause);
} lum_match_link;
