/* The models of islands that have no moving parts. */
#include "art.h"
#include "glb.h"
#include "lathe.h"

enum {
    GRASS = 0x7cc653,
    LEAVES = 0x3f9b5a,
    EARTH = 0xb9855a,
    ROCK = 0x948da3,
    WOOD = 0x9c6b43,
    GOLD = 0xffcf3f,
    WHITE = 0xffffff,
    RED = 0xe5484d,
};

static int finish(void)
{
    return glb_write(glb_add(GLB_NODES, "{'mesh':%d}", finish_mesh()));
}

/* Its top is at the origin, with a radius of 1. */
int make_island(void)
{
    add_shape(&(shape){ { { 0, 0, GRASS },
                          { 0.55f, 0, GRASS },
                          { 1, 0, 0x63b047 },
                          { 1.03f, -0.08f, EARTH },
                          { 0.9f, -0.3f, ROCK },
                          { 0.62f, -0.62f, ROCK },
                          { 0, -1.15f, 0 } },
                        .sides = 13,
                        .rough = 0.18f });
    return finish();
}

int make_tree(void)
{
    add_shape(&(shape){ { { 0.14f, 1, WOOD }, { 0.22f, 0, 0 } }, .sides = 6 });
    for (int tier = 0; tier < 3; tier++) {
        const float radius = 1.1f - 0.27f * (float)tier;
        add_shape(&(shape){ { { 0, 1.2f, LEAVES }, { radius, 0, LEAVES }, { 0, 0.1f, 0 } },
                            .sides = 7,
                            .position = { 0, 0.9f + 0.65f * (float)tier, 0 },
                            .rough = 0.25f });
    }
    return finish();
}

int make_cloud(void)
{
    add_ball(lum_vec3_make(0, 0, 0), lum_vec3_make(1.2f, 0.7f, 1), WHITE);
    add_ball(lum_vec3_make(1.2f, -0.15f, 0.2f), lum_vec3_make(0.9f, 0.45f, 0.7f), WHITE);
    add_ball(lum_vec3_make(-1.1f, -0.2f, -0.1f), lum_vec3_make(0.8f, 0.4f, 0.7f), WHITE);
    return finish();
}

int make_coin(void)
{
    add_shape(&(shape){ { { 0, 0.03f, 0xffb31f },
                          { 0.22f, 0.03f, GOLD },
                          { 0.3f, 0.06f, GOLD },
                          { 0.3f, -0.06f, GOLD },
                          { 0.22f, -0.03f, 0xffb31f },
                          { 0, -0.03f, 0 } },
                        .sides = 12,
                        .tilt = LUM_PI / 2 });
    return finish();
}

/* It fills a box of 3 by 0.4 by 3. */
int make_raft(void)
{
    for (int log = 0; log < 6; log++) {
        add_shape(
            &(shape){ { { 0, 1.5f, 0xe0b985 }, { 0.26f, 1.5f, WOOD }, { 0.26f, -1.5f, 0xe0b985 }, { 0, -1.5f, 0 } },
                      .sides = 8,
                      .position = { 0.5f * (float)log - 1.25f, -0.04f, 0 },
                      .tilt = LUM_PI / 2,
                      .rough = 0.2f });
    }
    return finish();
}

/* Its cloth is white, for the game to tint. */
int make_flag(void)
{
    add_shape(
        &(shape){ { { 0, 2.5f, WHITE }, { 0.05f, 2.4f, WHITE }, { 0.05f, 0.2f, ROCK }, { 0.3f, 0, 0 } }, .sides = 6 });
    add_shape(&(shape){ { { 0, 1, WHITE }, { 0.45f, 0, 0 } },
                        .sides = 4,
                        .position = { 0, 2, 0 },
                        .scale = { 0.1f, 1, 1 },
                        .tilt = LUM_PI / 2 });
    return finish();
}

int make_beacon(void)
{
    add_shape(&(shape){ { { 0, 4, ROCK },
                          { 0.95f, 4, ROCK },
                          { 0.65f, 3.7f, RED },
                          { 0.75f, 2.8f, WHITE },
                          { 0.85f, 1.9f, RED },
                          { 0.95f, 1, WHITE },
                          { 1.05f, 0, 0 } },
                        .sides = 10 });
    add_shape(&(shape){ { { 0.45f, 4.8f, 0xfff0b0 }, { 0.45f, 4, 0 } }, .sides = 10 });
    add_shape(&(shape){ { { 0, 5.6f, RED }, { 0.75f, 4.8f, RED }, { 0, 4.8f, 0 } }, .sides = 10 });
    return finish();
}
