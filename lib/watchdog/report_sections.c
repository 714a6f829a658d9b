/* Lists the threads, fibers, queues and objects of a dump. Each stack is printed once, under all who have it. */
#include "watchdog/report_sections.h"

#include "log/history.h"
#include "watchdog/report_text.h"

#include <inttypes.h>

enum {
    MAX_ROWS = 6,     /* of fibers or idle workers, above one stack */
    MAX_GROUPS = 200, /* of fibers */
    LOG_LINES = 24
};

/* One thread, or fibers that differ only in how long they have waited. */
typedef struct row {
    lum_link link;
    const lum_thread_view *thread;
    const lum_fiber_view *fiber; /* the one that has waited longest */
    size_t count;
} row;

typedef struct group {
    struct {
        const lum_list *list;
        const lum_stack *stack, *own_stack;
    } key;
    lum_link link;
    size_t total, row_count;
    lum_list rows;
} group;

static group *join(lum_dump *dump, lum_list *list, const lum_stack *stack, const lum_stack *own_stack)
{
    const group wanted = { .key = { list, stack, own_stack } };
    group *found = lum_dump_intern(dump, LUM_RECORD_GROUP, &wanted.key, sizeof wanted.key, sizeof wanted);
    if (found->total++ == 0)
        lum_list_append(list, &found->link);
    return found;
}

static void add_row(lum_dump *dump, group *members, const lum_thread_view *thread, const lum_fiber_view *fiber)
{
    row *entry = lum_dump_allocate(dump, sizeof *entry);
    *entry = (row){ .thread = thread, .fiber = fiber, .count = 1 };
    lum_list_append(&members->rows, &entry->link);
    members->row_count++;
}

/* A thread that waits with no job to run is in the scheduler's loop, which says nothing. */
static void add_thread(lum_groups *groups, lum_dump *dump, const lum_thread_view *thread)
{
    const lum_stack *own_stack = thread->own && !thread->own->thread ? thread->own->stack : NULL;
    group *members = join(dump, &groups->threads, own_stack && thread->idle ? NULL : thread->stack, own_stack);
    if (members->row_count < MAX_ROWS || thread->own || !thread->idle)
        add_row(dump, members, thread, NULL);
}

static bool are_alike(const lum_actor *a, const lum_actor *b)
{
    return a->label == b->label && a->subject == b->subject && a->holds == b->holds && a->timed == b->timed;
}

static void add_fiber(lum_groups *groups, lum_dump *dump, const lum_fiber_view *fiber)
{
    group *members = join(dump, &groups->fibers, fiber->actor->stack, NULL);
    LUM_LIST_FOR_EACH(link, &members->rows) {
        row *entry = LUM_VIEW(row, link);
        if (are_alike(entry->fiber->actor, fiber->actor)) {
            entry->count++;
            entry->fiber = fiber->actor->waited > entry->fiber->actor->waited ? fiber : entry->fiber;
            return;
        }
    }
    if (members->row_count < MAX_ROWS)
        add_row(dump, members, NULL, fiber);
}

void lum_groups_make(lum_groups *groups, lum_dump *dump, const lum_thread_view *first)
{
    *groups = (lum_groups){ 0 };
    if (first)
        add_thread(groups, dump, first);
    LUM_LIST_FOR_EACH(link, &dump->threads)
        if (LUM_VIEW(lum_thread_view, link) != first && lum_dump_has_room(dump))
            add_thread(groups, dump, LUM_VIEW(lum_thread_view, link));
    for (lum_link *link = dump->fibers.last; link && lum_dump_has_room(dump); link = link->previous)
        add_fiber(groups, dump, LUM_VIEW(lum_fiber_view, link));
}

static void print_wait(lum_text *text, const lum_actor *actor, bool longest)
{
    lum_print(text, longest ? ", waiting up to " : ", waiting ");
    lum_print_span(text, actor->waited);
    lum_print(text, " for %s%s", actor->subject, actor->timed ? " with a timeout" : "");
}

/* What follows an actor's name: its wait, its locks, and the job beneath it. */
static void print_details(lum_text *text, const lum_actor *actor, bool longest)
{
    if (actor->subject)
        print_wait(text, actor, longest);
    if (actor->holds)
        lum_print(text, ", holding %s", actor->holds);
    if (actor->below && actor->below->function) {
        lum_print(text, ", within ");
        lum_print_actor(text, actor->below);
    }
}

static void print_thread(lum_text *text, const lum_thread_view *thread)
{
    lum_print(text, "  %s (%d)", thread->label, thread->id);
    if (thread->absence)
        lum_print(text, ", not answering: %s", thread->absence);
    if (thread->idle && !thread->own)
        lum_print(text, ", idle");
    const lum_actor *const actors[] = { thread->own, thread->guest };
    for (size_t i = 0; i < LUM_COUNT_OF(actors); i++) {
        if (actors[i] && actors[i]->function) {
            lum_print(text, ", running ");
            lum_print_actor(text, actors[i]);
        }
        if (actors[i])
            print_details(text, actors[i], false);
    }
    lum_print(text, "\n");
}

static void print_fibers(lum_text *text, const row *fibers)
{
    const lum_actor *actor = fibers->fiber->actor;
    if (fibers->count > 1)
        lum_print(text, "  %zu fibers: ", fibers->count);
    else
        lum_print(text, "  fiber %" PRIu32 ": ", fibers->fiber->number);
    lum_print_actor(text, actor);
    if (!actor->subject)
        lum_print(text, fibers->fiber->running ? ", on a thread that does not answer" : ", ready to go on");
    print_details(text, actor, fibers->count > 1);
    lum_print(text, "\n");
}

static void print_rows(lum_text *text, const group *members)
{
    size_t rest = members->total;
    LUM_LIST_FOR_EACH(link, &members->rows) {
        const row *entry = LUM_VIEW(row, link);
        if (entry->thread)
            print_thread(text, entry->thread);
        else
            print_fibers(text, entry);
        rest -= entry->count;
    }
    if (rest)
        lum_print(text, "  and %zu more with this stack\n", rest);
}

void lum_print_threads(lum_text *text, const lum_groups *groups)
{
    lum_print_heading(text, "threads");
    LUM_LIST_FOR_EACH(link, &groups->threads) {
        const group *members = LUM_VIEW(group, link);
        print_rows(text, members);
        lum_print_stack(text, members->key.stack, false);
        if (members->key.stack && members->key.own_stack)
            lum_print(text, "    and on its own stack:\n");
        lum_print_stack(text, members->key.own_stack, true);
    }
}

void lum_print_fibers(lum_text *text, const lum_groups *groups)
{
    size_t count = 0, rest = 0;
    if (!lum_list_empty(&groups->fibers))
        lum_print_heading(text, "parked fibers");
    LUM_LIST_FOR_EACH(link, &groups->fibers) {
        const group *members = LUM_VIEW(group, link);
        if (++count > MAX_GROUPS) {
            rest += members->total;
            continue;
        }
        print_rows(text, members);
        lum_print_stack(text, members->key.stack, true);
    }
    if (rest)
        lum_print(text, "  and %zu more fibers, with %zu other stacks\n", rest, count - MAX_GROUPS);
}

void lum_print_serials(lum_text *text, const lum_dump *dump)
{
    if (!lum_list_empty(&dump->serials))
        lum_print_heading(text, "serial queues");
    LUM_LIST_FOR_EACH(link, &dump->serials) {
        const lum_serial_view *serial = LUM_VIEW(lum_serial_view, link);
        lum_print(text, "  %s: %s%s%s%s; %" PRIu64 " submitted, %" PRIu64 " completed", serial->label,
                  serial->running ? "running" : "not running", serial->armed ? ", armed" : "",
                  serial->stopped ? ", stopped" : "", serial->no_park ? ", no-park" : "", serial->submitted,
                  serial->completed);
        lum_print(text, serial->command ? "; in flight: %s\n" : "\n", serial->command);
    }
}

void lum_print_objects(lum_text *text, const lum_dump *dump)
{
    lum_print_heading(text, "objects in these stacks");
    for (const lum_object *object = dump->objects; object < dump->objects + dump->object_count; object++) {
        if (!object->places)
            continue;
        lum_print(text, "  ");
        lum_print_escaped(text, object->path);
        lum_print(text, " at 0x%" PRIxPTR ", ", object->bias);
        lum_print_build_id(text, object);
        lum_print(text, object->replaced ? "; the file has changed since it was loaded\n" : "\n");
    }
}

void lum_print_log(lum_text *text)
{
    static char history[LUM_HISTORY_SIZE];
    const char *end = history + lum_log_history_read(history, sizeof history);
    const char *line = end;
    for (int count = 0; count < LOG_LINES && line > history; count++) {
        const char *newline = memrchr(history, '\n', (size_t)(line - 1 - history));
        line = newline ? newline + 1 : history;
    }
    if (line < end)
        lum_print_heading(text, "last lines of the log");
    for (const char *next; line < end; line = next) {
        next = (const char *)rawmemchr(line, '\n') + 1;
        lum_print(text, "  ");
        lum_text_add(text, line, (size_t)(next - line));
    }
}
