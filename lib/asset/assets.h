/* An engine's assets, as the layers above see them. registry.h tells how they are kept. */
#pragma once

#include "asset/version.h"
#include "subsystem/engine_state.h"

#include <lumina/input.h>

typedef struct lum_assets lum_assets;

typedef enum lum_assets_phase {
    LUM_ASSETS_DECLARING, /* loads wait for the module's types, unless somebody waits for them */
    LUM_ASSETS_RUNNING,
    LUM_ASSETS_ENDING, /* the ticks are over */
} lum_assets_phase;

lum_world *lum_assets_world(const lum_assets *assets);

/* Has the job that decodes each model then fill its `derived`. Before the first load. With `may_defer`, the deriver can
 * leave that to a `derive_later`, so that the model is ready sooner. */
typedef lum_status lum_model_deriver(lum_asset_version *version, bool may_defer);
void lum_assets_derive_from_models(lum_assets *assets, lum_model_deriver *derive);

/* From now on nothing may be deferred. Any thread. */
void lum_assets_stop_deferring(lum_assets *assets);

/* A number that grows whenever what the ticks see changes. For the main thread. */
uint64_t lum_assets_tick_version(const lum_assets *assets);

/* How often --watch has seen a change to an asset that the ticks had. For the main thread. */
uint64_t lum_assets_edits(const lum_assets *assets);

/* The asset as it is now: NULL while it loads, and a failure for an unknown handle. It counts as a use, and starts
 * loading one that has been collected. The caller unpins what it gets. Any thread. */
lum_asset_version *lum_assets_pin(lum_assets *assets, lum_asset asset);

/* The asset as a tick is to see it, until that tick's end; which counts as a use. For its systems. */
lum_asset_version *lum_assets_find_for_tick(lum_assets *assets, lum_asset asset);

/* Whether the caller is part of the simulation: `declare`, `start`, or in a tick a system, a console command or the
 * handler of a message. */
bool lum_assets_caller_simulates(const lum_assets *assets);

/* Refuses such a caller, for a call that tells of an output. */
lum_status lum_assets_refuse_simulation(const lum_assets *assets, const char *function);

/* Refuses all but the module's `declare`. */
lum_status lum_assets_require_declaring(const lum_assets *assets, const char *function);

extern const lum_subsystem lum_assets_subsystem;

/* For the public calls. Returns NULL after lum_fail. */
static inline lum_assets *lum_engine_assets(const lum_engine *engine, const char *function)
{
    return lum_subsystem_require(engine, &lum_assets_subsystem, function);
}
