#include "sweep/sweep.h"

#include <lumina.h>

static lum_asset beep;

static lum_status declare(lum_engine *engine)
{
    static const float samples[100] = { 1 };
    beep = lum_asset_create(engine, LUM_ASSET(.name = "beep", .sound = LUM_SOUND_DATA(8000, 1, 100, samples)));
    return beep.id ? LUM_OK : lum_error_status();
}

static lum_status start(lum_engine *engine)
{
    return lum_sound_play(engine, LUM_PLAY(.sound = beep)).id ? LUM_OK : lum_error_status();
}

SWEEP_COPING(engine_plays_a_sound)
{
    static const lum_module module = { sizeof module, LUM_ABI_VERSION, "test", declare, start, NULL };
    char *words[] = { "test", "--headless", "--workers=0", "--fast", "--ticks=2", "--audio-out=/dev/null" };
    lum_engine *engine = lum_engine_create(LUM_ENGINE(.argc = 6, .argv = words, .module = &module));
    if (made(engine))
        succeeded(lum_engine_run(engine) ? lum_fail(LUM_ERROR_NO_MEMORY, "out of memory") : LUM_OK);
    lum_engine_destroy(engine);
}
