/* What the main thread leaves for an operator to read, at any moment and with no lock; and the commands that do. */
#pragma once

#include "subsystem/engine_state.h"

#include <lumina/clock.h>
#include <lumina/console.h>

#include <stdatomic.h>

enum {
    LUM_RECENT_TICKS = 1024
};

/* All zeroes is an engine that is starting. */
typedef struct lum_metrics {
    lum_time started_at;
    _Atomic uint64_t tick, entities;
    _Atomic uint64_t ticks_run, overruns;
    _Atomic lum_time period, last_frame, time_in_ticks;
    _Atomic lum_time lengths[LUM_RECENT_TICKS];
} lum_metrics;

/* For the main thread. */
void lum_metrics_note_frame(lum_engine *engine, lum_time now);
void lum_metrics_note_tick(lum_engine *engine, lum_time began);

lum_status lum_command_status(lum_console_call *call);
lum_status lum_command_health(lum_console_call *call);
lum_status lum_command_metrics(lum_console_call *call);

extern const lum_subsystem lum_metrics_subsystem;

static inline lum_metrics *lum_metrics_of(const lum_engine *engine)
{
    return lum_subsystem_state(engine, &lum_metrics_subsystem);
}
