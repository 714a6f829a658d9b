/* How a sound from a place reaches the listener. */
#pragma once

#include "world/world.h"

#include <lumina/voice.h>

typedef struct lum_listener_pose {
    bool found; /* in this tick; otherwise the rest is the default */
    lum_vec3 place, velocity;
    lum_vec3 right; /* of length 1 */
    float speed_of_sound;
} lum_listener_pose;

#define LUM_DEFAULT_ROLLOFF 1.0f
#define LUM_DEFAULT_LISTENER ((lum_listener_pose){ .right = { 1, 0, 0 }, .speed_of_sound = 343 })

typedef struct lum_hearing {
    float gain, pan, pitch;
} lum_hearing;

/* A system, whose data is the lum_listener_pose that it fills from the first listener. */
lum_status lum_listen(lum_batch *batch);

/* Moves a placed voice to its emitter, if that is alive, and says how it is heard. An emitter whose numbers make no
 * sense is a failure, and leaves the voice where it was. */
lum_status lum_hear(const lum_world *world, const lum_listener_pose *listener_pose, lum_voice *voice,
                    lum_hearing *hearing);

bool lum_place_is_valid(lum_vec3 place);
bool lum_carry_is_valid(float min_distance, float max_distance, float rolloff);
