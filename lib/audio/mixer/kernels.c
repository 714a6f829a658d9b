/* The kernels in plain C, and the filter that the band-limited ones use. */
#include "audio/mixer/kernels.h"

#include <math.h>

static float lerp(float from, float to, float share)
{
    return from + (to - from) * share;
}

static float fraction_of(uint64_t position)
{
    return (float)(uint32_t)position * 0x1p-32f;
}

static void linear(float *out, const float *in, uint32_t fraction, uint64_t step, const lum_sinc *sinc)
{
    (void)sinc;
    uint64_t position = fraction;
    for (int i = 0; i < LUM_QUANTUM; i++, position += step)
        out[i] = lerp(in[position >> 32], in[(position >> 32) + 1], fraction_of(position));
}

static void sinc_up(float *out, const float *in, uint32_t fraction, uint64_t step, const lum_sinc *sinc)
{
    uint64_t position = fraction;
    for (int i = 0; i < LUM_QUANTUM; i++, position += step) {
        const uint64_t phase = (position % LUM_ONE_FRAME) * LUM_SINC_PHASES;
        const float *oldest = in + (position >> 32) - (LUM_SINC_REACH - 1);
        float before = 0, after = 0;
        for (int tap = 0; tap < 2 * LUM_SINC_REACH; tap++) {
            before += oldest[tap] * sinc->taps[phase >> 32][tap];
            after += oldest[tap] * sinc->taps[(phase >> 32) + 1][tap];
        }
        out[i] = lerp(before, after, fraction_of(phase));
    }
}

static void sinc_down(float *out, const float *in, uint32_t fraction, uint64_t step, const lum_sinc *sinc)
{
    const int32_t reach = lum_sinc_reach(step);
    const float scale = (float)LUM_ONE_FRAME / (float)step;
    uint64_t position = fraction;
    for (int i = 0; i < LUM_QUANTUM; i++, position += step) {
        const float *middle = in + (position >> 32);
        float sum = 0;
        for (int32_t tap = 1 - reach; tap <= reach; tap++) {
            const float distance = fabsf((float)tap - fraction_of(position)) * (scale * LUM_SINC_PHASES);
            const int32_t point = (int32_t)distance;
            if (point < LUM_SINC_END)
                sum += middle[tap] * lerp(sinc->curve[point], sinc->curve[point + 1], distance - (float)point);
        }
        out[i] = sum * scale;
    }
}

static void accumulate(float *restrict out, const float *restrict in, float from, float to)
{
    const float slope = (to - from) / LUM_QUANTUM;
    for (int i = 0; i < LUM_QUANTUM; i++)
        out[i] += in[i] * (from + slope * (float)(i + 1));
}

static lum_level tame(float *samples)
{
    lum_level level = { 0, 0 };
    for (int i = 0; i < LUM_QUANTUM; i++) {
        if (!(fabsf(samples[i]) <= LUM_WILDEST_SAMPLE))
            samples[i] = 0;
        level.peak = fabsf(samples[i]) > level.peak ? fabsf(samples[i]) : level.peak;
        level.energy += samples[i] * samples[i];
    }
    return level;
}

const lum_kernels lum_kernels_portable = { linear, sinc_up, sinc_down, accumulate, tame };

/* The modified Bessel function of the first kind and order zero. */
static double bessel(double x)
{
    double sum = 1, term = 1;
    for (int k = 1; term > sum * 1e-12; k++) {
        term *= x * x / (4 * k * k);
        sum += term;
    }
    return sum;
}

/* A sinc under a Kaiser window. In cycles a frame, it is flat to 0.41 and 90 dB down from 0.5 on. */
void lum_sinc_init(lum_sinc *sinc)
{
    const double cutoff = 0.454, beta = 9.1, window_peak = bessel(beta);
    sinc->curve[0] = (float)(2 * cutoff);
    for (int point = 1; point < LUM_SINC_END; point++) {
        const double frames = (double)point / LUM_SINC_PHASES, share = frames / LUM_SINC_REACH;
        const double window = bessel(beta * sqrt(1 - share * share)) / window_peak;
        sinc->curve[point] = (float)(sin(2 * M_PI * cutoff * frames) / (M_PI * frames) * window);
    }
    sinc->curve[LUM_SINC_END] = sinc->curve[LUM_SINC_END + 1] = 0;

    for (int phase = 0; phase <= LUM_SINC_PHASES; phase++) {
        for (int tap = 0; tap < 2 * LUM_SINC_REACH; tap++) {
            const int point = (tap - (LUM_SINC_REACH - 1)) * LUM_SINC_PHASES - phase;
            sinc->taps[phase][tap] = sinc->curve[point < 0 ? -point : point];
        }
    }
}
