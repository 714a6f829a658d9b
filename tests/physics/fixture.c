#include "physics/fixture.h"

#include <stdio.h>

lum_world *world;
int now;
const char *logged;
lum_entity e[64];
happening events[4096];
size_t event_count;
lum_asset block, field;

static scene playing;

size_t count_events(lum_component type)
{
    size_t count = 0;
    for (size_t i = 0; i < event_count; i++)
        count += events[i].type.id == type.id;
    return count;
}

static lum_status watch(lum_batch *batch)
{
    now = (int)batch->tick;
    for (lum_component type = LUM_CONTACT_BEGUN; type.id <= LUM_TRIGGER_LEFT.id; type.id++) {
        size_t count;
        const lum_contact *contacts = lum_batch_events(batch, type, &count);
        for (size_t i = 0; i < count && event_count < sizeof events / sizeof *events; i++)
            events[event_count++] = (happening){ type, now, contacts[i] };
    }
    if (playing.tick)
        playing.tick();
    if (playing.end && now == playing.ticks)
        playing.end();
    if (now == playing.ticks)
        lum_engine_quit(engine, 0);
    return LUM_OK;
}

static void declare(void)
{
    world = lum_engine_world(engine);
    REQUIRE_OK(lum_system_add(
        world, LUM_SYSTEM(.name = "watch", .run = watch, .flags = LUM_SYSTEM_MAIN_THREAD,
                          .reads = { LUM_CONTACT_BEGUN, LUM_CONTACT_ENDED, LUM_TRIGGER_ENTERED, LUM_TRIGGER_LEFT })));
    if (playing.declare)
        playing.declare();
}

void simulate(scene steps)
{
    needs_drivers("bullet");
    if (!gate)
        prepare(1);
    playing = steps;
    event_count = 0;
    const int status = play(&(script){ declare, steps.start, .story = steps.story, .options = steps.options });
    logged = captured();
    if (status != steps.status || (!status && *logged && !steps.story))
        ck_abort_msg("the status is %d, and the log has: %.1500s", status, logged);
    REQUIRE(steps.story || now == steps.ticks);
}

lum_entity fixed(lum_collider collider, lum_vec3 position)
{
    const lum_transform transform = { position, LUM_QUAT_IDENTITY, .scale = { 1, 1, 1 } };
    const lum_entity entity = LUM_SPAWN(world, { LUM_TRANSFORM, &transform }, { LUM_COLLIDER, &collider });
    REQUIRE(entity.id);
    return entity;
}

lum_entity moving(lum_collider collider, lum_vec3 position, lum_body body)
{
    const lum_entity entity = fixed(collider, position);
    REQUIRE_OK(lum_entity_set(world, entity, LUM_BODY, &body));
    return entity;
}

lum_entity add_floor(void)
{
    return fixed(BOX(200, 1, 200), V(0, -0.5f, 0));
}

lum_vec3 place(lum_entity entity)
{
    return ((const lum_transform *)lum_entity_read(world, entity, LUM_TRANSFORM))->position;
}

const lum_body *state(lum_entity entity)
{
    return lum_entity_read(world, entity, LUM_BODY);
}

lum_body *edit_state(lum_entity entity)
{
    return lum_entity_write(world, entity, LUM_BODY);
}

lum_transform *edit_pose(lum_entity entity)
{
    return lum_entity_write(world, entity, LUM_TRANSFORM);
}

void tilt(lum_entity entity, float degrees)
{
    edit_pose(entity)->rotation = lum_quat_turn(LUM_QUAT_IDENTITY, V(0, 0, 1), degrees * LUM_PI / 180);
}

void make_models(void)
{
    static const char cube[] = "v -.5 0 -.5\nv .5 0 -.5\nv .5 0 .5\nv -.5 0 .5\nv -.5 1 -.5\nv .5 1 -.5\nv .5 1 .5\n"
                               "v -.5 1 .5\nf 1 2 3 4\nf 8 7 6 5\nf 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1\n";
    char grid[2048];
    int length = 0;
    for (int i = 0; i < 25; i++)
        length += sprintf(grid + length, "v %d 0 %d\n", i % 5 * 10 - 20, i / 5 * 10 - 20);
    for (int i = 1; i < 20; i += i % 5 == 4 ? 2 : 1)
        length += sprintf(grid + length, "f %d %d %d %d\n", i, i + 5, i + 6, i + 1);
    block = lum_asset_create(engine, LUM_ASSET(.name = "block.obj", .bytes = cube, .byte_count = strlen(cube)));
    field = lum_asset_create(engine, LUM_ASSET(.name = "field.obj", .bytes = grid, .byte_count = length));
    REQUIRE(block.id && field.id);
}
