/* Makes the world, and calls the module's functions around the frames. */
#include "engine/game.h"

#include "animation/animation.h"
#include "base/folder.h"
#include "engine/main_queue.h"
#include "engine/resume.h"
#include "scene/types.h"
#include "world/snapshot.h"

#include <lumina/space.h>
#include <lumina/watchdog.h>

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static lum_status call(lum_engine *engine, lum_status (*function)(lum_engine *), const char *activity)
{
    const uint32_t serial = lum_error_serial();
    atomic_store(&engine->activity, activity);
    const lum_status status = function ? function(engine) : LUM_OK;
    atomic_store(&engine->activity, NULL);
    if (status != LUM_OK)
        return lum_fail(status, "%s: %s failed: %s", engine->module.name, activity, lum_error_since(serial, status));
    if (lum_error_overlooked(serial))
        LUM_LOG_WARNING("engine", "%s: %s goes on after a call has failed: %s", engine->module.name, activity,
                        lum_error_message());
    return LUM_OK;
}

/* Finding out at the end that the world cannot be saved would lose it. */
static lum_status check_writable(const char *path, const char *deed)
{
    char folder[PATH_MAX];
    struct stat file;
    snprintf(folder, sizeof folder, "%s", path);
    const bool exists = stat(path, &file) == 0;
    if (exists && S_ISDIR(file.st_mode))
        return lum_fail_errno(EISDIR, "cannot %s to \"%s\"", deed, path);
    if ((!exists && errno != ENOENT) ||
        ((!exists || S_ISREG(file.st_mode)) && access(dirname(folder), W_OK | X_OK) != 0))
        return lum_fail_errno(errno, "cannot %s to \"%s\"", deed, path);
    return LUM_OK;
}

/* The module's arguments are those given, or if there are none, those of the save. */
static lum_status set_arguments(lum_engine *engine, const lum_preface *saved)
{
    lum_vector *origin = &engine->world->origin;
    lum_writer writer = { .bytes = origin };
    if (saved->origin_size && !engine->options.operand_count)
        lum_put(&writer, saved->origin, saved->origin_size);
    else
        lum_put_string(&writer, engine->module.name);
    for (size_t i = 0; i < engine->options.operand_count; i++)
        lum_put_string(&writer, engine->options.operands[i]);
    if (writer.failed)
        return lum_error_status();

    for (size_t at = strlen(origin->bytes) + 1; at < origin->length; at += strlen(origin->bytes + at) + 1) {
        const char **argument = LUM_PUSH(&engine->arguments, const char *, "the module's arguments");
        if (!argument)
            return lum_error_status();
        *argument = origin->bytes + at;
    }
    return LUM_OK;
}

static lum_status make_world(lum_engine *engine, const lum_preface *preface)
{
    engine->world = lum_world_create(LUM_WORLD(.scheduler = engine->scheduler, .seed = preface->seed,
                                               .tick_rate = preface->tick_rate,
                                               .flags = engine->options.validate ? LUM_WORLD_VALIDATE : 0));
    if (!engine->world || lum_world_add_space(engine->world) != LUM_OK)
        return lum_error_status();
    engine->world->engine = engine;
    lum_diagnostics_follow(engine);
    engine->input = lum_input_create(engine->world);
    if (!engine->input || lum_coroutines_add_generation(&engine->coroutines, engine->scheduler) != LUM_OK ||
        lum_engine_make_assets(engine) != LUM_OK || lum_saves_declare(engine) != LUM_OK ||
        lum_scene_types_declare(engine->world) != LUM_OK ||
        !(engine->physics = lum_physics_create(engine->world, engine->assets)) ||
        lum_animation_declare(engine->world, engine->assets) != LUM_OK ||
        lum_console_attach(&engine->console, engine->world, engine->input, engine->assets) != LUM_OK ||
        !(engine->net = lum_net_create(engine->world, engine->input, engine->assets, engine->module.name)))
        return lum_error_status();
    return lum_engine_make_outputs(engine) == LUM_OK ? set_arguments(engine, preface) : lum_error_status();
}

/* A module need not check each declaration: the zero handle of a failed one would pass for the end of a list. */
lum_status lum_game_declare(lum_engine *engine)
{
    engine->registered[0] = lum_registrations_now();
    const lum_status status = call(engine, engine->module.declare, "declare");
    engine->registered[1] = lum_registrations_now();
    const lum_error *refusal = &engine->world->refusal;
    if (refusal->status != LUM_OK)
        return lum_fail(refusal->status, "%s: declare failed: %s", engine->module.name, refusal->message);
    return status;
}

static lum_status populate(lum_engine *engine, lum_first_save *first)
{
    const bool is_saved = first->snapshot;
    LUM_FOR_EACH_SYSTEM(system, &engine->world->schedule)
        system->is_the_hosts = true;
    if (lum_game_declare(engine) != LUM_OK)
        return lum_error_status();
    lum_console *console = &engine->console;
    console->is_replay = engine->replay.name;
    if (lum_registry_check_presets(&console->registry, console->presets) != LUM_OK) {
        lum_engine_quit(engine, LUM_EXIT_WRONG_CALL);
        return lum_error_status();
    }
    if (lum_net_open(engine->net, engine->options.listen, console->is_replay) != LUM_OK)
        return lum_error_status();
    engine->metrics.net = engine->net;
    lum_assets_enter_phase(engine->assets, LUM_ASSETS_RUNNING);
    if (is_saved && lum_first_save_restore(first, engine) != LUM_OK)
        return lum_error_status();
    if (is_saved && !console->is_replay)
        lum_registry_apply_presets(&console->registry, console->presets, engine->world);
    if (!is_saved && call(engine, engine->module.start, "start") != LUM_OK)
        return lum_error_status();
    engine->world->started = engine->world->outside_tick = true;
    if (engine->options.print_schedule) {
        lum_schedule_print(engine->world, stdout);
        fflush(stdout);
    }
    return LUM_OK;
}

bool lum_game_begin(lum_engine *engine)
{
    const lum_options *options = &engine->options;
    lum_first_save first = { 0 };
    lum_save_slots_init(&engine->saves.slots, engine->module.name, options->state_dir);
    engine->saves.autosaves.slots = &engine->saves.slots;
    const lum_preface fresh = { .seed = options->seed.value, .tick_rate = options->tick_rate.value };
    const bool begun =
        (!options->save || check_writable(options->save, "save") == LUM_OK) &&
        (!options->screenshot || check_writable(options->screenshot, "write the screenshot") == LUM_OK) &&
        (!options->autosave.given || lum_save_slots_prepare(&engine->saves.slots) == LUM_OK) &&
        lum_first_save_find(&first, engine) == LUM_OK &&
        make_world(engine, first.snapshot ? &first.snapshot->preface : &fresh) == LUM_OK &&
        populate(engine, &first) == LUM_OK;
    if (!begun)
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    lum_snapshot_destroy(first.snapshot);
    if (begun && (lum_engine_open_outputs(engine) != LUM_OK || lum_recorder_start(engine) != LUM_OK))
        lum_engine_fail(engine, LUM_EXIT_FAILURE); /* it has begun all the same, and so gets its `stop` */
    else if (begun)
        lum_checker_begin(engine);
    return begun;
}

/* A job may be waiting for a command or a coroutine, and the reverse, so main serves both while it waits. It does not
 * beat meanwhile: a job that never ends is a hang, and is reported as one. */
static void settle(lum_engine *engine, bool jobs_too)
{
    atomic_store(&engine->activity, jobs_too ? "waiting for the last jobs" : "waiting for the coroutines to end");
    for (lum_time pause = LUM_MICROSECONDS(50);; pause = LUM_MIN(pause * 2, LUM_MILLISECONDS(5))) {
        bool have_ended = true;
        lum_main_queue_run(engine);
        for (lum_generation *generation = engine->coroutines.generation; generation; generation = generation->older)
            have_ended &= lum_generation_cancel(generation);
        lum_scheduler_statistics jobs = { .size = sizeof jobs };
        lum_scheduler_get_statistics(engine->scheduler, &jobs);
        if (have_ended && (!jobs_too || (!jobs.pending && !lum_queue_count(engine->commands))))
            break;
        lum_sleep(pause);
    }
    atomic_store(&engine->activity, NULL);
}

/* The world as of its last tick, before the module's `stop` can touch it. */
typedef struct final_state {
    lum_snapshot *snapshot;
    uint64_t tick, hash;
    bool hashed;
} final_state;

/* The autosave is written at once, so that a `stop` which crashes or a job which never ends cannot cost it. */
static final_state take_final_state(lum_engine *engine)
{
    const lum_watchdog_extension extension = lum_watchdog_extend("saving", 2 * LUM_TIME_TO_SAVE);
    const bool autosaves = engine->options.autosave.given;
    final_state last = { .tick = lum_world_tick(engine->world) };
    last.hashed = engine->options.hash && lum_world_hash(engine->world, &last.hash) == LUM_OK;
    if ((engine->options.save || autosaves) && !(last.snapshot = lum_snapshot_create(engine->world)))
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    else if (autosaves && lum_saves_write_last(engine, last.snapshot) != LUM_OK)
        lum_engine_check_output(engine, lum_error_status());
    lum_watchdog_extension_end(extension);
    return last;
}

/* Makes world.failed.sav of world.sav. Returns false for a pipe or a device, which has no place beside it. */
static bool name_failed_save(char beside[PATH_MAX], const char *path)
{
    struct stat file;
    char resolved[PATH_MAX];
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        return false;
    if (lstat(path, &file) == 0 && S_ISLNK(file.st_mode) && realpath(path, resolved))
        path = resolved;
    const char *dot = strrchr(lum_base_name(path) + 1, '.'), *ending = dot ? dot : "";
    return snprintf(beside, PATH_MAX, "%.*s.failed%s", (int)(strlen(path) - strlen(ending)), path, ending) < PATH_MAX;
}

/* A run that has failed may have left its world in any state, which is not worth a good save. */
static void save_to_file(lum_engine *engine, const lum_snapshot *snapshot, const char *path)
{
    char beside[PATH_MAX];
    const bool has_failed = atomic_load(&engine->status);
    if (has_failed && !name_failed_save(beside, path)) {
        LUM_LOG_WARNING("engine", "the run has failed, so nothing is written to \"%s\"", path);
        return;
    }
    const lum_watchdog_extension extension = lum_watchdog_extend("saving", LUM_TIME_TO_SAVE);
    if (lum_snapshot_save(snapshot, engine->scheduler, has_failed ? beside : path) != LUM_OK)
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    else if (has_failed)
        LUM_LOG_WARNING("engine", "the run has failed, so \"%s\" is left as it was, and the world is in \"%s\"", path,
                        beside);
    lum_watchdog_extension_end(extension);
}

void lum_game_end(lum_engine *engine, bool begun)
{
    if (!engine->world) {
        lum_console_close(&engine->console);
        return;
    }
    lum_physics_stop(engine->physics);
    lum_recorder_close(engine);
    if (begun)
        lum_saves_serve(engine, false);
    lum_saves_finish(engine);
    lum_console_close(&engine->console);
    const final_state last = begun ? take_final_state(engine) : (final_state){ 0 };
    lum_engine_close_outputs(engine, begun);
    engine->world->outside_tick = false;
    if (engine->assets)
        lum_assets_enter_phase(engine->assets, LUM_ASSETS_ENDING);
    lum_watchdog_beat();
    settle(engine, false);
    if (begun && call(engine, engine->module.stop, "stop") != LUM_OK)
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    lum_watchdog_beat();
    if (engine->assets)
        lum_assets_stop(engine->assets);
    settle(engine, true);
    lum_queue_close(engine->commands);
    settle(engine, true);

    const uint64_t failures = atomic_load(&engine->world->failures);
    if (failures) {
        lum_fail(LUM_ERROR_FAILED, "%s: systems failed %" PRIu64 " time%s", engine->module.name, failures,
                 failures == 1 ? "" : "s");
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    }
    if (last.snapshot && engine->options.save)
        save_to_file(engine, last.snapshot, engine->options.save);
    lum_snapshot_destroy(last.snapshot);
    lum_net_close(engine->net);
    if (engine->has_lost_output)
        lum_engine_quit(engine, LUM_EXIT_FAILURE);
    if (last.hashed)
        printf("tick %" PRIu64 " hash %016" PRIx64 "\n", last.tick, last.hash);
}

void lum_game_free(lum_engine *engine)
{
    lum_diagnostics_follow(NULL);
    lum_recorder_free(&engine->recorder);
    lum_replay_close(&engine->replay);
    lum_coroutines_prune(&engine->coroutines, true);
    lum_module_copy_remove(&engine->watch.copy);
    lum_engine_free_outputs(engine);
    lum_net_destroy(engine->net);
    engine->net = NULL;
    lum_assets_destroy(engine->assets);
    lum_input_destroy(engine->input);
    if (engine->world)
        engine->world->engine = NULL;
    lum_world_destroy(engine->world);
    engine->assets = NULL;
    engine->physics = NULL;
    engine->input = NULL;
    engine->world = NULL;
    engine->arguments.length = 0;
}
