#include "audio/fixture.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    HEADER_SIZE = 58
};

float (*heard)[2];
size_t heard_count;

void listen_to(script steps, int ticks)
{
    char options[256];
    snprintf(options, sizeof options, "--fast --audio-out out.wav --ticks %d %s", ticks,
             steps.options ? steps.options : "");
    steps.options = options;
    REQUIRE_EQUAL(play(&steps), 0);
    read_what_was_heard();
}

void read_what_was_heard(void)
{
    FILE *file = fopen("out.wav", "r");
    REQUIRE(file && fseek(file, 0, SEEK_END) == 0);
    heard_count = (ftell(file) - HEADER_SIZE) / sizeof *heard;
    free(heard);
    heard = malloc(heard_count * sizeof *heard);
    REQUIRE(fseek(file, HEADER_SIZE, SEEK_SET) == 0 && fread(heard, sizeof *heard, heard_count, file) == heard_count);
    fclose(file);
}

float *make_tone(double hertz, uint32_t rate, size_t frame_count)
{
    float *samples = malloc(frame_count * sizeof *samples);
    for (size_t i = 0; i < frame_count; i++)
        samples[i] = hertz > 0 ? 0.5 * sin(2 * M_PI * hertz * i / rate) : 0.5;
    return samples;
}

float *make_noise(size_t count)
{
    float *samples = malloc(count * sizeof *samples);
    uint32_t state = 1;
    for (size_t i = 0; i < count; i++)
        samples[i] = (int32_t)(state = state * 1664525 + 1013904223) * 0x1p-31f;
    return samples;
}

lum_asset add_sound(const char *name, float *samples, uint32_t rate, uint32_t channel_count, size_t frame_count)
{
    const lum_asset sound = lum_asset_create(
        engine, LUM_ASSET(.name = name, .sound = LUM_SOUND_DATA(rate, channel_count, frame_count, samples)));
    REQUIRE(sound.id);
    free(samples);
    return sound;
}

lum_asset add_tone(const char *name, double hertz, uint32_t rate, double seconds)
{
    const size_t count = lround(seconds * rate);
    return add_sound(name, make_tone(hertz, rate, count), rate, 1, count);
}

void write_wav(const char *path, const float *samples, uint32_t rate, uint32_t channel_count, size_t frame_count)
{
    needs_drivers("sndfile");
    const uint32_t frame = channel_count * sizeof(float), size = frame_count * frame;
    uint32_t header[] = {
        0, 36 + size, 0, 0, 16, 3 | channel_count << 16, rate, rate * frame, frame | 32 << 16, 0, size
    };
    memcpy(&header[0], "RIFF", 4);
    memcpy(&header[2], "WAVEfmt ", 8);
    memcpy(&header[9], "data", 4);
    FILE *file = fopen(path, "w");
    REQUIRE(file && fwrite(header, sizeof header, 1, file) == 1 && fwrite(samples, size, 1, file) == 1);
    fclose(file);
}

lum_entity play_sound(const lum_play_desc *desc)
{
    const lum_entity voice = lum_sound_play(engine, desc);
    REQUIRE_OK(voice.id ? LUM_OK : lum_error_status());
    return voice;
}

static void correlate(double hertz, int side, size_t from, size_t to, double *sine, double *cosine)
{
    REQUIRE(from < to && to <= heard_count);
    *sine = *cosine = 0;
    for (size_t i = from; i < to; i++) {
        *sine += 2 * heard[i][side] * sin(2 * M_PI * hertz * i / RATE) / (to - from);
        *cosine += 2 * heard[i][side] * cos(2 * M_PI * hertz * i / RATE) / (to - from);
    }
}

double amplitude_of(double hertz, int side, size_t from, size_t to)
{
    double sine, cosine;
    correlate(hertz, side, from, to, &sine, &cosine);
    return hypot(sine, cosine);
}

double impurity_of(double hertz, int side, size_t from, size_t to)
{
    double sine = 0, cosine = 0, energy = 0;
    if (hertz < RATE / 2.0)
        correlate(hertz, side, from, to, &sine, &cosine);
    for (size_t i = from; i < to; i++) {
        const double angle = 2 * M_PI * hertz * i / RATE,
                     rest = heard[i][side] - sine * sin(angle) - cosine * cos(angle);
        energy += rest * rest;
    }
    return 10 * log10(energy / (to - from) / 0.125 + 1e-30);
}

/* With NaN in the sound these give NaN, which no comparison accepts. */
static double greater(double most, double value)
{
    return value > most || isnan(value) ? value : most;
}

double peak_of(int side, size_t from, size_t to)
{
    REQUIRE(from < to && to <= heard_count);
    double peak = 0;
    for (size_t i = from; i < to; i++)
        peak = greater(peak, fabsf(heard[i][side]));
    return peak;
}

double rms_of(int side, size_t from, size_t to)
{
    REQUIRE(from < to && to <= heard_count);
    double energy = 0;
    for (size_t i = from; i < to; i++)
        energy += (double)heard[i][side] * heard[i][side];
    return sqrt(energy / (to - from));
}

double steepest_of(int side, size_t from, size_t to)
{
    REQUIRE(from < to && to <= heard_count);
    double steepest = 0;
    for (size_t i = from + 1; i < to; i++)
        steepest = greater(steepest, fabsf(heard[i][side] - heard[i - 1][side]));
    return steepest;
}

double pitch_of(int side, size_t from, size_t to)
{
    REQUIRE(from < to && to <= heard_count);
    double first = 0, last = 0;
    int cycles = -1;
    for (size_t i = from + 1; i < to; i++) {
        if (heard[i - 1][side] >= 0 || heard[i][side] < 0)
            continue;
        last = i - heard[i][side] / (double)(heard[i][side] - heard[i - 1][side]);
        first = ++cycles ? first : last;
    }
    return cycles > 0 ? cycles * RATE / (last - first) : 0;
}
