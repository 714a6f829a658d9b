/* Finds a packet's session by its connection id, whatever address it has come from. */
#pragma once

#include "drivers/quic/compat.h"
#include "drivers/quic/host.h"

enum {
    QUIC_ID_SIZE = sizeof(uint64_t),
    QUIC_MAX_IDS = 8, /* that ngtcp2 gives a connection at a time */
    QUIC_ROUTE_BUCKETS = 1 << 12,
};

/* A session holds its own. One with no session is free. */
typedef struct quic_route {
    uint64_t id;
    lum_session *session;
    struct quic_route *next;
} quic_route;

/* All zeroes is empty. */
typedef struct quic_routes {
    quic_route *buckets[QUIC_ROUTE_BUCKETS];
} quic_routes;

/* An id that is not in use. */
ngtcp2_cid quic_routes_choose_id(const quic_routes *routes);

/* Returns false if none of the session's `own` is free. */
bool quic_routes_add(quic_routes *routes, quic_route own[QUIC_MAX_IDS], const ngtcp2_cid *id, lum_session *session);

/* With no `id` it removes them all. */
void quic_routes_remove(quic_routes *routes, quic_route own[QUIC_MAX_IDS], const ngtcp2_cid *id);

/* NULL if there is none. */
lum_session *quic_routes_find(const quic_routes *routes, const uint8_t *id, size_t size);
