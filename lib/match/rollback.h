/* Runs a game ahead of its confirmed input, and corrects it when a guess turns out wrong. It knows no peer.
 *
 *     base <= confirmed <= position
 *
 * A tick is confirmed once it has been run with input that is final. The base is the latest checkpoint at or before
 * that, and no rewind but a review goes past it. */
#pragma once

#include "match/input_history.h"

enum {
    LUM_MAX_ROLLBACK_WINDOW = 60,
    LUM_HASH_PERIOD = 8,       /* the ticks that are multiples of this are hashed, and keep their checkpoints */
    LUM_REVIEWED_TICKS = 128,  /* for this long after they are confirmed, so that a desync can be explained */
    LUM_MAX_UNCONFIRMED = 112, /* that the position may be ahead */
    LUM_ROLLBACK_RING = 256,
};

typedef struct lum_past_tick {
    lum_tick_input input; /* of its latest run */
    void *checkpoint;     /* of its end, or NULL */
    uint64_t hash;
} lum_past_tick;

typedef struct lum_rollback {
    const lum_match_game *table;
    void *game;
    const lum_input_history *history;
    uint64_t start, base, confirmed, position;
    uint64_t acknowledged; /* the owner's to set: past this tick, its own input may yet be lost with its connection */
    uint64_t furthest;     /* that has been run */
    bool has_ended;        /* the game has, with the confirmed tick */
    uint64_t rollbacks, repeated_ticks;
    lum_past_tick ring[LUM_ROLLBACK_RING];
} lum_rollback;

/* The game is at that tick. It starts as all zeroes but for its first three fields, and may be freed like that. */
lum_status lum_rollback_begin(lum_rollback *rollback, uint64_t tick);
void lum_rollback_free(lum_rollback *rollback);

/* Rewinds to before the first tick whose input has turned out otherwise, and confirms what can be. */
lum_status lum_rollback_correct(lum_rollback *rollback);

/* Runs one tick on the way to `target`. */
lum_status lum_rollback_step(lum_rollback *rollback, uint64_t target);

/* Brings the game to its confirmed tick. */
lum_status lum_rollback_settle(lum_rollback *rollback);

/* The last tick whose input is final. */
uint64_t lum_rollback_last_final(const lum_rollback *rollback);

/* The latest confirmed tick that has been hashed, or the start. */
uint64_t lum_rollback_last_hashed(const lum_rollback *rollback);

/* NULL unless that tick is confirmed, and has kept its checkpoint. Except at the start, it then has a hash too. */
const lum_past_tick *lum_rollback_kept(const lum_rollback *rollback, uint64_t tick);

/* For looking at confirmed ticks: goes to one that has been kept; runs the next; and returns to the base. */
lum_status lum_rollback_begin_review(lum_rollback *rollback, uint64_t tick);
lum_status lum_rollback_review_next(lum_rollback *rollback);
lum_status lum_rollback_end_review(lum_rollback *rollback);
