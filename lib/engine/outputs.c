/* Gives the engine its controls, its sound and its picture, with the outputs that the command line implies. */
#include "engine/engine.h"

#include <lumina/log.h>
#include <lumina/watchdog.h>
#include <lumina/window.h>

#include <stdlib.h>

static const lum_time time_for_screenshot = LUM_SECONDS(120);

static lum_render_output picture_output(const lum_options *options)
{
    if (options->offscreen)
        return LUM_RENDER_OFFSCREEN;
    return !options->headless ? LUM_RENDER_WINDOW : options->screenshot ? LUM_RENDER_LAST_FRAME : LUM_RENDER_NOWHERE;
}

lum_status lum_engine_make_outputs(lum_engine *engine)
{
    lum_world *world = engine->world;
    if (!(engine->controls = lum_controls_create(world, engine->input)) ||
        !(engine->audio = lum_audio_create(world, engine->assets)))
        return lum_error_status();
    engine->render = lum_render_create(&(lum_render_desc){ world, engine->assets, engine->controls, engine->module.name,
                                                           picture_output(&engine->options) });
    return engine->render && (engine->ui = lum_ui_create(engine->render, &engine->console)) ? LUM_OK
                                                                                            : lum_error_status();
}

static lum_status open_audio(lum_engine *engine)
{
    const lum_options *options = &engine->options;
    if (options->audio_out)
        return lum_audio_open(engine->audio, LUM_AUDIO_FILE, options->audio_out);
    const lum_audio_output output = options->audio                            ? LUM_AUDIO_DEVICE
                                    : options->headless || options->offscreen ? LUM_AUDIO_NOWHERE
                                                                              : LUM_AUDIO_DEVICE_IF_NEEDED;
    return lum_audio_open(engine->audio, output, engine->module.name);
}

lum_status lum_engine_open_outputs(lum_engine *engine)
{
    const lum_size_option *size = &engine->options.size;
    if (size->width)
        lum_window_set_size(engine, size->width, size->height);
    return lum_render_open(engine->render) == LUM_OK ? open_audio(engine) : lum_error_status();
}

void lum_engine_check_output(lum_engine *engine, lum_status status)
{
    if (status == LUM_OK)
        return;
    LUM_LOG_ERROR("engine", "%s", lum_error_message());
    engine->has_lost_output = true;
    lum_engine_quit(engine, 0);
}

void lum_engine_close_outputs(lum_engine *engine, bool begun)
{
    if (engine->audio)
        lum_engine_check_output(engine, lum_audio_close(engine->audio));
    if (begun && engine->options.screenshot) {
        const lum_watchdog_extension extension = lum_watchdog_extend("taking the screenshot", time_for_screenshot);
        lum_engine_check_output(engine, lum_render_screenshot(engine->render, engine->options.screenshot));
        lum_watchdog_extension_end(extension);
    }
    lum_watchdog_beat();
    if (engine->render)
        lum_engine_check_output(engine, lum_render_close(engine->render));
}

void lum_engine_free_outputs(lum_engine *engine)
{
    lum_ui_destroy(engine->ui);
    lum_render_destroy(engine->render);
    lum_audio_destroy(engine->audio);
    free(engine->controls);
    engine->ui = NULL;
    engine->render = NULL;
    engine->audio = NULL;
    engine->controls = NULL;
}
