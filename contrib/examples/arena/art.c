/* Paints the pictures. A painter gives the colour at a point, whose coordinates go from -1 to 1. */
#include "art.h"

#include <stdlib.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

typedef lum_color painter(lum_vec3 point);

gallery art;

static lum_color white(float alpha)
{
    return (lum_color){ 1, 1, 1, alpha };
}

static float bell(float distance, float width)
{
    return lum_exp(-distance * distance / (width * width));
}

/* A glowing outline with a dim inside. The corners are those of its upper half, from front to back. */
static lum_color neon(lum_vec3 point, const lum_vec3 *corners, size_t count, float width)
{
    point.y = fabsf(point.y);
    float distance = INFINITY;
    bool is_inside = false;
    for (size_t i = 0; i + 1 < count; i++) {
        const lum_vec3 from = corners[i], to = corners[i + 1];
        const lum_vec3 edge = lum_vec3_subtract(to, from), offset = lum_vec3_subtract(point, from);
        const float along = lum_clamp(lum_vec3_dot(offset, edge) / lum_vec3_dot(edge, edge), 0, 1);
        distance = lum_min(distance, lum_vec3_distance(point, lum_vec3_lerp(from, to, along)));
        if ((from.x > point.x) != (to.x > point.x) && offset.y < edge.y * offset.x / edge.x)
            is_inside = !is_inside;
    }
    return white(1.2f * bell(distance, width) + (is_inside ? 0.45f : 0.3f * bell(distance, 0.2f)));
}

static lum_color paint_ship(lum_vec3 point)
{
    static const lum_vec3 corners[] = { { 0.72f, 0, 0 },    { 0.1f, 0.2f, 0 },    { -0.1f, 0.42f, 0 },
                                        { 0.2f, 0.55f, 0 }, { -0.55f, 0.55f, 0 }, { -0.3f, 0.18f, 0 },
                                        { -0.45f, 0, 0 } };
    const float canopy = bell(lum_hypot(point.x - 0.05f, 2 * point.y), 0.2f);
    return white(neon(point, corners, LENGTH(corners), 0.05f).a + canopy);
}

static lum_color paint_dart(lum_vec3 point)
{
    static const lum_vec3 corners[] = { { 0.65f, 0, 0 }, { -0.5f, 0.38f, 0 }, { -0.25f, 0, 0 } };
    return neon(point, corners, LENGTH(corners), 0.08f);
}

static lum_color paint_claw(lum_vec3 point)
{
    static const lum_vec3 corners[] = { { 0.1f, 0, 0 }, { 0.65f, 0.28f, 0 }, { -0.1f, 0.52f, 0 }, { -0.6f, 0, 0 } };
    return neon(point, corners, LENGTH(corners), 0.09f);
}

static lum_color paint_star(lum_vec3 point)
{
    const float radius = lum_vec3_length(point), rim = 0.5f + 0.12f * lum_cos(6 * angle_of(point));
    return white(bell(radius - rim, 0.1f) + bell(radius, 0.22f) + 0.4f * bell(radius, 0.6f));
}

static lum_color paint_ring(lum_vec3 point)
{
    const float beyond = lum_vec3_length(point) - 0.94f;
    return white(bell(beyond, 0.022f) + (beyond < 0 ? 0.35f * bell(beyond, 0.22f) : 0));
}

static lum_color paint_glow(lum_vec3 point)
{
    return white(bell(lum_vec3_length(point), 0.42f));
}

static lum_color paint_streak(lum_vec3 point)
{
    return white(1.8f * bell(point.y, 0.38f) * bell(point.x - 0.5f, point.x > 0.5f ? 0.2f : 0.65f));
}

/* Clouds of violet and teal, from waves that bend one another. */
static lum_color paint_sky(lum_vec3 point)
{
    float x = 3 * point.x, y = 3 * point.y;
    for (int wave = 1; wave <= 4; wave++) {
        x += lum_sin((float)wave * y * 1.3f + 1) / (float)wave / 1.6f;
        y += lum_cos((float)wave * x * 1.1f + 2) / (float)wave / 1.6f;
    }
    const float violet = 0.5f + 0.5f * lum_sin(x), teal = 0.5f + 0.5f * lum_cos(y);
    const float edge = lum_clamp(2.2f * (1 - lum_vec3_length(point)), 0, 1);
    return (lum_color){ 0.03f + 0.11f * violet, 0.04f + 0.07f * teal, 0.13f + 0.07f * (violet + teal), edge };
}

static uint8_t to_byte(float share)
{
    return (uint8_t)lroundf(255 * lum_clamp(share, 0, 1));
}

static lum_status paint(lum_engine *engine, lum_texture *texture, const char *name, uint32_t side, painter *color_at)
{
    uint8_t *pixels = malloc((size_t)side * side * 4), *next = pixels;
    if (!pixels)
        return lum_fail(LUM_ERROR_NO_MEMORY, "no memory to paint the %s", name);
    const float step = 2 / (float)(side - 1);
    for (uint32_t row = 0; row < side; row++) {
        for (uint32_t column = 0; column < side; column++) {
            const lum_color color = color_at(lum_vec3_make(step * (float)column - 1, 1 - step * (float)row, 0));
            *next++ = to_byte(color.r);
            *next++ = to_byte(color.g);
            *next++ = to_byte(color.b);
            *next++ = to_byte(color.a);
        }
    }
    *texture = lum_texture_create(
        engine, LUM_TEXTURE(.name = name, .image = LUM_IMAGE_DATA(.width = side, .height = side, .pixels = pixels)));
    free(pixels);
    return texture->id ? LUM_OK : lum_error_status();
}

lum_status declare_art(lum_engine *engine)
{
    static const struct {
        lum_texture *texture;
        const char *name;
        uint32_t side;
        painter *color_at;
    } pictures[] = {
        { &art.ship, "ship", 128, paint_ship },      { &art.dart, "dart", 32, paint_dart },
        { &art.claw, "claw", 48, paint_claw },       { &art.star, "star", 48, paint_star },
        { &art.ring, "ring", 256, paint_ring },      { &art.glow, "glow", 64, paint_glow },
        { &art.streak, "streak", 32, paint_streak }, { &art.sky, "sky", 192, paint_sky },
    };
    lum_status status = LUM_OK;
    for (size_t i = 0; status == LUM_OK && i < LENGTH(pictures); i++)
        status = paint(engine, pictures[i].texture, pictures[i].name, pictures[i].side, pictures[i].color_at);
    return status;
}
