/* What the tests of figures share. A tick's UPDATE sees what the ANIMATION of the tick before has done. */
#pragma once

#include "animation/figure.h"
#include "physics/fixture.h"

#define PLAY_ON(entity, ...) REQUIRE_OK(lum_animation_play(engine, entity, LUM_ANIMATION(__VA_ARGS__)))
#define LOOP_ON(entity, ...) PLAY_ON(entity, __VA_ARGS__, .flags = LUM_PLAYHEAD_LOOPING)
#define OVERRIDE(entity, ...) REQUIRE_OK(lum_bone_set_override(engine, entity, LUM_OVERRIDE(__VA_ARGS__)))
#define NAMES(...)        \
    (const char *const[]) \
    {                     \
        __VA_ARGS__       \
    }
#define SIMULATE_FIGURES(...) (prepare(1), write_figures(), SIMULATE(__VA_ARGS__))

#define REQUIRE_AT(actual, x_, y_, z_)                                                                            \
    do {                                                                                                          \
        const lum_vec3 at_ = (actual), wanted_ = V(x_, y_, z_);                                                   \
        if (!(lum_vec3_distance(at_, wanted_) < 2e-3f))                                                           \
            ck_abort_msg("%s is (%g %g %g), not (%g %g %g), in tick %d", #actual, at_.x, at_.y, at_.z, wanted_.x, \
                         wanted_.y, wanted_.z, now);                                                              \
    } while (0)

/* The seconds for which clips that `start` has begun have played. */
static inline float elapsed(void)
{
    return (float)(now - 1) / 60;
}

static inline lum_transform bone_pose(lum_entity entity, const char *name, uint32_t flags)
{
    lum_transform pose;
    REQUIRE_OK(lum_bone_read(engine, entity, name, flags, &pose));
    return pose;
}

static inline lum_vec3 bone(lum_entity entity, const char *name)
{
    return bone_pose(entity, name, 0).position;
}

/* In degrees. */
static inline float arm_angle(lum_entity entity)
{
    const lum_quat turn = bone_pose(entity, "arm", LUM_BONE_LOCAL_SPACE).rotation;
    return atan2f(turn.z, turn.w) * 360 / LUM_PI;
}
