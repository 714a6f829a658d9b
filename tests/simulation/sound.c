/* What is heard when ticks are run again. */
#include "simulation/fixture.h"

#include <stdio.h>

enum {
    TICKS = 40,
    DEPTH = 6,
};

static lum_asset TONE;
static bool is_wrong;        /* this run of the tick is of a timeline that will be taken back */
static bool wrong_one_plays; /* rather than spawning more */

EACH_TICK(play_tones)
{
    if (is_wrong && !wrong_one_plays)
        LUM_SPAWN(batch->world, { LUM_PERSISTENT, NULL });
    if (wrong_one_plays ? is_wrong && batch->tick == 3 : batch->tick % 10 == 3)
        REQUIRE(lum_sound_play(engine, LUM_PLAY(.sound = TONE)).id);
    return LUM_OK;
}

static lum_status declare(lum_engine *own)
{
    TONE = add_tone("tone", wrong_one_plays ? 10 : 0.2);
    return declare_play_tones(own);
}

/* With `mispredicts`, every tick is first run and heard in a wrong timeline, which is mended every few ticks. */
static void play(const char *file, bool mispredicts)
{
    start_module(MODULE(.declare = declare), "--workers 1 --no-pin --audio-out %s", file);
    lum_checkpoint *confirmed = checkpoint();
    for (int tick = 1; tick <= TICKS; tick++) {
        is_wrong = mispredicts && tick % DEPTH;
        if (mispredicts && !is_wrong) {
            rewind_to(confirmed);
            for (int i = 1; i < DEPTH; i++)
                step();
        }
        step();
        present();
        if (!is_wrong) {
            confirm();
            lum_checkpoint_destroy(confirmed);
            confirmed = checkpoint();
        }
    }
    lum_checkpoint_destroy(confirmed);
    REQUIRE_EQUAL(lum_engine_stop(engine), 0);
    lum_engine_destroy(engine);
}

static float peak_of(const char *path, int first_tick, int end_tick)
{
    float peak = 0, frame[2];
    FILE *file = fopen(path, "r");
    REQUIRE(file && fseek(file, 58 + first_tick * 800L * sizeof frame, SEEK_SET) == 0);
    for (int i = first_tick * 800; i < end_tick * 800; i++) {
        REQUIRE(fread(frame, sizeof frame, 1, file) == 1);
        peak = fmaxf(peak, fabsf(frame[0]));
    }
    fclose(file);
    return peak;
}

TEST(rewinds_that_renumber_the_voices_change_no_sample)
{
    enter_scratch_directory();
    play("straight.wav", false);
    play("rewound.wav", true);
    REQUIRE(peak_of("straight.wav", 4, 8) > 0.2f);
    output_of("cmp straight.wav rewound.wav");
}

TEST(mispredicted_voice_is_heard_at_once_and_then_fades)
{
    enter_scratch_directory();
    wrong_one_plays = true;
    play("out.wav", true);
    REQUIRE(peak_of("out.wav", 3, 5) > 0.2f);
    REQUIRE(peak_of("out.wav", DEPTH + 2, TICKS - 1) == 0);
}
