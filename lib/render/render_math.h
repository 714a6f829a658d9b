/* The renderer's arithmetic of lanes, spheres and colours. */
#pragma once

#include "render/gpu_driver.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef int32_t lum_lane_flags __attribute__((vector_size(16)));

typedef struct lum_sphere {
    lum_vec3 center;
    float radius; /* negative if it holds nothing */
} lum_sphere;

/* In every lane. */
static inline lum_lanes lum_lanes_total(lum_lanes lanes)
{
    lanes += (lum_lanes){ lanes[1], lanes[0], lanes[3], lanes[2] };
    return lanes + (lum_lanes){ lanes[2], lanes[3], lanes[0], lanes[1] };
}

static inline lum_vec4 lum_vec4_from(lum_vec3 v, float w)
{
    return (lum_vec4){ v.x, v.y, v.z, w };
}

/* What is out of range or not a number is clamped. */
static LUM_INLINE uint32_t lum_color_pack(const lum_color *color)
{
#ifdef __SSE2__
    const __m128i words = _mm_cvtps_epi32(_mm_min_ps(_mm_set1_ps(255), lum_lanes_load(color) * 255));
    return (uint32_t)_mm_cvtsi128_si32(_mm_packus_epi16(_mm_packs_epi32(words, words), words));
#else
    const lum_lanes parts = lum_lanes_load(color) * 255;
    uint32_t packed = 0;
    for (int i = 0; i < 4; i++)
        packed |= (uint32_t)(fminf(fmaxf(parts[i], 0), 255) + 0.5f) << 8 * i;
    return packed;
#endif
}

static inline float lum_linear_from(float srgb)
{
    return srgb > 0.04045f ? powf((fminf(srgb, 1) + 0.055f) / 1.055f, 2.4f) : fmaxf(srgb, 0) / 12.92f;
}

static inline lum_vec4 lum_color_linear(lum_color color, float scale)
{
    return (lum_vec4){ lum_linear_from(color.r) * scale, lum_linear_from(color.g) * scale,
                       lum_linear_from(color.b) * scale, color.a };
}

/* For a setting where zero is the default. Nonsense counts as zero. */
static inline float lum_positive_or(float value, float otherwise)
{
    return value > 0 && value < INFINITY ? value : otherwise;
}
