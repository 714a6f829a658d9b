/* sprites [COUNT]: shapes from one atlas that bounce about. The arrow keys or a gamepad's stick blow them around. */
#include <lumina.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_COUNT = 10000,
    MAX_COUNT = 2000000,
    SHAPES = 4,
    SIDE = 16, /* of a shape, in pixels */
};

static const lum_vec2 half_room = { 632, 352 };
static const float fastest = 120, wind = 300;

typedef struct motion {
    lum_vec2 velocity;
    float spin;
} motion;

static lum_component MOTION;
static lum_control BLOW_RIGHT, BLOW_UP;
static lum_texture atlas;

/* In pixels, and positive inside: a disc, a ring, a diamond or a cross. */
static float depth_in(int shape, float x, float y)
{
    const float depths[SHAPES] = { 7 - lum_hypot(x, y), 1.6f - fabsf(lum_hypot(x, y) - 5.4f),
                                   (7.5f - fabsf(x) - fabsf(y)) * 0.707f,
                                   lum_min(2 - lum_min(fabsf(x), fabsf(y)), 7 - lum_max(fabsf(x), fabsf(y))) };
    return depths[shape];
}

static lum_texture make_atlas(lum_engine *engine)
{
    uint8_t pixels[SIDE][SHAPES * SIDE][4];
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SHAPES * SIDE; x++) {
            const float depth = depth_in(x / SIDE, (float)(x % SIDE) - 7.5f, (float)y - 7.5f);
            pixels[y][x][0] = pixels[y][x][1] = pixels[y][x][2] = depth > 1 ? 255 : 170;
            pixels[y][x][3] = (uint8_t)(255 * lum_clamp(depth + 0.5f, 0, 1));
        }
    }
    return lum_texture_create(
        engine, LUM_TEXTURE(.name = "shapes", .image = LUM_IMAGE_DATA(SHAPES * SIDE, SIDE, .pixels = **pixels)));
}

static float bounce(float place, float speed, float limit)
{
    return fabsf(place) > limit && place * speed > 0 ? -speed : speed;
}

static lum_status move(lum_batch *batch)
{
    lum_transform *transforms = lum_batch_write(batch, LUM_TRANSFORM);
    motion *motions = lum_batch_write(batch, MOTION);
    const float dt = batch->dt;
    const lum_vec2 gust = { lum_control_value(batch->engine, BLOW_RIGHT) * wind * dt,
                            lum_control_value(batch->engine, BLOW_UP) * wind * dt };
    for (size_t i = 0; i < batch->count; i++) {
        lum_vec3 *place = &transforms[i].position;
        lum_vec2 *velocity = &motions[i].velocity;
        *velocity = (lum_vec2){ bounce(place->x, velocity->x + gust.x, half_room.x),
                                bounce(place->y, velocity->y + gust.y, half_room.y) };
        *place = lum_vec3_make(place->x + velocity->x * dt, place->y + velocity->y * dt, 0);
        transforms[i].rotation = lum_quat_turn(transforms[i].rotation, lum_vec3_make(0, 0, 1), motions[i].spin * dt);
    }
    return LUM_OK;
}

static lum_status caption(lum_batch *batch)
{
    lum_draw_picture(batch->engine,
                     LUM_PICTURE(.sprite = { .tint = { 0, 0, 0, 0.9f }, .size = { 220, 40 } }, .anchor = { 0.5f, 0 }));
    return lum_draw_text(batch->engine, LUM_TEXT(.position = { 0, 6, 0 }, .anchor = { 0.5f, 0 }, .font_size = 24),
                         "%zu sprites", lum_entity_count(batch->world) - 1);
}

static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    MOTION = LUM_COMPONENT(world, motion, LUM_FIELD(motion, velocity), LUM_FIELD(motion, spin));
    BLOW_RIGHT =
        lum_action_add(engine, LUM_ACTION(.name = "blow right", .controls = { LUM_KEY_RIGHT, LUM_PAD_LEFT_STICK_RIGHT },
                                          .opposite = { LUM_KEY_LEFT, LUM_PAD_LEFT_STICK_LEFT }));
    BLOW_UP = lum_action_add(engine, LUM_ACTION(.name = "blow up", .controls = { LUM_KEY_UP, LUM_PAD_LEFT_STICK_UP },
                                                .opposite = { LUM_KEY_DOWN, LUM_PAD_LEFT_STICK_DOWN }));
    atlas = make_atlas(engine);
    lum_system_add(world, LUM_SYSTEM(.name = "caption", .run = caption, .stage = LUM_STAGE_RENDER));
    return lum_system_add(world, LUM_SYSTEM(.name = "move", .run = move, .writes = { LUM_TRANSFORM, MOTION }));
}

static lum_entity spawn(lum_world *world, lum_random *random)
{
    static const uint32_t colors[] = { 0xff6b6b, 0xffd166, 0x06d6a0, 0x4cc9f0, 0xb892ff };
    const uint32_t shape = (uint32_t)lum_random_index(random, SHAPES), color = colors[lum_random_index(random, 5)];
    const lum_sprite sprite = { .texture = atlas,
                                .tint = LUM_RGB(color),
                                .region = { (uint16_t)(shape * SIDE), 0, SIDE, SIDE } };
    lum_transform transform = LUM_TRANSFORM_IDENTITY;
    transform.position.x = lum_random_between(random, -half_room.x, half_room.x);
    transform.position.y = lum_random_between(random, -half_room.y, half_room.y);
    motion moving = { .spin = lum_random_between(random, -3, 3) };
    moving.velocity.x = lum_random_between(random, -fastest, fastest);
    moving.velocity.y = lum_random_between(random, -fastest, fastest);
    return LUM_SPAWN(world, { LUM_TRANSFORM, &transform }, { LUM_SPRITE, &sprite }, { MOTION, &moving });
}

static lum_status start(lum_engine *engine)
{
    char *end = NULL;
    const char *text = lum_engine_argument(engine, 0);
    const long count = text ? strtol(text, &end, 10) : DEFAULT_COUNT;
    if ((end && *end) || count < 1 || count > MAX_COUNT || lum_engine_argument(engine, 1)) {
        lum_engine_quit(engine, 2);
        return lum_fail(LUM_ERROR_INVALID, "usage: lumina-run [OPTION...] sprites [COUNT], where COUNT is from 1 to %d",
                        MAX_COUNT);
    }
    lum_world *world = lum_engine_world(engine);
    lum_random random = lum_world_random(world, 0);
    lum_entity last = LUM_SPAWN(world, { LUM_TRANSFORM, NULL }, { LUM_CAMERA_2D, &(lum_camera_2d){ .height = 720 } });
    for (long i = 0; last.id && i < count; i++)
        last = spawn(world, &random);
    return last.id ? LUM_OK : lum_error_status();
}

LUM_MODULE(.name = "sprites", .declare = declare, .start = start);
