/* The courtyard and what stands in it: a pool, materials, dissolving statues, a fire, a spot light and fireflies. */
#include "gallery.h"

#include <stdio.h>

#define V lum_vec3_make

enum {
    SWATCHES = 5,
    FIREFLIES = 300,
};

/* The parameters of the shaders of those names. */
typedef struct dissolve {
    float amount;
    lum_color glow;
} dissolve;

typedef struct water {
    float wave_height;
    lum_vec3 absorption;
} water;

typedef struct firefly {
    lum_vec3 home;
} firefly;

static lum_component DISSOLVE, FIREFLY;
static lum_sky sky;
static lum_mesh grid;
static lum_material paving, stone, iron, pond, statue, foliage, screen, spark, vignette, swatches[2][SWATCHES];

static lum_status burn(lum_batch *batch)
{
    const lum_transform *places = lum_batch_read(batch, LUM_TRANSFORM);
    dissolve *all = lum_batch_write(batch, DISSOLVE);
    for (size_t i = 0; i < batch->count; i++)
        all[i].amount = 0.36f + 0.3f * lum_sin(0.6f * (float)batch->time + 0.9f * places[i].position.z);
    return LUM_OK;
}

static lum_status hover(lum_batch *batch)
{
    const firefly *all = lum_batch_read(batch, FIREFLY);
    lum_transform *places = lum_batch_write(batch, LUM_TRANSFORM);
    for (size_t i = 0; i < batch->count; i++) {
        const float phase = (float)batch->time + 7 * all[i].home.x;
        places[i].position =
            lum_vec3_add(all[i].home, V(0.3f * lum_sin(phase), 0.08f * lum_sin(2 * phase), 0.3f * lum_cos(phase)));
    }
    return LUM_OK;
}

static void make_plain_materials(lum_engine *engine, lum_texture monitor)
{
    paving = lum_material_create(engine, LUM_MATERIAL(.name = "paving", .color = LUM_RGB(0xcfc6b8), .roughness = 0.7f,
                                                      .color_map.texture = make_tiles(engine), .repeat = { 12, 12 }));
    stone = lum_material_create(engine, LUM_MATERIAL(.name = "stone", .color = LUM_RGB(0xd8d0c4), .roughness = 0.8f));
    iron = lum_material_create(
        engine, LUM_MATERIAL(.name = "iron", .color = LUM_RGB(0x55565c), .metallic = 1, .roughness = 0.45f));
    foliage = lum_material_create(engine, LUM_MATERIAL(.name = "foliage", .color_map.texture = make_leaves(engine),
                                                       .repeat = { 3, 1.5f }, .alpha_mode = LUM_ALPHA_MASK,
                                                       .flags = LUM_MATERIAL_DOUBLE_SIDED));
    screen = lum_material_create(
        engine, LUM_MATERIAL(.name = "screen", .color_map.texture = monitor, .flags = LUM_MATERIAL_UNLIT));
    spark = lum_material_create(engine, LUM_MATERIAL(.name = "spark", .emissive = { 0.8f, 1, 0.6f, 8 }));
    for (int i = 0; i < 2 * SWATCHES; i++) {
        char name[16];
        const int is_metal = i / SWATCHES, step = i % SWATCHES;
        snprintf(name, sizeof name, "swatch %d", i);
        swatches[is_metal][step] = lum_material_create(
            engine, LUM_MATERIAL(.name = name, .color = LUM_RGB(is_metal ? 0xffd98c : 0xc22b24),
                                 .metallic = (float)is_metal, .roughness = 0.04f + 0.22f * (float)step));
    }
}

lum_status declare_exhibits(lum_engine *engine, lum_sky panorama, lum_texture monitor)
{
    lum_world *world = lum_engine_world(engine);
    const lum_component WATER =
        LUM_COMPONENT(world, water, LUM_FIELD(water, wave_height), LUM_FIELD(water, absorption));
    DISSOLVE = LUM_COMPONENT(world, dissolve, LUM_FIELD(dissolve, amount), LUM_FIELD(dissolve, glow));
    FIREFLY = LUM_COMPONENT(world, firefly, LUM_FIELD(firefly, home));
    sky = panorama;
    grid = make_grid(engine);
    make_plain_materials(engine, monitor);
    pond = lum_material_create(engine, LUM_MATERIAL(.name = "pond", .color = LUM_RGB(0x1a6a80), .roughness = 0.06f,
                                                    .alpha_mode = LUM_ALPHA_BLEND,
                                                    .shader = lum_asset_load(engine, "water.glsl"), .parameters = WATER,
                                                    .values = &(water){ 0.016f, { 1.1f, 0.35f, 0.25f } },
                                                    .bounds_margin = 0.1f));
    statue = lum_material_create(
        engine, LUM_MATERIAL(.name = "statue", .roughness = 0.4f, .flags = LUM_MATERIAL_DOUBLE_SIDED,
                             .shader = lum_asset_load(engine, "dissolve.glsl"), .parameters = DISSOLVE));
    vignette = lum_material_create(engine,
                                   LUM_MATERIAL(.name = "vignette", .shader = lum_asset_load(engine, "vignette.glsl")));
    lum_system_add(world, LUM_SYSTEM(.name = "burn", .run = burn, .reads = { LUM_TRANSFORM }, .writes = { DISSOLVE }));
    return lum_system_add(world,
                          LUM_SYSTEM(.name = "hover", .run = hover, .reads = { FIREFLY }, .writes = { LUM_TRANSFORM }));
}

lum_entity spawn_shape(lum_world *world, lum_model model, lum_vec3 place, lum_vec3 size)
{
    lum_transform transform = lum_transform_at(place);
    transform.scale = size;
    return LUM_SPAWN(world, { LUM_TRANSFORM, &transform }, { LUM_MODEL, &model });
}

static lum_entity put(lum_world *world, lum_mesh mesh, lum_material material, lum_vec3 place, lum_vec3 size)
{
    return spawn_shape(world, (lum_model){ .mesh = mesh, .material = material }, place, size);
}

static void put_light(lum_world *world, lum_light light, lum_vec3 place, lum_vec3 way)
{
    lum_transform transform = lum_transform_at(place);
    transform.rotation = lum_quat_looking(way);
    LUM_SPAWN(world, { LUM_TRANSFORM, &transform }, { LUM_LIGHT, &light });
}

static void spawn_courtyard(lum_world *world)
{
    LUM_SPAWN(world, { LUM_ENVIRONMENT, &(lum_environment){ .bloom = 0.5f, .shadow_distance = 32 } }, { LUM_SKY, &sky },
              { LUM_POST_EFFECT, &(lum_post_effect){ .material = vignette, .stage = LUM_EFFECT_DISPLAY } });
    put_light(world, (lum_light){ .color = LUM_RGB(0xffb070), .intensity = 0.8f }, V(0, 0, 0), V(0.8f, -0.3f, 0.5f));
    put(world, LUM_PLANE, paving, V(0, 0, 0), V(36, 1, 36));
    for (int i = 0; i < 9; i++) {
        const float x = 3 * (float)i - 12;
        put(world, LUM_CYLINDER, stone, V(x, 1.75f, -9), V(0.5f, 3.5f, 0.5f));
        for (int shell = 0; i % 2 && shell < 3; shell++) {
            const float size = 2 - 0.45f * (float)shell;
            put(world, LUM_SPHERE, foliage, V(x, 0.8f, -11.5f), V(size, size, size));
        }
    }
    put(world, LUM_CUBE, stone, V(0, 3.7f, -9), V(25, 0.4f, 0.8f));
    put(world, LUM_CUBE, iron, V(6.5f, 1.7f, -6.06f), V(3.4f, 2.2f, 0.1f));
    lum_transform *monitor =
        lum_entity_write(world, put(world, LUM_PLANE, screen, V(6.5f, 1.7f, -6), V(3.2f, 1, 2)), LUM_TRANSFORM);
    monitor->rotation = lum_quat_turn(LUM_QUAT_IDENTITY, V(1, 0, 0), LUM_PI / 2);
    put(world, LUM_CUBE, iron, V(6.5f, 0.3f, -6.1f), V(0.3f, 0.6f, 0.1f));
}

static void spawn_pool(lum_world *world)
{
    spawn_shape(world, (lum_model){ .mesh = grid, .material = pond, .flags = LUM_DRAW_NO_SHADOW }, V(0, 0.5f, 0),
                V(6, 1, 4));
    for (int side = -1; side <= 1; side += 2) {
        put(world, LUM_CUBE, stone, V(3.1f * (float)side, 0.3f, 0), V(0.3f, 0.6f, 3.9f));
        put(world, LUM_CUBE, stone, V(0, 0.3f, 2.1f * (float)side), V(6.5f, 0.6f, 0.3f));
    }
    put(world, LUM_SPHERE, stone, V(1.4f, 0.35f, 0.3f), V(1.1f, 0.9f, 1));
    put(world, LUM_CUBE, swatches[0][2], V(-0.6f, 0.1f, 0.8f), V(0.7f, 0.2f, 0.7f));
    put(world, LUM_CYLINDER, stone, V(-1.5f, 0.4f, -0.5f), V(0.25f, 0.8f, 0.25f));
    const lum_transform spout = lum_transform_at(V(-1.5f, 0.8f, -0.5f));
    LUM_SPAWN(world, { LUM_TRANSFORM, &spout },
              { LUM_PARTICLES, &(lum_particles){ .rate = 900,
                                                 .lifetime = 1.05f,
                                                 .speed = 4.8f,
                                                 .spread = 0.17f,
                                                 .acceleration = { 0, -9.8f, 0 },
                                                 .size = 0.06f,
                                                 .color = { 0.8f, 0.88f, 1, 0.7f },
                                                 .end_color = { 0.8f, 0.88f, 1, 0.3f },
                                                 .intensity = 0.7f,
                                                 .variation = 0.15f } });
}

static void spawn_statues(lum_world *world)
{
    const uint32_t glows[] = { 0xff7a28, 0x38b6ff, 0xff48c8 };
    for (int i = 0; i < 3; i++) {
        const float z = 2 * (float)i - 2;
        put(world, LUM_CYLINDER, stone, V(7, 0.15f, z), V(1.2f, 0.3f, 1.2f));
        lum_entity_set(world, put(world, LUM_CAPSULE, statue, V(7, 1.2f, z), V(0.9f, 0.9f, 0.9f)), DISSOLVE,
                       &(dissolve){ .glow = LUM_RGB(glows[i]) });
    }
    put_light(world,
              (lum_light){ LUM_LIGHT_SPOT, LUM_RGB(0xcfe2ff), 45, .range = 16, LUM_DRAW_SHADOW, .outer_angle = 0.55f,
                           .inner_angle = 0.42f },
              V(3.5f, 5, 1), V(3.8f, -4.6f, -1));
    for (int i = 0; i < 2 * SWATCHES; i++) {
        const int row = i / SWATCHES, step = i % SWATCHES;
        put(world, LUM_SPHERE, swatches[row][step], V(1.2f * (float)step - 2.4f, 1 + 1.1f * (float)row, -5.5f),
            V(1, 1, 1));
    }
    put(world, LUM_CUBE, stone, V(0, 0.25f, -5.5f), V(6.4f, 0.5f, 1.2f));
}

static void spawn_fire(lum_world *world)
{
    const lum_transform hearth = lum_transform_at(V(-7, 0.65f, 0));
    put(world, LUM_CYLINDER, iron, V(-7, 0.3f, 0), V(0.7f, 0.6f, 0.7f));
    put_light(world, (lum_light){ LUM_LIGHT_POINT, LUM_RGB(0xff9440), 7, .range = 9, .flags = LUM_DRAW_SHADOW },
              V(-7, 1.5f, 0), V(0, -1, 0));
    for (int i = 0; i < 7; i++) {
        const float angle = (float)i * 2 * LUM_PI / 7;
        put(world, LUM_CUBE, stone, V(1.7f * lum_cos(angle) - 7, 0.45f, 1.7f * lum_sin(angle)), V(0.3f, 0.9f, 0.3f));
    }
    const lum_particles emitters[] = {
        { .rate = 140,
          .lifetime = 0.8f,
          .speed = 0.7f,
          .spread = 0.2f,
          .extent = { 0.17f, 0, 0.17f },
          .acceleration = { 0, 1.6f, 0 },
          .size = 0.5f,
          .end_size = 0.08f,
          .color = { 1, 0.55f, 0.16f, 0.4f },
          .end_color = { 1, 0.15f, 0, 0.15f },
          .intensity = 2.5f,
          .variation = 0.4f,
          .flags = LUM_DRAW_ADDITIVE },
        { .rate = 14,
          .lifetime = 2,
          .speed = 2.6f,
          .spread = 0.5f,
          .drag = 1,
          .size = 0.05f,
          .color = LUM_RGB(0xffa040),
          .intensity = 14,
          .variation = 0.5f,
          .flags = LUM_DRAW_ADDITIVE },
        { .rate = 14,
          .lifetime = 4,
          .speed = 1.1f,
          .spread = 0.15f,
          .acceleration = { 0.12f, 0, 0.05f },
          .size = 0.4f,
          .end_size = 2.2f,
          .color = { 0.3f, 0.28f, 0.3f, 0.3f },
          .variation = 0.3f },
    };
    for (size_t i = 0; i < sizeof emitters / sizeof *emitters; i++)
        LUM_SPAWN(world, { LUM_TRANSFORM, &hearth }, { LUM_PARTICLES, &emitters[i] });
}

static void spawn_fireflies(lum_world *world)
{
    lum_random random = lum_world_random(world, 0);
    for (int i = 0; i < FIREFLIES; i++) {
        const float x = lum_random_between(&random, -16, 16), z = lum_random_between(&random, -17, -10);
        const lum_vec3 home = { x, 0.25f, z };
        const lum_entity fly =
            spawn_shape(world, (lum_model){ .mesh = LUM_CUBE, .material = spark, .flags = LUM_DRAW_NO_SHADOW }, home,
                        V(0.025f, 0.025f, 0.025f));
        lum_entity_set(world, fly, FIREFLY, &(firefly){ home });
        lum_entity_set(world, fly, LUM_LIGHT,
                       &(lum_light){ LUM_LIGHT_POINT,
                                     { lum_random_float(&random), 1, lum_random_float(&random), 1 },
                                     0.04f,
                                     .range = 0.8f });
    }
}

void spawn_exhibits(lum_world *world)
{
    spawn_courtyard(world);
    spawn_pool(world);
    spawn_statues(world);
    spawn_fire(world);
    spawn_fireflies(world);
}
