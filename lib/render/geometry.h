/* The renderer's arithmetic of poses and colours. */
#pragma once

#include "base/compiler.h"
#include "render/gpu.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef float lum_lanes __attribute__((vector_size(16)));
typedef int32_t lum_lane_flags __attribute__((vector_size(16)));

typedef struct lum_sphere {
    lum_vec3 center;
    float radius; /* negative if it holds nothing */
} lum_sphere;

static inline lum_lanes lum_lanes_load(const void *floats)
{
    lum_lanes lanes;
    memcpy(&lanes, floats, sizeof lanes);
    return lanes;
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

static inline float lum_row_apply(lum_vec4 row, lum_vec3 point)
{
    return row.x * point.x + row.y * point.y + row.z * point.z + row.w;
}

/* The rotation may have any length but zero, as one between two others has. */
static LUM_INLINE lum_affine lum_affine_from(const lum_transform *pose)
{
    const lum_quat q = pose->rotation;
    const lum_vec3 s = pose->scale, p = pose->position;
    const float k = 2 / (q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w + 1e-30f);
    const float xx = k * q.x * q.x, yy = k * q.y * q.y, zz = k * q.z * q.z;
    const float xy = k * q.x * q.y, xz = k * q.x * q.z, yz = k * q.y * q.z;
    const float wx = k * q.w * q.x, wy = k * q.w * q.y, wz = k * q.w * q.z;
    return (lum_affine){ { { (1 - yy - zz) * s.x, (xy - wz) * s.y, (xz + wy) * s.z, p.x },
                           { (xy + wz) * s.x, (1 - xx - zz) * s.y, (yz - wx) * s.z, p.y },
                           { (xz - wy) * s.x, (yz + wx) * s.y, (1 - xx - yy) * s.z, p.z } } };
}

static inline lum_vec3 lum_affine_point(const lum_affine *m, lum_vec3 point)
{
    return lum_vec3_make(lum_row_apply(m->rows[0], point), lum_row_apply(m->rows[1], point),
                         lum_row_apply(m->rows[2], point));
}

/* Applies `inner` and then `outer`. */
static inline lum_affine lum_affine_combine(const lum_affine *outer, const lum_affine *inner)
{
    lum_affine result;
    for (int i = 0; i < 3; i++) {
        const lum_vec4 row = outer->rows[i];
        const lum_lanes sum = row.x * lum_lanes_load(&inner->rows[0]) + row.y * lum_lanes_load(&inner->rows[1]) +
                              row.z * lum_lanes_load(&inner->rows[2]) + (lum_lanes){ 0, 0, 0, row.w };
        memcpy(&result.rows[i], &sum, sizeof sum);
    }
    return result;
}

static inline lum_vec3 lum_row_axes(lum_vec4 row)
{
    return lum_vec3_make(row.x, row.y, row.z);
}

static inline bool lum_affine_mirrors(const lum_affine *m)
{
    return lum_vec3_dot(lum_row_axes(m->rows[0]), lum_vec3_cross(lum_row_axes(m->rows[1]), lum_row_axes(m->rows[2]))) <
           0;
}

static inline bool lum_color_is_default(const lum_color *color)
{
    uint64_t halves[2];
    memcpy(halves, color, sizeof halves);
    return !(halves[0] | halves[1]);
}

/* The default is white, and what is out of range or not a number is clamped. */
static LUM_INLINE uint32_t lum_color_pack(const lum_color *color)
{
    if (lum_color_is_default(color))
        return UINT32_MAX;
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

static inline lum_vec4 lum_color_linear(lum_color color, lum_color otherwise, float scale)
{
    color = lum_color_is_default(&color) ? otherwise : color;
    return (lum_vec4){ lum_linear_from(color.r) * scale, lum_linear_from(color.g) * scale,
                       lum_linear_from(color.b) * scale, color.a };
}

/* For a setting where zero is the default. Nonsense counts as zero. */
static inline float lum_positive_or(float value, float otherwise)
{
    return value > 0 && value < INFINITY ? value : otherwise;
}
