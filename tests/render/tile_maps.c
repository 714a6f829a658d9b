/* The pixels of tile maps, and what drawing them costs. */
#include "render/fixture.h"
#include "render/render.h"
#include "simulation/fixture.h"
#include "tile/tile_grid.h"

#include <stdlib.h>

enum {
    BLUE = 0x0000ff,
    COLORS = 4,
};

/* In each, cells are whole numbers of texels apart. */
static const lum_tile_map layouts[] = {
    { .tile_size = { 16, 8 } },
    { .tile_size = { 16, 8 }, .orientation = LUM_TILES_ISOMETRIC },
    { .tile_size = { 16, 8 }, .orientation = LUM_TILES_STAGGERED },
    { .tile_size = { 14, 12 }, .orientation = LUM_TILES_HEXAGONAL, .layout = LUM_TILES_STAGGER_EVEN, .hex_side = 6 },
    { .tile_size = { 14, 12 }, .orientation = LUM_TILES_HEXAGONAL, .layout = LUM_TILES_STAGGER_X, .hex_side = 8 },
    { .tile_size = { 16, 8 },
      .orientation = LUM_TILES_STAGGERED,
      .layout = LUM_TILES_STAGGER_X | LUM_TILES_STAGGER_EVEN },
    { .tile_size = { 8, 8 }, .layout = LUM_TILES_RIGHT_TO_LEFT },
    { .tile_size = { 8, 8 }, .layout = LUM_TILES_BOTTOM_TO_TOP },
};

static const uint32_t colors[COLORS + 1] = { BLUE, 0xff0000, 0x00ff00, 0xffff00, 0xffffff }; /* by type */

static lum_tile_map map;
static lum_entity map_entity, camera;

static lum_tile *all_tiles(void)
{
    return lum_buffer_write(the_world(), map.tiles, LUM_TILES, NULL);
}

static lum_tile_type *all_types(void)
{
    return lum_buffer_write(the_world(), map.types, LUM_TILE_TYPES, NULL);
}

static lum_tile_map *edit_map(void)
{
    return lum_entity_write(the_world(), map_entity, LUM_TILE_MAP);
}

static void look_at_point(float x, float y, float zoom)
{
    transform_of(camera)->position = lum_vec3_make(x, y, 0);
    ((lum_camera_2d *)lum_entity_write(the_world(), camera, LUM_CAMERA_2D))->zoom = zoom;
}

/* Every cell is of type 1, and each type has one of `colors`. The origin is at the top left of the picture. */
static void begin_with_map(lum_tile_map layout, uint32_t width, uint32_t height)
{
    begin_shooting();
    map = layout;
    map.width = width;
    map.height = height;
    map.tiles = lum_buffer_create(the_world(), LUM_TILES, (size_t)width * height, (lum_entity){ 0 });
    map.types = lum_buffer_create(the_world(), LUM_TILE_TYPES, COLORS + 1, (lum_entity){ 0 });
    lum_tile *tiles = all_tiles();
    for (size_t i = 0; i < (size_t)width * height; i++)
        tiles[i] = 1;
    const lum_texture palette =
        texture_of("palette", COLORS, 1, (uint32_t[]){ 0xff0000ff, 0xff00ff00, 0xff00ffff, 0xffffffff });
    for (int i = 0; i < COLORS; i++)
        all_types()[i + 1] = (lum_tile_type){ .texture = palette, .region = { i, 0, 1, 1 } };
    map_entity = put(LUM_TILE_MAP, &map, 0, 0, 0, 1);
    camera = put(LUM_CAMERA_2D, &(lum_camera_2d){ .background = LUM_RGB(BLUE) }, WIDTH / 2.0f, -HEIGHT / 2.0f, 0, 1);
}

static void end_quietly(void)
{
    ck_assert_str_eq(end_shooting(), "");
}

/* Cells that are drawn with this fill the plane, and no texel is in two. */
static bool is_in_cell(int x, int y)
{
    const lum_tile_box bounds = lum_tile_cell_box(&map, (lum_cell){ 2, 2 });
    const lum_cell cell = lum_tile_map_cell_at(&map, (lum_vec2){ bounds.min.x + x + 0.51f, bounds.max.y - y - 0.5f });
    return cell.x == 2 && cell.y == 2;
}

TEST_EACH(map_shows_no_seam_and_none_of_the_atlas_at_any_zoom_offset_or_angle, 10)
{
    begin_with_map(layouts[_i / 2], 2000, 600);
    const lum_rectangle region = { 19, 37, (uint16_t)map.tile_size.x, (uint16_t)map.tile_size.y };
    all_types()[1] = (lum_tile_type){ .texture = green_among_red("atlas", 75, region, is_in_cell),
                                      .region = region,
                                      .offset = { 0.3f, -1.1f } };
    edit_map()->flags = _i % 2 ? LUM_DRAW_PIXELATED : 0;
    require_green_from_all_views(camera, lum_tile_map_center(&map, (lum_cell){ 1700, 300 }), 0.2f);
    end_quietly();
}

enum {
    ART_SIDE = 32,
    PAINTED_SIDE = 40
};

static uint32_t art[2][ART_SIDE * ART_SIDE];
static uint32_t painted[HEIGHT][WIDTH];
static uint64_t painted_orders[HEIGHT][WIDTH];

/* As Tiled's manual has it: the axes are swapped first, and then mirrored. `corner` is the picture's top left. */
static void paint_tile(lum_cell cell, lum_tile tile, const lum_tile_type *type, const uint32_t *texels, lum_vec2 corner)
{
    const bool swaps = tile & LUM_TILE_FLIP_DIAGONAL;
    const int width = swaps ? type->region.height : type->region.width;
    const int height = swaps ? type->region.width : type->region.height;
    const lum_vec2 foot = lum_tile_cell_box(&map, cell).min;
    const int left = (int)(foot.x + type->offset.x - corner.x),
              top = (int)(corner.y - foot.y - type->offset.y) - height;
    const uint64_t order = lum_tile_draw_order(&map, cell) + 1;
    for (int y = LUM_MAX(top, 0); y < LUM_MIN(top + height, HEIGHT); y++) {
        for (int x = LUM_MAX(left, 0); x < LUM_MIN(left + width, WIDTH); x++) {
            const int u = tile & LUM_TILE_FLIP_X ? left + width - 1 - x : x - left;
            const int v = tile & LUM_TILE_FLIP_Y ? top + height - 1 - y : y - top;
            const uint32_t texel =
                texels[(type->region.y + (swaps ? u : v)) * ART_SIDE + type->region.x + (swaps ? v : u)];
            if (texel && order > painted_orders[y][x]) {
                painted[y][x] = __builtin_bswap32(texel) >> 8;
                painted_orders[y][x] = order;
            }
        }
    }
}

/* The third type is drawn far from its cell, which is out of view for many of them. */
TEST_EACH(tiles_are_flipped_sized_and_offset_and_overlap_in_the_order_of_their_cells, LUM_COUNT_OF(layouts))
{
    lum_random random = { 9 };
    begin_with_map(layouts[_i], PAINTED_SIDE, PAINTED_SIDE);
    for (int i = 0; i < 2 * ART_SIDE * ART_SIDE; i++)
        art[i % 2][i / 2] = lum_random_index(&random, 5) ? 0xff000000 | lum_random_index(&random, 1 << 24) : 0;
    const lum_texture textures[] = { texture_of("even", ART_SIDE, ART_SIDE, art[0]),
                                     texture_of("odd", ART_SIDE, ART_SIDE, art[1]) };
    lum_tile_type *types = all_types();
    types[1] = (lum_tile_type){ .region = { 1, 2, (uint16_t)map.tile_size.x, (uint16_t)map.tile_size.y } };
    types[2] = (lum_tile_type){ .region = { 3, 1, 21, 30 }, .size = { 21, 30 }, .offset = { -3, -2 } };
    types[3] = (lum_tile_type){ .region = { 9, 9, 10, 5 }, .size = { 10, 5 }, .offset = { 70, -45 } };
    types[4] = (lum_tile_type){ .region = { 0, 7, 8, 20 }, .size = { 8, 20 } };
    for (int i = 1; i <= COLORS; i++)
        types[i].texture = textures[i % 2];

    const lum_vec2 center = lum_tile_map_center(&map, (lum_cell){ 27, 25 });
    const lum_tile flips = LUM_TILE_FLIP_X | LUM_TILE_FLIP_Y | (map.hex_side ? 0 : LUM_TILE_FLIP_DIAGONAL);
    lum_tile *tiles = all_tiles();
    memset(painted_orders, 0, sizeof painted_orders);
    for (int i = 0; i < PAINTED_SIDE * PAINTED_SIDE; i++) {
        const uint32_t index = lum_random_index(&random, COLORS + 1);
        tiles[i] = index | (lum_random_index(&random, 8) << 29 & flips);
        if (index)
            paint_tile((lum_cell){ i % PAINTED_SIDE, i / PAINTED_SIDE }, tiles[i], &types[index], art[index % 2],
                       (lum_vec2){ center.x - WIDTH / 2.0f, center.y + HEIGHT / 2.0f });
    }
    look_at_point(center.x + 0.3f, center.y - 0.2f, 1);
    shoot(1);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            REQUIRE_PIXEL(x, y, painted_orders[y][x] ? painted[y][x] : BLUE, 1);
    end_quietly();
}

/* The tile is clear, but for a mark 12 pixels to the right of its centre and 4 above. */
TEST(hexagon_is_mirrored_and_then_turned_clockwise)
{
    begin_with_map((lum_tile_map){ .tile_size = { 36, 28 }, .orientation = LUM_TILES_HEXAGONAL, .hex_side = 14 }, 1, 1);
    static uint32_t texels[28][36];
    for (int i = 0; i < 16; i++)
        texels[8 + i / 4][28 + i % 4] = UINT32_MAX;
    all_types()[1] = (lum_tile_type){ .texture = texture_of("mark", 36, 28, texels[0]) };
    look_at_point(18, -14, 1);
    for (uint32_t flags = 0; flags < 16; flags++) {
        const lum_tile tile = all_tiles()[0] = 1 | flags << 28;
        const float angle = LUM_PI / 3 * (!!(tile & LUM_TILE_FLIP_DIAGONAL) + 2 * !!(tile & LUM_TILE_TURN_120));
        const float right = tile & LUM_TILE_FLIP_X ? -12 : 12, down = tile & LUM_TILE_FLIP_Y ? 4 : -4;
        shoot(1);
        REQUIRE_PIXEL((int)(WIDTH / 2.0f + right * cosf(angle) - down * sinf(angle)),
                      (int)(HEIGHT / 2.0f + right * sinf(angle) + down * cosf(angle)), 0xffffff, 4);
    }
    end_quietly();
}

TEST(animated_tile_goes_by_the_time_of_the_simulation)
{
    begin_with_map(layouts[0], 1, 1);
    lum_tile_type *types = all_types();
    types[1].first_frame = 2;
    types[1].frame_count = 3;
    types[2].duration = types[4].duration = 0.05f;
    types[3].duration = 0.1f;
    lum_checkpoint *past = NULL;
    static const int shown[] = { 2, 2, 2, 3, 3, 3, 3, 3, 3, 4, 4, 4 };
    for (; lum_world_tick(the_world()) < 16; step()) {
        past = lum_world_tick(the_world()) == 10 ? checkpoint() : past;
        shoot(1);
        REQUIRE_PIXEL(3, 3, colors[shown[lum_world_tick(the_world()) % 12]], 0);
    }
    rewind_to(past);
    shoot(1);
    REQUIRE_PIXEL(3, 3, colors[4], 0);
    lum_checkpoint_destroy(past);
    end_quietly();
}

/* Of a map whose cells are 1 across, at a whole zoom. */
static void require_buffer_shown(int left, int top, int zoom)
{
    look_at_point(left + WIDTH / 2.0f / zoom, -top - HEIGHT / 2.0f / zoom, zoom);
    shoot(1);
    for (int y = 0; y < HEIGHT; y += zoom)
        for (int x = 0; x < WIDTH; x += zoom)
            REQUIRE_PIXEL(x, y, colors[lum_tile_get(the_world(), &map, (lum_cell){ left + x / zoom, top + y / zoom })],
                          0);
}

static void change_tiles(lum_random *random, lum_cell first, uint32_t side)
{
    for (int i = 0; i < 100; i++)
        REQUIRE_OK(lum_tile_set(
            the_world(), &map,
            (lum_cell){ first.x + (int)lum_random_index(random, side), first.y + (int)lum_random_index(random, side) },
            lum_random_index(random, COLORS + 1)));
}

TEST(map_follows_changes_scrolling_rewinds_and_loads)
{
    lum_random random = { 2 };
    begin_with_map((lum_tile_map){ 0 }, 203, 150);
    lum_checkpoint *past = checkpoint();
    lum_snapshot *save = NULL;
    for (int frame = 0; frame < 30; frame++) {
        change_tiles(&random, (lum_cell){ 0, 0 }, 150);
        step();
        save = frame == 8 ? lum_snapshot_create(the_world()) : save;
        if (frame == 15)
            rewind_to(past);
        if (frame == 22)
            REQUIRE_OK(lum_snapshot_restore(save, the_world()));
        require_buffer_shown(frame * 5 - 10, abs(frame - 15) * 7, 2);
    }
    all_types()[1].region.x = 3;
    shoot(1);
    REQUIRE(ink_within((box){ 0, 0, WIDTH, HEIGHT }, BLUE).right == 136 && pixel(0, 0) != colors[1]);
    lum_snapshot_destroy(save);
    lum_checkpoint_destroy(past);
    end_quietly();
}

TEST(map_costs_only_what_is_seen_or_has_changed_there)
{
    lum_random random = { 2 };
    begin_with_map((lum_tile_map){ 0 }, 2048, 2048);
    all_types()[2].texture = texture_of("green", 1, 1, &(uint32_t){ 0xff00ff00 });
    change_tiles(&random, (lum_cell){ 1030, 1030 }, 15);
    require_buffer_shown(1030, 1030, 8);
    REQUIRE(last_frame().copied_tiles == 32 * 32 && last_frame().tiles <= 22 * 17 && last_frame().draw_calls == 2);
    change_tiles(&random, (lum_cell){ 0, 0 }, 1000);
    require_buffer_shown(1031, 1030, 8);
    REQUIRE_EQUAL(last_frame().copied_tiles, 0);
    REQUIRE_OK(lum_tile_set(the_world(), &map, (lum_cell){ 1040, 1040 }, 0));
    require_buffer_shown(1031, 1030, 8);
    REQUIRE_EQUAL(last_frame().copied_tiles, 32);
    require_buffer_shown(1040, 1030, 8);
    REQUIRE_EQUAL(last_frame().copied_tiles, 32 * 32);
    require_buffer_shown(-500, 0, 8);
    REQUIRE_EQUAL(last_frame().draw_calls, 0);
    require_buffer_shown(1031, 1030, 8);
    REQUIRE_EQUAL(last_frame().copied_tiles, 32 * 32); /* it has not been kept */
    end_quietly();
}

static void require_cell_shown(lum_cell cell, uint32_t color, float zoom)
{
    const lum_vec2 point = lum_tile_map_center(&map, cell);
    const lum_vec3 eye = transform_of(camera)->position;
    REQUIRE_PIXEL((int)(WIDTH / 2.0f + (point.x - eye.x) * zoom), (int)(HEIGHT / 2.0f - (point.y - eye.y) * zoom),
                  color, 2);
}

/* Each quarter has a type, and the first is the shape of a cell. */
TEST_EACH(whole_of_a_huge_map_is_one_draw_of_a_few_of_its_tiles, 5)
{
    const int side = _i ? 1000 : 4096;
    begin_with_map(layouts[_i], side, side);
    const lum_rectangle region = { 1, 1, (uint16_t)map.tile_size.x, (uint16_t)map.tile_size.y };
    all_types()[1] = (lum_tile_type){ .texture = green_among_red("atlas", 20, region, is_in_cell), .region = region };
    lum_tile *tiles = all_tiles();
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            *tiles++ = 1 + (x >= side / 2) + 2 * (y >= side / 2);
    const lum_vec2 extent = lum_tile_map_extent(&map);
    const float zoom = 0.9f * fminf(WIDTH / extent.x, HEIGHT / extent.y);
    look_at_point(extent.x / 2, -extent.y / 2, zoom);
    shoot(1);
    REQUIRE(last_frame().draw_calls == 1 && last_frame().copied_tiles <= 2 * WIDTH * HEIGHT);
    const box ink = ink_within((box){ 0, 0, WIDTH, HEIGHT }, BLUE);
    REQUIRE(fabsf(ink.right - ink.left - extent.x * zoom) <= 2 && fabsf(ink.bottom - ink.top - extent.y * zoom) <= 2);
    require_cell_shown((lum_cell){ side / 4, side / 4 }, 0x00c800, zoom);
    require_cell_shown((lum_cell){ side * 3 / 4, side / 4 }, colors[2], zoom);
    require_cell_shown((lum_cell){ side / 4, side * 3 / 4 }, colors[3], zoom);

    memset(lum_buffer_write_range(the_world(), map.tiles, LUM_TILES, 0, side * side / 2), 0,
           side * side / 2 * sizeof *tiles);
    shoot(1);
    require_cell_shown((lum_cell){ side / 4, side / 4 }, BLUE, zoom);
    texture_of("palette", 1, 1, &(uint32_t){ 0xffff00ff });
    shoot(1);
    require_cell_shown((lum_cell){ side / 4, side * 3 / 4 }, 0xff00ff, zoom);
    REQUIRE_EQUAL(last_frame().copied_tiles, 0);
    end_quietly();
}

TEST(map_has_a_tint_and_is_ordered_among_sprites_and_other_maps)
{
    begin_with_map(layouts[0], 10, 1);
    static const struct {
        int32_t layer;
        float z;
        bool is_on_top;
    } sprites[] = { { 2, 9, false }, { 4, -9, true }, { 3, 0.5f, false }, { 3, 1, true }, { 3, 2, true } };
    for (size_t i = 0; i < LUM_COUNT_OF(sprites); i++)
        put(LUM_SPRITE, &(lum_sprite){ .layer = sprites[i].layer }, 8 + 16.0f * i, -4, sprites[i].z, 8);
    edit_map()->layer = 3;
    edit_map()->tint = LUM_RGB(0x80ffff);
    transform_of(map_entity)->position.z = 1;
    lum_tile_map other = map;
    other.layer = 3;
    other.width = 1;
    put(LUM_TILE_MAP, &other, 100, 0, 0, 1);
    put(LUM_TILE_MAP, &other, 120, 0, 1, 1);
    shoot(1);
    for (size_t i = 0; i < LUM_COUNT_OF(sprites); i++)
        REQUIRE_PIXEL(8 + 16 * (int)i, 4, sprites[i].is_on_top ? 0xffffff : 0x800000, 1);
    REQUIRE_PIXEL(108, 4, 0x800000, 1);
    REQUIRE_PIXEL(128, 4, 0xff0000, 0);
    edit_map()->flags = LUM_DRAW_HIDDEN;
    shoot(1);
    REQUIRE_PIXEL(90, 4, BLUE, 0);
    end_quietly();
}

static void require_ink(box wanted)
{
    const box ink = ink_within((box){ 0, 0, WIDTH, HEIGHT }, BLUE);
    ck_assert_mem_eq(&ink, &wanted, sizeof ink);
}

TEST(map_follows_its_parent_and_is_interpolated)
{
    begin_with_map(layouts[0], 2, 1);
    const lum_entity parent = put(LUM_PERSISTENT, NULL, 10, -20, 0, 2);
    REQUIRE_OK(lum_entity_set_parent(the_world(), map_entity, parent));
    *transform_of(map_entity) = LUM_TRANSFORM_IDENTITY;
    step();
    REQUIRE_OK(lum_render_remember(lum_engine_render(engine, __func__)));
    transform_of(parent)->position.x = 50;
    step();
    shoot(0.25f);
    require_ink((box){ 20, 20, 84, 36 });
    edit_map()->flags = LUM_DRAW_JUMPS;
    shoot(0.25f);
    require_ink((box){ 50, 20, 114, 36 });
    end_quietly();
}

/* The texture is wider than the window, and a local map shows the simulation's tiles in it. */
TEST(each_camera_sees_its_own_part_of_the_maps_on_its_layers)
{
    begin_with_map((lum_tile_map){ .tile_size = { 4, 4 } }, 400, 4);
    REQUIRE_OK(lum_tile_set(the_world(), &map, (lum_cell){ 390, 0 }, 2));
    const lum_texture target = lum_texture_create(engine, LUM_TEXTURE(.name = "minimap", .width = 1600, .height = 8));
    const lum_transform below = lum_transform_at(lum_vec3_make(0, -50, 0));
    REQUIRE(LUM_SPAWN(lum_world_local(the_world()), { LUM_TRANSFORM, &below }, { LUM_TILE_MAP, &map },
                      { LUM_RENDER_LAYERS, &(lum_render_layers){ .mask = 2 } })
                .id);
    REQUIRE_OK(lum_entity_set(the_world(), put(LUM_CAMERA_2D, NULL, 800, -54, 0, 1), LUM_VIEWPORT,
                              &(lum_viewport){ .target = target, .layers = 2 }));
    REQUIRE_OK(lum_entity_set(the_world(), camera, LUM_VIEWPORT, &(lum_viewport){ .layers = 1 }));
    put(LUM_SPRITE, &(lum_sprite){ .texture = target, .region = { 1550, 0, 20, 8 } }, 10, -104, 0, 1);
    shoot(1);
    REQUIRE_PIXEL(5, 5, colors[1], 0);
    REQUIRE_PIXEL(5, 55, BLUE, 0);
    REQUIRE_PIXEL(5, 101, colors[1], 0);
    REQUIRE_PIXEL(11, 101, colors[2], 0);
    end_quietly();
}

static void put_named(const char *name, lum_tile_map bad, float y)
{
    REQUIRE_OK(lum_entity_set_name(the_world(), put(LUM_TILE_MAP, &bad, 0, y, 0, 1), name));
}

TEST(bad_map_is_warned_of_once_by_name_and_harms_nothing)
{
    begin_with_map(layouts[0], 3, 1);
    REQUIRE_OK(lum_entity_set_name(the_world(), map_entity, "meadow"));
    all_tiles()[1] = LUM_TILE_INDEX;
    all_types()[1].first_frame = UINT32_MAX;
    all_types()[1].frame_count = 2;
    all_types()[2].size = all_types()[2].offset = (lum_vec2){ NAN, 1e38f };
    lum_tile_map dead = map, mixed = map, tall = map, flat = map;
    dead.tiles = lum_buffer_create(the_world(), LUM_TILES, 3, (lum_entity){ 0 });
    REQUIRE_OK(lum_buffer_destroy(the_world(), dead.tiles, LUM_TILES));
    mixed.types = map.tiles;
    tall.height = 2;
    flat.tile_size.y = -1;
    put_named("dead", dead, -20);
    put_named("mixed", mixed, -40);
    put_named("tall", tall, -60);
    put_named("flat", flat, -80);
    put(LUM_TILE_MAP, NULL, 0, 0, 0, 1);
    shoot(1);
    shoot(1);
    require_ink((box){ 0, 0, 48, 8 });
    REQUIRE(pixel(8, 4) == colors[1] && pixel(24, 4) == BLUE);
    all_tiles()[1] = 2;
    static const float scales[] = { 1, 0, NAN, 1e30f, 1e-30f };
    for (size_t i = 0; i < LUM_COUNT_OF(scales); i++) {
        transform_of(map_entity)->scale.x = scales[i];
        shoot(1);
    }
    const char *log = end_shooting();
    REQUIRE_EQUAL(count_of(log, "the tile map of"), 6);
    REQUIRE_CONTAINS(log, "\"meadow\" has a tile of type 268435455, which is not drawn: there are 5 types");
    REQUIRE_CONTAINS(log, "\"meadow\" does not animate type 1");
    REQUIRE_CONTAINS(log, "\"dead\" is not drawn: its .tiles buffer has been destroyed");
    REQUIRE_CONTAINS(log, "\"mixed\" is not drawn: its .types buffer");
    REQUIRE_CONTAINS(log, "\"tall\" is not drawn: it has 3 by 2 cells, and only 3 tiles");
    REQUIRE_CONTAINS(log, "\"flat\" is not drawn: its tile_size");
}
