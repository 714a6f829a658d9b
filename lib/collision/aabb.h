/* Axis-aligned bounding boxes, and the cast of one against another. */
#pragma once

#include "collision/vector_math.h"

typedef struct lum_aabb {
    lum_vec3a min, max;
} lum_aabb;

/* A box that moves from `from` by `way`. Times are fractions of that way. */
typedef struct lum_aabb_cast {
    lum_vec3a from, way, half;
    lum_vec3a inverse_way;
} lum_aabb_cast;

/* Its union with another is that other. */
static inline lum_aabb lum_aabb_empty(void)
{
    return (lum_aabb){ { INFINITY, INFINITY, INFINITY }, { -INFINITY, -INFINITY, -INFINITY } };
}

static inline lum_aabb lum_aabb_around(lum_vec3a center, lum_vec3a half)
{
    return (lum_aabb){ center - half, center + half };
}

static inline lum_vec3a lum_aabb_center(lum_aabb box)
{
    return (box.min + box.max) * 0.5f;
}

static inline lum_vec3a lum_aabb_half(lum_aabb box)
{
    return (box.max - box.min) * 0.5f;
}

static inline lum_aabb lum_aabb_grow(lum_aabb box, float margin)
{
    return (lum_aabb){ box.min - margin, box.max + margin };
}

static inline lum_aabb lum_aabb_union(lum_aabb a, lum_aabb b)
{
    return (lum_aabb){ lum_floats_min(a.min, b.min), lum_floats_max(a.max, b.max) };
}

static inline lum_aabb lum_aabb_with_point(lum_aabb box, lum_vec3a point)
{
    return lum_aabb_union(box, (lum_aabb){ point, point });
}

static inline bool lum_aabb_overlaps(lum_aabb a, lum_aabb b)
{
    return (lum_ints_bits((a.min <= b.max) & (b.min <= a.max)) & 7) == 7;
}

static inline bool lum_aabb_contains(lum_aabb outer, lum_aabb inner)
{
    return (lum_ints_bits((outer.min <= inner.min) & (inner.max <= outer.max)) & 7) == 7;
}

/* An eighth of its surface. */
static inline float lum_aabb_area(lum_aabb box)
{
    const lum_vec3a half = lum_aabb_half(box);
    return lum_dot(half, lum_yzx(half));
}

/* The box is padded by more than rounding can lose, so that a ray along a face still meets what is behind it. */
static inline lum_aabb_cast lum_aabb_cast_make(lum_vec3a from, lum_vec3a way, lum_vec3a half)
{
    const lum_vec3a padding = 1e-4f + 1e-6f * (lum_floats_abs(from) + lum_floats_abs(way));
    const lum_vec3a steps = lum_floats_max(lum_floats_abs(way), lum_floats_all(1e-20f));
    return (lum_aabb_cast){ from, way, half + padding, lum_copy_signs(1 / steps, way) };
}

static inline lum_aabb_cast lum_aabb_cast_at_rest(lum_aabb box)
{
    return lum_aabb_cast_make(lum_aabb_center(box), (lum_vec3a){ 0 }, lum_aabb_half(box));
}

/* When the cast enters `box`, by the slab method, or infinity. It is never later for a box that contains this one. */
static inline float lum_aabb_cast_entry(const lum_aabb_cast *cast, lum_aabb box)
{
    const lum_vec3a low = (box.min - cast->from - cast->half) * cast->inverse_way,
                    high = (box.max - cast->from + cast->half) * cast->inverse_way;
    const lum_vec3a enter = lum_floats_min(low, high), leave = lum_floats_max(low, high);
    const float first = lum_max(lum_max(enter[0], enter[1]), lum_max(enter[2], 0));
    return first <= lum_min(lum_min(leave[0], leave[1]), lum_min(leave[2], 1)) ? first : INFINITY;
}
