/* Arithmetic in the plane of the sprites, where Z is zero. */
#ifndef ARENA_PLANE_H
#define ARENA_PLANE_H

#include <lumina.h>

#define FULL_TURN (2 * LUM_PI)

static inline lum_vec3 polar(float angle, float length)
{
    return lum_vec3_make(length * lum_cos(angle), length * lum_sin(angle), 0);
}

static inline float angle_of(lum_vec3 direction)
{
    return lum_atan2(direction.y, direction.x);
}

static inline lum_vec3 direction_to(lum_vec3 from, lum_vec3 to)
{
    return lum_vec3_normalize(lum_vec3_subtract(to, from));
}

/* The rotation that points +X along `direction`. */
static inline lum_quat pointing(lum_vec3 direction)
{
    return lum_quat_turn(LUM_QUAT_IDENTITY, lum_vec3_make(0, 0, 1), angle_of(direction));
}

#endif
