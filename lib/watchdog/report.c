/* Writes a hang or crash report, step by step.
 *
 * The watchdog's own thread takes no lock and allocates nothing, so nothing that a stuck thread holds can stop it. That
 * is enough for the stacks, the waits and the symbols, which go to the file at once. Files and lines, and the users'
 * sections, run on helper threads. What they have found by the deadline goes into the final text, which replaces the
 * first. */
#include "watchdog/report.h"

#include "base/clock.h"
#include "base/memory.h"
#include "log/backend.h"
#include "log/safe_write.h"
#include "log/spool.h"
#include "watchdog/debug_info.h"
#include "watchdog/diagnosis.h"
#include "watchdog/helper_thread.h"
#include "watchdog/loaded_objects.h"
#include "watchdog/report_sections.h"
#include "watchdog/report_text.h"
#include "watchdog/safe_read.h"
#include "watchdog/user_reporters.h"
#include "watchdog/wait_graph.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* From the start of the report. */
#define ANSWERS_DUE LUM_SECONDS(1)
#define DUMP_DUE (LUM_FREEZE_LIMIT - LUM_MILLISECONDS(500))
#define SYMBOLS_DUE LUM_SECONDS(4)
#define HELPERS_DUE LUM_SECONDS(5)

/* For the log, the reporters, and the start of a helper thread. */
#define STEP_LIMIT LUM_SECONDS(1)

enum {
    TEXT_SIZE = 4 << 20,
    ENDING_SIZE = 128 << 10,
    SPARE_DESCRIPTORS = 4
};

typedef enum edition {
    EDITION_FIRST, /* before the helper threads */
    EDITION_FINAL,
    EDITION_TERMINAL /* where the top will have scrolled away, and so is said again */
} edition;

typedef struct temp_file {
    lum_time start;
    const char *kind;
    lum_report_file *file;
    lum_diagnosis diagnosis;
    lum_groups groups;
    const char *trace_path, *replay_command; /* or NULL */
    bool has_lines;
} temp_file;

static lum_dump *dump;
static char *text_buffer;

/* Closed for the length of a report, which a leak of descriptors may have caused. */
static int spares[SPARE_DESCRIPTORS];
static size_t spare_count;

static void take_spares(void)
{
    while (spare_count < SPARE_DESCRIPTORS && (spares[spare_count] = open("/", O_PATH | O_CLOEXEC)) >= 0)
        spare_count++;
}

static void release_spares(void)
{
    while (spare_count)
        close(spares[--spare_count]);
}

lum_status lum_report_open(const char *directory)
{
    if (lum_report_directory_open(directory) != LUM_OK || lum_freeze_prepare() != LUM_OK || lum_peek_open() != LUM_OK ||
        lum_unwind_open() != LUM_OK || !(dump = lum_dump_create()) ||
        !(text_buffer = lum_map_pages(TEXT_SIZE, "the watchdog's reports")))
        return lum_error_status();
    take_spares();
    return LUM_OK;
}

void lum_report_close(void)
{
    release_spares();
    lum_lines_end();
    if (text_buffer)
        munmap(text_buffer, TEXT_SIZE);
    text_buffer = NULL;
    lum_dump_destroy(dump);
    dump = NULL;
    lum_unwind_close();
    lum_peek_close();
}

static bool serves_report(const char *thread_name)
{
    return strcmp(thread_name, LUM_BACKEND_NAME) == 0 || strcmp(thread_name, LUM_SPOOL_THREAD_NAME) == 0 ||
           strcmp(thread_name, LUM_HELPER_THREAD_NAME) == 0;
}

/* After a crash only the threads that the report needs go on. The rest would work on with damaged state. */
static void take_dump(temp_file *report, const lum_report_trigger *trigger)
{
    const lum_crash *crash = trigger->crash;
    const lum_time deadline = report->start + DUMP_DUE;
    const size_t count =
        lum_freeze(crash ? crash->thread : 0, crash ? crash->answer : (lum_answer){ 0 }, report->start + ANSWERS_DUE);
    lum_peek_forget();
    lum_objects_list(dump, deadline);
    lum_unwind_begin(dump);
    for (size_t i = 0; i < count && lum_dump_may_grow(dump, deadline); i++) {
        lum_frozen_thread frozen;
        if (!lum_freeze_thread_at(i, &frozen))
            continue;
        lum_wait_graph_add_thread(dump, &frozen, LUM_MIN(deadline, lum_deadline_after(LUM_MILLISECONDS(500))));
        if (serves_report(frozen.name))
            lum_thaw_one(i);
    }
    lum_wait_graph_add_schedulers(dump, deadline);
    lum_diagnosis_make(&report->diagnosis, dump, trigger);
    if (!crash)
        lum_thaw_all();
}

static void print_title(lum_text *text, const temp_file *report)
{
    lum_print(text, "==== %s report: ", report->kind);
    lum_print_escaped(text, program_invocation_short_name);
    lum_print(text, ", process %d, Lumina %s, %s ====\n", getpid(), lum_version(), report->file->time);
}

static void print_ending(lum_text *text, const temp_file *report)
{
    const lum_report_file *file = report->file;
    lum_print(text, "\n==== end of the report ====\n%s", file->error ? "not saved" : "saved");
    if (file->path[0]) {
        lum_print(text, " as ");
        lum_print_escaped(text, file->path);
    }
    if (file->error)
        lum_print(text, ": %s",
                  file->path[0] ? lum_output_error_text(file->error) : "neither XDG_STATE_HOME nor HOME is set");
    if (report->trace_path) {
        lum_print(text, "\ntrace in ");
        lum_print_escaped(text, report->trace_path);
    }
    if (report->replay_command)
        lum_print(text, "\nreplay with: %s", report->replay_command);
    else if (!file->error && !file->allowance.replay)
        lum_print(text, "\nno replay is saved, to leave room on the disk for saves");
    lum_print(text, "\n");
}

static lum_text compose(const temp_file *report, edition which)
{
    lum_text text = lum_text_in(text_buffer, TEXT_SIZE - ENDING_SIZE);
    print_title(&text, report);
    lum_diagnosis_print(&text, &report->diagnosis);
    if (dump->incomplete)
        lum_print(&text, "note: there was no time or no room to list every thread and fiber\n");
    if (!report->has_lines)
        lum_print(&text, "note: some lines could not be looked up; addr2line -i -e OBJECT OFFSET gives them\n");
    lum_print_threads(&text, &report->groups);
    lum_print_fibers(&text, &report->groups);
    lum_print_serials(&text, dump);
    if (which != EDITION_FIRST)
        lum_reporters_print(&text);
    lum_print_log(&text);
    lum_print_objects(&text, dump);

    const bool cut = text.cut;
    text = (lum_text){ .bytes = text_buffer, .capacity = TEXT_SIZE - 1, .length = text.length };
    if (cut)
        lum_print(&text, "\n(the rest does not fit)\n");
    if (which == EDITION_TERMINAL) {
        lum_print_heading(&text, "in short");
        lum_diagnosis_print(&text, &report->diagnosis);
    }
    print_ending(&text, report);
    return text;
}

static void save(const temp_file *report, edition which)
{
    const lum_text text = compose(report, which);
    lum_report_file_write(report->file, &text);
}

/* A reader that is too slow for all of it still gets the ending, which says where the rest is. */
static void show(const temp_file *report)
{
    lum_text text = compose(report, isatty(STDERR_FILENO) ? EDITION_TERMINAL : EDITION_FINAL);
    lum_output output = lum_output_to(STDERR_FILENO);
    output.deadline = report->start + LUM_REPORT_LIMIT - STEP_LIMIT;
    if (lum_output_write(&output, text.bytes, text.length) == text.length)
        return;
    text = lum_text_in(text_buffer, TEXT_SIZE);
    lum_print(&text, "\n(the rest is left out, because stderr is read too slowly)\n");
    print_ending(&text, report);
    output.deadline += STEP_LIMIT;
    output.error = 0;
    lum_output_write(&output, text.bytes, text.length);
}

/* After a crash a frozen thread may hold a lock that the helper threads need, until it goes on by itself. */
static void run_helpers(temp_file *report, const lum_report_trigger *trigger)
{
    const lum_time deadline = report->start + HELPERS_DUE;
    const lum_time soon = LUM_MIN(lum_deadline_after(STEP_LIMIT), deadline);
    lum_lines_begin(dump);
    lum_reporters_begin();
    if (trigger->crash)
        lum_log_crash_flush(soon);
    else
        lum_log_flush_until(soon);
    report->trace_path = lum_report_file_save_trace(report->file, deadline);
    report->has_lines = lum_lines_await(trigger->crash ? deadline : soon, deadline);
    lum_reporters_await(soon);
}

void lum_report_write(const lum_report_trigger *trigger, lum_report_file *file)
{
    temp_file report = { .start = lum_clock_now(), .file = file };
    report.kind = trigger->crash ? "crash" : trigger->reason ? LUM_REQUESTED_KIND : "hang";
    release_spares();
    take_dump(&report, trigger);
    lum_groups_make(&report.groups, dump, report.diagnosis.thread);
    lum_objects_name_places(dump, report.start + SYMBOLS_DUE);
    lum_report_file_create(file, report.kind);
    save(&report, EDITION_FIRST);
    lum_report_file_mark_if_first(file, report.kind);

    report.replay_command = lum_report_file_save_replay(file);
    run_helpers(&report, trigger);
    save(&report, EDITION_FINAL);
    show(&report);

    if (file->descriptor >= 0)
        close(file->descriptor);
    lum_lines_end();
    lum_dump_clear(dump);
    madvise(text_buffer, TEXT_SIZE, MADV_DONTNEED);
    take_spares();
}

static bool runs_code_of(const lum_actor *actor, const lum_object *object)
{
    for (size_t i = actor->first_frame; actor->stack && i < actor->end_frame; i++)
        if (actor->stack->frames[i]->object == object)
            return true;
    return actor->function->object == object;
}

void lum_report_name_jobs(uintptr_t code, lum_text *names)
{
    temp_file report = { .start = lum_clock_now() };
    take_dump(&report, &(lum_report_trigger){ .reason = "" });
    lum_objects_name_places(dump, report.start + SYMBOLS_DUE);
    const lum_object *object = lum_dump_object(dump, code);
    LUM_LIST_FOR_EACH(link, &dump->actors) {
        const lum_actor *actor = LUM_VIEW(lum_actor, link);
        if (actor->function && !actor->waits_for_engine && runs_code_of(actor, object)) {
            lum_text_add_string(names, names->length ? ", " : "");
            lum_print_actor(names, actor);
        }
    }
    lum_dump_clear(dump);
}
