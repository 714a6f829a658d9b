/* Casts and overlap tests against all the proxies. They change nothing, so any number may run at once, beside a step.
 */
#pragma once

#include "collision/shape_cast.h"
#include "physics/proxy.h"

typedef struct lum_collider_query {
    const lum_proxy_store *proxies;
    lum_convex probe;
    lum_layer_filter filter;
    bool sees_triggers;
    lum_entity ignored[2];
    const lum_world *world; /* only with the next */
    float rewind;           /* in seconds, for the colliders that keep their poses; or 0 */
} lum_collider_query;

typedef struct lum_collider_hit {
    const lum_proxy *proxy; /* NULL if there is none */
    lum_vec3a point, normal;
    float fraction; /* of a cast's way; 1 if nothing is hit */
    float depth;    /* of an overlap */
} lum_collider_hit;

/* Stops `gap` short of the first collider. Of those within a quarter of a millimetre, it takes the lowest handle. */
lum_collider_hit lum_colliders_cast(const lum_collider_query *query, lum_vec3a way, float gap);

/* Visits each collider once, at its deepest, in no particular order. */
typedef void lum_overlap_visitor(void *data, const lum_collider_hit *hit);
void lum_colliders_overlap(const lum_collider_query *query, lum_overlap_visitor *visit, void *data);
