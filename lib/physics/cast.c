/* Casts and overlaps. The simulation changes only between stages, and a query changes nothing, so none takes a lock. */
#include "base/sized_struct.h"
#include "physics/proxies.h"
#include "physics/validate.h"
#include "world/access_check.h"

/* What is no further than this behind a surface is in sight, since a target may stand on the floor. */
static const float sight_margin = 0.01f;

/* `start` has no stage to have flushed for it. */
static lum_status admit(lum_physics *physics, const char *function)
{
    lum_caller caller;
    lum_world *world = physics->world;
    if (!lum_caller_open(&caller, world, function, LUM_PHYSICS, LUM_KIND_SINGLETON, LUM_ACCESS_READ))
        return lum_error_status();
    if (!world->started && !world->former && !caller.visit && !lum_thread_state_current()->fiber)
        return !physics->is_restored && physics->clock ? lum_physics_sync(physics) : lum_physics_rebuild(physics);
    const int running = atomic_load(&world->schedule.running);
    if (running && lum_stage_is_of_tick((lum_stage)(running - 1)))
        return LUM_OK;
    return lum_caller_refuse(
        &caller, "calls %s between ticks, when the physics step is in flight; call it in a tick's stage", function);
}

static lum_status make_probe(lum_sim_probe *probe, const lum_cast_desc *desc, const lum_world *world)
{
    *probe = (lum_sim_probe){ .part = { LUM_SHAPE_SPHERE, .pose = { desc->from, LUM_QUAT_IDENTITY } },
                              .layers = UINT32_MAX,
                              .mask = desc->mask ? desc->mask : UINT32_MAX,
                              .sees_triggers = desc->flags & LUM_CAST_TRIGGERS,
                              .ignored = { lum_world_resolve(world, desc->ignore).id } };
    if (!lum_check_vector(".from", desc->from, 2 * LUM_PHYSICS_EXTENT) ||
        !lum_check_vector(".to", desc->to, 2 * LUM_PHYSICS_EXTENT))
        return LUM_ERROR_INVALID;
    if (!desc->shape)
        return LUM_OK;
    const lum_transform place = { desc->from, LUM_QUAT_IDENTITY, .scale = { 1, 1, 1 } };
    if (desc->shape->kind > LUM_SHAPE_CAPSULE)
        return lum_fail(LUM_ERROR_INVALID, "its .shape is not a box, a sphere or a capsule");
    if (!lum_check_shape(desc->shape, place.scale))
        return LUM_ERROR_INVALID;
    probe->part = lum_shape_part(desc->shape, &place);
    return LUM_OK;
}

/* Returns NULL after lum_fail. */
static const lum_physics *begin(lum_engine *engine, lum_cast_desc *own, const lum_cast_desc *desc, lum_sim_probe *probe,
                                const char *function)
{
    lum_physics *physics = lum_engine_physics(engine, function);
    if (!physics || lum_descriptor_read(own, sizeof *own, desc, function) != LUM_OK ||
        admit(physics, function) != LUM_OK)
        return NULL;
    if (make_probe(probe, own, physics->world) == LUM_OK)
        return physics;
    lum_fail(LUM_ERROR_INVALID, "%s: %s", function, lum_error_message());
    return NULL;
}

lum_status lum_physics_cast(lum_engine *engine, const lum_cast_desc *desc, lum_hit *hit)
{
    LUM_REQUIRE_ARGUMENT(hit, LUM_ERROR_INVALID);
    *hit = (lum_hit){ 0 };
    lum_cast_desc own;
    lum_sim_probe probe;
    const lum_physics *physics = begin(engine, &own, desc, &probe, __func__);
    if (!physics)
        return lum_error_status();
    const lum_vec3 way = lum_vec3_subtract(own.to, own.from);
    lum_sim_hit first = { .share = 1 };
    if (physics->sim && physics->shapes.driver->cast(physics->sim, &probe, way, 0, &first) != LUM_OK)
        return lum_error_status();
    *hit = (lum_hit){
        { first.id }, first.id ? first.point : own.to, first.normal, .distance = first.share * lum_vec3_length(way)
    };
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

static void offer(void *data, const lum_sim_hit *hit)
{
    shortlist *list = data;
    size_t at = list->count++;
    if (at >= list->capacity) {
        if (list->capacity && hit->id < list->heap->id)
            sift_down(list->heap, list->capacity, (lum_entity){ hit->id });
        return;
    }
    for (; at && list->heap[(at - 1) / 2].id < hit->id; at = (at - 1) / 2)
        list->heap[at] = list->heap[(at - 1) / 2];
    list->heap[at].id = hit->id;
}

lum_status lum_physics_overlap(lum_engine *engine, const lum_cast_desc *desc, lum_entity *found, size_t capacity,
                               size_t *count)
{
    LUM_REQUIRE_ARGUMENT(count && (found || !capacity), LUM_ERROR_INVALID);
    *count = 0;
    lum_cast_desc own;
    lum_sim_probe probe;
    shortlist list = { found, capacity, 0 };
    const lum_physics *physics = begin(engine, &own, desc, &probe, __func__);
    if (!physics || (physics->sim && physics->shapes.driver->overlap(physics->sim, &probe, offer, &list) != LUM_OK))
        return lum_error_status();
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
    const lum_sim_probe ray = { .part = { LUM_SHAPE_SPHERE, .pose = { eye, LUM_QUAT_IDENTITY } },
                                .layers = UINT32_MAX,
                                .mask = layers,
                                .ignored = { seer.id, seen.id } };
    const lum_vec3 way = lum_vec3_subtract(place, eye);
    lum_sim_hit hit = { 0 };
    if (physics->sim && lum_vec3_is_within(eye, LUM_PHYSICS_EXTENT) && lum_vec3_is_within(place, LUM_PHYSICS_EXTENT))
        physics->shapes.driver->cast(physics->sim, &ray, way, 0, &hit);
    return hit.id && lum_vec3_dot(lum_vec3_subtract(hit.point, place), hit.normal) > sight_margin;
}
