/* Voices, from the calls to the samples. */
#include "audio/fixture.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static lum_asset steady, tone, noise, rising;
static lum_entity voice;
static int round_number;

/* `rising` is its own position in seconds, over four. */
static void declare_sounds(void)
{
    steady = add_tone("steady", 0, RATE, 1);
    tone = add_tone("tone", 100, 44100, 1);
    noise = add_sound("noise", make_noise(2 * 5001), RATE, 2, 5001);
    float *slope = malloc(2 * RATE * sizeof *slope);
    for (int i = 0; i < 2 * RATE; i++)
        slope[i] = i / (4.0f * RATE);
    rising = add_sound("rising", slope, RATE, 1, 2 * RATE);
}

static lum_status tell_endings(lum_batch *batch)
{
    static const char *const endings[] = { "finished", "stopped", "failed" };
    size_t count;
    const lum_voice_ended *ended = lum_batch_events(batch, LUM_VOICE_ENDED, &count);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(!lum_entity_alive(batch->world, ended[i].voice));
        tell("%" PRIu64 " %s %s, ", batch->tick, lum_asset_name(engine, ended[i].sound), endings[ended[i].ending]);
    }
    return LUM_OK;
}

static void declare(void)
{
    declare_sounds();
    REQUIRE_OK(lum_system_add(lum_engine_world(engine),
                              LUM_SYSTEM(.name = "endings", .run = tell_endings, .stage = LUM_STAGE_LIFECYCLE,
                                         .flags = LUM_SYSTEM_MAIN_THREAD, .reads = { LUM_VOICE_ENDED })));
}

#define HEAR(ticks, function, ...) LISTEN(ticks, .declare = declare, .tick = function, __VA_ARGS__)

static void require_noise(size_t first, size_t count)
{
    float *source = make_noise(2 * 5001);
    for (size_t i = 0; i < heard_count; i++)
        for (int side = 0; side < 2; side++)
            REQUIRE_NEAR(heard[i][side], i >= first && i < first + count ? source[(i - first) % 5001 * 2 + side] : 0,
                         0);
    free(source);
}

static void play_noise_late(lum_batch *batch)
{
    if (batch->tick == 4)
        SOUND(.sound = noise, .delay = (round_number * 13337.0) / RATE,
              .bus = round_number % 2 ? LUM_BUS_MUSIC : LUM_BUS_EFFECTS);
}

TEST_EACH(sound_at_the_output_s_rate_comes_out_unchanged_from_the_very_sample, WORKER_ROUNDS)
{
    prepare(round_number = _i);
    HEAR(70, play_noise_late);
    REQUIRE_EQUAL(heard_count, 70 * TICK);
    require_noise(3 * TICK + _i * 13337, 5001);
    char expected[64];
    snprintf(expected, sizeof expected, "%d noise finished, ", 4 + (_i * 13337 + 5000) / TICK);
    REQUIRE_TEXT(story, expected);
}

static void loop_noise_for_a_while(lum_batch *batch)
{
    if (batch->tick == 1)
        voice = SOUND(.sound = noise, .flags = LUM_VOICE_LOOPING);
    if (batch->tick == 22)
        REQUIRE_OK(lum_voice_set_looping(engine, voice, false));
}

TEST(loop_has_no_gap_and_plays_to_its_end_when_let_go)
{
    prepare(1);
    HEAR(30, loop_noise_for_a_while);
    require_noise(0, 4 * 5001);
    REQUIRE_TEXT(story, "26 noise finished, ");
}

static void let_go_on_the_seam(lum_batch *batch)
{
    if (batch->tick == 1)
        voice = SOUND(.sound = steady, .pitch = 2, .flags = LUM_VOICE_LOOPING);
    if (batch->tick == 31)
        REQUIRE_OK(lum_voice_set_looping(engine, voice, false));
}

TEST(loop_that_is_let_go_just_past_its_seam_is_heard_to_the_next)
{
    prepare(1);
    HEAR(65, let_go_on_the_seam);
    REQUIRE(heard[RATE - 1][LEFT] == 0.5f && heard[RATE][LEFT] == 0);
    REQUIRE_TEXT(story, "60 steady finished, ");
}

static void declare_short_loop(void)
{
    tone = add_tone("cycle", 1000, 44100, 0.01);
}

static void play_short_loop(void)
{
    SOUND(.sound = tone, .flags = LUM_VOICE_LOOPING | LUM_VOICE_BAND_LIMITED, .pitch = round_number ? 3 : 1);
}

TEST_EACH(resampled_loop_has_no_seam, 2)
{
    prepare(round_number = _i);
    LISTEN(30, .declare = declare_short_loop, .start = play_short_loop);
    REQUIRE_BELOW(impurity_of(_i ? 3000 : 1000, LEFT, 4800, 24000), -80);
}

static void change_everything(lum_batch *batch)
{
    if (batch->tick == 1)
        voice = SOUND(.sound = round_number ? tone : steady, .offset = 0.1025, .flags = LUM_VOICE_LOOPING);
    const lum_status results[] = {
        batch->tick == 5 ? lum_voice_set_gain(engine, voice, 0, 0) : 0,
        batch->tick == 8 ? lum_voice_set_gain(engine, voice, 1, 0) : 0,
        batch->tick == 11 ? lum_voice_set_pan(engine, voice, 1) : 0,
        batch->tick == 14 ? lum_voice_set_pan(engine, voice, 0) : 0,
        batch->tick == 17 ? lum_voice_set_paused(engine, voice, true) : 0,
        batch->tick == 20 ? lum_voice_set_paused(engine, voice, false) : 0,
        batch->tick == 23 ? lum_voice_seek(engine, voice, 0.7075) : 0,
        batch->tick == 26 ? lum_bus_set_muted(engine, LUM_BUS_EFFECTS, true) : 0,
        batch->tick == 29 ? lum_bus_set_muted(engine, LUM_BUS_EFFECTS, false) : 0,
        batch->tick == 32 ? lum_bus_set_low_pass(engine, LUM_BUS_EFFECTS, 20) : 0,
        batch->tick == 38 ? lum_bus_set_low_pass(engine, LUM_BUS_EFFECTS, 0) : 0,
        batch->tick == 44 ? lum_bus_set_gain(engine, LUM_BUS_MASTER, 0.1f) : 0,
        batch->tick == 47 ? lum_bus_set_gain(engine, LUM_BUS_MASTER, 1) : 0,
        batch->tick == 50 ? lum_voice_set_pitch(engine, voice, 0.5f) : 0,
        batch->tick == 55 ? round_number ? lum_voice_stop(engine, voice, 0) : lum_entity_destroy(batch->world, voice)
                          : 0,
    };
    for (size_t i = 0; i < LUM_COUNT_OF(results); i++)
        REQUIRE_OK(results[i]);
}

/* The tone's own steepest step is 0.0066. */
TEST_EACH(no_change_clicks, 2)
{
    prepare(round_number = _i);
    HEAR(60, change_everything);
    REQUIRE_BELOW(fabsf(heard[0][LEFT]), 0.002);
    REQUIRE_BELOW(steepest_of(LEFT, 0, heard_count), _i ? 0.0075 : 0.002);
    for (const int *tick = (const int[]){ 7, 13, 19, 28, 57, 0 }; *tick; tick++) {
        REQUIRE(peak_of(LEFT, (*tick - 4) * TICK, (*tick - 3) * TICK) > 0.45);
        REQUIRE_NEAR(peak_of(LEFT, *tick * TICK - 400, *tick * TICK - 200), 0, 0);
    }
}

static void pause_and_seek(lum_batch *batch)
{
    if (batch->tick == 1)
        voice = SOUND(.sound = rising, .offset = 0.5, .flags = LUM_VOICE_FREEZES);
    if (batch->tick == 11 || batch->tick == 21)
        REQUIRE_OK(lum_voice_set_paused(engine, voice, batch->tick == 11));
    if (batch->tick == 31)
        REQUIRE_OK(lum_voice_seek(engine, voice, 0.25));
    if (batch->tick == 40 || batch->tick == 50)
        REQUIRE_OK(lum_world_set_time_scale(batch->world, batch->tick == 40 ? 0 : 0.5));
    if (batch->tick == 61) {
        REQUIRE_NEAR(((const lum_voice *)lum_entity_read(batch->world, voice, LUM_VOICE))->position, 0.25 + 20 / 60.0,
                     1e-9);
        REQUIRE_OK(lum_voice_seek(engine, voice, 2));
    }
}

TEST(voice_goes_on_from_where_it_was_paused_or_sent)
{
    prepare(1);
    HEAR(65, pause_and_seek);
    REQUIRE_NEAR(4 * heard[5 * TICK][LEFT], 0.5 + 5 / 60.0, 1e-6);
    REQUIRE_NEAR(4 * heard[25 * TICK][LEFT], 0.5 + 15 / 60.0, 1e-6);
    REQUIRE_NEAR(4 * heard[35 * TICK][LEFT], 0.25 + 5 / 60.0, 1e-6);
    REQUIRE_NEAR(4 * heard[45 * TICK][LEFT], 0, 0);
    REQUIRE_NEAR(4 * heard[55 * TICK][LEFT], 0.25 + 15 / 60.0, 1e-6);
    REQUIRE_TEXT(story, "61 rising finished, ");
}

static void fade_about(lum_batch *batch)
{
    if (batch->tick == 1)
        voice = SOUND(.sound = steady, .fade_in = 0.5f, .flags = LUM_VOICE_LOOPING);
    if (batch->tick == 41) {
        REQUIRE_OK(lum_voice_set_gain(engine, voice, 0, 0));
        REQUIRE_OK(lum_voice_set_gain(engine, voice, 2, 1));
    }
    if (batch->tick >= 71)
        REQUIRE_OK(lum_voice_stop(engine, voice, 0.5f));
}

TEST(fades_are_straight_and_take_their_time)
{
    prepare(1);
    HEAR(110, fade_about);
    const float expected[][2] = {
        { 15, 0.25f }, { 35, 0.5f }, { 55, 0.25f }, { 69, 0.483f }, { 85, 0.25f }, { 102, 0 }
    };
    for (size_t i = 0; i < LUM_COUNT_OF(expected); i++)
        REQUIRE_NEAR(heard[(int)expected[i][0] * TICK][RIGHT], expected[i][1], 0.004);
    REQUIRE_TEXT(story, "101 steady stopped, ");
}

static void play_high_and_to_the_right(lum_batch *batch)
{
    if (batch->tick == 1)
        SOUND(.sound = tone, .pitch = 2, .pan = 2 / 3.0f, .gain = 0.5f);
}

TEST(pitch_pan_and_gain_do_as_they_say)
{
    prepare(1);
    HEAR(40, play_high_and_to_the_right);
    REQUIRE_NEAR(amplitude_of(200, LEFT, 0, RATE / 2), 0.125, 1e-4);
    REQUIRE_NEAR(amplitude_of(200, RIGHT, 0, RATE / 2), 0.25, 1e-4);
    REQUIRE_TEXT(story, "30 tone finished, ");
}

static void declare_surround(void)
{
    const uint32_t channels = round_number ? 64 : 6;
    float *frames = calloc(64 * channels, sizeof(float));
    for (uint32_t i = 0; i < channels; i++)
        frames[i * channels + i] = 1;
    noise = lum_asset_create(engine, LUM_ASSET(.name = "surround", .sound = LUM_SOUND_DATA(RATE, channels, 64, frames,
                                                                                           round_number ? 0 : 0x3f)));
    free(frames);
}

static void play_noise(void)
{
    SOUND(.sound = noise);
}

TEST_EACH(every_channel_is_heard_on_its_own_side, 2)
{
    prepare(round_number = _i);
    LISTEN(1, .declare = declare_surround, .start = play_noise);
    const float low = M_SQRT1_2,
                sides[][2] = { { 1, 0 }, { 0, 1 }, { low, low }, { low, low }, { low, 0 }, { 0, low } };
    for (int channel = 0; channel < (_i ? 64 : 6); channel++)
        for (int side = 0; side < 2; side++)
            REQUIRE_NEAR(heard[channel][side], sides[_i ? 4 + channel % 2 : channel][side], 0);
}

static void crowd(lum_batch *batch)
{
    if (batch->tick == 1) {
        SOUND(.sound = rising, .pan = -1, .priority = round_number == 1, .gain = round_number == 2 ? 0.5f : 0.001f,
              .bus = round_number == 3 ? LUM_BUS_MUSIC : LUM_BUS_EFFECTS);
    }
    for (int i = 0; batch->tick == 11 && i < 256; i++)
        SOUND(.sound = steady, .pan = 1, .gain = 0.001f, .offset = 0.5);
}

TEST_EACH(least_important_voice_gives_way_and_comes_back_in_step, 4)
{
    prepare(round_number = _i);
    LISTEN(50, .declare = declare_sounds, .tick = crowd);
    const double gain = _i == 2 ? 0.5 : 0.001;
    REQUIRE_NEAR(heard[20 * TICK][RIGHT] / 0.0005, _i ? 255 : 256, 0.01);
    REQUIRE_NEAR(4 * heard[20 * TICK][LEFT] / gain, _i ? 20 / 60.0 : 0, 1e-6);
    REQUIRE_NEAR(4 * heard[45 * TICK][LEFT] / gain, 45 / 60.0, 1e-6);
}

static lum_status play_from_a_job(void *unused)
{
    (void)unused;
    REQUIRE(!lum_sound_play(engine, LUM_PLAY(.sound = steady)).id);
    REQUIRE_EQUAL(lum_error_status(), LUM_ERROR_WRONG_PLACE);
    REQUIRE_FAILURE(lum_voice_stop(engine, voice, 0), LUM_ERROR_WRONG_PLACE, "lum_voice_stop");
    return lum_bus_set_gain(engine, LUM_BUS_VOICE, 0.5f);
}

#define REQUIRE_NO_VOICE(part, ...)                                 \
    do {                                                            \
        REQUIRE(!lum_sound_play(engine, LUM_PLAY(__VA_ARGS__)).id); \
        REQUIRE_CONTAINS(lum_error_message(), part);                \
    } while (0)

static void try_nonsense(void)
{
    lum_world *world = lum_engine_world(engine);
    voice = SOUND(.sound = steady);
    for (const float *bad = (const float[]){ NAN, INFINITY, -2, 1e20f, 0 }; *bad != 0; bad++) {
        REQUIRE_NO_VOICE(".gain is", .sound = steady, .gain = *bad);
        REQUIRE_NO_VOICE(".pitch is", .sound = steady, .pitch = *bad);
        REQUIRE_NO_VOICE(".pan is", .sound = steady, .pan = *bad);
        REQUIRE_NO_VOICE(".delay is", .sound = steady, .delay = *bad);
        REQUIRE_NO_VOICE(".offset is", .sound = steady, .offset = *bad);
        REQUIRE_NO_VOICE(".fade_in is", .sound = steady, .fade_in = *bad);
        REQUIRE_FAILURE(lum_voice_set_gain(engine, voice, *bad, 0), LUM_ERROR_INVALID, "gain is");
        REQUIRE_FAILURE(lum_voice_set_gain(engine, voice, 0, *bad), LUM_ERROR_INVALID, "fade is");
        REQUIRE_FAILURE(lum_voice_set_pitch(engine, voice, *bad), LUM_ERROR_INVALID, "from 0.0625 to 16");
        REQUIRE_FAILURE(lum_voice_set_pan(engine, voice, *bad), LUM_ERROR_INVALID, "pan is");
        REQUIRE_FAILURE(lum_voice_seek(engine, voice, *bad), LUM_ERROR_INVALID, "seconds is");
        REQUIRE_FAILURE(lum_voice_stop(engine, voice, *bad), LUM_ERROR_INVALID, "fade is");
        REQUIRE_FAILURE(lum_bus_set_gain(engine, LUM_BUS_MASTER, *bad), LUM_ERROR_INVALID, "gain is");
        REQUIRE_FAILURE(lum_bus_set_low_pass(engine, LUM_BUS_MASTER, *bad), LUM_ERROR_INVALID, "hertz is");
        REQUIRE_FAILURE(lum_bus_set_reverb(engine, LUM_BUS_MASTER, *bad), LUM_ERROR_INVALID, "send is");
        REQUIRE_FAILURE(lum_audio_set_room(engine, *bad, 0), LUM_ERROR_INVALID, "decay is");
        REQUIRE_FAILURE(lum_audio_set_room(engine, 1, *bad), LUM_ERROR_INVALID, "damping is");
    }
    REQUIRE_NO_VOICE("no place", .sound = steady, .position = &(lum_vec3){ 0, NAN, 0 });
    REQUIRE_NO_VOICE("not both", .sound = steady, .position = &(lum_vec3){ 0, 0, 0 }, .emitter = voice);
    REQUIRE_NO_VOICE("no asset's handle", .gain = 1);
    REQUIRE_NO_VOICE("no bus", .sound = steady, .bus = { 77 });
    REQUIRE_NO_VOICE("both resamplers", .sound = steady, .flags = LUM_VOICE_LINEAR | LUM_VOICE_BAND_LIMITED);
    REQUIRE_FAILURE(lum_voice_stop(engine, lum_entity_create(world), 0), LUM_ERROR_INVALID, "is not a voice");
    REQUIRE_FAILURE(lum_entity_set(world, voice, LUM_VOICE, NULL), LUM_ERROR_WRONG_PLACE, "read only");
    REQUIRE_OK(lum_voice_stop(engine, (lum_entity){ 0 }, 0));

    lum_counter done = { 0 };
    REQUIRE_OK(lum_job_submit(lum_engine_scheduler(engine), LUM_JOB(.run = play_from_a_job, .counter = &done)));
    REQUIRE_OK(lum_counter_wait(&done));
}

TEST(nonsense_is_refused_by_name_and_changes_nothing)
{
    prepare(1);
    LISTEN(5, .declare = declare_sounds, .start = try_nonsense);
    REQUIRE(heard[0][LEFT] == 0.5f && steepest_of(LEFT, 0, heard_count) == 0);
}

static void play_files(lum_batch *batch)
{
    if (batch->tick != 2)
        return;
    SOUND(.sound = lum_asset_load(engine, "late.wav"));
    SOUND(.sound = lum_asset_load(engine, "missing.wav"));
    SOUND(.sound = lum_asset_load(engine, "a.note"));
    lum_voice_stop(engine, SOUND(.sound = lum_asset_load(engine, "unwanted.wav")), 1);
}

TEST_EACH(voice_waits_for_its_file_and_fails_with_it, ASSET_ROUNDS)
{
    prepare(_i);
    write_file("root/a.note", "text");
    float *source = make_noise(2 * 5001);
    write_wav("root/late.wav", source, RATE, 2, 5001);
    write_wav("root/unwanted.wav", source, RATE, 2, 5001);
    free(source);
    HEAR(12, play_files);
    require_noise(2 * TICK, 5001);
    REQUIRE_TEXT(story, "2 unwanted.wav stopped, 3 missing.wav failed, 3 a.note failed, 9 late.wav finished, ");
    REQUIRE_CONTAINS(captured(), "cannot play \"a.note\": it is not a sound");
}

static void save_and_go_back(void)
{
    lum_world *world = lum_engine_world(engine);
    WAIT_TICKS(10);
    lum_snapshot *snapshot = lum_snapshot_create(world);
    tell("%" PRIu64, lum_world_tick(world));
    WAIT_TICKS(20);
    REQUIRE_OK(lum_snapshot_restore(snapshot, world));
    lum_snapshot_destroy(snapshot);
    WAIT_TICKS(20);
}

static void play_rising(void)
{
    SOUND(.sound = rising);
}

TEST(restored_world_takes_its_sound_back_with_it)
{
    prepare(1);
    LISTEN(100, .declare = declare_sounds, .start = play_rising, .story = save_and_go_back);
    REQUIRE_TEXT(story, "10");
    REQUIRE_NEAR(4 * heard[25 * TICK][LEFT], 25 / 60.0, 1e-6);
    REQUIRE_NEAR(4 * heard[35 * TICK][LEFT], 15 / 60.0, 1e-6);
}
