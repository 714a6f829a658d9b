/* Walks the octree for the points that a probe covers. */
#pragma once

#include "spatial/octree.h"

/* The points in a ball, together with those in a cone. Either is left out by giving it no layers. */
typedef struct lum_probe {
    lum_vec3 center;
    struct {
        float reach; /* squared */
        uint32_t layers;
    } ball, cone;
    lum_vec3 direction;
    float cosine, sine; /* of half the cone's angle */
    bool boxed;         /* only what is also between these */
    lum_vec3 low, high;
} lum_probe;

typedef enum lum_probe_part {
    LUM_PROBE_CONE = 1 << 0,
    LUM_PROBE_BALL = 1 << 1,
} lum_probe_part;

/* The bits of a squared distance above an index. Ranks sort as the nearest points do. */
typedef uint64_t __attribute__((may_alias)) lum_rank;

/* Returns false if `direction` is zero or not finite. `angle` is from side to side, and not negative. */
bool lum_probe_aim(lum_probe *probe, lum_vec3 direction, float angle);

/* Which parts of the probe cover the site: lum_probe_part. */
unsigned lum_probe_parts(const lum_probe *probe, const lum_site *site);

/* Stores the first `capacity` in the order of the tree, and returns how many there are in all. */
size_t lum_search_all(const lum_space *space, const lum_probe *probe, lum_rank *ranks, size_t capacity);

/* Stores the lowest ranks, in order, and returns how many it has stored. */
size_t lum_search_nearest(const lum_space *space, const lum_probe *probe, lum_rank *ranks, size_t capacity);

static inline uint32_t lum_rank_index(lum_rank rank)
{
    return (uint32_t)rank;
}

static inline float lum_rank_square(lum_rank rank)
{
    const uint32_t bits = (uint32_t)(rank >> 32);
    float square;
    memcpy(&square, &bits, sizeof square);
    return square;
}
