/* Creates an engine, and takes it through a run: whole, or in the steps that its host asks for. */
#include "base/memory.h"
#include "base/sized_struct.h"
#include "engine/command_line.h"
#include "engine/frame_loop.h"
#include "engine/game_lifecycle.h"
#include "engine/subsystems.h"
#include "job/scheduler.h"
#include "log/safe_write.h"
#include "module/lifecycle.h"
#include "replay/determinism.h"
#include "service/diagnostics.h"
#include "service/service.h"
#include "service/signals.h"
#include "simulation/simulation.h"
#include "watchdog/engine_hooks.h"
#include "world/access_check.h"

#include <lumina/watchdog.h>

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    START_UP_FACTOR = 4 /* starting may take this many times the watchdog's limit, on top of it */
};

typedef enum run_phase {
    NEW,
    RUNNING, /* within one of the calls in this file */
    BETWEEN_STEPS,
    ENDED,
} run_phase;

typedef struct run {
    lum_engine engine;
    const lum_module *own_module;
    bool handles_signals;
    _Atomic run_phase phase;
    bool has_begun;
    lum_frame_loop frames;
    lum_watchdog_extension idle; /* between steps */
} run;

/* The watchdog, the handlers of signals and the trace are the process's, so engines take turns. */
static atomic_bool is_one_running;

static run *run_of(lum_engine *engine)
{
    return LUM_CONTAINER_OF(engine, run, engine);
}

lum_engine *lum_engine_create(const lum_engine_desc *desc)
{
    lum_engine_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return NULL;
    if (own.flags & ~(uint32_t)LUM_ENGINE_SIGNALS) {
        lum_fail(LUM_ERROR_INVALID, "%s: .flags has an unknown flag", __func__);
        return NULL;
    }
    if (own.argc < 0 || (own.argc && !own.argv)) {
        lum_fail(LUM_ERROR_INVALID, "%s: .argc is %d, which does not go with its .argv", __func__, own.argc);
        return NULL;
    }
    run *made = lum_allocate(1, sizeof *made, "the engine");
    if (!made)
        return NULL;
    lum_engine *engine = &made->engine;
    made->own_module = own.module;
    engine->has_own_module = own.module;
    made->handles_signals = own.flags & LUM_ENGINE_SIGNALS;
    engine->argc = own.argc;
    engine->argv = own.argv;
    lum_effects_init(&engine->effects);
    if (lum_engine_add_subsystems(engine) == LUM_OK)
        return engine;
    lum_engine_destroy(engine);
    return NULL;
}

void lum_engine_destroy(lum_engine *engine)
{
    if (!engine)
        return;
    if (run_of(engine)->phase == BETWEEN_STEPS)
        lum_engine_stop(engine);
    if (run_of(engine)->phase != NEW && run_of(engine)->phase != ENDED) {
        LUM_LOG_ERROR("engine", "%s: the engine is running, and is left alone", __func__);
        return;
    }
    lum_subsystems_free(engine);
    free(run_of(engine));
}

static lum_status start_scheduler(lum_engine *engine)
{
    const lum_options *options = &engine->options;
    const bool none = options->workers.given && !options->workers.value;
    engine->scheduler = lum_scheduler_create(
        LUM_SCHEDULER(.workers = none ? LUM_NO_WORKERS : (int32_t)options->workers.value,
                      .flags = options->no_pin ? LUM_SCHEDULER_NO_PIN : 0, .chaos_seed = options->chaos.value));
    if (!engine->scheduler)
        return lum_error_status();
    if (!lum_scheduler_runner(engine->scheduler, lum_thread_state_current()))
        return lum_fail(LUM_ERROR_WRONG_PLACE, "cannot start the engine: this thread already serves another scheduler");
    return LUM_OK;
}

static bool begin_game(run *own)
{
    lum_engine *engine = &own->engine;
    const lum_time limit = lum_diagnostics_hang_limit(&engine->options);
    const lum_watchdog_extension extension =
        lum_watchdog_extend("start-up", limit == LUM_FOREVER ? 1 : limit * START_UP_FACTOR);
    const bool is_ready = lum_module_take(engine, own->own_module) == LUM_OK && start_scheduler(engine) == LUM_OK &&
                          lum_service_start_control(engine) == LUM_OK;
    const bool begun = is_ready ? lum_game_begin(engine) : lum_engine_fail(engine, LUM_EXIT_FAILURE);
    lum_watchdog_extension_end(extension);
    return begun;
}

/* After a failure, which has been logged, the engine is quitting. Either way `stop` must follow. */
static void start(run *own)
{
    lum_engine *engine = &own->engine;
    if (own->handles_signals)
        lum_signals_catch(engine);
    if ((engine->options.check_determinism && lum_checker_fork(engine) != LUM_OK) ||
        lum_service_open(engine) != LUM_OK ||
        lum_diagnostics_start(lum_diagnostics_of(engine), &engine->options) != LUM_OK)
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    else
        own->has_begun = begin_game(own);
    if (!atomic_load(&engine->quitting))
        lum_notifier_send(&lum_service_of(engine)->notifier, "READY=1");
    lum_frame_loop_init(&own->frames, engine);
}

static void end_game(run *own)
{
    lum_engine *engine = &own->engine;
    if (own->has_begun)
        lum_frame_loop_finish(&own->frames);
    atomic_store(&engine->quitting, true);
    lum_checker_exit_if_follower(engine);
    lum_notifier_send(&lum_service_of(engine)->notifier, "STOPPING=1");
    lum_game_end(engine, own->has_begun);
}

static void stop(run *own)
{
    lum_engine *engine = &own->engine;
    lum_diagnostics *diagnostics = lum_diagnostics_of(engine);
    end_game(own);
    lum_service_close(engine);
    lum_diagnostics_print_profile(diagnostics, engine);
    if (engine->scheduler)
        lum_scheduler_stop(engine->scheduler);
    lum_game_free(engine);
    lum_scheduler_destroy(engine->scheduler);
    engine->scheduler = NULL;
    lum_checker_finish(engine);
    lum_diagnostics_stop(diagnostics, engine);
    if (own->handles_signals)
        lum_signals_release();
    lum_watchdog_set_exit_deadline(LUM_FOREVER, 0, NULL);
}

/* A reader that has left wants no more, so that is no failure of the run's. */
static void flush_stdout(lum_engine *engine)
{
    errno = EIO;
    if (fflush(stdout) == 0 && !ferror(stdout))
        return;
    const int error = errno;
    if (lum_output_reader_has_left(STDOUT_FILENO))
        return;
    lum_fail_errno(error, "cannot write to stdout");
    lum_engine_fail(engine, LUM_EXIT_FAILURE);
    lum_log_flush();
}

/* Undoes `claim`, and returns the exit status. */
static int release(run *own)
{
    flush_stdout(&own->engine);
    own->phase = ENDED;
    atomic_store(&is_one_running, false);
    return atomic_load(&own->engine.status);
}

static lum_status claim(run *own, const char *function)
{
    if (lum_require_own_stack(lum_thread_state_current(), function) != LUM_OK)
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s is called from a job", function);
    if (own->phase != NEW)
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s: an engine cannot run a second time; create another", function);
    if (atomic_exchange(&is_one_running, true))
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s: another engine is running in this process", function);
    own->phase = RUNNING;
    return LUM_OK;
}

int lum_engine_run(lum_engine *engine)
{
    LUM_REQUIRE_ARGUMENT(engine, LUM_EXIT_FAILURE);
    run *own = run_of(engine);
    if (claim(own, __func__) != LUM_OK) {
        LUM_LOG_ERROR("engine", "%s", lum_error_message());
        return LUM_EXIT_FAILURE;
    }
    if (lum_command_line_read(engine) != LUM_OK) {
        atomic_store(&engine->status, lum_command_line_refuse(engine));
    } else if (lum_command_line_is_task(&engine->options)) {
        lum_command_line_run_task(engine);
    } else {
        start(own);
        while (!lum_frame_loop_is_over(&own->frames))
            lum_frame_loop_run_frame(&own->frames);
        stop(own);
    }
    return release(own);
}

/* The host may take as long as it likes, in a debugger for instance. */
static void return_to_host(run *own)
{
    own->idle = lum_watchdog_extend("waiting for the next step", LUM_FOREVER);
    own->phase = BETWEEN_STEPS;
}

static lum_status enter_from_host(run *own, const char *function)
{
    const run_phase phase = own->phase;
    if (phase != BETWEEN_STEPS)
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s: the engine %s", function,
                        phase == NEW     ? "has not been started"
                        : phase == ENDED ? "has stopped"
                                         : "is in the middle of a frame");
    if (!lum_caller_is_owner(own->engine.world))
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s belongs on the thread that has started the engine", function);
    if (lum_caller_require_rest(own->engine.world, function) != LUM_OK)
        return lum_error_status();
    own->phase = RUNNING;
    lum_watchdog_beat();
    lum_watchdog_extension_end(own->idle);
    return LUM_OK;
}

static lum_status read_options_for_steps(lum_engine *engine)
{
    lum_options *options = &engine->options;
    if (lum_command_line_read(engine) != LUM_OK)
        return lum_error_status();
    if (lum_command_line_is_task(options) || options->check_determinism)
        return lum_fail(LUM_ERROR_INVALID,
                        "lum_engine_start: --help, --version, --new and --check-determinism need lum_engine_run");
    options->headless |= !options->offscreen;
    options->fast = true;
    return LUM_OK;
}

lum_status lum_engine_start(lum_engine *engine)
{
    LUM_REQUIRE_ARGUMENT(engine, LUM_ERROR_INVALID);
    run *own = run_of(engine);
    if (claim(own, __func__) != LUM_OK)
        return lum_error_status();
    const bool starts = read_options_for_steps(engine) == LUM_OK;
    if (starts) {
        start(own);
    } else {
        lum_error_keep(&engine->failure, lum_error_status());
        atomic_store(&engine->status, LUM_EXIT_WRONG_CALL);
    }
    if (engine->failure.status == LUM_OK) {
        own->frames.never_sleeps = true;
        return_to_host(own);
        return LUM_OK;
    }
    if (starts)
        stop(own);
    release(own);
    return lum_error_raise(&engine->failure);
}

static lum_status run_frames(run *own, uint64_t count)
{
    lum_engine *engine = &own->engine;
    const uint64_t failures = atomic_load(&engine->world->failures);
    for (; count && engine->failure.status == LUM_OK; count--) {
        if (lum_frame_loop_is_over(&own->frames))
            return lum_fail(LUM_ERROR_CLOSED, "the game has ended, after tick %" PRIu64, lum_world_tick(engine->world));
        lum_frame_loop_run_frame(&own->frames);
        if (atomic_load(&engine->world->failures) != failures)
            return lum_fail(LUM_ERROR_FAILED, "a system failed in tick %" PRIu64 "; the log names it",
                            lum_world_tick(engine->world));
    }
    return lum_error_raise(&engine->failure);
}

lum_status lum_engine_step(lum_engine *engine, uint64_t ticks)
{
    LUM_REQUIRE_ARGUMENT(engine, LUM_ERROR_INVALID);
    run *own = run_of(engine);
    if (enter_from_host(own, __func__) != LUM_OK)
        return lum_error_status();
    const lum_status status = run_frames(own, ticks);
    return_to_host(own);
    return status;
}

int lum_engine_stop(lum_engine *engine)
{
    LUM_REQUIRE_ARGUMENT(engine, LUM_EXIT_FAILURE);
    run *own = run_of(engine);
    if (own->phase == ENDED)
        return atomic_load(&engine->status);
    if (enter_from_host(own, __func__) != LUM_OK) {
        LUM_LOG_ERROR("engine", "%s", lum_error_message());
        return LUM_EXIT_FAILURE;
    }
    stop(own);
    return release(own);
}
