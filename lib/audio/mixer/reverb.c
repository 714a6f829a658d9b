/* Computes the reverb.
 *
 * A feedback delay network. Eight lines of unrelated lengths feed one another through a Hadamard matrix, which keeps
 * energy, so a line's own gain and low-pass alone decide how fast the sound dies. Before them, two all-pass filters on
 * each side smear a click into many. */
#include "audio/mixer/reverb.h"

#include "base/compiler.h"

#include <math.h>
#include <string.h>

static const float line_times[LUM_REVERB_LINES] = { .0233f, .0281f, .0337f, .0397f, .0467f, .0541f, .0631f, .0727f };
static const float diffuser_times[LUM_REVERB_DIFFUSERS] = { .0043f, .0113f, .0051f, .0097f };
static const float diffusion = 0.6f, change_time = 0.1f, inaudible = 1e-7f;

static void tune(lum_delay *delay, float seconds, uint32_t rate)
{
    delay->length = LUM_MIN((uint32_t)(seconds * (float)rate) | 1, LUM_LONGEST_DELAY);
    delay->at = 0;
    memset(delay->samples, 0, delay->length * sizeof(float));
}

void lum_reverb_tune(lum_reverb *reverb, uint32_t rate)
{
    for (int i = 0; i < LUM_REVERB_LINES; i++)
        tune(&reverb->lines[i], line_times[i], rate);
    for (int i = 0; i < LUM_REVERB_DIFFUSERS; i++)
        tune(&reverb->diffusers[i], diffuser_times[i], rate);
}

void lum_reverb_set(lum_reverb *reverb, lum_room room, uint32_t rate)
{
    lum_ramp_aim(&reverb->decay, room.decay, change_time, rate);
    lum_ramp_aim(&reverb->damping, room.damping, change_time, rate);
    if (!reverb->ringing) {
        reverb->decay = lum_ramp_at(room.decay);
        reverb->damping = lum_ramp_at(room.damping);
    }
}

static void push(lum_delay *delay, float sample)
{
    delay->samples[delay->at] = sample;
    delay->at = delay->at + 1 < delay->length ? delay->at + 1 : 0;
}

static float diffuse(lum_delay *delay, float sample)
{
    const float old = delay->samples[delay->at], stored = sample + diffusion * old;
    push(delay, stored);
    return old - diffusion * stored;
}

/* It leaves out the factor of 1/sqrt(8). */
static void scatter(float values[LUM_REVERB_LINES])
{
    for (int span = 1; span < LUM_REVERB_LINES; span *= 2) {
        for (int i = 0; i < LUM_REVERB_LINES; i++) {
            if (i & span)
                continue;
            const float difference = values[i] - values[i + span];
            values[i] += values[i + span];
            values[i + span] = difference;
        }
    }
}

/* Turns the input into the output, in place. */
static void circulate(lum_reverb *reverb, uint32_t rate)
{
    const float decay = lum_ramp_advance(&reverb->decay);
    const float brightness = 1 - powf(0.9f * lum_ramp_advance(&reverb->damping), 48000 / (float)rate);
    float gains[LUM_REVERB_LINES];
    for (int line = 0; line < LUM_REVERB_LINES; line++)
        gains[line] = powf(1e-3f, line_times[line] / decay) / sqrtf(LUM_REVERB_LINES);

    /* So that a long decay is no louder than a short one. */
    const float intake = sqrtf(1 - powf(1e-6f, line_times[LUM_REVERB_LINES / 2] / decay)) / 2;
    for (int i = 0; i < LUM_QUANTUM; i++) {
        float dry[2], values[LUM_REVERB_LINES];
        for (int side = 0; side < 2; side++) {
            lum_delay *diffusers = &reverb->diffusers[2 * side];
            dry[side] = intake * diffuse(&diffusers[1], diffuse(&diffusers[0], reverb->input.planes[side][i]));
            reverb->input.planes[side][i] = 0;
        }
        for (int line = 0; line < LUM_REVERB_LINES; line++) {
            const lum_delay *delay = &reverb->lines[line];
            reverb->dulled[line] += (delay->samples[delay->at] - reverb->dulled[line]) * brightness;
            reverb->input.planes[line % 2][i] += line & 2 ? -reverb->dulled[line] : reverb->dulled[line];
            values[line] = reverb->dulled[line] * gains[line];
        }
        scatter(values);
        for (int line = 0; line < LUM_REVERB_LINES; line++)
            push(&reverb->lines[line], values[line] + dry[line % 2]);
    }
}

bool lum_reverb_play(lum_reverb *reverb, const lum_mix_context *mix_context, lum_stereo *out)
{
    if (!reverb->fed && !reverb->ringing)
        return false;
    lum_stereo_tame(mix_context, &reverb->input);
    circulate(reverb, mix_context->rate);
    const bool quiet = lum_stereo_tame(mix_context, &reverb->input).peak < inaudible && !reverb->fed;
    lum_stereo_add(mix_context, out, &reverb->input, 1, 1);

    reverb->input = (lum_stereo){ 0 };
    reverb->fed = false;
    reverb->quiet_frames = quiet ? reverb->quiet_frames + LUM_QUANTUM : 0;
    reverb->ringing = reverb->quiet_frames < LUM_LONGEST_DELAY;
    return true;
}
