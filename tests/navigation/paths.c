/* What a mesh covers, and the paths over it. */
#include "navigation/fixture.h"

#include <stdio.h>

static void begin_level(float width)
{
    begin();
    add_mesh((lum_nav_mesh){ 0 });
    add_floor(width);
}

static bool is_on_mesh(lum_vec3 point)
{
    return lum_nav_find_nearest(engine, (lum_entity){ 0 }, point, 0.12f, &point) == LUM_OK;
}

TEST(path_over_open_ground_is_straight_across_tiles)
{
    begin_level(200);
    lum_random dice = lum_world_random(world, 1);
    for (int i = 0; i < 200; i++) {
        lum_vec3 ends[2] = { 0 };
        for (int j = 0; j < 2; j++)
            ends[j].x = lum_random_between(&dice, -99, 99), ends[j].z = lum_random_between(&dice, -99, 99);
        const lum_path path = find_path(ends[0], ends[1]);
        REQUIRE_EQUAL(path.status, LUM_PATH_COMPLETE);
        REQUIRE_EQUAL(path.corner_count, 2);
        REQUIRE_NEAR(lum_vec3_distance(corners[0], ends[0]) + lum_vec3_distance(path.end, ends[1]), 0, 0.01);
        REQUIRE_NEAR(path.length, lum_vec3_distance(ends[0], ends[1]), 0.01);
    }
}

TEST(path_goes_through_a_door_and_keeps_the_radius_from_its_frame)
{
    begin_level(30);
    add_wall_with_door(5, 2);
    const lum_path path = find_path(V(-5, 0, 0), V(5, 0, 0));
    REQUIRE_EQUAL(path.status, LUM_PATH_COMPLETE);
    REQUIRE_NEAR(path.length, 13.4, 0.3);
    for (uint32_t i = 1; i + 1 < path.corner_count; i++)
        REQUIRE_NEAR(lum_vec3_distance(corners[i], V(copysignf(0.15f, corners[i].x), 0, 4)), 0.42, 0.15);
}

TEST(short_array_gets_the_first_corners_and_the_path_is_still_whole)
{
    begin_level(30);
    add_wall_with_door(5, 2);
    const lum_path whole = find_path(V(-5, 0, 0), V(5, 0, 0));
    lum_vec3 few[3] = { [2] = { 7, 7, 7 } };
    lum_path path;
    for (size_t capacity = 0; capacity <= 2; capacity += 2) {
        REQUIRE_OK(lum_nav_find_path(engine, LUM_PATH(.from = V(-5, 0, 0), .to = V(5, 0, 0)), capacity ? few : NULL,
                                     capacity, &path));
        REQUIRE(path.corner_count == whole.corner_count && path.length == whole.length && path.end.x == whole.end.x);
    }
    REQUIRE(few[1].z == corners[1].z && few[2].x == 7);
}

TEST(door_of_a_metre_is_open_at_any_angle_and_one_narrower_than_the_agent_is_not)
{
    begin_level(12);
    const lum_entity frame = LUM_SPAWN(world, { LUM_TRANSFORM, NULL });
    const lum_entity near = add_box(V(-0.1f, 0, -10), V(0.1f, 3, -0.5f)),
                     far = add_box(V(-0.1f, 0, 0.5f), V(0.1f, 3, 10));
    REQUIRE_OK(lum_entity_set_parent(world, near, frame));
    REQUIRE_OK(lum_entity_set_parent(world, far, frame));
    for (int i = 0; i < 24; i++) {
        const lum_quat turn = lum_quat_turn(LUM_QUAT_IDENTITY, V(0, 1, 0), i * LUM_PI / 24);
        *transform_of(frame) = (lum_transform){ { i * 0.037f, 0, i * 0.061f }, turn, .scale = { 1, 1, 1 } };
        const lum_vec3 side = lum_quat_rotate(turn, V(4, 0, 0));
        transform_of(far)->position.z = 5.25f;
        REQUIRE_EQUAL(find_path(side, lum_vec3_scale(side, -1)).status, LUM_PATH_COMPLETE);
        transform_of(far)->position.z = 4.8f;
        REQUIRE_EQUAL(find_path(side, lum_vec3_scale(side, -1)).status, LUM_PATH_PARTIAL);
    }
}

TEST(path_to_what_is_walled_off_or_off_the_mesh_ends_at_the_nearest_point)
{
    begin_level(30);
    add_box(V(0, 0, -20), V(1, 3, 20));
    lum_path path = find_path(V(-10, 0, -9), V(5, 0, 4));
    REQUIRE_EQUAL(path.status, LUM_PATH_PARTIAL);
    REQUIRE_NEAR(lum_vec3_distance(path.end, V(-0.35f, 0, 4)), 0, 0.15);
    path = find_path(V(-10, 0, -9), V(-40, 0, 2));
    REQUIRE_EQUAL(path.status, LUM_PATH_PARTIAL);
    REQUIRE_NEAR(lum_vec3_distance(path.end, V(-14.6f, 0, 2)), 0, 0.15);
    REQUIRE_EQUAL(find_path(V(-10, 0, -9), V(9e5f, 0, 0)).status, LUM_PATH_PARTIAL);
    path = find_path(V(-10, 5, 0), V(-5, 0, 0));
    REQUIRE(path.status == LUM_PATH_NONE && path.corner_count == 0);
}

static lum_asset model_of(const char *name, const char *text)
{
    const lum_asset model =
        lum_asset_create(engine, LUM_ASSET(.name = name, .bytes = text, .byte_count = strlen(text)));
    REQUIRE(model.id);
    return model;
}

static lum_asset block, sheet;

static lum_status make_models(lum_engine *own)
{
    (void)own;
    block = model_of("block.obj", "v -2 -3 -2\nv 2 -3 -2\nv 2 -3 2\nv -2 -3 2\nv -2 3 -2\nv 2 3 -2\nv 2 3 2\nv -2 3 2\n"
                                  "f 1 2 3 4\nf 8 7 6 5\nf 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1\n");
    sheet = model_of("sheet.obj", "v -30 0 -10\nv 30 0 -10\nv 30 0 10\nv -30 0 10\nf 1 2 3 4\n");
    return LUM_OK;
}

/* The floor is a mesh whose faces point down, which physics takes as solid too. */
TEST(each_convex_shape_is_solid_within_and_walkable_on_top)
{
    needs_drivers("model");
    begin_with("--workers 1", make_models);
    add_mesh((lum_nav_mesh){ 0 });
    add_shape((lum_shape){ LUM_SHAPE_MESH, .model = sheet }, V(0, 0, 0));
    const lum_buffer parts = lum_buffer_create(world, LUM_SHAPES, 2, (lum_entity){ 0 });
    lum_shape *halves = lum_buffer_write(world, parts, LUM_SHAPES, NULL);
    for (int i = 0; i < 2; i++)
        halves[i] = lum_shape_box(2, 6, 4), halves[i].position.x = 2 * i - 1;
    const lum_shape shapes[] = { lum_shape_box(4, 6, 4),
                                 lum_shape_sphere(3),
                                 lum_shape_capsule(2, 6),
                                 { LUM_SHAPE_HULL, .model = block },
                                 { LUM_SHAPE_COMPOUND, .parts = parts } };
    for (int i = 0; i < 5; i++)
        add_shape(shapes[i], V(10 * i - 20, 0, 0));
    run(2);
    for (int i = 0; i < 5; i++) {
        const float x = 10 * i - 20;
        REQUIRE(!is_on_mesh(V(x + 0.8f, 0, 0)) && !is_on_mesh(V(x + 2, 0, 0)));
        REQUIRE(is_on_mesh(V(x + 3.6f, 0, 0)));
        REQUIRE_OK(lum_nav_find_nearest(engine, (lum_entity){ 0 }, V(x, 3, 0), 0.4f, &(lum_vec3){ 0 }));
    }
}

TEST(steps_slopes_and_ceilings_count_up_to_the_meshs_limits)
{
    begin();
    add_mesh((lum_nav_mesh){ .step_height = 0.4f, .max_slope = 0.5f, .height = 1.5f });
    const lum_entity step = add_box(V(2, -1, -2), V(6, 0.4f, 2)), roof = add_box(V(-7, 1.6f, -3), V(-2, 2, 3));
    const lum_entity ramp = add_shape(lum_shape_box(4, 2, 12), V(0, -1, 6));
    add_floor(14); /* last, so that it is merged into the others */
    for (int is_past = 0; is_past < 2; is_past++) {
        const float slope = is_past ? 0.52f : 0.48f;
        transform_of(step)->position.y += 0.04f * is_past;
        transform_of(roof)->position.y -= 0.12f * is_past;
        transform_of(ramp)->rotation = lum_quat_turn(LUM_QUAT_IDENTITY, V(1, 0, 0), -slope);
        REQUIRE_EQUAL(find_path(V(0, 0, -5), V(4, 0.4f, 0)).status, is_past ? LUM_PATH_PARTIAL : LUM_PATH_COMPLETE);
        REQUIRE_EQUAL(is_on_mesh(V(-4, 0, 0)), !is_past);
        REQUIRE_EQUAL(is_on_mesh(V(0, 1 / cosf(slope) - 1 + 0.5f * tanf(slope), 6.5f)), !is_past);
    }
}

TEST(only_static_solid_colliders_on_the_meshs_layers_are_in_the_way)
{
    begin();
    add_mesh((lum_nav_mesh){ .mask = 1 });
    add_floor(12);
    const lum_entity wall = add_box(V(0, 0, -7), V(1, 3, 7));
    const lum_collider solid = *(const lum_collider *)lum_entity_read(world, wall, LUM_COLLIDER);
    for (int i = 0; i < 4; i++) {
        lum_collider collider = solid;
        REQUIRE_OK(lum_entity_set(world, wall, LUM_COLLIDER, &collider));
        REQUIRE_OK(lum_entity_set(world, wall, LUM_BODY, &(lum_body){ .kind = LUM_BODY_STATIC }));
        REQUIRE_EQUAL(find_path(V(-3, 0, 0), V(3, 0, 0)).status, LUM_PATH_PARTIAL);
        collider.flags = i == 2 ? LUM_COLLIDER_TRIGGER : 0;
        collider.layers = i == 3 ? 2 : 0;
        REQUIRE_OK(lum_entity_set(world, wall, LUM_COLLIDER, &collider));
        REQUIRE_OK(lum_entity_set(world, wall, LUM_BODY, &(lum_body){ .kind = LUM_MIN(i, LUM_BODY_STATIC) }));
        REQUIRE_EQUAL(find_path(V(-3, 0, 0), V(3, 0, 0)).status, LUM_PATH_COMPLETE);
    }
}

TEST(each_mesh_has_its_own_size_and_the_lowest_handle_is_the_default)
{
    begin_level(20);
    add_wall_with_door(0, 1.2f);
    const lum_entity wide = add_mesh((lum_nav_mesh){ .radius = 0.9f });
    lum_path path;
    REQUIRE_OK(
        lum_nav_find_path(engine, LUM_PATH(.from = V(-5, 0, 0), .to = V(5, 0, 0), .mesh = wide), NULL, 0, &path));
    REQUIRE_EQUAL(path.status, LUM_PATH_PARTIAL);
    REQUIRE_EQUAL(find_path(V(-5, 0, 0), V(5, 0, 0)).status, LUM_PATH_COMPLETE);
}

TEST(mesh_covers_its_square_wherever_that_is)
{
    begin();
    add_mesh((lum_nav_mesh){ .center = { 20000, 0, -9000 }, .width = 50 });
    add_box(V(-40000, 499, -40000), V(40000, 500, 40000));
    const lum_path path = find_path(V(19980, 500, -9020), V(20020, 500, -8985));
    REQUIRE(path.status == LUM_PATH_COMPLETE && path.corner_count == 2);
    REQUIRE(!is_on_mesh(V(20040, 500, -9000)) && !is_on_mesh(V(0, 500, 0)));
}

TEST(queries_name_what_is_wrong)
{
    begin();
    const lum_entity floor = add_floor(10);
    lum_path path;
    lum_vec3 point = { 0, 3, 0 };
    REQUIRE_FAILURE(lum_nav_find_path(engine, LUM_PATH(), NULL, 0, &path), LUM_ERROR_INVALID,
                    "give any entity a LUM_NAV_MESH");
    const lum_entity mesh = add_mesh((lum_nav_mesh){ .max_slope = 45 });
    REQUIRE_FAILURE(lum_nav_find_path(engine, LUM_PATH(), NULL, 0, &path), LUM_ERROR_INVALID,
                    ".max_slope, in radians, is 45");
    REQUIRE_EQUAL(count_of(captured(), "is left out"), 1);
    REQUIRE_OK(lum_entity_set(world, mesh, LUM_NAV_MESH, NULL));
    REQUIRE_FAILURE(lum_nav_find_path(engine, LUM_PATH(.mesh = floor), NULL, 0, &path), LUM_ERROR_INVALID,
                    "had no LUM_NAV_MESH");
    REQUIRE_FAILURE(lum_nav_find_path(engine, LUM_PATH(.to.y = NAN), NULL, 0, &path), LUM_ERROR_INVALID,
                    ".to is (0 nan 0)");
    REQUIRE_FAILURE(lum_nav_find_path(engine, LUM_PATH(), NULL, 1, &path), LUM_ERROR_INVALID, "corners");
    REQUIRE_FAILURE(lum_nav_find_nearest(engine, mesh, point, -1, &point), LUM_ERROR_INVALID, "range is -1");
    REQUIRE_STATUS(lum_nav_find_nearest(engine, mesh, point, 2.9f, &point), LUM_ERROR_NOT_FOUND);
    REQUIRE_OK(lum_nav_find_nearest(engine, mesh, point, INFINITY, &point));
    REQUIRE_NEAR(point.y, 0, 0.01);

    lum_entity last;
    for (int i = 0; i < 16; i++)
        last = add_mesh((lum_nav_mesh){ .width = 1 });
    REQUIRE_FAILURE(lum_nav_find_nearest(engine, last, point, 1, &point), LUM_ERROR_LIMIT, "past the limit of 16");
}
