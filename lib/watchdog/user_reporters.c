/* Users' sections of a report. Each reporter runs on a helper thread, and writes to a buffer of its own. */
#include "watchdog/user_reporters.h"

#include "base/sized_struct.h"
#include "watchdog/helper_thread.h"
#include "watchdog/report_text.h"
#include "watchdog/safe_read.h"

#include <lumina/watchdog.h>

#include <stdarg.h>
#include <stdio.h>

#define CHANGING UINT64_MAX

enum {
    MAX_REPORTERS = 32,
    NAME_SIZE = 64,
    LINE_SIZE = 512,
    SECTION_SIZE = 16 * 1024
};

struct lum_report {
    _Atomic size_t length; /* the bytes before it are finished */
    atomic_bool cut;
    char bytes[SECTION_SIZE];
};

typedef struct slot {
    _Atomic uint64_t id; /* 0 while it is free; otherwise CHANGING, or a number that gives its index */
    char name[NAME_SIZE];
    lum_reporter_desc desc;
    lum_helper_thread helper;
    lum_report section;

    /* The watchdog's. */
    bool listed, called;
    char title[NAME_SIZE];
} slot;

static slot slots[MAX_REPORTERS];
static _Atomic uint64_t reporters_made;
static _Thread_local bool in_reporter;

static bool is_added(uint64_t id)
{
    return id != 0 && id != CHANGING;
}

lum_reporter lum_reporter_add(const lum_reporter_desc *desc)
{
    lum_reporter_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return (lum_reporter){ 0 };
    if (!own.name || !own.write) {
        lum_fail(LUM_ERROR_INVALID, "%s: the reporter has no %s", __func__, own.name ? ".write" : ".name");
        return (lum_reporter){ 0 };
    }
    for (size_t i = 0; i < MAX_REPORTERS; i++) {
        if (!atomic_compare_exchange_strong(&slots[i].id, &(uint64_t){ 0 }, CHANGING))
            continue;
        lum_text name = LUM_TEXT_IN(slots[i].name);
        lum_text_add_string(&name, own.name);
        lum_text_string(&name);
        slots[i].desc = own;
        const uint64_t id = ++reporters_made * MAX_REPORTERS + i;
        slots[i].id = id;
        return (lum_reporter){ id };
    }
    lum_fail(LUM_ERROR_LIMIT, "cannot add reporter \"%s\": the limit is %d", own.name, MAX_REPORTERS);
    return (lum_reporter){ 0 };
}

/* This changes the id and then looks at the helper; a helper is busy before it looks at the id. */
lum_status lum_reporter_remove(lum_reporter reporter)
{
    slot *entry = &slots[reporter.id % MAX_REPORTERS];
    if (in_reporter)
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s cannot be called from a reporter", __func__);
    if (!is_added(reporter.id) || !atomic_compare_exchange_strong(&entry->id, &reporter.id, CHANGING))
        return lum_fail(LUM_ERROR_INVALID, "%s: there is no such reporter", __func__);
    lum_helper_thread_await(&entry->helper, LUM_FOREVER);
    entry->id = 0;
    return LUM_OK;
}

uint64_t lum_reporters_added(void)
{
    return reporters_made;
}

void lum_reporters_remove_between(uint64_t before, uint64_t after)
{
    for (const slot *entry = slots; entry < slots + MAX_REPORTERS; entry++) {
        const uint64_t id = entry->id;
        if (id / MAX_REPORTERS > before && id / MAX_REPORTERS <= after)
            lum_reporter_remove((lum_reporter){ id });
    }
}

void lum_report_line(lum_report *report, const char *format, ...)
{
    if (!report || !format || report->cut)
        return;
    char line[LINE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    size_t length = lum_utf8_trim(line, strlen(line));
    length -= length > 0 && line[length - 1] == '\n';

    lum_text text = lum_text_in(report->bytes + report->length, sizeof report->bytes - report->length);
    lum_text_add_string(&text, "  ");
    lum_text_add_terminal(&text, line, length);
    lum_text_add_string(&text, "\n");
    if (text.cut)
        report->cut = true;
    else
        report->length += text.length;
}

static void call(void *data)
{
    slot *entry = data;
    in_reporter = true;
    if (is_added(entry->id))
        entry->desc.write(entry->desc.data, &entry->section);
}

void lum_reporters_begin(void)
{
    for (slot *entry = slots; entry < slots + MAX_REPORTERS; entry++) {
        entry->listed = is_added(entry->id);
        entry->called = entry->listed && !lum_helper_thread_is_busy(&entry->helper);
        if (entry->listed)
            lum_peek_string(entry->title, sizeof entry->title, entry->name);
        if (entry->called) {
            entry->section.length = 0;
            entry->section.cut = false;
            lum_helper_thread_start(&entry->helper, call, entry);
        }
    }
}

void lum_reporters_await(lum_time deadline)
{
    for (slot *entry = slots; entry < slots + MAX_REPORTERS; entry++)
        if (entry->called)
            lum_helper_thread_await(&entry->helper, deadline);
}

static const char *shortfall(const slot *entry, lum_helper_thread_state state)
{
    if (!entry->called)
        return "the reporter is still stuck in an earlier report";
    if (state != LUM_HELPER_IDLE)
        return state == LUM_HELPER_BUSY ? "the reporter did not finish in time" : "the reporter crashed";
    return entry->section.cut ? "the rest does not fit" : NULL;
}

void lum_reporters_print(lum_text *text)
{
    for (const slot *entry = slots; entry < slots + MAX_REPORTERS; entry++) {
        if (!entry->listed)
            continue;
        const char *note = shortfall(entry, entry->helper.state);
        lum_print_heading(text, entry->title);
        if (entry->called)
            lum_text_add(text, entry->section.bytes, entry->section.length);
        if (note)
            lum_print(text, "  (%s)\n", note);
    }
}
