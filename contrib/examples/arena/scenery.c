/* What stands still: the sky, the stars, the grid and the rim of the field. */
#include "art.h"
#include "client.h"

enum {
    STAR_COUNT = 400,
    RIM_PIECES = 120,
    GRID_SPACING = 150,
};

static lum_status put(lum_world *world, lum_vec3 position, lum_vec3 direction, lum_sprite look)
{
    lum_transform place = lum_transform_at(position);
    place.rotation = pointing(direction);
    return LUM_SPAWN(world, { LUM_TRANSFORM, &place }, { LUM_SPRITE, &look }).id ? LUM_OK : lum_error_status();
}

static lum_status put_line(lum_world *world, lum_vec3 from, lum_vec3 to, float width, lum_color color)
{
    const lum_sprite look = { .tint = color, .size = { lum_vec3_distance(from, to), width }, .layer = DEPTH_GRID };
    return put(world, lum_vec3_lerp(from, to, 0.5f), lum_vec3_subtract(to, from), look);
}

static lum_status put_stars(lum_world *world)
{
    lum_random random = lum_world_random(world, 1);
    lum_status status = LUM_OK;
    for (int i = 0; status == LUM_OK && i < STAR_COUNT; i++) {
        const float angle = lum_random_between(&random, 0, FULL_TURN);
        const float distance = 1.8f * FIELD_RADIUS * sqrtf(lum_random_float(&random));
        const float size = lum_random_between(&random, 4, 10);
        const lum_sprite look = {
            .texture = art.glow, .tint = { 0.8f, 0.85f, 1, size / 16 }, .size = { size, size }, .layer = DEPTH_GRID
        };
        status = put(world, polar(angle, distance), polar(0, 1), look);
    }
    return status;
}

static lum_status put_grid(lum_world *world)
{
    const lum_color color = lum_color_with_alpha(LUM_RGB(0x5a6cff), 0.1f);
    lum_status status = LUM_OK;
    for (int offset = GRID_SPACING / 2 - FIELD_RADIUS; status == LUM_OK && offset < FIELD_RADIUS;
         offset += GRID_SPACING) {
        const float across = (float)offset, half = sqrtf(FIELD_RADIUS * FIELD_RADIUS - across * across);
        status = put_line(world, lum_vec3_make(across, -half, 0), lum_vec3_make(across, half, 0), 2.5f, color);
        if (status == LUM_OK)
            status = put_line(world, lum_vec3_make(-half, across, 0), lum_vec3_make(half, across, 0), 2.5f, color);
    }
    return status;
}

static lum_status put_rim(lum_world *world)
{
    lum_status status = LUM_OK;
    for (int piece = 0; status == LUM_OK && piece < RIM_PIECES; piece++) {
        const float from = FULL_TURN * (float)piece / RIM_PIECES, to = from + 0.75f * FULL_TURN / RIM_PIECES;
        status = put_line(world, polar(from, FIELD_RADIUS), polar(to, FIELD_RADIUS), 6, LUM_RGB(0x6f63e8));
    }
    return status;
}

lum_status start_scenery(lum_world *world)
{
    const float side = 3.4f * FIELD_RADIUS;
    const lum_sprite sky = { .texture = art.sky, .size = { side, side }, .layer = DEPTH_SKY };
    if (put(world, lum_vec3_make(0, 0, 0), polar(0, 1), sky) || put_stars(world) || put_grid(world) || put_rim(world))
        return lum_error_status();
    return LUM_OK;
}
