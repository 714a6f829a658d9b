/* A libFuzzer target for --config. An input is a file, whose settings are then applied. */
#include "fuzz/engine.h"

static lum_config config;

static lum_status start(lum_engine *engine)
{
    lum_registry_check_presets(&engine->console.registry, &config.presets);
    lum_registry_apply_presets(&engine->console.registry, &config.presets, engine->world);
    return LUM_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    config = (lum_config){ 0 };
    if (lum_config_parse(&config, "folder/file", (const char *)data, size, size % 2) != LUM_OK)
        LUM_ASSERT(strncmp(lum_error_message(), "folder/file:", strlen("folder/file:")) == 0);
    else if (config.presets.length)
        run_briefly(&(lum_module){ sizeof(lum_module), LUM_ABI_VERSION, "fuzz", declare_settings, .start = start });
    lum_config_free(&config);
    return 0;
}
