/* Which pairs are touching, and so which events a step gives. The pairs are the world's state, in one sorted buffer;
 * the step works on a copy. */
#pragma once

#include "physics/simulator.h"
#include "world/world.h"

#define LUM_PAIRS LUM_HANDLE_(lum_component, 106) /* the type of that buffer */

typedef struct lum_pair {
    lum_entity a, b;
    uint64_t is_trigger;
} lum_pair;

/* All zeroes is empty. */
typedef struct lum_touches {
    lum_vector pairs, next_pairs; /* of lum_pair */
    lum_vector seen;              /* of bool, for each pair */
    lum_vector begun;             /* of lum_sim_touch, and in the end one for each new pair, in order */
    lum_vector ended;             /* of lum_pair, in order */
    bool failed;
} lum_touches;

/* Takes the world's pairs. */
lum_status lum_touches_load(lum_touches *touches, const lum_world *world);

/* For the step. `has_ended` is asked about each pair that the driver has not mentioned. */
lum_status lum_touches_begin(lum_touches *touches);
void lum_touches_add(lum_touches *touches, const lum_sim_touch *touch);
lum_status lum_touches_end(lum_touches *touches, bool (*has_ended)(const void *data, const lum_pair *pair),
                           const void *data);

/* Emits the step's events, and gives the world the pairs if they have changed. */
lum_status lum_touches_publish(lum_touches *touches, lum_world *world);

void lum_touches_free(lum_touches *touches);
