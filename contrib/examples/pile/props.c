/* Two models, turned as on a lathe and written as OBJ text, and one sound. */
#include "props.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    RATE = 48000,
    KNOCK_FRAMES = RATE / 8,
};

/* Numbers are written as whole thousandths, which no locale changes. */
static lum_asset turn(lum_engine *engine, const char *name, const lum_vec2 *profile, int rings, int sectors)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    for (int i = 0; file && i < rings * sectors; i++) {
        const lum_vec2 point = profile[i / sectors];
        const float angle = 2 * LUM_PI * (float)(i % sectors) / (float)sectors;
        fprintf(file, "v %lde-3 %lde-3 %lde-3\n", lroundf(1000 * point.x * lum_cos(angle)), lroundf(1000 * point.y),
                lroundf(1000 * point.x * lum_sin(angle)));
    }
    for (int i = 0; file && i < (rings - 1) * sectors; i++) {
        const int own = i + 1, next = i / sectors * sectors + (i + 1) % sectors + 1;
        fprintf(file, "f %d %d %d\nf %d %d %d\n", own, next, next + sectors, own, next + sectors, own + sectors);
    }
    lum_asset asset = { 0 };
    if (file && fclose(file) == 0)
        asset = lum_asset_create(engine, LUM_ASSET(.name = name, .bytes = text, .byte_count = size));
    else
        lum_fail(LUM_ERROR_NO_MEMORY, "out of memory for %s", name);
    free(text);
    return asset;
}

lum_asset make_bowl(lum_engine *engine)
{
    static const lum_vec2 profile[] = { { 0, 0 },        { 0.2f, 0.01f },  { 0.4f, 0.05f }, { 0.6f, 0.12f },
                                        { 0.8f, 0.24f }, { 0.92f, 0.36f }, { 0.97f, 0.5f }, { 1, 0.5f },
                                        { 0.96f, 0.3f }, { 0.7f, 0.05f },  { 0, -0.1f } };
    return turn(engine, "pile/bowl.obj", profile, sizeof profile / sizeof *profile, 32);
}

lum_asset make_rock(lum_engine *engine)
{
    static const lum_vec2 profile[] = { { 0, 0.6f }, { 0.5f, 0.4f }, { 0.7f, -0.1f }, { 0.4f, -0.5f }, { 0, -0.5f } };
    return turn(engine, "pile/rock.obj", profile, sizeof profile / sizeof *profile, 5);
}

/* Two overtones that do not agree, dying fast, as of a block of wood. */
lum_asset make_knock(lum_engine *engine)
{
    static float samples[KNOCK_FRAMES];
    for (int i = 0; i < KNOCK_FRAMES; i++) {
        const float time = (float)i / RATE, phase = 2 * LUM_PI * time;
        samples[i] =
            0.5f * lum_sin(420 * phase) * lum_exp(-55 * time) + 0.3f * lum_sin(1130 * phase) * lum_exp(-120 * time);
    }
    return lum_asset_create(
        engine,
        LUM_ASSET(.name = "pile/knock", .sound = LUM_SOUND_DATA(.rate = RATE, .channel_count = 1,
                                                                .frame_count = KNOCK_FRAMES, .samples = samples)));
}
