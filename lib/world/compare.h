/* Finds where two states of one world differ. */
#pragma once

#include "world/snapshot.h"

typedef struct lum_difference {
    bool is_located;      /* otherwise they are the same, or differ only in an order */
    const lum_type *type; /* NULL if it is in no value */
    char subject[512];    /* such as: velocity.linear[1] of entity "crate" */
    char values[2][96];
} lum_difference;

/* Fills `found` with the first difference in what a hash covers, by the world's types. The world is left alone. */
lum_status lum_snapshots_compare(lum_world *world, const lum_snapshot *a, const lum_snapshot *b, lum_difference *found);
