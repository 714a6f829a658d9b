/* Runs console commands: at once, between ticks, or in a tick.
 *
 * A command that changes the world runs from the record's copy of its line, so that a replay cannot differ. A ticket in
 * the record leads back to whoever waits for the answer. */
#include "console/console.h"

#include "world/builtin.h"
#include "world/event.h"
#include "world/observer.h"
#include "world/raw_access.h"

#include <lumina/input.h>
#include <lumina/log.h>

#include <stdio.h>
#include <sys/eventfd.h>

typedef struct recorded_line {
    uint64_t ticket;
    char text[LUM_MAX_LINE_SIZE];
} recorded_line;

/* A client may leave without its answer. But what has waited out a hang, and been given up, should not happen after. */
static const lum_time abandon_timeout = LUM_SECONDS(1);

static void append(lum_request_list *list, lum_request *request)
{
    request->next = NULL;
    *(list->first ? list->end : &list->first) = request;
    list->end = &request->next;
}

static lum_request *take_all(lum_request_list *list)
{
    lum_request *first = list->first;
    list->first = NULL;
    return first;
}

void lum_console_init(lum_console *console, lum_engine *engine, const lum_console_entry *table)
{
    *console = (lum_console){ engine, table, .wake_event = -1, .lock = PTHREAD_MUTEX_INITIALIZER };
}

static lum_status create(void *state, lum_engine *engine)
{
    lum_console *console = state;
    console->world = engine->world;
    console->input = engine->input;
    console->assets = lum_subsystem_state(engine, &lum_assets_subsystem);
    return lum_world_declare_builtin(engine->world, LUM_CONSOLE_LINE,
                                     LUM_BUILTIN_NAMED(recorded_line, "lum_console_line", LUM_KIND_EVENT, NULL,
                                                       LUM_FIELD(recorded_line, ticket),
                                                       LUM_FIELD(recorded_line, text)),
                                     NULL);
}

static lum_status call(const lum_console *console, lum_request *request, const lum_console_entry *entry,
                       lum_status (*function)(lum_console_call *))
{
    const uint32_t serial = lum_error_serial();
    request->call.engine = console->engine;
    request->call.data = entry->data;
    request->goes_on = false;
    if (lum_console_entry_check(entry, request->call.count) != LUM_OK)
        return lum_error_status();
    const lum_status status = function ? function(&request->call) : LUM_OK;
    return status == LUM_OK ? LUM_OK : lum_fail(status, "%s", lum_error_since(serial, status));
}

static lum_status run(const lum_console *console, lum_request *request, const lum_console_entry *entry)
{
    if (entry != lum_console_table_find(console->table, entry->name))
        lum_reply_open_list(&request->reply, "lines");
    const lum_status status = call(console, request, entry, entry->run);
    request->has_begun = true;
    request->goes_on &= status == LUM_OK;
    return status;
}

static lum_status enqueue(lum_console *console, lum_request *request)
{
    lum_status status = LUM_OK;
    pthread_mutex_lock(&console->lock);
    if (atomic_load(&console->is_closed)) {
        status = lum_fail(LUM_ERROR_CLOSED, "the game is stopping");
    } else if (atomic_load(&console->unfinished) == LUM_MAX_REQUESTS) {
        status = lum_fail(LUM_ERROR_LIMIT, "%d commands are waiting for the main thread", LUM_MAX_REQUESTS);
    } else {
        atomic_fetch_add(&request->holders, 1);
        atomic_fetch_add(&console->unfinished, 1);
        append(&console->given, request);
    }
    pthread_mutex_unlock(&console->lock);
    return status;
}

void lum_console_give(lum_console *console, lum_request *request)
{
    if (atomic_load(&request->is_done))
        return;
    const lum_console_entry *entry = lum_console_table_find(console->table, request->name);
    if (entry && entry->place == LUM_RUN_AT_ONCE)
        request->entry = entry;
    else if (enqueue(console, request) != LUM_OK)
        lum_request_finish(request, lum_error_status());
}

bool lum_console_poll(lum_console *console, lum_request *request)
{
    if (request->entry && !atomic_load(&request->is_done)) {
        const lum_status status = run(console, request, request->entry);
        if (!request->goes_on)
            lum_request_finish(request, status);
    }
    return atomic_load(&request->is_done);
}

static void finish(lum_console *console, lum_request *request, lum_status status)
{
    lum_request_finish(request, status);
    lum_request_release(request);
    atomic_fetch_sub(&console->unfinished, 1);
    if (console->wake_event >= 0)
        eventfd_write(console->wake_event, 1);
}

lum_status lum_console_post(lum_console *console, const char *line)
{
    recorded_line event = { .ticket = ++console->last_ticket };
    if (console->engine->is_replay)
        return lum_fail(LUM_ERROR_WRONG_PLACE, "a replay cannot be changed");
    if (console->refusal)
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s", console->refusal);
    if (console->posted == LUM_MAX_REQUESTS)
        return lum_fail(LUM_ERROR_LIMIT, "%d commands are waiting for a tick", LUM_MAX_REQUESTS);
    console->posted++;
    snprintf(event.text, sizeof event.text, "%s", line);
    return lum_input_post(console->input, LUM_CONSOLE_LINE, &event);
}

static lum_status move_on(lum_console *console, lum_request *request)
{
    if (!request->has_begun && atomic_load(&request->holders) == 1 &&
        lum_clock_now() - request->given_at > abandon_timeout)
        return lum_fail(LUM_ERROR_CANCELLED, "nobody waits for it");
    const lum_console_entry *found = lum_registry_command(&console->registry, console->table, request->name);
    if (!found)
        return lum_error_status();
    if (found->place != LUM_RUN_IN_TICK)
        return run(console, request, found);
    if (call(console, request, found, found->check) != LUM_OK || lum_console_post(console, request->line) != LUM_OK)
        return lum_error_status();
    request->ticket = console->last_ticket;
    return LUM_OK;
}

static void serve_each(lum_console *console, lum_request *first, bool is_paused)
{
    for (lum_request *request = first, *next; request; request = next) {
        next = request->next;
        const lum_status status = request->ticket ? LUM_OK : move_on(console, request);
        if (request->ticket && is_paused)
            lum_reply_text(&request->reply, "note", "the game is paused, so this takes effect with its next tick");
        if (request->ticket ? !is_paused : request->goes_on)
            append(&console->waiting, request);
        else
            finish(console, request, status);
    }
}

static lum_request *take_given(lum_console *console)
{
    pthread_mutex_lock(&console->lock);
    lum_request *first = take_all(&console->given);
    pthread_mutex_unlock(&console->lock);
    return first;
}

void lum_console_serve(lum_console *console, bool is_paused)
{
    if (!atomic_load(&console->unfinished))
        return;
    serve_each(console, take_all(&console->waiting), is_paused);
    serve_each(console, take_given(console), is_paused);
}

static lum_request *take_by_ticket(lum_console *console, uint64_t ticket)
{
    lum_request *found = NULL;
    for (lum_request *request = take_all(&console->waiting), *next; request; request = next) {
        next = request->next;
        if (ticket && request->ticket == ticket)
            found = request;
        else
            append(&console->waiting, request);
    }
    return found;
}

/* The line may be a replay's, and name any command. */
static lum_status run_in_tick(const lum_console *console, lum_request *request)
{
    if (atomic_load(&request->is_done))
        return lum_fail_plain(request->outcome.status, request->outcome.message);
    const lum_console_entry *entry = lum_registry_command(&console->registry, console->table, request->name);
    if (entry && entry->place != LUM_RUN_IN_TICK)
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s does not run in a tick", entry->name);
    if (!entry)
        return lum_error_status();
    const lum_status status = run(console, request, entry);
    lum_observe_before_stages(console->world, LUM_CAUSE_COMMAND, entry->name);
    return status;
}

static void dispatch_line(lum_console *console, const recorded_line *line)
{
    const size_t length = strnlen(line->text, sizeof line->text);
    lum_request *awaited = take_by_ticket(console, line->ticket);
    lum_request *request = awaited ? awaited : lum_request_create(line->text, length);
    const lum_status status = request ? run_in_tick(console, request) : lum_error_status();
    if (status == LUM_OK)
        LUM_LOG_INFO("console", "%.*s", (int)length, line->text);
    else
        LUM_LOG_WARNING("console", "%.*s: %s", (int)length, line->text, lum_error_message());
    if (awaited)
        finish(console, awaited, status);
    else
        lum_request_release(request);
}

static void dispatch_lines(lum_console *console)
{
    const size_t id = LUM_CONSOLE_LINE.id;
    if (!lum_world_event_count(console->world, id))
        return;
    for (size_t i = 0; i < lum_world_event_count(console->world, id); i++) {
        const recorded_line line = ((const recorded_line *)lum_world_events(console->world, id))[i];
        dispatch_line(console, &line);
    }
    lum_events_retract(console->world, lum_world_type(console->world, LUM_CONSOLE_LINE), 0);
}

/* A command that has begun gets one more call, since what it waits for may have ended. */
void lum_console_close(lum_console *console)
{
    atomic_store(&console->is_closed, true);
    lum_request *const lists[] = { take_all(&console->waiting), take_given(console) };
    for (size_t i = 0; i < LUM_COUNT_OF(lists); i++) {
        for (lum_request *request = lists[i], *next; request; request = next) {
            next = request->next;
            const lum_status status = request->goes_on ? move_on(console, request) : LUM_OK;
            const bool has_ended = request->has_begun && !request->goes_on;
            finish(console, request, has_ended ? status : lum_fail(LUM_ERROR_CLOSED, "the game is stopping"));
        }
    }
    lum_registry_free(&console->registry);
}

static lum_status declared(void *state)
{
    const lum_console *console = state;
    const lum_status status = lum_registry_check_presets(&console->registry, console->presets);
    if (status != LUM_OK)
        lum_engine_request_exit(console->engine, LUM_EXIT_WRONG_CALL);
    return status;
}

static void close_console(void *console)
{
    lum_console_close(console);
}

static lum_status gather_input(void *console)
{
    ((lum_console *)console)->posted = 0;
    return LUM_OK;
}

static void begin_tick(void *state)
{
    lum_console *console = state;
    atomic_store(&console->engine->activity, "a console command, as the next tick begins");
    dispatch_lines(console);
    atomic_store(&console->engine->activity, NULL);
}

static lum_status begin_reload(void *state)
{
    lum_console *console = state;
    console->former_registry = console->registry;
    console->registry = (lum_registry){ 0 };
    return LUM_OK;
}

static void commit_reload(void *console)
{
    lum_registry_free(&((lum_console *)console)->former_registry);
}

static void abort_reload(void *state)
{
    lum_console *console = state;
    lum_registry_free(&console->registry);
    console->registry = console->former_registry;
}

const lum_subsystem lum_console_subsystem = {
    .name = "the console",
    .size = sizeof(lum_console),
    .create = create,
    .declared = declared,
    .close = close_console,
    .gather_input = gather_input,
    .begin_tick = begin_tick,
    .begin_reload = begin_reload,
    .commit_reload = commit_reload,
    .abort_reload = abort_reload,
};
