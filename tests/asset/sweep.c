#include "sweep/sweep.h"
#include "log/capture.h"

#include <lumina.h>

#include <stdio.h>

static lum_status start(lum_engine *engine)
{
    const lum_asset image = lum_asset_load(engine, "dot");
    const lum_asset model = lum_asset_load(engine, "a.obj");
    if (!image.id || !model.id || lum_asset_wait(engine, model) != LUM_OK)
        return lum_error_status();
    lum_snapshot *snapshot = lum_snapshot_create(lum_engine_world(engine));
    const lum_status status = snapshot ? lum_snapshot_restore(snapshot, lum_engine_world(engine)) : lum_error_status();
    lum_snapshot_destroy(snapshot);
    return status;
}

static lum_status declare(lum_engine *engine)
{
    lum_asset_create(engine, LUM_ASSET(.name = "dot", .image = LUM_IMAGE_DATA(1, 1, (const uint8_t *)"rgba")));
    lum_asset_create(engine, LUM_ASSET(.name = "text", .bytes = "a", .byte_count = 1, .flags = LUM_ASSET_RAW));
    return LUM_OK;
}

static void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

SWEEP_COPING(engine_loads_assets)
{
    static const lum_module module = { sizeof module, LUM_ABI_VERSION, "test", declare, start, NULL };
    static bool prepared;
    if (!prepared) {
        enter_scratch_directory();
        write_text("a.obj", "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
        write_text("a.mtl", "newmtl m\nmap_Kd dot\n");
        prepared = true;
    }
    char *words[] = { "test", "--workers=0", "--fast", "--ticks=2", "--watch" };
    lum_engine *engine = lum_engine_create(LUM_ENGINE(.argc = 5, .argv = words, .module = &module));
    if (made(engine))
        succeeded(lum_engine_run(engine) ? lum_fail(LUM_ERROR_NO_MEMORY, "out of memory") : LUM_OK);
    lum_engine_destroy(engine);
}
