#include "render/fixture.h"

#include "asset/decode.h"
#include "render/render.h"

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

void begin_shooting(void)
{
    needs_drivers("vulkan");
    prepare(0);
    start_module(MODULE(), "--workers 1 --no-pin --offscreen --validate --assets root --size %dx%d", WIDTH, HEIGHT);
    REQUIRE_OK(lum_engine_step(engine, 1));
    the_world()->validate = false;
    the_world()->warned_outside_tick = true;
}

void shoot(float share)
{
    lum_render *render = lum_engine_render(engine, __func__);
    render->share = share;
    REQUIRE_OK(lum_render_screenshot(engine, NULL, 0));
    REQUIRE_OK(lum_render_gather(render));
    lum_render_subsystem.end_frame(render);
    lum_render_subsystem.begin_frame(render);
    free(picture);
    REQUIRE((picture = lum_image_copy(lum_render_get_screenshot(engine))));
}

const char *end_shooting(void)
{
    REQUIRE_EQUAL(lum_engine_stop(engine), 0);
    lum_engine_destroy(engine);
    return captured();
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

lum_texture green_among_red(const char *name, uint32_t side, lum_rectangle region, bool (*is_inside)(int x, int y))
{
    uint32_t *texels = malloc(side * side * sizeof *texels);
    for (uint32_t i = 0; i < side * side; i++) {
        const int x = (int)(i % side) - region.x, y = (int)(i / side) - region.y;
        const bool is_in_region = x >= 0 && y >= 0 && x < region.width && y < region.height;
        texels[i] = !is_in_region ? 0xff0000ff : !is_inside || is_inside(x, y) ? 0xff00c800 : 0;
    }
    const lum_texture texture = texture_of(name, side, side, texels);
    free(texels);
    return texture;
}

void require_green_from_all_views(lum_entity camera, lum_vec2 center, float least_zoom)
{
    static const float zooms[] = { 1, 1.2f, 0.27f, 0.5f, 0.77f, 1.5f, 3.37f, 0.11f, 1.0001f };
    static const float angles[] = { 0, 0, LUM_PI / 2, 0.6f };
    for (size_t i = 0; i < LUM_COUNT_OF(zooms) * LUM_COUNT_OF(angles); i++) {
        const float zoom = zooms[i / LUM_COUNT_OF(angles)], angle = angles[i % LUM_COUNT_OF(angles)];
        const float shift = i % LUM_COUNT_OF(angles) ? 0.1f * (float)i : 0;
        if (zoom < least_zoom)
            continue;
        ((lum_camera_2d *)lum_entity_write(the_world(), camera, LUM_CAMERA_2D))->zoom = zoom;
        transform_of(camera)->position = lum_vec3_make(center.x + shift, center.y + 2 * shift, 0);
        transform_of(camera)->rotation = lum_quat_turn(LUM_QUAT_IDENTITY, lum_vec3_make(0, 0, 1), angle);
        shoot(1);
        for (int at = 0; at < WIDTH * HEIGHT; at++)
            if (!colors_agree(pixel(at % WIDTH, at / WIDTH), 0x00c800, 4))
                ck_abort_msg("(%d, %d) is %06x at a zoom of %g, an angle of %g and a shift of %g", at % WIDTH,
                             at / WIDTH, pixel(at % WIDTH, at / WIDTH), zoom, angle, shift);
    }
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
