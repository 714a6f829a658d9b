/* A libFuzzer target for --config. An input is a file, whose settings are then applied. */
#include "service/config.h"
#include "fuzz/engine.h"

static lum_config config;

static void give(lum_engine *engine)
{
    lum_registry_check_presets(&lum_console_of(engine)->registry, &config.presets);
    lum_registry_apply_presets(&lum_console_of(engine)->registry, &config.presets, engine->world);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    config = (lum_config){ 0 };
    if (lum_config_parse(&config, "folder/file", (const char *)data, size, size % 2) != LUM_OK)
        LUM_ASSERT(strncmp(lum_error_message(), "folder/file:", strlen("folder/file:")) == 0);
    else if (config.presets.length)
        run_briefly(give);
    lum_config_free(&config);
    return 0;
}

/* It leaves its seed in the folder "corpus". */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    FILE *seed = fopen("corpus/seed", "w");
    fputs("module = a.so\r\nargument = 'b' ; c\nsize: 3x4\non-hang = abort\nlog-level = info,a=off\nlisten = h:1\n"
          "assets = ~/d\ntick_rate = 1.5\n[settings]\nv = 1, 2 3\nt = \"e\"\nf = on\ns = -0x7\n",
          seed);
    start_engine(declare_settings);
    return fclose(seed);
}
