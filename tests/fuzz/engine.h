/* For the targets that run a whole engine for each input. */
#pragma once

#include "engine/engine.h"

#include <lumina.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void run_briefly(const lum_module *module)
{
    char *words[] = { "fuzz", "--headless", "--fast", "--workers=0", "--ticks=3", "--log-level=off" };
    lum_engine *engine = lum_engine_create(LUM_ENGINE(.argc = 6, .argv = words, .module = module));
    LUM_ASSERT(lum_engine_run(engine) == 0);
    lum_engine_destroy(engine);
}

typedef struct sample {
    bool flag;
    int8_t small;
    uint64_t large;
    lum_vec3 vector;
    double real;
    char text[6];
    lum_entity other;
} sample;

#define SAMPLE_FIELDS                                                                                       \
    LUM_FIELD(sample, flag), LUM_FIELD(sample, small), LUM_FIELD(sample, large), LUM_FIELD(sample, vector), \
        LUM_FIELD(sample, real), LUM_FIELD(sample, text), LUM_FIELD(sample, other)

static inline lum_status declare_settings(lum_engine *engine)
{
    static const char *const fields[] = { "flag", "small", "large", "vector", "real", "text" };
    const lum_component settings = LUM_SINGLETON(lum_engine_world(engine), sample, SAMPLE_FIELDS);
    for (size_t i = 0; i < LUM_COUNT_OF(fields); i++)
        lum_setting_add(engine,
                        LUM_SETTING(.singleton = settings, .field = fields[i], .name = (char[]){ *fields[i], '\0' }));
    return LUM_OK;
}
