/* The protocol. A client sends its helm and its requests. The server tells it its seat, and replicates the bodies,
 * their flights, the ships and the match. */
#include "network.h"
#include "server.h"

#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct petition {
    request wanted;
} petition;

typedef struct welcome {
    uint32_t seat;
} welcome;

/* Singletons are not replicated, so one entity carries a copy of the match. */
typedef struct bulletin {
    match match;
} bulletin;

static lum_component PETITION, WELCOME, BULLETIN;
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
        LUM_LOG_WARNING("arena", "%s", describe_parting(me->connection));
    return LUM_OK;
}

const char *describe_parting(lum_peer_event_kind kind)
{
    switch (kind) {
    case LUM_PEER_TIMED_OUT:
        return "the server does not answer";
    case LUM_PEER_SERVER_FULL:
        return "the server is full";
    case LUM_PEER_OTHER_GAME:
        return "the server runs another game";
    default:
        return "the server has ended the connection";
    }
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

static lum_status publish_match(lum_batch *batch)
{
    bulletin *news = lum_batch_write(batch, BULLETIN);
    news->match = *(const match *)lum_singleton_read(batch->world, MATCH);
    return LUM_OK;
}

/* Updates come unevenly, so the clock runs by itself and only leans toward the server's. */
static lum_status adopt_match(lum_batch *batch)
{
    const bulletin *news = lum_batch_read(batch, BULLETIN);
    match *game = lum_singleton_write(batch->world, MATCH);
    const double own_clock = game->clock + batch->dt, error = news->match.clock - own_clock;
    *game = news->match;
    if (fabs(error) < 0.25)
        game->clock = own_clock + error / 10;
    return LUM_OK;
}

static void declare_protocol(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    PETITION = LUM_EVENT_TYPE(world, petition, LUM_FIELD(petition, wanted));
    WELCOME = LUM_EVENT_TYPE(world, welcome, LUM_FIELD(welcome, seat));
    BULLETIN = LUM_COMPONENT(world, bulletin, LUM_FIELD_STRUCT(bulletin, match, MATCH));
    lum_message_add(engine, LUM_MESSAGE(.type = HELM, .on_server = on_helm, .flags = LUM_MESSAGE_UNRELIABLE));
    lum_message_add(engine, LUM_MESSAGE(.type = PETITION, .on_server = on_petition));
    lum_message_add(engine, LUM_MESSAGE(.type = WELCOME, .on_client = on_welcome));
    lum_message_add(engine,
                    LUM_MESSAGE(.type = LUM_PEER_EVENT, .on_server = on_client_event, .on_client = on_server_event));
    lum_net_replicate(engine, BODY);
    lum_net_replicate(engine, FLIGHT);
    lum_net_replicate(engine, SHIP);
    lum_net_replicate(engine, BULLETIN);
}

static bool is_port_free(uint16_t port)
{
    const struct sockaddr_in address = { AF_INET, htons(port), .sin_addr = { htonl(INADDR_LOOPBACK) } };
    const int probe = socket(AF_INET, SOCK_DGRAM, 0);
    if (probe < 0)
        return false;
    const bool is_free = bind(probe, (const struct sockaddr *)&address, sizeof address) == 0;
    close(probe);
    return is_free;
}

lum_status declare_serving(lum_engine *engine, bool is_dedicated)
{
    lum_world *world = lum_engine_world(engine);
    declare_protocol(engine);
    lum_system_add(world, LUM_SYSTEM(.name = "publish match", .run = publish_match, .stage = LUM_STAGE_LIFECYCLE,
                                     .reads = { MATCH }, .writes = { BULLETIN }));

    const rules *rule = lum_singleton_read(world, RULES);
    char address[8] = "0";
    if (is_dedicated || is_port_free(rule->port))
        snprintf(address, sizeof address, "%u", (unsigned)rule->port);
    else
        LUM_LOG_WARNING("arena", "port %u is busy, so this game takes another", (unsigned)rule->port);
    return lum_net_listen(engine,
                          LUM_LISTEN(.address = address, .max_clients = is_dedicated ? SEAT_COUNT : SEAT_COUNT - 1));
}

lum_status declare_joining(lum_engine *engine, const char *address)
{
    is_client = true;
    declare_protocol(engine);
    lum_system_add(lum_engine_world(engine),
                   LUM_SYSTEM(.name = "adopt match", .run = adopt_match, .stage = LUM_STAGE_PHYSICS,
                              .reads = { BULLETIN }, .writes = { MATCH }));
    return lum_net_connect(engine, address);
}

lum_status start_serving(lum_world *world)
{
    return LUM_SPAWN(world, { BULLETIN, NULL }, { LUM_REPLICATED, NULL }).id ? LUM_OK : lum_error_status();
}
