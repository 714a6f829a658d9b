/* Plays a recording back. For the main thread. */
#pragma once

#include "replay/replay_file.h"
#include "subsystem/engine_state.h"

#include <lumina/api.h>

/* All zeroes is none. */
typedef struct lum_replay {
    lum_replay_file file;
    const char *name;
    bool is_ahead; /* the replay file's latest entry is still to be acted on */
    bool has_warned, has_ended, has_hashes;
    uint64_t hashes; /* that have been compared */
    lum_fault fault; /* of a black box */

    /* For its stepper to set. */
    bool halts_at_fault; /* the recording ends just before the code that crashed or hung */
    bool ignores_hashes;
} lum_replay;

/* Takes the descriptor over. If that is negative, it fails with the cause in errno. */
lum_status lum_replay_open(lum_engine *engine, int descriptor, const char *name);

/* The snapshot that it begins with, once the module is loaded. Returns NULL after lum_fail. */
lum_snapshot *lum_replay_take_start(lum_engine *engine);

/* Does all that the recording has before its next tick, and gives that tick's record; or NULL at the end. */
lum_status lum_replay_begin_tick(lum_engine *engine, const void **record, size_t *size);

/* Fails if the recording has another hash for the world. */
lum_status lum_replay_end_tick(lum_engine *engine);

/* Between two ticks: the place in the file, and a return to such a place. */
uint64_t lum_replay_tell(const lum_replay *replay);
lum_status lum_replay_seek(lum_replay *replay, uint64_t offset);

extern const lum_subsystem lum_replay_subsystem;

static inline lum_replay *lum_replay_of(const lum_engine *engine)
{
    return lum_subsystem_state(engine, &lum_replay_subsystem);
}
