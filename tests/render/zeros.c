/* What has faded to zero is dark, and what was left out is the default. */
#include "render/fixture.h"

#define EDIT(type, entity, component) ((type *)lum_entity_write(the_world(), entity, component))

static const lum_color clear;

static void fade_lamps(void)
{
    stage_flat_on();
    lum_light *lamps[4];
    lum_entity entities[4];
    for (int i = 0; i < 4; i++) {
        put(LUM_MODEL, &(lum_model){ .mesh = LUM_CUBE }, 4 * i - 6, 0, 0, 1);
        entities[i] = put(LUM_LIGHT, &(lum_light){ .kind = LUM_LIGHT_POINT, .range = 2 }, 4 * i - 6, 0, 1.5f, 1);
    }
    for (int i = 0; i < 4; i++)
        lamps[i] = EDIT(lum_light, entities[i], LUM_LIGHT);
    lamps[0]->intensity = 0;
    lamps[1]->intensity = -0.01f;
    lamps[2]->color = clear;

    /* More than there is room for, and nearer than the one that shines. */
    for (int i = 0; i < 40; i++)
        put(LUM_LIGHT, &(lum_light){ .kind = LUM_LIGHT_POINT, .range = 9, .zeros = LUM_ZEROS_LITERAL }, 0, 0, 9, 1);
}

TEST(lamp_that_has_faded_to_zero_or_past_it_is_dark_and_crowds_out_no_other)
{
    prepare(1);
    LOOK(.start = fade_lamps);
    for (int i = 0; i < 3; i++)
        REQUIRE_PIXEL(20 + 40 * i, 60, 0, 0);
    REQUIRE(brightness(140, 60) > 150);
}

static void fade_the_environment(void)
{
    put(LUM_CAMERA, &(lum_camera){ .height = HEIGHT / 10.0f }, 0, 0, 20, 1);
    put(LUM_MODEL, &(lum_model){ .mesh = LUM_CUBE }, 0, 0, 0, 2);
    lum_environment *environment = EDIT(lum_environment, put(LUM_ENVIRONMENT, NULL, 0, 0, 0, 1), LUM_ENVIRONMENT);
    environment->sky = environment->horizon = environment->ground = clear;
    environment->exposure = 0;
}

TEST(sky_and_an_exposure_that_have_faded_to_zero_are_black)
{
    prepare(1);
    LOOK(.start = fade_the_environment);
    REQUIRE_EQUAL(ink_within((box){ 0, 0, WIDTH, HEIGHT }, 0).right, 0);
}

static void fade_models(void)
{
    stage_flat_on();
    const lum_material white = unlit("white", clear, LUM_ALPHA_OPAQUE);
    const lum_material black = lum_material_create(
        engine, LUM_MATERIAL(.name = "black", .flags = LUM_MATERIAL_UNLIT, .zeros = LUM_ZEROS_LITERAL));
    put(LUM_MODEL, &(lum_model){ .mesh = LUM_CUBE, .material = unlit("red", LUM_RGB(0xff0000), 0) }, 0, 0, -20, 20);
    put(LUM_MODEL, &(lum_model){ .mesh = LUM_CUBE, .material = white }, -4, 0, 0, 2);
    put(LUM_MODEL, &(lum_model){ .mesh = LUM_CUBE, .material = black }, 0, 0, 0, 2);
    EDIT(lum_model, put(LUM_MODEL, &(lum_model){ .mesh = LUM_CUBE, .material = white }, 4, 0, 0, 2), LUM_MODEL)->tint =
        clear;
}

TEST(model_whose_tint_has_faded_hides_nothing_and_a_literal_material_is_black)
{
    prepare(1);
    LOOK(.start = fade_models);
    REQUIRE_PIXEL(40, 60, 0xffffff, 0);
    REQUIRE_PIXEL(80, 60, 0, 0);
    REQUIRE_PIXEL(120, 60, 0xff0000, 0);
}

/* The left half has the defaults, and the right half true zeros. */
static void fade_flat_things(void)
{
    EDIT(lum_camera_2d, put(LUM_CAMERA_2D, NULL, 0, 0, 0, 1), LUM_CAMERA_2D)->background = clear;
    put(LUM_SPRITE, NULL, -40, 0, 0, 10);
    EDIT(lum_sprite, put(LUM_SPRITE, NULL, 40, 0, 0, 10), LUM_SPRITE)->tint = clear;
    lum_draw_line(engine, lum_vec3_make(-60, -20.5f, 0), lum_vec3_make(-20, -20.5f, 0), clear);
    for (int right = 0; right < 2; right++) {
        const lum_sprite square = { .size = { 10, 10 }, .flags = right ? LUM_DRAW_LITERAL : 0 };
        lum_draw_picture(engine, LUM_PICTURE(.sprite = square, .anchor = { right, 0 }));
        lum_draw_text(engine, LUM_TEXT(.anchor = { right, 1 }, .zeros = right ? LUM_ZEROS_LITERAL : 0), "MM");
    }
}

TEST(sprite_a_picture_and_a_text_are_white_by_default_and_unseen_at_a_true_zero)
{
    prepare(1);
    LOOK(.start = fade_flat_things, .options = "--ticks 0");
    REQUIRE_PIXEL(40, 60, 0xffffff, 0);
    REQUIRE_PIXEL(5, 5, 0xffffff, 0);
    REQUIRE(brightness(40, 80) > 200);
    REQUIRE(ink_within((box){ 0, 95, WIDTH / 2, HEIGHT }, 0).right > 0);
    REQUIRE_EQUAL(ink_within((box){ WIDTH / 2, 0, WIDTH, HEIGHT }, 0).right, 0);
}
