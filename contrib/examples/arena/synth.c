/* Adds notes up into samples. */
#include "synth.h"

#include <stdlib.h>

enum {
    SAMPLE_RATE = 24000,
};

static const float attack_seconds = 0.003f;

static size_t to_frames(float seconds)
{
    return (size_t)lroundf(seconds * SAMPLE_RATE);
}

static void add_note(float *samples, size_t frame_count, const note *played)
{
    const size_t first = to_frames(played->start), length = to_frames(played->seconds);
    const float glide = lum_exp2(played->slide / 12 / (float)length);
    float step = 440 * lum_exp2(played->pitch / 12) / SAMPLE_RATE, phase = 0, hiss = 0;
    lum_random random = { first };
    for (size_t i = 0; i < length; i++) {
        step *= glide;
        phase += step;
        if (phase >= 1) {
            phase -= 1;
            hiss = lum_random_between(&random, -1, 1);
        }
        const float rest = 1 - (float)i / (float)length;
        const float envelope = lum_min((float)i / SAMPLE_RATE / attack_seconds, 1) * rest * rest;
        const float tone = lum_sin(FULL_TURN * phase + 1.5f * rest * lum_sin(FULL_TURN * phase));
        samples[(first + i) % frame_count] += played->gain * envelope * (tone + (hiss - tone) * played->noise);
    }
}

lum_asset synthesize(lum_engine *engine, const char *name, float seconds, const note *notes, size_t count)
{
    const size_t frame_count = to_frames(seconds);
    float *samples = calloc(frame_count, sizeof *samples);
    for (size_t i = 0; samples && i < count; i++)
        add_note(samples, frame_count, &notes[i]);
    const lum_asset sound = lum_asset_create(
        engine, LUM_ASSET(.name = name, .sound = LUM_SOUND_DATA(.rate = SAMPLE_RATE, .channel_count = 1,
                                                                .frame_count = frame_count, .samples = samples)));
    free(samples);
    return sound;
}
