/* Adds and removes sinks, and delivers lines to them. They are kept in a table. Any thread may fill a free place in it,
 * but only the draining thread empties one, so neither needs a lock, and a stuck sink holds none. */
#include "log/sink.h"

#include "base/clock.h"
#include "base/futex.h"
#include "base/sized_struct.h"
#include "log/backend.h"
#include "log/file_sink.h"
#include "log/history.h"
#include "log/layout.h"
#include "log/ring.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_SINKS = 16,
    MAX_KEEP = 1000
};

_Static_assert((size_t)LUM_LOG_MAX_LINE <= (size_t)LUM_LOG_BATCH_SIZE, "a batch holds any line");

/* Any other value in `ids` is that of an open sink: a serial number times MAX_SINKS, plus its place. */
enum {
    VACANT,
    OPENING,
    REMOVED,
    DEFAULT_ID = MAX_SINKS
};

typedef struct sink {
    lum_log_level level;
    void (*callback)(void *data, const lum_log_line *line);
    void *data;
    lum_log_file file; /* of which a callback uses only the layout */
} sink;

static sink sinks[MAX_SINKS];
static _Atomic uint64_t ids[MAX_SINKS] = { DEFAULT_ID };
static _Atomic uint64_t last_serial = DEFAULT_ID / MAX_SINKS;
static atomic_size_t places_used = 1;
static bool default_sink_ready;

static _Atomic int32_t taken_over_by; /* a thread id */
static _Atomic uint32_t drainer_stopped;

static lum_layout choose_layout(lum_log_format format, int descriptor)
{
    if (format == LUM_LOG_FORMAT_JSON)
        return LUM_LAYOUT_JSON;
    if (!isatty(descriptor))
        return LUM_LAYOUT_TEXT;
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    const bool plain = (no_colour && *no_colour) || (terminal && strcmp(terminal, "dumb") == 0);
    return plain ? LUM_LAYOUT_TEXT : LUM_LAYOUT_COLOUR;
}

/* Left until the first line, by when the program has settled its stderr and its environment. */
static void prepare_default_sink(void)
{
    lum_log_file_attach(&sinks[0].file, STDERR_FILENO);
    sinks[0].file.layout = choose_layout(LUM_LOG_FORMAT_TEXT, STDERR_FILENO);
    default_sink_ready = true;
}

static void stop_if_taken_over(void)
{
    if (LUM_LIKELY(!taken_over_by) || taken_over_by == gettid())
        return;
    drainer_stopped = 1;
    lum_futex_wake(&drainer_stopped);
    for (;;)
        pause();
}

/* Whether the sink is open, and either takes callbacks or does not. A file that was being written to when the sinks
 * were taken over is stuck. */
static bool is_usable(size_t place, bool callback)
{
    if (ids[place] < DEFAULT_ID || (sinks[place].callback != NULL) != callback)
        return false;
    return !taken_over_by || (!callback && !sinks[place].file.writing);
}

/* `texts` holds the layouts made of this line so far. */
static lum_text *laid_out(lum_text texts[LUM_LAYOUT_COUNT], const lum_log_line *line, lum_layout layout)
{
    static char buffers[LUM_LAYOUT_COUNT][LUM_LOG_MAX_LINE];
    if (!texts[layout].bytes) {
        texts[layout] = LUM_TEXT_IN(buffers[layout]);
        lum_layout_line(&texts[layout], line, layout);
    }
    return &texts[layout];
}

void lum_sinks_deliver(lum_log_line *line)
{
    if (LUM_UNLIKELY(!default_sink_ready) && ids[0] == DEFAULT_ID)
        prepare_default_sink();
    lum_text texts[LUM_LAYOUT_COUNT];
    for (size_t i = 0; i < LUM_LAYOUT_COUNT; i++)
        texts[i].bytes = NULL;
    lum_text *text = laid_out(texts, line, LUM_LAYOUT_TEXT);
    lum_log_history_add(text->bytes, text->length);

    /* Files first, so that they have the line on which a callback crashes. */
    const size_t count = places_used;
    for (size_t i = 0; i < count; i++) {
        if (!is_usable(i, false) || line->level < sinks[i].level)
            continue;
        text = laid_out(texts, line, sinks[i].file.layout);
        lum_log_file_add(&sinks[i].file, text->bytes, text->length);
    }
    for (size_t i = 0; i < count; i++) {
        if (!is_usable(i, true) || line->level < sinks[i].level)
            continue;
        text = laid_out(texts, line, sinks[i].file.layout);
        line->text = lum_text_string(text);
        line->text_length = text->length;
        lum_backend_note_progress();
        sinks[i].callback(sinks[i].data, line);
    }
    stop_if_taken_over();
}

void lum_sinks_warn(lum_text *message, lum_time time)
{
    lum_log_line line = lum_log_own_line(message, time, LUM_BACKEND_NAME);
    lum_sinks_deliver(&line);
}

static void write_batches(void)
{
    for (size_t i = 0; i < places_used; i++) {
        if (is_usable(i, false))
            lum_log_file_write(&sinks[i].file);
        stop_if_taken_over();
    }
}

void lum_sinks_finish_pass(lum_time time)
{
    static char buffer[LUM_LOG_MAX_MESSAGE];
    write_batches();
    for (size_t i = 0; i < places_used; i++) {
        lum_text news = LUM_TEXT_IN(buffer);
        if (is_usable(i, false) && lum_log_file_status_change(&sinks[i].file, &news))
            lum_sinks_warn(&news, time);
        if (ids[i] == REMOVED && !taken_over_by) {
            lum_log_file_write(&sinks[i].file);
            lum_log_file_close(&sinks[i].file);
            ids[i] = VACANT;
        }
    }
    write_batches();
}

void lum_sinks_take_over(bool from_other_thread, lum_time deadline)
{
    taken_over_by = gettid();
    /* A drainer that is only slow stops within a line. */
    const lum_time now = lum_clock_now();
    while (from_other_thread && !drainer_stopped && lum_futex_wait(&drainer_stopped, 0, now + (deadline - now) / 4))
        continue;
    if (!default_sink_ready && ids[0] == DEFAULT_ID)
        prepare_default_sink();
    for (size_t i = 0; i < places_used; i++) {
        if (!from_other_thread)
            sinks[i].file.writing = false;
        if (is_usable(i, false))
            sinks[i].file.output.deadline = deadline;
    }
}

static lum_status check_desc(const lum_log_sink_desc *desc)
{
    if ((desc->path != NULL) + (desc->callback != NULL) + (desc->descriptor != 0) > 1)
        return lum_fail(LUM_ERROR_INVALID, "a log sink takes only one of .path, .descriptor and .callback");
    if ((unsigned)desc->format > LUM_LOG_FORMAT_JSON)
        return lum_fail(LUM_ERROR_INVALID, "a log sink's .format is %d, which is no format", (int)desc->format);
    if ((unsigned)desc->level > LUM_LOG_LEVEL_ERROR)
        return lum_fail(LUM_ERROR_INVALID, "a log sink's .level is %d, which is no level", (int)desc->level);
    if (desc->rotate_size && !desc->path)
        return lum_fail(LUM_ERROR_INVALID, "a log sink with a .rotate_size needs a .path");
    if (desc->rotate_keep > MAX_KEEP)
        return lum_fail(LUM_ERROR_LIMIT, "a log sink's .rotate_keep is %u; the most is %d", desc->rotate_keep,
                        MAX_KEEP);
    return LUM_OK;
}

/* Returns MAX_SINKS if there is none. */
static size_t take_place(void)
{
    size_t place = 0;
    while (place < MAX_SINKS && !atomic_compare_exchange_strong(&ids[place], &(uint64_t){ VACANT }, OPENING))
        place++;
    for (size_t used = places_used; place < MAX_SINKS && used <= place;)
        atomic_compare_exchange_weak(&places_used, &used, place + 1);
    return place;
}

lum_log_sink lum_log_sink_add(const lum_log_sink_desc *given)
{
    lum_log_sink_desc desc;
    if (LUM_DESCRIPTOR_READ(&desc, given) != LUM_OK || check_desc(&desc) != LUM_OK)
        return (lum_log_sink){ 0 };
    const size_t place = take_place();
    if (place == MAX_SINKS) {
        lum_fail(LUM_ERROR_LIMIT, "the log has %d sinks already, which is the most", MAX_SINKS);
        return (lum_log_sink){ 0 };
    }
    sink *added = &sinks[place];
    memset(added, 0, offsetof(sink, file.batch));
    if (!desc.callback && lum_log_file_open(&added->file, &desc) != LUM_OK) {
        ids[place] = VACANT;
        return (lum_log_sink){ 0 };
    }
    added->level = desc.level;
    added->file.layout = choose_layout(desc.format, desc.callback ? -1 : added->file.output.descriptor);
    added->callback = desc.callback;
    added->data = desc.data;

    lum_backend_await_pass();
    const uint64_t id = ++last_serial * MAX_SINKS + place;
    ids[place] = id;
    return (lum_log_sink){ id };
}

lum_status lum_log_sink_remove(lum_log_sink handle)
{
    if (lum_log_flush() == LUM_ERROR_WRONG_PLACE)
        return lum_fail(LUM_ERROR_WRONG_PLACE, "lum_log_sink_remove cannot be called from a sink");
    uint64_t id = handle.id;
    if (id < DEFAULT_ID || !atomic_compare_exchange_strong(&ids[id % MAX_SINKS], &id, REMOVED))
        return lum_fail(LUM_ERROR_INVALID, "lum_log_sink_remove: the sink was never added, or is removed already");
    return lum_log_flush();
}

uint64_t lum_sinks_added(void)
{
    return last_serial;
}

void lum_sinks_remove_between(uint64_t before, uint64_t after)
{
    for (size_t place = 0; place < MAX_SINKS; place++) {
        const uint64_t id = ids[place];
        if (id / MAX_SINKS > before && id / MAX_SINKS <= after)
            lum_log_sink_remove((lum_log_sink){ id });
    }
}

lum_log_sink lum_log_default_sink(void)
{
    return (lum_log_sink){ DEFAULT_ID };
}

uint64_t lum_log_dropped(void)
{
    return lum_log_overflowed + lum_log_refused;
}

/* The batches are the parent's to write. */
static void empty_batches_in_child(void)
{
    for (size_t i = 0; i < places_used; i++) {
        sinks[i].file.batch_length = 0;
        sinks[i].file.writing = false;
        sinks[i].file.spool = NULL;
    }
    default_sink_ready = false;
}

__attribute__((constructor(101))) static void guard_against_fork(void)
{
    pthread_atfork(NULL, NULL, empty_batches_in_child);
}
