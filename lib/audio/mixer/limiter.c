/* Limits the output's peaks.
 *
 * The gain between two quanta suits both, so the straight line from one boundary to the next suits the quantum between.
 * It holds for longer than half a cycle of the lowest tone, which therefore keeps its shape. */
#include "audio/mixer/limiter.h"

#include "base/compiler.h"

static const float hold_time = 0.03f, release_time = 0.1f;

/* The margin covers the rounding of a ramp. */
static const float ceiling = 1 - 0x1p-16f;

void lum_limiter_init(lum_limiter *limiter)
{
    *limiter = (lum_limiter){ .allowed = 1, .gain = 1 };
}

static float released(float gain, uint32_t rate)
{
    const float share = LUM_MIN(LUM_QUANTUM / (release_time * (float)rate), 1);
    return gain > 0.999f ? 1 : gain + (1 - gain) * share;
}

void lum_limiter_play(lum_limiter *limiter, const lum_mix_context *mix_context, lum_stereo *in, lum_stereo *out)
{
    const float peak = lum_stereo_tame(mix_context, in).peak;
    const float allowed = peak > 1 ? ceiling / peak : 1, most = LUM_MIN(allowed, limiter->allowed);
    const float from = limiter->gain, wanted = limiter->holds ? from : released(from, mix_context->rate);
    limiter->gain = LUM_MIN(wanted, most);
    if (most < 1 && most <= limiter->gain * 1.02f)
        limiter->holds = (uint32_t)(hold_time * (float)mix_context->rate);
    else
        limiter->holds -= LUM_MIN(limiter->holds, LUM_QUANTUM);

    *out = (lum_stereo){ 0 };
    lum_stereo_add(mix_context, out, &limiter->waiting, from, limiter->gain);
    limiter->waiting = *in;
    limiter->allowed = allowed;
}
