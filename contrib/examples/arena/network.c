/* The protocol. A client sends its helm and its requests. The server tells it its seat, and replicates the bodies,
 * their flights, the ships and the match. */
#include "network.h"
#include "server.h"

#include <stdio.h>

typedef struct petition {
    request wanted;
} petition;

typedef struct welcome {
    uint32_t seat;
} welcome;

static lum_component PETITION, WELCOME;
static bool is_client;

static lum_status on_helm(lum_engine *engine, lum_peer from, const void *message)
{
    return take_helm(lum_engine_world(engine), from, message);
}

static lum_status on_petition(lum_engine *engine, lum_peer from, const void *message)
{
    (void)from;
    return take_request(lum_engine_world(engine), ((const petition *)message)->wanted);
}

static lum_status on_client_event(lum_engine *engine, lum_peer from, const void *message)
{
    if (((const lum_peer_event *)message)->kind != LUM_PEER_CONNECTED)
        return unseat_pilot(lum_engine_world(engine), from);
    welcome reply;
    const lum_status status = seat_pilot(lum_engine_world(engine), from, &reply.seat);
    return status == LUM_OK ? lum_net_send(engine, from, WELCOME, &reply) : status;
}

static lum_status on_welcome(lum_engine *engine, lum_peer from, const void *message)
{
    (void)from;
    const uint32_t seat = ((const welcome *)message)->seat;
    if (seat >= SEAT_COUNT)
        return lum_fail(LUM_ERROR_INVALID, "there is no seat %u", seat);
    player *me = lum_singleton_write(lum_engine_world(engine), PLAYER);
    *me = (player){ .seat = seat, .is_seated = true };
    return LUM_OK;
}

static lum_status on_server_event(lum_engine *engine, lum_peer from, const void *message)
{
    (void)from;
    player *me = lum_singleton_write(lum_engine_world(engine), PLAYER);
    *me = (player){ .connection = ((const lum_peer_event *)message)->kind };
    if (me->connection != LUM_PEER_CONNECTED)
        LUM_LOG_WARNING("arena", "no server: %s", lum_peer_event_text(me->connection));
    return LUM_OK;
}

lum_status send_helm(lum_engine *engine, const helm *wanted)
{
    return is_client ? lum_net_send(engine, LUM_SERVER, HELM, wanted) : on_helm(engine, OWN_PILOT, wanted);
}

lum_status send_request(lum_engine *engine, request wanted)
{
    const petition message = { wanted };
    return is_client ? lum_net_send(engine, LUM_SERVER, PETITION, &message) : on_petition(engine, OWN_PILOT, &message);
}

/* Updates come unevenly, so a client's clock runs by itself and only leans toward the server's. */
static lum_status smooth_clock(lum_batch *batch)
{
    match *game = lum_singleton_write(batch->world, MATCH);
    player *me = lum_singleton_write(batch->world, PLAYER);
    const double own_clock = me->clock + batch->dt, error = game->clock - own_clock;
    if (fabs(error) < 0.25)
        game->clock = own_clock + error / 10;
    me->clock = game->clock;
    return LUM_OK;
}

static void declare_protocol(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    PETITION = LUM_EVENT_TYPE(world, petition, LUM_FIELD(petition, wanted));
    WELCOME = LUM_EVENT_TYPE(world, welcome, LUM_FIELD(welcome, seat));
    lum_message_add(engine, LUM_MESSAGE(.type = HELM, .on_server = on_helm, .flags = LUM_MESSAGE_UNRELIABLE));
    lum_message_add(engine, LUM_MESSAGE(.type = PETITION, .on_server = on_petition));
    lum_message_add(engine, LUM_MESSAGE(.type = WELCOME, .on_client = on_welcome));
    lum_message_add(engine,
                    LUM_MESSAGE(.type = LUM_PEER_EVENT, .on_server = on_client_event, .on_client = on_server_event));
    lum_net_replicate(engine, BODY);
    lum_net_replicate(engine, FLIGHT);
    lum_net_replicate(engine, SHIP);
    lum_net_replicate(engine, MATCH);
}

lum_status declare_serving(lum_engine *engine, bool is_dedicated)
{
    declare_protocol(engine);
    const rules *rule = lum_singleton_read(lum_engine_world(engine), RULES);
    char port[8];
    snprintf(port, sizeof port, "%u", (unsigned)rule->port);
    if (is_dedicated)
        return lum_net_listen(engine, LUM_LISTEN(.address = port, .max_clients = SEAT_COUNT));
    return lum_net_listen(engine,
                          LUM_LISTEN(.address = port, .max_clients = SEAT_COUNT - 1, .flags = LUM_LISTEN_ANY_PORT));
}

lum_status declare_joining(lum_engine *engine, const char *address)
{
    is_client = true;
    declare_protocol(engine);
    lum_system_add(lum_engine_world(engine), LUM_SYSTEM(.name = "smooth clock", .run = smooth_clock,
                                                        .stage = LUM_STAGE_PHYSICS, .writes = { MATCH, PLAYER }));
    return lum_net_connect(engine, address);
}
