/* The mixer and the voice sync, with the test in the place of the device. */
#include "audio/fixture.h"
#include "audio/voice_sync.h"

#include <stdlib.h>

static lum_mixer *mixer;

static void tell_mixer(lum_mixer_command command)
{
    REQUIRE(lum_mixer_send(mixer, &command));
    lum_mixer_flush(mixer);
}

static void begin(lum_mixer *fresh, lum_mixer_bus_settings master)
{
    mixer = fresh;
    tell_mixer((lum_mixer_command){ .verb = LUM_MIXER_SET_BUS, .bus = master });
    free(heard);
    heard = calloc(4 * RATE, sizeof *heard);
    heard_count = 0;
}

static const lum_voice_controls plain = {
    .gain = 1, .target_gain = 1, .left = 1, .right = 1, .pitch = 1, .looping = true
};

static void start(lum_source_clip clip, bool band_limited, double time)
{
    tell_mixer((lum_mixer_command){
        .verb = LUM_MIXER_START,
        .start = { .clip = clip, .controls = plain, .time = time, .band_limited = band_limited } });
}

static void render(size_t count, uint32_t rate)
{
    lum_mixer_render(mixer, heard[heard_count], count, rate);
    heard_count += count;
}

static lum_audio_statistics statistics(void)
{
    lum_audio_statistics now;
    lum_mixer_read_statistics(mixer, &now);
    return now;
}

TEST_EACH(output_is_the_same_when_the_block_size_changes_in_mid_tone, 2)
{
    static const size_t sizes[] = { 104, 128, 8192, 1, 104, 333, 8192, 128 };
    float *tone = make_tone(441, 44100, 1000), (*fixed)[2] = NULL;
    for (int changing = 0; changing < 2; changing++) {
        begin(lum_mixer_create(), (lum_mixer_bus_settings){ .gain = 3, .cutoff = 900, .send = 0.5f });
        start((lum_source_clip){ .samples = tone, .length = 1000, .rate = 44100, .channel_count = 1 }, _i, 0.01);
        for (size_t i = 0; heard_count < RATE; i++)
            render(changing ? sizes[i % LUM_COUNT_OF(sizes)] : 256, RATE);
        free(mixer);
        if (!changing) {
            fixed = heard;
            heard = NULL;
        }
    }
    REQUIRE(peak_of(LEFT, 0, RATE) > 0.9);
    REQUIRE(memcmp(heard[0], fixed[0], RATE * sizeof *heard) == 0); /* NOLINT(bugprone-suspicious-memory-comparison) */
    free(fixed);
    free(tone);
}

TEST(pitch_is_kept_when_the_device_changes_its_rate)
{
    float *tone = make_tone(1000, RATE, 480);
    begin(lum_mixer_create(), (lum_mixer_bus_settings){ .gain = 1 });
    start((lum_source_clip){ .samples = tone, .length = 480, .rate = RATE, .channel_count = 1 }, false, -1);
    render(9600, RATE);
    render(9600, 2 * RATE);
    REQUIRE_NEAR(pitch_of(LEFT, 1000, 9600), 1000, 0.01);
    REQUIRE_NEAR(pitch_of(LEFT, 10600, 19200), 500, 0.01);
    free(mixer);
    free(tone);
}

/* Those past 24 kHz must vanish, and not fold back. */
static const struct {
    uint32_t rate;
    double hertz;
} tones[] = { { 44100, 1000 },  { 44100, 10000 }, { 44100, 17500 }, { 44100, 21000 },  { 8000, 3000 },
              { 22050, 8000 },  { 47999, 15000 }, { 48001, 15000 }, { 96000, 19000 },  { 88200, 1000 },
              { 96000, 24500 }, { 96000, 40000 }, { 50000, 24900 }, { 192000, 77000 }, { 705600, 5000 } };

TEST_EACH(band_limited_resampler_keeps_distortion_and_aliases_80_db_down, LUM_COUNT_OF(tones))
{
    const double hertz = tones[_i].hertz;
    const uint32_t rate = tones[_i].rate;
    float *tone = make_tone(hertz, rate, rate / 4);
    begin(lum_mixer_create(), (lum_mixer_bus_settings){ .gain = 1 });
    start((lum_source_clip){ .samples = tone, .length = rate / 4, .rate = rate, .channel_count = 1 }, true, -1);
    render(5800, RATE);
    REQUIRE_BELOW(impurity_of(hertz, LEFT, 1000, 5800), -80);
    if (hertz < 0.4 * LUM_MIN(rate, RATE))
        REQUIRE_NEAR(amplitude_of(hertz, LEFT, 1000, 5800), 0.5, 0.001);
    free(mixer);
    free(tone);
}

TEST(linear_resampler_is_what_that_measure_finds_wanting)
{
    float *tone = make_tone(10000, 44100, 44100);
    begin(lum_mixer_create(), (lum_mixer_bus_settings){ .gain = 1 });
    start((lum_source_clip){ .samples = tone, .length = 44100, .rate = 44100, .channel_count = 1 }, false, -1);
    render(5800, RATE);
    REQUIRE_NEAR(impurity_of(10000, LEFT, 1000, 5800), -22, 3);
    free(mixer);
    free(tone);
}

static volatile float tiny = 1e-30f, halved;

static void make_a_denormal(const lum_audio_block *block)
{
    (void)block;
    halved = tiny * 1e-10f;
}

TEST(denormals_are_flushed_in_the_mixer_and_nowhere_else)
{
    begin(lum_mixer_create(), (lum_mixer_bus_settings){ .gain = 1, .process = make_a_denormal });
    halved = 1;
    render(1, RATE);
    REQUIRE(halved == 0);
    make_a_denormal(NULL);
    REQUIRE(halved > 0);
    free(mixer);
}

TEST(starved_stream_fades_out_waits_and_goes_on_where_it_was)
{
    float *ring = make_tone(0, RATE, 8192);
    lum_feed feed = { .planes = { ring, ring }, .capacity = 8192, .head = 3000 };
    begin(lum_mixer_create(), (lum_mixer_bus_settings){ .gain = 1 });
    start((lum_source_clip){ .feed = &feed, .length = 6000, .rate = RATE, .channel_count = 1 }, false, -1);
    render(10000, RATE);
    REQUIRE(heard[2000][LEFT] == 0.5f && peak_of(LEFT, 3200, 10000) == 0);
    REQUIRE_EQUAL(statistics().stream_underruns, 1);

    feed.head = 8000;
    render(10000, RATE);
    REQUIRE(heard[14000][LEFT] == 0.5f && peak_of(LEFT, 16000, 20000) == 0);
    REQUIRE_BELOW(steepest_of(LEFT, 200, 20000), 0.005);

    uint32_t player;
    REQUIRE(!lum_mixer_reap(mixer, &player));
    feed.broken = true;
    render(256, RATE);
    REQUIRE(lum_mixer_reap(mixer, &player));
    free(mixer);
    free(ring);
}

static const float click[] = { 0.5f };
static const lum_sound_data click_data = { sizeof click_data, RATE, 1, 1, click, 0 };

static size_t next_sound(size_t from)
{
    while (from < heard_count && heard[from][LEFT] == 0)
        from++;
    return from;
}

/* The ticks reach the mixer unevenly, as the blocks of a device fall. */
TEST(delayed_voices_keep_their_distance_to_the_sample_on_a_device)
{
    lum_asset_version version = { .sound = &click_data };
    lum_voice_sync *voice_sync = lum_voice_sync_create(NULL);
    begin(lum_voice_sync_mixer(voice_sync), (lum_mixer_bus_settings){ .gain = 1 });
    render(12345, RATE);
    for (int tick = 0; tick < 60; tick++) {
        const double time = 100 + tick / 60.0;
        lum_voice_request voice_request = {
            .voice = { tick + 1 }, .version = &version, .controls = plain, .is_last = true
        };
        voice_request.controls.looping = false;
        voice_request.delay = 0.1 + tick / (double)RATE;
        lum_voice_sync_follow(voice_sync, &voice_request, tick % 10 == 0, time, false);
        tell_mixer((lum_mixer_command){ .verb = LUM_MIXER_SET_TIME, .time = time });
        while (heard_count < 12345 + (size_t)(tick + 1) * TICK)
            render(1024, RATE);
    }
    render(RATE / 2, RATE);
    size_t last = next_sound(0);
    for (int i = 1; i < 6; i++, last = next_sound(last + 1))
        REQUIRE_EQUAL(next_sound(last + 1) - last, 10 * TICK + 10);
    lum_voice_sync_tidy(voice_sync);
    REQUIRE_EQUAL(version.pins, 0);
    lum_voice_sync_destroy(voice_sync);
}

TEST(voice_that_is_told_to_loop_as_its_player_ends_gets_another)
{
    lum_asset_version version = { .sound = &click_data };
    lum_voice_sync *voice_sync = lum_voice_sync_create(NULL);
    begin(lum_voice_sync_mixer(voice_sync), (lum_mixer_bus_settings){ .gain = 1 });
    for (int tick = 0; tick < 5; tick++) {
        lum_voice_request voice_request = { .voice = { 1 }, .version = &version, .controls = plain, .next_gain = 1 };
        voice_request.controls.looping = tick > 0;
        lum_voice_sync_follow(voice_sync, &voice_request, 1, 0, false);
        if (tick)
            render(1024, RATE);
        lum_mixer_flush(mixer);
    }
    REQUIRE_NEAR(heard[heard_count - 1][LEFT], 0.5, 0);
    lum_voice_sync_empty(voice_sync);
    lum_voice_sync_destroy(voice_sync);
}

TEST(full_queue_loses_no_stop_and_no_change)
{
    lum_asset_version version = { .sound = &click_data };
    lum_voice_sync *voice_sync = lum_voice_sync_create(NULL);
    begin(lum_voice_sync_mixer(voice_sync), (lum_mixer_bus_settings){ .gain = 1 });
    lum_voice_request voice_requests[100];
    for (int tick = 0; tick < 100; tick++) {
        for (int i = 0; i < 100; i++) {
            voice_requests[i] =
                (lum_voice_request){ .voice = { i + 1 }, .version = &version, .controls = plain, .next_gain = 1 };
            voice_requests[i].controls.left = voice_requests[i].controls.right = (tick + 1) / 10000.0f;
        }
        lum_voice_sync_follow(voice_sync, voice_requests, 100, 0, false);
        lum_mixer_flush(mixer);
        if (!tick)
            render(256, RATE);
    }
    REQUIRE(!lum_mixer_send(mixer, &(lum_mixer_command){ .verb = LUM_MIXER_SET_TIME }));

    /* All but one are stopped while the queue is full, and nothing is asked for again. */
    for (int tick = 0; tick < 3; tick++) {
        lum_voice_sync_follow(voice_sync, voice_requests, 1, 0, false);
        lum_mixer_flush(mixer);
        render(2048, RATE);
    }
    REQUIRE_EQUAL(statistics().voices, 1);
    REQUIRE_EQUAL(version.pins, 1);
    REQUIRE_NEAR(heard[heard_count - 1][LEFT], 0.005, 1e-7);
    lum_voice_sync_empty(voice_sync);
    lum_voice_sync_destroy(voice_sync);
}
