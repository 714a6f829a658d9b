/* Commands for the main thread. */
#pragma once

#include "engine/engine.h"

lum_status lum_main_queue_init(lum_engine *engine);

/* Runs those that have been posted so far. What they post stays for the next call. */
void lum_main_queue_run(lum_engine *engine);
