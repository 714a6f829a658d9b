/* Physics as a subsystem, and the outlines of its colliders. It loads no driver until the world has one. */
#include "collision/wireframe.h"
#include "physics/physics_state.h"

#include <stdlib.h>

typedef struct line_style {
    lum_physics_draw_line *draw_line;
    void *data;
    lum_color color;
} line_style;

/* Every stage gets a sync, whether or not it asks anything, so that adding a system that only looks changes nothing. A
 * failure is kept for the tick's end. */
static void begin_stage(lum_cache *cache, lum_stage stage)
{
    if (lum_stage_is_of_tick(stage))
        lum_physics_sync(LUM_CONTAINER_OF(cache, lum_physics, cache), LUM_SYNC_EDIT);
}

/* What a write between ticks wakes must be in a snapshot or a checkpoint that has the write. */
static void settle(lum_cache *cache)
{
    lum_physics *physics = LUM_CONTAINER_OF(cache, lum_physics, cache);
    if (physics->failure.status != LUM_OK || lum_physics_is_synced(physics))
        return;
    lum_physics_drop_step(physics);
    lum_physics_sync_between_ticks(physics);
}

static lum_status create(void *state, lum_engine *engine)
{
    static const lum_component of_colliders[] = {
        LUM_COLLIDER, LUM_BODY, LUM_TRANSFORM, LUM_FAMILY, LUM_TILE_MAP, { 0 }
    };
    static const lum_component of_joints[] = { LUM_JOINT, { 0 } };
    lum_physics *physics = state;
    lum_world *world = physics->world = engine->world;
    if (lum_physics_declare(physics) != LUM_OK)
        return lum_error_status();
    physics->cache = (lum_cache){ .begin_stage = begin_stage, .settle = settle, .next = world->caches };
    world->caches = &physics->cache;
    physics->sight.is_blocked = lum_physics_blocks_sight;
    physics->settings = *(const lum_physics_settings *)lum_world_singleton(world, LUM_PHYSICS.id);
    physics->collider_tracker.watched = of_colliders;
    physics->joint_tracker.watched = of_joints;
    physics->step = (lum_step){ .scheduler = world->scheduler, .proxies = &physics->proxies };
    lum_shapes_init(&physics->shapes, world, lum_subsystem_state(engine, &lum_assets_subsystem));
    return LUM_OK;
}

/* A failure is kept for the next tick. */
static void rewound(void *physics)
{
    lum_physics_drop_step(physics);
    lum_physics_sync(physics, LUM_SYNC_RESTORE);
}

static void restored(void *state)
{
    lum_physics *physics = state;
    physics->version = physics->tiles_version = 0;
    rewound(physics);
}

/* A run with no tick, which only reads or converts a save, needs no driver. */
static lum_status begin(void *physics)
{
    restored(physics);
    return LUM_OK;
}

static void stop(void *physics)
{
    lum_physics_stop(physics);
}

static void destroy(void *state)
{
    lum_physics *physics = state;
    lum_refusals_free(&physics->refusals);
    lum_step_free(&physics->step);
    lum_contact_events_free(&physics->events);
    lum_ancestors_free(&physics->ancestors);
    lum_tracker_free(&physics->joint_tracker);
    lum_tracker_free(&physics->collider_tracker);
    lum_pair_store_free(&physics->pairs);
    lum_id_map_free(&physics->joints, free);
    lum_proxy_store_free(&physics->proxies);
    lum_shapes_free(&physics->shapes);
}

static lum_status run_phase(lum_physics *physics, lum_status (*phase)(lum_physics *physics))
{
    atomic_store(&physics->world->engine->activity, "physics, between two ticks");
    const lum_status status = phase(physics);
    atomic_store(&physics->world->engine->activity, NULL);
    return status;
}

static lum_status prepare_tick(void *physics)
{
    return run_phase(physics, lum_physics_kick);
}

static lum_status take_input(void *physics)
{
    return run_phase(physics, lum_physics_join);
}

static lum_status end_tick(void *physics)
{
    return run_phase(physics, lum_physics_sync_after_tick);
}

const lum_subsystem lum_physics_subsystem = {
    .name = "physics",
    .size = sizeof(lum_physics),
    .create = create,
    .open = begin,
    .close = stop,
    .destroy = destroy,
    .prepare_tick = prepare_tick,
    .take_input = take_input,
    .end_tick = end_tick,
    .rewound = rewound,
    .restored = restored,
};

static void draw_edge(void *data, lum_vec3 from, lum_vec3 to)
{
    const line_style *with = data;
    with->draw_line(with->data, from, to, with->color);
}

static lum_color color_of(const lum_proxy *proxy)
{
    static const uint32_t colors[] = { [LUM_SET_STATIC] = 0xffffff,
                                       [LUM_SET_KINEMATIC] = 0xff00ff,
                                       [LUM_SET_TRIGGER] = 0xffff00,
                                       [LUM_SET_ASLEEP] = 0x3060ff,
                                       [LUM_SET_AWAKE] = 0x00ff00 };
    return LUM_RGB(colors[proxy->is_trigger ? LUM_SET_TRIGGER : proxy->set]);
}

void lum_physics_outline(const lum_physics *physics, lum_physics_draw_line *draw_line, void *data)
{
    const lum_id_map *all = &physics->proxies.by_id;
    for (size_t i = 0; i < all->capacity; i++) {
        const lum_proxy *proxy = all->entries[i].value;
        if (lum_proxy_collides(proxy))
            lum_wireframe_draw(lum_proxy_geometry(proxy), &proxy->placement.frame, draw_edge,
                               &(line_style){ draw_line, data, color_of(proxy) });
    }
}
