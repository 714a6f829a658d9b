/* What passes between a pilot and the server, which may be one process. */
#ifndef ARENA_NETWORK_H
#define ARENA_NETWORK_H

#include "state.h"

/* `declare` calls one of these. */
lum_status declare_serving(lum_engine *engine, bool is_dedicated);
lum_status declare_joining(lum_engine *engine, const char *address);

/* The main thread, in a tick. */
lum_status send_helm(lum_engine *engine, const helm *wanted);
lum_status send_request(lum_engine *engine, request wanted);

#endif
