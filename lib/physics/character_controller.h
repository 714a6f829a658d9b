/* The kinematic character controller. It keeps nothing but its component, and only casts and tests overlaps, so
 * characters move in parallel, each seeing the others where they were as the stage began. */
#pragma once

#include "physics/query.h"

#include <lumina/character.h>

typedef struct lum_character_motion {
    lum_vec3a way;
    const lum_proxy *obstacle; /* the last that it has walked into, or NULL */
    lum_vec3a push;            /* the level direction into that, of length 1 */
} lum_character_motion;

/* Updates `character`, whose capsule and filter are the query's, and returns how it has moved. */
lum_character_motion lum_character_control(const lum_collider_query *query, lum_character *character, lum_vec3 gravity,
                                           float seconds);
