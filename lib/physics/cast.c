/* The public casts and overlaps. Proxies change only while no system runs, so none takes a lock. */
#include "base/sized_struct.h"
#include "physics/physics_state.h"
#include "physics/query.h"
#include "physics/validate.h"
#include "world/access_check.h"

#include <lumina/cast.h>

/* What is no further than this behind a surface is in sight, since a target may stand on the floor. */
static const float sight_margin = 0.01f;

/* `start` has no stage to have synced for it, and nor has the host of an engine that it steps. */
const lum_physics *lum_physics_admit_query(lum_engine *engine, const char *function)
{
    lum_caller caller;
    lum_physics *physics = lum_engine_physics(engine, function);
    if (!physics ||
        !lum_caller_open(&caller, physics->world, function, LUM_PHYSICS, LUM_KIND_SINGLETON, LUM_ACCESS_READ))
        return NULL;
    const lum_world *world = physics->world;
    if (!caller.visit && !world->visit && !world->local->visit && !world->former) {
        if (!world->started)
            lum_physics_sync(physics, LUM_SYNC_RESTORE);
        else if (world->outside_tick)
            physics->cache.settle(&physics->cache);
    }
    return lum_error_raise(&physics->failure) == LUM_OK ? physics : NULL;
}

static lum_convex point_at(lum_vec3 position)
{
    return (lum_convex){ .pose = lum_mat34_make(lum_vec3a_from(position), LUM_QUAT_IDENTITY) };
}

static bool check_cast(const lum_cast_desc *desc)
{
    if (!lum_check_vector(".from", desc->from, 2 * LUM_PHYSICS_EXTENT) ||
        !lum_check_vector(".to", desc->to, 2 * LUM_PHYSICS_EXTENT) ||
        !lum_check_number(".rewind", desc->rewind, 0, LUM_MAX_REWIND))
        return false;
    if (desc->shape && desc->shape->kind > LUM_SHAPE_CAPSULE) {
        lum_fail(LUM_ERROR_INVALID, "its .shape is not a box, a sphere or a capsule");
        return false;
    }
    return !desc->shape || lum_check_shape(desc->shape, LUM_TRANSFORM_IDENTITY.scale);
}

static lum_status begin(lum_engine *engine, lum_cast_desc *own, const lum_cast_desc *desc, lum_collider_query *query,
                        const char *function)
{
    const lum_physics *physics = lum_physics_admit_query(engine, function);
    if (!physics || lum_descriptor_read(own, sizeof *own, desc, function) != LUM_OK)
        return lum_error_status();
    if (!check_cast(own))
        return lum_fail(LUM_ERROR_INVALID, "%s: %s", function, lum_error_message());
    const lum_transform place = lum_transform_at(own->from);
    *query = (lum_collider_query){ &physics->proxies,
                                   own->shape ? lum_shape_to_convex(own->shape, &place) : point_at(own->from),
                                   { UINT32_MAX, own->mask ? own->mask : UINT32_MAX },
                                   .sees_triggers = own->flags & LUM_CAST_TRIGGERS,
                                   .ignored = { lum_world_resolve(physics->world, own->ignore) },
                                   .world = physics->world,
                                   .rewind = own->rewind };
    return LUM_OK;
}

lum_status lum_physics_cast(lum_engine *engine, const lum_cast_desc *desc, lum_hit *hit)
{
    LUM_REQUIRE_ARGUMENT(hit, LUM_ERROR_INVALID);
    *hit = (lum_hit){ 0 };
    lum_cast_desc own = { 0 };
    lum_collider_query query;
    const lum_status status = begin(engine, &own, desc, &query, __func__);
    if (status != LUM_OK)
        return status;
    const lum_vec3 way = lum_vec3_subtract(own.to, own.from);
    const lum_collider_hit first = lum_colliders_cast(&query, lum_vec3a_from(way), 0);
    *hit = (lum_hit){ .point = own.to, .distance = first.fraction * lum_vec3_length(way) };
    if (first.proxy) {
        hit->entity = first.proxy->entity;
        hit->point = lum_vec3_from(first.point);
        hit->normal = lum_vec3_from(first.normal);
    }
    return LUM_OK;
}

/* The lowest handles so far, with the highest of them on top. */
typedef struct shortlist {
    lum_entity *heap;
    size_t capacity, count;
} shortlist;

static void sift_down(lum_entity *heap, size_t count, lum_entity entity)
{
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].id > heap[child].id;
        if (heap[child].id < entity.id)
            break;
        heap[at] = heap[child];
    }
    heap[at] = entity;
}

static void offer(void *data, const lum_collider_hit *hit)
{
    shortlist *list = data;
    const lum_entity entity = hit->proxy->entity;
    size_t at = list->count++;
    if (at >= list->capacity) {
        if (list->capacity && entity.id < list->heap->id)
            sift_down(list->heap, list->capacity, entity);
        return;
    }
    for (; at && list->heap[(at - 1) / 2].id < entity.id; at = (at - 1) / 2)
        list->heap[at] = list->heap[(at - 1) / 2];
    list->heap[at] = entity;
}

lum_status lum_physics_overlap(lum_engine *engine, const lum_cast_desc *desc, lum_entity *found, size_t capacity,
                               size_t *count)
{
    LUM_REQUIRE_ARGUMENT(count && (found || !capacity), LUM_ERROR_INVALID);
    *count = 0;
    lum_cast_desc own;
    lum_collider_query query;
    const lum_status status = begin(engine, &own, desc, &query, __func__);
    if (status != LUM_OK)
        return status;
    shortlist list = { found, capacity, 0 };
    lum_colliders_overlap(&query, offer, &list);
    for (size_t left = LUM_MIN(list.count, capacity); left > 1; left--) {
        const lum_entity highest = found[0];
        sift_down(found, left - 1, found[left - 1]);
        found[left - 1] = highest;
    }
    *count = list.count;
    return LUM_OK;
}

bool lum_physics_blocks_sight(const lum_occlusion *sight, lum_entity seer, lum_vec3 eye, lum_entity seen,
                              lum_vec3 place, uint32_t layers)
{
    const lum_physics *physics = LUM_CONTAINER_OF(sight, lum_physics, sight);
    if (!lum_vec3_is_within(eye, LUM_PHYSICS_EXTENT) || !lum_vec3_is_within(place, LUM_PHYSICS_EXTENT))
        return false;
    const lum_collider_query ray = {
        &physics->proxies, point_at(eye), { UINT32_MAX, layers }, .ignored = { seer, seen }
    };
    const lum_collider_hit hit = lum_colliders_cast(&ray, lum_vec3a_from(lum_vec3_subtract(place, eye)), 0);
    return hit.proxy && lum_dot(hit.point - lum_vec3a_from(place), hit.normal) > sight_margin;
}
