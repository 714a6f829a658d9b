/* checkpoints take|rewind: prints the microseconds that one takes, for workloads/checkpoint.cpp. It is a program of its
 * own because the shared library does not export these calls. */
#include "world/checkpoint.h"

#include <lumina.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    ENTITIES = 100000,
    FIRST_ACTIVE = 50000,
    ACTIVE = 1000,
    DEPTH = 8,
    REPEATS = 200,
};

typedef struct position {
    lum_vec3 value;
} position, velocity;

static lum_world *world;
static lum_component POSITION;
static lum_entity entities[ENTITIES];
static lum_world_checkpoint *kept[DEPTH + 1]; /* a ring, by tick */

static void require(bool condition)
{
    if (condition)
        return;
    fprintf(stderr, "checkpoints: a call failed, or a rewind was wrong: %s\n", lum_error_message());
    _Exit(EXIT_FAILURE);
}

static void tick(void)
{
    for (size_t i = FIRST_ACTIVE; i < FIRST_ACTIVE + ACTIVE; i++)
        ((position *)lum_entity_write(world, entities[i], POSITION))->value.y++;
    require(lum_world_step(world) == LUM_OK);
}

static lum_time time_checkpoint(void)
{
    const lum_time start = lum_clock_now();
    lum_world_checkpoint **place = &kept[lum_world_tick(world) % (DEPTH + 1)];
    lum_world_checkpoint_destroy(*place);
    *place = lum_world_checkpoint_create(world);
    require(*place);
    return lum_clock_now() - start;
}

static lum_time time_rewind(void)
{
    const uint64_t target = lum_world_tick(world) - DEPTH;
    const lum_time start = lum_clock_now();
    require(lum_world_rewind(world, kept[target % (DEPTH + 1)]) == LUM_OK);
    const lum_time spent = lum_clock_now() - start;
    const position *moved = lum_entity_read(world, entities[FIRST_ACTIVE], POSITION);
    require((uint64_t)moved->value.y == target);
    return spent;
}

int main(int argc, char **argv)
{
    require((world = lum_world_create(NULL)));
    POSITION = LUM_COMPONENT(world, position, LUM_FIELD(position, value));
    const lum_part parts[] = { { POSITION, NULL },
                               { LUM_COMPONENT(world, velocity, LUM_FIELD(velocity, value)), NULL } };
    require(lum_entity_create_many(world, parts, LUM_COUNT_OF(parts), entities, ENTITIES) == LUM_OK);
    time_checkpoint();

    lum_time taking = 0, rewinding = 0;
    for (int i = 0; i < REPEATS; i++) {
        for (int j = 0; j < DEPTH; j++) {
            tick();
            taking += time_checkpoint();
        }
        rewinding += time_rewind();
    }
    printf("%f\n", (double)(argc > 1 && strcmp(argv[1], "rewind") == 0 ? rewinding : taking / DEPTH) / 1e3 / REPEATS);

    for (size_t i = 0; i <= DEPTH; i++)
        lum_world_checkpoint_destroy(kept[i]);
    lum_world_destroy(world);
    return EXIT_SUCCESS;
}
