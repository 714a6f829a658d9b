/* The log, the watchdog and the trace, as the options ask for them. */
#pragma once

#include "console/reply.h"
#include "service/options.h"
#include "subsystem/engine_state.h"

#include <lumina/engine.h>
#include <lumina/log.h>

/* What has been started. All zeroes is nothing. */
typedef struct lum_diagnostics {
    bool watchdog, stream, slow_frames, profile;
    lum_log_sink file, json;
} lum_diagnostics;

/* Call lum_diagnostics_stop even if this fails. */
lum_status lum_diagnostics_start(lum_diagnostics *diagnostics, const lum_options *options);

/* A failure leaves the log's files as they were. */
lum_status lum_diagnostics_reopen_log(lum_diagnostics *diagnostics, const lum_options *options);

/* The table of the workers. Any thread. */
void lum_diagnostics_add_workers(lum_reply *reply, const lum_scheduler *scheduler);

/* Has reports say where the engine is; NULL ends that. */
void lum_diagnostics_follow(lum_engine *engine);

/* Prints the profile, while the scheduler, which may be NULL, still has its figures. */
void lum_diagnostics_print_profile(lum_diagnostics *diagnostics, lum_engine *engine);

void lum_diagnostics_stop(lum_diagnostics *diagnostics, lum_engine *engine);

lum_time lum_diagnostics_hang_limit(const lum_options *options);

extern const lum_subsystem lum_diagnostics_subsystem;

static inline lum_diagnostics *lum_diagnostics_of(const lum_engine *engine)
{
    return lum_subsystem_state(engine, &lum_diagnostics_subsystem);
}
