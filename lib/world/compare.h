/* Finds where two states of one world differ. */
#pragma once

#include "world/world.h"

typedef struct lum_difference {
    const lum_type *type; /* NULL if it is in no value */
    char subject[512];    /* such as: velocity.linear[1] of entity "crate" */
    char values[2][96];
} lum_difference;

/* Fills `found` with the first difference in what a hash covers. Both stores come from lum_snapshot_unpack. */
void lum_stores_compare(const lum_world *world, const lum_store *a, const lum_store *b, lum_difference *found);
