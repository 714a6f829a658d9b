/* A module for town.sh: walkers wander between two yards and a roof, through a gate that opens and shuts, while a crate
 * is moved about and some of them come and go. */
#include <lumina.h>

enum {
    WALKERS = 16
};

typedef struct errands {
    uint32_t done;
    float way; /* the sum of the lengths of the paths that it has asked for */
} errands;

static lum_component ERRANDS;

static lum_entity add_box(lum_world *world, lum_vec3 position, lum_vec3 size, float tilt)
{
    const lum_quat rotation = lum_quat_turn(LUM_QUAT_IDENTITY, lum_vec3_make(1, 0, 0), tilt);
    return LUM_SPAWN(world, { LUM_TRANSFORM, &(lum_transform){ position, rotation, size } },
                     { LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_box(1, 1, 1) } },
                     { LUM_MODEL, &(lum_model){ .mesh = LUM_CUBE, .tint = LUM_RGB(0x707070) } });
}

static void add_walker(lum_world *world, int number)
{
    const lum_transform pose = lum_transform_at(lum_vec3_make((float)number - 8, 0.91f, 8));
    const lum_entity walker = LUM_SPAWN(world, { LUM_TRANSFORM, &pose }, { LUM_NAV_AGENT, NULL }, { ERRANDS, NULL },
                                        { LUM_LIFETIME, &(lum_lifetime){ .seconds = 3 + number } });
    if (number % 2)
        return;
    lum_entity_set(world, walker, LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_capsule(0.3f, 1.8f) });
    lum_entity_set(world, walker, LUM_CHARACTER, NULL);
}

static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    add_box(world, (lum_vec3){ 0, -0.5f, 0 }, (lum_vec3){ 20, 1, 20 }, 0);
    add_box(world, (lum_vec3){ -5.5f, 1, 0 }, (lum_vec3){ 9, 2, 0.3f }, 0);
    add_box(world, (lum_vec3){ 5.5f, 1, 0 }, (lum_vec3){ 9, 2, 0.3f }, 0);
    add_box(world, (lum_vec3){ -7, 0.75f, -7 }, (lum_vec3){ 6, 1.5f, 4 }, 0);
    add_box(world, (lum_vec3){ -7, 0.65f, -3.7f }, (lum_vec3){ 2, 0.2f, 3.1f }, 0.52f);
    for (int i = 1; i < 6; i++)
        add_box(world, (lum_vec3){ -4, 0, -7 }, (lum_vec3){ 6 - (float)i, 0.5f * (float)i, 2 }, 0);
    lum_entity_set_name(world, add_box(world, (lum_vec3){ 4, 0.5f, 4 }, (lum_vec3){ 2, 1, 2 }, 0), "crate");
    for (int i = 0; i < WALKERS; i++)
        add_walker(world, i);
    const lum_vec3 eye = { 3, 17, 12 };
    const lum_transform view = { eye, lum_quat_looking(lum_vec3_scale(eye, -1)), { 1, 1, 1 } };
    return LUM_SPAWN(world, { LUM_TRANSFORM, &view }, { LUM_CAMERA, NULL }, { LUM_NAV_MESH, NULL }).id
               ? LUM_OK
               : lum_error_status();
}

static lum_status rearrange(lum_batch *batch)
{
    lum_world *world = batch->world;
    if (batch->tick % 100 == 40)
        lum_entity_set_name(world, add_box(world, (lum_vec3){ 0, 1, 0 }, (lum_vec3){ 2, 2, 0.1f }, 0), "gate");
    if (batch->tick % 100 == 70)
        lum_entity_destroy(world, lum_entity_find(world, "gate"));
    if (batch->tick % 45 == 0) {
        lum_transform *crate = lum_entity_write(world, lum_entity_find(world, "crate"), LUM_TRANSFORM);
        crate->position.x = 6 * lum_sin((float)batch->tick);
        add_walker(world, (int)(batch->tick % WALKERS));
    }
    return LUM_OK;
}

static lum_status wander(lum_batch *batch)
{
    lum_nav_agent *agents = lum_batch_write(batch, LUM_NAV_AGENT);
    errands *tallies = lum_batch_write(batch, ERRANDS);
    for (size_t i = 0; i < batch->count; i++) {
        if (agents[i].corner_count)
            continue;
        lum_random dice = lum_batch_random(batch, batch->entities[i]);
        const float x = lum_random_between(&dice, -9, 9), z = lum_random_between(&dice, -9, 9);
        lum_path path;
        if (lum_nav_find_path(batch->engine, LUM_PATH(.from = { 0, 0, 8 }, .to = { x, 1, z }), NULL, 0, &path) !=
            LUM_OK)
            return lum_error_status();
        if (agents[i].status == LUM_NAV_ARRIVED && !tallies[i].done++)
            LUM_LOG_INFO("town", "a walker has arrived");
        tallies[i].way += path.length;
        lum_nav_agent_go(&agents[i], path.end);
    }
    return LUM_OK;
}

static lum_status draw(lum_batch *batch)
{
    return lum_nav_draw(batch->engine);
}

static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    ERRANDS = LUM_COMPONENT(world, errands, LUM_FIELD(errands, done), LUM_FIELD(errands, way));
    lum_system_add(world, LUM_SYSTEM(.name = "rearrange", .run = rearrange, .flags = LUM_SYSTEM_MAIN_THREAD));
    lum_system_add(world, LUM_SYSTEM(.name = "wander", .run = wander, .stage = LUM_STAGE_AI, .batch_size = 4,
                                     .reads = { LUM_PHYSICS }, .writes = { LUM_NAV_AGENT, ERRANDS }));
    return lum_system_add(
        world, LUM_SYSTEM(.name = "draw", .run = draw, .stage = LUM_STAGE_RENDER, .flags = LUM_SYSTEM_MAIN_THREAD));
}

LUM_MODULE(.name = "town", .declare = declare, .start = start);
