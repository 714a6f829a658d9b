/* Buses, the reverb, the limiter and the meters. */
#include "audio/fixture.h"

#include <stdio.h>
#include <stdlib.h>

static lum_asset steady, low, high, burst;
static lum_bus weapons, guns;
static int round_number;

static void declare(void)
{
    steady = add_tone("steady", 0, RATE, 1);
    low = add_tone("low", 50, RATE, 1);
    high = add_tone("high", 4000, RATE, 1);
    burst = add_sound("burst", make_noise(2400), RATE, 1, 2400);
    weapons = lum_bus_add(engine, LUM_BUS(.name = "weapons", .parent = LUM_BUS_EFFECTS));
    guns = lum_bus_add(engine, LUM_BUS(.name = "guns", .parent = weapons));
    REQUIRE(guns.id);
}

static void play_through_the_graph(void)
{
    SOUND(.sound = steady, .bus = guns, .pan = -1);
    SOUND(.sound = steady, .bus = LUM_BUS_VOICE, .pan = 1);
    SOUND(.sound = high, .bus = LUM_BUS_MUSIC);
    REQUIRE_OK(lum_bus_set_gain(engine, guns, 0.5f));
    REQUIRE_OK(lum_bus_set_gain(engine, weapons, 0.25f));
    REQUIRE_OK(lum_bus_set_gain(engine, LUM_BUS_EFFECTS, 3));
    REQUIRE_OK(lum_bus_set_gain(engine, LUM_BUS_MASTER, 0.5f));
    REQUIRE_OK(lum_bus_set_muted(engine, LUM_BUS_MUSIC, true));
}

TEST(gains_multiply_down_the_graph)
{
    prepare(1);
    LISTEN(2, .declare = declare, .start = play_through_the_graph);
    for (size_t i = 0; i < heard_count; i++)
        REQUIRE(heard[i][LEFT] == 0.09375f && heard[i][RIGHT] == 0.25f);
}

static void play_filtered(void)
{
    SOUND(.sound = low, .gain = 0.5f);
    SOUND(.sound = high, .gain = 0.5f);
    SOUND(.sound = high, .gain = 0.5f, .pitch = 0.125f);
    REQUIRE_OK(lum_bus_set_low_pass(engine, LUM_BUS_EFFECTS, 500));
}

TEST(low_pass_is_3_db_down_at_its_cutoff_and_falls_12_db_an_octave)
{
    prepare(1);
    LISTEN(30, .declare = declare, .start = play_filtered);
    REQUIRE_NEAR(20 * log10(amplitude_of(50, LEFT, 4800, 24000) / 0.25), 0, 0.01);
    REQUIRE_NEAR(20 * log10(amplitude_of(500, LEFT, 4800, 24000) / 0.25), -3, 0.3);
    REQUIRE_NEAR(20 * log10(amplitude_of(4000, RIGHT, 4800, 24000) / 0.25), -36, 0.6);
}

static void play_in_a_room(void)
{
    SOUND(.sound = burst, .bus = guns, .gain = 0.5f);
    REQUIRE_OK(lum_bus_set_reverb(engine, guns, 1));
    REQUIRE_OK(lum_audio_set_room(engine, round_number ? 0.5f : 2, 0));
    REQUIRE_OK(lum_bus_set_muted(engine, LUM_BUS_EFFECTS, round_number == 2));
}

TEST_EACH(reverb_dies_away_in_the_time_that_is_set_and_is_muted_with_its_bus, 3)
{
    prepare(round_number = _i);
    LISTEN(120, .declare = declare, .start = play_in_a_room);
    if (_i == 2) {
        REQUIRE_NEAR(peak_of(LEFT, 0, heard_count), 0, 0);
        return;
    }
    const double early = rms_of(LEFT, 9600, 14400), late = rms_of(LEFT, 24000, 28800);
    REQUIRE(early > 0.002 && heard[10000][LEFT] != heard[10000][RIGHT]);
    REQUIRE_NEAR(0.3 * 60 / (20 * log10(early / late)), _i ? 0.5 : 2, _i ? 0.05 : 0.2);
    REQUIRE_EQUAL(peak_of(LEFT, heard_count - 100, heard_count) == 0, _i == 1);
}

static void play_too_loud(void)
{
    SOUND(.sound = steady, .flags = LUM_VOICE_LOOPING, .pan = 1, .gain = 0.2f);
    SOUND(.sound = low, .gain = 16, .pan = -1, .delay = 0.1);
    SOUND(.sound = burst, .gain = 16, .pan = -1, .delay = 1.2);
}

TEST(limiter_holds_full_scale_without_distortion_and_then_lets_go)
{
    prepare(1);
    LISTEN(150, .declare = declare, .start = play_too_loud);
    REQUIRE(peak_of(LEFT, 0, heard_count) <= 1);
    REQUIRE_NEAR(amplitude_of(50, LEFT, 9600, 48000), 1, 0.01);
    REQUIRE_BELOW(impurity_of(50, LEFT, 9600, 48000), -60);
    REQUIRE(heard[4000][RIGHT] == 0.1f && heard[heard_count - 1][RIGHT] == 0.1f);
    REQUIRE_BELOW(steepest_of(RIGHT, 0, heard_count), 0.001);
}

static void swap_and_spoil(const lum_audio_block *block)
{
    size_t *frames = block->data;
    REQUIRE(block->rate == RATE && block->size == sizeof *block);
    for (size_t i = 0; i < block->frame_count; i++, ++*frames) {
        block->right[i] = block->left[i] + 0.125f;
        block->left[i] = *frames >= 100 ? 0.25f : *frames % 2 ? NAN : INFINITY;
    }
}

static void declare_hook(void)
{
    static size_t frames;
    declare();
    REQUIRE_EQUAL(lum_bus_add(engine, LUM_BUS(.name = "music", .process = swap_and_spoil, .data = &frames)).id,
                  LUM_BUS_MUSIC.id);
    REQUIRE_OK(lum_bus_set_low_pass(engine, LUM_BUS_MASTER, 5000));
}

static void play_music_later(void)
{
    SOUND(.sound = steady, .bus = LUM_BUS_MUSIC, .pan = -1, .delay = 1);
}

TEST(hook_hears_its_bus_runs_in_silence_too_and_cannot_send_nan_on)
{
    prepare(1);
    LISTEN(65, .declare = declare_hook, .start = play_music_later);
    REQUIRE_NEAR(peak_of(LEFT, 0, 100), 0, 0);
    REQUIRE_NEAR(heard[1000][LEFT], 0.25, 1e-5);
    REQUIRE_NEAR(heard[1000][RIGHT], 0.125, 1e-5);
    REQUIRE_NEAR(heard[RATE + 1000][RIGHT], 0.625, 1e-5);
}

static void declare_wrong_buses(void)
{
    declare();
    REQUIRE(!lum_bus_add(engine, LUM_BUS(.name = "weapons", .parent = guns)).id);
    REQUIRE_CONTAINS(lum_error_message(), "bus \"weapons\" cannot feed \"guns\"");
    REQUIRE(!lum_bus_add(engine, LUM_BUS(.name = "master", .parent = LUM_BUS_MASTER)).id);
    REQUIRE(!lum_bus_add(engine, LUM_BUS(.name = "")).id);
    REQUIRE(!lum_bus_add(engine, LUM_BUS(.name = "stray", .parent = { 99 })).id);
    for (int count = 6; count <= 32; count++) {
        char name[16];
        snprintf(name, sizeof name, "%d", count);
        const lum_bus next = lum_bus_add(engine, LUM_BUS(.name = name, .parent = guns));
        REQUIRE_EQUAL(next.id != 0, count < 32);
        guns = next.id ? next : guns;
    }
    REQUIRE_CONTAINS(lum_error_message(), "the limit is 32 buses");
}

static void play_on_the_last_bus(void)
{
    REQUIRE(!lum_bus_add(engine, LUM_BUS(.name = "late")).id);
    REQUIRE_CONTAINS(lum_error_message(), "declare");
    SOUND(.sound = steady, .bus = guns);
}

TEST(graph_has_no_cycle_and_32_buses_at_most)
{
    prepare(1);
    LISTEN(1, .declare = declare_wrong_buses, .start = play_on_the_last_bus);
    REQUIRE_NEAR(heard[0][LEFT], 0.5, 0);
}

static void play_a_crowd(void)
{
    lum_audio_statistics statistics = { .size = sizeof statistics };
    REQUIRE_FAILURE(lum_audio_get_statistics(engine, &statistics), LUM_ERROR_WRONG_PLACE, "the simulation");
    SOUND(.sound = high, .bus = guns, .flags = LUM_VOICE_LOOPING);
    for (int i = 0; i < 299; i++)
        SOUND(.sound = steady, .bus = LUM_BUS_VOICE, .gain = 1e-6f, .flags = LUM_VOICE_LOOPING);
    REQUIRE_OK(lum_bus_set_gain(engine, weapons, 0.5f));
}

static void try_a_meter(lum_batch *batch)
{
    (void)batch;
    REQUIRE_FAILURE(lum_bus_get_meter(engine, guns, &(lum_bus_meter){ .size = sizeof(lum_bus_meter) }),
                    LUM_ERROR_WRONG_PLACE, "lum_bus_get_meter");
}

static void read_meters(void)
{
    WAIT_TICKS(120);
    const struct {
        lum_bus bus;
        float peak;
    } expected[] = { { guns, 0.5f }, { weapons, 0.25f }, { LUM_BUS_MASTER, 0.25f }, { LUM_BUS_MUSIC, 0 } };
    for (size_t i = 0; i < LUM_COUNT_OF(expected); i++) {
        lum_bus_meter meter = { .size = sizeof meter };
        REQUIRE_OK(lum_bus_get_meter(engine, expected[i].bus, &meter));
        REQUIRE_NEAR(meter.peak, expected[i].peak, 0.001);
        REQUIRE_NEAR(meter.rms, expected[i].peak * M_SQRT1_2, 0.002);
    }
    lum_audio_statistics statistics = { .size = sizeof statistics };
    REQUIRE_OK(lum_audio_get_statistics(engine, &statistics));
    REQUIRE(statistics.is_playing && statistics.load > 0 && statistics.rate == RATE && statistics.frames == 2 * RATE);
    REQUIRE(statistics.voices == 256 && statistics.silenced_voices == 44 && !statistics.underruns);
    tell("read");
}

TEST(meters_and_statistics_are_for_all_but_the_simulation)
{
    prepare(1);
    LISTEN(200, .declare = declare, .start = play_a_crowd, .tick = try_a_meter, .story = read_meters);
    REQUIRE_TEXT(story, "read");
}
