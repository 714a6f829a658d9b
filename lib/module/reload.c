/* Reloads the module, as a transaction:
 *
 *     load a copy of the new build; wait until no job runs the old code
 *     set aside all that the module has registered; call the new `declare`; migrate the state
 *     then either cancel the old coroutines and let the rest go, or put it all back
 *
 * Nothing of the old code's is ended until the last step that can fail has passed. A subsystem with which a module can
 * register anything takes part through its table.
 *
 * The build that has lost is unloaded by a later reload, once its work has been seen to end. Whatever can keep a
 * pointer into it after that must have its line in is_in_use. */
#include "module/reload.h"

#include "asset/reload.h"
#include "base/memory.h"
#include "input/input_record.h"
#include "job/quiescence.h"
#include "log/sink.h"
#include "module/coroutine.h"
#include "module/lifecycle.h"
#include "module/main_queue.h"
#include "watchdog/engine_hooks.h"
#include "watchdog/user_reporters.h"
#include "world/reload.h"

#include <lumina/log.h>
#include <lumina/trace.h>
#include <lumina/watchdog.h>

#include <inttypes.h>
#include <stdlib.h>

enum {
    PATIENCE_SECONDS = 3
};

static const lum_time time_to_reload = LUM_SECONDS(60);

typedef struct former_code {
    lum_module entry;
    lum_registrations registered[2];
    lum_former_world world;
    int status;
} former_code;

static void unregister(const lum_registrations between[2])
{
    lum_sinks_remove_between(between[0].sinks, between[1].sinks);
    lum_reporters_remove_between(between[0].reporters, between[1].reporters);
}

/* A daemon job is counted only while it is also pending, so a count that holds before and after is not too high. */
static bool is_quiet(const lum_engine *engine)
{
    const uint32_t daemon_jobs = atomic_load(&engine->scheduler->daemon_jobs);
    const lum_totals jobs = lum_quiescence_totals(engine->scheduler);
    return jobs.submitted - jobs.finished <= LUM_MIN(daemon_jobs, atomic_load(&engine->scheduler->daemon_jobs)) &&
           !lum_queue_count(lum_main_queue_of(engine)->commands);
}

/* Render commands are jobs too. One may be waiting for a posted command or a coroutine, so main serves both. With
 * `cancels`, the generation has to end as well. */
static bool await_quiet(lum_engine *engine, lum_generation *generation, bool cancels)
{
    const lum_time deadline = lum_deadline_after(LUM_SECONDS(PATIENCE_SECONDS));
    for (lum_time pause = LUM_MICROSECONDS(50);; pause = LUM_MIN(pause * 2, LUM_MILLISECONDS(2))) {
        if (cancels ? lum_generation_cancel(generation) : true) {
            lum_main_queue_run(engine);
            if (is_quiet(engine))
                return true;
        }
        if (lum_clock_now() >= deadline)
            return false;
        lum_coroutine_set_run(&generation->coroutine_set);
        lum_sleep(pause);
    }
}

static lum_status refuse_for_jobs(const lum_engine *engine)
{
    char buffer[256];
    lum_text names = LUM_TEXT_IN(buffer);
    lum_watchdog_name_jobs(lum_module_code(&lum_module_of(engine)->entry), &names);
    return lum_fail(LUM_ERROR_TIMEOUT, "%s has not ended after %d s",
                    names.length ? lum_text_string(&names) : "a job that is loading, saving or yet to start",
                    PATIENCE_SECONDS);
}

static lum_status set_aside(lum_engine *engine, former_code *former)
{
    lum_running_module *module = lum_module_of(engine);
    lum_coroutines *coroutines = lum_coroutines_of(engine);
    if (lum_input_hold(engine->input) != LUM_OK || lum_subsystems_begin_reload(engine) != LUM_OK)
        return lum_error_status();
    lum_status status = lum_coroutines_add_generation(coroutines, engine->scheduler);
    if (status == LUM_OK && (status = lum_world_set_aside(engine->world, &former->world)) != LUM_OK)
        lum_coroutines_swap_generations(coroutines);
    if (status != LUM_OK) {
        LUM_NOTIFY_SUBSYSTEMS_REVERSED(engine, abort_reload);
        return status;
    }
    former->entry = module->entry;
    memcpy(former->registered, module->registered, sizeof former->registered);
    former->status = atomic_load(&engine->status);
    return LUM_OK;
}

/* What the failed code has begun runs out first, while the world that it can reach is still the trial one. */
static void put_back(lum_engine *engine, former_code *former)
{
    lum_running_module *module = lum_module_of(engine);
    lum_coroutines *coroutines = lum_coroutines_of(engine);
    await_quiet(engine, coroutines->generation, true);
    lum_coroutines_swap_generations(coroutines);
    lum_input_drop(engine->input);
    unregister(module->registered);
    lum_world_put_back(engine->world, &former->world);
    module->entry = former->entry;
    memcpy(module->registered, former->registered, sizeof former->registered);
    if (atomic_exchange(&engine->status, former->status) != former->status)
        atomic_store(&engine->quitting, false);
    LUM_NOTIFY_SUBSYSTEMS_REVERSED(engine, abort_reload);
}

static void commit(lum_engine *engine, former_code *former)
{
    lum_generation *generation = lum_coroutines_of(engine)->generation->older;
    const lum_time deadline = lum_deadline_after(LUM_SECONDS(PATIENCE_SECONDS));
    while (!lum_generation_cancel(generation) && lum_clock_now() < deadline)
        lum_sleep(LUM_MICROSECONDS(200));
    if (generation->coroutine_set.alive)
        LUM_LOG_WARNING("engine", "a coroutine of the old code has been cancelled, but has not ended");
    unregister(former->registered);
    LUM_NOTIFY_SUBSYSTEMS_REVERSED(engine, commit_reload);
}

static uint64_t count_of(lum_registrations registrations)
{
    return registrations.sinks + registrations.reporters;
}

static lum_status try_code(lum_engine *engine, former_code *former, const lum_module *entry, lum_build *build)
{
    lum_running_module *module = lum_module_of(engine);
    lum_world *world = engine->world;
    module->entry = *entry;
    build->may_have_work = true;
    build->declaration = lum_coroutines_of(engine)->generation->declaration =
        lum_engine_assets(engine, __func__)->declaration;
    world->started = world->outside_tick = false;
    lum_status status = lum_module_declare(engine);
    module->watch.declared += count_of(module->registered[1]) - count_of(module->registered[0]);
    if (status == LUM_OK)
        status = lum_input_try_held(engine->input);
    if (status == LUM_OK)
        status = lum_world_carry_over(world, &former->world);
    lum_error outcome;
    lum_error_keep(&outcome, status);
    if (status != LUM_OK)
        put_back(engine, former);
    world->started = world->outside_tick = true;
    if (status == LUM_OK)
        commit(engine, former);
    return lum_error_raise(&outcome);
}

/* While no job and no command is left. */
static void note_ended_work(lum_engine *engine)
{
    for (lum_build *build = lum_module_of(engine)->watch.copy.build->older; build; build = build->older)
        if (!lum_coroutines_are_alive(lum_coroutines_of(engine), build->declaration))
            build->may_have_work = false;
}

static lum_status replace_code(lum_engine *engine, const lum_module *entry, lum_build *build)
{
    lum_coroutines *coroutines = lum_coroutines_of(engine);
    if (strcmp(entry->name, engine->name) != 0)
        return lum_fail(LUM_ERROR_INVALID, "the new build is named \"%s\"", entry->name);
    if (!await_quiet(engine, coroutines->generation, false))
        return refuse_for_jobs(engine);
    note_ended_work(engine);
    former_code *former = lum_allocate_aligned(sizeof *former, "a reload");
    lum_status status = former ? set_aside(engine, former) : lum_error_status();
    if (former && status == LUM_OK)
        status = try_code(engine, former, entry, build);
    lum_coroutines_prune(coroutines, false);
    free(former);
    return status;
}

/* A reload removes only the sinks and the reporters that `declare` has added. */
static uint64_t count_strays(const lum_engine *engine)
{
    return count_of(lum_registrations_now()) - lum_module_of(engine)->watch.declared;
}

/* The main thread's fiber-local values have keys and destructors of any build, and last as long as the thread. */
static bool is_in_use(const lum_build *build, void *data)
{
    const lum_engine *engine = data;
    return build->strays != count_strays(engine) || lum_thread_state_current()->own_job_state.locals ||
           (build->declaration && lum_assets_have_values_of(lum_engine_assets(engine, __func__), build->declaration));
}

/* Makes `copy` the running one if it has won, and puts the loser's build first among the older ones. */
static void retire_loser(lum_module_watch *watch, lum_module_copy *copy, bool has_won)
{
    lum_build *running = watch->copy.build, *tried = copy->build;
    watch->copy.build = copy->build = NULL;
    lum_module_copy_remove(has_won ? &watch->copy : copy);
    if (has_won) {
        watch->copy = *copy;
        tried->older = running;
    } else if (tried) {
        tried->older = running->older;
        running->older = tried;
    }
    watch->copy.build = has_won ? tried : running;
}

static lum_status try_new_build(lum_engine *engine)
{
    lum_running_module *module = lum_module_of(engine);
    lum_module entry;
    lum_module_copy copy = { 0 };
    const uint64_t strays = count_strays(engine);
    lum_status status = lum_module_load_copy(&module->watch, &entry, &copy);
    if (copy.build)
        copy.build->strays = strays;
    if (copy.build && status == LUM_OK)
        status = replace_code(engine, &entry, copy.build);
    lum_error outcome;
    lum_error_keep(&outcome, status);
    retire_loser(&module->watch, &copy, copy.build && status == LUM_OK);
    lum_builds_unload(module->watch.copy.build, is_in_use, engine);
    lum_world_expire_types(engine->world, &module->watch.expiry, lum_clock_now());
    return lum_error_raise(&outcome);
}

lum_status lum_engine_reload(lum_engine *engine)
{
    if (!*lum_module_of(engine)->watch.path)
        return lum_fail(LUM_ERROR_INVALID, "cannot reload %s: it is part of the program", engine->name);
    LUM_ZONE("reload");
    const lum_watchdog_extension extension = lum_watchdog_extend("reloading the module", time_to_reload);
    atomic_store(&engine->activity, "reloading the module");
    const lum_status status = try_new_build(engine);
    atomic_store(&engine->activity, NULL);
    lum_watchdog_extension_end(extension);
    if (status != LUM_OK)
        return lum_fail(status, "cannot reload %s: %s; the old code runs on", engine->name, lum_error_message());
    LUM_LOG_INFO("engine", "reloaded %s after tick %" PRIu64, engine->name, lum_world_tick(engine->world));
    return LUM_OK;
}
