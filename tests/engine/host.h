/* Runs a module that is part of the test. */
#pragma once

#include "support/test.h"

enum {
    WORKER_ROUNDS = 4
};

/* The engine that is running. */
extern lum_engine *engine;

/* The options for a round of TEST_EACH(name, WORKER_ROUNDS): 0, 1 and 8 workers, and chaos. */
const char *workers(int round);

/* Runs a command line, headless, whose words are split at spaces, and returns the exit status. */
int run_module(const lum_module *module, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The same with lum_engine_start, which must succeed. */
void start_module(const lum_module *module, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define MODULE(...) \
    (&(const lum_module){ .size = sizeof(lum_module), .abi_version = LUM_ABI_VERSION, .name = "test", __VA_ARGS__ })

/* A `declare` that adds one main-thread system, in UPDATE. */
#define EACH_TICK(function)                                                                                     \
    static lum_status function(lum_batch *batch);                                                               \
    static lum_status declare_##function(lum_engine *own)                                                       \
    {                                                                                                           \
        return lum_system_add(lum_engine_world(own),                                                            \
                              LUM_SYSTEM(.name = #function, .run = function, .flags = LUM_SYSTEM_MAIN_THREAD)); \
    }                                                                                                           \
    static lum_status function(lum_batch *batch)

/* Adds to a record of what happened, which `story` then holds. The main thread. */
extern char story[4096];
void tell(const char *format, ...) __attribute__((format(printf, 1, 2)));
