/* A server and a client, as two engines on real sockets. The test is the client, and the server is its child. They take
 * turns, a tick each, so a busy machine slows both alike. */
#pragma once

#include "engine/host.h"
#include "log/capture.h"

extern bool is_server;
extern lum_world *here; /* the world of this side */

/* Each is run with its options, after `game` has made the same declarations on both. It returns once the client is
 * connected. With `is_timed` a tick takes no less than a sixtieth of a second, as a simulated link needs. */
void start_pair(lum_status (*game)(lum_engine *), const char *server_options, const char *client_options,
                bool is_timed);

void step_pair(int ticks);

#define STEP_UNTIL(condition) \
    while (!(condition))      \
    step_pair(1)

/* Has the server call that in its next tick, from a system of the main thread. */
void on_server(void (*deed)(void));

/* The second stops the server too, if that is still running. Both must succeed. */
void stop_server(void);
void stop_pair(void);

/* The module of either side, for a replay. */
const lum_module *pair_module(void);
