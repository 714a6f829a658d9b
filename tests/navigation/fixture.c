#include "navigation/fixture.h"

#include <stdlib.h>

lum_world *world;
int event_counts[LUM_NAV_OFF_MESH + 1];
lum_vec3 corners[256];

static lum_status (*declare_more)(lum_engine *engine);

static lum_status count_events(lum_batch *batch)
{
    size_t count;
    const lum_nav_event *events = lum_batch_events(batch, LUM_NAV_EVENT, &count);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(lum_entity_has(world, events[i].agent, LUM_NAV_AGENT));
        event_counts[events[i].status]++;
    }
    return LUM_OK;
}

static lum_status declare(lum_engine *own)
{
    world = lum_engine_world(own);
    REQUIRE_OK(lum_system_add(world, LUM_SYSTEM(.name = "count_events", .run = count_events, .stage = LUM_STAGE_AI,
                                                .reads = { LUM_NAV_EVENT })));
    return declare_more ? declare_more(own) : LUM_OK;
}

static void end(void)
{
    lum_engine_destroy(engine);
    engine = NULL;
}

void begin_with(const char *options, lum_status (*more)(lum_engine *engine))
{
    static const lum_module module = { sizeof module, LUM_ABI_VERSION, "test", .declare = declare };
    needs_drivers("bullet recast");
    if (!world) {
        capture_start();
        REQUIRE_EQUAL(atexit(end), 0);
    }
    end();
    declare_more = more;
    start_module(&module, "--no-black-box %s", options);
    atomic_store(&world->warned_outside_tick, true);
}

void begin(void)
{
    begin_with("--workers 0", NULL);
}

void run(int ticks)
{
    if (lum_engine_step(engine, ticks) != LUM_OK)
        ck_abort_msg("a tick has failed: %.1000s", captured());
}

lum_entity add_shape(lum_shape shape, lum_vec3 position)
{
    const lum_transform transform = lum_transform_at(position);
    const lum_entity entity =
        LUM_SPAWN(world, { LUM_TRANSFORM, &transform }, { LUM_COLLIDER, &(lum_collider){ .shape = shape } });
    REQUIRE(entity.id);
    return entity;
}

lum_entity add_box(lum_vec3 low, lum_vec3 high)
{
    return add_shape(lum_shape_box(high.x - low.x, high.y - low.y, high.z - low.z), lum_vec3_lerp(low, high, 0.5f));
}

lum_entity add_floor(float width)
{
    return add_shape(lum_shape_box(width, 1, width), V(0, -0.5f, 0));
}

lum_entity add_mesh(lum_nav_mesh settings)
{
    return LUM_SPAWN(world, { LUM_NAV_MESH, &settings });
}

void add_wall_with_door(float z, float width)
{
    add_box(V(-0.15f, 0, -20), V(0.15f, 3, z - width / 2));
    add_box(V(-0.15f, 0, z + width / 2), V(0.15f, 3, 20));
}

lum_entity add_agent(lum_vec3 feet, lum_nav_agent agent, bool is_character)
{
    const lum_transform transform = lum_transform_at(feet);
    const lum_entity entity = is_character ? add_shape(lum_shape_capsule(0.3f, 1.8f), V(feet.x, feet.y + 0.91f, feet.z))
                                           : LUM_SPAWN(world, { LUM_TRANSFORM, &transform });
    if (is_character)
        REQUIRE_OK(lum_entity_set(world, entity, LUM_CHARACTER, NULL));
    REQUIRE_OK(lum_entity_set(world, entity, LUM_NAV_AGENT, &agent));
    return entity;
}

lum_nav_agent *agent_of(lum_entity entity)
{
    return lum_entity_write(world, entity, LUM_NAV_AGENT);
}

lum_transform *transform_of(lum_entity entity)
{
    return lum_entity_write(world, entity, LUM_TRANSFORM);
}

lum_vec3 feet_of(lum_entity entity)
{
    const lum_vec3 at = ((const lum_transform *)lum_entity_read(world, entity, LUM_TRANSFORM))->position;
    return V(at.x, at.y - (lum_entity_has(world, entity, LUM_CHARACTER) ? 0.9f : 0), at.z);
}

lum_path find_path(lum_vec3 from, lum_vec3 to)
{
    lum_path path;
    REQUIRE_OK(lum_nav_find_path(engine, LUM_PATH(.from = from, .to = to), corners, LUM_COUNT_OF(corners), &path));
    return path;
}
