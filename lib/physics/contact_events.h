/* Which pairs are touching, and so which events a step gives. The pairs are the world's state, in one sorted buffer;
 * the step works on a copy. */
#pragma once

#include "physics/physics_driver.h"
#include "world/world.h"

#define LUM_PAIRS LUM_HANDLE_(lum_component, 106) /* the type of that buffer */

typedef struct lum_pair {
    lum_entity a, b;
    uint64_t is_trigger;
} lum_pair;

/* All zeroes is empty. */
typedef struct lum_contacts {
    lum_vector pairs, next_pairs; /* of lum_pair */
    lum_vector seen;              /* of bool, for each pair */
    lum_vector begun;             /* of lum_sim_touch, and in the end one for each new pair, in order */
    lum_vector ended;             /* of lum_pair, in order */
    bool failed;
} lum_contacts;

/* Takes the world's pairs. */
lum_status lum_contacts_load(lum_contacts *contacts, const lum_world *world);

/* For the step. `has_ended` is asked about each pair that the driver has not mentioned. */
lum_status lum_contacts_begin(lum_contacts *contacts);
void lum_contacts_add(lum_contacts *contacts, const lum_sim_touch *touch);
lum_status lum_contacts_end(lum_contacts *contacts, bool (*has_ended)(const void *data, const lum_pair *pair),
                            const void *data);

/* Emits the step's events, and gives the world the pairs if they have changed. */
lum_status lum_contacts_publish(lum_contacts *contacts, lum_world *world);

void lum_contacts_free(lum_contacts *contacts);
