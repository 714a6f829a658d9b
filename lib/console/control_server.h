/* The control thread. It uses no job and waits for no other part of the engine, so that it answers during a hang.
 * lumina-ctl(1) gives the protocol. */
#pragma once

#include "console/console.h"

typedef struct lum_control_server lum_control_server;

/* For the main thread. The first returns NULL after lum_fail. */
lum_control_server *lum_control_server_start(lum_console *console, const char *path);

/* After lum_console_close. Gives the last answers, if their clients take them at once. Accepts NULL. */
void lum_control_server_stop(lum_control_server *board);
