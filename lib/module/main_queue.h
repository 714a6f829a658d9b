/* The commands that have been posted to the main thread. */
#pragma once

#include "subsystem/engine_state.h"

#include <lumina/queue.h>

typedef struct lum_main_queue {
    lum_engine *engine;
    lum_queue *commands;
} lum_main_queue;

/* Runs those that have been posted so far. What they post stays for the next call. */
void lum_main_queue_run(lum_engine *engine);

extern const lum_subsystem lum_main_queue_subsystem;

static inline lum_main_queue *lum_main_queue_of(const lum_engine *engine)
{
    return lum_subsystem_state(engine, &lum_main_queue_subsystem);
}
