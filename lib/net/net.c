/* The network as a subsystem, and the calls that declare messages and replication. */
#include "base/memory.h"
#include "base/sized_struct.h"
#include "net/connections.h"
#include "net/endpoint.h"
#include "net/impairment.h"
#include "net/secrets.h"
#include "render/render.h"
#include "replication/players.h"
#include "replication/prediction.h"
#include "world/access_check.h"
#include "world/builtin.h"

#include <lumina/log.h>

#include <stdlib.h>

_Static_assert(sizeof(lum_peer_event) == 32, "modules compile this size in");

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
        { LUM_NET_BYTES, LUM_BUILTIN_NAMED(piece, "lum_net_bytes", LUM_KIND_EVENT, NULL, LUM_FIELD(piece, bytes)),
          NULL },
        { LUM_NET_ROSTER, LUM_BUILTIN_NAMED(lum_peer, "lum_net_roster", LUM_KIND_BUFFER, NULL, LUM_FIELD(lum_peer, id)),
          NULL },
    };
    if (lum_replicas_declare(world) != LUM_OK || lum_players_declare(world) != LUM_OK)
        return lum_error_status();
    return lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins));
}

static lum_protocol *make_protocol(void)
{
    return lum_allocate(1, sizeof(lum_protocol), "the network");
}

static void destroy_protocol(lum_protocol *protocol)
{
    if (protocol)
        lum_schema_free(&protocol->schema);
    free(protocol);
}

static lum_protocol *exchange_protocol(lum_net *net, lum_protocol *protocol)
{
    pthread_mutex_lock(&net->lock);
    lum_protocol *former = net->protocol;
    net->protocol = protocol;
    pthread_mutex_unlock(&net->lock);
    net->codec.schema = net->server.interest.schema = &protocol->schema;
    return former;
}

/* The control thread may ask for the figures before there is a game. */
static lum_status init(void *state, lum_engine *engine)
{
    (void)engine;
    pthread_mutex_init(&((lum_net *)state)->lock, NULL);
    return LUM_OK;
}

static lum_status create(void *state, lum_engine *engine)
{
    lum_net *net = state;
    net->world = net->replicas.world = engine->world;
    net->input = engine->input;
    net->assets = lum_subsystem_state(engine, &lum_assets_subsystem);
    net->game = engine->name;
    net->is_offline = engine->is_replay;
    net->codec = (lum_delta_codec){ .archetypes = &net->archetypes, .assets = net->assets };
    lum_protocol *protocol = declare_types(net->world) == LUM_OK ? make_protocol() : NULL;
    if (!protocol)
        return lum_error_status();
    exchange_protocol(net, protocol);
    return LUM_OK;
}

static lum_status read_options(lum_net *net, const lum_options *options)
{
    if (options->net_cert && !options->net_key)
        return lum_fail(LUM_ERROR_INVALID, "--net-cert needs --net-key, with the certificate's private key");
    if (options->password_file && lum_password_read(options->password_file, net->password) != LUM_OK)
        return lum_fail(lum_error_status(), "--password-file: %s", lum_error_message());
    if (!options->net_sim)
        return LUM_OK;
    LUM_LOG_INFO("net", "simulating a bad network: %s", options->net_sim);
    return lum_impairment_parse(options->net_sim, &net->impairment);
}

/* --listen replaces those parts of the address that it has, and means the port that it names. */
static lum_status override_address(lum_net_settings *settings, const char *given)
{
    lum_address address = LUM_DEFAULT_ADDRESS;
    if (lum_address_parse_own(settings->address, &address) != LUM_OK ||
        lum_address_parse_own(given, &address) != LUM_OK)
        return lum_error_status();
    if (address.port < 0)
        return lum_fail(LUM_ERROR_INVALID, "cannot listen on %s: it has no port", given);
    lum_address_format(&address, settings->address);
    settings->flags &= ~(uint32_t)LUM_LISTEN_ANY_PORT;
    return LUM_OK;
}

static lum_status listen_as_declared(lum_net *net, const char *given_address)
{
    lum_net_settings settings = net->protocol->listen;
    if (given_address && override_address(&settings, given_address) != LUM_OK)
        return lum_error_status();
    if (settings.flags & LUM_LISTEN_ANY_PORT && !lum_transport_load()) {
        LUM_LOG_WARNING("net", "nobody can join the game: %s", lum_error_message());
        return LUM_OK;
    }
    if (lum_endpoint_listen(net, &settings) != LUM_OK)
        return lum_error_status();
    net->endpoint->is_declared = true;
    return LUM_OK;
}

static lum_status declared(void *state)
{
    lum_net *net = state;
    const lum_options *options = &net->world->engine->options;
    net->has_declared = true;
    atomic_store(&net->hash, lum_protocol_hash(net->protocol, net->game));
    lum_net_name_traffic(net);
    if (lum_prediction_check_systems(net->world, &net->protocol->schema) != LUM_OK)
        return lum_error_status();
    net->is_offline |= net->world->engine->is_match && (options->check_determinism || options->check_rollback);
    if (net->is_offline)
        return LUM_OK;
    if (read_options(net, options) != LUM_OK)
        return lum_error_status();
    if (*net->protocol->listen.address)
        return listen_as_declared(net, options->listen);
    if (options->listen)
        return lum_fail(LUM_ERROR_INVALID, "--listen is given, but %s has not called lum_net_listen in its declare",
                        net->game);
    return LUM_OK;
}

/* Sends what is left, and gives the peers a moment to take it. */
static void finish(void *state)
{
    lum_net *net = state;
    if (net->endpoint)
        lum_net_flush(net, false);
    lum_endpoint_close(net);
    net->is_offline = true;
}

static void destroy(void *state)
{
    lum_net *net = state;
    lum_vector *const vectors[] = { &net->outbox,  &net->inbox,  &net->outgoing,  &net->delivery,
                                    &net->scratch, &net->notice, &net->corrected, &net->codec.scratch };
    for (size_t i = 0; i < LUM_COUNT_OF(vectors); i++)
        lum_vector_free(vectors[i]);
    lum_replication_server_clear(&net->server);
    lum_archetypes_free(&net->archetypes);
    lum_id_map_free(&net->replicas.locals, NULL);
    destroy_protocol(net->protocol);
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
    net->has_declared = false;
    return LUM_OK;
}

static void abort_reload(void *state)
{
    lum_net *net = state;
    destroy_protocol(exchange_protocol(net, net->former_protocol));
    net->world->engine->has_players |= net->protocol->schema.has_players;
    net->is_restored = net->was_restored;
    net->has_declared = true;
    pthread_mutex_lock(&net->lock);
    net->outbox.length = 0;
    pthread_mutex_unlock(&net->lock);
}

/* The socket stays as it is, with the room for clients that it was made with. */
static void follow_declaration(lum_net *net, lum_net_settings *declared_now, const lum_net_settings *former)
{
    if (strcmp(declared_now->address, former->address) != 0 || declared_now->max_clients > former->max_clients) {
        LUM_LOG_WARNING("net", "it takes a restart to listen elsewhere, or to have more clients");
        *declared_now = *former;
    }
    if (!net->endpoint || !net->endpoint->is_declared)
        return;
    lum_net_settings settings = *declared_now;
    memcpy(settings.address, net->endpoint->settings.address, sizeof settings.address);
    lum_endpoint_change_settings(net, &settings);
}

/* The roster has been carried over. */
static void commit_reload(void *state)
{
    lum_net *net = state;
    lum_protocol *protocol = net->protocol, *former = net->former_protocol;
    follow_declaration(net, &protocol->listen, &former->listen);
    destroy_protocol(former);
    net->is_restored = net->was_restored;
    net->has_declared = true;
    const uint32_t hash = lum_protocol_hash(protocol, net->game);
    if (atomic_exchange(&net->hash, hash) != hash) {
        lum_connections_drop_all(net, LUM_PEER_OTHER_GAME, "a reload has changed the messages or what is replicated");
        lum_inbox_keep_only_peer_events(net);
        lum_replication_server_clear(&net->server);
        lum_archetypes_free(&net->archetypes);
        memset(net->codec.bytes, 0, sizeof net->codec.bytes);
    }
    net->server.shadows.version = 0;
    lum_net_name_traffic(net);
    if (lum_prediction_check_systems(net->world, &protocol->schema) != LUM_OK)
        LUM_LOG_ERROR("net", "%s", lum_error_message());
}

/* A match takes the inbox itself. */
static lum_status gather_input(void *state)
{
    lum_net *net = state;
    return net->world->engine->is_match ? LUM_OK : lum_net_post(net);
}

static bool is_predicting(const lum_net *net)
{
    return net->protocol->schema.has_players && lum_players_number_of(net->world, LUM_SERVER) != LUM_NO_PLAYER;
}

static lum_status take_input(void *state)
{
    lum_net *net = state;
    const lum_schema *schema = &net->protocol->schema;
    return schema->has_players ? lum_players_take_input(net->world->engine, schema->input) : LUM_OK;
}

static void begin_tick(void *state)
{
    lum_net *net = state;
    lum_world *world = net->world;
    net->corrected.length = 0;
    if (is_predicting(net)) {
        world->schedule.mode = LUM_RUN_AS_CLIENT;
        world->schedule.is_replicated = net->protocol->schema.is_replicated;
        lum_replicas_destroy_originals(&net->replicas);
        lum_prediction_note_poses(world, &net->corrected);
    }
    atomic_store(&world->engine->activity, "a message's handler, as the next tick begins");
    lum_net_dispatch(net);
    atomic_store(&world->engine->activity, NULL);
    lum_prediction_keep_corrected(world, &net->corrected);
}

static lum_status end_tick(void *state)
{
    lum_net *net = state;
    if (is_predicting(net))
        lum_replicas_destroy_originals(&net->replicas);
    return LUM_OK;
}

static void present_tick(void *state)
{
    lum_net *net = state;
    lum_render *render = lum_subsystem_state(net->world->engine, &lum_render_subsystem);
    const lum_corrected_pose *poses = LUM_ITEMS(&net->corrected, lum_corrected_pose);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&net->corrected, lum_corrected_pose); i++)
        lum_render_smooth_correction(render, poses[i].entity, &poses[i].before, &poses[i].after);
    if (net->corrected.length)
        atomic_fetch_add(&net->corrections, 1);
    lum_net_flush(net, true);
}

/* Handshakes are costly, so they come after the frame's ticks. */
static void end_frame(void *state)
{
    lum_net *net = state;
    if (!net->world->engine->frame_has_ticked && !net->world->engine->is_match)
        lum_endpoint_receive(net);
    lum_endpoint_accept(net);
    lum_net_flush(net, false);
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
    .init = init,
    .create = create,
    .declared = declared,
    .finish = finish,
    .destroy = destroy,
    .end_frame = end_frame,
    .gather_input = gather_input,
    .present_tick = present_tick,
    .take_input = take_input,
    .begin_tick = begin_tick,
    .end_tick = end_tick,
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
    lum_net *net = LUM_DESCRIPTOR_READ(&own, desc) == LUM_OK ? lum_engine_net(engine, __func__) : NULL;
    if (!net)
        return lum_error_status();
    if (!lum_caller_is_owner(net->world) || net->has_declared)
        return lum_outbox_listen(engine, &own);
    pthread_mutex_lock(&net->lock);
    return end_declaration(net, lum_net_settings_for_server(&net->protocol->listen, &own));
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
    return net ? end_declaration(net, lum_schema_add_type(&net->protocol->schema, net->world, type))
               : lum_error_status();
}

lum_status lum_net_replicate_field(lum_engine *engine, const lum_replicated_field_desc *desc)
{
    lum_replicated_field_desc own;
    lum_net *net = LUM_DESCRIPTOR_READ(&own, desc) == LUM_OK ? begin_declaration(engine, __func__) : NULL;
    return net ? end_declaration(net, lum_schema_add_field(&net->protocol->schema, net->world, &own))
               : lum_error_status();
}

lum_status lum_replication_declare(lum_engine *engine, const lum_replication_desc *desc)
{
    lum_replication_desc own;
    lum_net *net = LUM_DESCRIPTOR_READ(&own, desc) == LUM_OK ? begin_declaration(engine, __func__) : NULL;
    if (!net || end_declaration(net, lum_schema_add_players(&net->protocol->schema, net->world, &own)) != LUM_OK)
        return lum_error_status();
    engine->has_players = true;
    return LUM_OK;
}

const char *lum_peer_event_text(lum_peer_event_kind kind)
{
    static const char *const texts[] = {
        [LUM_PEER_CONNECTED] = "connected",         [LUM_PEER_DISCONNECTED] = "disconnected",
        [LUM_PEER_TIMED_OUT] = "timed out",         [LUM_PEER_SERVER_FULL] = "server full",
        [LUM_PEER_OTHER_GAME] = "other game",       [LUM_PEER_TOO_FAST] = "too fast",
        [LUM_PEER_TOO_SLOW] = "too slow",           [LUM_PEER_BAD_MESSAGE] = "bad message",
        [LUM_PEER_NOT_TRUSTED] = "not trusted",     [LUM_PEER_WRONG_PASSWORD] = "wrong password",
        [LUM_PEER_CANNOT_LISTEN] = "cannot listen", [LUM_PEER_DESYNC] = "desync",
    };
    return (size_t)kind < LUM_COUNT_OF(texts) ? texts[kind] : "unknown event";
}

lum_status lum_net_get_address(lum_engine *engine, char address[LUM_NET_ADDRESS_SIZE])
{
    LUM_REQUIRE_ARGUMENT(address, LUM_ERROR_INVALID);
    lum_net *net = lum_engine_net(engine, __func__);
    *address = '\0';
    if (!net || lum_assets_refuse_simulation(net->assets, __func__) != LUM_OK)
        return lum_error_status();
    pthread_mutex_lock(&net->lock);
    memcpy(address, net->address, sizeof net->address);
    pthread_mutex_unlock(&net->lock);
    return *address ? LUM_OK : lum_fail(LUM_ERROR_CLOSED, "%s: the game is not listening", __func__);
}
