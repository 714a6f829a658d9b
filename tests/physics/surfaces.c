/* Floors that are made of many pieces, which must behave as one slab does. */
#include "physics/fixture.h"

#include <stdio.h>
#include <stdlib.h>

typedef enum floor_kind {
    SLAB,
    BOX_TILES,
    SMALL_TILES,
    HULL_TILES,
    MESH_TILES,
    COMPOUND,
    ONE_MESH,
    FLOOR_KINDS
} floor_kind;

enum {
    SLIDERS = 12,
    WALKERS = 2,
    LANES = SLIDERS + WALKERS,
};

static floor_kind kind;
static lum_asset quad, grid;
static lum_vec3 wanted[SLIDERS];
static lum_quat slant; /* of the whole scene, gravity included */

/* A grid of half-metre squares, 16 by 32; `bend` lifts it along a parabola. */
static lum_asset make_grid(float bend)
{
    char *text = malloc(1 << 18);
    int length = 0;
    for (int i = 0; i < 33 * 65; i++)
        length +=
            sprintf(text + length, "v %g %g %g\n", i % 33 * 0.5, bend * (i % 33) * (i % 33) / 4, (i - i % 33) / 66.0);
    for (int i = 1; i < 33 * 64; i += i % 33 == 32 ? 2 : 1)
        length += sprintf(text + length, "f %d %d %d %d\n", i, i + 33, i + 34, i + 1);
    const lum_asset made = lum_asset_create(engine, LUM_ASSET(.name = "grid.obj", .bytes = text, .byte_count = length));
    free(text);
    return made;
}

static void make_floor_models(void)
{
    static const char square[] = "v -.5 0 -.5\nv -.5 0 .5\nv .5 0 .5\nv .5 0 -.5\nf 1 2 3 4\n";
    make_models();
    quad = lum_asset_create(engine, LUM_ASSET(.name = "quad.obj", .bytes = square, .byte_count = strlen(square)));
    grid = make_grid(0);
}

static lum_entity slanted(lum_entity entity)
{
    lum_transform *pose = edit_pose(entity);
    pose->position = lum_quat_rotate(slant, pose->position);
    pose->rotation = lum_quat_multiply(slant, pose->rotation);
    return entity;
}

static lum_vec3 upright(lum_vec3 v)
{
    return lum_quat_rotate(lum_quat_inverse(slant), v);
}

/* From 0 to 16 along X and to 32 along Z, with its top at 0. */
static void lay_floor(void)
{
    const lum_buffer parts = lum_buffer_create(world, LUM_SHAPES, 16 * 32, (lum_entity){ 0 });
    for (int i = 0; i < 16 * 32; i++) {
        const float x = i % 16 + 0.5f, z = (i >> 4) + 0.5f;
        lum_shape *part = lum_buffer_write_range(world, parts, LUM_SHAPES, i, 1);
        *part = lum_shape_box(1, 1, 1);
        part->position = V(x, -0.5f, z);
        if (kind == BOX_TILES)
            slanted(fixed(CUBE(), V(x, -0.5f, z)));
        for (int j = 0; kind == SMALL_TILES && j < 4; j++)
            slanted(fixed(BOX(0.5f, 0.1f, 0.5f), V(x + j % 2 * 0.5f - 0.25f, -0.05f, z + (j >> 1) * 0.5f - 0.25f)));
        if (kind == HULL_TILES)
            slanted(fixed((lum_collider){ .shape = { LUM_SHAPE_HULL, .model = block } }, V(x, -1.01f, z)));
        if (kind == MESH_TILES)
            slanted(fixed((lum_collider){ .shape = { LUM_SHAPE_MESH, .model = quad } }, V(x, 0, z)));
    }
    if (kind == SLAB)
        slanted(fixed(BOX(16, 1, 32), V(8, -0.5f, 16)));
    if (kind == COMPOUND)
        slanted(fixed((lum_collider){ .shape = { LUM_SHAPE_COMPOUND, .parts = parts } }, V(0, 0, 0)));
    if (kind == ONE_MESH)
        slanted(fixed((lum_collider){ .shape = { LUM_SHAPE_MESH, .model = grid } }, V(0, 0, 0)));
}

static const float heights[] = { 0.3f, 0.4f, 0.25f, 0.01f };

/* Each is alone on its layer. */
static lum_collider any_shape(int i, uint32_t flags)
{
    lum_collider collider = { (lum_shape[]){ lum_shape_box(0.7f, 0.6f, 0.9f),
                                             lum_shape_sphere(0.4f),
                                             lum_shape_capsule(0.25f, 1.2f),
                                             { LUM_SHAPE_HULL, .model = block } }[i % 4],
                              .layers = 2u << i, .mask = 1, .flags = flags };
    if (i % 4 == 2)
        collider.shape.rotation = lum_quat_turn(LUM_QUAT_IDENTITY, V(0, 0, 1), LUM_PI / 2);
    return collider;
}

static void start_sliding(void)
{
    ((lum_physics_settings *)lum_singleton_write(world, LUM_PHYSICS))->gravity = lum_quat_rotate(slant, V(0, -G, 0));
    lay_floor();
    for (int i = 0; i < SLIDERS; i++) {
        wanted[i] = V(1.3f + 0.9f * i, 0, i < 4 ? 0 : i % 3 * 1.7f);
        e[i] = moving(any_shape(i, LUM_COLLIDER_NO_FRICTION), V(1.1f + 0.07f * i, heights[i % 4], 2 + 1.75f * i),
                      BODY(.velocity = lum_quat_rotate(slant, wanted[i])));
        edit_pose(e[i])->rotation = lum_quat_turn(LUM_QUAT_IDENTITY, V(0, 1, 0), i < 4 ? 0 : 0.37f * i);
        slanted(e[i]);
    }
    for (int i = SLIDERS; i < LANES; i++) {
        e[i] = slanted(
            fixed((lum_collider){ lum_shape_capsule(0.3f, 1.8f), .layers = 2u << i, .mask = 1 }, V(1, 0.91f, 2 * i)));
        const lum_character walker = { .walk = lum_quat_rotate(slant, V(i % 2 ? 11 : 2.3f, 0, i % 2)),
                                       .up = lum_quat_rotate(slant, V(0, 1, 0)) };
        REQUIRE_OK(lum_entity_set(world, e[i], LUM_CHARACTER, &walker));
    }
}

static void check_sliding(void)
{
    for (int i = 0; i < SLIDERS; i++) {
        REQUIRE_NEAR(lum_vec3_distance(upright(state(e[i])->velocity), wanted[i]), 0, 0.05);
        REQUIRE_NEAR(upright(place(e[i])).y, heights[i % 4], 0.003);
        REQUIRE_NEAR(upright(place(e[i])).x, 1.1 + 0.07 * i + wanted[i].x * now / 60, 0.01);
    }
    for (int i = SLIDERS; i < LANES; i++) {
        const lum_character *walker = lum_entity_read(world, e[i], LUM_CHARACTER);
        REQUIRE_NEAR(upright(place(e[i])).x, 1 + (i % 2 ? 11 : 2.3) * (now - 1) / 60, 0.002);
        REQUIRE_NEAR(upright(place(e[i])).y, 0.91, 0.002);
        REQUIRE(now == 1 || (walker->ground.id && !walker->obstacle.id));
    }
}

TEST_EACH(every_shape_and_a_character_cross_a_floor_of_pieces_as_they_do_one_slab, 2 * FLOOR_KINDS)
{
    kind = _i / 2;
    slant = lum_quat_turn(LUM_QUAT_IDENTITY, V(1, 2, 3), _i % 2 * 2);
    SIMULATE(70, start_sliding, check_sliding, .declare = make_floor_models);
}

static void start_falling(void)
{
    lay_floor();
    for (int i = 0; i < SLIDERS; i++)
        e[i] = moving(any_shape(i, 0), V(4 + 0.02f * i, 3 + 0.13f * i, 2 + 2 * i), BODY(.velocity.y = -5 - 4.5f * i));
}

static void check_falling(void)
{
    for (int i = 0; i < SLIDERS; i++) {
        REQUIRE(place(e[i]).y > heights[i % 4] - 0.022f);
        if (now == 90)
            REQUIRE_NEAR(lum_vec3_distance(place(e[i]), V(4 + 0.02f * i, heights[i % 4], 2 + 2 * i)), 0, 0.02);
    }
}

TEST_EACH(shape_that_falls_fast_on_a_seam_neither_sinks_nor_is_thrown_aside, FLOOR_KINDS)
{
    kind = _i;
    slant = LUM_QUAT_IDENTITY;
    SIMULATE(90, start_falling, check_falling, .declare = make_floor_models);
}

static void slide_at_a_step(void)
{
    kind = BOX_TILES;
    slant = LUM_QUAT_IDENTITY;
    lay_floor();
    fixed(BOX(2, 0.02f, 2), V(5, 0.01f, 3));
    fixed(BOX(2, 3, 2), V(5, 1.5f, 7));
    for (int i = 0; i < 2; i++)
        e[i] = moving(CUBE(.flags = LUM_COLLIDER_NO_FRICTION), V(2, 0.5f, 3 + 4 * i), BODY(.velocity.x = 1));
    e[2] = moving(BALL(0.5f), V(16.05f, 0.5f, 12), BODY());
}

static void check_step(void)
{
    REQUIRE(place(e[0]).x < 3.55f);
    REQUIRE_NEAR(place(e[1]).x, 3.5, 0.005);
    REQUIRE(place(e[2]).y < -1);
}

TEST(low_step_and_a_wall_still_stop_a_box_and_a_ball_still_rolls_off_an_edge)
{
    SIMULATE(180, slide_at_a_step, .end = check_step, .declare = make_floor_models);
}

static void make_valley(void)
{
    make_models();
    grid = make_grid(0.01f);
}

static void slide_uphill(void)
{
    fixed((lum_collider){ .shape = { LUM_SHAPE_MESH, .model = grid } }, V(0, 0, 0));
    for (int i = 0; i < 2; i++)
        e[i] = moving(any_shape(i, LUM_COLLIDER_NO_FRICTION), V(1, heights[i] + 0.012f, 3 + 3 * i),
                      BODY(.velocity = { 5, 0, 1 }));
}

static void check_energy(void)
{
    for (int i = 0; i < 2; i++) {
        const lum_vec3 velocity = state(e[i])->velocity;
        REQUIRE_NEAR(lum_vec3_dot(velocity, velocity) / 2 + G * (place(e[i]).y - heights[i]), 13.1, 0.15);
        REQUIRE_NEAR(velocity.z, 1, 0.03);
    }
}

TEST(box_and_ball_keep_their_energy_up_a_curved_mesh)
{
    SIMULATE(200, slide_uphill, check_energy, .declare = make_valley);
}
