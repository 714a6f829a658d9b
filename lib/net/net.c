/* The network as a subsystem, and the calls that declare messages and replication. */
#include "base/memory.h"
#include "base/sized_struct.h"
#include "net/connections.h"
#include "world/access_check.h"
#include "world/builtin.h"

#include <lumina/log.h>

#include <stdlib.h>

_Static_assert(sizeof(lum_peer_event) == 32 && sizeof(lum_replica) == 16, "modules compile these sizes in");

typedef struct piece {
    uint8_t bytes[32];
} piece;

static lum_status declare_types(lum_world *world)
{
    const lum_builtin builtins[] = {
        { LUM_PEER_EVENT,
          LUM_BUILTIN(lum_peer_event, LUM_KIND_EVENT, NULL, LUM_FIELD(lum_peer_event, peer),
                      LUM_FIELD_AS(lum_peer_event, kind, LUM_TYPE_UINT32), LUM_FIELD(lum_peer_event, reserved)),
          NULL },
        { LUM_REPLICATED, LUM_DESC(lum_component_desc, .name = "lum_replicated"), NULL },
        { LUM_REPLICA,
          LUM_BUILTIN(lum_replica, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_replica, original),
                      LUM_FIELD(lum_replica, reserved)),
          NULL },
        { LUM_NET_BYTES, LUM_BUILTIN_NAMED(piece, "lum_net_bytes", LUM_KIND_EVENT, NULL, LUM_FIELD(piece, bytes)),
          NULL },
        { LUM_NET_ROSTER, LUM_BUILTIN_NAMED(lum_peer, "lum_net_roster", LUM_KIND_BUFFER, NULL, LUM_FIELD(lum_peer, id)),
          NULL },
    };
    return lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins));
}

static lum_protocol *make_protocol(void)
{
    return lum_allocate(1, sizeof(lum_protocol), "the network");
}

static lum_status create(void *state, lum_engine *engine)
{
    lum_net *net = state;
    net->world = net->replicas.world = engine->world;
    net->input = engine->input;
    net->assets = lum_subsystem_state(engine, &lum_assets_subsystem);
    net->game = engine->name;
    net->is_offline = engine->is_replay;
    pthread_mutex_init(&net->lock, NULL);
    return declare_types(net->world) == LUM_OK && (net->protocol = make_protocol()) ? LUM_OK : lum_error_status();
}

static lum_status declared(void *state)
{
    lum_net *net = state;
    const char *address = net->world->engine->options.listen;
    atomic_store(&net->hash, lum_protocol_hash(net->protocol, net->game));
    if (net->is_offline)
        return LUM_OK;
    if (*net->protocol->address)
        return lum_connections_listen(net, address);
    if (address)
        return lum_fail(LUM_ERROR_INVALID, "--listen is given, but %s has not called lum_net_listen", net->game);
    return LUM_OK;
}

/* Sends what is left, and gives the peers a moment to take it. */
static void finish(void *state)
{
    lum_net *net = state;
    if (net->endpoint)
        lum_net_flush(net, false);
    lum_connections_close(net);
    net->is_offline = true;
}

static void destroy(void *state)
{
    lum_net *net = state;
    lum_vector *const vectors[] = { &net->outbox, &net->inbox, &net->outgoing, &net->delivery, &net->scratch };
    for (size_t i = 0; i < LUM_COUNT_OF(vectors); i++)
        lum_vector_free(vectors[i]);
    lum_replicator_clear(&net->replicator);
    lum_id_map_free(&net->replicas.locals, NULL);
    free(net->protocol);
}

static lum_protocol *exchange_protocol(lum_net *net, lum_protocol *protocol)
{
    pthread_mutex_lock(&net->lock);
    lum_protocol *former = net->protocol;
    net->protocol = protocol;
    pthread_mutex_unlock(&net->lock);
    return former;
}

static lum_status begin_reload(void *state)
{
    lum_net *net = state;
    lum_protocol *blank = make_protocol();
    if (!blank)
        return lum_error_status();
    lum_net_flush(net, false);
    net->former_protocol = exchange_protocol(net, blank);
    net->was_restored = net->is_restored;
    return LUM_OK;
}

static void abort_reload(void *state)
{
    lum_net *net = state;
    free(exchange_protocol(net, net->former_protocol));
    net->is_restored = net->was_restored;
    pthread_mutex_lock(&net->lock);
    net->outbox.length = 0;
    pthread_mutex_unlock(&net->lock);
}

/* The socket stays as it is, with the room for clients that it was made with; and the roster has been carried over. */
static void commit_reload(void *state)
{
    lum_net *net = state;
    lum_protocol *protocol = net->protocol, *former = net->former_protocol;
    if (strcmp(protocol->address, former->address) != 0 || protocol->listen.max_clients > former->listen.max_clients) {
        LUM_LOG_WARNING("net", "it takes a restart to listen elsewhere, or to have more clients");
        memcpy(protocol->address, former->address, sizeof former->address);
        protocol->listen = former->listen;
    }
    free(former);
    net->is_restored = net->was_restored;
    const uint32_t hash = lum_protocol_hash(protocol, net->game);
    if (atomic_exchange(&net->hash, hash) != hash) {
        lum_inbox_keep_only_peer_events(net);
        lum_connections_drop_all(net, LUM_PEER_OTHER_GAME, "a reload has changed the messages or what is replicated");
        lum_replicator_clear(&net->replicator);
    }
}

static lum_status gather_input(void *net)
{
    return lum_net_post(net);
}

static void begin_tick(void *state)
{
    lum_net *net = state;
    atomic_store(&net->world->engine->activity, "a message's handler, as the next tick begins");
    lum_net_dispatch(net);
    atomic_store(&net->world->engine->activity, NULL);
}

static void present_tick(void *net)
{
    lum_net_flush(net, true);
}

static void end_frame(void *state)
{
    lum_net *net = state;
    lum_net_flush(net, false);
    if (!net->world->engine->frame_has_ticked)
        lum_connections_receive(net);
}

static void rewound(void *net)
{
    ((lum_net *)net)->replicas.is_current = false;
}

static void restored(void *net)
{
    rewound(net);
    ((lum_net *)net)->is_restored = true;
}

const lum_subsystem lum_net_subsystem = {
    .name = "the network",
    .size = sizeof(lum_net),
    .create = create,
    .declared = declared,
    .finish = finish,
    .destroy = destroy,
    .end_frame = end_frame,
    .gather_input = gather_input,
    .present_tick = present_tick,
    .begin_tick = begin_tick,
    .rewound = rewound,
    .restored = restored,
    .begin_reload = begin_reload,
    .commit_reload = commit_reload,
    .abort_reload = abort_reload,
};

/* Returns NULL after lum_fail, and otherwise with the lock held. */
static lum_net *begin_declaration(lum_engine *engine, const char *function)
{
    lum_net *net = lum_engine_net(engine, function);
    if (!net || lum_assets_require_declaring(net->assets, function) != LUM_OK)
        return NULL;
    pthread_mutex_lock(&net->lock);
    return net;
}

static lum_status end_declaration(lum_net *net, lum_status status)
{
    pthread_mutex_unlock(&net->lock);
    return status == LUM_OK ? LUM_OK : lum_world_note_refusal(net->world);
}

lum_status lum_net_listen(lum_engine *engine, const lum_listen_desc *desc)
{
    lum_listen_desc own;
    lum_net *net = LUM_DESCRIPTOR_READ(&own, desc) == LUM_OK ? begin_declaration(engine, __func__) : NULL;
    return net ? end_declaration(net, lum_protocol_listen(net->protocol, &own)) : lum_error_status();
}

lum_status lum_message_add(lum_engine *engine, const lum_message_desc *desc)
{
    lum_message_desc own;
    lum_net *net = LUM_DESCRIPTOR_READ(&own, desc) == LUM_OK ? begin_declaration(engine, __func__) : NULL;
    return net ? end_declaration(net, lum_protocol_add_message(net->protocol, net->world, &own)) : lum_error_status();
}

lum_status lum_net_replicate(lum_engine *engine, lum_component type)
{
    lum_net *net = begin_declaration(engine, __func__);
    return net ? end_declaration(net, lum_protocol_replicate(net->protocol, net->world, type)) : lum_error_status();
}

const char *lum_peer_event_text(lum_peer_event_kind kind)
{
    static const char *const texts[] = {
        [LUM_PEER_CONNECTED] = "connected",   [LUM_PEER_DISCONNECTED] = "disconnected",
        [LUM_PEER_TIMED_OUT] = "timed out",   [LUM_PEER_SERVER_FULL] = "server full",
        [LUM_PEER_OTHER_GAME] = "other game", [LUM_PEER_TOO_FAST] = "too fast",
        [LUM_PEER_TOO_SLOW] = "too slow",     [LUM_PEER_BAD_MESSAGE] = "bad message",
    };
    return (size_t)kind < LUM_COUNT_OF(texts) ? texts[kind] : "unknown event";
}

lum_net_statistics lum_net_read_statistics(const lum_net *net)
{
    return (lum_net_statistics){
        sizeof(lum_net_statistics), net->port,          net->hash,           net->peers,      net->dropped,
        net->messages_received,     net->messages_sent, net->bytes_received, net->bytes_sent, net->round_trip
    };
}

lum_status lum_net_get_statistics(lum_engine *engine, lum_net_statistics *statistics)
{
    const lum_net *net = lum_engine_net(engine, __func__);
    if (!net || lum_assets_refuse_simulation(net->assets, __func__) != LUM_OK)
        return lum_error_status();
    const lum_net_statistics own = lum_net_read_statistics(net);
    return LUM_DESCRIPTOR_WRITE(statistics, &own);
}
