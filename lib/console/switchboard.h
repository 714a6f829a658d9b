/* The control thread. It uses no job and waits for no other part of the engine, so that it answers during a hang.
 * lumina-ctl(1) gives the protocol. */
#pragma once

#include "console/console.h"

typedef struct lum_switchboard lum_switchboard;

/* For the main thread. The first returns NULL after lum_fail. */
lum_switchboard *lum_switchboard_start(lum_console *console, const char *path);

/* After lum_console_close. Gives the last answers, if their clients take them at once. Accepts NULL. */
void lum_switchboard_stop(lum_switchboard *board);
