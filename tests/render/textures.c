/* Cut-outs and transparent textures, from close by and from afar. */
#include "render/fixture.h"

enum {
    SIDE = 256
};

/* Small leaves that cover about a quarter, on clear black. */
static lum_material leaves(lum_alpha_mode mode)
{
    static uint32_t pixels[SIDE * SIDE];
    lum_random random = { 1 };
    for (int leaf = 0; leaf < 2000; leaf++)
        for (int i = 0, at = (int)lum_random_index(&random, SIDE * SIDE); i < 9; i++)
            pixels[(at + i / 3 * SIDE + i % 3) % (SIDE * SIDE)] = 0xff00ff00;
    return lum_material_create(engine,
                               LUM_MATERIAL(.name = mode == LUM_ALPHA_MASK ? "cut" : "blended", .alpha_mode = mode,
                                            .color_map.texture = texture_of("leaves", SIDE, SIDE, pixels),
                                            .flags = LUM_MATERIAL_UNLIT));
}

static const int sizes[] = { 60, 44, 30, 22, 18 }, lefts[] = { 0, 64, 108, 0, 30 }, tops[] = { 0, 0, 0, 70, 70 };

static void plant_bushes(void)
{
    stage_flat_on();
    for (int i = 0; i < 5; i++)
        put_wall(leaves(LUM_ALPHA_MASK), (lefts[i] + sizes[i] / 2.0f) / 10 - 8, 6 - (tops[i] + sizes[i] / 2.0f) / 10, 0,
                 sizes[i] / 10.0f);
}

TEST(cut_out_keeps_its_coverage_and_its_colour_at_every_distance)
{
    prepare(1);
    LOOK(.start = plant_bushes);
    for (int i = 0; i < 5; i++) {
        int covered = 0;
        for (int k = 0; k < sizes[i] * sizes[i]; k++) {
            const uint32_t color = pixel(lefts[i] + k % sizes[i], tops[i] + k / sizes[i]);
            REQUIRE(color == 0 || color == 0x00ff00);
            covered += color != 0;
        }
        if (covered < 0.18 * sizes[i] * sizes[i] || covered > 0.3 * sizes[i] * sizes[i])
            ck_abort_msg("the leaves cover %d of %d x %d pixels", covered, sizes[i], sizes[i]);
    }
}

static void plant_on_green(void)
{
    stage_flat_on();
    put_wall(unlit("lawn", LUM_RGB(0x00ff00), 0), 0, 0, -1, 99);
    put_wall(leaves(LUM_ALPHA_BLEND), -50, 0, 0, 100);
    put_wall(leaves(LUM_ALPHA_BLEND), 2, 3, 0, 3);
    put_wall(leaves(LUM_ALPHA_MASK), 50, -50, 0, 100);
}

TEST(clear_black_leaves_no_fringe_when_magnified_or_minified)
{
    prepare(1);
    LOOK(.start = plant_on_green);
    REQUIRE_EQUAL(ink_within((box){ 0, 0, WIDTH, HEIGHT }, 0x00ff00).right, 0);
}
