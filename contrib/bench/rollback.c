/* rollback tick|back [OPTION...]: prints the milliseconds that one tick takes, or a rollback of 8, for
 * workloads/rollback.cpp. It is a program of its own because the shared library does not export checkpoints. */
#include "simulation/checkpoint.h"

#include <lumina.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    STACKS_A_SIDE = 10,
    STACK_HEIGHT = 5,
    MOVERS = 5000,
    SETTLING_TICKS = 120,
    DEPTH = 8,
    REPEATS = 50,
};

typedef struct velocity {
    lum_vec3 value;
} velocity;

static lum_component VELOCITY;
static lum_entity top_box;

static void require(bool condition, const char *complaint)
{
    if (condition)
        return;
    fprintf(stderr, "rollback: %s\n", complaint ? complaint : lum_error_message());
    _Exit(EXIT_FAILURE);
}

static lum_status move(lum_batch *batch)
{
    lum_transform *transforms = lum_batch_write(batch, LUM_TRANSFORM);
    const velocity *velocities = lum_batch_read(batch, VELOCITY);
    for (size_t i = 0; i < batch->count; i++)
        transforms[i].position = lum_vec3_add(transforms[i].position, lum_vec3_scale(velocities[i].value, batch->dt));
    return LUM_OK;
}

static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    VELOCITY = LUM_COMPONENT(world, velocity, LUM_FIELD(velocity, value));
    return lum_system_add(world,
                          LUM_SYSTEM(.name = "move", .run = move, .reads = { VELOCITY }, .writes = { LUM_TRANSFORM }));
}

static lum_entity spawn(lum_world *world, lum_vec3 place, lum_component type, const void *value)
{
    const lum_transform transform = lum_transform_at(place);
    const lum_entity entity = LUM_SPAWN(world, { LUM_TRANSFORM, &transform }, { type, value });
    require(entity.id, NULL);
    return entity;
}

static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    spawn(world, (lum_vec3){ 0, -0.5f, 0 }, LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_box(100, 1, 100) });
    for (int i = 0; i < STACKS_A_SIDE * STACKS_A_SIDE * STACK_HEIGHT; i++) {
        const int stack = i / STACK_HEIGHT, column = stack % STACKS_A_SIDE, row = stack / STACKS_A_SIDE;
        const lum_vec3 place = { 2 * (float)column, 0.5f + (float)(i % STACK_HEIGHT), 2 * (float)row };
        top_box = spawn(world, place, LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_box(1, 1, 1) });
        require(lum_entity_set(world, top_box, LUM_BODY, &(lum_body){ .flags = LUM_BODY_NEVER_SLEEPS }) == LUM_OK,
                NULL);
    }
    for (int i = 0; i < MOVERS; i++)
        spawn(world, (lum_vec3){ (float)i, 20, 0 }, VELOCITY, &(velocity){ { 1, 0, (float)(i % 7) } });
    return LUM_OK;
}

static void run_ticks(lum_simulation *simulation, int count)
{
    while (count--)
        require(lum_simulation_take_input(simulation, NULL, 0) == LUM_OK &&
                    lum_simulation_run_tick(simulation) == LUM_OK,
                NULL);
}

static uint64_t hash_of(lum_world *world)
{
    uint64_t hash;
    require(lum_world_hash(world, &hash) == LUM_OK, NULL);
    return hash;
}

static lum_time time_tick(lum_simulation *simulation)
{
    const lum_time began = lum_clock_now();
    run_ticks(simulation, DEPTH);
    return (lum_clock_now() - began) / DEPTH;
}

static lum_time time_rollback(lum_engine *engine)
{
    lum_checkpoint *past = lum_simulation_checkpoint(engine->simulation);
    require(past, NULL);
    run_ticks(engine->simulation, DEPTH);
    const uint64_t first_result = hash_of(engine->world);
    const lum_time began = lum_clock_now();
    require(lum_simulation_rewind(engine->simulation, past) == LUM_OK, NULL);
    run_ticks(engine->simulation, DEPTH);
    const lum_time spent = lum_clock_now() - began;
    require(hash_of(engine->world) == first_result, "the ticks have come out otherwise the second time");
    lum_checkpoint_destroy(past);
    return spent;
}

int main(int argc, char **argv)
{
    require(argc > 1, "give tick or back, and then options of lumina-run");
    const lum_module module = { sizeof module, LUM_ABI_VERSION, "rollback", declare, start, NULL };
    lum_engine *engine = lum_engine_create(LUM_ENGINE(.argc = argc - 1, .argv = argv + 1, .module = &module));
    require(engine && lum_engine_start(engine) == LUM_OK && lum_engine_step(engine, SETTLING_TICKS) == LUM_OK, NULL);
    lum_time spent = 0;
    for (int i = 0; i < REPEATS; i++)
        spent += strcmp(argv[1], "back") == 0 ? time_rollback(engine) : time_tick(engine->simulation);
    const lum_transform *top = lum_entity_read(engine->world, top_box, LUM_TRANSFORM);
    require(fabsf(top->position.y - (STACK_HEIGHT - 0.5f)) < 0.1f, "a stack has fallen");
    printf("%f\n", (double)spent / 1e6 / REPEATS);
    const int status = lum_engine_stop(engine);
    lum_engine_destroy(engine);
    return status;
}
