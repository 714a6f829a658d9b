/* Makes the gallery's sky, textures and water mesh, so that it needs no files but its shaders. */
#include "gallery.h"

#include <math.h>

enum {
    SKY_WIDTH = 512,
    SIDE = 128,
    CELLS = 48,
};

static lum_vec3 sky_toward(lum_vec3 way)
{
    const lum_vec3 sunward = lum_vec3_normalize(lum_vec3_make(-0.8f, 0.3f, -0.5f));
    const lum_vec3 horizon = { 0.42f, 0.27f, 0.24f }, zenith = { 0.035f, 0.07f, 0.2f }, glow = { 1.6f, 0.62f, 0.16f };
    const float nearness = lum_max(lum_vec3_dot(way, sunward), 0), height = lum_max(way.y, 0);
    lum_vec3 light = lum_vec3_lerp(zenith, horizon, lum_exp(-5 * height));
    light = lum_vec3_add_scaled(light, glow, 0.5f * lum_pow(nearness, 6) * lum_exp(-2.5f * height));
    light = lum_vec3_add_scaled(light, glow, 12 * lum_pow(nearness, 1500));
    return lum_vec3_scale(light, 0.25f + 0.75f * lum_exp(14 * lum_min(way.y, 0)));
}

lum_asset make_sky(lum_engine *engine)
{
    static uint8_t pixels[SKY_WIDTH / 2][SKY_WIDTH][4];
    for (int row = 0; row < SKY_WIDTH / 2; row++) {
        for (int column = 0; column < SKY_WIDTH; column++) {
            const float down = ((float)row + 0.5f) * 2 * LUM_PI / SKY_WIDTH;
            const float turn = ((float)column + 0.5f) * 2 * LUM_PI / SKY_WIDTH - LUM_PI;
            const lum_vec3 light =
                sky_toward(lum_vec3_make(lum_sin(down) * lum_sin(turn), lum_cos(down), -lum_sin(down) * lum_cos(turn)));
            int exponent;
            frexpf(lum_max(light.x, light.z), &exponent);
            const lum_vec3 parts = lum_vec3_scale(light, ldexpf(256, -exponent));
            uint8_t *pixel = pixels[row][column];
            pixel[0] = (uint8_t)parts.x;
            pixel[1] = (uint8_t)parts.y;
            pixel[2] = (uint8_t)parts.z;
            pixel[3] = (uint8_t)(exponent + 128);
        }
    }
    return lum_asset_create(engine, LUM_ASSET(.name = "dusk", .image = LUM_IMAGE_DATA(SKY_WIDTH, SKY_WIDTH / 2,
                                                                                      **pixels, LUM_PIXEL_RGBE8)));
}

lum_texture make_tiles(lum_engine *engine)
{
    static uint8_t pixels[SIDE][SIDE][4];
    lum_random grain = { 1 };
    for (uint32_t y = 0; y < SIDE; y++) {
        for (uint32_t x = 0; x < SIDE; x++) {
            lum_random tile = { x / 32 * 4 + y / 32 };
            const uint32_t shade = x % 32 && y % 32 ? 190 + lum_random_index(&tile, 40) : 130;
            for (int i = 0; i < 4; i++)
                pixels[y][x][i] = (uint8_t)(i < 3 ? shade + lum_random_index(&grain, 4) : 255);
        }
    }
    return lum_texture_create(engine,
                              LUM_TEXTURE(.name = "tiles", .image = LUM_IMAGE_DATA(SIDE, SIDE, .pixels = **pixels)));
}

/* What is clear is black, as paint programs often leave it. */
lum_texture make_leaves(lum_engine *engine)
{
    static uint8_t pixels[SIDE][SIDE][4];
    lum_random random = { 2 };
    for (int leaf = 0; leaf < 170; leaf++) {
        const uint32_t left = lum_random_index(&random, SIDE), top = lum_random_index(&random, SIDE);
        const uint32_t green = 120 + lum_random_index(&random, 90);
        for (int i = 0; i < 11 * 11; i++) {
            const int x = i % 11 - 5, y = (i / 11 - 5) * (leaf % 2 ? 1 : -1);
            uint8_t *pixel = pixels[(top + (uint32_t)i / 11) % SIDE][(left + (uint32_t)i % 11) % SIDE];
            const int inside = 60 - (x + y) * (x + y) - 4 * (x - y) * (x - y);
            if (inside <= 0)
                continue;
            pixel[0] = (uint8_t)(green / 2);
            pixel[1] = (uint8_t)green;
            pixel[2] = 50;
            pixel[3] = (uint8_t)lum_max(pixel[3], lum_min(12 * (float)inside, 255));
        }
    }
    return lum_texture_create(engine,
                              LUM_TEXTURE(.name = "leaves", .image = LUM_IMAGE_DATA(SIDE, SIDE, .pixels = **pixels)));
}

/* LUM_PLANE, with enough vertices for waves. */
lum_mesh make_grid(lum_engine *engine)
{
    static lum_vec3 positions[CELLS + 1][CELLS + 1];
    static uint32_t indices[CELLS][CELLS][6];
    static const uint32_t corners[] = { 0, CELLS + 1, 1, 1, CELLS + 1, CELLS + 2 };
    for (uint32_t z = 0; z <= CELLS; z++) {
        for (uint32_t x = 0; x <= CELLS; x++) {
            positions[z][x] = lum_vec3_make((float)x / CELLS - 0.5f, 0, (float)z / CELLS - 0.5f);
            for (int i = 0; x < CELLS && z < CELLS && i < 6; i++)
                indices[z][x][i] = z * (CELLS + 1) + x + corners[i];
        }
    }
    return lum_mesh_create(engine, LUM_MESH(.name = "grid", .vertex_count = sizeof positions / sizeof **positions,
                                            .triangle_count = (size_t)2 * CELLS * CELLS, .positions = *positions,
                                            .indices = **indices));
}
