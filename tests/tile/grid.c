/* Where cells are. */
#include "tile/layouts.h"

#include <math.h>
#include <stdlib.h>

static bool same_point(lum_vec2 a, lum_vec2 b)
{
    return a.x == b.x && a.y == b.y;
}

/* The figures are the pixels at which Tiled has cell (3, 2), and the size of the picture that it makes of the map. */
TEST(cells_are_where_tiled_has_them)
{
    static const struct {
        lum_vec2 corner, extent;
    } expected[LAYOUT_COUNT] = {
        { { 96, 32 }, { 160, 64 } }, { { 64, 40 }, { 144, 72 } },  { { 96, 16 }, { 176, 40 } },
        { { 48, 40 }, { 96, 72 } },  { { 112, 16 }, { 176, 40 } }, { { 48, 32 }, { 96, 72 } },
        { { 96, 22 }, { 176, 49 } }, { { 57, 40 }, { 108, 72 } },  { { 112, 22 }, { 176, 49 } },
        { { 57, 32 }, { 108, 72 } },
    };
    for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
        lum_tile_map map = map_with_layout(layout, 5, 4);
        map.tile_size = (lum_vec2){ 32, 16 };
        map.hex_side = 6;
        const lum_vec2 corner = expected[layout].corner;
        const lum_tile_box box = lum_tile_cell_box(&map, (lum_cell){ 3, 2 });
        REQUIRE(same_point(box.min, (lum_vec2){ corner.x, -corner.y - 16 }));
        REQUIRE(same_point(box.max, (lum_vec2){ corner.x + 32, -corner.y }));
        REQUIRE(same_point(lum_tile_map_center(&map, (lum_cell){ 3, 2 }), (lum_vec2){ corner.x + 16, -corner.y - 8 }));
        REQUIRE(same_point(lum_tile_map_extent(&map), expected[layout].extent));
    }
}

static lum_vec2 random_point(void)
{
    return (lum_vec2){ (float)drand48() * 30 - 8, (float)drand48() * -30 + 8 };
}

TEST_EACH(point_is_within_the_outline_of_its_cell, LAYOUT_COUNT)
{
    const lum_tile_map map = map_with_layout(_i, 9, 7);
    for (int round = 0; round < 20000; round++) {
        const lum_vec2 point = random_point();
        lum_vec2 corners[LUM_TILE_MAX_CORNERS];
        const size_t count = lum_tile_outline(&map, lum_tile_map_cell_at(&map, point), corners);
        for (size_t i = 0; i < count; i++) {
            const lum_vec2 from = corners[i], to = corners[(i + 1) % count];
            REQUIRE((to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x) > -1e-5f);
        }
    }
    REQUIRE(!lum_tile_map_contains(&map, lum_tile_map_cell_at(&map, (lum_vec2){ NAN, 0 })));
    REQUIRE(!lum_tile_map_contains(&map, lum_tile_map_cell_at(&map, (lum_vec2){ 1e30f, -INFINITY })));
}

TEST_EACH(neighbours_share_their_corners_exactly, LAYOUT_COUNT)
{
    lum_tile_map map = map_with_layout(_i, 9, 7);
    map.tile_size = (lum_vec2){ 0.7f, 0.9f };
    for (int i = 0; i < 144; i++) {
        const lum_cell cell = { i % 12 * 37 - 100, i / 12 * 41 - 100 };
        REQUIRE(same_cell(lum_cell_of(&map, lum_axial_of(&map, cell)), cell));
        lum_vec2 ours[LUM_TILE_MAX_CORNERS], theirs[LUM_TILE_MAX_CORNERS];
        lum_cell neighbors[LUM_TILE_MAX_CORNERS];
        const size_t count = lum_tile_outline(&map, cell, ours);
        REQUIRE_EQUAL(lum_tile_neighbors(&map, cell, neighbors), count);
        for (size_t side = 0; side < count; side++) {
            lum_tile_outline(&map, neighbors[side], theirs);
            REQUIRE(same_point(ours[side], theirs[(side + count / 2 + 1) % count]));
            REQUIRE(same_point(ours[(side + 1) % count], theirs[(side + count / 2) % count]));
        }
    }
}

TEST_EACH(range_includes_every_cell_that_touches_a_box, LAYOUT_COUNT)
{
    const lum_tile_map map = map_with_layout(_i, 15, 17);
    for (int round = 0; round < 1000; round++) {
        lum_tile_box box = { .min = random_point() };
        if (round % 2)
            box.min = (lum_vec2){ floorf(box.min.x) * 0.75f, floorf(box.min.y) * 0.5f };
        box.max = (lum_vec2){ box.min.x + round % 5 * 0.75f, box.min.y + round % 7 * 0.5f };
        const lum_cell_range range = lum_tile_cells_near(&map, box);
        REQUIRE(range.end.x - range.first.x < 13 && range.end.y - range.first.y < 13);
        for (int i = 0; i < 15 * 17; i++) {
            const lum_cell cell = { i % 15, i / 15 };
            const lum_tile_box own = lum_tile_cell_box(&map, cell);
            if (own.min.x <= box.max.x && own.max.x >= box.min.x && own.min.y <= box.max.y && own.max.y >= box.min.y)
                REQUIRE(cell.x >= range.first.x && cell.x < range.end.x && cell.y >= range.first.y &&
                        cell.y < range.end.y);
        }
    }
}

TEST_EACH(cells_are_drawn_down_the_screen_and_then_to_the_right, LAYOUT_COUNT)
{
    const lum_tile_map map = map_with_layout(_i, 6, 5);
    for (int i = 0; i < 900; i++) {
        const lum_cell a = { i % 6, i / 6 % 5 }, b = { i / 30 % 6, i / 180 };
        const lum_vec2 first = lum_tile_map_center(&map, a), second = lum_tile_map_center(&map, b);
        REQUIRE_EQUAL(lum_tile_draw_order(&map, a) < lum_tile_draw_order(&map, b),
                      first.y > second.y || (first.y == second.y && first.x < second.x));
    }
}
