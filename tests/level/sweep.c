#include "sweep/sweep.h"

#include <lumina.h>

static lum_asset level;

static lum_status declare(lum_engine *engine)
{
    static const char text[] =
        "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0,2]}],\"skins\":[{\"joints\":[1]}],\"nodes\":["
        "{\"name\":\"a\",\"children\":[1],\"extras\":{\"joint.body\":\"b\",\"junk\":1}},{\"name\":\"bone\"},"
        "{\"name\":\"b\",\"extras\":{\"light\":\"point\"}}]}";
    level = lum_asset_create(engine, LUM_ASSET(.name = "level.gltf", .bytes = text, .byte_count = sizeof text - 1));
    return level.id ? LUM_OK : lum_error_status();
}

static lum_status start(lum_engine *engine)
{
    return lum_scene_spawn(engine, level, NULL).id ? LUM_OK : lum_error_status();
}

SWEEP_COPING(engine_spawns_a_scene)
{
    needs_drivers("model");
    static const lum_module module = { sizeof module, LUM_ABI_VERSION, "test", .declare = declare, .start = start };
    char *words[] = { "test", "--headless", "--workers=0", "--ticks=0" };
    lum_engine *engine = lum_engine_create(LUM_ENGINE(.argc = 4, .argv = words, .module = &module));
    if (made(engine))
        succeeded(lum_engine_run(engine) ? lum_fail(LUM_ERROR_NO_MEMORY, "out of memory") : LUM_OK);
    lum_engine_destroy(engine);
}
