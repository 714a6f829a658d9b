/* Lumina's own time for a frame, without the time in Vulkan: keeping the last tick's poses, copying what has changed,
 * and all that the render queue does with it. The engine goes by the clock, so every frame is interpolated. `lights`
 * alone is of whole frames. */
#include "contestant.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>

namespace bench
{
namespace
{

constexpr size_t sprite_count = 100000, still_count = 50000, moving_count = 500;
constexpr size_t character_count = 1000, bone_count = 40, world_count = 1000000, in_view_count = 10000;
constexpr size_t warm_up = 3, frames = 7;

uint64_t settling_frames; /* before the warm-up, which are not waited for */
lum_component MOVING, DRIFTING;
lum_render_statistics last;
std::vector<double> times;
double call_time; /* in seconds, of a frame's calls that draw or set tiles */

double median_of(std::vector<double> values)
{
    std::sort(values.begin() + warm_up, values.end());
    return values[warm_up + frames / 2];
}

/* For the length of a tick, so that every frame runs one. A screenshot is waited for, so a GPU that is made of
 * processors has finished by then. */
lum_status rest(lum_batch *batch)
{
    require_ok(lum_render_screenshot(batch->engine, nullptr, 0));
    return last.frames < settling_frames ? LUM_OK : lum_sleep(LUM_MILLISECONDS(100));
}

/* No frame is read twice. */
lum_status note_frame(lum_batch *batch)
{
    lum_render_statistics now = { sizeof now };
    require_ok(lum_render_get_statistics(batch->engine, &now));
    if (now.frames > std::max(last.frames, settling_frames) && times.size() < warm_up + frames)
        times.push_back(static_cast<double>(now.gather_time + now.drain_time) / 1e6 + call_time * 1e3);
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
    const auto drift = [](lum_batch *batch) {
        static_cast<lum_transform *>(lum_batch_write(batch, LUM_TRANSFORM))->position.x =
            std::sin(static_cast<float>(batch->time));
        return LUM_OK;
    };
    MOVING = LUM_TAG(world, "moving");
    DRIFTING = LUM_TAG(world, "drifting");
    require_ok(lum_system_add(
        world, LUM_SYSTEM(.name = "drift", .run = drift, .writes = { LUM_TRANSFORM }, .with = { DRIFTING })));
    require_ok(lum_system_add(
        world, LUM_SYSTEM(.name = "move", .run = move, .writes = { LUM_TRANSFORM }, .with = { MOVING })));
    require_ok(lum_system_add(world, LUM_SYSTEM(.name = "rest", .run = rest, .stage = LUM_STAGE_FRAME_START,
                                                .flags = LUM_SYSTEM_MAIN_THREAD)));
    return lum_system_add(world, LUM_SYSTEM(.name = "stopwatch", .run = note_frame, .stage = LUM_STAGE_FRAME_END,
                                            .flags = LUM_SYSTEM_MAIN_THREAD));
}

double measure(lum_status (*start)(lum_engine *), int threads = thread_count(),
               lum_status (*declare_all)(lum_engine *) = declare)
{
    run_engine({ sizeof(lum_module), LUM_ABI_VERSION, "drawing", declare_all, start },
               { "--offscreen", "--workers=" + std::to_string(threads - 1), "--size=320x180", "--tick-rate=10",
                 "--watchdog=0", "--no-black-box", "--log-level=error" });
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
    settling_frames = 6;
    const double time = measure(start_scene, 1);
    require_equal("the models that were copied", last.copied, moving_count + all * still_count);
    require_equal("whether about a quarter are in sight", last.visible_models > 10000 && last.visible_models < 15000,
                  true);
    return time;
}

bool is_big;

/* The camera looks down on a rectangle with a model for each square unit, and drifts. Both worlds have the same ones
 * there, and the big one has the rest around them, spawned among them. */
lum_status start_big_scene(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    lum_random random = lum_world_random(world, 0), inner = lum_world_random(world, 1);
    lum_transform eye = lum_transform_at({ 0, 50, 0 });
    const lum_camera camera = { .field_of_view = 2 * std::atan(0.75f) };
    const lum_light sun = { .flags = LUM_DRAW_NO_SHADOW };
    eye.rotation = lum_quat_turn(LUM_QUAT_IDENTITY, { 1, 0, 0 }, -LUM_PI / 2);
    LUM_SPAWN(world, { LUM_TRANSFORM, &eye }, { LUM_CAMERA, &camera }, { DRIFTING, nullptr });
    LUM_SPAWN(world, { LUM_TRANSFORM, &eye }, { LUM_LIGHT, &sun });
    for (size_t i = 0; i < world_count; i++) {
        const bool is_inner = i % (world_count / in_view_count) == 0;
        lum_transform transform =
            is_inner ? scattered(&inner, { 66.6f, 0, 37.5f }) : scattered(&random, { 500, 0, 500 });
        while (!is_inner && std::abs(transform.position.x) < 68 && std::abs(transform.position.z) < 39)
            transform = scattered(&random, { 500, 0, 500 });
        const lum_model model = { .mesh = LUM_PLANE };
        if (is_inner || is_big)
            LUM_SPAWN(world, { LUM_TRANSFORM, &transform }, { LUM_MODEL, &model });
    }
    return LUM_OK;
}

double big_scene(bool big)
{
    is_big = big;
    settling_frames = big ? 70 : 6;
    const double time = measure(start_big_scene);
    require_equal("the models", last.models, big ? world_count : in_view_count);
    require_equal("whether about 10,000 are in sight", last.visible_models > 9800 && last.visible_models < 10200, true);
    return time;
}

Folder folder = { "lumina-bench-drawing" };

/* A triangle on a chain of bones, each of which has a track of its own with 31 keys. */
void write_character(const std::string &name)
{
    std::vector<float> data = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0 };
    for (int key = 0; key <= 30; key++)
        data.push_back(static_cast<float>(key) / 30);
    for (int key = 0; key <= 30; key++)
        data.insert(data.end(), { 0, 0, std::sin(0.001f * key), std::cos(0.001f * key) });
    std::ofstream(name + ".bin")
        .write(reinterpret_cast<const char *>(data.data()), static_cast<std::streamsize>(data.size() * sizeof(float)));
    std::string nodes, joints, channels;
    for (size_t i = 1; i <= bone_count; i++) {
        const std::string number = std::to_string(i), comma = i > 1 ? "," : "";
        nodes += R"(,{"translation":[0,0.02,0])" +
                 (i < bone_count ? R"(,"children":[)" + std::to_string(i + 1) + "]}" : "}");
        joints += comma + number;
        channels += comma + R"({"sampler":0,"target":{"path":"rotation","node":)";
        channels += number + "}}";
    }
    std::ofstream(name + ".gltf")
        << R"({"asset":{"version":"2.0"},"scenes":[{"nodes":[0,1]}],"nodes":[{"mesh":0,"skin":0})" << nodes
        << R"(],"skins":[{"joints":[)" << joints
        << R"(]}],"animations":[{"samplers":[{"input":3,"output":4}],"channels":[)" << channels
        << R"(]}],"meshes":[{"primitives":[{"attributes":{"POSITION":0,"WEIGHTS_0":1,"JOINTS_0":2}}]}],"accessors":[)"
           R"({"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"},)"
           R"({"bufferView":0,"byteOffset":36,"componentType":5126,"count":3,"type":"VEC4"},)"
           R"({"bufferView":0,"byteOffset":84,"componentType":5121,"count":3,"type":"VEC4"},)"
           R"({"bufferView":0,"byteOffset":96,"componentType":5126,"count":31,"type":"SCALAR"},)"
           R"({"bufferView":0,"byteOffset":220,"componentType":5126,"count":31,"type":"VEC4"}],)"
           R"("bufferViews":[{"buffer":0,"byteLength":716}],"buffers":[{"uri":"character.bin","byteLength":716}]})";
}

lum_status start_crowd(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    lum_random random = lum_world_random(world, 0);
    folder.in_round = true;
    if (std::filesystem::create_directory(folder.name))
        write_character(folder.name + "/character");
    const lum_model model = { lum_asset_load(engine, (folder.name + "/character.gltf").c_str()) };
    require_ok(lum_asset_wait(engine, model.asset));
    for (size_t i = 0; i < character_count; i++) {
        const lum_transform transform = scattered(&random, { 20, 0, 20 });
        require_ok(lum_animation_play(engine, LUM_SPAWN(world, { LUM_TRANSFORM, &transform }, { LUM_MODEL, &model }),
                                      LUM_ANIMATION(.flags = LUM_PLAYHEAD_LOOPING, .time = lum_random_float(&random))));
    }
    return LUM_OK;
}

double crowd(int threads)
{
    const double time = measure(start_crowd, threads);
    require_equal("the characters in sight", last.visible_models, character_count);
    return time;
}

constexpr uint32_t small_side = 128, tile_type_count = 64, changes_a_tick = 100;
uint32_t map_side;
lum_tile_map map;

int32_t line_in_middle(lum_random *random, uint32_t side)
{
    return static_cast<int32_t>((map_side - side) / 2 + lum_random_index(random, side));
}

/* Half of the changes are in the middle, where the camera is, and half are anywhere. */
lum_status change_and_scroll(lum_batch *batch)
{
    static lum_random random = { 1 };
    call_time = seconds_of([&] {
        for (uint32_t i = 0; i < changes_a_tick; i++) {
            const uint32_t side = i % 2 ? small_side : map_side;
            const lum_cell cell = { line_in_middle(&random, side), line_in_middle(&random, side) };
            require_ok(lum_tile_set(batch->world, &map, cell, 1 + lum_random_index(&random, tile_type_count)));
        }
    });
    const float angle = 0.3f * static_cast<float>(batch->tick), middle = static_cast<float>(map_side) / 2;
    auto *eye = static_cast<lum_transform *>(lum_batch_write(batch, LUM_TRANSFORM));
    eye->position = { middle + 14 * std::cos(angle), 34 * std::sin(angle) - middle, 0 };
    return LUM_OK;
}

lum_status declare_map(lum_engine *engine)
{
    require_ok(declare(engine));
    return lum_system_add(lum_engine_world(engine),
                          LUM_SYSTEM(.name = "change and scroll", .run = change_and_scroll,
                                     .writes = { LUM_TRANSFORM, LUM_TILES }, .with = { LUM_CAMERA_2D }));
}

/* The camera sees 96 by 54 tiles, and circles without ever seeing an edge of the small map. */
lum_status start_map(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const size_t count = size_t{ map_side } * map_side;
    const std::vector<uint8_t> white(size_t{ 4 } * 16 * 16 * tile_type_count, 255);
    const lum_image_data image = { sizeof image, 16 * tile_type_count, 16, white.data() };
    const lum_texture atlas = lum_texture_create(engine, LUM_TEXTURE(.name = "atlas", .image = &image));
    map = { lum_buffer_create(world, LUM_TILES, count, {}),
            lum_buffer_create(world, LUM_TILE_TYPES, tile_type_count + 1, {}), map_side, map_side };
    auto *tiles = static_cast<lum_tile *>(lum_buffer_write(world, map.tiles, LUM_TILES, nullptr));
    auto *types = static_cast<lum_tile_type *>(lum_buffer_write(world, map.types, LUM_TILE_TYPES, nullptr));
    for (size_t i = 0; i < count; i++)
        tiles[i] = 1 + i % 61;
    for (uint32_t i = 0; i < tile_type_count; i++)
        types[i + 1] = { .texture = atlas, .region = { static_cast<uint16_t>(16 * i), 0, 16, 16 } };
    const lum_camera_2d camera = { .height = 54 };
    LUM_SPAWN(world, { LUM_TRANSFORM, nullptr }, { LUM_TILE_MAP, &map });
    LUM_SPAWN(world, { LUM_TRANSFORM, nullptr }, { LUM_CAMERA_2D, &camera });
    return LUM_OK;
}

double tile_map(uint32_t side)
{
    map_side = side;
    settling_frames = 6;
    const double time = measure(start_map, thread_count(), declare_map);
    require_equal("whether tiles fill the view", last.tiles >= size_t{ 96 } * 54 && last.tiles <= size_t{ 98 } * 56,
                  true);
    require_equal("whether tiles were copied", last.copied_tiles > 0, true);
    return time;
}

size_t lamp_count;
lum_time frame_began;

/* A frame ends with its screenshot, so this has all of the GPU's work. */
lum_status time_whole_frame(lum_batch *batch)
{
    const lum_time now = lum_clock_now();
    if (frame_began)
        times.push_back(static_cast<double>(now - frame_began) / 1e6);
    frame_began = now;
    last = { sizeof last };
    require_ok(lum_render_get_statistics(batch->engine, &last));
    return lum_render_screenshot(batch->engine, nullptr, 0);
}

/* Lamps with a range of 1, scattered over 40 by 40 of a floor that fills the view. */
lum_status start_lamps(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    lum_random random = lum_world_random(world, 0);
    lum_transform eye = lum_transform_at({ 0, 24, 30 }), floor = LUM_TRANSFORM_IDENTITY;
    const lum_model plane = { .mesh = LUM_PLANE };
    const lum_light lamp = { .kind = LUM_LIGHT_POINT, .intensity = 0.2f, .range = 1 };
    eye.rotation = lum_quat_looking({ 0, -24, -27 });
    floor.scale = { 200, 1, 200 };
    LUM_SPAWN(world, { LUM_TRANSFORM, &eye }, { LUM_CAMERA, nullptr });
    LUM_SPAWN(world, { LUM_TRANSFORM, &floor }, { LUM_MODEL, &plane });
    for (size_t i = 0; i < lamp_count; i++) {
        lum_transform transform = scattered(&random, { 20, 0, 20 });
        transform.position.y = 0.3f;
        LUM_SPAWN(world, { LUM_TRANSFORM, &transform }, { LUM_LIGHT, &lamp });
    }
    return LUM_OK;
}

double lights(size_t count)
{
    const auto declare_stopwatch = [](lum_engine *engine) {
        return lum_system_add(lum_engine_world(engine),
                              LUM_SYSTEM(.name = "stopwatch", .run = time_whole_frame, .stage = LUM_STAGE_FRAME_START,
                                         .flags = LUM_SYSTEM_MAIN_THREAD));
    };
    lamp_count = count;
    run_engine({ sizeof(lum_module), LUM_ABI_VERSION, "lights", declare_stopwatch, start_lamps },
               { "--offscreen", "--fast", "--size=1280x720", "--ticks=" + std::to_string(warm_up + frames + 1),
                 "--log-level=error" });
    require_equal("the lights in view", last.lights, count);
    return median_of(times);
}

constexpr int label_count = 500;
bool labels_change;

/* The time of the calls counts too. */
lum_status draw_labels(lum_batch *batch)
{
    static const char *const names[] = { "Miner", "Carpenter", "Fisher", "صياد", "Зодчий" };
    static int frame;
    frame += labels_change;
    call_time = seconds_of([&] {
        for (int i = 0; i < label_count; i++) {
            const int column = i % 10, row = i / 10;
            const lum_vec3 at = { 30.0f * static_cast<float>(column), 3.5f * static_cast<float>(row), 0 };
            require_ok(lum_draw_text(batch->engine, LUM_TEXT(.position = at, .font_size = 12), "%s %d: %d gold",
                                     names[i % 5], i, 1000 + frame));
        }
    });
    return LUM_OK;
}

double text(bool changes)
{
    const auto declare_labels = [](lum_engine *engine) {
        require_ok(declare(engine));
        return lum_system_add(lum_engine_world(engine),
                              LUM_SYSTEM(.name = "labels", .run = draw_labels, .stage = LUM_STAGE_RENDER,
                                         .flags = LUM_SYSTEM_MAIN_THREAD));
    };
    labels_change = changes;
    const double time = measure(nullptr, thread_count(), declare_labels);
    require_equal("the number of draw calls", last.draw_calls, 1);
    return time;
}

const Workload text_workload("text", "ms", { "baseline", 0.2 },
                             { { "lumina", [] { return text(false); } }, { "baseline", [] { return text(true); } } });
const Workload crowd_workload("crowd", "ms", { "baseline", 0.6 },
                              { { "lumina", [] { return crowd(thread_count()); } },
                                { "baseline", [] { return crowd(1); } } });
const Workload big_scene_workload("big_scene", "ms", { "baseline", 1.5 },
                                  { { "lumina", [] { return big_scene(true); } },
                                    { "baseline", [] { return big_scene(false); } } });
const Workload lights_workload("lights", "ms", { "baseline", 3 },
                               { { "lumina", [] { return lights(1000); } },
                                 { "baseline", [] { return lights(10); } } });
const Workload sprites_workload("sprites", "ms", { "baseline", 2.5 },
                                { { "lumina", sprites }, { "baseline", plain_loop } });
const Workload tilemap_workload("tilemap", "ms", { "baseline", 1.5 },
                                { { "lumina", [] { return tile_map(4096); } },
                                  { "baseline", [] { return tile_map(small_side); } } });
const Workload scene_workload("scene", "ms", { "baseline", 0.15 },
                              { { "lumina", [] { return scene(false); } },
                                { "baseline", [] { return scene(true); } } });

} // namespace
} // namespace bench
