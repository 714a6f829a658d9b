/* The kernels of kernels.c, eight frames or taps at a time. */
#include "audio/mixer/kernels.h"

#include <stddef.h>

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,fma")))

enum {
    LANES = 8,
    LANE_BITS = 22, /* of fraction in a lane, which leaves room for seven of the longest steps */
};

static AVX2 inline __m256 lerp(__m256 from, __m256 to, __m256 share)
{
    return _mm256_fmadd_ps(to - from, share, from);
}

static AVX2 inline __m256 magnitude(__m256 values)
{
    return _mm256_andnot_ps(_mm256_set1_ps(-0.0f), values);
}

static AVX2 inline __m256 one_to_eight(void)
{
    return _mm256_setr_ps(1, 2, 3, 4, 5, 6, 7, 8);
}

static AVX2 inline float total(__m256 values)
{
    __m128 sums = _mm256_castps256_ps128(values) + _mm256_extractf128_ps(values, 1);
    sums += _mm_movehl_ps(sums, sums);
    return sums[0] + sums[1];
}

/* At a step of 1 or less, eight outputs lie among nine neighbouring frames, so two loads and two shuffles do what would
 * otherwise take two gathers. */
static AVX2 void linear(float *out, const float *in, uint32_t fraction, uint64_t step, const lum_sinc *sinc)
{
    (void)sinc;
    const __m256i offsets = _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
                                               _mm256_set1_epi32((int32_t)(step >> (32 - LANE_BITS))));
    uint64_t position = fraction;
    for (int i = 0; i < LUM_QUANTUM; i += LANES, position += step * LANES) {
        const float *first = in + (position >> 32);
        const __m256i lanes =
            _mm256_add_epi32(offsets, _mm256_set1_epi32((int32_t)((uint32_t)position >> (32 - LANE_BITS))));
        const __m256i frames = _mm256_srli_epi32(lanes, LANE_BITS);
        const __m256 shares =
            _mm256_cvtepi32_ps(_mm256_and_si256(lanes, _mm256_set1_epi32((1 << LANE_BITS) - 1))) / (1 << LANE_BITS);
        _mm256_storeu_ps(out + i, step <= LUM_ONE_FRAME
                                      ? lerp(_mm256_permutevar8x32_ps(_mm256_loadu_ps(first), frames),
                                             _mm256_permutevar8x32_ps(_mm256_loadu_ps(first + 1), frames), shares)
                                      : lerp(_mm256_i32gather_ps(first, frames, 4),
                                             _mm256_i32gather_ps(first + 1, frames, 4), shares));
    }
}

static AVX2 void sinc_up(float *out, const float *in, uint32_t fraction, uint64_t step, const lum_sinc *sinc)
{
    uint64_t position = fraction;
    for (int i = 0; i < LUM_QUANTUM; i++, position += step) {
        const uint64_t phase = (position % LUM_ONE_FRAME) * LUM_SINC_PHASES;
        const float *oldest = in + (position >> 32) - (LUM_SINC_REACH - 1);
        __m256 before = _mm256_setzero_ps(), after = before;
        for (int tap = 0; tap < 2 * LUM_SINC_REACH; tap += LANES) {
            const __m256 frames = _mm256_loadu_ps(oldest + tap);
            before = _mm256_fmadd_ps(frames, _mm256_load_ps(&sinc->taps[phase >> 32][tap]), before);
            after = _mm256_fmadd_ps(frames, _mm256_load_ps(&sinc->taps[(phase >> 32) + 1][tap]), after);
        }
        out[i] = total(lerp(before, after, _mm256_set1_ps((float)(uint32_t)phase * 0x1p-32f)));
    }
}

static AVX2 void sinc_down(float *out, const float *in, uint32_t fraction, uint64_t step, const lum_sinc *sinc)
{
    const int32_t reach = lum_sinc_reach(step);
    const float scale = (float)LUM_ONE_FRAME / (float)step;
    uint64_t position = fraction;
    for (int i = 0; i < LUM_QUANTUM; i++, position += step) {
        const float *middle = in + (position >> 32);
        const float between = (float)(uint32_t)position * 0x1p-32f;
        __m256 sums = _mm256_setzero_ps();
        for (int32_t tap = -reach; tap < reach; tap += LANES) {
            const __m256 distances =
                _mm256_min_ps(magnitude(one_to_eight() + (float)tap - between) * (scale * LUM_SINC_PHASES),
                              _mm256_set1_ps(LUM_SINC_END));
            const __m256i points = _mm256_cvttps_epi32(distances);
            const __m256 weights =
                lerp(_mm256_i32gather_ps(sinc->curve, points, 4), _mm256_i32gather_ps(sinc->curve + 1, points, 4),
                     distances - _mm256_cvtepi32_ps(points));
            sums = _mm256_fmadd_ps(_mm256_loadu_ps(middle + tap + 1), weights, sums);
        }
        out[i] = total(sums) * scale;
    }
}

static AVX2 void accumulate(float *out, const float *in, float from, float to)
{
    const __m256 slope = _mm256_set1_ps((to - from) / LUM_QUANTUM);
    __m256 gains = from + slope * one_to_eight();
    for (int i = 0; i < LUM_QUANTUM; i += LANES, gains += slope * LANES)
        _mm256_storeu_ps(out + i, _mm256_fmadd_ps(_mm256_loadu_ps(in + i), gains, _mm256_loadu_ps(out + i)));
}

static AVX2 lum_level tame(float *samples)
{
    __m256 peaks = _mm256_setzero_ps(), squares = peaks;
    for (int i = 0; i < LUM_QUANTUM; i += LANES) {
        __m256 values = _mm256_loadu_ps(samples + i);
        values =
            _mm256_and_ps(values, _mm256_cmp_ps(magnitude(values), _mm256_set1_ps(LUM_WILDEST_SAMPLE), _CMP_LE_OQ));
        _mm256_storeu_ps(samples + i, values);
        peaks = _mm256_max_ps(peaks, magnitude(values));
        squares = _mm256_fmadd_ps(values, values, squares);
    }
    lum_level level = { 0, total(squares) };
    for (int lane = 0; lane < LANES; lane++)
        level.peak = peaks[lane] > level.peak ? peaks[lane] : level.peak;
    return level;
}

const lum_kernels *lum_kernels_avx2(void)
{
    static const lum_kernels kernels = { linear, sinc_up, sinc_down, accumulate, tame };
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &kernels : NULL;
}
#else
const lum_kernels *lum_kernels_avx2(void)
{
    return NULL;
}
#endif
