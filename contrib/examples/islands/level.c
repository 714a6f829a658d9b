/* Where everything stands. North is -Z. */
#include "islands.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct island {
    lum_vec3 top;
    float radius;
} island;

static const island islands[] = {
    { { 0, 0, 0 }, 6 },           { { 0, 0.5f, -12 }, 4 },      { { 9, 1, -20 }, 6 },
    { { 9, 1, -46 }, 7 },         { { -14, 5, -46 }, 5.5f },    { { -18, 5.5f, -37.5f }, 2.2f },
    { { -20, 6, -31.5f }, 2.2f }, { { -20, 6.5f, -21.5f }, 6 },
};

static const lum_vec3 trees[] = {
    { -4, 0, -1.5f },    { 4.2f, 0, -2.2f },  { -3.4f, 0, 3.2f }, { -2.6f, 0.5f, -13.5f },
    { 13.2f, 1, -18 },   { 5.2f, 1, -23.2f }, { 14, 1, -48 },     { 13.5f, 1, -42.5f },
    { 5.5f, 1, -50.5f }, { -15, 5, -50 },     { -24, 6.5f, -23 }, { -16, 6.5f, -19.5f },
};

/* Coins lie in rows, which show the way. */
static const struct {
    lum_vec3 from, to;
    int count;
} rows[] = {
    { { 0, 0, -1 }, { 0, 0, -4 }, 3 },
    { { 0, 1.5f, -7.3f }, { 0, 0.5f, -12 }, 3 },
    { { 6, 1, -17.3f }, { 9, 1, -20 }, 3 },
    { { 9, 1, -31 }, { 9, 1, -34 }, 3 },
    { { 12, 1, -44 }, { 12, 1, -47 }, 3 },
    { { -11, 5, -46 }, { -14, 5, -46 }, 3 },
    { { -18, 5.5f, -37.5f }, { -20, 6, -31.5f }, 2 },
    { { -20, 6.5f, -26 }, { -20, 6.5f, -23 }, 3 },
};

static lum_entity spawn_model(lum_engine *engine, const char *name, lum_vec3 position, float size, uint32_t flags)
{
    const lum_transform transform = { position, lum_quat_turn(LUM_QUAT_IDENTITY, UP, position.x),
                                      .scale = { size, size, size } };
    return LUM_SPAWN(lum_engine_world(engine), { LUM_TRANSFORM, &transform },
                     { LUM_MODEL, &(lum_model){ .asset = lum_asset_load(engine, name), .flags = flags } });
}

static void build_ground(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const lum_collider ground = { .shape = { LUM_SHAPE_HULL, .model = lum_asset_load(engine, "island.glb") } };
    const lum_collider trunk = { .shape = lum_shape_capsule(0.4f, 6) };
    for (size_t i = 0; i < COUNT_OF(islands); i++)
        lum_entity_set(world, spawn_model(engine, "island.glb", islands[i].top, islands[i].radius, 0), LUM_COLLIDER,
                       &ground);
    for (size_t i = 0; i < COUNT_OF(trees); i++)
        lum_entity_set(world, spawn_model(engine, "tree.glb", trees[i], 1 + 0.15f * (float)(i % 3), 0), LUM_COLLIDER,
                       &trunk);
}

/* All of this is out of reach. */
static void build_horizon(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const lum_transform sun = { .rotation = lum_quat_looking(lum_vec3_make(-0.55f, -0.8f, -0.35f)),
                                .scale = { 1, 1, 1 } };
    const lum_transform sea = { { 0, -12, 0 }, LUM_QUAT_IDENTITY, .scale = { 4000, 1, 4000 } };
    const lum_environment air = { .sky = LUM_RGB(0x3d8fe8),
                                  .horizon = LUM_RGB(0xcfeaff),
                                  .ground = LUM_RGB(0xcfeaff),
                                  .ambient = LUM_RGB(0xa8b8d0),
                                  .fog_distance = 260 };
    LUM_SPAWN(world, { LUM_TRANSFORM, &sun }, { LUM_LIGHT, &(lum_light){ .color = LUM_RGB(0xfff2da) } },
              { LUM_ENVIRONMENT, &air });
    LUM_SPAWN(world, { LUM_TRANSFORM, &sea },
              { LUM_MODEL, &(lum_model){ .mesh = LUM_PLANE, .tint = LUM_RGB(0x1f8fc9), .flags = LUM_DRAW_NO_SHADOW } });

    lum_random random = { 4 };
    for (int i = 0; i < 36; i++) {
        const float angle = 2 * LUM_PI * (float)i / 36, distance = lum_random_between(&random, 50, 110);
        const float size = lum_random_between(&random, 3, 7), height = lum_random_between(&random, 0, 20);
        const lum_vec3 place = { distance * lum_sin(angle), i % 3 ? height + 3 : height / 2 - 4,
                                 distance * lum_cos(angle) - 25 };
        spawn_model(engine, i % 3 ? "cloud.glb" : "island.glb", place, size, LUM_DRAW_NO_SHADOW);
        if (i % 3 == 0)
            spawn_model(engine, "tree.glb", place, size / 3, LUM_DRAW_NO_SHADOW);
    }
}

static void post_guard(lum_engine *engine, const island *home, lum_vec3 half_beat)
{
    spawn_guard(engine, lum_vec3_add(home->top, half_beat), lum_vec3_subtract(home->top, half_beat), home->top,
                home->radius - 0.5f);
}

void build_level(lum_engine *engine)
{
    build_ground(engine);
    build_horizon(engine);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        for (int coin = 0; coin < rows[i].count; coin++)
            spawn_coin(engine, lum_vec3_lerp(rows[i].from, rows[i].to, (float)coin / (float)(rows[i].count - 1)));
    }
    post_guard(engine, &islands[2], lum_vec3_make(3, 0, -1));
    post_guard(engine, &islands[4], lum_vec3_make(-1, 0, 3));
    post_guard(engine, &islands[7], lum_vec3_make(3, 0, 0));

    spawn_raft(engine, "ferry", lum_vec3_make(9, 1, -28.5f), lum_vec3_make(9, 1, -36.5f), false);
    spawn_flag(engine, lum_vec3_make(10, 1, -41.5f));
    spawn_crate(engine, lum_vec3_make(2.6f, 0, 0.5f));
    spawn_crate(engine, lum_vec3_make(9, 1, -46));
    spawn_plate(engine, lum_vec3_make(9, 1, -50),
                spawn_raft(engine, "lift", lum_vec3_make(-0.5f, 1, -46), lum_vec3_make(-6, 5, -46), true));
    spawn_flag(engine, lum_vec3_make(-17, 5.5f, -37.5f));
    spawn_beacon(engine, lum_vec3_make(-20, 6.5f, -18));

    const progress *game = lum_singleton_read(lum_engine_world(engine), PROGRESS);
    spawn_hero(engine, game->checkpoint);
    spawn_camera(engine);
    start_music(engine);
}
