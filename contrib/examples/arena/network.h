/* What passes between a pilot and the server, which may be one process. */
#ifndef ARENA_NETWORK_H
#define ARENA_NETWORK_H

#include "state.h"

/* `declare` calls one of these. */
lum_status declare_serving(lum_engine *engine, bool is_dedicated);
lum_status declare_joining(lum_engine *engine, const char *address);

lum_status start_serving(lum_world *world);

/* The main thread, in a tick. */
lum_status send_helm(lum_engine *engine, const helm *wanted);
lum_status send_request(lum_engine *engine, request wanted);

/* Why a client has no server any more. */
const char *describe_parting(lum_peer_event_kind kind);

#endif
