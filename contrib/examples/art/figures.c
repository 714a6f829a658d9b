/* The hero and the guard of islands: a body with four limbs, which clips swing. Each faces -Z, about its middle. */
#include "art.h"
#include "glb.h"
#include "lathe.h"

#include <stdio.h>

enum {
    LEFT_LEG,
    RIGHT_LEG,
    LEFT_ARM,
    RIGHT_ARM,
    BODY, /* the parent of the others */
    PART_COUNT,
};

enum {
    KEY_COUNT = 17
};

/* Each part is turned forward by its lean, and swings about that once. The body bounces twice. */
typedef struct clip {
    const char *name;
    float seconds, bounce;
    float lean[PART_COUNT], swing[PART_COUNT];
} clip;

static const clip clips[] = {
    { "idle", 3, 0.015f, { 0 }, { 0, 0, 0.08f, -0.08f, 0.02f } },
    { "run", 0.5f, 0.06f, { [BODY] = -0.15f }, { 0.95f, -0.95f, -1, 1, 0 } },
    { "jump", 1, 0, { 0.8f, -0.5f, 2.4f, -0.7f, -0.1f }, { 0.1f, 0.1f, 0.2f, 0.2f, 0 } },
    { "cheer", 0.9f, 0.3f, { 0, 0, 2.7f, 2.7f, 0.1f }, { 0.3f, -0.3f, 0.4f, -0.4f, 0 } },
};

static void add_clip(const clip *motion)
{
    float times[KEY_COUNT];
    lum_vec3 places[KEY_COUNT];
    lum_quat turns[PART_COUNT][KEY_COUNT];
    for (int key = 0; key < KEY_COUNT; key++) {
        const float share = (float)key / (KEY_COUNT - 1), wave = lum_sin(2 * LUM_PI * share);
        times[key] = share * motion->seconds;
        places[key] = lum_vec3_make(0, motion->bounce * fabsf(wave), 0);
        for (int part = 0; part < PART_COUNT; part++)
            turns[part][key] = lum_quat_turn(LUM_QUAT_IDENTITY, lum_vec3_make(1, 0, 0),
                                             motion->lean[part] + motion->swing[part] * wave);
    }

    char samplers[512], channels[1024];
    char *sampler = samplers, *channel = channels;
    const int input = glb_accessor(times, KEY_COUNT, 1);
    for (int part = 0; part < PART_COUNT; part++) {
        sampler += snprintf(sampler, 64, "{'input':%d,'output':%d},", input, glb_accessor(turns[part], KEY_COUNT, 4));
        channel += snprintf(channel, 128, "{'sampler':%d,'target':{'node':%d,'path':'rotation'}},", part, part);
    }
    glb_add(GLB_ANIMATIONS,
            "{'name':'%s','samplers':[%s{'input':%d,'output':%d}],"
            "'channels':[%s{'sampler':%d,'target':{'node':%d,'path':'translation'}}]}",
            motion->name, samplers, input, glb_accessor(places, KEY_COUNT, 3), channels, PART_COUNT, BODY);
}

/* Two limbs hang from `joint` and from its mirror image. */
static void add_limbs(const char *name, lum_vec3 joint, float length, uint32_t sleeve, uint32_t end)
{
    add_shape(&(shape){ { { 0, 0.07f, sleeve }, { 0.085f, 0, sleeve }, { 0.07f, 0.1f - length, 0 } }, .sides = 8 });
    add_ball(lum_vec3_make(0, 0.08f - length, -0.02f), lum_vec3_make(0.09f, 0.08f, 0.12f), end);
    const int mesh = finish_mesh();
    for (int side = -1; side <= 1; side += 2)
        glb_add(GLB_NODES, "{'name':'%s %s','mesh':%d,'translation':[%g,%g,%g]}", side < 0 ? "left" : "right", name,
                mesh, (double)joint.x * side, (double)joint.y, (double)joint.z);
}

static void add_eyes(lum_vec3 right, lum_vec3 radii, uint32_t color)
{
    add_ball(right, radii, color);
    add_ball(lum_vec3_make(-right.x, right.y, right.z), radii, color);
}

static int finish_body(void)
{
    glb_add(GLB_NODES, "{'name':'body','mesh':%d,'children':[0,1,2,3]}", finish_mesh());
    for (size_t i = 0; i < sizeof clips / sizeof *clips; i++)
        add_clip(&clips[i]);
    return glb_write(glb_add(GLB_NODES, "{'name':'figure','children':[%d]}", BODY));
}

/* 1.4 high, without the hat. */
int make_hero(void)
{
    const uint32_t skin = 0xffd2a8, coat = 0x2f7fe8, leather = 0x7a4a2b, hat = 0xff6b3d;
    add_limbs("leg", lum_vec3_make(0.12f, -0.25f, 0), 0.45f, 0x34405e, leather);
    add_limbs("arm", lum_vec3_make(0.28f, 0.15f, 0), 0.42f, coat, skin);
    add_shape(&(shape){ { { 0, 0.27f, coat }, { 0.19f, 0.22f, coat }, { 0.26f, -0.27f, coat }, { 0, -0.27f, 0 } },
                        .sides = 10 });
    add_ball(lum_vec3_make(0, 0, 0.25f), lum_vec3_make(0.18f, 0.21f, 0.13f), leather);
    add_ball(lum_vec3_make(0, 0.45f, 0), lum_vec3_make(0.25f, 0.24f, 0.25f), skin);
    add_eyes(lum_vec3_make(0.09f, 0.46f, -0.22f), lum_vec3_make(0.035f, 0.05f, 0.03f), 0x20202a);
    add_shape(&(shape){ { { 0, 0.4f, hat }, { 0.23f, 0.06f, hat }, { 0.36f, 0, hat }, { 0, 0, 0 } },
                        .sides = 10,
                        .position = { 0, 0.58f, 0.02f },
                        .tilt = 0.2f });
    return finish_body();
}

/* 1 high. */
int make_guard(void)
{
    const uint32_t hide = 0x9b4fd1, dark = 0x4a2a6b;
    add_limbs("leg", lum_vec3_make(0.18f, -0.22f, 0), 0.28f, dark, dark);
    add_limbs("arm", lum_vec3_make(0.45f, 0.08f, 0), 0.34f, hide, dark);
    add_ball(lum_vec3_make(0, 0.08f, 0), lum_vec3_make(0.45f, 0.4f, 0.42f), hide);
    add_eyes(lum_vec3_make(0.15f, 0.15f, -0.33f), lum_vec3_make(0.11f, 0.09f, 0.08f), 0xffffff);
    add_eyes(lum_vec3_make(0.13f, 0.14f, -0.4f), lum_vec3_make(0.045f, 0.045f, 0.03f), 0xd01830);
    for (int side = -1; side <= 1; side += 2)
        add_shape(&(shape){ { { 0, 0.3f, 0xfff3d6 }, { 0.09f, 0, 0 } },
                            .sides = 6,
                            .position = { 0.24f * (float)side, 0.36f, -0.05f },
                            .tilt = -0.3f });
    return finish_body();
}
