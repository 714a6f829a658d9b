/* view FILE: loads an image, a sound or a model, and says in one line what it holds. It plays a sound once. */
#include <lumina.h>

#include <inttypes.h>
#include <stdio.h>

static lum_asset asset;

static void describe(lum_engine *engine)
{
    const lum_image_data *image = lum_asset_image(engine, asset);
    const lum_sound_data *sound = lum_asset_sound(engine, asset);
    const lum_model_data *model = lum_asset_model(engine, asset);
    if (image)
        printf("image %u x %u\n", image->width, image->height);
    if (sound)
        printf("sound %u Hz, %u channels, %" PRIu64 " frames\n", sound->rate, sound->channel_count, sound->frame_count);
    if (model)
        printf("model %" PRIu64 " triangles, %u animations\n", model->triangle_count, model->animation_count);
    fflush(stdout);
}

/* The file is the user's own choice, so a save may name it too: hence `declare`, and not `start`. */
static lum_status declare(lum_engine *engine)
{
    if (lum_engine_argument_count(engine) != 1) {
        lum_engine_quit(engine, 2);
        return lum_fail(LUM_ERROR_INVALID, "give one FILE: an image, a sound or a model");
    }
    const lum_extension extension = lum_watchdog_extend("loading the file", LUM_SECONDS(600));
    asset = lum_asset_load(engine, lum_engine_argument(engine, 0));
    const lum_status status = asset.id ? lum_asset_wait(engine, asset) : lum_error_status();
    lum_watchdog_extension_end(extension);
    if (status == LUM_OK)
        describe(engine);
    return status;
}

static lum_status start(lum_engine *engine)
{
    if (lum_asset_sound(engine, asset) &&
        !lum_sound_play(engine, LUM_PLAY(.sound = asset, .flags = LUM_VOICE_BAND_LIMITED)).id)
        return lum_error_status();
    return LUM_OK;
}

LUM_MODULE(.name = "view", .declare = declare, .start = start);
