/* Filters, fades and meters a bus.
 *
 * The filter is a state-variable one with trapezoidal integrators, which stays quiet while its cutoff moves. */
#include "audio/mixer/bus.h"

#include "base/compiler.h"

#include <math.h>

static const float fader_time = 0.02f, filter_time = 0.05f, meter_time = 0.3f;
static const float inaudible = 1e-9f;

void lum_mixer_bus_set(lum_mixer_bus *strip, const lum_mixer_bus_settings *settings, uint32_t rate, bool at_once)
{
    strip->settings = *settings;
    lum_ramp_aim(&strip->gain, settings->gain, fader_time, rate);
    lum_ramp_aim(&strip->send, settings->send, fader_time, rate);
    lum_ramp_aim(&strip->filtered, settings->cutoff > 0 ? 1 : 0, filter_time, rate);
    if (settings->cutoff > 0)
        lum_ramp_aim(&strip->octaves, log2f(settings->cutoff), filter_time, rate);
    if (strip->filtered.value == 0 || at_once)
        strip->octaves = lum_ramp_at(strip->octaves.target);
    if (at_once) {
        strip->gain = lum_ramp_at(settings->gain);
        strip->send = lum_ramp_at(settings->send);
        strip->filtered = lum_ramp_at(strip->filtered.target);
    }
}

/* Two poles, as flat as can be: 3 dB down at the cutoff, and 12 dB more with each octave. */
static void filter(lum_mixer_bus *strip, uint32_t rate, float from, float to)
{
    const float cutoff = LUM_MIN(exp2f(strip->octaves.value), 0.49f * (float)rate);
    const float tuning = tanf((float)M_PI * cutoff / (float)rate);
    const float scale = 1 / (1 + tuning * (tuning + (float)M_SQRT2));
    for (int side = 0; side < 2; side++) {
        float *samples = strip->sound.planes[side], *memory = strip->memory[side];
        for (int i = 0; i < LUM_QUANTUM; i++) {
            const float band = scale * (memory[0] + tuning * (samples[i] - memory[1]));
            const float low = memory[1] + tuning * band;
            memory[0] = 2 * band - memory[0];
            memory[1] = 2 * low - memory[1];
            samples[i] += (low - samples[i]) * (from + (to - from) * (float)(i + 1) / LUM_QUANTUM);
        }
        if (to == 0 || fabsf(memory[0]) + fabsf(memory[1]) < inaudible)
            memory[0] = memory[1] = 0;
    }
}

lum_level lum_mixer_bus_shape(lum_mixer_bus *strip, const lum_mix_context *mix_context)
{
    const float was_filtered = strip->filtered.value, filtered = lum_ramp_advance(&strip->filtered);
    lum_ramp_advance(&strip->octaves);
    strip->sounding |= strip->settings.process || strip->memory[0][1] != 0 || strip->memory[1][1] != 0;
    if (!strip->sounding)
        return (lum_level){ 0, 0 };

    lum_level level = lum_stereo_tame(mix_context, &strip->sound);
    if (strip->settings.process) {
        const lum_audio_block block = { .size = sizeof block,
                                        .left = strip->sound.planes[0],
                                        .right = strip->sound.planes[1],
                                        .frame_count = LUM_QUANTUM,
                                        .data = strip->settings.data,
                                        .rate = mix_context->rate };
        strip->settings.process(&block);
        level = lum_stereo_tame(mix_context, &strip->sound);
    }
    if (was_filtered > 0 || filtered > 0) {
        filter(strip, mix_context->rate, was_filtered, filtered);
        level = lum_stereo_tame(mix_context, &strip->sound);
    }
    return level;
}

void lum_gauge_update(lum_gauge *gauge, lum_level level, uint32_t rate)
{
    const float share = LUM_MIN(LUM_QUANTUM / (meter_time * (float)rate), 1);
    const float peak = atomic_load_explicit(&gauge->peak, memory_order_relaxed) * (1 - share);
    const float power = atomic_load_explicit(&gauge->power, memory_order_relaxed);
    atomic_store_explicit(&gauge->peak, LUM_MAX(peak, level.peak), memory_order_relaxed);
    atomic_store_explicit(&gauge->power, power + (level.energy / LUM_QUANTUM - power) * share, memory_order_relaxed);
}
