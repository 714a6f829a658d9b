/* view FILE: loads an image, a sound, a model or a Tiled map, says in one line what it holds, and shows it or plays
 * it. A model's animations play in turn; the arrow keys choose one, which then loops.
 * view FILE --level: spawns a model as a level instead, with its own lights, camera and properties. */
#include <lumina.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct showing {
    float seconds;
    bool is_chosen;
} showing;

static const float least_showing = 1.5f;
static lum_asset asset;
static bool is_level;
static lum_component TURNING, SHOWING;

static void describe(lum_engine *engine)
{
    const lum_image_data *image = lum_asset_image(engine, asset);
    const lum_sound_data *sound = lum_asset_sound(engine, asset);
    const lum_model_data *model = lum_asset_model(engine, asset);
    const lum_map_data *map = lum_asset_map(engine, asset);
    if (image)
        printf("image %u x %u\n", image->width, image->height);
    if (sound)
        printf("sound %u Hz, %u channels, %" PRIu64 " frames\n", sound->rate, sound->channel_count, sound->frame_count);
    if (model)
        printf("model %" PRIu64 " triangles, %u animations\n", model->triangle_count, model->animation_count);
    if (map)
        printf("map %u x %u, %u layers, %u objects\n", map->width, map->height, map->layer_count, map->object_count);
    fflush(stdout);
}

static lum_status turn(lum_batch *batch)
{
    lum_transform *transforms = lum_batch_write(batch, LUM_TRANSFORM);
    for (size_t i = 0; i < batch->count; i++)
        transforms[i].rotation = lum_quat_turn(transforms[i].rotation, lum_vec3_make(0, 1, 0), batch->dt / 2);
    return LUM_OK;
}

/* A clip that is a single pose still gets its time on show. */
static lum_status choose_clip(lum_batch *batch)
{
    const lum_animator *animator = lum_batch_read(batch, LUM_ANIMATOR);
    const lum_model_data *model = lum_asset_model(batch->engine, asset);
    showing *state = lum_batch_write(batch, SHOWING);
    if (!model || animator->clip.index >= model->animation_count)
        return LUM_OK;
    const int choice =
        lum_control_pressed(batch->engine, LUM_KEY_RIGHT) - lum_control_pressed(batch->engine, LUM_KEY_LEFT);
    state->is_chosen |= choice != 0;
    state->seconds += batch->dt;
    if (!choice &&
        (state->is_chosen || state->seconds < lum_max(model->animations[animator->clip.index].duration, least_showing)))
        return LUM_OK;
    state->seconds = 0;
    const uint32_t next =
        (animator->clip.index + (choice < 0 ? model->animation_count - 1 : 1)) % model->animation_count;
    return lum_animation_play(batch->engine, batch->entities[0],
                              LUM_ANIMATION(.index = next, .flags = LUM_PLAYHEAD_LOOPING, .fade = 0.2f));
}

static lum_status name_clip(lum_batch *batch)
{
    const uint32_t index = ((const lum_animator *)lum_batch_read(batch, LUM_ANIMATOR))->clip.index;
    const lum_model_data *model = lum_asset_model(batch->engine, asset);
    if (!model || index >= model->animation_count)
        return LUM_OK;
    return lum_draw_text(batch->engine,
                         LUM_TEXT(.position = { 0, -16, 0 }, .anchor = { 0.5f, 1 }, .color = LUM_RGB(0x202838)),
                         "%u of %u: %s", index + 1, model->animation_count, model->animations[index].name);
}

/* It is pixel for pixel if it fits the window, and otherwise as large as does. */
static lum_status show_image(lum_batch *batch)
{
    const lum_image_data *image = lum_asset_image(batch->engine, asset);
    lum_window_info window = { .size = sizeof window };
    if (!image || lum_window_get_info(batch->engine, &window) != LUM_OK || !window.width)
        return LUM_OK;
    const float width = (float)image->width, height = (float)image->height;
    const float zoom = lum_min(lum_min((float)window.width / width, (float)window.height / height), 1) / window.scale;
    return lum_draw_picture(
        batch->engine,
        LUM_PICTURE(.sprite = { .image = asset, .size = { width * zoom, height * zoom } }, .anchor = { 0.5f, 0.5f }));
}

/* So is a map, whose corner is kept on a corner of the window's pixels. */
static lum_status frame_map(lum_batch *batch)
{
    const lum_map_data *map = lum_asset_map(batch->engine, asset);
    lum_window_info window = { .size = sizeof window };
    if (!map || lum_window_get_info(batch->engine, &window) != LUM_OK || !window.width)
        return LUM_OK;
    const lum_vec3 size = lum_vec3_subtract(map->bounds.max, map->bounds.min);
    const float zoom = lum_min(lum_min((float)window.width / size.x, (float)window.height / size.y), 1);
    const float width = (float)window.width / zoom, height = (float)window.height / zoom;
    lum_transform *eye = lum_batch_write(batch, LUM_TRANSFORM);
    lum_camera_2d *camera = lum_batch_write(batch, LUM_CAMERA_2D);
    eye->position.x = map->bounds.min.x + width / 2 - floorf((width - size.x) / 2);
    eye->position.y = map->bounds.max.y - height / 2 + floorf((height - size.y) / 2);
    camera->zoom = zoom / window.scale;
    camera->background = map->background.a > 0 ? lum_color_with_alpha(map->background, 1) : LUM_RGB(0x808080);
    return LUM_OK;
}

/* The file is the user's own choice, so a save may name it too: hence `declare`, and not `start`. */
static lum_status declare(lum_engine *engine)
{
    is_level = lum_engine_argument_count(engine) == 2 && strcmp(lum_engine_argument(engine, 1), "--level") == 0;
    if (lum_engine_argument_count(engine) != 1 && !is_level) {
        lum_engine_quit(engine, 2);
        return lum_fail(LUM_ERROR_INVALID,
                        "give one FILE: an image, a sound, a model or a map; and for a model, --level may follow");
    }
    lum_world *world = lum_engine_world(engine);
    TURNING = LUM_TAG(world, "turning");
    lum_system_add(world, LUM_SYSTEM(.name = "turn", .run = turn, .writes = { LUM_TRANSFORM }, .with = { TURNING }));
    SHOWING = LUM_COMPONENT(world, showing, LUM_FIELD(showing, seconds), LUM_FIELD(showing, is_chosen));
    lum_system_add(
        world, LUM_SYSTEM(.name = "choose clip", .run = choose_clip, .reads = { LUM_ANIMATOR }, .writes = { SHOWING }));
    lum_system_add(world, LUM_SYSTEM(.name = "name clip", .run = name_clip, .stage = LUM_STAGE_RENDER,
                                     .reads = { LUM_ANIMATOR }, .with = { SHOWING }));
    lum_system_add(world, LUM_SYSTEM(.name = "show image", .run = show_image, .stage = LUM_STAGE_RENDER,
                                     .flags = LUM_SYSTEM_MAIN_THREAD));
    lum_system_add(lum_world_local(world), LUM_SYSTEM(.name = "frame map", .run = frame_map, .stage = LUM_STAGE_RENDER,
                                                      .writes = { LUM_TRANSFORM, LUM_CAMERA_2D }));

    const lum_watchdog_extension extension = lum_watchdog_extend("loading the file", LUM_SECONDS(600));
    asset = lum_asset_load(engine, lum_engine_argument(engine, 0));
    const lum_status status = asset.id ? lum_asset_wait(engine, asset) : lum_error_status();
    lum_watchdog_extension_end(extension);
    if (status == LUM_OK)
        describe(engine);
    return status;
}

static lum_transform placed(lum_vec3 position, float scale)
{
    return (lum_transform){ position, LUM_QUAT_IDENTITY, .scale = { scale, scale, scale } };
}

/* The model is scaled to a radius of 1, and stands on a turntable, on a floor that fades into the horizon. */
static lum_status show_model(lum_engine *engine, const lum_model_data *data)
{
    lum_world *world = lum_engine_world(engine);
    const lum_bounds box = data->bounds;
    const float scale = 2 / lum_max(lum_vec3_distance(box.max, box.min), 1e-20f);
    const lum_vec3 foot = { (box.min.x + box.max.x) / 2, box.min.y, (box.min.z + box.max.z) / 2 };
    const lum_vec3 middle = { 0, (box.max.y - box.min.y) * scale / 2, 0 }, outlook = { -1.2f, -1.45f, -2.9f };
    const lum_transform model = placed(lum_vec3_scale(foot, -scale), scale),
                        floor = placed(lum_vec3_make(0, -0.002f, 0), 400);
    lum_transform eye = placed(lum_vec3_subtract(middle, outlook), 1);
    eye.rotation = lum_quat_looking(outlook);

    LUM_SPAWN(world, { LUM_TRANSFORM, &eye }, { LUM_CAMERA, &(lum_camera){ .field_of_view = 0.62f } },
              { LUM_ENVIRONMENT, &(lum_environment){ .fog_distance = 40, .shadow_distance = 6 } });
    LUM_SPAWN(world, { LUM_TRANSFORM, &floor },
              { LUM_MODEL, &(lum_model){ .mesh = LUM_PLANE, .tint = LUM_RGB(0xb4c0d4), .flags = LUM_DRAW_NO_SHADOW } });
    const lum_entity shown =
        LUM_SPAWN(world, { LUM_TRANSFORM, &model }, { LUM_MODEL, &(lum_model){ .asset = asset } }, { SHOWING, NULL });
    if (data->animation_count &&
        lum_animation_play(engine, shown, LUM_ANIMATION(.flags = LUM_PLAYHEAD_LOOPING)) != LUM_OK)
        return lum_error_status();
    return lum_entity_set_parent(world, shown, LUM_SPAWN(world, { LUM_TRANSFORM, NULL }, { TURNING, NULL }));
}

static lum_status start(lum_engine *engine)
{
    const bool is_map = lum_asset_map(engine, asset);
    if (is_map)
        LUM_SPAWN(lum_world_local(lum_engine_world(engine)), { LUM_TRANSFORM, NULL },
                  { LUM_CAMERA_2D, &(lum_camera_2d){ .flags = LUM_DRAW_BLEND_SRGB } });
    if (is_level || is_map)
        return lum_scene_spawn(engine, asset, NULL).id ? LUM_OK : lum_error_status();
    const lum_model_data *model = lum_asset_model(engine, asset);
    if (model)
        return show_model(engine, model);
    if (lum_asset_sound(engine, asset) &&
        !lum_sound_play(engine, LUM_PLAY(.sound = asset, .flags = LUM_VOICE_BAND_LIMITED)).id)
        return lum_error_status();
    return LUM_OK;
}

LUM_MODULE(.name = "view", .declare = declare, .start = start);
