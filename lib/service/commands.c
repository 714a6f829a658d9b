/* The engine's own console commands.
 *
 * Those that run at once may be on the control thread while all the others hang, and so touch only atomics. */
#include "service/commands.h"

#include "log/category_levels.h"
#include "save/saves.h"
#include "service/diagnostics.h"
#include "service/metrics.h"
#include "service/service.h"
#include "service/signals.h"
#include "trace/profile.h"

#include <lumina/trace.h>
#include <lumina/watchdog.h>

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

enum {
    PROFILE_SECONDS = 10
};

static lum_reply *reply_to(lum_console_call *call)
{
    return &lum_request_of(call)->reply;
}

static void add_profile_row(const lum_profile_row *row, void *data)
{
    lum_reply *reply = data;
    char name[256];
    if (!reply->is_json)
        lum_reply_print(reply, "%s\n", row->line);
    if (!reply->is_json || !row->name)
        return;
    snprintf(name, sizeof name, "%.*s", (int)row->name_length, row->name);
    lum_reply_open_object(reply, NULL);
    lum_reply_text(reply, "name", name);
    lum_reply_text(reply, "kind", row->kind);
    lum_reply_number(reply, "calls", "%" PRIu64, row->calls);
    lum_reply_number(reply, "total_ms", "%.6f", row->total * 1e-6);
    lum_reply_number(reply, "median_ms", "%.6f", row->median * 1e-6);
    lum_reply_number(reply, "p99_ms", "%.6f", row->p99 * 1e-6);
    lum_reply_number(reply, "worst_ms", "%.6f", row->worst * 1e-6);
    lum_reply_close(reply);
}

static lum_status profile(lum_console_call *call)
{
    lum_reply_open_list(reply_to(call), "zones");
    if (lum_profile_recent(LUM_SECONDS(PROFILE_SECONDS), add_profile_row, reply_to(call)) != LUM_OK)
        return lum_error_status();
    lum_reply_close(reply_to(call));
    lum_diagnostics_add_workers(reply_to(call), call->engine->scheduler);
    return LUM_OK;
}

/* The report has been escaped for a terminal already. */
static lum_status dump(lum_console_call *call)
{
    lum_reply *reply = reply_to(call);
    char path[PATH_MAX], line[4096];
    if (lum_watchdog_report("by the command \"dump\"", path, sizeof path) != LUM_OK)
        return lum_fail(LUM_ERROR_FAILED, "%s; it is on the game's stderr", lum_error_message());
    lum_reply_text(reply, "file", path);
    lum_reply_open_list(reply, "lines");
    FILE *file = fopen(path, "re");
    while (file && reply->bytes.length < LUM_MAX_REPLY_SIZE / 2 && fgets(line, sizeof line, file)) {
        if (reply->is_json)
            lum_reply_text(reply, NULL, strsep(&(char *){ line }, "\n"));
        else
            lum_reply_print(reply, "%s", line);
    }
    if (file)
        fclose(file);
    return LUM_OK;
}

static lum_status trace(lum_console_call *call)
{
    lum_reply_text(reply_to(call), "file", call->words[0]);
    return lum_trace_save(call->words[0], LUM_FOREVER);
}

static lum_status log_level(lum_console_call *call)
{
    char buffer[8192];
    lum_text levels = LUM_TEXT_IN(buffer);
    if (call->count && lum_log_set_levels(call->words[0]) != LUM_OK)
        return lum_error_status();
    lum_log_describe_levels(&levels);
    reply_to(call)->is_bare = true;
    lum_reply_text(reply_to(call), "levels", lum_text_string(&levels));
    return LUM_OK;
}

/* Its answer comes as the socket closes, when the world has been saved. */
static lum_status stop(lum_console_call *call)
{
    lum_request *request = lum_request_of(call);
    if (!request->has_begun)
        lum_engine_stop_by_deadline(call->engine, SIGTERM);
    request->goes_on = !request->is_last_call;
    const int status = atomic_load(&call->engine->status);
    return status && !request->goes_on ? lum_fail(LUM_ERROR_FAILED, "it has stopped with the exit status %d", status)
                                       : LUM_OK;
}

static lum_status save(lum_console_call *call)
{
    lum_request *request = lum_request_of(call);
    lum_engine *engine = call->engine;
    const char *slot = call->count ? call->words[0] : LUM_AUTOSAVE;
    if (!request->has_begun) {
        if (lum_saves_begin_for_operator(engine, slot, &request->outcome, &request->has_outcome) != LUM_OK)
            return lum_error_status();
        lum_reply_text(&request->reply, "folder", lum_saves_of(engine)->slots.folder);
        lum_reply_text(&request->reply, "slot", slot);
        lum_command_reply_with_tick(call);
    }
    if ((request->goes_on = !atomic_load(&request->has_outcome)) || request->outcome.status == LUM_OK)
        return LUM_OK;
    return lum_fail(LUM_ERROR_FAILED, "%s", request->outcome.message);
}

static lum_status reload(lum_console_call *call)
{
    const bool configuration = !call->count || lum_word_is(call->words[0], "config");
    const bool code = call->count ? lum_word_is(call->words[0], "module") : !call->engine->has_own_module;
    if (!configuration && !code)
        return lum_fail(LUM_ERROR_INVALID, "reload takes config or module, not \"%s\"", call->words[0]);
    if (lum_service_reload(call->engine, configuration, code) != LUM_OK)
        return lum_fail(LUM_ERROR_FAILED, "%s", lum_error_message());
    return lum_command_reply_with_tick(call);
}

static void add_help(lum_reply *reply, const char *name, const char *usage, const char *text)
{
    char line[2 * LUM_CONSOLE_NAME_SIZE + LUM_CONSOLE_HELP_SIZE + 32];
    lum_reply_open_object(reply, NULL);
    if (reply->is_json) {
        lum_reply_text(reply, "name", name);
        lum_reply_text(reply, "usage", usage);
        lum_reply_text(reply, "help", text);
    } else {
        snprintf(line, sizeof line, "%s %-*s  %s", name, LUM_MAX(22 - (int)strlen(name), 0), usage, text);
        lum_reply_text(reply, NULL, line);
    }
    lum_reply_close(reply);
}

static lum_status help(lum_console_call *call)
{
    lum_reply *reply = reply_to(call);
    const lum_registry *registry = &lum_console_of(call->engine)->registry;
    const lum_console_entry *added = LUM_ITEMS(&registry->commands, lum_console_entry);
    const lum_setting *settings = LUM_ITEMS(&registry->settings, lum_setting);
    lum_reply_open_list(reply, "commands");
    for (const lum_console_entry *entry = lum_engine_commands; *entry->name; entry++)
        if (lum_registry_command(registry, lum_engine_commands, entry->name) == entry)
            add_help(reply, entry->name, entry->usage, entry->help);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&registry->commands, lum_console_entry); i++)
        add_help(reply, added[i].name, added[i].usage, added[i].help);
    lum_reply_close(reply);
    lum_reply_open_list(reply, "settings");
    for (size_t i = 0; i < LUM_ITEM_COUNT(&registry->settings, lum_setting); i++)
        add_help(reply, reply->is_json ? settings[i].name : "set", reply->is_json ? "" : settings[i].name,
                 settings[i].help);
    return LUM_OK;
}

const lum_console_entry lum_engine_commands[] = {
    { "status", "", "the tick, its times, the jobs, the memory and the clients", LUM_RUN_AT_ONCE,
      .run = lum_command_status },
    { "health", "", "succeed only if ticks advance", LUM_RUN_AT_ONCE, .run = lum_command_health },
    { "metrics", "", "the status, for Prometheus", LUM_RUN_AT_ONCE, .run = lum_command_metrics },
    { "profile", "", "the recent times of systems, zones and workers", LUM_RUN_AT_ONCE, .run = profile },
    { "dump", "", "write a report of every thread and fiber", LUM_RUN_AT_ONCE, .run = dump },
    { "trace", "FILE", "write the last seconds, for Perfetto", LUM_RUN_AT_ONCE, .run = trace },
    { "log-level", "[LEVELS]", "show or change the log's levels", LUM_RUN_AT_ONCE, .run = log_level },
    { "pause", "", "run no more ticks", LUM_RUN_BETWEEN_TICKS, .run = lum_command_pause },
    { "step", "[COUNT]", "run that many ticks, and pause", LUM_RUN_BETWEEN_TICKS, .run = lum_command_step },
    { "resume", "", "go on after a pause", LUM_RUN_BETWEEN_TICKS, .run = lum_command_resume },
    { "rewind", "[DURATION]", "go back by ticks, or by seconds as in 2s, and pause", LUM_RUN_BETWEEN_TICKS,
      .run = lum_command_rewind, .is_overridable = true },
    { "seek", "TICK", "go to that tick, and pause", LUM_RUN_BETWEEN_TICKS, .run = lum_command_seek,
      .is_overridable = true },
    { "loop", "DURATION|FROM|off [TO]", "play a stretch over and over", LUM_RUN_BETWEEN_TICKS, .run = lum_command_loop,
      .is_overridable = true },
    { "history", "FIELD [DURATION]", "show what has written a field", LUM_RUN_BETWEEN_TICKS, .run = lum_command_history,
      .is_overridable = true },
    { "save", "[SLOT]", "save the world, by default as an autosave", LUM_RUN_BETWEEN_TICKS, .run = save },
    { "reload", "[config|module]", "take up a changed file, by default both", LUM_RUN_BETWEEN_TICKS, .run = reload },
    { "get", "[NAME]", "show a setting, or all", LUM_RUN_BETWEEN_TICKS, .run = lum_command_get },
    { "set", "NAME VALUE...", "change a setting", LUM_RUN_IN_TICK, .run = lum_command_set,
      .check = lum_command_check_set },
    { "entity", "[HANDLE|NAME]", "show an entity, or list them", LUM_RUN_BETWEEN_TICKS, .run = lum_command_entity },
    { "stop", "", "finish the tick, save and exit", LUM_RUN_AT_ONCE, .run = stop },
    { "help", "", "list the commands and the settings", LUM_RUN_BETWEEN_TICKS, .run = help },
    { .name = "" },
};
