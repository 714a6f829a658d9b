/* The save and the hash of a run's last tick: --save, --hash and the last autosave. For the main thread. */
#pragma once

#include "subsystem/engine_state.h"
#include "world/snapshot.h"

typedef struct lum_final_save {
    lum_snapshot *snapshot; /* or NULL */
    uint64_t tick, hash;
    bool is_hashed;
} lum_final_save;

/* Before the run. Finding out at its end that an output cannot be written would lose it. */
lum_status lum_final_save_check_paths(const lum_options *options);

/* Before the module's `stop` can touch the world. */
lum_final_save lum_final_save_take(lum_engine *engine);

/* Once the exit status is known. It frees the snapshot. */
void lum_final_save_write(lum_engine *engine, const lum_final_save *last);
