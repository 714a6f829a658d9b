/* Long files, and sounds that go away while they play. */
#include "asset/decode.h"
#include "audio/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LENGTH = LUM_LONG_SOUND / 2 + 1234 /* in stereo */
};

static float *source;
static lum_asset music;
static lum_entity voice;

static void write_music(int round)
{
    prepare(round);
    source = make_noise(2 * LENGTH);
    write_wav("root/music.wav", source, RATE, 2, LENGTH);
}

static void require_source(size_t from, size_t to, size_t source_frame)
{
    REQUIRE(to <= heard_count);
    for (size_t i = from; i < to; i++)
        for (int side = 0; side < 2; side++)
            REQUIRE_NEAR(heard[i][side], source[(source_frame + i - from) % LENGTH * 2 + side], 0);
}

static void loop_from_near_the_end(void)
{
    const lum_sound_data *sound = lum_asset_sound(engine, music = loaded("music.wav"));
    REQUIRE(!sound->samples && sound->frame_count == LENGTH);
    voice = SOUND(.sound = music, .bus = LUM_BUS_MUSIC, .offset = 21, .flags = LUM_VOICE_LOOPING);
}

static void seek_and_end(lum_batch *batch)
{
    if (batch->tick == 15) {
        REQUIRE_OK(lum_voice_seek(engine, voice, 20));
        REQUIRE_OK(lum_voice_set_looping(engine, voice, false));
    }
}

TEST_EACH(long_file_streams_to_the_sample_through_a_loop_and_a_seek, ASSET_ROUNDS)
{
    write_music(_i);
    LISTEN(18, .start = loop_from_near_the_end, .tick = seek_and_end, .options = "--tick-rate 2");
    require_source(1000, 7 * RATE - 200, 21 * RATE + 1000);
    const size_t end = 7 * RATE + LENGTH - 20 * RATE;
    require_source(7 * RATE + 1000, end, 20 * RATE + 1000);
    REQUIRE_NEAR(peak_of(LEFT, end, heard_count), 0, 0);
}

/* Each pair of seeks goes back, and then a little ahead. The last is in the file's last page. */
TEST_EACH(seek_in_a_compressed_file_is_exact, 2)
{
    enum {
        FRAMES = 20 * 48000,
        COUNT = 256
    };
    static char contents[4 << 20];
    static float whole[2 * FRAMES], part[2 * COUNT];
    needs_drivers("sndfile");
    prepare(1);
    output_of(_i ? "sox -R -n -r 48000 -c 2 -b 16 -t flac sweep synth 20 sine 200-3000 vol 0.5"
                 : "sox -R -n -r 48000 -c 2 -t ogg sweep synth 20 sine 200-3000 vol 0.5");
    FILE *file = fopen("sweep", "r");
    const lum_bytes bytes = { contents, fread(contents, 1, sizeof contents, file) };
    fclose(file);
    const lum_sound_source sweep = lum_sound_source_in_memory(&bytes);
    lum_sound_reader *reader = lum_sound_reader_open(&sweep);
    size_t done;
    REQUIRE_OK(lum_sound_reader_read(reader, whole, FRAMES, &done));
    for (size_t i = 0; i <= 24; i++) {
        const size_t frame = i == 24 ? FRAMES - 1000 : (11 - i / 2) * 70001 + i % 2 * 30000;
        REQUIRE_OK(lum_sound_reader_seek(reader, frame));
        REQUIRE_OK(lum_sound_reader_read(reader, part, COUNT, &done));
        for (size_t k = 0; k < 2 * COUNT; k++)
            REQUIRE_NEAR(part[k], whole[2 * frame + k], 0);
    }
    lum_sound_reader_close(reader);
}

static void play_all(void)
{
    voice = SOUND(.sound = music = loaded("music.wav"));
}

static void spoil_the_file(lum_batch *batch)
{
    if (batch->tick == 2)
        REQUIRE(truncate("root/music.wav", 8 * 8 * RATE) == 0);
    if (batch->tick == 12)
        SOUND(.sound = music);
    if (!lum_entity_alive(batch->world, voice) && !*story)
        tell("%d", (int)batch->tick);
}

TEST(file_that_is_cut_short_goes_silent_with_an_error_and_the_simulation_never_knows)
{
    write_music(1);
    LISTEN(24, .start = play_all, .tick = spoil_the_file, .options = "--tick-rate 1");
    require_source(0, 7 * RATE, 0);
    REQUIRE_NEAR(peak_of(LEFT, 8 * RATE, heard_count), 0, 0);
    REQUIRE_EQUAL(count_of(captured(), "cannot go on playing \"music.wav\""), 2);
    REQUIRE_TEXT(story, "23");
}

static void play_many(void)
{
    music = loaded("music.wav");
    for (int i = 0; i < 40; i++)
        SOUND(.sound = music, .gain = 1 / 64.0f);
}

TEST(only_32_streams_are_heard_at_once)
{
    write_music(1);
    LISTEN(1, .start = play_many);
    REQUIRE_NEAR(heard[100][LEFT], source[200] / 2, 1e-5);
}

/* The file changes under one voice, and another is stopped as its sound loads, which is then collected. */
static void drop_sounds(void)
{
    float *quiet = make_tone(0, RATE, 100);
    for (int i = 0; i < 100; i++)
        quiet[i] = 0.125f;
    WAIT_TICKS(5);
    write_wav("next.wav", quiet, RATE, 1, 100);
    free(quiet);
    REQUIRE(rename("next.wav", "root/short.wav") == 0);
    const lum_asset changing = lum_asset_load(engine, "short.wav");
    FRAMES_UNTIL(lum_asset_sound(engine, changing)->frame_count == 100);
    WAIT_TICKS(200);
}

static void start_and_stop(lum_batch *batch)
{
    if (batch->tick == 1)
        SOUND(.sound = lum_asset_load(engine, "short.wav"), .flags = LUM_VOICE_LOOPING);
    if (batch->tick <= 12 && batch->tick % 3 == 1)
        voice = SOUND(.sound = music = lum_asset_load(engine, "music.wav"), .pan = 1);
    if (batch->tick == 1 || batch->tick % 3 == 0)
        REQUIRE_OK(lum_entity_destroy(batch->world, voice));
    size_t count;
    const lum_asset_changed *changes = lum_batch_events(batch, LUM_ASSET_CHANGED, &count);
    for (size_t i = 0; i < count; i++)
        if (changes[i].state == LUM_ASSET_LOADING)
            tell("%s is gone", lum_asset_name(engine, changes[i].asset));
}

TEST_EACH(sound_may_be_dropped_or_reloaded_while_it_loads_or_plays, WORKER_ROUNDS)
{
    write_music(_i);
    float *loud = make_tone(0, RATE, 1000);
    write_wav("root/short.wav", loud, RATE, 1, 1000);
    free(loud);
    LISTEN(100000, .tick = start_and_stop, .story = drop_sounds, .options = "--watch");
    REQUIRE(heard[2 * TICK][LEFT] == 0.5f && heard[heard_count - 1][LEFT] == 0.125f);
    REQUIRE_TEXT(story, "music.wav is gone");
}
