/* Starts and stops the log files, the watchdog and the trace, and tells reports where the engine is. */
#include "service/diagnostics.h"

#include "log/safe_write.h"
#include "module/lifecycle.h"
#include "replay/recorder.h"
#include "watchdog/engine_hooks.h"
#include "world/run_stage.h"

#include <lumina/trace.h>
#include <lumina/watchdog.h>

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LOG_ROTATE_SIZE = 16 * 1024 * 1024,
    DEFAULT_HANG_SECONDS = 8,
};

lum_time lum_diagnostics_hang_limit(const lum_options *options)
{
    if (!options->watchdog.given)
        return LUM_SECONDS(DEFAULT_HANG_SECONDS);
    return options->watchdog.value > 0 ? LUM_MAX(LUM_SECONDS(options->watchdog.value), LUM_MILLISECONDS(10))
                                       : LUM_FOREVER;
}

static bool add_sink(lum_log_sink *sink, const char *path, lum_log_format format)
{
    if (path)
        *sink = lum_log_sink_add(LUM_LOG_SINK(.path = path, .format = format, .rotate_size = LOG_ROTATE_SIZE));
    return !path || sink->id;
}

static void remove_sink(lum_log_sink sink)
{
    if (sink.id)
        lum_log_sink_remove(sink);
}

/* The new files come before the old ones go, so that a line of another thread's may be doubled but is not lost. */
lum_status lum_diagnostics_reopen_log(lum_diagnostics *diagnostics, const lum_options *options)
{
    lum_log_sink file = { 0 }, json = { 0 };
    if (!add_sink(&file, options->log_file, LUM_LOG_FORMAT_TEXT) ||
        !add_sink(&json, options->log_json, LUM_LOG_FORMAT_JSON)) {
        remove_sink(file);
        return lum_error_status();
    }
    remove_sink(diagnostics->file);
    remove_sink(diagnostics->json);
    diagnostics->file = file;
    diagnostics->json = json;
    return LUM_OK;
}

lum_status lum_diagnostics_start(lum_diagnostics *diagnostics, const lum_options *options)
{
    diagnostics->watchdog =
        lum_watchdog_start(LUM_WATCHDOG(.limit = lum_diagnostics_hang_limit(options),
                                        .report_directory = options->report_dir,
                                        .on_hang = (lum_on_hang)options->on_hang.value,
                                        .flags = LUM_WATCHDOG_CRASHES | LUM_WATCHDOG_SIGQUIT)) == LUM_OK;
    if (!diagnostics->watchdog || lum_diagnostics_reopen_log(diagnostics, options) != LUM_OK)
        return lum_error_status();

    if (options->trace && !(diagnostics->stream = lum_trace_stream_start(options->trace) == LUM_OK))
        return lum_error_status();
    const lum_time slow = LUM_MILLISECONDS(options->trace_slow.value);
    if (options->trace_slow.given &&
        !(diagnostics->slow_frames = lum_trace_slow_frames_start(slow, options->report_dir) == LUM_OK))
        return lum_error_status();
    if (options->profile && !(diagnostics->profile = lum_trace_profile_start() == LUM_OK))
        return lum_error_status();
    return LUM_OK;
}

static void locate(lum_text *text, void *data)
{
    const lum_engine *engine = data;
    const char *activity = atomic_load(&engine->activity);
    lum_stage_locate(engine->world, text);
    if (activity) {
        lum_text_add_string(text, ", ");
        lum_text_add_string(text, activity);
    }
}

static bool write_replay(int descriptor, void *engine)
{
    return lum_recorder_write_black_box(engine, descriptor);
}

static uint64_t replay_size(void *engine)
{
    return lum_black_box_size(&lum_recorder_of(engine)->box);
}

/* The module's arguments are in the file. */
static void describe_replay(const lum_engine *engine, lum_text *before, lum_text *after)
{
    const lum_options *options = &engine->options;
    const lum_module_watch *module = &lum_module_of(engine)->watch;
    char folder[PATH_MAX];
    lum_text_add_shell(before, lum_engine_program(engine, engine->has_own_module));
    lum_text_add_string(before, options->offscreen  ? " --offscreen --fast"
                                : options->headless ? " --headless --fast"
                                                    : "");
    for (size_t i = 0; i < options->assets.count; i++) {
        lum_text_add_string(before, " --assets ");
        lum_text_add_shell(before, realpath(options->assets.values[i], folder) ? folder : options->assets.values[i]);
    }
    lum_text_add_string(before, " --replay ");
    lum_text_add_string(after, module->name ? " " : "");
    if (module->name)
        lum_text_add_shell(after, strpbrk(module->name, "/.") ? module->path : module->name);
}

void lum_diagnostics_follow(lum_engine *engine)
{
    static char commands[2][PATH_MAX];
    lum_watchdog_set_report_context(NULL);
    if (!engine)
        return;
    lum_text before = LUM_TEXT_IN(commands[0]), after = LUM_TEXT_IN(commands[1]);
    describe_replay(engine, &before, &after);
    lum_watchdog_set_report_context(&(lum_report_context){ locate, write_replay, lum_text_string(&before),
                                                           lum_text_string(&after), engine, replay_size });
}

static void add_worker(lum_reply *reply, int index, const lum_worker_statistics *worker)
{
    const double busy = (double)worker->busy / (double)LUM_MAX(worker->busy + worker->idle, 1);
    if (!reply->is_json) {
        lum_reply_print(reply, "%-8d %6.1f%% %12" PRIu64 " %12" PRIu64 "\n", index, 100 * busy, worker->finished,
                        worker->steals);
        return;
    }
    lum_reply_open_object(reply, NULL);
    lum_reply_number(reply, "busy", "%.4f", busy);
    lum_reply_number(reply, "jobs", "%" PRIu64, worker->finished);
    lum_reply_number(reply, "steals", "%" PRIu64, worker->steals);
    lum_reply_close(reply);
}

void lum_diagnostics_add_workers(lum_reply *reply, const lum_scheduler *scheduler)
{
    lum_scheduler_statistics all = { .size = sizeof all };
    lum_scheduler_get_statistics(scheduler, &all);
    lum_reply_open_list(reply, "workers");
    if (all.workers && !reply->is_json)
        lum_reply_print(reply, "\n%-8s %7s %12s %12s\n", "worker", "busy", "jobs", "steals");
    for (int index = 0; index < (int)all.workers; index++) {
        lum_worker_statistics worker = { .size = sizeof worker };
        lum_scheduler_get_worker_statistics(scheduler, index, &worker);
        add_worker(reply, index, &worker);
    }
    lum_reply_close(reply);
}

void lum_diagnostics_print_profile(lum_diagnostics *diagnostics, lum_engine *engine)
{
    if (!diagnostics->profile)
        return;
    diagnostics->profile = false;
    fflush(stdout);
    if (lum_trace_profile_stop(STDOUT_FILENO) != LUM_OK && !lum_output_reader_has_left(STDOUT_FILENO))
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    lum_reply workers = { 0 };
    if (engine->scheduler)
        lum_diagnostics_add_workers(&workers, engine->scheduler);
    if (workers.bytes.length)
        fwrite(workers.bytes.bytes, 1, workers.bytes.length, stdout);
    lum_vector_free(&workers.bytes);
}

void lum_diagnostics_stop(lum_diagnostics *diagnostics, lum_engine *engine)
{
    uint64_t dropped = 0;
    lum_diagnostics_print_profile(diagnostics, engine);
    if (diagnostics->slow_frames && lum_trace_slow_frames_stop() != LUM_OK)
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    if (diagnostics->stream && lum_trace_stream_stop(&dropped) != LUM_OK)
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    if (dropped)
        LUM_LOG_WARNING("trace", "%llu events came too fast to be written, and are not in \"%s\"",
                        (unsigned long long)dropped, engine->options.trace);
    if (diagnostics->watchdog)
        lum_watchdog_stop();
    lum_log_flush();
    remove_sink(diagnostics->file);
    remove_sink(diagnostics->json);
}

const lum_subsystem lum_diagnostics_subsystem = { .name = "the diagnostics", .size = sizeof(lum_diagnostics) };
