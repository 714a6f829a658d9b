/* An engine's assets, as the layers above see them. registry.h tells how they are kept. */
#pragma once

#include "asset/version.h"

#include <lumina/input.h>

typedef struct lum_assets lum_assets;

typedef struct lum_assets_desc {
    lum_world *world;
    lum_input *input;
    const char *const *roots; /* copied */
    size_t root_count;
    bool watch;
} lum_assets_desc;

typedef enum lum_assets_phase {
    LUM_ASSETS_DECLARING, /* loads wait for the module's types, unless somebody waits for them */
    LUM_ASSETS_RUNNING,
    LUM_ASSETS_ENDING, /* the ticks are over */
} lum_assets_phase;

/* Up to lum_assets_pin, these are for the main thread. This returns NULL after lum_fail. */
lum_assets *lum_assets_create(const lum_assets_desc *desc);

void lum_assets_enter_phase(lum_assets *assets, lum_assets_phase phase);

/* Cancels what is loading, and waits until no job of the registry is left. Every later load fails. */
void lum_assets_stop(lum_assets *assets);

/* After lum_assets_stop. Accepts NULL. */
void lum_assets_destroy(lum_assets *assets);

/* Frees what has been retired, and reloads what has changed on the disk. */
void lum_assets_begin_frame(lum_assets *assets);

/* Posts what the next tick is to learn. With `patient` it first waits for all that the ticks have asked about. */
lum_status lum_assets_post_load_events(lum_assets *assets, bool patient);

/* Makes the ticks see what the input record has just told of, waiting for it if need be. */
void lum_assets_take_load_events(lum_assets *assets);

lum_world *lum_assets_world(const lum_assets *assets);

/* A number that changes whenever what the ticks see does. */
uint64_t lum_assets_tick_version(const lum_assets *assets);

/* The asset as it is now: NULL while it loads, and a failure for an unknown handle. It counts as a use, and starts
 * loading one that has been collected. The caller unpins what it gets. Any thread. */
lum_asset_version *lum_assets_pin(lum_assets *assets, lum_asset asset);

/* The asset as a tick is to see it, until that tick's end; which counts as a use. For its systems. */
lum_asset_version *lum_assets_find_told(lum_assets *assets, lum_asset asset);

/* Whether the caller is part of the simulation: `declare`, `start`, or in a tick a system, a console command or the
 * handler of a message. */
bool lum_assets_caller_simulates(const lum_assets *assets);

/* Refuses such a caller, for a call that tells of an output. */
lum_status lum_assets_refuse_simulation(const lum_assets *assets, const char *function);

/* Refuses all but the module's `declare`. */
lum_status lum_assets_require_declaring(const lum_assets *assets, const char *function);

/* The engine implements this, for the public calls. It returns NULL after lum_fail. */
lum_assets *lum_engine_assets(const lum_engine *engine, const char *function);
