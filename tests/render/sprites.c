/* How sprites meet and cover one another, and how a 2D camera fits them into the window. */
#include "render/fixture.h"
#include "simulation/fixture.h"

/* The second atlas has odd sides in most of its mip levels, and a region that is aligned with none of them. */
TEST_EACH(sprites_side_by_side_show_no_gap_and_none_of_their_neighbours_in_the_atlas, 4)
{
    begin_shooting();
    const lum_rectangle region = _i % 2 ? (lum_rectangle){ 35, 53, 32, 32 } : (lum_rectangle){ 32, 32, 32, 32 };
    const lum_sprite sprite = { .texture = green_among_red("atlas", _i % 2 ? 111 : 128, region, NULL),
                                .region = region,
                                .flags = _i / 2 ? LUM_DRAW_PIXELATED : 0 };
    for (int y = -30; y <= 30; y++)
        for (int x = -30; x <= 30; x++)
            put(LUM_SPRITE, &sprite, 32.0f * x, 32.0f * y, 0, 1);
    const lum_entity camera = put(LUM_CAMERA_2D, &(lum_camera_2d){ .background = LUM_RGB(0xff) }, 0, 0, 0, 1);
    require_green_from_all_views(camera, (lum_vec2){ 0, 0 }, 0);
    ck_assert_str_eq(end_shooting(), "");
}

TEST(small_sprite_of_an_atlas_still_has_its_mipmaps)
{
    static uint32_t checks[64][64];
    for (int i = 0; i < 64 * 64; i++)
        checks[i / 64][i % 64] = (i / 64 + i) % 2 ? 0xffffffff : 0xff000000;
    begin_shooting();
    const lum_sprite sprite = { .texture = texture_of("checks", 64, 64, checks[0]), .region = { 7, 9, 48, 48 } };
    put(LUM_SPRITE, &sprite, 0.3f, 0.2f, 0, 0.23f);
    shoot(1);
    for (int i = 0; i < 100; i++)
        REQUIRE_PIXEL(WIDTH / 2 - 5 + i % 10, HEIGHT / 2 - 5 + i / 10, 0xbcbcbc, 3);
    end_shooting();
}

enum {
    CROWD = 700,
    SIDE = 16
};

/* Each has a colour of its own. */
static struct member {
    lum_entity entity;
    int x, y, z, layer, image;
    bool sorts_by_y;
} crowd[CROWD];

static lum_texture whites[2];

static uint32_t color_of(const struct member *member)
{
    return (uint32_t)(member - crowd + 1) * 0x9e3779b1 >> 8;
}

static bool covers(const struct member *a, const struct member *b)
{
    const int64_t differences[] = { a->layer - b->layer,
                                    a->z - b->z,
                                    a->sorts_by_y - b->sorts_by_y,
                                    a->sorts_by_y ? b->y - a->y : 0,
                                    (whites[a->image].id > whites[b->image].id) -
                                        (whites[a->image].id < whites[b->image].id),
                                    (int64_t)(uint32_t)a->entity.id - (uint32_t)b->entity.id };
    size_t i = 0;
    while (i + 1 < LUM_COUNT_OF(differences) && !differences[i])
        i++;
    return differences[i] > 0;
}

static void require_crowd_in_order(void)
{
    static const struct member *tops[HEIGHT][WIDTH];
    memset(tops, 0, sizeof tops);
    for (const struct member *member = crowd; member < crowd + CROWD; member++) {
        for (int i = 0; i < SIDE * SIDE; i++) {
            const struct member **top = &tops[-member->y + i / SIDE][member->x + i % SIDE];
            *top = !*top || covers(member, *top) ? member : *top;
        }
    }
    shoot(1);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            REQUIRE_PIXEL(x, y, tops[y][x] ? color_of(tops[y][x]) : 0, 1);
}

static void spawn_crowd(lum_random *random, bool has_zs, bool has_ys)
{
    whites[0] = texture_of("one", 1, 1, &(uint32_t){ UINT32_MAX });
    whites[1] = texture_of("other", 1, 1, &(uint32_t){ UINT32_MAX });
    put(LUM_CAMERA_2D, &(lum_camera_2d){ .background = LUM_RGB(0) }, WIDTH / 2.0f, -HEIGHT / 2.0f, 0, 1);
    for (struct member *member = crowd; member < crowd + CROWD; member++) {
        member->x = (int)lum_random_index(random, WIDTH - SIDE);
        member->y = -(int)lum_random_index(random, HEIGHT - SIDE);
        member->layer = -(lum_random_index(random, 3) > 0);
        member->image = (int)lum_random_index(random, 2);
        member->z = has_zs && member->image ? (int)lum_random_index(random, 5) - 2 : 0;
        member->sorts_by_y = has_ys && lum_random_index(random, 4);
        const lum_sprite sprite = { .texture = whites[member->image],
                                    .tint = LUM_RGB(color_of(member)),
                                    .size = { SIDE, SIDE },
                                    .pivot = { -0.5f, 0.5f },
                                    .layer = member->layer,
                                    .flags = member->sorts_by_y ? LUM_DRAW_SORT_Y : 0 };
        member->entity = put(LUM_SPRITE, &sprite, member->x, member->y, member->z * 0.37f, 1);
    }
}

TEST_EACH(sprites_go_by_layer_z_y_image_and_entity_through_table_moves_rewinds_and_loads, 4)
{
    lum_random random = { 5 };
    begin_shooting();
    spawn_crowd(&random, _i % 2, _i / 2);
    step();
    require_crowd_in_order();
    lum_checkpoint *past = checkpoint();
    for (int i = 0; i < CROWD / 2; i++)
        REQUIRE_OK(lum_entity_set(the_world(), crowd[lum_random_index(&random, CROWD)].entity, LUM_PERSISTENT, NULL));
    step();
    require_crowd_in_order();
    if (!_i)
        REQUIRE_EQUAL(last_frame().draw_calls, 4);
    lum_snapshot *save = lum_snapshot_create(the_world());
    rewind_to(past);
    require_crowd_in_order();
    REQUIRE_OK(lum_snapshot_restore(save, the_world()));
    require_crowd_in_order();
    lum_snapshot_destroy(save);
    lum_checkpoint_destroy(past);
    ck_assert_str_eq(end_shooting(), "");
}

static const struct fitting {
    lum_camera_2d camera;
    lum_viewport viewport;
    box picture; /* between the bars */
    float zoom;
} fittings[] = {
    { { .width = 40, .height = 20 }, .picture = { 0, 20, 160, 100 }, 4 },
    { { .width = 20, .height = 40 }, .picture = { 50, 0, 110, 120 }, 3 },
    { { .width = 64 }, .picture = { 0, 0, 160, 120 }, 2.5f },
    { { .width = 48, .height = 32, .pixels_per_unit = 1 }, .picture = { 8, 12, 152, 108 }, 3 },
    { { .width = 16, .height = 10, .pixels_per_unit = 4 }, .picture = { 16, 20, 144, 100 }, 8 },
    { { .height = 50, .pixels_per_unit = 1 }, .picture = { 0, 0, 160, 120 }, 2 },
    { { .zoom = 3.9f, .pixels_per_unit = 1 }, .picture = { 0, 0, 160, 120 }, 3 },
    { { .width = 320, .height = 200, .pixels_per_unit = 1 }, .picture = { 0, 10, 160, 110 }, 0.5f },
    { { .width = 30, .height = 30, .pixels_per_unit = 1 }, { .x = 0.5f }, { 90, 30, 150, 90 }, 2 },
};

/* A square of 8 units hangs from the point that the pointer is at. */
TEST(camera_letterboxes_and_scales_by_whole_pixels_and_the_pointer_agrees)
{
    begin_shooting();
    const lum_entity camera = put(LUM_VIEWPORT, NULL, 3, 4, 0, 1);
    const lum_entity square = put(LUM_SPRITE, &(lum_sprite){ .size = { 8, 8 }, .pivot = { -0.5f, 0.5f } }, 0, 0, 0, 1);
    for (const struct fitting *each = fittings; each < fittings + LUM_COUNT_OF(fittings); each++) {
        lum_camera_2d settings = each->camera;
        settings.background = LUM_RGB(0xff);
        REQUIRE_OK(lum_entity_set(the_world(), camera, LUM_CAMERA_2D, &settings));
        REQUIRE_OK(lum_entity_set(the_world(), camera, LUM_VIEWPORT, &each->viewport));
        const box wanted = each->picture;
        const int x = wanted.right - 3 - (int)(8 * each->zoom), y = wanted.top + 5;
        const lum_pointer pointer = { .position = { x, y }, .window = { WIDTH, HEIGHT } };
        transform_of(square)->position =
            lum_camera_2d_point(&settings, transform_of(camera), lum_viewport_pointer(&each->viewport, pointer));
        shoot(1);
        const box picture = ink_within((box){ (int)(each->viewport.x * WIDTH), 0, WIDTH, HEIGHT }, 0);
        ck_assert_mem_eq(&picture, &wanted, sizeof picture);
        const box drawn = ink_within(wanted, 0xff);
        const box under_pointer = { x, y, wanted.right - 3, y + (int)(8 * each->zoom) };
        ck_assert_mem_eq(&drawn, &under_pointer, sizeof drawn);
    }
    transform_of(square)->scale = lum_vec3_make(100, 100, 1);
    shoot(1);
    REQUIRE_PIXEL(149, 89, 0xffffff, 0);
    REQUIRE(pixel(150, 89) == 0 && pixel(149, 90) == 0);
    ck_assert_str_eq(end_shooting(), "");
}
