/* The music and the effects of islands, as WAV files of plucked notes. It needs a little-endian processor. */
#include "art.h"

#include <lumina/math.h>
#include <lumina/random.h>

#include <stdio.h>

enum {
    RATE = 48000,
    BAR_SECONDS = 2,
    BAR_COUNT = 16,
};

typedef struct note {
    float start, seconds;
    float pitch, slide; /* in semitones: from middle C, and over its length */
    float gain, pan;
    float bright; /* how much it has of overtones */
    float noise;
} note;

static float samples[RATE * BAR_SECONDS * BAR_COUNT][2];
static size_t frame_count;

static void begin(float seconds)
{
    frame_count = (size_t)(seconds * RATE);
}

/* What rings past the end comes round to the beginning, so that the file can loop. */
static void play(note played)
{
    lum_random random = { 1 };
    const size_t first = (size_t)(played.start * RATE), count = (size_t)(played.seconds * RATE);
    float phase = 0;
    for (size_t i = 0; i < count; i++) {
        const float share = (float)i / (float)count, left = 1 - share;
        phase = fmodf(phase + 2 * LUM_PI * 261.63f * lum_exp2((played.pitch + played.slide * share) / 12) / RATE,
                      2 * LUM_PI);
        const float tone = lum_sin(phase + played.bright * left * lum_sin(2 * phase));
        const float wave = tone + played.noise * (lum_random_between(&random, -1, 1) - tone);
        const float value = played.gain * wave * lum_min((float)i / 200, 1) * left * left * left;
        float *frame = samples[(first + i) % frame_count];
        frame[0] += value * (1 - played.pan);
        frame[1] += value * (1 + played.pan);
    }
}

static int finish(uint32_t channels)
{
    const uint32_t frame_size = 2 * channels, size = (uint32_t)frame_count * frame_size;
    fputs("RIFF", stdout);
    fwrite(&(uint32_t){ 36 + size }, 4, 1, stdout);
    fputs("WAVEfmt ", stdout);
    fwrite((uint32_t[]){ 16, 1 | channels << 16, RATE, RATE * frame_size, frame_size | 16 << 16 }, 4, 5, stdout);
    fputs("data", stdout);
    fwrite(&size, 4, 1, stdout);
    for (size_t i = 0; i < frame_count; i++) {
        const int16_t frame[] = { (int16_t)(lum_tanh(samples[i][0]) * 32767),
                                  (int16_t)(lum_tanh(samples[i][1]) * 32767) };
        fwrite(frame, frame_size, 1, stdout);
    }
    return fclose(stdout) != 0;
}

/* A bass, a broken chord and a shaker, under a tune that wanders over the pentatonic scale and comes twice. */
int make_music(void)
{
    static const float chords[4][3] = { { 0, 4, 7 }, { -3, 0, 4 }, { -7, -3, 0 }, { -5, -1, 2 } };
    static const float scale[] = { 7, 9, 12, 14, 16, 19, 21, 24 };
    lum_random random = { 0 };
    uint32_t degree = 0;
    begin(BAR_SECONDS * BAR_COUNT);
    for (int step = 0; step < 8 * BAR_COUNT; step++) {
        const float *chord = chords[step / 8 % 4], start = (float)step * BAR_SECONDS / 8;
        if (step % 32 == 0) {
            random.state = step / 32 % 2 ? 7 + (uint64_t)step : 3;
            degree = 2;
        }
        if (step % 4 == 0 || step % 8 == 7)
            play((note){ start, 0.9f, chord[0] - 12, .gain = 0.25f, .bright = 0.6f });
        play((note){ start, 0.6f, chord[step % 8 % 3], .gain = 0.1f, .pan = -0.5f, .bright = 1 });
        play((note){ start, 0.07f, .gain = step % 2 ? 0.05f : 0.025f, .pan = 0.6f, .noise = 1 });
        if (step % 32 < 29 && (step % 4 == 0 || lum_random_float(&random) < 0.5f)) {
            degree = degree == 0 || (degree < 7 && lum_random_index(&random, 2)) ? degree + 1 : degree - 1;
            play((note){ start, 1.1f, scale[degree], .gain = 0.16f, .pan = 0.25f, .bright = 0.5f });
        }
    }
    return finish(2);
}

int make_step(void)
{
    begin(0.08f);
    play((note){ 0, 0.08f, -14, -8, .gain = 0.25f, .noise = 0.3f });
    return finish(1);
}

int make_jump(void)
{
    begin(0.3f);
    play((note){ 0, 0.3f, 0, 22, .gain = 0.4f, .bright = 0.8f });
    return finish(1);
}

int make_chime(void)
{
    begin(0.6f);
    play((note){ 0, 0.2f, 19, .gain = 0.3f, .bright = 1 });
    play((note){ 0.08f, 0.5f, 24, .gain = 0.35f, .bright = 1 });
    return finish(1);
}

int make_thud(void)
{
    begin(0.4f);
    play((note){ 0, 0.4f, -3, -30, .gain = 0.8f, .bright = 2, .noise = 0.2f });
    return finish(1);
}

int make_alarm(void)
{
    begin(0.4f);
    play((note){ 0, 0.2f, 2, 4, .gain = 0.5f, .bright = 3 });
    play((note){ 0.13f, 0.25f, 8, 4, .gain = 0.5f, .bright = 3 });
    return finish(1);
}

int make_hum(void)
{
    begin(1);
    for (int i = 0; i < 8; i++)
        play((note){ (float)i / 8, 0.4f, i % 2 ? -17 : -24, .gain = 0.3f, .bright = 2 });
    return finish(1);
}

int make_fanfare(void)
{
    static const float pitches[] = { 0, 4, 7, 12, 7, 12, 16 };
    begin(2);
    for (int i = 0; i < 7; i++)
        play((note){ 0.12f * (float)i, 1.2f, pitches[i], .gain = 0.25f, .bright = 1.5f });
    return finish(1);
}
