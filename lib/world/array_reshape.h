/* The shape of an array, and where each element goes when that changes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    LUM_MAX_RANK = 5 /* four dimensions, and the floats of a vector */
};

/* A rank of 0 is one element; or with more than one, a shape that nobody has recorded. */
typedef struct lum_extents {
    uint32_t rank;
    uint32_t sizes[LUM_MAX_RANK]; /* the outermost first */
} lum_extents;

/* Two shapes of one rank, which is at least 1. An element keeps its indices. */
typedef struct lum_reshape {
    lum_extents from, to;
} lum_reshape;

/* Whether both are known, and are not the same. */
bool lum_extents_differ(const lum_extents *a, const lum_extents *b);

/* Each comes with its number of elements. Returns false if their places cannot be told. */
bool lum_reshape_init(lum_reshape *reshape, const lum_extents *from, uint32_t from_count, const lum_extents *to,
                      uint32_t to_count);

/* Both indices are in the order of memory. Returns false if the new shape has no room for that element. */
bool lum_reshape_move(const lum_reshape *reshape, uint32_t index, uint32_t *moved);

bool lum_reshape_keeps_all(const lum_reshape *reshape);
