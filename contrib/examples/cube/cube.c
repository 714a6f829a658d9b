/* cube: a crate that turns. With no camera or light in the world, default ones frame it and light it. */
#include <lumina.h>

typedef struct spin {
    lum_vec3 axis;
    float speed;
} spin;

static lum_component SPIN;

static lum_status turn(lum_batch *batch)
{
    lum_transform *transforms = lum_batch_write(batch, LUM_TRANSFORM);
    const spin *spins = lum_batch_read(batch, SPIN);
    for (size_t i = 0; i < batch->count; i++)
        transforms[i].rotation = lum_quat_turn(transforms[i].rotation, spins[i].axis, spins[i].speed * batch->dt);
    return LUM_OK;
}

static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    SPIN = LUM_COMPONENT(world, spin, LUM_FIELD(spin, axis), LUM_FIELD(spin, speed));
    return lum_system_add(world,
                          LUM_SYSTEM(.name = "turn", .run = turn, .reads = { SPIN }, .writes = { LUM_TRANSFORM }));
}

/* Runs once, for a new world: not after a restored save. */
static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    lum_entity cube = lum_entity_create(world);
    lum_entity_set(world, cube, LUM_TRANSFORM, &LUM_TRANSFORM_IDENTITY);
    lum_entity_set(world, cube, LUM_MODEL, &(lum_model){ .asset = lum_asset_load(engine, "crate.glb") });
    return lum_entity_set(world, cube, SPIN, &(spin){ .axis = { 0, 1, 0 }, .speed = 1 });
}

LUM_MODULE(.name = "cube", .declare = declare, .start = start);
