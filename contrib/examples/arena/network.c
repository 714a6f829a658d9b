/* What is replicated, how finely and how far; and where the game listens or joins. */
#include "state.h"

#include <stdio.h>

/* A singleton. */
typedef struct connection {
    lum_peer_event_kind state;
} connection;

static lum_component CONNECTION;

static lum_status on_server_event(lum_engine *engine, lum_peer from, const void *message)
{
    (void)from;
    connection *link = lum_singleton_write(lum_engine_world(engine), CONNECTION);
    link->state = ((const lum_peer_event *)message)->kind;
    if (link->state != LUM_PEER_CONNECTED)
        LUM_LOG_WARNING("arena", "no server: %s", lum_peer_event_text(link->state));
    return LUM_OK;
}

lum_peer_event_kind connection_state(lum_world *world)
{
    return ((const connection *)lum_singleton_read(world, CONNECTION))->state;
}

lum_status declare_network(lum_engine *engine, const char *address, lum_input_sampler *sample)
{
    lum_world *world = lum_engine_world(engine);
    CONNECTION = LUM_SINGLETON(world, connection, LUM_FIELD(connection, state));
    lum_message_add(engine, LUM_MESSAGE(.type = LUM_PEER_EVENT, .on_client = on_server_event));
    lum_net_replicate(engine, MATCH);
    lum_net_replicate(engine, BODY);
    lum_net_replicate(engine, SHIP);
    lum_net_replicate(engine, LUM_PRESENCE);
    lum_net_replicate_field(engine, LUM_REPLICATED_FIELD(.type = LUM_TRANSFORM, .field = "position", .precision = 0.25,
                                                         .teleport_distance = 200));
    lum_net_replicate_field(engine,
                            LUM_REPLICATED_FIELD(.type = LUM_TRANSFORM, .field = "rotation", .precision = 0.02));
    lum_replication_declare(
        engine, LUM_REPLICATION(.input = HELM, .sample = sample, .update_rate = 30, .interest_radius = 1100));
    if (address)
        return lum_net_connect(engine, address);

    char port[8];
    snprintf(port, sizeof port, "%u", (unsigned)((const rules *)lum_singleton_read(world, RULES))->port);
    if (!sample)
        return lum_net_listen(engine, LUM_LISTEN(.address = port, .max_clients = SEAT_COUNT));
    return lum_net_listen(engine,
                          LUM_LISTEN(.address = port, .max_clients = SEAT_COUNT - 1, .flags = LUM_LISTEN_ANY_PORT));
}
