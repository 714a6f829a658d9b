/* Several cameras at once, and what becomes of a view's light. */
#include "render/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static lum_entity put_camera(lum_camera camera, lum_viewport viewport, float x)
{
    const lum_entity entity = put(LUM_CAMERA, &camera, x, 0, 20, 1);
    REQUIRE_OK(lum_entity_set(the_world(), entity, LUM_VIEWPORT, &viewport));
    return entity;
}

static void put_on_layers(lum_entity entity, uint32_t mask)
{
    REQUIRE_OK(lum_entity_set(the_world(), entity, LUM_RENDER_LAYERS, &(lum_render_layers){ .mask = mask }));
}

static lum_material color_of(const char *name, uint32_t rgb)
{
    return unlit(name, LUM_RGB(rgb), 0);
}

/* The stage's own camera has a lower priority, and would see black. */
static void split_the_screen(void)
{
    stage_flat_on();
    put_wall(color_of("red", 0xff0000), 100, 0, 0, 50);
    put_wall(color_of("green", 0x00ff00), 200, 0, 0, 50);
    put_on_layers(put_wall(color_of("blue", 0x0000ff), 200, 0, 1, 50), 2);
    put_on_layers(put_wall(color_of("white", 0xffffff), 300, 0, -500, 2), 4); /* behind all the rest */
    const lum_camera camera = { .height = 12, .priority = 1 };
    put_camera(camera, (lum_viewport){ 0.75f, 0.1f, 0.2f, 0.2f, .layers = 3, .order = 1 }, 200);
    put_camera((lum_camera){ .height = 12, .priority = 1, LUM_DRAW_OVERLAY },
               (lum_viewport){ .width = 1 / 3.0f, .layers = 4 }, 300);
    put_camera(camera, (lum_viewport){ .width = 1 / 3.0f }, 100);
    put_camera(camera, (lum_viewport){ .x = 1 / 3.0f, .layers = 1 }, 200);
    put_camera(camera, (lum_viewport){ .x = 1 / 3.0f }, 100); /* that place is taken */
}

static void mark_a_point(lum_batch *batch)
{
    lum_draw_picture(batch->engine, LUM_PICTURE({ .tint = LUM_RGB(0xffff00), .size = { 20, 4 } }, { 195, -4, 0 },
                                                { 0.5f, 0.5f }, .space = LUM_IN_3D));
}

TEST(viewports_meet_at_their_edges_and_show_their_layers_in_their_order)
{
    prepare(1);
    LOOK(.start = split_the_screen, mark_a_point);
    for (int y = 0; y < HEIGHT; y += 7) {
        REQUIRE_PIXEL(0, y, 0xff0000, 0);
        REQUIRE_PIXEL(52, y, 0xff0000, 0); /* the picture stops at its view's edge too */
        REQUIRE_PIXEL(53, y, y == 98 ? 0xffff00 : 0x00ff00, 0);
        REQUIRE_PIXEL(159, y, 0x00ff00, 0);
    }
    const box map = ink_within((box){ 70, 0, WIDTH, HEIGHT }, 0x00ff00),
              weapon = ink_within((box){ 0, 0, 53, HEIGHT }, 0xff0000);
    REQUIRE(map.left == 120 && map.right == 152 && map.top == 12 && map.bottom == 36);
    REQUIRE_PIXEL(130, 20, 0x0000ff, 0);
    REQUIRE(weapon.top == 50 && weapon.bottom == 70 && pixel(26, 60) == 0xffffff);
}

TEST(pointer_is_taken_into_a_viewport)
{
    const lum_pointer inside = lum_viewport_pointer(&(lum_viewport){ .x = 0.5f, 0.25f, .height = 0.5f },
                                                    (lum_pointer){ { 600, 300 }, .window = { 800, 600 } });
    REQUIRE(inside.position.x == 200 && inside.position.y == 150 && inside.window.x == 400 && inside.window.y == 300);
    REQUIRE(lum_camera_ray(NULL, NULL, inside).direction.z == -1);
}

/* One texture has a 3D view of a wall and of its own screen, and the other a 2D view of a sprite. */
static void watch_monitors(void)
{
    stage_flat_on();
    const lum_texture monitor = lum_texture_create(engine, LUM_TEXTURE(.name = "monitor", .width = 40, .height = 40));
    const lum_texture map = lum_texture_create(engine, LUM_TEXTURE(.name = "map", .width = 20, .height = 20));
    const lum_material screen = lum_material_create(
        engine, LUM_MATERIAL(.name = "screen", .color_map.texture = monitor, .flags = LUM_MATERIAL_UNLIT));
    put_wall(screen, -4, 0, 0, 4);
    put_wall(color_of("red", 0xc83c14), 99, 1, 0, 2);
    put_wall(screen, 101, -1, 0, 2);
    put_camera((lum_camera){ .height = 4 }, (lum_viewport){ .target = monitor }, 100);

    put(LUM_SPRITE, &(lum_sprite){ .texture = map }, 40, 0, 0, 1);
    put(LUM_SPRITE, &(lum_sprite){ .tint = LUM_RGB(0x00ff00), .size = { 10, 10 } }, 1005, 5, 0, 1);
    const lum_entity flat = put(LUM_CAMERA_2D, &(lum_camera_2d){ .background = LUM_RGB(0x0000ff) }, 1000, 0, 0, 1);
    REQUIRE_OK(lum_entity_set(the_world(), flat, LUM_VIEWPORT, &(lum_viewport){ .target = map }));
}

TEST(render_texture_has_its_cameras_picture_and_may_be_seen_by_that_camera)
{
    prepare(1);
    LOOK(.start = watch_monitors, .options = "--offscreen --fast --ticks 2");
    REQUIRE_PIXEL(30, 50, 0xc83c14, 1);
    REQUIRE_PIXEL(50, 50, 0, 0);
    REQUIRE_PIXEL(45, 65, 0xc83c14, 1);
    REQUIRE_PIXEL(125, 55, 0x00ff00, 0);
    REQUIRE_PIXEL(115, 65, 0x0000ff, 0);
}

static lum_environment grading;

static void show_three_lights(void)
{
    grading.sky = grading.horizon = grading.ground = grading.ambient = LUM_RGB(0);
    put(LUM_CAMERA, &(lum_camera){ .height = HEIGHT / 10.0f }, 0, 0, 20, 1);
    put(LUM_ENVIRONMENT, &grading, 0, 0, 0, 1);
    put(LUM_LIGHT, &(lum_light){ .flags = LUM_DRAW_HIDDEN }, 0, 0, 0, 1);
    put_wall(
        lum_material_create(engine, LUM_MATERIAL(.name = "bright", .color = LUM_RGB(0), .emissive = { 1, 0, 0, 20 })),
        -5.05f, 3, 0, 2);
    put_wall(
        lum_material_create(engine, LUM_MATERIAL(.name = "dim", .color = LUM_RGB(0), .emissive = { 0, 1, 0, 0.25f })),
        5, 3, 0, 2);
    put_wall(color_of("white", 0xffffff), 5, -3, 0, 2);
}

TEST_EACH(exposure_and_tone_mapping_act_on_light_and_spare_what_is_unlit, 4)
{
    const uint32_t bright[] = { 0xfee2e2, 0xfff0f0, 0xff9090, 0xff0000 };
    const int dim[] = { 0x89, 0xbc, 0x8b, 0x89 };
    grading =
        (lum_environment){ .exposure = _i == 1 ? 2 : 1, .tone_mapping = _i < 2 ? LUM_TONE_MAPPING_NEUTRAL : _i - 1 };
    prepare(1);
    LOOK(.start = show_three_lights);
    REQUIRE_PIXEL(30, 30, bright[_i], 20);
    REQUIRE(abs(brightness(130, 30) - dim[_i]) <= 2);
    REQUIRE_PIXEL(130, 90, 0xffffff, 0);
    REQUIRE(abs((int)(pixel(39, 30) >> 16) - 0xbc) <= 2 && pixel(43, 30) == 0); /* two of four samples */
}

TEST(bloom_spreads_only_the_light_beyond_white_and_fades_with_distance)
{
    grading = (lum_environment){ .bloom = 0.1f };
    prepare(1);
    LOOK(.start = show_three_lights);
    REQUIRE(pixel(43, 30) >> 16 > (pixel(52, 30) >> 16) + 20 && pixel(52, 30) >> 16 > 20 && brightness(43, 30) == 0);
    REQUIRE(abs((int)(pixel(30, 45) >> 16) - (int)(pixel(30, 14) >> 16)) < 25);
    REQUIRE_PIXEL(130, 30, 0x008900, 2);
    REQUIRE_PIXEL(130, 90, 0xffffff, 1);
    REQUIRE_PIXEL(143, 90, 0, 1);
}

static void shoot_in_a_tick(lum_batch *batch)
{
    lum_draw_picture(
        engine, LUM_PICTURE(.sprite = { .tint = LUM_RGB(batch->tick == 2 ? 0x00ff00 : 0xff0000), .size = { 9, 9 } }));
    REQUIRE(!lum_render_get_screenshot(engine) && strstr(lum_error_message(), "lum_render_get_screenshot"));
    if (batch->tick != 2)
        return;
    REQUIRE_OK(lum_render_screenshot(engine, "with.png", 0));
    REQUIRE_OK(lum_render_screenshot(engine, "without.png", LUM_SCREENSHOT_NO_HUD));
    REQUIRE_OK(lum_render_screenshot(engine, "nowhere/lost.png", 0));
}

TEST_EACH(game_takes_a_screenshot_of_its_frame_with_or_without_the_hud, 2)
{
    prepare(_i);
    look_at((script){ .start = stage_flat_on,
                      shoot_in_a_tick,
                      .options = _i ? "--fast --ticks 4" : "--offscreen --fast --ticks 4" },
            "cannot write the screenshot");
    REQUIRE_PIXEL(4, 4, 0xff0000, 0);
    for (int i = 0; i < 2; i++) {
        REQUIRE(rename(i ? "without.png" : "with.png", "shot.png") == 0);
        read_screenshot();
        REQUIRE_PIXEL(4, 4, i ? 0 : 0x00ff00, 0);
    }
}

TEST(screenshot_with_no_picture_is_only_a_warning)
{
    prepare(1);
    PLAY(.tick = shoot_in_a_tick, .options = "--fast --ticks 2");
    REQUIRE_CONTAINS(captured(), "the screenshot \"with.png\" is not taken: nothing is drawn; run with --offscreen");
    REQUIRE(access("with.png", F_OK) != 0);
}

static void await_pass_times(void)
{
    FRAMES_UNTIL(last_frame().frames > 4);
    const lum_render_statistics frame = last_frame();
    REQUIRE(frame.pass_times[LUM_PASS_OPAQUE] > 0 && frame.pass_times[LUM_PASS_BLOOM] > 0 &&
            !frame.pass_times[LUM_PASS_EFFECTS]);
}

TEST(passes_that_run_have_their_times_in_the_statistics_and_the_trace)
{
    static char trace[1 << 20];
    grading = (lum_environment){ .bloom = 1 };
    prepare(1);
    LOOK(.start = show_three_lights, .story = await_pass_times, "--offscreen --fast --trace trace.json");
    FILE *file = fopen("trace.json", "r");
    REQUIRE(file && fread(trace, 1, sizeof trace - 1, file) && fclose(file) == 0);
    REQUIRE(strstr(trace, "GPU ms: bloom") && !strstr(trace, "GPU ms: effects"));
}
