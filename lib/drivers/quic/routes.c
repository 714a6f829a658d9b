/* A chained hash table of connection ids. Each is random and of our own choosing, so it is its own hash. */
#include "drivers/quic/routes.h"

#include <string.h>

static uint64_t number_of(const uint8_t *id)
{
    uint64_t number;
    memcpy(&number, id, sizeof number);
    return number;
}

ngtcp2_cid quic_routes_choose_id(const quic_routes *routes)
{
    ngtcp2_cid id = { .datalen = QUIC_ID_SIZE };
    do
        quic_random(id.data, id.datalen);
    while (quic_routes_find(routes, id.data, id.datalen));
    return id;
}

bool quic_routes_add(quic_routes *routes, quic_route own[QUIC_MAX_IDS], const ngtcp2_cid *id, lum_session *session)
{
    const uint64_t number = number_of(id->data);
    quic_route **bucket = &routes->buckets[number % QUIC_ROUTE_BUCKETS];
    for (quic_route *route = own; route < own + QUIC_MAX_IDS; route++) {
        if (route->session)
            continue;
        *route = (quic_route){ number, session, *bucket };
        *bucket = route;
        return true;
    }
    return false;
}

void quic_routes_remove(quic_routes *routes, quic_route own[QUIC_MAX_IDS], const ngtcp2_cid *id)
{
    for (quic_route *route = own; route < own + QUIC_MAX_IDS; route++) {
        if (!route->session || (id && route->id != number_of(id->data)))
            continue;
        quic_route **place = &routes->buckets[route->id % QUIC_ROUTE_BUCKETS];
        while (*place != route)
            place = &(*place)->next;
        *place = route->next;
        route->session = NULL;
    }
}

lum_session *quic_routes_find(const quic_routes *routes, const uint8_t *id, size_t size)
{
    if (size != QUIC_ID_SIZE)
        return NULL;
    const uint64_t number = number_of(id);
    const quic_route *route = routes->buckets[number % QUIC_ROUTE_BUCKETS];
    while (route && route->id != number)
        route = route->next;
    return route ? route->session : NULL;
}
