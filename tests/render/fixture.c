#include "render/fixture.h"

#include "asset/decode.h"

#include <stdio.h>
#include <stdlib.h>

static lum_image_data *picture;

/* See leaks.supp. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:libstdc++.so\n";
}

void read_screenshot(void)
{
    static char bytes[1 << 20];
    FILE *file = fopen("shot.png", "r");
    REQUIRE(file);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    free(picture);
    REQUIRE((picture = lum_image_decode(bytes, size)));
    REQUIRE(picture->width == WIDTH && picture->height == HEIGHT);
}

const char *look_at(script steps, const char *warning)
{
    needs_drivers("vulkan png pango");
    char options[256];
    snprintf(options, sizeof options, "--validate --log-level render=debug --size %dx%d --screenshot shot.png %s",
             WIDTH, HEIGHT, steps.options ? steps.options : "--fast --ticks 1");
    steps.options = options;
    const int status = play(&steps);
    const char *log = captured();
    if (!steps.story) /* which may have read the start of the log */
        REQUIRE_CONTAINS(log, ", with validation");
    if (warning)
        REQUIRE_CONTAINS(log, warning);
    else if (status || count_of(log, "\n") > count_of(log, "cannot keep up"))
        ck_abort_msg("the log has: %.1500s", log);
    REQUIRE_EQUAL(status, strstr(log, "a shader cannot be used") != NULL);
    read_screenshot();
    return log;
}

uint32_t pixel(int x, int y)
{
    REQUIRE(x >= 0 && x < WIDTH && y >= 0 && y < HEIGHT);
    const uint8_t *at = picture->pixels + 4 * (y * WIDTH + x);
    return at[0] << 16 | at[1] << 8 | at[2];
}

int brightness(int x, int y)
{
    return pixel(x, y) >> 8 & 255;
}

box ink_within(box part, uint32_t background)
{
    box ink = { WIDTH, HEIGHT, 0, 0 };
    for (int y = part.top; y < part.bottom; y++)
        for (int x = part.left; x < part.right; x++)
            if (!colors_agree(pixel(x, y), background, 1))
                ink = (box){ LUM_MIN(ink.left, x), LUM_MIN(ink.top, y), LUM_MAX(ink.right, x + 1),
                             LUM_MAX(ink.bottom, y + 1) };
    return ink;
}

bool colors_agree(uint32_t a, uint32_t b, int tolerance)
{
    for (int shift = 0; shift < 24; shift += 8)
        if (abs((int)(a >> shift & 255) - (int)(b >> shift & 255)) > tolerance)
            return false;
    return true;
}

lum_world *the_world(void)
{
    return lum_engine_world(engine);
}

lum_entity put(lum_component component, const void *value, float x, float y, float z, float scale)
{
    const lum_transform transform = { { x, y, z }, LUM_QUAT_IDENTITY, .scale = { scale, scale, scale } };
    const lum_entity entity = LUM_SPAWN(the_world(), { LUM_TRANSFORM, &transform }, { component, value });
    REQUIRE(entity.id);
    return entity;
}

lum_transform *transform_of(lum_entity entity)
{
    return lum_entity_write(the_world(), entity, LUM_TRANSFORM);
}

void stage_flat_on(void)
{
    const lum_color black = LUM_RGB(0);
    put(LUM_CAMERA, &(lum_camera){ .height = HEIGHT / 10.0f }, 0, 0, 20, 1);
    put(LUM_ENVIRONMENT, &(lum_environment){ .sky = black, .horizon = black, .ground = black, .ambient = black }, 0, 0,
        0, 1);
}

lum_material unlit(const char *name, lum_color color, lum_alpha_mode mode)
{
    return lum_material_create(
        engine, LUM_MATERIAL(.name = name, .color = color, .alpha_mode = mode, .flags = LUM_MATERIAL_UNLIT));
}

lum_texture texture_of(const char *name, uint32_t width, uint32_t height, const uint32_t *abgr)
{
    const lum_texture texture = lum_texture_create(
        engine, LUM_TEXTURE(.name = name, .image = LUM_IMAGE_DATA(width, height, .pixels = (const uint8_t *)abgr)));
    REQUIRE(texture.id);
    return texture;
}

lum_entity put_wall(lum_material material, float x, float y, float z, float scale)
{
    const lum_entity wall = put(LUM_MODEL, &(lum_model){ .mesh = LUM_PLANE, .material = material }, x, y, z, scale);
    transform_of(wall)->rotation = lum_quat_turn(LUM_QUAT_IDENTITY, lum_vec3_make(1, 0, 0), LUM_PI / 2);
    return wall;
}

lum_render_statistics last_frame(void)
{
    lum_render_statistics statistics = { .size = sizeof statistics };
    REQUIRE_OK(lum_render_get_statistics(engine, &statistics));
    return statistics;
}
