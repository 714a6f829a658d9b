/* What the world's tests share: a world with a few types, in each of the pools that matter. */
#pragma once

#include "job/pool.h"

#include <stdio.h>

typedef struct place {
    float x, y;
} place;

typedef struct health {
    int32_t points;
} health;

typedef struct target {
    lum_entity entity;
} target;

typedef struct score {
    uint64_t total;
} score;

typedef struct hit {
    lum_entity entity;
    int32_t damage;
} hit;

typedef struct item {
    lum_entity maker;
    uint16_t weight;
} item;

extern lum_world *world;
extern lum_component PLACE, HEALTH, TARGET, FROZEN, SCORE, HIT, ITEM;

static const lum_entity nobody;

/* Makes `world`, on `pool` if there is one, and declares the types. */
void start_world(uint32_t flags);
void stop_world(void);

#define TEST_IN_SOME_WORLDS(name, count, flags) \
    static void name##_steps(void);             \
    TEST_IN_SOME_POOLS(name, 0, count)          \
    {                                           \
        start_world(flags);                     \
        name##_steps();                         \
        stop_world();                           \
    }                                           \
    static void name##_steps(void)

#define TEST_IN_WORLDS(name) TEST_IN_SOME_WORLDS(name, ALL_POOLS, 0)
#define TEST_IN_A_WORLD(name) TEST_IN_SOME_WORLDS(name, 1, 0)
#define TEST_WITH_VALIDATION(name) TEST_IN_SOME_WORLDS(name, 1, LUM_WORLD_VALIDATE)

/* It begins with a world that has no types, and captures the log. */
#define TEST_ACROSS_BUILDS(name)                 \
    static void name##_steps(void);              \
    TEST(name)                                   \
    {                                            \
        capture_start();                         \
        REQUIRE(world = lum_world_create(NULL)); \
        name##_steps();                          \
        lum_world_destroy(world);                \
    }                                            \
    static void name##_steps(void)

/* The name is the function's, unless one is given. */
#define ADD_SYSTEM(function, ...) add_system(#function, LUM_SYSTEM(.run = function, __VA_ARGS__))
void add_system(const char *name, const lum_system_desc *desc);

#define GET(type, entity, component) ((const type *)lum_entity_read(world, entity, component))

/* An entity with HEALTH. */
lum_entity spawn(int32_t points);

/* Entities with HEALTH, whose points count up from 0. Returns the first. */
lum_entity spawn_many(size_t count);

void step(size_t ticks);
uint64_t hash(void);

/* The points of all that have HEALTH, in the order of iteration, with a space after each. */
const char *all_points(void);

/* Goes on in a new world with no types, as another build would. It restores the old one's state with `carry_on`. */
void change_build(void);
lum_status carry_on(void);

/* A system. */
lum_status idle(lum_batch *batch);
