/* The renderer's arithmetic of lanes, spheres and colours. */
#pragma once

#include "render/shader_data.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef int32_t lum_lane_flags __attribute__((vector_size(16)));

typedef struct lum_sphere {
    lum_vec3 center;
    float radius; /* negative if it holds nothing */
} lum_sphere;

#define LUM_NO_BOUNDS ((lum_bounds){ { INFINITY, INFINITY, INFINITY }, { -INFINITY, -INFINITY, -INFINITY } })

static inline lum_sphere lum_sphere_around(lum_bounds box)
{
    if (!(box.min.x <= box.max.x))
        return (lum_sphere){ .radius = -1 };
    return (lum_sphere){ lum_vec3_lerp(box.min, box.max, 0.5f), lum_vec3_distance(box.max, box.min) / 2 };
}

static LUM_INLINE void lum_bounds_add(lum_bounds *box, lum_bounds more)
{
    box->min = lum_vec3_make(LUM_MIN(box->min.x, more.min.x), LUM_MIN(box->min.y, more.min.y),
                             LUM_MIN(box->min.z, more.min.z));
    box->max = lum_vec3_make(LUM_MAX(box->max.x, more.max.x), LUM_MAX(box->max.y, more.max.y),
                             LUM_MAX(box->max.z, more.max.z));
}

static LUM_INLINE void lum_bounds_add_sphere(lum_bounds *box, lum_sphere sphere)
{
    const lum_vec3 reach = { sphere.radius, sphere.radius, sphere.radius };
    lum_bounds_add(box, (lum_bounds){ lum_vec3_subtract(sphere.center, reach), lum_vec3_add(sphere.center, reach) });
}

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

static inline uint8_t lum_srgb_byte_from(float linear)
{
    return (uint8_t)(255 * (linear > 0.0031308f ? 1.055f * powf(linear, 1 / 2.4f) - 0.055f : 12.92f * linear) + 0.5f);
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

/* An intensity or an exposure. A fade may overshoot zero, and still ends dark. */
static inline float lum_brightness_of(float factor)
{
    return factor < INFINITY ? fmaxf(factor, 0) : 1;
}

/* The first layer stands for a mask of zero. */
static inline uint32_t lum_layers_of(const lum_render_layers *layers, size_t row)
{
    return layers && layers[row].mask ? layers[row].mask : 1;
}
