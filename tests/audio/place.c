/* Emitters and the listener. */
#include "audio/fixture.h"

#include <stdlib.h>

static lum_asset steady, tone, one_sided;
static lum_entity emitter, listener;
static int round_number;

static void declare(void)
{
    steady = add_tone("steady", 0, RATE, 1);
    tone = add_tone("tone", 1000, RATE, 1);
    float *frames = calloc(2 * RATE, sizeof(float));
    for (int i = 0; i < RATE; i++)
        frames[2 * i] = 1;
    one_sided = add_sound("one-sided", frames, RATE, 2, RATE);
}

static lum_entity put(lum_entity entity, lum_vec3 place, float turn)
{
    lum_world *world = lum_engine_world(engine);
    lum_transform transform = LUM_TRANSFORM_IDENTITY;
    transform.position = place;
    transform.rotation = lum_quat_turn(transform.rotation, lum_vec3_make(0, 1, 0), turn);
    transform.rotation.w = isnan(turn) ? NAN : transform.rotation.w;
    entity = entity.id ? entity : lum_entity_create(world);
    REQUIRE_OK(lum_entity_set(world, entity, LUM_TRANSFORM, &transform));
    return entity;
}

static const float shadow = 0.2334f; /* of the far ear */
static const struct {
    lum_vec3 place;
    lum_emitter emitter;
    float turn; /* of the listener, which is at (10 0 0) */
    float left, right;
} scenes[] = {
    { { 10, 0, 0 }, { .flags = 0 }, 0, 1, 1 },
    { { 10, 0, -4 }, { .flags = 0 }, 0, 0.25f, 0.25f },
    { { 12, 0, 0 }, { .flags = 0 }, 0, 0.5f * shadow, 0.5f },
    { { 12, 0, 0 }, { .flags = 0 }, LUM_PI, 0.5f, 0.5f * shadow },
    { { 10, 0, -2 }, { .flags = 0 }, LUM_PI / 2, 0.5f * shadow, 0.5f },
    { { 10, 8, 0 }, { .min_distance = 4 }, 0, 0.5f, 0.5f },
    { { 10, 2, 0 }, { .rolloff = 3 }, 0, 0.25f, 0.25f },
    { { 10, 50, 0 }, { .zeros = LUM_ZEROS_LITERAL }, 0, 1, 1 },
    { { 10, 9, 0 }, { .min_distance = 9, .max_distance = 10 }, 0, 0.5f, 0.5f },
    { { 10, 11, 0 }, { .max_distance = 10 }, 0, 0, 0 },
};

/* The emitter is a child, and its sound is on the left alone. */
static void set_the_scene(void)
{
    lum_world *world = lum_engine_world(engine);
    listener = put(listener, lum_vec3_make(10, 0, 0), scenes[round_number].turn);
    REQUIRE_OK(lum_entity_set(world, listener, LUM_LISTENER, NULL));
    emitter = put(emitter, lum_vec3_add(scenes[round_number].place, lum_vec3_make(0, 0, 7)), 0);
    REQUIRE_OK(lum_entity_set_parent(world, emitter, put((lum_entity){ 0 }, lum_vec3_make(0, 0, -7), 0)));
    REQUIRE_OK(lum_entity_set(world, emitter, LUM_EMITTER, &scenes[round_number].emitter));
    SOUND(.sound = one_sided, .emitter = emitter);
}

TEST_EACH(sound_is_as_loud_on_each_side_as_its_place_makes_it, LUM_COUNT_OF(scenes))
{
    round_number = _i;
    prepare(_i % WORKER_ROUNDS);
    LISTEN(2, .declare = declare, .start = set_the_scene, .options = "--validate");
    REQUIRE_NEAR(heard[0][LEFT], scenes[_i].left / 2, 1e-4);
    REQUIRE_NEAR(heard[TICK][RIGHT], scenes[_i].right / 2, 1e-4);
}

static void play_from_a_position(void)
{
    const lum_vec3 above = { 0, 8, 0 };
    SOUND(.sound = one_sided, .position = &above, .min_distance = 4);
    SOUND(.sound = one_sided, .position = &above, .max_distance = 7);
    REQUIRE(!lum_sound_play(engine, LUM_PLAY(.sound = one_sided, .position = &above, .min_distance = NAN)).id);
    REQUIRE(strstr(lum_error_message(), ".min_distance"));
}

TEST(sound_from_a_position_carries_as_far_as_it_is_told)
{
    prepare(0);
    LISTEN(2, .declare = declare, .start = play_from_a_position);
    REQUIRE_NEAR(heard[TICK][LEFT], 0.25, 1e-4);
}

static void play_in_silence(void)
{
    SOUND(.sound = steady, .gain = 0, .zeros = LUM_ZEROS_LITERAL);
    SOUND(.sound = steady, .gain = 0);
}

TEST(gain_of_zero_is_silence_if_it_is_literal_and_otherwise_the_default)
{
    prepare(0);
    LISTEN(2, .declare = declare, .start = play_in_silence);
    REQUIRE_NEAR(heard[TICK][LEFT], 0.5, 1e-4);
}

static const struct {
    float source, ears; /* speeds along X; the source is ahead */
    uint32_t flags;
    double hertz;
} motions[] = { { -34.3f, 0, 0, 1000 / 0.9 }, { 34.3f, 0, 0, 1000 / 1.1 }, { 0, 34.3f, 0, 1100 },
                { 50, 50, 0, 1000 },          { 200, 0, 0, 1000 },         { 34.3f, 0, LUM_EMITTER_NO_DOPPLER, 1000 } };

static void move(lum_batch *batch)
{
    emitter = put(emitter, lum_vec3_make(50 + motions[round_number].source * batch->time, 0, 0), 0);
    listener = put(listener, lum_vec3_make(motions[round_number].ears * batch->time, 0, 0), 0);
    if (batch->tick > 1)
        return;
    REQUIRE_OK(lum_entity_set(batch->world, listener, LUM_LISTENER, NULL));
    REQUIRE_OK(
        lum_entity_set(batch->world, emitter, LUM_EMITTER, &(lum_emitter){ .flags = motions[round_number].flags }));
    SOUND(.sound = tone, .emitter = emitter);
}

TEST_EACH(motion_shifts_the_pitch_and_a_jump_does_not, LUM_COUNT_OF(motions))
{
    round_number = _i;
    prepare(1);
    LISTEN(30, .declare = declare, .tick = move);
    REQUIRE_NEAR(pitch_of(RIGHT, 5 * TICK, heard_count), motions[_i].hertz, 0.1);
}

static void kill_the_emitter(lum_batch *batch)
{
    if (batch->tick == 1) {
        emitter = put(emitter, lum_vec3_make(0, 2, 0), 0);
        SOUND(.sound = steady, .emitter = emitter, .pan = -1);
        SOUND(.sound = steady, .emitter = emitter, .pan = 1, .flags = LUM_VOICE_LOOPING);
        SOUND(.sound = steady, .position = &(lum_vec3){ 0, 0, 8 });
    }
    if (batch->tick == 5)
        REQUIRE_OK(lum_entity_destroy(batch->world, emitter));
}

TEST(sound_outlives_its_emitter_where_that_was_but_a_loop_does_not)
{
    prepare(1);
    LISTEN(10, .declare = declare, .tick = kill_the_emitter);
    REQUIRE(heard[TICK][LEFT] == 0.3125f && heard[TICK][RIGHT] == 0.3125f);
    REQUIRE(heard[8 * TICK][LEFT] == 0.3125f && heard[8 * TICK][RIGHT] == 0.0625f);
}

static void lose_the_place(lum_batch *batch)
{
    emitter = put(emitter, lum_vec3_make(0, batch->tick > 2 && !round_number ? NAN : 2, 0), 0);
    listener = put(listener, lum_vec3_make(0, 4, 0), batch->tick > 2 && round_number ? NAN : 0);
    if (batch->tick > 1)
        return;
    REQUIRE_OK(lum_entity_set(batch->world, listener, LUM_LISTENER, NULL));
    SOUND(.sound = steady, .emitter = emitter);
}

TEST_EACH(nan_in_a_transform_fails_the_run_and_leaves_the_sound_alone, 2)
{
    prepare(round_number = _i);
    const script steps = { .declare = declare,
                           .tick = lose_the_place,
                           .options = "--fast --ticks 9 --audio-out out.wav" };
    REQUIRE_EQUAL(play(&steps), 1);
    REQUIRE_CONTAINS(captured(), _i ? "listener 0x" : "emitter 0x");
    read_what_was_heard();
    REQUIRE(heard[0][LEFT] == 0.25f && steepest_of(LEFT, 0, heard_count) == 0);
}
