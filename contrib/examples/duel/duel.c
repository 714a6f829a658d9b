/* duel [--host PORT | --join HOST:PORT] [--bot]: two players shove a ball through a heap of crates, each toward the
 * other's end. With no connection, the second is a bot.
 *
 * Only `sample` and `show` know which machine they are on. The ticks are those of a game for two at one keyboard, and
 * the engine does the rest. See lum_match_declare(3). */
#include <lumina.h>

#include <string.h>

enum {
    PLAYERS = 2,
    HEAP_SIDE = 4,
    DASH_PAUSE = 45, /* ticks */
};

typedef struct stick {
    int8_t x, z; /* from -1 to 1 */
    bool dash;
} stick;

typedef struct skater {
    uint32_t player;
    uint32_t next_dash; /* a tick */
} skater;

typedef struct rink {
    lum_entity ball, skaters[PLAYERS];
    uint32_t goals[PLAYERS];
} rink;

static const float half_length = 11, half_width = 6, thrust = 60, dash_impulse = 28;
static const lum_vec3 kick_off = { 0, 5, 0 };
static const uint32_t colors[PLAYERS] = { 0xe63946, 0x3a86ff };
static lum_component STICK, SKATER, RINK;
static lum_control across, along, dash;
static const char *host_address, *join_address;
static bool is_bot;

/* The way that a player shoots. */
static float forward_of(uint32_t player)
{
    return player ? -1 : 1;
}

static lum_vec3 place_of(lum_world *world, lum_entity entity)
{
    return ((const lum_transform *)lum_entity_read(world, entity, LUM_TRANSFORM))->position;
}

static int8_t lean(float way)
{
    return (int8_t)((way > 0.3f) - (way < -0.3f));
}

/* It gets behind the ball, and dashes when it is there. */
static stick play_as_bot(lum_world *world, uint32_t player)
{
    const rink *game = lum_singleton_read(world, RINK);
    const lum_vec3 gap = lum_vec3_subtract(place_of(world, game->ball), place_of(world, game->skaters[player]));
    const bool is_behind = gap.x * forward_of(player) > 0.5f;
    const float detour = is_behind ? 0 : gap.z > 0 ? -1.6f : 1.6f;
    return (stick){ lean(is_behind ? gap.x : -forward_of(player)), lean(gap.z + detour),
                    is_behind && lum_vec3_length(gap) < 2.5f };
}

static lum_status sample(lum_engine *engine, uint32_t local, uint32_t player, void *input)
{
    *(stick *)input = is_bot || local
                          ? play_as_bot(lum_engine_world(engine), player)
                          : (stick){ lean(lum_control_value(engine, along)), lean(lum_control_value(engine, across)),
                                     lum_control_down(engine, dash) };
    return LUM_OK;
}

static lum_status skate(lum_batch *batch)
{
    skater *skaters = lum_batch_write(batch, SKATER);
    lum_body *bodies = lum_batch_write(batch, LUM_BODY);
    for (size_t i = 0; i < batch->count; i++) {
        const stick *input = lum_player_input(batch->engine, skaters[i].player);
        if (!input || (!input->x && !input->z))
            continue;
        const lum_vec3 way = lum_vec3_normalize(lum_vec3_make(input->x, 0, input->z));
        bodies[i].force = lum_vec3_scale(way, thrust);
        if (input->dash && batch->tick >= skaters[i].next_dash) {
            bodies[i].impulse = lum_vec3_scale(way, dash_impulse);
            skaters[i].next_dash = (uint32_t)batch->tick + DASH_PAUSE;
        }
    }
    return LUM_OK;
}

static lum_status score(lum_batch *batch)
{
    rink *game = lum_singleton_write(batch->world, RINK);
    const float x = place_of(batch->world, game->ball).x;
    if (fabsf(x) < half_length - 1.2f)
        return LUM_OK;
    game->goals[x < 0]++;
    return lum_body_teleport(batch->engine, game->ball, kick_off, NULL);
}

static lum_status show(lum_batch *batch)
{
    lum_engine *engine = batch->engine;
    const rink *game = lum_singleton_read(batch->world, RINK);
    lum_match_info match = { .size = sizeof match };
    if (lum_match_get_info(engine, &match) != LUM_OK)
        return lum_error_status();
    if (match.ended_by != LUM_PEER_CONNECTED) {
        LUM_LOG_INFO("duel", "the match is over: %s", lum_peer_event_text(match.ended_by));
        lum_engine_quit(engine, match.ended_by != LUM_PEER_DISCONNECTED);
    }
    const char *note = match.state == LUM_MATCH_JOINING   ? "joining"
                       : match.state == LUM_MATCH_WAITING ? "waiting for the other player"
                       : match.local_players & 1          ? "you are red: arrows or WASD, and space to dash"
                                                          : "you are blue: arrows or WASD, and space to dash";
    lum_draw_text(engine, LUM_TEXT(.position = { 0, 8, 0 }, .anchor = { 0.5f, 0 }, .font_size = 40), "%u : %u",
                  game->goals[0], game->goals[1]);
    return lum_draw_text(engine, LUM_TEXT(.position = { 0, -8, 0 }, .anchor = { 0.5f, 1 }), "%s", note);
}

static bool read_arguments(lum_engine *engine)
{
    const char *word;
    for (size_t i = 0; (word = lum_engine_argument(engine, i)); i++) {
        const char **address = strcmp(word, "--host") == 0   ? &host_address
                               : strcmp(word, "--join") == 0 ? &join_address
                                                             : NULL;
        if (address ? !(*address = lum_engine_argument(engine, ++i)) : !(is_bot = strcmp(word, "--bot") == 0))
            return false;
    }
    return !host_address || !join_address;
}

static void add_actions(lum_engine *engine)
{
    along = lum_action_add(engine, LUM_ACTION(.name = "along",
                                              .controls = { LUM_KEY_D, LUM_KEY_RIGHT, LUM_PAD_LEFT_STICK_RIGHT },
                                              .opposite = { LUM_KEY_A, LUM_KEY_LEFT, LUM_PAD_LEFT_STICK_LEFT }));
    across = lum_action_add(engine, LUM_ACTION(.name = "across",
                                               .controls = { LUM_KEY_S, LUM_KEY_DOWN, LUM_PAD_LEFT_STICK_DOWN },
                                               .opposite = { LUM_KEY_W, LUM_KEY_UP, LUM_PAD_LEFT_STICK_UP }));
    dash = lum_action_add(engine, LUM_ACTION(.name = "dash", .controls = { LUM_KEY_SPACE, LUM_PAD_A }));
}

static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    if (!read_arguments(engine)) {
        lum_engine_quit(engine, 2);
        return lum_fail(LUM_ERROR_INVALID,
                        "usage: lumina-run [OPTION...] duel [--host PORT | --join HOST:PORT] [--bot]");
    }
    STICK = LUM_EVENT_TYPE(world, stick, LUM_FIELD(stick, x), LUM_FIELD(stick, z), LUM_FIELD(stick, dash));
    SKATER = LUM_COMPONENT(world, skater, LUM_FIELD(skater, player), LUM_FIELD(skater, next_dash));
    RINK = LUM_SINGLETON(world, rink, LUM_FIELD(rink, ball), LUM_FIELD(rink, skaters), LUM_FIELD(rink, goals));
    add_actions(engine);
    lum_system_add(world, LUM_SYSTEM(.name = "skate", .run = skate, .writes = { SKATER, LUM_BODY }));
    lum_system_add(world,
                   LUM_SYSTEM(.name = "score", .run = score, .writes = { RINK }, .reads_others = { LUM_TRANSFORM }));
    lum_system_add(world, LUM_SYSTEM(.name = "show", .run = show, .stage = LUM_STAGE_RENDER, .reads = { RINK },
                                     .flags = LUM_SYSTEM_MAIN_THREAD));
    lum_match_declare(engine, LUM_MATCH(.input = STICK, .sample = sample, .min_players = PLAYERS,
                                        .max_players = PLAYERS, .version = "1"));
    return host_address   ? lum_net_listen(engine, LUM_LISTEN(.address = host_address))
           : join_address ? lum_net_connect(engine, join_address)
                          : lum_match_set_local_players(engine, PLAYERS);
}

/* A unit mesh and a unit collider, scaled alike. Without a body it is fixed. */
static lum_entity add(lum_world *world, lum_mesh mesh, lum_vec3 position, lum_vec3 size, uint32_t color,
                      const lum_body *body)
{
    const lum_transform transform = { position, LUM_QUAT_IDENTITY, .scale = size };
    const bool is_round = mesh.id == LUM_SPHERE.id;
    const lum_collider collider = { is_round ? lum_shape_sphere(0.5f) : lum_shape_box(1, 1, 1),
                                    .friction = is_round ? 0.2f : 0.4f, .restitution = is_round ? 0.5f : 0 };
    const lum_entity entity = LUM_SPAWN(world, { LUM_TRANSFORM, &transform }, { LUM_COLLIDER, &collider },
                                        { LUM_MODEL, &(lum_model){ .mesh = mesh, .tint = LUM_RGB(color) } });
    if (body)
        lum_entity_set(world, entity, LUM_BODY, body);
    return entity;
}

/* Each wall goes on upward unseen, so that nothing leaves. */
static void add_wall(lum_world *world, lum_vec3 position, lum_vec3 size, uint32_t color)
{
    add(world, LUM_CUBE, position, size, color, NULL);
    position.y = 20;
    size.y = 40;
    lum_entity_remove(world, add(world, LUM_CUBE, position, size, color, NULL), LUM_MODEL);
}

static void add_heap(lum_world *world)
{
    for (int layer = 0; layer < HEAP_SIDE; layer++) {
        const int side = HEAP_SIDE - layer;
        for (int i = 0; i < side * side; i++) {
            const int column = i % side, row = i / side;
            const lum_vec3 place = { (float)(2 * column - side + 1) * 0.45f, 0.4f + 0.8f * (float)layer,
                                     (float)(2 * row - side + 1) * 0.45f };
            add(world, LUM_CUBE, place, lum_vec3_make(0.8f, 0.8f, 0.8f), 0xd4a373, &(lum_body){ .mass = 0.4f });
        }
    }
}

static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    rink game = { 0 };
    const lum_vec3 outlook = { 0, -17, -13 };
    const lum_transform eye = { lum_vec3_scale(outlook, -1), lum_quat_looking(outlook), .scale = { 1, 1, 1 } };
    LUM_SPAWN(world, { LUM_TRANSFORM, &eye }, { LUM_CAMERA, &(lum_camera){ .field_of_view = 0.85f } });
    add(world, LUM_CUBE, lum_vec3_make(0, -0.5f, 0), lum_vec3_make(2 * half_length, 1, 2 * half_width), 0xdde5ed, NULL);
    add_heap(world);
    for (uint32_t player = 0; player < PLAYERS; player++) {
        const float back = -forward_of(player);
        add_wall(world, lum_vec3_make(back * (half_length + 0.5f), 0, 0), lum_vec3_make(1, 1.5f, 2 * half_width + 2),
                 colors[player]);
        add_wall(world, lum_vec3_make(0, 0, back * (half_width + 0.5f)), lum_vec3_make(2 * half_length, 1.5f, 1),
                 0x8d99ae);
        game.skaters[player] =
            add(world, LUM_SPHERE, lum_vec3_make(back * 7, 0.7f, back), lum_vec3_make(1.4f, 1.4f, 1.4f), colors[player],
                &(lum_body){ .mass = 3, .damping = 2.5f });
        lum_entity_set(world, game.skaters[player], SKATER, &(skater){ player, 0 });
    }
    game.ball = add(world, LUM_SPHERE, kick_off, lum_vec3_make(1.2f, 1.2f, 1.2f), 0xffd60a,
                    &(lum_body){ .mass = 0.6f, .damping = 0.2f, .flags = LUM_BODY_CONTINUOUS });
    *(rink *)lum_singleton_write(world, RINK) = game;
    return game.ball.id ? LUM_OK : lum_error_status();
}

LUM_MODULE(.name = "duel", .declare = declare, .start = start);
