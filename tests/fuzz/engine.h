/* One engine, on a thread of its own, that takes all of a target's inputs in turn. Starting one for each would be a
 * hundred times as slow. */
#pragma once

#include "console/console.h"
#include "net/net.h"

#include <lumina.h>

#include <semaphore.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static sem_t given, taken;
static void (*next_deed)(lum_engine *engine);

static inline lum_status take_turn(lum_batch *batch)
{
    if (batch->tick % 2)
        return LUM_OK;
    sem_post(&taken);
    while (sem_wait(&given) != 0)
        continue;
    next_deed(batch->engine);
    return LUM_OK;
}

static inline lum_status take_turns(lum_engine *engine)
{
    return lum_system_add(engine->world, LUM_SYSTEM(.name = "take turn", .run = take_turn,
                                                    .stage = LUM_STAGE_FRAME_START, .flags = LUM_SYSTEM_MAIN_THREAD));
}

static inline void *host(void *module)
{
    char *words[] = {
        "fuzz", "--headless", "--fast", "--workers=0", "--watchdog=0", "--log-level=off", "--no-black-box"
    };
    LUM_ASSERT(lum_engine_run(lum_engine_create(LUM_ENGINE(.argc = 7, .argv = words, .module = module))) < 0);
    return NULL;
}

static inline void start_engine(lum_status (*declare)(lum_engine *))
{
    static lum_module module = { sizeof module, LUM_ABI_VERSION, "fuzz", .start = take_turns };
    module.declare = declare;
    sem_init(&given, 0, 0);
    sem_init(&taken, 0, 0);
    pthread_create(&(pthread_t){ 0 }, NULL, host, &module);
    sem_wait(&taken);
}

/* Has the main thread do that as a frame starts, and returns two ticks later. */
static inline void run_briefly(void (*deed)(lum_engine *engine))
{
    next_deed = deed;
    sem_post(&given);
    while (sem_wait(&taken) != 0)
        continue;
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
    return lum_entity_set_name(engine->world, LUM_SPAWN(engine->world, { LUM_TRANSFORM, &LUM_TRANSFORM_IDENTITY }),
                               "a");
}
