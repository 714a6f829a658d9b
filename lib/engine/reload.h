/* Replacing the module's code while the game runs. */
#pragma once

#include <lumina/engine.h>

/* The sinks and the reporters that a call of `declare` has added lie between two of these. */
typedef struct lum_registrations {
    uint64_t sinks, reporters;
} lum_registrations;

lum_registrations lum_registrations_now(void);

/* On the main thread, between two frames. After a failure the old code runs on, with its state. */
lum_status lum_engine_reload(lum_engine *engine);
