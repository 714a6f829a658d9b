/* Makes sounds, plays them through an engine into a file, and measures the result. */
#pragma once

#include "asset/fixture.h"

enum {
    RATE = 48000,
    TICK = RATE / 60, /* frames */
    LEFT = 0,
    RIGHT = 1,
};

/* What the last LISTEN has made, or what a test has put here. */
extern float (*heard)[2];
extern size_t heard_count;

/* PLAY, with --fast and --audio-out, for so many ticks. */
void listen_to(script steps, int ticks);
#define LISTEN(ticks, ...) listen_to((script){ __VA_ARGS__ }, ticks)

/* From out.wav. */
void read_what_was_heard(void);

/* Interleaved samples, for free(). A tone is a sine of amplitude 0.5; with 0 Hz it is a constant 0.5. */
float *make_tone(double hertz, uint32_t rate, size_t frame_count);
float *make_noise(size_t count);

/* In `declare`. They take the samples over. */
lum_asset add_sound(const char *name, float *samples, uint32_t rate, uint32_t channel_count, size_t frame_count);
lum_asset add_tone(const char *name, double hertz, uint32_t rate, double seconds);

void write_wav(const char *path, const float *samples, uint32_t rate, uint32_t channel_count, size_t frame_count);

/* It must succeed. */
lum_entity play_sound(const lum_play_desc *desc);
#define SOUND(...) play_sound(LUM_PLAY(__VA_ARGS__))

/* These measure one side of `heard`, from one frame to another. The first two need a whole number of cycles. */
double amplitude_of(double hertz, int side, size_t from, size_t to);
double impurity_of(double hertz, int side, size_t from, size_t to); /* all else, in decibels against 0.5 */
double peak_of(int side, size_t from, size_t to);
double rms_of(int side, size_t from, size_t to);
double steepest_of(int side, size_t from, size_t to); /* the greatest step from a frame to the next */
double pitch_of(int side, size_t from, size_t to);

#define REQUIRE_NEAR(actual, expected, tolerance)                              \
    do {                                                                       \
        const double actual_ = (actual), expected_ = (expected);               \
        if (!(fabs(actual_ - expected_) <= (tolerance)))                       \
            ck_abort_msg("%s is %.9g, not %.9g", #actual, actual_, expected_); \
    } while (0)

#define REQUIRE_BELOW(actual, most)                                                     \
    do {                                                                                \
        const double actual_ = (actual);                                                \
        if (!(actual_ < (most)))                                                        \
            ck_abort_msg("%s is %.9g, not below %g", #actual, actual_, (double)(most)); \
    } while (0)
