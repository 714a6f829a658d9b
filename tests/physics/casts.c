/* Rays, sweeps, overlaps and lines of sight. */
#include "base/compiler.h"
#include "physics/fixture.h"

static lum_hit cast(const lum_cast_desc *desc)
{
    lum_hit hit;
    REQUIRE_OK(lum_physics_cast(engine, desc, &hit));
    return hit;
}

#define CAST(...) cast(LUM_CAST(__VA_ARGS__))

static void set_targets(void)
{
    e[0] = add_floor();
    e[1] = fixed(BALL(1, .layers = 2), V(0, 3, 0));
    e[2] = fixed((lum_collider){ .shape = lum_shape_capsule(0.5f, 3) }, V(5, 3, 0));
    e[3] = fixed((lum_collider){ .shape = { LUM_SHAPE_HULL, .model = block } }, V(10, 3, 0));
    tilt(e[4] = fixed((lum_collider){ .shape = { LUM_SHAPE_MESH, .model = field } }, V(60, 20, 0)), 30);
    e[5] = fixed(CUBE(.flags = LUM_COLLIDER_TRIGGER), V(0, 8, 0));
    e[6] = moving(CUBE(), V(20, 30, 0), BODY(.velocity = { 0, -100, 0 }));
    REQUIRE(CAST({ 0, 50, 0 }, { 0, 0, 0 }).entity.id == e[1].id); /* `start` may ask too */
}

static void require_hit(lum_hit hit, lum_entity entity, float distance, lum_vec3 normal)
{
    REQUIRE_EQUAL(hit.entity.id, entity.id);
    REQUIRE_NEAR(hit.distance, distance, 0.002);
    REQUIRE_NEAR(lum_vec3_dot(hit.normal, normal), 1, 1e-3);
}

static void cast_at_each(void)
{
    const lum_vec3 up = { 0, 1, 0 }, sloped = { -0.5f, sqrtf(0.75f), 0 };
    require_hit(CAST({ 0.6f, 10, 0 }, { 0.6f, -5, 0 }), e[1], 6.2f, V(0.6f, 0.8f, 0));
    require_hit(CAST({ 0, 10, 0 }, { 0, -5, 0 }, .mask = 1), e[0], 10, up);
    require_hit(CAST({ 0, 10, 0 }, { 0, -5, 0 }, .ignore = e[1], .flags = LUM_CAST_TRIGGERS), e[5], 1.5f, up);
    require_hit(CAST({ 0, 3, 0 }, { 9, 3, 0 }), e[2], 4.5f, V(-1, 0, 0));
    require_hit(CAST({ 10, 10, 0 }, { 10, 0, 0 }), e[3], 5.99f, up);
    require_hit(CAST({ 60, 30, 1 }, { 60, 0, 1 }), e[4], 10, sloped);
    require_hit(CAST({ -90, 1, 70 }, { 90, -1, 70 }), e[0], hypotf(90, 1), up);
    require_hit(CAST({ 15, place(e[6]).y, 0 }, { 25, place(e[6]).y, 0 }), e[6], 4.5f, V(-1, 0, 0));
    const lum_hit miss = CAST({ 0, 10, 5 }, { 0, 1, 5 });
    REQUIRE(!miss.entity.id && miss.distance == 9 && miss.point.y == 1);
    REQUIRE(!CAST({ 1, 1, 1 }, { 1, 1, 1 }).entity.id);

    const lum_shape ball = lum_shape_sphere(0.5f), pill = lum_shape_capsule(0.25f, 2);
    lum_shape box = lum_shape_box(1, 1, 1);
    box.rotation = lum_quat_turn(LUM_QUAT_IDENTITY, V(0, 0, 1), LUM_PI / 4);
    require_hit(CAST({ 60, 30, 1 }, { 60, 0, 1 }, &ball), e[4], 10 - 0.5f / sloped.y, sloped);
    require_hit(CAST({ -80, 5, 80 }, { -80, -5, 80 }, &pill), e[0], 4, up);
    require_hit(CAST({ -5, 5, 0 }, { -5, -5, 0 }, &box), e[0], 5 - sqrtf(0.5f) + 0.002f, up);
    require_hit(CAST({ -5, 0.4f, 0 }, { -5, -5, 0 }, &ball), e[0], 0, up);
    REQUIRE(!CAST({ -5, 0.4f, 0 }, { -5, 5, 0 }, &ball).entity.id);
    REQUIRE_NEAR(CAST({ -5, 5, 2 }, { -5, -5, 2 }, &ball).point.z, 2, 1e-3);
}

TEST(rays_and_sweeps_find_each_shape_where_geometry_puts_it)
{
    SIMULATE(5, set_targets, .end = cast_at_each, .declare = make_models);
}

static void overlap_them(void)
{
    lum_entity found[8] = { { 0 } };
    size_t count;
    const lum_shape slab = lum_shape_box(200, 100, 1), ball = lum_shape_sphere(1);
    REQUIRE_OK(lum_physics_overlap(engine, LUM_CAST(.shape = &slab), found, 4, &count));
    REQUIRE_EQUAL(count, 6);
    for (int i = 0; i < 5; i++)
        REQUIRE_EQUAL(found[i].id, i < 4 ? e[i].id : 0);
    REQUIRE_OK(lum_physics_overlap(engine, LUM_CAST({ 1.5f, 4.5f, 0 }, .shape = &ball), NULL, 0, &count));
    REQUIRE_EQUAL(count, 0); /* only their bounds meet */
    REQUIRE_OK(lum_physics_overlap(engine, LUM_CAST({ 10.1f, 3.6f, 0.2f }), found, 8, &count));
    REQUIRE(count == 1 && found[0].id == e[3].id);

    lum_hit hit;
    REQUIRE_FAILURE(lum_physics_cast(engine, LUM_CAST({ NAN, 0, 0 }), &hit), LUM_ERROR_INVALID,
                    "its .from is (nan 0 0)");
    REQUIRE_FAILURE(lum_physics_cast(engine, LUM_CAST(.shape = &(lum_shape){ .kind = LUM_SHAPE_SPHERE }), &hit),
                    LUM_ERROR_INVALID, ".radius is 0");
    REQUIRE_FAILURE(lum_physics_cast(engine, LUM_CAST(.shape = &(lum_shape){ .kind = LUM_SHAPE_MESH }), &hit),
                    LUM_ERROR_INVALID, "not a box");
}

TEST(overlap_lists_the_lowest_handles_and_counts_them_all)
{
    SIMULATE(1, set_targets, .end = overlap_them, .declare = make_models);
}

typedef struct sounding {
    lum_hit ray, sweep;
    uint64_t overlaps;
} sounding;

static lum_component SOUNDING;
static size_t hits_compared;

static sounding sound(lum_entity entity)
{
    lum_random random = { entity.id };
    lum_vec3 ends[2];
    for (int i = 0; i < 6; i++)
        (&ends[i / 3].x)[i % 3] = lum_random_between(&random, -6, 6);
    const lum_shape pill = lum_shape_capsule(0.3f, 1.5f);
    sounding result = { CAST(ends[0], ends[1]), CAST(ends[0], ends[1], &pill), 0 };
    REQUIRE_OK(lum_physics_overlap(engine, LUM_CAST(ends[0], .shape = &pill), NULL, 0, &result.overlaps));
    return result;
}

static lum_status sound_batch(lum_batch *batch)
{
    sounding *results = lum_batch_write(batch, SOUNDING);
    for (size_t i = 0; i < batch->count; i++)
        results[i] = sound(batch->entities[i]);
    return LUM_OK;
}

static lum_status compare_serially(lum_batch *batch)
{
    const sounding *results = lum_batch_read(batch, SOUNDING);
    for (size_t i = 0; i < batch->count; i++) {
        const sounding serial = sound(batch->entities[i]);
        REQUIRE(memcmp((const void *)&serial, (const void *)&results[i], sizeof serial) == 0);
        hits_compared += serial.ray.entity.id && serial.sweep.entity.id;
    }
    return LUM_OK;
}

static void declare_soundings(void)
{
    make_models();
    SOUNDING = LUM_COMPONENT(world, sounding, LUM_FIELD_TRANSIENT(sounding, ray), LUM_FIELD_TRANSIENT(sounding, sweep),
                             LUM_FIELD(sounding, overlaps));
    lum_system_add(world, LUM_SYSTEM(.name = "sound", .run = sound_batch, .batch_size = 8, .reads = { LUM_PHYSICS },
                                     .writes = { SOUNDING }));
    lum_system_add(world, LUM_SYSTEM(.name = "compare", .run = compare_serially, .flags = LUM_SYSTEM_MAIN_THREAD,
                                     .reads = { SOUNDING }));
}

static void scatter(void)
{
    const lum_collider kinds[] = { CUBE(), BALL(0.6f), { .shape = { LUM_SHAPE_HULL, .model = block } } };
    fixed((lum_collider){ .shape = { LUM_SHAPE_MESH, .model = field } }, V(0, -5, 0));
    for (int i = 0; i < 125; i++)
        moving(kinds[i % 3], V(i % 5 * 2 - 4, i / 5 % 5 * 2 - 4, (i - i % 25) * 0.08f - 4), BODY(.spin = { 1, 2, 3 }));
    REQUIRE_OK(lum_entity_create_many(world, &(lum_part){ SOUNDING, NULL }, 1, NULL, 400));
}

TEST_EACH(queries_in_a_parallel_system_equal_the_same_made_one_by_one, WORKER_ROUNDS)
{
    prepare(_i);
    SIMULATE(10, scatter, .declare = declare_soundings);
    REQUIRE(hits_compared > 2000);
}

static lum_status try_a_cast(void *refusal)
{
    REQUIRE_FAILURE(lum_physics_cast(engine, LUM_CAST(), &(lum_hit){ 0 }), LUM_ERROR_WRONG_PLACE, (char *)refusal);
    tell("refused ");
    return LUM_OK;
}

static lum_status try_in_a_system(lum_batch *batch)
{
    return try_a_cast(batch->data);
}

static void declare_trespassers(void)
{
    lum_system_add(world, LUM_SYSTEM(.name = "sly", .run = try_in_a_system,
                                     .data = "reads lum_physics_settings, which it does not declare"));
}

static void try_in_a_job(void)
{
    lum_counter done = { 0 };
    REQUIRE_OK(lum_job_submit(lum_engine_scheduler(engine),
                              LUM_JOB(.run = try_a_cast, .data = "lum_physics_cast", .counter = &done)));
    REQUIRE_OK(lum_counter_wait(&done));
}

TEST(query_from_where_it_would_race_is_refused_by_name)
{
    SIMULATE(1, .end = try_in_a_job, .declare = declare_trespassers, .status = 1);
    REQUIRE_TEXT(story, "refused refused ");
}

static lum_entity presence(float x, float z)
{
    const lum_transform transform = { { x, 0, z }, LUM_QUAT_IDENTITY, .scale = { 1, 1, 1 } };
    return LUM_SPAWN(world, { LUM_TRANSFORM, &transform }, { LUM_PRESENCE, NULL });
}

static void hide_a_crowd(void)
{
    add_floor();
    fixed(BOX(10, 3, 0.1f, .layers = 4), V(0, 1.5f, -2));
    for (int i = 0; i < 30; i++)
        e[3] = presence(i * 0.1f, -3);
    e[4] = fixed(CUBE(), V(20, 0.5f, 0));
    REQUIRE_OK(lum_entity_set(world, e[4], LUM_PRESENCE, NULL));
    e[5] = presence(0, 30);
    for (int i = 0; i < 3; i++) {
        e[i] = fixed(BALL(0.5f), V(0, 0, 0));
        const lum_senses senses = { 50, .hearing_range = i == 1 ? 3.0001f : 0, .blocking_layers = i == 2,
                                    .eye_height = 1.6f };
        REQUIRE_OK(lum_entity_set(world, e[i], LUM_SENSES, &senses));
    }
}

static void check_what_is_seen(void)
{
    const lum_perception *seer = lum_entity_read(world, e[0], LUM_PERCEPTION),
                         *hearer = lum_entity_read(world, e[1], LUM_PERCEPTION);
    REQUIRE_EQUAL(seer->count, 2);
    REQUIRE(seer->entities[0].id == e[4].id && seer->entities[1].id == e[5].id);
    REQUIRE(hearer->count == 3 && hearer->senses[0] == LUM_SENSE_HEARING && hearer->senses[1] == LUM_SENSE_SIGHT);
    REQUIRE_EQUAL(((const lum_perception *)lum_entity_read(world, e[2], LUM_PERCEPTION))->count, LUM_MAX_PERCEIVED);
}

TEST(wall_blocks_sight_but_not_hearing_and_the_hidden_take_no_attention)
{
    SIMULATE(3, hide_a_crowd, .end = check_what_is_seen);
}

static void lay_tiles_out_of_order(void)
{
    for (int i = 0; i < 64; i++)
        e[i * 37 % 64] = fixed(CUBE(), V(i * 37 % 8, -0.5f, i * 37 % 64 >> 3));
}

static void cast_at_corners(void)
{
    const lum_shape slab = lum_shape_box(1.5f, 0.2f, 1.5f), ball = lum_shape_sphere(0.3f);
    for (int i = 0; i < 49; i++) {
        const int first = i % 7 + i / 7 * 8;
        const uint64_t lowest =
            LUM_MIN(LUM_MIN(e[first].id, e[first + 1].id), LUM_MIN(e[first + 8].id, e[first + 9].id));
        const lum_vec3 from = V(i % 7 + 0.5f, 3, (first >> 3) + 0.5f), to = V(from.x, -3, from.z);
        require_hit(CAST(from, to), (lum_entity){ lowest }, 3, V(0, 1, 0));
        require_hit(CAST(from, to, &ball), (lum_entity){ lowest }, 2.7f, V(0, 1, 0));
        require_hit(CAST(from, to, &slab), (lum_entity){ lowest }, 2.9f, V(0, 1, 0));
    }
}

TEST(cast_that_meets_several_at_once_gives_the_lowest_handle)
{
    SIMULATE(1, lay_tiles_out_of_order, .end = cast_at_corners);
}

static int frame_casts;

static lum_status cast_in_a_frame(lum_batch *batch)
{
    const lum_transform *pose = lum_entity_read(world, e[0], LUM_TRANSFORM);
    const lum_hit hit = CAST({ 0, 100, 0 }, { 0, 0, 0 });
    REQUIRE_EQUAL(hit.entity.id, e[0].id);
    REQUIRE_NEAR(hit.point.y, pose->position.y + 0.5f, 1e-4);
    frame_casts += batch->world == world ? 1 : 1000;
    return LUM_OK;
}

static void declare_frame_casts(void)
{
    REQUIRE_OK(lum_system_add(world, LUM_SYSTEM(.name = "late", .run = cast_in_a_frame, .stage = LUM_STAGE_RENDER,
                                                .reads = { LUM_PHYSICS }, .reads_others = { LUM_TRANSFORM },
                                                .with = { LUM_PERSISTENT })));
    REQUIRE_OK(lum_system_add(lum_world_local(world),
                              LUM_SYSTEM(.name = "camera", .run = cast_in_a_frame, .stage = LUM_STAGE_FRAME_END)));
}

static void drop_a_crowd(void)
{
    for (int i = 300; i--;)
        e[0] = moving(CUBE(), V(i % 20 * 1.01f, 50, (i - i % 20) * 0.0505f), BODY());
    REQUIRE_OK(lum_entity_set(world, e[0], LUM_PERSISTENT, NULL));
}

TEST_EACH(frame_casts_against_the_last_ticks_colliders_while_the_step_runs, WORKER_ROUNDS)
{
    prepare(_i);
    SIMULATE(40, drop_a_crowd, .declare = declare_frame_casts);
    REQUIRE(frame_casts % 1000 >= 39 && frame_casts / 1000 >= 39);
}

/* It goes a metre a tick along X, and turns by a hundredth of a radian. */
static void run_target(void)
{
    if (now == 1)
        REQUIRE_OK(lum_entity_set(world, e[0] = fixed(BOX(1, 1, 40), V(0, 0, 0)), LUM_LAG_COMPENSATED, NULL));
    if (now == 1)
        e[1] = fixed(CUBE(), V(0, 50, 0));
    if (now == 100)
        REQUIRE_OK(lum_entity_set(world, e[2] = fixed(CUBE(), V(0, 60, 0)), LUM_LAG_COMPENSATED, NULL));
    edit_pose(e[0])->position.x = edit_pose(e[1])->position.x = (float)now;
    edit_pose(e[0])->rotation = lum_quat_turn(LUM_QUAT_IDENTITY, V(0, 1, 0), (float)now / 100 - 0.9f);
}

static void cast_into_the_past(void)
{
    for (int i = 0; i <= 20; i++) {
        const float ticks = 2 + 58.0f * i / 20, then = (float)now - ticks, angle = then / 100 - 0.9f;
        const lum_hit hit = CAST({ -100, 0, 10 }, { 300, 0, 10 }, .rewind = ticks / 60);
        REQUIRE_EQUAL(hit.entity.id, e[0].id);
        REQUIRE_NEAR(hit.point.x, then + 10 * tanf(angle) - 0.5f / cosf(angle), 0.01);
    }
    REQUIRE_NEAR(CAST({ -100, 50, 0 }, { 300, 50, 0 }, .rewind = 0.5f).point.x, now - 1.5, 1e-3); /* it is not marked */
    REQUIRE_EQUAL(CAST({ -100, 60, 0 }, { 300, 60, 0 }, .rewind = 0.25f).entity.id, e[2].id);
    REQUIRE(!CAST({ -100, 60, 0 }, { 300, 60, 0 }, .rewind = 0.5f).entity.id); /* it was not there yet */
    size_t count;
    REQUIRE_OK(lum_physics_overlap(engine, LUM_CAST({ (float)now - 30, 0, 0 }, .rewind = 0.5f), e + 3, 1, &count));
    REQUIRE(count == 1 && e[3].id == e[0].id);
    REQUIRE_EQUAL(lum_physics_cast(engine, LUM_CAST({ 0, 0, 0 }, { 1, 0, 0 }, .rewind = 1.01f), &(lum_hit){ 0 }),
                  LUM_ERROR_INVALID);
    REQUIRE_CONTAINS(lum_error_message(), "the limits are 0 and 1");
}

TEST(rewound_cast_finds_a_marked_collider_where_it_was_and_the_others_where_they_are)
{
    SIMULATE(120, .tick = run_target, .end = cast_into_the_past);
}
