/* Replacing the module's code while the game runs. */
#pragma once

#include <lumina/engine.h>

/* On the main thread, between two frames. After a failure the old code runs on, with its state. */
lum_status lum_engine_reload(lum_engine *engine);
