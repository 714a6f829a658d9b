/* Draws a test's scene on the real Vulkan device, with its validation layer on, and looks at the pixels. */
#pragma once

#include "asset/fixture.h"

enum {
    WIDTH = 160,
    HEIGHT = 120,
};

/* PLAY, with --validate and a screenshot. Returns the log, which must have nothing to say but `warning`, if any. */
const char *look_at(script steps, const char *warning);
#define LOOK(...) look_at((script){ __VA_ARGS__ }, NULL)

/* For a test that runs the engine itself, with --screenshot shot.png. */
void read_screenshot(void);

/* For a test that steps the simulation itself, and looks at many frames. It may write between ticks.
 * `shoot` draws a frame at that share of the last tick, and makes it the screenshot. The last returns the log. */
void begin_shooting(void);
void shoot(float share);
const char *end_shooting(void);

/* Of the screenshot, as 0xRRGGBB. */
uint32_t pixel(int x, int y);
int brightness(int x, int y);

/* The smallest box around those in a part of it that differ from `background`: left, top, right and bottom. */
typedef struct box {
    int left, top, right, bottom;
} box;
box ink_within(box part, uint32_t background);

bool colors_agree(uint32_t a, uint32_t b, int tolerance);

#define REQUIRE_PIXEL(x, y, color, tolerance)                                                 \
    do {                                                                                      \
        if (!colors_agree(pixel(x, y), color, tolerance))                                     \
            ck_abort_msg("(%d, %d) is %06x, not %06x", x, y, pixel(x, y), (unsigned)(color)); \
    } while (0)

lum_world *the_world(void);

/* Makes an entity with a transform and one more component. */
lum_entity put(lum_component component, const void *value, float x, float y, float z, float scale);
lum_transform *transform_of(lum_entity entity);

/* An orthographic camera at +Z for which a unit is 10 pixels, before a black sky. */
void stage_flat_on(void);

lum_material unlit(const char *name, lum_color color, lum_alpha_mode mode);
lum_texture texture_of(const char *name, uint32_t width, uint32_t height, const uint32_t *abgr);

/* A square atlas whose one region is green, or clear where `is_inside` says no. That may be NULL. */
lum_texture green_among_red(const char *name, uint32_t side, lum_rectangle region, bool (*is_inside)(int x, int y));

/* Shoots with a 2D camera at many zooms and angles, on and between pixels, and finds nothing but that green. */
void require_green_from_all_views(lum_entity camera, lum_vec2 center, float least_zoom);

/* A square that faces +Z. */
lum_entity put_wall(lum_material material, float x, float y, float z, float scale);

/* Of the last frame that has been drawn. For a story. */
lum_render_statistics last_frame(void);
