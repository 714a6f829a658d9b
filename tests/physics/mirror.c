/* What passes between the components and the simulation: bad values, changes, and snapshots. */
#include "physics/fixture.h"
#include "physics/physics_state.h"

static lum_entity named(const char *name, lum_entity entity)
{
    REQUIRE_OK(lum_entity_set_name(world, entity, name));
    return entity;
}

static void make_mistakes(void)
{
    add_floor();
    e[0] = moving(CUBE(), V(0, 0.5f, 0), BODY());
    e[1] = named("lost", moving(CUBE(), V(0, 1.5f, 0), BODY()));
    e[2] = named("flat", moving(BOX(1, 0, 1), V(5, 3, 0), BODY()));
    named("light", moving(CUBE(), V(0, 0.6f, 0), BODY(.mass = -1)));
    named("sheet", moving((lum_collider){ .shape = { LUM_SHAPE_HULL, .model = field } }, V(0, 1, 0), BODY()));
    named("soup", moving((lum_collider){ .shape = { LUM_SHAPE_MESH, .model = field } }, V(0, 1, 0), BODY()));
    named("empty", fixed((lum_collider){ .shape = { .kind = LUM_SHAPE_COMPOUND } }, V(0, 1, 0)));
    named("absent",
          fixed((lum_collider){ .shape = { LUM_SHAPE_MESH, .model = lum_asset_load(engine, "no.obj") } }, V(0, 1, 0)));
    edit_pose(named("tiny", fixed(CUBE(), V(0, 1, 0))))->scale.z = 0;
    REQUIRE_OK(lum_entity_set_parent(world, named("child", moving(CUBE(), V(0, 0, 0), BODY())), e[0]));
    named("pin", LUM_SPAWN(world, { LUM_JOINT, &(lum_joint){ .body = e[0], .anchor.y = NAN } }));
    REQUIRE_FAILURE(lum_body_apply_force(engine, e[1], V(INFINITY, 0, 0), NULL), LUM_ERROR_INVALID,
                    "entity \"lost\": its force is (inf 0 0)");
}

static void spoil_and_mend(void)
{
    if (now == 20) {
        edit_state(e[1])->velocity.y = NAN;
        ((lum_collider *)lum_entity_write(world, e[2], LUM_COLLIDER))->shape.size.y = 1;
        ((lum_physics_settings *)lum_singleton_write(world, LUM_PHYSICS))->gravity.x = NAN;
    }
    if (now == 120) {
        REQUIRE_NEAR(lum_vec3_distance(place(e[0]), V(0, 0.5f, 0)), 0, 0.01);
        REQUIRE_NEAR(place(e[2]).y, 0.5, 0.01);
    }
}

TEST(bad_value_is_refused_once_with_its_entitys_name_and_harms_no_other_body)
{
    SIMULATE(120, make_mistakes, spoil_and_mend, .declare = make_models, .status = 1);
    const char *const lines[] = {
        "entity \"lost\" is left out: its .velocity is (",
        "entity \"flat\" is left out: its box's .size.y is 0 at a scale of 1",
        "entity \"light\" is left out: its .mass is -1",
        "entity \"sheet\" is left out: its hull is flat",
        "entity \"soup\" is left out: a dynamic body cannot be a mesh",
        "entity \"empty\" is left out: its compound's .parts is not a buffer",
        "entity \"absent\" is left out: its .model has failed",
        "entity \"tiny\" is left out: its box's .size.z is 1 at a scale of 0",
        "entity \"child\" is left out: a dynamic body cannot have a parent",
        "entity \"pin\" is left out: its .anchor is (0 nan 0)",
        "a change to LUM_PHYSICS is undone: its .gravity is (nan",
    };
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        if (count_of(logged, lines[i]) != 1)
            ck_abort_msg("\"%s\" is not once in: %.3000s", lines[i], logged);
}

static void shoot_off(void)
{
    e[0] = named("probe", moving(CUBE(), V(999000, 0, 0), BODY(.velocity.x = 9e4f)));
}

static void see_it_stop(void)
{
    WAIT_TICKS(5);
    REQUIRE(state(e[0])->is_asleep && place(e[0]).x == 999000);
}

TEST(body_that_leaves_the_world_is_stopped_with_a_warning)
{
    SIMULATE(0, shoot_off, .story = see_it_stop);
    REQUIRE_CONTAINS(logged, "entity \"probe\" has gone too far or too fast");
}

static lum_buffer parts;
static size_t changed;

static lum_status count_changed(lum_batch *batch)
{
    changed += batch->count;
    return LUM_OK;
}

static void watch_transforms(void)
{
    lum_system_add(world, LUM_SYSTEM(.name = "changed", .run = count_changed, .flags = LUM_SYSTEM_UNSPLIT,
                                     .changed = { LUM_TRANSFORM, LUM_BODY }));
}

static void sleep_on_a_shelf(void)
{
    parts = lum_buffer_create(world, LUM_SHAPES, 1, (lum_entity){ 0 });
    *(lum_shape *)lum_buffer_write(world, parts, LUM_SHAPES, NULL) = lum_shape_box(9, 1, 9);
    e[0] = fixed((lum_collider){ .shape = { LUM_SHAPE_COMPOUND, .parts = parts } }, V(0, -0.5f, 0));
    e[1] = moving(CUBE(), V(0, 0.5f, 0), BODY());
    e[2] = LUM_SPAWN(world, { LUM_TRANSFORM, NULL });
    REQUIRE_OK(lum_entity_set_parent(world, e[0], e[2]));
}

static void change_the_shelf(void)
{
    if (now % 250 == 240)
        changed = 0;
    if (now % 250)
        return;
    REQUIRE(state(e[1])->is_asleep && changed == 0);
    REQUIRE_NEAR(place(e[1]).y, now == 250 ? 0.5 : now == 500 ? 0.25 : -0.75, 0.01);
    if (now == 250)
        ((lum_shape *)lum_buffer_write(world, parts, LUM_SHAPES, NULL))->size.y = 0.5f;
    else
        edit_pose(e[2])->position.y = -1;
}

TEST(sleeper_is_never_written_and_wakes_when_its_support_changes_shape_or_its_parent_moves)
{
    SIMULATE(750, sleep_on_a_shelf, change_the_shelf, .declare = watch_transforms);
}

static void heap_up(void)
{
    add_floor();
    for (int i = 0; i < 40; i++)
        e[i] = moving(i % 2 ? CUBE() : BALL(0.5f), V(i % 3 * 0.3f, 1 + 0.6f * (i - i % 2), i % 2 * 1.1f),
                      BODY(.spin = { 1, 0, 2 }));
    LUM_SPAWN(world, { LUM_JOINT, &(lum_joint){ LUM_JOINT_HINGE, .body = e[38], .other = e[39] } });
}

static uint64_t hash_after(int ticks)
{
    uint64_t hash;
    WAIT_TICKS(ticks);
    REQUIRE_OK(lum_world_hash(world, &hash));
    return hash;
}

static void go_twice(void)
{
    WAIT_TICKS(70);
    REQUIRE(lum_engine_physics(engine, "test")->step_phase);
    lum_snapshot *snapshot = lum_snapshot_create(world);
    event_count = 0;
    const uint64_t first = hash_after(100), first_events = event_count;
    REQUIRE_OK(lum_snapshot_restore(snapshot, world));
    event_count = 0;
    REQUIRE(hash_after(100) == first && event_count == first_events && event_count > 20);
    lum_snapshot_destroy(snapshot);

    REQUIRE_OK(lum_body_teleport(engine, e[0], V(50, 9, 0), NULL));
    WAIT_TICKS(2);
    REQUIRE_NEAR(place(e[0]).x, 50, 1e-4);
    REQUIRE_NEAR(place(e[0]).y, 8.995, 0.005);
}

TEST_EACH(snapshot_a_restore_and_a_teleport_are_all_sound_while_a_step_is_in_flight, WORKER_ROUNDS)
{
    prepare(_i);
    SIMULATE(0, heap_up, .story = go_twice);
    REQUIRE_CONTAINS(logged, "will not replay");
}

static void wait_for_a_model(void)
{
    WAIT_TICKS(40);
    REQUIRE_NEAR(place(e[0]).y, 0.5, 0.01);
    write_file("root/floor.obj", "v -9 -1 -9\nv -9 -1 9\nv 9 -1 9\nv 9 -1 -9\nf 1 2 3 4\n");
    FRAMES_UNTIL(state(e[0])->is_asleep && place(e[0]).y < 0);
    REQUIRE_NEAR(place(e[0]).y, -0.5, 0.01);
}

static void stand_on_a_file(void)
{
    fixed((lum_collider){ .shape = { LUM_SHAPE_MESH, .model = lum_asset_load(engine, "floor.obj") } }, V(0, 0, 0));
    e[0] = moving(CUBE(), V(0, 1, 0), BODY());
}

TEST(mesh_takes_part_once_its_model_has_loaded_and_follows_a_reload)
{
    needs_drivers("model");
    prepare(1);
    write_file("root/floor.obj", "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n");
    SIMULATE(0, stand_on_a_file, .story = wait_for_a_model, .options = "--fast --watch");
}
