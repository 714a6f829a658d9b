/* A summary of a world's state, 260 bytes for any size, from which two recordings can tell in what field they differ.
 * lumina-replay(5) defines it. */
#pragma once

#include "world/world.h"

enum {
    LUM_SKETCH_BUCKETS = 16
};

typedef struct lum_sketch_cell {
    uint32_t sum, keyed_sum;
} lum_sketch_cell;

typedef struct lum_sketch {
    uint32_t entity_count;
    lum_sketch_cell even[LUM_SKETCH_BUCKETS], halving[LUM_SKETCH_BUCKETS];
} lum_sketch;

lum_sketch lum_sketch_of(const lum_world *world);

/* Appends the path of a field in which the two differ, or returns false. Both are of the tick that the world is at.
 * It supplies only the names, so its values need not be those of either. */
bool lum_sketch_find_difference(const lum_sketch *a, const lum_sketch *b, const lum_world *world, lum_text *path);
