/* Physics as a subsystem, and the outlines of its colliders. It loads no driver until the world has one. */
#include "physics/proxies.h"
#include "world/raw_access.h"

#include <lumina/log.h>

enum {
    COMPLAINTS_AT_ONCE = 16
};

/* The message up to its first number stands for the flaw, so that one whose value keeps changing is told once. */
void lum_physics_refuse(lum_physics *physics, lum_entity entity, uint64_t *flaw)
{
    const char *message = lum_error_message();
    const uint64_t hash = lum_hash_bytes(message, strcspn(message, "-0123456789(")) | 1;
    if (*flaw == hash)
        return;
    *flaw = hash;
    atomic_fetch_add(&physics->world->failures, 1);
    if (lum_throttle_admit(&physics->complaints, &(uint64_t){ 0 }))
        physics->complaints_left = COMPLAINTS_AT_ONCE;
    if (!physics->complaints_left)
        return;
    physics->complaints_left--;
    if (entity.id)
        LUM_LOG_ERROR("physics", "%s is left out: %s", lum_world_label(physics->world, entity).text, message);
    else
        LUM_LOG_ERROR("physics", "a change to LUM_PHYSICS is undone: %s", message);
}

/* Every stage gets a flush, whether or not it asks anything, so that adding a system that only looks changes nothing.
 */
static void begin_stage(lum_cache *cache, lum_stage stage)
{
    lum_physics *physics = LUM_CONTAINER_OF(cache, lum_physics, cache);
    if (!lum_stage_is_of_tick(stage) || physics->failure.status != LUM_OK)
        return;
    const lum_status status = lum_physics_sync(physics);
    if (status != LUM_OK) {
        lum_error_keep(&physics->failure, status);
        lum_physics_clear(physics);
    }
    physics->world->sight = physics->proxies.count ? &physics->sight : NULL;
}

static lum_status flush(lum_physics *physics)
{
    if (physics->failure.status != LUM_OK)
        return lum_error_raise(&physics->failure);
    return lum_physics_sync_after_tick(physics);
}

static void destroy(lum_cache *cache)
{
    lum_physics *physics = LUM_CONTAINER_OF(cache, lum_physics, cache);
    lum_physics_clear(physics);
    lum_shapes_sweep(&physics->shapes);
    lum_id_map_free(&physics->shapes.index, NULL);
    lum_id_map_free(&physics->proxies, NULL);
    lum_id_map_free(&physics->joints, NULL);
    lum_vector_free(&physics->moved);
    lum_contacts_free(&physics->contacts);
}

static lum_status create(void *state, lum_engine *engine)
{
    lum_physics *physics = state;
    lum_world *world = engine->world;
    physics->cache = (lum_cache){ .begin_stage = begin_stage, .destroy = destroy, .next = world->caches };
    physics->sight.is_blocked = lum_physics_blocks_sight;
    physics->world = world;
    physics->shapes = (lum_shapes){ .world = world, .assets = lum_subsystem_state(engine, &lum_assets_subsystem) };
    physics->is_invalid = true;
    world->caches = &physics->cache;
    if (lum_physics_declare(physics) != LUM_OK)
        return lum_error_status();
    physics->settings = *lum_physics_settings_of(world);
    return LUM_OK;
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
    return run_phase(physics, flush);
}

static void stop(void *physics)
{
    lum_physics_stop(physics);
}

static void restored(void *physics)
{
    ((lum_physics *)physics)->is_restored = true;
}

const lum_subsystem lum_physics_subsystem = {
    .name = "physics",
    .size = sizeof(lum_physics),
    .create = create,
    .close = stop,
    .prepare_tick = prepare_tick,
    .take_input = take_input,
    .end_tick = end_tick,
    .rewound = restored,
    .restored = restored,
};

typedef struct line_style {
    lum_physics_draw_line *draw_line;
    void *data;
    lum_color color;
} line_style;

static void draw_edge(void *data, lum_vec3 from, lum_vec3 to)
{
    const line_style *with = data;
    with->draw_line(with->data, from, to, with->color);
}

static lum_color color_of(const lum_proxy *proxy)
{
    if (proxy->collider.flags & LUM_COLLIDER_TRIGGER)
        return LUM_RGB(0xffff00);
    if (proxy->state.kind == LUM_BODY_DYNAMIC)
        return proxy->state.is_asleep ? LUM_RGB(0x3060ff) : LUM_RGB(0x00ff00);
    return proxy->state.kind == LUM_BODY_KINEMATIC ? LUM_RGB(0xff00ff) : LUM_RGB(0xffffff);
}

void lum_physics_outline(const lum_physics *physics, lum_physics_draw_line *draw_line, void *data)
{
    LUM_LIST_FOR_EACH(link, &physics->proxy_list) {
        const lum_proxy *proxy = LUM_CONTAINER_OF(link, lum_proxy, link);
        if (proxy->shape)
            physics->shapes.driver->outline(proxy->shape->made, lum_proxy_pose(proxy), draw_edge,
                                            &(line_style){ draw_line, data, color_of(proxy) });
    }
}
