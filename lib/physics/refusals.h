/* Reports what physics leaves out, once for each flaw. */
#pragma once

#include "world/world.h"

enum {
    LUM_REFUSALS_AT_ONCE = 16
};

/* All zeroes is the start, when it holds them back: a run of no ticks, as to convert a save, has no use for physics. */
typedef struct lum_refusals {
    lum_throttle throttle;
    uint32_t lines_left;
    bool is_open;
    uint64_t held_count;
    lum_vector held; /* of lum_error; the first few */
} lum_refusals;

/* Logs the caller's error as the reason why an entity is left out, and counts it as a failure, unless `*flaw` shows
 * that this has been done. With no entity it is about the settings. */
void lum_refusals_add(lum_refusals *refusals, lum_world *world, lum_entity entity, uint64_t *flaw);

/* Reports those held back, and later ones at once. */
void lum_refusals_open(lum_refusals *refusals, lum_world *world);

void lum_refusals_free(lum_refusals *refusals);
