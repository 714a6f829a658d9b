/* Gives the engine its sound, with the output that the command line implies. */
#include "engine/engine.h"

lum_status lum_engine_open_audio(lum_engine *engine)
{
    const lum_options *options = &engine->options;
    if (options->audio_out)
        return lum_audio_open(engine->audio, LUM_AUDIO_FILE, options->audio_out);
    const lum_audio_output output = options->audio      ? LUM_AUDIO_DEVICE
                                    : options->headless ? LUM_AUDIO_NOWHERE
                                                        : LUM_AUDIO_DEVICE_IF_NEEDED;
    return lum_audio_open(engine->audio, output, engine->module.name);
}

lum_audio *lum_engine_audio(const lum_engine *engine, const char *function)
{
    if (engine && engine->audio)
        return engine->audio;
    lum_fail(LUM_ERROR_INVALID, "%s: the engine is %s", function, engine ? "not running" : "NULL");
    return NULL;
}
