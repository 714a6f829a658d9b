/* The profile: for each name, a histogram of its zones' lengths, and a table made of those. */
#include "trace/profile.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/status.h"
#include "base/text.h"
#include "log/backend.h"
#include "log/format_parser.h"
#include "log/safe_write.h"
#include "trace/background_task.h"
#include "trace/ring_reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define FILE_WAIT "wait for file "

enum {
    CATEGORIES = LUM_CATEGORY_WAIT + 1,
    MAX_NAMES = 2048, /* in a group */
    INDEX_SIZE = 1 << 16,
    STEP_BITS = 4, /* each power of two is cut into 16 buckets, so a bucket's middle is within about 3 % */
    STEPS = 1 << STEP_BITS,
    BUCKETS = 45 * STEPS,
    MAX_NAME_COLUMNS = 48
};

/* Lengths are in stamps. */
typedef struct row {
    lum_zone_category category;
    size_t name_length;
    char name[LUM_TRACE_MAX_NAME];
    uint64_t calls, total, best, worst;
    uint64_t buckets[BUCKETS];
} row;

/* Each has its own limit, so that thousands of files take no row from a system, a zone or a mutex. */
typedef struct group {
    size_t name_count;
    row *others; /* for the names past the limit, or NULL */
} group;

/* Mapped, so that the index costs memory only where it is used. The rows are on the heap. */
typedef struct profile {
    lum_trace_task task;
    lum_trace_cursor cursor;
    group groups[CATEGORIES][2]; /* the second is for the names of files */
    row *index[INDEX_SIZE];
    size_t row_count;
    row *rows[CATEGORIES * 2 * (MAX_NAMES + 1)];
} profile;

_Static_assert(INDEX_SIZE >= 2 * CATEGORIES * 2 * MAX_NAMES, "the index is never more than half full");

static size_t bucket_of(uint64_t length)
{
    if (length < STEPS)
        return length;
    const size_t shift = (size_t)(63 - STEP_BITS - __builtin_clzll(length));
    return LUM_MIN(shift * STEPS + (length >> shift), BUCKETS - 1);
}

static uint64_t middle_of(size_t bucket)
{
    if (bucket < STEPS)
        return bucket;
    const size_t shift = bucket / STEPS - 1;
    return ((uint64_t)(STEPS + bucket % STEPS) << shift) + (UINT64_C(1) << shift) / 2;
}

static uint64_t percentile(const row *of, uint64_t percent)
{
    const uint64_t rank = (of->calls * percent + 99) / 100;
    size_t bucket = 0;
    for (uint64_t seen = of->buckets[0]; seen < rank; seen += of->buckets[bucket])
        bucket++;
    return rank == of->calls ? of->worst : LUM_MAX(of->best, LUM_MIN(middle_of(bucket), of->worst));
}

static row *add_row(profile *self, lum_zone_category category, const char *name, size_t length)
{
    row *added = calloc(1, sizeof *added);
    if (!added)
        return NULL;
    self->rows[self->row_count++] = added;
    added->category = category;
    added->name_length = length;
    added->best = UINT64_MAX;
    memcpy(added->name, name, length);
    return added;
}

/* A file may lend its name to anything: an event is named after its asset, and a game's zone after what it loads. */
static bool names_a_file(const lum_trace_event *event)
{
    const size_t length = event->name_length;
    return event->category == LUM_CATEGORY_IO || memchr(event->name, '/', length) || memchr(event->name, '.', length) ||
           (length >= strlen(FILE_WAIT) && memcmp(event->name, FILE_WAIT, strlen(FILE_WAIT)) == 0);
}

/* Returns NULL if there is no memory for it. */
static row *find_row(profile *self, const lum_trace_event *event)
{
    size_t place = lum_hash_step(lum_hash_bytes(event->name, event->name_length), event->category) % INDEX_SIZE;
    for (row *found; (found = self->index[place]); place = (place + 1) % INDEX_SIZE)
        if (found->category == event->category && found->name_length == event->name_length &&
            memcmp(found->name, event->name, event->name_length) == 0)
            return found;
    const bool is_file = names_a_file(event);
    group *own = &self->groups[event->category][is_file];
    if (own->name_count < MAX_NAMES) {
        own->name_count++;
        return self->index[place] = add_row(self, event->category, event->name, event->name_length);
    }
    const char *name = is_file ? "(other files)" : "(other names)";
    if (!own->others)
        own->others = add_row(self, event->category, name, strlen(name));
    return own->others;
}

static void count_event(const lum_trace_event *event, void *self)
{
    if (event->kind != LUM_EVENT_ZONE && event->kind != LUM_EVENT_FIBER_ZONE)
        return;
    row *counted = find_row(self, event);
    if (!counted) {
        ((profile *)self)->cursor.dropped++;
        return;
    }
    const uint64_t length = event->end - event->begin;
    counted->calls++;
    counted->total += length;
    counted->best = LUM_MIN(counted->best, length);
    counted->worst = LUM_MAX(counted->worst, length);
    counted->buckets[bucket_of(length)]++;
}

static lum_time run_profile(lum_trace_task *task)
{
    lum_trace_read_new(&((profile *)task)->cursor, count_event, task);
    return lum_deadline_after(LUM_TRACE_PERIOD);
}

static void destroy_profile(lum_trace_task *task)
{
    profile *self = (profile *)task;
    for (size_t i = 0; i < self->row_count; i++)
        free(self->rows[i]);
    munmap(self, sizeof *self);
}

static lum_trace_task *create_profile(const void *unused)
{
    (void)unused;
    profile *self = lum_map_pages(sizeof *self, "the profile");
    if (!self)
        return NULL;
    self->task = (lum_trace_task){ run_profile, destroy_profile };
    lum_trace_cursor_start(&self->cursor);
    return &self->task;
}

lum_status lum_trace_profile_start(void)
{
    return lum_trace_task_start(LUM_TASK_PROFILE, create_profile, NULL);
}

/* Returns how many columns it took, at one a character. */
static size_t add_name(lum_text *line, const row *of)
{
    size_t columns = 0, i = line->length;
    lum_text_add_terminal(line, of->name, of->name_length);
    for (; i < line->length; i++)
        columns += !lum_utf8_continues(line->bytes[i]);
    return columns;
}

static void add_time(lum_text *line, double nanoseconds)
{
    static const char *const units[] = { "ns", "us", "ms", "s " };
    size_t unit = 0;
    for (; unit < LUM_COUNT_OF(units) - 1 && nanoseconds >= 1000; unit++)
        nanoseconds /= 1000;
    lum_print_in_c_locale(line, " %8.*f %s", unit ? 2 : 0, nanoseconds, units[unit]);
}

static void visit_row(const row *of, size_t name_columns, double scale, lum_profile_visitor *visit, void *data)
{
    char buffer[LUM_TERMINAL_GROWTH * LUM_TRACE_MAX_NAME + 256];
    lum_text line = LUM_TEXT_IN(buffer);
    const char *kind = lum_zone_category_name(of->category);
    for (size_t columns = add_name(&line, of); columns < name_columns; columns++)
        lum_text_add_string(&line, " ");
    lum_print_in_c_locale(&line, "  %-6s %10" PRIu64, kind, of->calls);
    const uint64_t lengths[] = { of->total, percentile(of, 50), percentile(of, 99), of->worst };
    double times[LUM_COUNT_OF(lengths)];
    for (size_t i = 0; i < LUM_COUNT_OF(lengths); i++)
        add_time(&line, times[i] = (double)lengths[i] * scale);
    visit(&(lum_profile_row){ lum_text_string(&line), of->name, of->name_length, kind, of->calls, times[0], times[1],
                              times[2], times[3] },
          data);
}

static int by_falling_total(const void *first, const void *second)
{
    const row *a = *(row *const *)first, *b = *(row *const *)second;
    return (a->total < b->total) - (a->total > b->total);
}

static void visit_table(profile *self, lum_profile_visitor *visit, void *data)
{
    char buffer[LUM_TERMINAL_GROWTH * LUM_TRACE_MAX_NAME + 256];
    lum_text line = LUM_TEXT_IN(buffer);
    row **sorted = self->rows;
    size_t name_columns = strlen("name");
    for (size_t i = 0; i < self->row_count; i++, line.length = 0) {
        const size_t columns = add_name(&line, sorted[i]);
        name_columns = LUM_MAX(name_columns, LUM_MIN(columns, MAX_NAME_COLUMNS));
    }
    qsort(sorted, self->row_count, sizeof *sorted, by_falling_total);

    lum_print_in_c_locale(&line, "%-*s  %-6s %10s %11s %11s %11s %11s", (int)name_columns, "name", "kind", "calls",
                          "total", "median", "p99", "worst");
    visit(&(lum_profile_row){ .line = lum_text_string(&line) }, data);
    const double scale = lum_stamp_measure().nanoseconds_per_stamp;
    for (size_t i = 0; i < self->row_count; i++)
        visit_row(sorted[i], name_columns, scale, visit, data);
    snprintf(buffer, sizeof buffer, "dropped %" PRIu64 " events that came faster than they could be counted",
             self->cursor.dropped);
    if (self->cursor.dropped)
        visit(&(lum_profile_row){ .line = buffer }, data);
}

static void print_row(const lum_profile_row *printed, void *data)
{
    lum_output *output = data;
    if (!output->error && lum_output_write(output, printed->line, strlen(printed->line)) == strlen(printed->line))
        lum_output_write(output, "\n", 1);
}

lum_status lum_trace_profile_stop(int descriptor)
{
    lum_trace_task *task = lum_trace_task_stop(LUM_TASK_PROFILE);
    if (!task)
        return lum_error_status();
    run_profile(task);
    /* The log may share the descriptor. */
    lum_log_flush_until(LUM_FOREVER);
    lum_output output = lum_output_to(descriptor);
    visit_table((profile *)task, print_row, &output);
    destroy_profile(task);
    if (output.error)
        return lum_fail(LUM_ERROR_SYSTEM, "cannot print the profile: %s", lum_output_error_text(output.error));
    return LUM_OK;
}

lum_status lum_profile_recent(lum_time span, lum_profile_visitor *visit, void *data)
{
    lum_trace_task *task = create_profile(NULL);
    if (!task)
        return lum_error_status();
    const lum_stamp_scale scale = lum_stamp_measure();
    lum_trace_read_kept(lum_stamp_before(&scale, scale.stamp, span), scale.stamp, count_event, task);
    visit_table((profile *)task, visit, data);
    destroy_profile(task);
    return LUM_OK;
}
