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
    sweep_module((lum_module){ .declare = declare, .start = start },
                 (char *[3]){ "--fast", "--ticks=2", "--audio-out=/dev/null" });
}
