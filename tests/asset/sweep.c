#include "sweep/sweep.h"

#include <lumina.h>

static lum_status decode_list(lum_asset_file *file, void **value)
{
    *value = "a list";
    return lum_asset_depend(file, "missing", 0).id ? LUM_OK : lum_error_status();
}

static lum_status declare(lum_engine *engine)
{
    static const char model[] = "mtllib lost.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    lum_asset_type_add(engine, LUM_ASSET_TYPE(.name = "a list", .signature = "Name:", .decode = decode_list));
    lum_asset_create(engine, LUM_ASSET(.name = "dot", .image = LUM_IMAGE_DATA(1, 1, (const uint8_t *)"rgba")));
    lum_asset_create(engine, LUM_ASSET(.name = "model", .bytes = model, .byte_count = sizeof model - 1));
    return LUM_OK;
}

static lum_status start(lum_engine *engine)
{
    const lum_asset list = lum_asset_load(engine, "/proc/self/status");
    if (!list.id || lum_asset_wait(engine, list) != LUM_OK)
        return lum_error_status();
    lum_snapshot *snapshot = lum_snapshot_create(lum_engine_world(engine));
    const lum_status status = snapshot ? lum_snapshot_restore(snapshot, lum_engine_world(engine)) : lum_error_status();
    lum_snapshot_destroy(snapshot);
    return status;
}

SWEEP_COPING(engine_loads_assets)
{
    needs_drivers("model");
    sweep_module((lum_module){ .declare = declare, .start = start }, (char *[3]){ "--fast", "--ticks=2", "--watch" });
}
