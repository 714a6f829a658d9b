/* The Chrome trace format: one JSON object for each event, with times in microseconds since the library was loaded. */
#include "trace/chrome_json.h"

#include <errno.h>
#include <unistd.h>

enum {
    FIBER_TRACKS = 10000000, /* above any thread id */
    MAX_EVENT_TEXT = 4096    /* all that one event adds, with room left for the last line */
};

static void add_track_name(lum_trace_json *json, const char *what, int64_t track, const char *name)
{
    lum_text *text = &json->text;
    lum_text_add_string(text, "{\"ph\":\"M\",\"name\":\"");
    lum_text_add_string(text, what);
    lum_text_add_string(text, "\",\"pid\":");
    lum_text_add_signed(text, json->process_id);
    lum_text_add_string(text, ",\"tid\":");
    lum_text_add_signed(text, track);
    lum_text_add_string(text, ",\"args\":{\"name\":\"");
    lum_text_add_json(text, name, strnlen(name, LUM_TRACE_MAX_NAME));
    lum_text_add_string(text, "\"}}");
}

void lum_trace_json_begin(lum_trace_json *json, int descriptor, bool own_file)
{
    memset(json, 0, offsetof(lum_trace_json, buffer));
    json->output = lum_output_to(descriptor);
    json->size_limit = UINT64_MAX;
    json->keep_whole = own_file && json->output.regular;
    json->scale = lum_stamp_measure();
    json->scale.stamp = lum_stamp_at_load();
    json->scale.time = 0;
    json->process_id = getpid();
    json->text = LUM_TEXT_IN(json->buffer);
    lum_text_add_string(&json->text, "{\"traceEvents\":[\n");
    add_track_name(json, "process_name", json->process_id, program_invocation_short_name);
}

static void add_last_line(lum_trace_json *json)
{
    lum_text_add_string(&json->text, "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"dropped_events\":");
    lum_text_add_unsigned(&json->text, json->dropped, 1);
    lum_text_add_string(&json->text, "}}\n");
}

static bool write_text(lum_trace_json *json)
{
    const size_t length = json->text.length;
    json->text.length = 0;
    return lum_output_write(&json->output, json->buffer, length) == length;
}

/* After a failed write: cuts the file back to what it held before, which has just proved to fit. */
static void restore_last_line(lum_trace_json *json)
{
    add_last_line(json);
    if (ftruncate(json->output.descriptor, (off_t)(json->size + json->text.length)) == 0)
        lseek(json->output.descriptor, (off_t)json->size, SEEK_SET);
    write_text(json);
}

static void write_events(lum_trace_json *json, bool last)
{
    const size_t length = json->text.length;
    if (json->error) {
        json->text.length = 0;
        return;
    }
    if (last || json->keep_whole)
        add_last_line(json);
    if (json->keep_whole)
        lseek(json->output.descriptor, (off_t)json->size, SEEK_SET);
    if (write_text(json)) {
        json->size += length;
        return;
    }
    json->error = json->output.error;
    if (json->keep_whole && json->size > 0)
        restore_last_line(json);
}

void lum_trace_json_write(lum_trace_json *json)
{
    if (json->text.length > 0)
        write_events(json, false);
}

int lum_trace_json_end(lum_trace_json *json)
{
    write_events(json, true);
    return json->error;
}

static int64_t thread_track(lum_trace_json *json, const lum_trace_event *event)
{
    if (json->named_threads[event->ring_index] != event->thread_id) {
        json->named_threads[event->ring_index] = event->thread_id;
        lum_text_add_string(&json->text, ",\n");
        add_track_name(json, "thread_name", event->thread_id, event->thread_name);
    }
    return event->thread_id;
}

static int64_t fiber_track(lum_trace_json *json, uint32_t number)
{
    const int64_t track = (int64_t)FIBER_TRACKS + number;
    if (number < LUM_JSON_NAMED_FIBERS) {
        const uint8_t bit = (uint8_t)(1u << number % 8);
        if (json->named_fibers[number / 8] & bit)
            return track;
        json->named_fibers[number / 8] |= bit;
    }
    char buffer[32];
    lum_text name = LUM_TEXT_IN(buffer);
    lum_text_add_string(&name, "fiber ");
    lum_text_add_unsigned(&name, number, 1);
    lum_text_add_string(&json->text, ",\n");
    add_track_name(json, "thread_name", track, lum_text_string(&name));
    return track;
}

static void add_microseconds(lum_text *text, lum_time time)
{
    const uint64_t magnitude = time < 0 ? -(uint64_t)time : (uint64_t)time;
    if (time < 0)
        lum_text_add_string(text, "-");
    lum_text_add_unsigned(text, magnitude / 1000, 1);
    lum_text_add_string(text, ".");
    lum_text_add_unsigned(text, magnitude % 1000, 3);
}

/* Leaves the object open. */
static void begin_object(lum_trace_json *json, const lum_trace_event *event, char phase, lum_stamp stamp)
{
    lum_text *text = &json->text;
    const bool on_fiber = event->kind == LUM_EVENT_FIBER_ZONE;
    const int64_t track = on_fiber ? fiber_track(json, event->number) : thread_track(json, event);
    lum_text_add_string(text, ",\n{\"ph\":\"");
    lum_text_add(text, &phase, 1);
    lum_text_add_string(text, "\",\"name\":\"");
    lum_text_add_json(text, event->name, event->name_length);
    lum_text_add_string(text, "\",\"cat\":\"");
    lum_text_add_string(text, phase == 'C' ? "counter" : lum_zone_category_name(event->category));
    lum_text_add_string(text, "\",\"pid\":");
    lum_text_add_signed(text, json->process_id);
    lum_text_add_string(text, ",\"tid\":");
    lum_text_add_signed(text, track);
    lum_text_add_string(text, ",\"ts\":");
    add_microseconds(text, lum_stamp_time(&json->scale, stamp));
}

static void end_with_number(lum_text *text, const char *key, uint64_t value)
{
    lum_text_add_string(text, ",\"args\":{\"");
    lum_text_add_string(text, key);
    lum_text_add_string(text, "\":");
    lum_text_add_unsigned(text, value, 1);
    lum_text_add_string(text, "}}");
}

static void add_slice(lum_trace_json *json, const lum_trace_event *event)
{
    lum_text *text = &json->text;
    begin_object(json, event, 'X', event->begin);
    /* Both ends are rounded, and not the length, so that what nested before rounding still does. */
    lum_text_add_string(text, ",\"dur\":");
    add_microseconds(text, lum_stamp_time(&json->scale, event->end) - lum_stamp_time(&json->scale, event->begin));
    if (event->open)
        end_with_number(text, "unfinished_on_thread", (uint64_t)event->thread_id);
    else if (event->kind == LUM_EVENT_PIECE)
        end_with_number(text, "fiber", event->number);
    else if (event->category == LUM_CATEGORY_FRAME)
        end_with_number(text, "frame", event->number);
    else
        lum_text_add_string(text, "}");
}

/* Each end of an arrow attaches to the slice around it. */
static void add_arrow_end(lum_trace_json *json, const lum_trace_event *event, char phase)
{
    begin_object(json, event, phase, event->begin + (event->end - event->begin) / 2);
    lum_text_add_string(&json->text, phase == 'f' ? ",\"bp\":\"e\",\"id\":" : ",\"id\":");
    lum_text_add_unsigned(&json->text, event->number, 1);
    lum_text_add_string(&json->text, "}");
}

/* 15 digits and a power of ten, since printf is not for a signal handler. `value` is finite, and not zero. */
static void add_scientific(lum_text *text, double value)
{
    long double magnitude = value < 0 ? -value : value;
    int exponent = 0;
    for (; magnitude >= 1e15L; exponent++)
        magnitude /= 10;
    for (; magnitude < 1e14L; exponent--)
        magnitude *= 10;
    int64_t digits = (int64_t)(magnitude + 0.5L);
    for (; digits % 10 == 0; exponent++)
        digits /= 10;
    lum_text_add_signed(text, value < 0 ? -digits : digits);
    lum_text_add_string(text, "e");
    lum_text_add_signed(text, exponent);
}

static void add_counter(lum_trace_json *json, const lum_trace_event *event)
{
    begin_object(json, event, 'C', event->begin);
    lum_text_add_string(&json->text, ",\"args\":{\"value\":");
    if (event->value > -1e18 && event->value < 1e18 && event->value == (double)(int64_t)event->value)
        lum_text_add_signed(&json->text, (int64_t)event->value);
    else
        add_scientific(&json->text, event->value);
    lum_text_add_string(&json->text, "}}");
}

void lum_trace_json_add(const lum_trace_event *event, void *data)
{
    lum_trace_json *json = data;
    if (json->text.capacity - json->text.length < MAX_EVENT_TEXT) {
        lum_trace_json_write(json);
        json->cut |= lum_clock_now() >= json->output.deadline;
    }
    json->cut |= json->size + json->text.length + MAX_EVENT_TEXT > json->size_limit;
    json->dropped += json->cut;
    if (json->error || json->cut)
        return;
    switch (event->kind) {
    case LUM_EVENT_ZONE:
    case LUM_EVENT_FIBER_ZONE:
    case LUM_EVENT_PIECE:
        add_slice(json, event);
        break;
    case LUM_EVENT_PARK:
        begin_object(json, event, 'i', event->begin);
        lum_text_add_string(&json->text, ",\"s\":\"t\"");
        end_with_number(&json->text, "fiber", event->number);
        break;
    case LUM_EVENT_WAKE:
        add_slice(json, event);
        add_arrow_end(json, event, 's');
        break;
    case LUM_EVENT_RESUME:
        add_arrow_end(json, event, 'f');
        break;
    case LUM_EVENT_COUNTER:
        add_counter(json, event);
        break;
    }
}
