/* The clock that animators and flipbooks share. */
#pragma once

#include "world/defaults.h"

#include <lumina/animation.h>

static inline void lum_playhead_resolve(lum_playhead *playhead)
{
    if (lum_zeros_mark(&playhead->zeros))
        playhead->speed = lum_or_default(playhead->speed, 1);
}

/* Fails with a message that goes on from an entity's name. */
lum_status lum_playhead_check(const lum_playhead *playhead);

/* Moves one that has passed the check on by `step`, times its speed. With `event`, which gives the entity, the clip and
 * the layer, it emits what it passes: its marks in their order, each at most once, and then its loop or its end. */
lum_status lum_playhead_advance(lum_playhead *playhead, double duration, double step, lum_world *world,
                                const lum_animation_event *event);

/* Puts the entity's name before the caller's message. */
lum_status lum_animation_refuse(const lum_world *world, lum_entity entity);
