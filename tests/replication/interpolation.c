/* How replicas move between updates. */
#include "replication/link.h"

typedef struct pace {
    float least, most; /* of a replica's steps, for an original that moves by 1 in each tick */
} pace;

static pace watch_runner(client *own, lum_entity runner, int ticks)
{
    pace seen = { INFINITY, -INFINITY };
    while (ticks--) {
        const float before = x_on(own, runner);
        move_to(runner, (float)tick);
        run(1);
        seen =
            (pace){ lum_min(x_on(own, runner) - before, seen.least), lum_max(x_on(own, runner) - before, seen.most) };
    }
    return seen;
}

TEST(replica_moves_evenly_between_updates_through_jitter_and_loss)
{
    start_server(&(rules){ .settings.update_rate = 20 });
    client *own = add_client(0);
    own->delay = 4, own->jitter = 2, own->loss = 0.1f;
    const lum_entity runner = spawn_at(0, 0);
    watch_runner(own, runner, 3 * TICK_RATE);
    const pace seen = watch_runner(own, runner, 120 * TICK_RATE);
    ck_assert_msg(seen.least > 0.9f && seen.most < 1.1f, "its steps are from %g to %g", seen.least, seen.most);
    stop_all();
}

TEST(delay_grows_with_the_jitter_and_shrinks_after_it)
{
    start_server(&(rules){ 0 });
    client *own = add_client(0);
    const lum_entity runner = spawn_at(0, 0);
    double delays[3];
    for (int phase = 0; phase < 3; phase++) {
        own->delay = phase == 1 ? 2 : 6;
        own->jitter = phase == 1 ? 8 : 0;
        watch_runner(own, runner, 5 * TICK_RATE);
        delays[phase] = own->clock.delay;
    }
    ck_assert_msg(delays[0] <= 3 && delays[1] > 6 && delays[2] <= 3.1, "%g, %g, %g", delays[0], delays[1], delays[2]);
    stop_all();
}

TEST(replica_goes_on_through_a_short_outage_and_ends_where_the_server_has_stopped_it)
{
    start_server(&(rules){ 0 });
    client *own = add_client(0);
    const lum_entity runner = spawn_at(0, 0);
    watch_runner(own, runner, TICK_RATE);
    own->is_cut = true;
    REQUIRE(watch_runner(own, runner, 12).least > 0.9f);
    own->is_cut = false;
    const pace recovering = watch_runner(own, runner, 12);
    REQUIRE(recovering.least > 0.9f && recovering.most < 1.1f);
    const float last = (float)tick - 1;
    own->is_cut = true;
    run(10);
    REQUIRE(x_on(own, runner) > last + 3);
    own->is_cut = false;
    while (x_on(own, runner) != last) {
        const float before = x_on(own, runner);
        run(1);
        REQUIRE(fabsf(x_on(own, runner) - before) < 3.5f);
    }
    stop_all();
}

TEST(single_step_is_neither_begun_early_nor_extrapolated)
{
    start_server(&(rules){ .settings.update_rate = 30 });
    client *own = add_client(0);
    const lum_entity piece = spawn_at(0, 0);
    settle();
    run(TICK_RATE + tick % 2);
    move_to(piece, 8);
    run(2);
    own->is_cut = true;
    int between = 0;
    for (int i = 0; i < TICK_RATE; i++) {
        REQUIRE(x_on(own, piece) >= 0 && x_on(own, piece) <= 8);
        between += x_on(own, piece) > 0 && x_on(own, piece) < 8;
        run(1);
    }
    REQUIRE(x_on(own, piece) == 8 && between >= 1 && between <= 2);
    stop_all();
}

TEST(teleport_is_not_interpolated)
{
    start_server(&(rules){ .settings.update_rate = 10,
                           .fields = { { NULL, { .field = "position", .teleport_distance = 20 } } } });
    client *own = add_client(0);
    const lum_entity runner = spawn_at(0, 0);
    for (int i = 0; i < 2 * TICK_RATE; i++) {
        move_to(runner, (float)(i < TICK_RATE ? i : 1000 + i));
        run(1);
        REQUIRE(!(x_on(own, runner) > TICK_RATE && x_on(own, runner) < 1000));
    }
    REQUIRE(x_on(own, runner) > 1000);
    stop_all();
}

TEST(angles_and_rotations_go_the_shorter_way_and_other_fields_only_step)
{
    start_server(&(rules){ .settings.update_rate = 10,
                           .fields = { { &DIAL, { .field = "angle", .interpolation = LUM_INTERPOLATE_ANGLE } },
                                       { NULL, { .field = "rotation", .precision = 1e-3 } } } });
    client *own = add_client(0);
    const lum_entity wheel = spawn_at(0, 0);
    float last_angle = 0, last_turn = 0;
    for (int i = 0; i < 4 * TICK_RATE; i++) {
        const float angle = fmodf(0.1f * (float)i, 2 * LUM_PI);
        ((lum_transform *)lum_entity_write(world, wheel, LUM_TRANSFORM))->rotation =
            lum_quat_turn(LUM_QUAT_IDENTITY, lum_vec3_make(0, 0, 1), angle);
        REQUIRE_OK(lum_entity_set(world, wheel, DIAL, &(dial){ angle, i }));
        run(1);
        const dial *seen = value_on(own, wheel, DIAL);
        if (!seen)
            continue;
        const lum_quat q = ((const lum_transform *)value_on(own, wheel, LUM_TRANSFORM))->rotation;
        const float turn = 2 * atan2f(q.z, q.w);
        REQUIRE(fabsf(q.z * q.z + q.w * q.w - 1) < 1e-5f && seen->level == floor(seen->level));
        REQUIRE(i < TICK_RATE || fabsf(remainderf(seen->angle - last_angle, 2 * LUM_PI) - 0.1f) < 0.02f);
        REQUIRE(i < TICK_RATE || fabsf(remainderf(turn - last_turn, 2 * LUM_PI) - 0.1f) < 0.02f);
        last_angle = seen->angle;
        last_turn = turn;
    }
    stop_all();
}

TEST(transform_is_not_interpolated_from_one_parents_space_to_anothers)
{
    start_server(&(rules){ .settings.update_rate = 10 });
    client *own = add_client(0);
    const lum_entity cart = spawn_at(0, 100), crate = spawn_at(0, 101);
    settle();
    move_to(crate, 1);
    REQUIRE_OK(lum_entity_set_parent(world, crate, cart));
    for (int i = 0; i < TICK_RATE; i++) {
        run(1);
        const lum_transform *global = value_on(own, crate, LUM_GLOBAL_TRANSFORM);
        REQUIRE((global ? global->position.x : x_on(own, crate)) == 101);
    }
    REQUIRE(x_on(own, crate) == 1);
    stop_all();
}
