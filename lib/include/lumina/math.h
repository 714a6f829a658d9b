/* Elementary functions, vectors, rotations and transforms. Axes are right-handed, +Y is up, -Z is forward, and angles
 * are in radians, as in glTF. See lum_vec3_add(3). */
#ifndef LUMINA_MATH_H
#define LUMINA_MATH_H

#include <lumina/api.h>

#include <math.h>

LUM_BEGIN_DECLS

#define LUM_PI 3.14159265358979323846f

typedef struct lum_vec2 {
    float x, y;
} lum_vec2;

typedef struct lum_vec3 {
    float x, y, z;
} lum_vec3;

typedef struct lum_vec4 {
    float x, y, z, w;
} lum_vec4;

/* In sRGB from 0 to 1, as a colour picker shows it, and not premultiplied. */
typedef struct lum_color {
    float r, g, b, a;
} lum_color;

/* The opaque colour 0xRRGGBB. */
#define LUM_RGB(hex) LUM_HANDLE_(lum_color, LUM_RGB_PARTS_(hex))
#define LUM_RGB_PARTS_(hex) \
    (float)((hex) >> 16 & 255) / 255, (float)((hex) >> 8 & 255) / 255, (float)((hex)&255) / 255, 1

/* A rotation, of length 1. */
typedef struct lum_quat {
    float x, y, z, w;
} lum_quat;

/* Scales, then rotates, then moves. */
typedef struct lum_transform {
    lum_vec3 position;
    lum_quat rotation;
    lum_vec3 scale;
    uint32_t reserved[2];
} lum_transform;

#define LUM_CONSTANT_ __attribute__((unused)) static const

LUM_CONSTANT_ lum_quat LUM_QUAT_IDENTITY = { 0, 0, 0, 1 };
LUM_CONSTANT_ lum_transform LUM_TRANSFORM_IDENTITY = { { 0, 0, 0 }, { 0, 0, 0, 1 }, { 1, 1, 1 }, { 0, 0 } };

#define LUM_CONST_ __attribute__((const))

/* As sinf and its like, but with the same bits on every machine, which a tick needs. Any thread; they never park or
 * set errno. See lum_sin(3). */
LUM_API float lum_sin(float angle) LUM_CONST_;
LUM_API float lum_cos(float angle) LUM_CONST_;
LUM_API float lum_tan(float angle) LUM_CONST_;
LUM_API float lum_asin(float x) LUM_CONST_;
LUM_API float lum_acos(float x) LUM_CONST_;
LUM_API float lum_atan(float x) LUM_CONST_;
LUM_API float lum_atan2(float y, float x) LUM_CONST_;
LUM_API float lum_sinh(float x) LUM_CONST_;
LUM_API float lum_cosh(float x) LUM_CONST_;
LUM_API float lum_tanh(float x) LUM_CONST_;
LUM_API float lum_exp(float x) LUM_CONST_;
LUM_API float lum_exp2(float x) LUM_CONST_;
LUM_API float lum_log(float x) LUM_CONST_;
LUM_API float lum_log2(float x) LUM_CONST_;
LUM_API float lum_log10(float x) LUM_CONST_;
LUM_API float lum_pow(float base, float exponent) LUM_CONST_;
LUM_API float lum_cbrt(float x) LUM_CONST_;
LUM_API float lum_hypot(float x, float y) LUM_CONST_;

LUM_API double lum_sin_double(double angle) LUM_CONST_;
LUM_API double lum_cos_double(double angle) LUM_CONST_;
LUM_API double lum_tan_double(double angle) LUM_CONST_;
LUM_API double lum_asin_double(double x) LUM_CONST_;
LUM_API double lum_acos_double(double x) LUM_CONST_;
LUM_API double lum_atan_double(double x) LUM_CONST_;
LUM_API double lum_atan2_double(double y, double x) LUM_CONST_;
LUM_API double lum_sinh_double(double x) LUM_CONST_;
LUM_API double lum_cosh_double(double x) LUM_CONST_;
LUM_API double lum_tanh_double(double x) LUM_CONST_;
LUM_API double lum_exp_double(double x) LUM_CONST_;
LUM_API double lum_exp2_double(double x) LUM_CONST_;
LUM_API double lum_log_double(double x) LUM_CONST_;
LUM_API double lum_log2_double(double x) LUM_CONST_;
LUM_API double lum_log10_double(double x) LUM_CONST_;
LUM_API double lum_pow_double(double base, double exponent) LUM_CONST_;
LUM_API double lum_cbrt_double(double x) LUM_CONST_;
LUM_API double lum_hypot_double(double x, double y) LUM_CONST_;

/* Each gives `b` if the two are equal or either is NaN. fminf and fmaxf may give either of 0 and -0. */
static inline float lum_min(float a, float b)
{
    return a < b ? a : b;
}

static inline float lum_max(float a, float b)
{
    return a > b ? a : b;
}

/* NaN gives `min`. */
static inline float lum_clamp(float value, float min, float max)
{
    return lum_min(lum_max(value, min), max);
}

static inline float lum_lerp(float from, float to, float share)
{
    return from + (to - from) * share;
}

static inline lum_color lum_color_with_alpha(lum_color color, float alpha)
{
    color.a = alpha;
    return color;
}

static inline lum_vec3 lum_vec3_make(float x, float y, float z)
{
    const lum_vec3 v = { x, y, z };
    return v;
}

static inline lum_vec3 lum_vec3_add(lum_vec3 a, lum_vec3 b)
{
    return lum_vec3_make(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline lum_vec3 lum_vec3_subtract(lum_vec3 a, lum_vec3 b)
{
    return lum_vec3_make(a.x - b.x, a.y - b.y, a.z - b.z);
}

/* Element by element. */
static inline lum_vec3 lum_vec3_multiply(lum_vec3 a, lum_vec3 b)
{
    return lum_vec3_make(a.x * b.x, a.y * b.y, a.z * b.z);
}

static inline lum_vec3 lum_vec3_scale(lum_vec3 v, float factor)
{
    return lum_vec3_make(v.x * factor, v.y * factor, v.z * factor);
}

/* Where `from` gets to at `velocity` in `time`. */
static inline lum_vec3 lum_vec3_add_scaled(lum_vec3 from, lum_vec3 velocity, float time)
{
    return lum_vec3_add(from, lum_vec3_scale(velocity, time));
}

static inline float lum_vec3_dot(lum_vec3 a, lum_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline lum_vec3 lum_vec3_cross(lum_vec3 a, lum_vec3 b)
{
    return lum_vec3_make(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline float lum_vec3_length(lum_vec3 v)
{
    return sqrtf(lum_vec3_dot(v, v));
}

static inline float lum_vec3_distance(lum_vec3 a, lum_vec3 b)
{
    return lum_vec3_length(lum_vec3_subtract(a, b));
}

/* The zero vector stays zero. */
static inline lum_vec3 lum_vec3_normalize(lum_vec3 v)
{
    const float length = lum_vec3_length(v);
    return lum_vec3_scale(v, length > 0 ? 1 / length : 0);
}

/* Shortens one that is longer than `max`. */
static inline lum_vec3 lum_vec3_limit(lum_vec3 v, float max)
{
    const float length = lum_vec3_length(v);
    return length > max ? lum_vec3_scale(v, max / length) : v;
}

static inline lum_vec3 lum_vec3_lerp(lum_vec3 from, lum_vec3 to, float share)
{
    return lum_vec3_add_scaled(from, lum_vec3_subtract(to, from), share);
}

/* All zeroes gives the identity. */
static inline lum_quat lum_quat_normalize(lum_quat q)
{
    const float length = sqrtf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    if (!(length > 0))
        return LUM_QUAT_IDENTITY;
    const lum_quat unit = { q.x / length, q.y / length, q.z / length, q.w / length };
    return unit;
}

/* The rotation that applies `first` and then `second`. */
static inline lum_quat lum_quat_multiply(lum_quat second, lum_quat first)
{
    const lum_quat a = second, b = first;
    const lum_quat product = {
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
    };
    return product;
}

static inline lum_quat lum_quat_inverse(lum_quat q)
{
    const lum_quat inverse = { -q.x, -q.y, -q.z, q.w };
    return inverse;
}

/* Turns `q` further, anticlockwise about an axis of any length. The result is normalized, so errors do not build up. */
static inline lum_quat lum_quat_turn(lum_quat q, lum_vec3 axis, float angle)
{
    const lum_vec3 part = lum_vec3_scale(lum_vec3_normalize(axis), lum_sin(angle / 2));
    const lum_quat turn = { part.x, part.y, part.z, lum_cos(angle / 2) };
    return lum_quat_normalize(lum_quat_multiply(turn, q));
}

/* Part of the way from one rotation to another: by the shorter way, and at an even pace. */
static inline lum_quat lum_quat_slerp(lum_quat from, lum_quat to, float share)
{
    const float cosine = from.x * to.x + from.y * to.y + from.z * to.z + from.w * to.w;
    float a = 1 - share, b = share;
    if (fabsf(cosine) < 0.9995f) {
        const float angle = lum_acos(fabsf(cosine));
        a = lum_sin(a * angle);
        b = lum_sin(b * angle);
    }
    b = cosine < 0 ? -b : b;
    const lum_quat sum = { a * from.x + b * to.x, a * from.y + b * to.y, a * from.z + b * to.z, a * from.w + b * to.w };
    return lum_quat_normalize(sum);
}

static inline lum_vec3 lum_quat_rotate(lum_quat q, lum_vec3 v)
{
    const lum_vec3 axis = lum_vec3_make(q.x, q.y, q.z);
    const lum_vec3 twist = lum_vec3_scale(lum_vec3_cross(axis, v), 2);
    return lum_vec3_add(lum_vec3_add_scaled(v, twist, q.w), lum_vec3_cross(axis, twist));
}

/* The shortest rotation that points forward, -Z, along `direction`. */
static inline lum_quat lum_quat_facing(lum_vec3 direction)
{
    const float length = lum_vec3_length(direction);
    const bool backward = direction.z > 0 && direction.x == 0 && direction.y == 0;
    const lum_quat halfway = { direction.y, backward ? 1 : -direction.x, 0, length - direction.z };
    return lum_quat_normalize(halfway);
}

/* The same, but upright: +X stays level, as a camera's should. */
static inline lum_quat lum_quat_looking(lum_vec3 direction)
{
    const float pitch = lum_atan2(direction.y, lum_hypot(direction.x, direction.z));
    const lum_quat tilted = lum_quat_turn(LUM_QUAT_IDENTITY, lum_vec3_make(1, 0, 0), pitch);
    return lum_quat_turn(tilted, lum_vec3_make(0, 1, 0), lum_atan2(0 - direction.x, 0 - direction.z));
}

/* Unturned, and at its own size. */
static inline lum_transform lum_transform_at(lum_vec3 position)
{
    lum_transform transform = LUM_TRANSFORM_IDENTITY;
    transform.position = position;
    return transform;
}

static inline lum_vec3 lum_transform_point(const lum_transform *transform, lum_vec3 point)
{
    return lum_vec3_add(transform->position,
                        lum_quat_rotate(transform->rotation, lum_vec3_multiply(transform->scale, point)));
}

/* Where a child ends up. A transform cannot shear, so an uneven scale applies along the child's own axes. */
static inline lum_transform lum_transform_combine(const lum_transform *parent, const lum_transform *child)
{
    lum_transform result = LUM_TRANSFORM_IDENTITY;
    result.position = lum_transform_point(parent, child->position);
    result.rotation = lum_quat_multiply(parent->rotation, child->rotation);
    result.scale = lum_vec3_multiply(parent->scale, child->scale);
    return result;
}

LUM_END_DECLS

#endif
