/* Gathers a step's events, and emits them in the order of their handles. */
#pragma once

#include "physics/step.h"

/* All zeroes is empty. */
typedef struct lum_contact_events {
    lum_vector begun, ended; /* see contact_events.c */
    lum_vector broken;       /* of lum_joint_broken */
} lum_contact_events;

/* Notes the pairs that begin and end, before the update replaces its proxy's. */
lum_status lum_contact_events_add(lum_contact_events *events, const lum_pair_update *update);

/* Leaves it empty. */
lum_status lum_contact_events_emit(lum_contact_events *events, lum_world *world);

void lum_contact_events_free(lum_contact_events *events);
