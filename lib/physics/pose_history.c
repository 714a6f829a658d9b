/* Keeps a ring of poses for each marked collider, and interpolates in it.
 *
 * A pose is that at the end of a tick, which is what replication sends. At most 30 are kept for each second,
 * so that the ring always spans LUM_MAX_REWIND. */
#include "physics/pose_history.h"

#include "world/builtin.h"
#include "world/raw_access.h"

enum {
    POSE_COUNT = 32
};

typedef struct pose_history {
    uint64_t newest_tick;
    uint32_t count, stride; /* the second in ticks */
    float reach;            /* of the shape, from the entity's origin */
    lum_vec3 positions[POSE_COUNT];
    lum_quat rotations[POSE_COUNT];
} pose_history;

lum_status lum_pose_histories_declare(lum_world *world)
{
    return lum_world_declare_builtin(
        world, LUM_LAG_COMPENSATED,
        LUM_BUILTIN_NAMED(pose_history, "lum_lag_compensated", LUM_KIND_COMPONENT, NULL,
                          LUM_FIELD(pose_history, newest_tick), LUM_FIELD(pose_history, count),
                          LUM_FIELD(pose_history, stride), LUM_FIELD(pose_history, reach),
                          LUM_FIELD(pose_history, positions), LUM_FIELD(pose_history, rotations)),
        NULL);
}

/* A collider that has been missing for a while begins anew. */
static void record(pose_history *history, const lum_proxy *proxy, uint64_t tick, uint32_t stride)
{
    const bool goes_on = history->stride == stride && history->newest_tick + stride == tick;
    const lum_pose pose = lum_proxy_pose(proxy);
    const lum_aabb box = proxy->placement.box;
    history->count = goes_on ? LUM_MIN(history->count, POSE_COUNT - 1) + 1 : 1;
    history->newest_tick = tick;
    history->stride = stride;
    history->reach = lum_length(lum_aabb_center(box) - lum_vec3a_from(pose.position)) + lum_length(lum_aabb_half(box));
    history->positions[tick / stride % POSE_COUNT] = pose.position;
    history->rotations[tick / stride % POSE_COUNT] = pose.rotation;
}

void lum_pose_histories_record(lum_world *world, const lum_proxy_store *proxies)
{
    const uint64_t tick = lum_world_tick(world);
    const uint32_t stride = (uint32_t)ceil(lum_world_tick_rate(world) * LUM_MAX_REWIND / (POSE_COUNT - 2));
    for (size_t i = 0; proxies->by_id.count && tick % stride == 0 && i < lum_world_table_count(world); i++) {
        const lum_table *table = lum_world_table_in_order(world, i);
        for (size_t row = 0; table->column_of[LUM_LAG_COMPENSATED.id] && row < table->count; row++) {
            const lum_proxy *proxy = lum_proxy_find(proxies, lum_table_entities(table)[row]);
            if (lum_proxy_collides(proxy))
                record(lum_world_edit_value(world, proxy->entity, LUM_LAG_COMPENSATED.id), proxy, tick, stride);
        }
    }
}

typedef struct search {
    const lum_collider_query *query;
    double now, then; /* in ticks */
    const lum_aabb_cast *bounds;
    lum_placed_visitor *visit;
    void *data;
} search;

static void visit_between(const search *self, const lum_proxy *proxy, lum_pose from, lum_pose to, float share)
{
    const lum_pose pose = { lum_vec3_lerp(from.position, to.position, share),
                            lum_quat_slerp(from.rotation, to.rotation, share) };
    const lum_placement placement = lum_placement_of(lum_proxy_geometry(proxy), pose);
    self->visit(self->data, proxy, &placement);
}

static lum_pose pose_at(const pose_history *history, uint64_t age)
{
    const size_t place = (history->newest_tick / history->stride - age) % POSE_COUNT;
    return (lum_pose){ history->positions[place], history->rotations[place] };
}

/* A save can hold any count and stride. */
static void visit_one(const search *self, const pose_history *history, lum_entity entity)
{
    const double newest = (double)history->newest_tick,
                 age = history->stride ? (newest - self->then) / history->stride : 0;
    if (!history->stride || !history->count || age > LUM_MIN(history->count, POSE_COUNT) - 1 + 1e-3)
        return;
    const uint64_t older = age > 0 ? (uint64_t)ceil(age - 1e-3) : 0;
    const lum_pose from = pose_at(history, older), to = pose_at(history, older - (older > 0));
    const float share = lum_clamp((float)((double)older - age), 0, 1);
    const lum_vec3a place = lum_vec3a_from(lum_vec3_lerp(from.position, to.position, share));
    if (age >= 0 && !(lum_aabb_cast_entry(self->bounds, lum_aabb_around(place, lum_floats_all(history->reach))) <= 1))
        return;
    const lum_proxy *proxy = lum_proxy_find(self->query->proxies, entity);
    if (!lum_proxy_collides(proxy) || !(proxy->filter.layers & self->query->filter.mask))
        return;
    if (age >= 0)
        visit_between(self, proxy, from, to, share);
    else
        visit_between(self, proxy, from, lum_proxy_pose(proxy), (float)((self->then - newest) / (self->now - newest)));
}

/* The handler of a message runs before the world counts its tick. */
void lum_pose_histories_visit(const lum_collider_query *query, const lum_aabb_cast *bounds, lum_placed_visitor *visit,
                              void *data)
{
    const lum_world *world = query->world;
    const double now = (double)lum_world_tick(world) + (world->in_tick && !atomic_load(&world->schedule.running));
    const search self = { query, now, now - query->rewind * lum_world_tick_rate(world), bounds, visit, data };
    for (size_t i = 0; i < lum_world_table_count(world); i++) {
        lum_table *table = lum_world_table_in_order(world, i);
        const pose_history *histories = lum_table_values(table, LUM_LAG_COMPENSATED);
        for (size_t row = 0; histories && row < table->count; row++)
            visit_one(&self, &histories[row], lum_table_entities(table)[row]);
    }
}
