/* Checks the options against each other, and prints the help, the version or an error. */
#include "engine/command_line.h"

#include "engine/project_template.h"
#include "service/service.h"

#include <sys/stat.h>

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

int lum_command_line_refuse(const lum_engine *engine)
{
    print_error(engine);
    fprintf(stderr, "Try '%s --help'.\n", program_name(engine));
    return LUM_EXIT_WRONG_CALL;
}

static void print_help(const lum_engine *engine)
{
    if (engine->has_own_module)
        printf("Usage: %s [OPTION...] [ARG...]\n\n", program_name(engine));
    else
        printf("Usage: %s [OPTION...] MODULE [ARG...]\n"
               "Runs a game or a simulation. MODULE is a path, or the name of an example,\n"
               "and what follows it is the module's.\n\n",
               program_name(engine));
    lum_options_print_help(stdout, engine->has_own_module);
    printf("\nThe exit status is 0, 1 on failure, and 2 for a wrong call. See lumina-run(1).\n");
}

static bool is_one_file(const char *a, const char *b)
{
    struct stat first, second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static lum_status check_debugging(const lum_options *options)
{
    const char *asks = options->history      ? "--history"
                       : options->until      ? "--until"
                       : options->seek.given ? "--seek"
                                             : NULL;
    const char *checks = options->check_determinism ? "--check-determinism"
                         : options->check_rollback  ? "--check-rollback"
                         : options->diff            ? "--diff"
                                                    : NULL;
    if ((asks || options->diff) && !options->replay)
        return lum_fail(LUM_ERROR_INVALID, "%s needs --replay FILE", asks ? asks : "--diff");
    if (options->check_determinism + options->check_rollback + !!options->diff > 1)
        return lum_fail(LUM_ERROR_INVALID, "give only one of --check-determinism, --check-rollback and --diff");
    if (checks && asks)
        return lum_fail(LUM_ERROR_INVALID, "%s does not go with %s", checks, asks);
    if (checks && (options->watch || options->control || options->state_dir))
        return lum_fail(LUM_ERROR_INVALID, "%s does not go with --watch, --control or --state-dir", checks);
    return LUM_OK;
}

static lum_status check_conflicts(const lum_options *options)
{
    if (!!options->load + !!options->replay + options->resume > 1)
        return lum_fail(LUM_ERROR_INVALID, "give only one of --load, --replay and --resume");
    if (options->replay && options->autosave.given)
        return lum_fail(LUM_ERROR_INVALID, "--replay leaves the saves alone, and so does not go with --autosave");
    if (is_one_file(options->record, options->replay) || is_one_file(options->record, options->load) ||
        is_one_file(options->record, options->diff))
        return lum_fail(LUM_ERROR_INVALID, "--record would overwrite \"%s\", which is being read", options->record);
    return check_debugging(options);
}

/* A run that only prints its answer needs no window, and no clock. */
static void add_implied(lum_options *options)
{
    const bool stops_to_show = options->until || options->seek.given;
    if (options->check_rollback || options->diff || (options->history && !stops_to_show)) {
        options->headless |= !options->offscreen;
        options->fast = true;
    }
    if (options->check_rollback && !options->ticks.given && !options->replay)
        options->ticks = (lum_whole_option){ true, LUM_DEFAULT_CHECK_TICKS };
}

lum_status lum_command_line_read(lum_engine *engine)
{
    const lum_options *options = &engine->options;
    if (lum_service_configure(engine) != LUM_OK)
        return LUM_ERROR_INVALID;
    if (options->new_module && engine->has_own_module)
        return lum_fail(LUM_ERROR_INVALID, "--new is an option of lumina-run alone");
    if (options->new_module && options->operand_count)
        return lum_fail(LUM_ERROR_INVALID, "--new takes one folder, and \"%s\" is a second", *options->operands);
    if (!engine->has_own_module && !options->operand_count && !lum_command_line_is_task(options))
        return lum_fail(LUM_ERROR_INVALID, "no MODULE is given");
    add_implied(&engine->options);
    return check_conflicts(options);
}

bool lum_command_line_is_task(const lum_options *options)
{
    return options->help || options->version || options->new_module;
}

void lum_command_line_run_task(lum_engine *engine)
{
    if (engine->options.help) {
        print_help(engine);
    } else if (engine->options.version) {
        printf("%s (Lumina) %s\n", program_name(engine), lum_version());
    } else if (lum_starter_write(engine->options.new_module) != LUM_OK) {
        print_error(engine);
        atomic_store(&engine->status, LUM_EXIT_FAILURE);
    }
}
