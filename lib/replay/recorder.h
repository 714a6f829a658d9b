/* Records everything that a replay needs, as it happens. It goes to the black box, and to each output: the file of
 * --record, and the other runs of --check-determinism. A tick's entry is out before the tick runs. All of this is for
 * the main thread. */
#pragma once

#include "replay/black_box.h"
#include "subsystem/engine_state.h"

#include <lumina/api.h>

enum {
    LUM_MAX_OUTPUTS = 3,
    LUM_BLACK_BOX_TICKS = 1800, /* how often the black box restarts */
    LUM_MAX_UNCONFIRMED_TICKS = 128,
};

typedef struct lum_replay_output {
    int descriptor;
    const char *path; /* NULL if its loss is somebody else's to notice */
} lum_replay_output;

/* The latest run of a tick that may be run again. */
typedef struct lum_unconfirmed_tick {
    lum_vector entries; /* for the outputs */
    size_t box_length;  /* before it */
} lum_unconfirmed_tick;

typedef struct lum_recorder {
    lum_engine *engine;
    lum_black_box box;
    lum_replay_output outputs[LUM_MAX_OUTPUTS];
    size_t output_count;
    lum_vector entries;            /* on their way */
    _Atomic uint64_t running_tick; /* or 0 */
    bool is_restored;              /* a snapshot has replaced the world's state, which has yet to be noted */

    /* While ticks are guessed. Ticks are as the simulation counts them. */
    bool holds_ticks;
    uint64_t box_start, box_end;
    lum_unconfirmed_tick unconfirmed[LUM_MAX_UNCONFIRMED_TICKS];
} lum_recorder;

/* Takes the descriptor over. Without a snapshot, its reader has to have reached the same state by itself. */
void lum_recorder_add_output(lum_engine *engine, lum_replay_output output, bool with_snapshot);

/* Records the world's state if a snapshot has replaced it since the last call. Before each step. */
void lum_recorder_catch_up(lum_engine *engine);

/* Once the tick's record has been applied; and once the tick has ended. */
void lum_recorder_begin_tick(lum_engine *engine, const void *record, size_t size);
void lum_recorder_end_tick(lum_engine *engine);

/* For a stepper that guesses, with the world at a confirmed tick. While ticks are held, the black box has the latest
 * run of each, so that a crash on a guess replays, and the outputs get a tick only as it is confirmed. */
void lum_recorder_hold_ticks(lum_engine *engine, bool holds);
void lum_recorder_confirm(lum_engine *engine, uint64_t tick);

/* Meanwhile the black box restarts only here, which settles the world if that is due. */
lum_status lum_recorder_serve(lum_engine *engine);

/* Writes the black box, and where in a tick the game is. Safe in a signal handler. Returns false if it has not. */
bool lum_recorder_write_black_box(const lum_engine *engine, int descriptor);

extern const lum_subsystem lum_recorder_subsystem;

static inline lum_recorder *lum_recorder_of(const lum_engine *engine)
{
    return lum_subsystem_state(engine, &lum_recorder_subsystem);
}
