/* Bodies, joints, triggers and characters come and go at random. Whatever is saved, restored, rewound or guessed
 * wrongly in between, the run must go as it does straight through. */
#include "physics/fixture.h"
#include "simulation/fixture.h"

#include <stdlib.h>

enum {
    TICKS = 360,
    SLOTS = 40,
    SNAPSHOT_PERIOD = 45,
};

typedef struct nudge {
    uint64_t seed;
} nudge;

typedef struct yard {
    lum_entity things[SLOTS], joints[SLOTS], lift;
    lum_buffer parts;
    uint64_t seen;      /* a digest of the events, the casts and the changed chunks */
    uint32_t counts[6]; /* of each kind of event, and of sleepers that have woken */
    bool slept[SLOTS];
} yard;

static lum_component NUDGE, YARD;
static lum_random dice;

static uint32_t roll(uint32_t count)
{
    return lum_random_index(&dice, count);
}

static lum_vec3 somewhere(float height)
{
    const float x = lum_random_between(&dice, -4, 4), z = lum_random_between(&dice, -4, 4);
    return V(x, height, z);
}

static void see(yard *own, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        own->seen = own->seen * 1000003 + ((const uint8_t *)bytes)[i];
}

static lum_collider any_collider(const yard *own)
{
    const lum_shape shapes[] = { lum_shape_box(1, 0.6f, 0.8f),
                                 lum_shape_sphere(0.4f),
                                 lum_shape_capsule(0.3f, 1.2f),
                                 { LUM_SHAPE_HULL, .model = block },
                                 { LUM_SHAPE_COMPOUND, .parts = own->parts } };
    lum_collider collider = { .shape = shapes[roll(5)] };
    collider.restitution = roll(4) ? 0 : 0.6f;
    return collider;
}

static lum_entity spawn(const yard *own)
{
    lum_collider collider = any_collider(own);
    const uint32_t kind = roll(16);
    const lum_vec3 position = somewhere(kind < 8 ? 1 + kind % 3 : 0.6f);
    if (kind < 9)
        return moving(collider, position,
                      BODY(.flags = kind == 0 ? LUM_BODY_CONTINUOUS : 0, .velocity.y = kind < 2 ? -30 : 0, .damping = 2,
                           .angular_damping = 4, .is_asleep = kind == 8));
    if (kind < 11) {
        const lum_entity walker = fixed((lum_collider){ .shape = lum_shape_capsule(0.3f, 1.2f) }, position);
        REQUIRE_OK(lum_entity_set(world, walker, LUM_CHARACTER, &(lum_character){ .walk = somewhere(0) }));
        return walker;
    }
    collider.flags = kind < 14 ? LUM_COLLIDER_TRIGGER : 0;
    const lum_entity made = kind == 11 ? moving(collider, position, BODY(.flags = LUM_BODY_NO_GRAVITY, .velocity.x = 1))
                            : kind % 2 ? moving(collider, position, BODY(.kind = LUM_BODY_KINEMATIC))
                                       : fixed(collider, position);
    if (kind > 11 && !roll(3))
        REQUIRE_OK(lum_entity_set_parent(world, made, own->lift));
    return made;
}

static void change_body(lum_entity entity)
{
    lum_body *body = edit_state(entity);
    const uint32_t choice = roll(5);
    if (choice == 0 && !lum_entity_has(world, entity, LUM_FAMILY))
        body->kind = roll(3);
    else if (choice == 1)
        REQUIRE_OK(lum_body_apply_impulse(engine, entity, somewhere(3), NULL));
    else
        body->rest_time = 1.95f, body->is_asleep = choice == 2;
}

static void change_thing(yard *own, lum_entity *entity)
{
    if (!lum_entity_alive(world, *entity)) {
        *entity = spawn(own);
        return;
    }
    const uint32_t choice = roll(10);
    if (choice < 2)
        REQUIRE_OK(lum_entity_destroy(world, *entity));
    else if (choice == 2)
        REQUIRE_OK(lum_body_teleport(engine, *entity, somewhere(0.7f), NULL));
    else if (choice == 3)
        edit_pose(*entity)->position.x += 0.2f;
    else if (choice == 4)
        ((lum_collider *)lum_entity_write(world, *entity, LUM_COLLIDER))->layers = 1 + roll(2);
    else if (lum_entity_has(world, *entity, LUM_BODY))
        change_body(*entity);
}

static void change_joint(const yard *own, lum_entity *entity, uint32_t slot)
{
    lum_joint joint = { roll(6), .body = own->things[slot], .max = 0.6f, .length = 1, .stiffness = 30, .swing = 0.5f };
    joint.flags = roll(4);
    joint.other = roll(4) ? own->things[(slot + 1) % SLOTS] : (lum_entity){ 0 };
    joint.break_force = roll(2) ? 40 : 0;
    if (lum_entity_alive(world, *entity))
        REQUIRE_OK(lum_entity_destroy(world, *entity));
    else if (joint.body.id && joint.body.id != joint.other.id)
        *entity = LUM_SPAWN(world, { LUM_JOINT, &joint });
}

static void change(yard *own)
{
    const uint32_t slot = roll(SLOTS), kind = roll(100);
    if (kind < 70)
        change_thing(own, &own->things[slot]);
    else if (kind < 84)
        change_joint(own, &own->joints[slot], slot);
    else if (kind < 90)
        edit_pose(own->lift)->position = lum_vec3_scale(somewhere(0), 0.05f);
    else if (kind < 98)
        REQUIRE_OK(lum_world_set_time_scale(world, (double[]){ 0, 1, 1, 1, 1, 1, 3, 6 }[slot % 8]));
    else if (kind == 98)
        ((lum_shape *)lum_buffer_write(world, own->parts, LUM_SHAPES, NULL))->size.y = 0.2f + 0.01f * slot;
    else
        ((lum_physics_settings *)lum_singleton_write(world, LUM_PHYSICS))->iterations = 6 + slot % 8;
}

static void observe(yard *own, lum_batch *batch)
{
    const lum_component types[] = { LUM_CONTACT_BEGUN, LUM_CONTACT_ENDED, LUM_TRIGGER_ENTERED, LUM_TRIGGER_LEFT,
                                    LUM_JOINT_BROKEN };
    for (int i = 0; i < 5; i++) {
        size_t count;
        const void *all = lum_batch_events(batch, types[i], &count);
        see(own, all, count * sizeof(lum_contact));
        own->counts[i] += count;
    }
    for (int i = 0; i < SLOTS; i++) {
        const bool has_body = lum_entity_has(world, own->things[i], LUM_BODY);
        const bool sleeps = has_body && state(own->things[i])->is_asleep;
        own->counts[5] += own->slept[i] && has_body && !sleeps;
        own->slept[i] = sleeps;
    }
    lum_hit hit;
    const lum_shape ball = lum_shape_sphere(0.3f);
    const lum_vec3 from = somewhere(4), to = somewhere(-1);
    REQUIRE_OK(lum_physics_cast(engine, LUM_CAST(from, to, batch->tick % 2 ? &ball : NULL), &hit));
    see(own, &hit, sizeof hit);
}

static lum_status play_tick(lum_batch *batch)
{
    size_t count;
    dice = lum_world_random(world, ((const nudge *)lum_batch_events(batch, NUDGE, &count))->seed);
    yard *own = lum_singleton_write(world, YARD);
    observe(own, batch);
    for (uint32_t left = batch->tick < 10 ? 8 : roll(3); left; left--)
        change(own);
    return LUM_OK;
}

static lum_status declare(lum_engine *own)
{
    world = lum_engine_world(own);
    make_models();
    NUDGE = LUM_EVENT_TYPE(world, nudge, LUM_FIELD(nudge, seed));
    YARD =
        LUM_SINGLETON(world, yard, LUM_FIELD(yard, things), LUM_FIELD(yard, joints), LUM_FIELD(yard, lift),
                      LUM_FIELD(yard, parts), LUM_FIELD(yard, seen), LUM_FIELD(yard, counts), LUM_FIELD(yard, slept));
    return lum_system_add(world, LUM_SYSTEM(.name = "play", .run = play_tick, .flags = LUM_SYSTEM_MAIN_THREAD,
                                            .reads = { NUDGE, LUM_CONTACT_BEGUN, LUM_CONTACT_ENDED, LUM_TRIGGER_ENTERED,
                                                       LUM_TRIGGER_LEFT, LUM_JOINT_BROKEN }));
}

/* Tiles on one side, and a mesh all round. */
static lum_status lay_out(lum_engine *own)
{
    (void)own;
    fixed((lum_collider){ .shape = { LUM_SHAPE_MESH, .model = field } }, V(0, 0, 0));
    for (int i = 0; i < 32; i++)
        fixed(CUBE(), V(i % 4, -0.45f, (i >> 2) - 4));
    const lum_buffer parts = lum_buffer_create(world, LUM_SHAPES, 2, (lum_entity){ 0 });
    lum_shape *shapes = lum_buffer_write(world, parts, LUM_SHAPES, NULL);
    shapes[0] = lum_shape_box(1, 0.3f, 0.5f);
    shapes[1] = lum_shape_sphere(0.3f);
    shapes[1].position.x = 0.6f;
    const lum_entity lift = LUM_SPAWN(world, { LUM_TRANSFORM, NULL });
    *(yard *)lum_singleton_write(world, YARD) = (yard){ .lift = lift, .parts = parts };
    return LUM_OK;
}

static record records[TICKS];
static uint64_t hashes[TICKS + 1];
static lum_checkpoint *checkpoints[TICKS + 1];

static void start(int round, int seed, const char *options)
{
    start_module(MODULE(.declare = declare, .start = lay_out), "%s --no-pin %s", workers(round % WORKER_ROUNDS),
                 *options ? options : (const char *[]){ "--seed 1", "--seed 2", "--seed 3", "--seed 4" }[seed]);
}

static void stop(void)
{
    confirm();
    if (lum_engine_stop(engine) != 0)
        ck_abort_msg("the run has failed: %.1000s", captured());
    lum_engine_destroy(engine);
}

static uint64_t hash(void)
{
    uint64_t value;
    REQUIRE_OK(lum_world_hash(world, &value));
    return value;
}

static void require_tick(int tick)
{
    if (hash() != hashes[tick])
        ck_abort_msg("the run differs after tick %d", tick);
}

static record make_record(uint64_t seed)
{
    REQUIRE_OK(lum_input_post(engine->input, NUDGE, &(nudge){ seed }));
    return gather_record();
}

static void run_straight(int seed)
{
    needs_drivers("bullet model");
    enter_scratch_directory();
    capture_start();
    start(0, seed, "");
    for (int tick = 0; tick < TICKS; tick++) {
        hashes[tick] = hash();
        step_with(records[tick] = make_record(tick));
    }
    hashes[TICKS] = hash();
    const yard *own = lum_singleton_read(world, YARD);
    for (int i = 0; i < 6; i++)
        REQUIRE(own->counts[i] > 0);
    stop();
}

static void free_records(void)
{
    for (int tick = 0; tick < TICKS; tick++)
        free(records[tick].bytes);
}

/* It ends with a step in flight. */
static void guess_wrong(lum_random *random)
{
    for (uint32_t left = 1 + lum_random_index(random, 8); left; left--) {
        const record wrong = make_record(lum_random_bits(random));
        step_with(wrong);
        free(wrong.bytes);
        REQUIRE_OK(lum_simulation_prepare(engine->simulation));
        if (lum_random_index(random, 2))
            lum_checkpoint_destroy(checkpoint());
    }
}

TEST_EACH(physics_with_wrong_guesses_and_rewinds_matches_a_straight_run, WORKER_ROUNDS)
{
    run_straight(_i);
    start(_i, _i, "");
    lum_random random = lum_world_random(world, 1);
    for (uint32_t tick = 0;; tick++) {
        if (!checkpoints[tick])
            checkpoints[tick] = checkpoint();
        const uint32_t choice = lum_random_index(&random, 300);
        if (choice < 30)
            guess_wrong(&random);
        if (choice < 45)
            rewind_to(checkpoints[tick -= LUM_MIN(tick, choice ? choice % 6 : 70)]);
        require_tick(tick);
        if (tick == TICKS)
            break;
        step_with(records[tick]);
    }
    for (int tick = TICKS; tick >= 0; tick--) {
        if (tick % 50 == 7) { /* backward, and so through trees that no run has had */
            rewind_to(checkpoints[tick]);
            step_with(records[tick]);
            require_tick(tick + 1);
        }
        lum_checkpoint_destroy(checkpoints[tick]);
    }
    stop();
    free_records();
}

TEST_EACH(physics_goes_on_alike_after_a_save_after_a_restore_and_in_a_new_engine, WORKER_ROUNDS)
{
    run_straight(_i);
    start(_i + 1, _i, "");
    lum_random random = lum_world_random(world, 2);
    for (int tick = 0; tick < TICKS; tick++) {
        REQUIRE_OK(lum_simulation_prepare(engine->simulation));
        lum_snapshot *snapshot = tick % 9 ? NULL : lum_snapshot_create(world);
        if (tick % SNAPSHOT_PERIOD == 0)
            REQUIRE_OK(lum_snapshot_save(snapshot, engine->scheduler,
                                         (char[]){ 'a' + tick / SNAPSHOT_PERIOD, '.', 's', 'a', 'v', 0 }));
        if (tick % 18 == 9) {
            guess_wrong(&random);
            REQUIRE_OK(lum_snapshot_restore(snapshot, world));
        }
        lum_snapshot_destroy(snapshot);
        step_with(records[tick]);
        require_tick(tick + 1);
    }
    stop();
    for (int first = 0; first < TICKS; first += SNAPSHOT_PERIOD) {
        char options[] = "--load ./a.sav";
        options[9] += first / SNAPSHOT_PERIOD;
        start(_i + 2, _i, options);
        for (int tick = first; tick < first + SNAPSHOT_PERIOD; tick++) {
            require_tick(tick);
            step_with(records[tick]);
        }
        stop();
    }
    free_records();
}

static lum_status sleep_on_a_floor(lum_engine *own)
{
    world = lum_engine_world(own);
    e[0] = add_floor();
    e[1] = moving(CUBE(), V(0, 0.5f, 0), BODY(.is_asleep = true));
    e[2] = moving(CUBE(), V(0, 50, 0), BODY());
    return LUM_OK;
}

TEST_EACH(write_between_ticks_has_its_whole_effect_in_a_snapshot_that_follows_it, WORKER_ROUNDS)
{
    needs_drivers("bullet");
    capture_start();
    start_module(MODULE(.start = sleep_on_a_floor), "%s --no-pin", workers(_i));
    step();
    REQUIRE_OK(lum_simulation_prepare(engine->simulation));
    REQUIRE_OK(lum_entity_destroy(world, e[0]));
    edit_state(e[2])->velocity.y = 6;
    lum_snapshot *snapshot = lum_snapshot_create(world);
    for (int run = 0; run < 2; run++) {
        step();
        REQUIRE_NEAR(state(e[1])->velocity.y, -G / 60, 1e-4);
        REQUIRE_NEAR(state(e[2])->velocity.y, 6 - G / 60, 1e-4);
        hashes[run] = hash();
        REQUIRE_OK(lum_snapshot_restore(snapshot, world));
    }
    REQUIRE_EQUAL(hashes[0], hashes[1]);
    lum_snapshot_destroy(snapshot);
    stop();
}
