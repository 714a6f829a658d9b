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
    bool has_warned;
    uint64_t ticks, hashes;
} lum_replay;

/* Takes the descriptor over. If that is negative, it fails with the cause in errno. */
lum_status lum_replay_open(lum_engine *engine, int descriptor, const char *name);

/* The snapshot that it begins with, once the module is loaded. Returns NULL after lum_fail. */
lum_snapshot *lum_replay_take_start(lum_engine *engine);

/* Does all that the recording has before its next tick, and gives that tick's record; or NULL at the end. */
lum_status lum_replay_begin_tick(lum_engine *engine, const void **record, size_t *size);

/* Fails if the recording has another hash for the world. */
lum_status lum_replay_end_tick(lum_engine *engine);

extern const lum_subsystem lum_replay_subsystem;

static inline lum_replay *lum_replay_of(const lum_engine *engine)
{
    return lum_subsystem_state(engine, &lum_replay_subsystem);
}
