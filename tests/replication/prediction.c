/* A small shooter: a character that its player predicts, and a target that runs in a circle. */
#include "replication/pair.h"

typedef struct pad {
    lum_vec3 aim; /* the point that is shot at */
    float walk;
    bool jumps, fires;
} pad;

typedef struct tally {
    uint32_t shots, hits, plain_hits; /* the last without lag compensation */
    lum_entity target, players[2];
    float longest_lag;
} tally;

typedef struct gun {
    uint32_t presses;
} gun;

typedef struct bang {
    uint32_t presses;
} bang;

static lum_component TALLY, GUN, BANG, SPARK, RUNNER, AIRBORNE;
static pad wanted; /* by the client; the host stands still unless it is told otherwise */
static bool aims;
static size_t bangs, server_runs;

static const tally *board(void)
{
    return lum_singleton_read(here, TALLY);
}

static lum_vec3 place_of(lum_entity entity)
{
    const lum_transform *place = lum_entity_read(here, entity, LUM_TRANSFORM);
    return place ? place->position : lum_vec3_make(NAN, NAN, NAN);
}

static lum_entity mine(void)
{
    const uint32_t player = lum_player_local(engine);
    return player == 1 ? board()->players[1] : (lum_entity){ 0 };
}

static lum_status sample(lum_engine *own, uint32_t local, uint32_t player, void *input)
{
    (void)own, (void)local, (void)player;
    *(pad *)input = wanted;
    if (aims)
        ((pad *)input)->aim = place_of(board()->target);
    return LUM_OK;
}

static lum_status seat(lum_batch *batch)
{
    size_t count;
    const lum_player_event *events = lum_batch_events(batch, LUM_PLAYER_EVENT, &count);
    tally *game = lum_singleton_write(here, TALLY);
    server_runs++;
    for (size_t i = 0; i < count; i++) {
        const uint32_t player = events[i].player;
        const lum_transform place = lum_transform_at(lum_vec3_make(0, 1, 3 * (float)player));
        REQUIRE_OK(lum_entity_destroy(here, game->players[player]));
        if (events[i].kind == LUM_PLAYER_JOINED)
            game->players[player] =
                LUM_SPAWN(here, { LUM_TRANSFORM, &place }, { LUM_CHARACTER, NULL }, { GUN, NULL }, { LUM_SPRITE, NULL },
                          { LUM_FLIPBOOK, &(lum_flipbook){ .cell = { 0, 0, 8, 8 }, .frame_count = 600, .rate = 60 } },
                          { LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_capsule(0.4f, 2) } },
                          { LUM_OWNER, &(lum_owner){ .player = player } }, { LUM_REPLICATED, NULL });
    }
    return LUM_OK;
}

/* The floor is each side's own. */
static lum_status build(lum_batch *batch)
{
    if (batch->tick > 1)
        return LUM_OK;
    const lum_transform below = lum_transform_at(lum_vec3_make(0, -0.5f, 0));
    LUM_SPAWN(here, { LUM_TRANSFORM, &below },
              { LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_box(900, 1, 900) } });
    ((tally *)lum_singleton_write(here, TALLY))->target = LUM_SPAWN(
        here, { LUM_TRANSFORM, NULL }, { RUNNER, NULL }, { LUM_LAG_COMPENSATED, NULL }, { LUM_REPLICATED, NULL },
        { LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_sphere(0.3f), .layers = 2 } });
    return LUM_OK;
}

static lum_status circle(lum_batch *batch)
{
    const float angle = 0.4f * (float)batch->time;
    ((lum_transform *)lum_batch_write(batch, LUM_TRANSFORM))->position =
        lum_vec3_make(40 * lum_cos(angle), 5, 40 * lum_sin(angle));
    return LUM_OK;
}

static lum_status steer(lum_batch *batch)
{
    const lum_owner *owners = lum_batch_read(batch, LUM_OWNER);
    lum_character *characters = lum_batch_write(batch, LUM_CHARACTER);
    gun *guns = lum_batch_write(batch, GUN);
    lum_flipbook *books = lum_batch_write(batch, LUM_FLIPBOOK);
    for (size_t i = 0; i < batch->count; i++) {
        const pad *now = lum_player_input(engine, owners[i].player),
                  *before = lum_player_previous_input(engine, owners[i].player);
        REQUIRE(now && before);
        characters[i].walk.x = now->walk;
        characters[i].jump = now->jumps && !before->jumps ? 5 : 0;
        if (characters[i].jump > 0)
            lum_entity_set(here, batch->entities[i], AIRBORNE, NULL);
        if (!now->fires || before->fires)
            continue;
        books[i].playhead.time = 0;
        lum_world_emit(here, BANG, &(bang){ ++guns[i].presses });
        LUM_SPAWN(here, { SPARK, NULL });
        LUM_SPAWN(here, { GUN, NULL }, { LUM_REPLICATED, NULL });
    }
    return LUM_OK;
}

static bool hits_target(lum_entity shooter, lum_vec3 aim, float rewind)
{
    lum_hit hit;
    const lum_vec3 from = place_of(shooter);
    REQUIRE_OK(lum_physics_cast(
        engine, LUM_CAST(.from = from, .to = lum_vec3_lerp(from, aim, 2), .mask = 2, .rewind = rewind), &hit));
    return hit.entity.id == board()->target.id;
}

static lum_status shoot(lum_batch *batch)
{
    tally *game = lum_singleton_write(batch->world, TALLY);
    const pad *now = lum_player_input(engine, 1), *before = lum_player_previous_input(engine, 1);
    REQUIRE(lum_player_lag(engine, 0) == 0);
    if (!now || !now->fires || before->fires)
        return LUM_OK;
    game->shots++;
    game->hits += hits_target(game->players[1], now->aim, lum_player_lag(engine, 1));
    game->plain_hits += hits_target(game->players[1], now->aim, 0);
    game->longest_lag = lum_max(game->longest_lag, lum_player_lag(engine, 1));
    return LUM_OK;
}

static lum_status listen_for_bangs(lum_batch *batch)
{
    size_t count;
    lum_batch_events(batch, BANG, &count);
    bangs += count;
    return LUM_OK;
}

static lum_status declare(lum_engine *own)
{
    const uint32_t of_server = LUM_SYSTEM_SERVER | LUM_SYSTEM_MAIN_THREAD;
    const lum_component input = LUM_EVENT_TYPE(here, pad, LUM_FIELD(pad, aim), LUM_FIELD(pad, walk),
                                               LUM_FIELD(pad, jumps), LUM_FIELD(pad, fires));
    TALLY = LUM_SINGLETON(here, tally, LUM_FIELD(tally, shots), LUM_FIELD(tally, hits), LUM_FIELD(tally, plain_hits),
                          LUM_FIELD(tally, target), LUM_FIELD(tally, players), LUM_FIELD(tally, longest_lag));
    GUN = LUM_COMPONENT(here, gun, LUM_FIELD(gun, presses));
    BANG = LUM_EVENT_TYPE(here, bang, LUM_FIELD(bang, presses));
    SPARK = LUM_TAG(here, "spark");
    RUNNER = LUM_TAG(here, "runner");
    AIRBORNE = LUM_TAG(here, "airborne");
    const lum_component replicated[] = { TALLY, GUN, AIRBORNE, LUM_CHARACTER, LUM_COLLIDER, LUM_SPRITE, LUM_FLIPBOOK };
    for (size_t i = 0; i < LUM_COUNT_OF(replicated); i++)
        lum_net_replicate(own, replicated[i]);
    lum_net_replicate_field(own, LUM_REPLICATED_FIELD(.type = LUM_TRANSFORM, .field = "position", .precision = 0.01));
    lum_system_add(here, LUM_SYSTEM(.name = "build", .run = build, .flags = LUM_SYSTEM_MAIN_THREAD));
    lum_system_add(here, LUM_SYSTEM(.name = "seat", .run = seat, .flags = of_server, .reads = { LUM_PLAYER_EVENT }));
    lum_system_add(here, LUM_SYSTEM(.name = "circle", .run = circle, .flags = LUM_SYSTEM_SERVER, .with = { RUNNER },
                                    .writes = { LUM_TRANSFORM }));
    lum_system_add(here, LUM_SYSTEM(.name = "steer", .run = steer, .flags = LUM_SYSTEM_PREDICTED,
                                    .reads = { LUM_OWNER }, .writes = { LUM_CHARACTER, GUN, LUM_FLIPBOOK, BANG }));
    lum_system_add(here, LUM_SYSTEM(.name = "shoot", .run = shoot, .flags = of_server));
    lum_system_add(here, LUM_SYSTEM(.name = "listen", .run = listen_for_bangs, .reads = { BANG }));
    return lum_replication_declare(own, LUM_REPLICATION(.input = input, .sample = sample, .update_rate = 30));
}

static void start(const char *server_options, const char *client_options, bool keeps_time)
{
    needs_drivers("bullet");
    enter_scratch_directory();
    start_pair(declare, server_options, client_options, keeps_time);
    STEP_UNTIL(mine().id && lum_entity_has(here, board()->target, LUM_REPLICA));
    step_pair(30);
}

static lum_net_statistics statistics(void)
{
    lum_net_statistics own = { .size = sizeof own };
    REQUIRE_OK(lum_net_get_statistics(engine, &own));
    return own;
}

static lum_status add_up(lum_batch *batch)
{
    *(size_t *)batch->data += batch->count;
    return LUM_OK;
}

static size_t count_with(lum_component component)
{
    size_t count = 0;
    REQUIRE_OK(lum_system_run(here, LUM_SYSTEM(.run = add_up, .data = &count, .with = { component })));
    return count;
}

/* A correction moves the character too, so its answer is read from the speed of its last step. */
static void require_answer_to(float walk)
{
    wanted.walk = walk;
    step_pair(1);
    ck_assert_float_eq_tol(((const lum_character *)lum_entity_read(here, mine(), LUM_CHARACTER))->velocity.x, walk,
                           1e-2f);
}

TEST(on_a_bad_link_movement_answers_at_once_replicas_keep_moving_and_shots_hit_what_was_seen)
{
    start("--record server.replay", "--record client.replay --net-sim rtt=150,jitter=30,loss=10", true);
    int still = 0, longest_still = 0;
    uint32_t fired = 0;
    aims = true;
    for (int i = 0; i < 240; i++) {
        const lum_vec3 before = place_of(board()->target);
        wanted.fires = i % 8 == 0;
        fired += wanted.fires;
        require_answer_to(i % 20 < 10 ? 4 : -4);
        still = lum_vec3_distance(place_of(board()->target), before) > 0 ? 0 : still + 1;
        longest_still = LUM_MAX(longest_still, still);
    }
    wanted = (pad){ 0 };
    STEP_UNTIL(board()->shots == fired);
    REQUIRE(longest_still <= 2);
    REQUIRE_EQUAL(board()->hits, fired);
    REQUIRE_EQUAL(board()->plain_hits, 0);
    REQUIRE(statistics().lost_updates > 0 && statistics().round_trip >= LUM_MILLISECONDS(120));
    stop_pair();

    REQUIRE_EQUAL(run_module(pair_module(), "--fast --log-level warning --replay client.replay --check-rollback"), 0);
    is_server = true;
    REQUIRE_EQUAL(run_module(pair_module(), "--fast --log-level warning --replay server.replay --check-rollback"), 0);
}

TEST(prediction_that_the_server_agrees_with_is_never_corrected_even_in_a_jump)
{
    start("", "", false);
    const uint64_t corrections = statistics().corrections;
    float highest = 0;
    for (int i = 0; i < 100; i++) {
        wanted.jumps = i == 10;
        require_answer_to(i % 7 < 4 ? 3.3f : -1.7f);
        highest = lum_max(highest, place_of(mine()).y);
        REQUIRE_EQUAL(lum_entity_has(here, mine(), AIRBORNE), i >= 10);
    }
    REQUIRE(highest > 2 && place_of(mine()).y < 1.1f);
    REQUIRE_EQUAL(statistics().corrections, corrections);
    stop_pair();
}

static void shove(void)
{
    ((lum_transform *)lum_entity_write(here, board()->players[1], LUM_TRANSFORM))->position.z = 7;
}

TEST(server_that_disagrees_corrects_the_prediction_and_keeps_the_later_inputs)
{
    start("", "", false);
    const uint64_t corrections = statistics().corrections;
    const float start_x = place_of(mine()).x;
    on_server(shove);
    wanted.walk = 6;
    step_pair(20);
    REQUIRE(place_of(mine()).z == 7 && statistics().corrections == corrections + 1);
    ck_assert_float_eq_tol(place_of(mine()).x - start_x, 2, 1e-3f);
    stop_pair();
}

TEST(repeats_spawn_and_emit_nothing_and_the_servers_systems_and_entities_stay_the_servers)
{
    start("", "", false);
    const size_t runs = server_runs;
    wanted.fires = true;
    step_pair(1);
    REQUIRE(bangs == 1 && count_with(SPARK) == 1 && count_with(LUM_REPLICATED) == 0);
    step_pair(30);
    REQUIRE(bangs == 1 && count_with(SPARK) == 1 && ((const gun *)lum_entity_read(here, mine(), GUN))->presses == 1);
    REQUIRE_EQUAL(count_with(GUN), 3);
    REQUIRE(server_runs == runs && count_with(LUM_PREDICTED) == 1 && !lum_player_input(engine, 0));
    stop_pair();
}

TEST(animation_that_a_predicted_system_has_started_plays_evenly_through_the_repeats)
{
    start("", "", false);
    wanted.fires = true;
    for (int ticks = 1; ticks < 20; ticks++) {
        step_pair(1);
        ck_assert_double_eq_tol(((const lum_flipbook *)lum_entity_read(here, mine(), LUM_FLIPBOOK))->playhead.time,
                                ticks / 60.0, 1e-4);
    }
    stop_pair();
}

static void walk_host(void)
{
    wanted.walk = -6;
}

TEST(hosts_player_goes_by_the_same_input_and_systems_and_is_interpolated_on_the_client)
{
    start("", "", false);
    on_server(walk_host);
    STEP_UNTIL(place_of(board()->players[0]).x < -1);
    const float before = place_of(board()->players[0]).x;
    step_pair(1);
    ck_assert_float_eq_tol(place_of(board()->players[0]).x - before, -0.1f, 0.02f);
    REQUIRE(!lum_entity_has(here, board()->players[0], LUM_PREDICTED));
    stop_pair();
}

static void freeze(void)
{
    REQUIRE_OK(lum_world_set_time_scale(here, 0));
}

TEST(client_takes_the_servers_pace_and_plays_alone_again_when_that_has_gone)
{
    start("--tick-rate 50", "--tick-rate 90", false);
    const float before = place_of(mine()).x;
    require_answer_to(5);
    ck_assert_float_eq_tol(place_of(mine()).x - before, 0.1f, 1e-4f);
    on_server(freeze);
    STEP_UNTIL(lum_world_time_scale(here) == 0);
    stop_server();
    STEP_UNTIL(lum_player_local(engine) == 0);
    REQUIRE(lum_world_time_scale(here) == 1 && count_with(LUM_REPLICA) == 0 && count_with(LUM_OWNER) == 1);
    stop_pair();
}
