/* Lumina's own time for a frame, on one thread and without the time in Vulkan: keeping the last tick's poses, copying
 * what has changed, and all that the render queue does with it. The engine goes by the clock, so every frame is
 * interpolated.
 */
#include "contestant.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace bench
{
namespace
{

constexpr size_t sprite_count = 100000, still_count = 50000, moving_count = 500;
constexpr size_t warm_up = 3, frames = 7;

lum_component MOVING;
lum_render_statistics last;
std::vector<double> times;

double median_of(std::vector<double> values)
{
    std::sort(values.begin() + warm_up, values.end());
    return values[warm_up + frames / 2];
}

/* For the length of a tick, so that every frame runs one, and a GPU that is made of processors has finished. */
lum_status rest(lum_batch *batch)
{
    require_ok(lum_render_flush(batch->engine));
    return lum_sleep(LUM_MILLISECONDS(250));
}

/* No frame is read twice. */
lum_status note_frame(lum_batch *batch)
{
    lum_render_statistics now = { sizeof now };
    require_ok(lum_render_get_statistics(batch->engine, &now));
    if (now.frames > last.frames && times.size() < warm_up + frames)
        times.push_back(static_cast<double>(now.gather_time + now.drain_time) / 1e6);
    if (times.size() == warm_up + frames)
        lum_engine_quit(batch->engine, 0);
    last = now;
    return LUM_OK;
}

void stir(lum_transform *transforms, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        transforms[i].position.x += 0.01f;
        transforms[i].rotation = lum_quat_turn(transforms[i].rotation, { 0, 0, 1 }, 0.01f);
    }
}

lum_status declare(lum_engine *engine)
{
    const auto move = [](lum_batch *batch) {
        stir(static_cast<lum_transform *>(lum_batch_write(batch, LUM_TRANSFORM)), batch->count);
        return LUM_OK;
    };
    lum_world *world = lum_engine_world(engine);
    MOVING = LUM_TAG(world, "moving");
    require_ok(lum_system_add(
        world, LUM_SYSTEM(.name = "move", .run = move, .writes = { LUM_TRANSFORM }, .with = { MOVING })));
    require_ok(lum_system_add(world, LUM_SYSTEM(.name = "rest", .run = rest, .stage = LUM_STAGE_FRAME_START,
                                                .flags = LUM_SYSTEM_MAIN_THREAD)));
    return lum_system_add(world, LUM_SYSTEM(.name = "stopwatch", .run = note_frame, .stage = LUM_STAGE_FRAME_END,
                                            .flags = LUM_SYSTEM_MAIN_THREAD));
}

double measure(lum_status (*start)(lum_engine *))
{
    run_engine(
        { sizeof(lum_module), LUM_ABI_VERSION, "drawing", declare, start },
        { "--offscreen", "--workers=0", "--size=320x180", "--tick-rate=4", "--watchdog=0", "--log-level=error" });
    return median_of(times);
}

/* In no order, as a game's are once it has run for a while. */
lum_transform scattered(lum_random *random, lum_vec3 extent)
{
    lum_transform transform = LUM_TRANSFORM_IDENTITY;
    transform.position = { lum_random_between(random, -extent.x, extent.x),
                           lum_random_between(random, -extent.y, extent.y),
                           lum_random_between(random, -extent.z, extent.z) };
    return transform;
}

/* Two textures in two layers, mixed. */
lum_sprite sprite_of(size_t i, const lum_texture *textures)
{
    return { .texture = textures[i % 2],
             .tint = { 1, static_cast<float>(i % 256) / 255, 0.5f, 1 },
             .region = { 0, 0, 1, 1 },
             .size = { 2, 2 },
             .layer = static_cast<int32_t>(i / 2 % 2) };
}

lum_status start_sprites(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    lum_random random = lum_world_random(world, 0);
    const uint8_t white[] = { 255, 255, 255, 255 };
    const lum_image_data image = { sizeof image, 1, 1, white };
    const lum_texture textures[] = { lum_texture_create(engine, LUM_TEXTURE(.name = "a", .image = &image)),
                                     lum_texture_create(engine, LUM_TEXTURE(.name = "b", .image = &image)) };
    for (size_t i = 0; i < sprite_count; i++) {
        const lum_transform transform = scattered(&random, { 160, 90, 0 });
        const lum_sprite sprite = sprite_of(i, textures);
        LUM_SPAWN(world, { LUM_TRANSFORM, &transform }, { LUM_SPRITE, &sprite }, { MOVING, nullptr });
    }
    return LUM_OK;
}

double sprites()
{
    const double time = measure(start_sprites);
    require_equal("the sprites that were copied", last.copied, sprite_count);
    require_equal("the number of draw calls", last.draw_calls, 4);
    return time;
}

struct Instance {
    lum_vec2 position, across, up, size;
    lum_rectangle region;
    int16_t pivot[2];
    uint8_t tint[4];
};

__attribute__((noinline)) void write_instances(Instance *to, const lum_transform *from, const lum_sprite *sprites)
{
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): no share is negative, and a call to lrint would slow the baseline
    const auto byte = [](float share) { return static_cast<uint8_t>(share * 255 + 0.5f); };
    for (size_t i = 0; i < sprite_count; i++) {
        const lum_quat q = from[i].rotation;
        const lum_sprite &sprite = sprites[i];
        const float cosine = 1 - 2 * q.z * q.z, sine = 2 * q.w * q.z;
        to[i] = { { from[i].position.x, from[i].position.y },
                  { cosine * from[i].scale.x, sine * from[i].scale.x },
                  { -sine * from[i].scale.y, cosine * from[i].scale.y },
                  sprite.size,
                  sprite.region,
                  { static_cast<int16_t>(sprite.pivot.x * 4096), static_cast<int16_t>(sprite.pivot.y * 4096) },
                  { byte(sprite.tint.r), byte(sprite.tint.g), byte(sprite.tint.b), byte(sprite.tint.a) } };
    }
}

/* It neither sorts nor interpolates. Like a renderer it writes two buffers in turn, after the game has moved
 * everything. */
double plain_loop()
{
    lum_random random = { 1 };
    const lum_texture textures[2] = {};
    std::vector<lum_transform> transforms;
    std::vector<lum_sprite> looks;
    std::vector<Instance> instances(2 * sprite_count);
    for (size_t i = 0; i < sprite_count; i++) {
        transforms.push_back(scattered(&random, { 160, 90, 0 }));
        looks.push_back(sprite_of(i, textures));
    }
    for (size_t frame = 0; frame < warm_up + frames; frame++) {
        stir(transforms.data(), sprite_count);
        times.push_back(1e3 * seconds_of([&] {
                            write_instances(&instances[frame % 2 * sprite_count], transforms.data(), looks.data());
                        }));
    }
    require_equal("the last sprite's green", instances.back().tint[1], (sprite_count - 1) % 256);
    return median_of(times);
}

bool all_move;

/* The camera is inside the crowd and moves, so every model is tried against its view and the sun's in every frame. */
lum_status start_scene(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    lum_random random = lum_world_random(world, 0);
    LUM_SPAWN(world, { LUM_TRANSFORM, nullptr }, { LUM_CAMERA, nullptr }, { MOVING, nullptr });
    for (size_t i = 0; i < still_count + moving_count; i++) {
        const lum_transform transform = scattered(&random, { 300, 5, 300 });
        const lum_model model = { .mesh = i % 2 ? LUM_CUBE : LUM_PLANE };
        const lum_entity entity = LUM_SPAWN(world, { LUM_TRANSFORM, &transform }, { LUM_MODEL, &model });
        if (all_move || i < moving_count)
            require_ok(lum_entity_set(world, entity, MOVING, nullptr));
    }
    return LUM_OK;
}

double scene(bool all)
{
    all_move = all;
    const double time = measure(start_scene);
    require_equal("the models that were copied", last.copied, moving_count + all * still_count);
    require_equal("whether about a quarter are in sight", last.visible_models > 10000 && last.visible_models < 15000,
                  true);
    return time;
}

const Workload sprites_workload("sprites", "ms", { "baseline", 3 },
                                { { "lumina", sprites }, { "baseline", plain_loop } });
const Workload scene_workload("scene", "ms", { "baseline", 0.15 },
                              { { "lumina", [] { return scene(false); } },
                                { "baseline", [] { return scene(true); } } });

} // namespace
} // namespace bench
