/* A whole run when memory, threads or descriptors run out. */
#include "sweep/sweep.h"

static lum_status nothing(void *unused)
{
    (void)unused;
    return LUM_OK;
}

static lum_status use_the_frame(lum_batch *batch)
{
    char large[100] = "";
    if (lum_frame_allocate(batch->engine, 100) &&
        lum_coroutine_start(batch->engine, LUM_COROUTINE(.run = nothing)) == LUM_OK)
        return lum_engine_post(batch->engine, LUM_COMMAND(.run = nothing, .data = large, .data_size = sizeof large));
    return lum_error_status();
}

static lum_status declare(lum_engine *engine)
{
    return lum_system_add(lum_engine_world(engine),
                          LUM_SYSTEM(.name = "use", .run = use_the_frame, .flags = LUM_SYSTEM_MAIN_THREAD));
}

/* The exit status says that a run has failed, and the log why. */
SWEEP_COPING(engine_runs_a_module)
{
    static const lum_module module = { sizeof module, LUM_ABI_VERSION, "test", declare, NULL, NULL };
    char *words[] = { "test",      "--workers=1", "--no-pin", "--fast",
                      "--ticks=2", "--headless",  "--watch",  "--preferences=/dev/null",
                      "argument" };
    lum_engine *engine = lum_engine_create(LUM_ENGINE(.argc = 9, .argv = words, .module = &module));
    if (made(engine)) {
        const int status = lum_engine_run(engine);
        REQUIRE(status == 0 ? lum_engine_frame(engine) == 2 : status == 1);
        succeeded(status ? lum_fail(LUM_ERROR_NO_MEMORY, "out of memory") : LUM_OK);
    }
    lum_engine_destroy(engine);
}
