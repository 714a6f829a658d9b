/* The two sets of kernels against each other. Without AVX2 there is only one, which the other tests cover. */
#include "audio/fixture.h"
#include "audio/mixer/context.h"

#include <stdlib.h>

static const lum_kernels *fastest(void)
{
#ifdef __x86_64__
    REQUIRE_EQUAL(lum_kernels_avx2() != NULL, __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"));
#endif
    return lum_kernels_avx2() ? lum_kernels_avx2() : &lum_kernels_portable;
}

static void require_alike(const float *a, const float *b)
{
    for (int i = 0; i < LUM_QUANTUM; i++)
        REQUIRE_NEAR(a[i], b[i], 1e-5);
}

/* The source is as short as the player may make it, so that ASan sees a read past it. */
static void compare(lum_resampler *fast, lum_resampler *plain, uint64_t step, int32_t behind)
{
    static lum_sinc sinc;
    if (sinc.curve[0] == 0)
        lum_sinc_init(&sinc);
    float *source = make_noise(2 * behind + (step * LUM_QUANTUM >> 32) + LUM_KERNEL_SLACK);
    const uint32_t fractions[] = { 0, 1, 0x12345678, 0x80000000, 0xffffffff };
    for (size_t i = 0; i < LUM_COUNT_OF(fractions); i++) {
        float a[LUM_QUANTUM], b[LUM_QUANTUM];
        fast(a, source + behind, fractions[i], step, &sinc);
        plain(b, source + behind, fractions[i], step, &sinc);
        require_alike(a, b);
    }
    free(source);
}

TEST(resamplers_agree_at_every_kind_of_step)
{
    const double steps[] = { 1e-4, 0.23, 0.5, 44100.0 / 48000, 0.9999999, 1, 1.0000001, 1.0884, 2, 7.77, LUM_MAX_STEP };
    for (size_t i = 0; i < LUM_COUNT_OF(steps); i++) {
        const uint64_t step = steps[i] * LUM_ONE_FRAME;
        compare(fastest()->linear, lum_kernels_portable.linear, step, 0);
        if (step <= LUM_ONE_FRAME)
            compare(fastest()->sinc_up, lum_kernels_portable.sinc_up, step, lum_sinc_reach(step));
        else
            compare(fastest()->sinc_down, lum_kernels_portable.sinc_down, step, lum_sinc_reach(step));
    }
}

TEST(adding_and_taming_agree)
{
    float *in = make_noise(LUM_QUANTUM), a[LUM_QUANTUM], b[LUM_QUANTUM];
    memcpy(a, in, sizeof a);
    memcpy(b, in, sizeof b);
    fastest()->accumulate(a, in, 0.25f, 2);
    lum_kernels_portable.accumulate(b, in, 0.25f, 2);
    require_alike(a, b);
    REQUIRE_NEAR(b[LUM_QUANTUM - 1], 3 * in[LUM_QUANTUM - 1], 1e-6);

    a[3] = b[3] = NAN;
    a[9] = b[9] = -INFINITY;
    a[127] = b[127] = 1e30f;
    a[64] = b[64] = -7;
    const lum_level fast = fastest()->tame(a), plain = lum_kernels_portable.tame(b);
    require_alike(a, b);
    REQUIRE(b[3] == 0 && b[9] == 0 && b[127] == 0 && fast.peak == 7 && plain.peak == 7);
    REQUIRE_NEAR(fast.energy, plain.energy, 1e-3);
    free(in);
}
