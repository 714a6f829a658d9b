/* Searches the trees for a query.
 *
 * The order of a search depends on the trees' history, and must not show. So each collider's hit is worked out on its
 * own, counts from when the boxes meet, and is ranked by its distance, rounded to a grid, and then by its handle. */
#include "physics/query.h"
#include "physics/pose_history.h"
#include "world/raw_access.h"

static const float ranks_per_metre = 4096;

typedef struct cast_search {
    const lum_collider_query *query;
    lum_shape_cast cast;
    lum_aabb_cast bounds;
    double ranks; /* in the whole way */
    float limit;  /* nothing beyond this can win */
    uint64_t rank;
    lum_collider_hit first;
} cast_search;

typedef struct overlap_search {
    const lum_collider_query *query;
    lum_aabb box;
    lum_overlap_visitor *visit;
    void *data;
} overlap_search;

static bool sees(const lum_collider_query *query, const lum_proxy *proxy)
{
    return (query->sees_triggers || !proxy->is_trigger) && proxy->entity.id != query->ignored[0].id &&
           proxy->entity.id != query->ignored[1].id;
}

/* Those that are rewound are not where the trees have them. */
static bool is_rewound(const lum_collider_query *query, const lum_proxy *proxy)
{
    return query->rewind > 0 && lum_world_value(query->world, proxy->entity, LUM_LAG_COMPENSATED.id);
}

static void cast_against_placed(void *data, const lum_proxy *proxy, const lum_placement *placement)
{
    cast_search *self = data;
    const float entry = lum_aabb_cast_entry(&self->bounds, placement->box);
    lum_shape_hit hit;
    if (entry > self->limit || !sees(self->query, proxy) ||
        !lum_geometry_cast(lum_proxy_geometry(proxy), &placement->frame, &self->cast, &hit))
        return;
    const float fraction = lum_max(hit.fraction, entry);
    const uint64_t rank = (uint64_t)llround(fraction * self->ranks);
    const lum_proxy *rival = self->first.proxy;
    if (rival && (rank > self->rank || (rank == self->rank && proxy->entity.id > rival->entity.id)))
        return;
    self->first = (lum_collider_hit){ proxy, hit.point, hit.normal, .fraction = fraction };
    self->rank = rank;
    self->limit = lum_min((float)((double)(rank + 1) / self->ranks) + 1e-6f, 1);
}

static void cast_against(void *data, void *item)
{
    const lum_proxy *proxy = item;
    if (!is_rewound(((const cast_search *)data)->query, proxy))
        cast_against_placed(data, proxy, &proxy->placement);
}

lum_collider_hit lum_colliders_cast(const lum_collider_query *query, lum_vec3a way, float gap)
{
    cast_search self = { query,
                         { query->probe, way, .gap = gap },
                         .ranks = lum_length(way) * ranks_per_metre,
                         .limit = 1,
                         .first.fraction = 1 };
    self.bounds = lum_shape_cast_bounds(&self.cast);
    for (lum_proxy_set set = LUM_SET_STATIC; set < LUM_SET_COUNT && lum_dot(way, way) >= 1e-12f; set++)
        if (set != LUM_SET_TRIGGER || query->sees_triggers)
            lum_tree_cast(&query->proxies->trees[set], &self.bounds, query->filter, &self.limit, cast_against, &self);
    if (query->rewind > 0 && lum_dot(way, way) >= 1e-12f)
        lum_pose_histories_visit(query, &self.bounds, cast_against_placed, &self);
    return self.first;
}

static void overlap_with_placed(void *data, const lum_proxy *proxy, const lum_placement *placement)
{
    const overlap_search *self = data;
    lum_proximity deepest;
    if (sees(self->query, proxy) && lum_aabb_overlaps(self->box, placement->box) &&
        lum_geometry_overlap(lum_proxy_geometry(proxy), &placement->frame, &self->query->probe, &deepest))
        self->visit(self->data,
                    &(lum_collider_hit){ proxy, deepest.point, deepest.normal, .depth = -deepest.distance });
}

static void overlap_with(void *data, void *item)
{
    const lum_proxy *proxy = item;
    if (!is_rewound(((const overlap_search *)data)->query, proxy))
        overlap_with_placed(data, proxy, &proxy->placement);
}

void lum_colliders_overlap(const lum_collider_query *query, lum_overlap_visitor *visit, void *data)
{
    overlap_search self = { query, lum_convex_bounds(&query->probe), visit, data };
    for (lum_proxy_set set = LUM_SET_STATIC; set < LUM_SET_COUNT; set++)
        if (set != LUM_SET_TRIGGER || query->sees_triggers)
            lum_tree_query(&query->proxies->trees[set], self.box, query->filter, overlap_with, &self);
    if (query->rewind > 0) {
        const lum_aabb_cast bounds = lum_aabb_cast_at_rest(self.box);
        lum_pose_histories_visit(query, &bounds, overlap_with_placed, &self);
    }
}
