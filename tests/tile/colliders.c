/* Colliders of solid tiles. */
#include "physics/fixture.h"
#include "tile/layouts.h"

#define TILES(...) ((lum_collider){ .shape.kind = LUM_SHAPE_TILES, __VA_ARGS__ })
#define BODY_2D(...) BODY(.flags = LUM_BODY_2D, __VA_ARGS__)

static int layout, variant;
static lum_tile_map map;
static lum_entity ground;

static void add_map(uint32_t width, uint32_t height, lum_collider collider)
{
    map = map_with_layout(layout, width, height);
    ground = create_map(world, &map);
    REQUIRE_OK(lum_entity_set(world, ground, LUM_COLLIDER, &collider));
}

static void put(int x, int y, lum_tile tile)
{
    REQUIRE_OK(lum_tile_set(world, &map, (lum_cell){ x, y }, tile));
}

static lum_vec3 position_of(lum_cell cell)
{
    lum_vec3 position;
    REQUIRE_OK(lum_tile_map_get_position(world, ground, cell, &position));
    return position;
}

static lum_hit cast(lum_vec3 from, lum_vec3 to, const lum_shape *shape)
{
    lum_hit hit;
    REQUIRE_OK(lum_physics_cast(engine, LUM_CAST(.from = from, to, shape), &hit));
    return hit;
}

/* Casts, against the outlines of the cells */

enum {
    WIDTH = 70,
    HEIGHT = 23
};

static lum_transform pose; /* of the map, in the world */

static lum_vec3 in_world(lum_vec2 point)
{
    return lum_transform_point(&pose, V(point.x, point.y, 0));
}

static bool is_solid(lum_cell cell)
{
    return lum_tile_get(world, &map, cell) == ROCK;
}

static double cross(lum_vec3 a, lum_vec3 b)
{
    return (double)a.x * b.y - (double)a.y * b.x;
}

/* The fraction of the way at which a ray first goes from an empty cell into a solid one; and how near a point is to
 * any solid one. */
static double trace(lum_vec3 from, lum_vec3 way, lum_vec3 point, double *clearance)
{
    double first = 1;
    *clearance = INFINITY;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const lum_cell cell = { i % WIDTH, i / WIDTH };
        lum_vec2 corners[LUM_TILE_MAX_CORNERS];
        lum_cell beyond[LUM_TILE_MAX_CORNERS];
        const size_t count = is_solid(cell) ? lum_tile_outline(&map, cell, corners) : 0;
        lum_tile_neighbors(&map, cell, beyond);
        for (size_t j = 0; j < count; j++) {
            const lum_vec3 start = in_world(corners[j]),
                           side = lum_vec3_subtract(in_world(corners[(j + 1) % count]), start);
            const lum_vec3 offset = lum_vec3_subtract(start, from), aside = lum_vec3_subtract(point, start);
            const double time = cross(offset, side) / cross(way, side), along = cross(offset, way) / cross(way, side);
            if (cross(way, side) * pose.scale.x < 0 && time > 0 && time < first && along >= 0 && along <= 1 &&
                !is_solid(beyond[j]))
                first = time;
            const float share = lum_clamp(lum_vec3_dot(aside, side) / lum_max(lum_vec3_dot(side, side), 1e-9f), 0, 1);
            *clearance = fmin(*clearance, lum_vec3_length(lum_vec3_subtract(aside, lum_vec3_scale(side, share))));
        }
    }
    return first;
}

static lum_vec3 anywhere(void)
{
    const lum_vec2 extent = lum_tile_map_extent(&map);
    return in_world((lum_vec2){ (drand48() * 1.2 - 0.1) * extent.x, (drand48() * -1.2 + 0.1) * extent.y });
}

/* Returns whether anything was hit. */
static bool check_casts(lum_vec3 from, lum_vec3 to)
{
    const lum_vec3 way = lum_vec3_subtract(to, from);
    const lum_hit hit = cast(from, to, NULL);
    double clearance;
    const double fraction = trace(from, way, from, &clearance);
    REQUIRE_NEAR(hit.distance, fraction * lum_vec3_length(way), 2e-3);
    REQUIRE_EQUAL(hit.entity.id, fraction < 1 ? ground.id : 0);
    lum_cell cell, behind;
    if (hit.entity.id) {
        REQUIRE_OK(lum_tile_map_find_solid(world, ground, hit.point, &cell));
        REQUIRE_OK(lum_tile_map_find_cell(world, ground,
                                          lum_vec3_subtract(hit.point, lum_vec3_scale(hit.normal, 1e-4f)), &behind));
        REQUIRE(same_cell(cell, behind) && is_solid(cell));
    }

    size_t count;
    REQUIRE_OK(lum_tile_map_find_cell(world, ground, from, &cell));
    REQUIRE_OK(lum_physics_overlap(engine, LUM_CAST(.from = from), NULL, 0, &count));
    REQUIRE_EQUAL(count, is_solid(cell));
    if (!count && clearance > 0.21) {
        const lum_shape ball = lum_shape_sphere(0.2f);
        const lum_hit swept = cast(from, to, &ball);
        trace(from, way, lum_vec3_lerp(from, to, swept.distance / lum_vec3_length(way)), &clearance);
        REQUIRE(swept.distance <= hit.distance + 1e-3);
        REQUIRE_NEAR(swept.entity.id ? clearance : fmin(clearance, 0.2), 0.2, 3e-3);
    }
    return hit.entity.id;
}

static void scatter_under_a_parent(void)
{
    add_map(WIDTH, HEIGHT, TILES());
    map.tile_size = (lum_vec2){ 24, 16 };
    map.hex_side = variant == 1 ? 0 : variant == 2 ? (map.layout & LUM_TILES_STAGGER_X ? 24 : 16) : 6;
    REQUIRE_OK(lum_entity_set(world, ground, LUM_TILE_MAP, &map));
    e[0] = LUM_SPAWN(world, { LUM_TRANSFORM, NULL });
    REQUIRE_OK(lum_entity_set_parent(world, ground, e[0]));
}

/* Each tick sees what the last has made. */
static void cast_and_change(void)
{
    int hits = 0;
    for (int i = 0; now > 1 && i < 15; i++)
        hits += check_casts(anywhere(), anywhere());
    REQUIRE(now == 1 || hits > 0);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        put(i % WIDTH, i / WIDTH, drand48() < (now == 2 ? 0.7 : 0.08) ? ROCK : GRASS);
    *edit_pose(e[0]) = (lum_transform){ { 5 * now, -3, 0 },
                                        LUM_QUAT_IDENTITY,
                                        .scale = { (now == 3 ? -1 : 1) / 16.0f, now / 32.0f, 1 } };
    tilt(e[0], 25 * (now - 1));
    pose = *edit_pose(e[0]);
}

/* The last four rounds have hexagons that are diamonds or rectangles. */
TEST_EACH(casts_and_overlaps_match_the_cells_of_a_map_that_changes_under_a_scaled_parent, LAYOUT_COUNT + 4)
{
    layout = _i < LAYOUT_COUNT ? _i : 6 + _i % 2;
    variant = _i < LAYOUT_COUNT ? 0 : 1 + (_i - LAYOUT_COUNT) / 2;
    SIMULATE(4, scatter_under_a_parent, cast_and_change);
}

/* Sliding */

static lum_vec3 starts[5];

/* The map is turned so that a flat side of its solid tiles faces up. Behind that side it is ragged, so that the side is
 * made of many pieces. With `variant` it runs along V, and otherwise along U. */
static void lay_floor(void)
{
    add_map(200, 200, TILES(.flags = LUM_COLLIDER_NO_FRICTION));
    const lum_axial middle = lum_axial_of(&map, (lum_cell){ 100, 100 });
    for (int along = -45; along < 45; along++)
        for (int depth = lrand48() % 4; depth >= 0; depth--)
            REQUIRE_OK(lum_tile_set(world, &map,
                                    lum_cell_of(&map, (lum_axial){ middle.u + (variant ? -depth : along),
                                                                   middle.v + (variant ? along : depth) }),
                                    ROCK));
    const lum_axial_basis basis = lum_axial_basis_of(&map);
    const double *way = variant ? basis.v : basis.u;
    tilt(ground, -atan2(way[1], way[0]) * 180 / M_PI);
    edit_pose(ground)->position = lum_vec3_scale(position_of((lum_cell){ 100, 100 }), -1);
    edit_pose(ground)->position.y -= cast(V(0, 5, 0), V(0, -5, 0), NULL).point.y;

    e[0] = moving(CUBE(), V(-30, 0.5f, 0), BODY_2D(.velocity.x = 9));
    e[1] = moving(BALL(0.4f), V(-30, 0.4f, 2), BODY_2D(.velocity.x = 9));
    e[2] = moving((lum_collider){ .shape = lum_shape_capsule(0.3f, 1.6f) }, V(30, 0.8f, 4),
                  BODY(.flags = LUM_BODY_2D | LUM_BODY_LOCK_TURN_Z, .velocity.x = -9));
    e[3] = moving(BOX(0.3f, 0.2f, 1), V(30, 0.1f, 6), BODY(.velocity.x = -14));
    e[4] = fixed((lum_collider){ .shape = lum_shape_capsule(0.3f, 1.6f) }, V(-30, 0.81f, 8));
    REQUIRE_OK(lum_entity_set(world, e[4], LUM_CHARACTER, &(lum_character){ .walk.x = 9, .step_height = 0.001f }));
    for (int i = 0; i < 5; i++)
        starts[i] = place(e[i]);
}

static void check_sliding(void)
{
    const float speeds[] = { 9, 9, -9, -14, 9 };
    for (int i = 0; i < 5; i++) {
        REQUIRE_NEAR(place(e[i]).x, starts[i].x + speeds[i] * (now - (i == 4)) / 60, 0.02);
        REQUIRE_NEAR(place(e[i]).y, starts[i].y, 0.004);
        REQUIRE_NEAR(place(e[i]).z, starts[i].z, 0.02);
    }
    const lum_character *walker = lum_entity_read(world, e[4], LUM_CHARACTER);
    REQUIRE(now < 3 || (walker->ground.id == ground.id && !walker->obstacle.id));
}

TEST_EACH(nothing_snags_where_tiles_meet, 2 * 6)
{
    layout = _i / 2;
    variant = _i % 2;
    SIMULATE(240, lay_floor, check_sliding);
    REQUIRE(count_events(LUM_CONTACT_BEGUN) == 4 && count_events(LUM_CONTACT_ENDED) == 0);
}

/* Falling and resting */

static void fill_rows(int first, lum_tile tile)
{
    for (uint32_t i = first * map.width; i < map.width * map.height; i++)
        put(i % map.width, i / map.width, tile);
}

static void drop_things(void)
{
    add_map(24, 24, TILES(.friction = 0.1f));
    for (int i = 0; i < 24 * 24; i++)
        put(i % 24, i / 24, abs(i % 24 - 12) > 7 || abs(i / 24 - 12) > 7 ? ROCK : 0);
    const lum_vec3 middle = position_of((lum_cell){ 12, 12 });
    for (int i = 0; i < 6; i++)
        e[i] = moving(i % 2 ? BALL(0.3f) : BOX(0.7f, 0.5f, 1), V(middle.x + 0.4f * i - 1, middle.y, 2 * i),
                      BODY(.flags = LUM_BODY_2D | (i > 3 ? LUM_BODY_CONTINUOUS : 0), .damping = 1,
                           .angular_damping = 1.5f, .velocity.y = i > 3 ? -300 : 0));
}

static void check_resting(void)
{
    for (int i = 0; i < 6; i++) {
        lum_cell cell;
        REQUIRE_OK(lum_tile_map_find_cell(world, ground, place(e[i]), &cell));
        REQUIRE(abs(cell.x - 12) <= 7 && abs(cell.y - 12) <= 7 && state(e[i])->is_asleep);
    }
}

TEST_EACH(bodies_come_to_rest_in_a_cave_however_fast_they_fall, LAYOUT_COUNT)
{
    layout = _i;
    SIMULATE(600, drop_things, .end = check_resting);
}

static void sleep_on_tiles(void)
{
    add_map(40, 2, TILES());
    fill_rows(1, ROCK);
    put(20, 1, GATE);
    edit_type(world, &map, GATE)->flags = LUM_TILE_SOLID;
    for (int i = 0; i < 4; i++)
        e[i] = moving(CUBE(), V(15 * i + 0.75f, -0.5f, 0), BODY_2D(.is_asleep = true));
}

static lum_tile *kept;

static lum_status write_through_a_kept_pointer(lum_batch *batch)
{
    if (batch->tick == 8)
        *kept = 0;
    return LUM_OK;
}

static void declare_late_writer(void)
{
    REQUIRE_OK(lum_system_add(world, LUM_SYSTEM(.name = "late", .run = write_through_a_kept_pointer,
                                                .stage = LUM_STAGE_ANIMATION, .flags = LUM_SYSTEM_MAIN_THREAD)));
}

static void take_tiles_away(void)
{
    const int woken_in[] = { 13, 3, 6, 9 };
    for (int i = 0; i < 4; i++)
        REQUIRE_EQUAL(state(e[i])->velocity.y < -0.1f && !state(e[i])->is_asleep, now >= woken_in[i]);
    REQUIRE_EQUAL(state(e[0])->is_asleep, now < 13);
    if (now == 2)
        put(10, 1, GRASS), put(0, 1, ROCK | LUM_TILE_FLIP_X);
    if (now == 5)
        edit_type(world, &map, GATE)->flags = 0;
    if (now == 8)
        kept = lum_buffer_write_range(world, map.tiles, LUM_TILES, 70, 1);
    if (now == 12)
        edit_pose(ground)->position.y = -50;
}

TEST(changed_tile_type_or_transform_wakes_only_what_it_held_up)
{
    SIMULATE(15, sleep_on_tiles, take_tiles_away, .declare = declare_late_writer);
}

static void bury_a_character(void)
{
    add_map(9, 9, TILES());
    fill_rows(5, ROCK);
    e[0] = fixed((lum_collider){ .shape = lum_shape_capsule(0.3f, 1) }, V(6.75f, -4.49f, 0));
    REQUIRE_OK(lum_entity_set(world, e[0], LUM_CHARACTER, NULL));
    e[1] = moving(CUBE(), V(3.75f, -4.5f, 0), BODY());
    fill_rows(4, ROCK);
}

static void check_unburied(void)
{
    for (int i = 0; i < 2; i++) {
        REQUIRE_NEAR(place(e[i]).y, -3.5, 0.02);
        REQUIRE_NEAR(place(e[i]).z, 0, 0.01);
    }
}

TEST(what_is_buried_comes_out_within_the_plane)
{
    SIMULATE(120, bury_a_character, .end = check_unburied);
}

/* The collider's own settings */

static void stack_maps(void)
{
    const lum_collider colliders[] = { TILES(.flags = LUM_COLLIDER_TRIGGER), TILES(.layers = 2), TILES(.friction = 2) };
    for (int i = 0; i < 3; i++) {
        add_map(20, 8, colliders[i]);
        for (int x = 0; x < 20; x++)
            put(x, 2 + 2 * i, ROCK);
        e[i] = ground;
    }
    e[3] = moving(BOX(1, 0.5f, 1, .mask = 1), V(5.25f, 0, 0), BODY_2D());
    e[4] = moving(BOX(1, 0.5f, 1), V(15, -5.75f, 0), BODY_2D(.velocity.x = 4));
    e[5] = moving(BALL(0.2f), V(24.75f, -2.5f, 0), BODY(.is_asleep = true));
}

static const lum_contact *event_of(lum_component type, lum_entity a, lum_entity b)
{
    for (size_t i = 0; i < event_count; i++)
        if (events[i].type.id == type.id && events[i].contact.a.id == a.id && events[i].contact.b.id == b.id)
            return &events[i].contact;
    return NULL;
}

static void drain_a_cell(void)
{
    if (now == 10)
        REQUIRE_OK(lum_tile_set(world, lum_entity_read(world, e[0], LUM_TILE_MAP), (lum_cell){ 16, 2 }, 0));
    REQUIRE_EQUAL(event_of(LUM_TRIGGER_LEFT, e[0], e[5]) != NULL, now > 10);
}

static void check_settings(void)
{
    REQUIRE(event_of(LUM_TRIGGER_ENTERED, e[0], e[3]) && event_of(LUM_TRIGGER_LEFT, e[0], e[3]));
    REQUIRE(!event_of(LUM_CONTACT_BEGUN, e[1], e[3]));
    const lum_contact *landing = event_of(LUM_CONTACT_BEGUN, e[2], e[3]);
    lum_cell cell;
    REQUIRE(landing);
    REQUIRE_OK(lum_tile_map_find_solid(world, e[2], landing->point, &cell));
    REQUIRE(same_cell(cell, (lum_cell){ 3, 6 }));
    REQUIRE_STATUS(lum_tile_map_find_solid(world, e[2], V(5, -1, 0), &cell), LUM_ERROR_NOT_FOUND);
    REQUIRE_FAILURE(lum_tile_map_find_cell(world, e[3], V(5, -1, 0), &cell), LUM_ERROR_INVALID, "lacks LUM_TILE_MAP");
    REQUIRE_NEAR(place(e[4]).x - 15, 4 * 4 / (2 * G), 0.05);
}

TEST(tiles_have_their_colliders_trigger_layers_and_friction_and_a_contact_leads_to_its_cell)
{
    SIMULATE(90, stack_maps, drain_a_cell, check_settings);
}

static void load_a_lift(void)
{
    add_map(4, 1, TILES());
    fill_rows(0, ROCK);
    REQUIRE_OK(lum_entity_set(world, ground, LUM_BODY, &BODY(.kind = LUM_BODY_KINEMATIC)));
    e[0] = moving(CUBE(), V(3, 0.5f, 0), BODY_2D());
    e[1] = fixed(CUBE(.flags = LUM_COLLIDER_TRIGGER), V(0.5f, 0.7f, 0));
}

static void raise_the_lift(void)
{
    edit_pose(ground)->position.y += 1 / 60.0f;
}

static void check_lifted(void)
{
    REQUIRE_NEAR(place(e[0]).y, 1.5, 0.03);
    REQUIRE(event_of(LUM_TRIGGER_ENTERED, e[1], ground));
}

TEST(kinematic_map_carries_a_body_and_enters_a_trigger)
{
    SIMULATE(60, load_a_lift, raise_the_lift, check_lifted);
}

/* The map lies flat, as walls 2 m high. */
static void build_a_dungeon(void)
{
    add_map(30, 30, TILES(.shape.size.z = 2, .shape.position.z = 1));
    edit_pose(ground)->rotation = lum_quat_turn(LUM_QUAT_IDENTITY, V(1, 0, 0), -LUM_PI / 2);
    fixed(BOX(50, 1, 40), V(22, -0.5f, 15));
    LUM_SPAWN(world, { LUM_NAV_MESH, &(lum_nav_mesh){ .cell_size = 0.3f } });
}

static void wall_off_the_way(void)
{
    const lum_vec3 from = position_of((lum_cell){ 12, 15 }), to = position_of((lum_cell){ 18, 15 });
    lum_path path;
    REQUIRE_OK(lum_nav_find_path(engine, LUM_PATH(.from = from, to), NULL, 0, &path));
    REQUIRE(path.status == LUM_PATH_COMPLETE && (path.corner_count > 2) == (now == 2));
    const lum_vec3 wall = position_of((lum_cell){ 15, 15 });
    REQUIRE_NEAR(cast(V(wall.x, 9, wall.z), wall, NULL).point.y, now == 2 ? 2 : 0, 1e-3);
    for (int y = 12; y < 19; y++)
        put(15, y, now == 1 ? ROCK : 0);
}

TEST_EACH(map_with_a_depth_makes_walls_that_a_navigation_mesh_follows, 2)
{
    needs_drivers("recast");
    layout = _i;
    SIMULATE(3, build_a_dungeon, wall_off_the_way);
}

/* Refusals */

static void add_flawed_maps(void)
{
    fixed(TILES(), V(0, 0, 0));
    add_map(2, 2, TILES());
    REQUIRE_OK(lum_entity_set(world, ground, LUM_BODY, NULL));
    REQUIRE_OK(lum_body_apply_impulse(engine, ground, V(1, 0, 0), &(lum_vec3){ 0 }));
    add_map(2, 2, TILES());
    edit_pose(ground)->scale.y = 0;
    add_map(2, 2, TILES());
    REQUIRE_OK(lum_buffer_destroy(world, map.types, LUM_TILE_TYPES));
    add_map(2, 2, TILES());
    fill_rows(0, ROCK);
    REQUIRE_OK(lum_buffer_resize(world, map.tiles, LUM_TILES, 3));
}

static void mend_the_last(void)
{
    REQUIRE_EQUAL(cast(V(1, 5, 0), V(1, -5, 0), NULL).entity.id, now == 2 ? ground.id : 0);
    REQUIRE_OK(lum_buffer_resize(world, map.tiles, LUM_TILES, 4));
}

TEST(flawed_map_is_left_out_by_name_until_it_is_mended)
{
    SIMULATE(2, add_flawed_maps, mend_the_last, .status = 1);
    REQUIRE_CONTAINS(logged, "LUM_SHAPE_TILES, and it has no LUM_TILE_MAP");
    REQUIRE_CONTAINS(logged, "a dynamic body cannot be a tile map");
    REQUIRE_CONTAINS(logged, ".tile_size.y is 1 at a scale of 0");
    REQUIRE_CONTAINS(logged, ".types is empty, or is not a buffer");
    REQUIRE_CONTAINS(logged, "3 tiles, which is too few for 2 x 2");
}
