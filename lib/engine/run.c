/* A whole run, from the command line to the exit status. */
#include "base/descriptor.h"
#include "engine/game.h"
#include "engine/module.h"
#include "engine/signals.h"
#include "engine/starter.h"
#include "job/scheduler.h"
#include "log/output.h"
#include "watchdog/hooks.h"

#include <lumina/watchdog.h>

#include <errno.h>
#include <unistd.h>

enum {
    START_UP_FACTOR = 4 /* starting may take this many times the watchdog's limit, on top of it */
};

static const char *program_name(const lum_engine *engine)
{
    return lum_engine_program(engine, false);
}

/* For a failure that comes before there is a log. */
static void print_error(const lum_engine *engine)
{
    char buffer[LUM_MESSAGE_SIZE * LUM_TERMINAL_GROWTH];
    lum_text message = LUM_TEXT_IN(buffer);
    lum_text_add_terminal(&message, lum_error_message(), strlen(lum_error_message()));
    fprintf(stderr, "%s: %s\n", program_name(engine), lum_text_string(&message));
}

static int refuse_call(const lum_engine *engine)
{
    print_error(engine);
    fprintf(stderr, "Try '%s --help'.\n", program_name(engine));
    return LUM_EXIT_WRONG_CALL;
}

static void print_help(const lum_engine *engine)
{
    if (engine->desc.module)
        printf("Usage: %s [OPTION...] [ARG...]\n\n", program_name(engine));
    else
        printf("Usage: %s [OPTION...] MODULE [ARG...]\n"
               "Runs a game or a simulation. MODULE is a path, or the name of an example,\n"
               "and what follows it is the module's.\n\n",
               program_name(engine));
    lum_options_print_help(stdout, engine->desc.module);
    printf("\nThe exit status is 0, 1 on failure, and 2 for a wrong call. See lumina-run(1).\n");
}

static bool is_one_file(const char *a, const char *b)
{
    struct stat first, second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static lum_status check_conflicts(const lum_options *options)
{
    if (!!options->load + !!options->replay + options->resume > 1)
        return lum_fail(LUM_ERROR_INVALID, "give only one of --load, --replay and --resume");
    if (options->replay && options->autosave.given)
        return lum_fail(LUM_ERROR_INVALID, "--replay leaves the saves alone, and so does not go with --autosave");
    if (options->check_determinism && (options->watch || options->control || options->state_dir))
        return lum_fail(LUM_ERROR_INVALID, "--check-determinism does not go with --watch, --control or --state-dir");
    if (is_one_file(options->record, options->replay) || is_one_file(options->record, options->load))
        return lum_fail(LUM_ERROR_INVALID, "--record would overwrite \"%s\", which is being read", options->record);
    return LUM_OK;
}

static lum_status read_command_line(lum_engine *engine)
{
    const lum_options *options = &engine->options;
    if (lum_service_configure(engine) != LUM_OK)
        return LUM_ERROR_INVALID;
    if (options->new_module && engine->desc.module)
        return lum_fail(LUM_ERROR_INVALID, "--new is an option of lumina-run alone");
    if (options->new_module && options->operand_count)
        return lum_fail(LUM_ERROR_INVALID, "--new takes one folder, and \"%s\" is a second", *options->operands);
    if (!engine->desc.module && !options->operand_count && !options->help && !options->version && !options->new_module)
        return lum_fail(LUM_ERROR_INVALID, "no MODULE is given");
    return check_conflicts(options);
}

static lum_status take_module(lum_engine *engine)
{
    if (engine->desc.module)
        return lum_module_read(&engine->module, engine->desc.module, program_name(engine));
    lum_module_watch *watch = &engine->watch;
    watch->name = *engine->options.operands++;
    engine->options.operand_count--;
    if (lum_module_locate(watch->path, watch->name) != LUM_OK)
        return lum_error_status();
    return lum_module_load_copy(watch, &engine->module, &watch->copy);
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
    if (!lum_scheduler_runner(engine->scheduler, lum_host_current()))
        return lum_fail(LUM_ERROR_WRONG_PLACE, "lum_engine_run: this thread already serves another scheduler");
    return LUM_OK;
}

/* It answers from here on, and so during a start that hangs. */
static lum_status start_control(lum_engine *engine)
{
    const char *path = engine->options.control;
    engine->metrics.started_at = lum_clock_now();
    return !path || (engine->service.control_server = lum_control_server_start(&engine->console, path))
               ? LUM_OK
               : lum_error_status();
}

static bool begin(lum_engine *engine)
{
    const lum_time limit = lum_diagnostics_hang_limit(&engine->options);
    const lum_watchdog_extension extension =
        lum_watchdog_extend("start-up", limit == LUM_FOREVER ? 1 : limit * START_UP_FACTOR);
    const bool begun =
        take_module(engine) == LUM_OK && start_scheduler(engine) == LUM_OK && start_control(engine) == LUM_OK
            ? lum_game_begin(engine)
            : lum_engine_fail(engine, LUM_EXIT_FAILURE);
    lum_watchdog_extension_end(extension);
    return begun;
}

static void play(lum_engine *engine)
{
    const bool begun = begin(engine);
    if (begun && !atomic_load(&engine->quitting))
        lum_notifier_send(&engine->service.notifier, "READY=1");
    if (begun)
        lum_engine_run_frames(engine);
    atomic_store(&engine->quitting, true);
    lum_checker_exit_if_follower(engine);
    lum_notifier_send(&engine->service.notifier, "STOPPING=1");
    lum_game_end(engine, begun);
    lum_service_close(engine);
    lum_diagnostics_print_profile(&engine->diagnostics, engine);
    if (engine->scheduler)
        lum_scheduler_stop(engine->scheduler);
    lum_game_free(engine);
    lum_scheduler_destroy(engine->scheduler);
    engine->scheduler = NULL;
}

static void host_module(lum_engine *engine)
{
    if (engine->desc.flags & LUM_ENGINE_SIGNALS)
        lum_signals_catch(engine);
    if ((!engine->options.check_determinism || lum_checker_fork(engine) == LUM_OK) &&
        lum_service_open(engine) == LUM_OK && lum_diagnostics_start(&engine->diagnostics, &engine->options) == LUM_OK) {
        play(engine);
    } else {
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
        lum_service_close(engine);
    }
    lum_checker_finish(engine);
    lum_diagnostics_stop(&engine->diagnostics, engine);
    lum_checker_exit_if_follower(engine);
    if (engine->desc.flags & LUM_ENGINE_SIGNALS)
        lum_signals_release();
    lum_watchdog_set_exit_deadline(LUM_FOREVER, 0, NULL);
}

static void write_starter(lum_engine *engine)
{
    if (lum_starter_write(engine->options.new_module) == LUM_OK)
        return;
    print_error(engine);
    atomic_store(&engine->status, LUM_EXIT_FAILURE);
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

int lum_engine_run(lum_engine *engine)
{
    LUM_REQUIRE_ARGUMENT(engine, LUM_EXIT_FAILURE);
    if (lum_require_own_stack(lum_host_current(), __func__) != LUM_OK || engine->has_run) {
        LUM_LOG_ERROR("engine", "%s is called from a job, or a second time", __func__);
        return LUM_EXIT_FAILURE;
    }
    engine->has_run = true;
    if (read_command_line(engine) != LUM_OK)
        return refuse_call(engine);

    if (engine->options.help)
        print_help(engine);
    else if (engine->options.version)
        printf("%s (Lumina) %s\n", program_name(engine), lum_version());
    else if (engine->options.new_module)
        write_starter(engine);
    else
        host_module(engine);

    flush_stdout(engine);
    return atomic_load(&engine->status);
}
