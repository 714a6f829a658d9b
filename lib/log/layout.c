/* Lays a line out as text or as JSON. */
#include "log/layout.h"

#include "log/category_levels.h"

#include <unistd.h>

static void add_time(lum_text *text, lum_time time)
{
    static _Thread_local char known_text[sizeof "1970-01-01T00:00:00."];
    static _Thread_local uint64_t known_second = UINT64_MAX;
    const uint64_t microseconds = (uint64_t)time / 1000;
    if (microseconds / 1000000 != known_second) {
        lum_text fresh = LUM_TEXT_IN(known_text);
        lum_text_add_date(&fresh, microseconds / 1000000);
        known_second = microseconds / 1000000;
    }
    lum_text_add(text, known_text, sizeof known_text - 1);
    lum_text_add_unsigned(text, microseconds % 1000000, 6);
    lum_text_add_string(text, "Z");
}

static void add_text(lum_text *text, const lum_log_line *line, bool colour)
{
    static const char *const colours[LUM_LEVEL_COUNT] = { "\033[0;36m", "\033[0;32m", "\033[0;1;33m", "\033[0;1;31m" };
    if (colour)
        lum_text_add_string(text, "\033[2m");
    add_time(text, line->time);
    lum_text_add_string(text, " ");
    if (colour)
        lum_text_add_string(text, colours[line->level]);
    lum_text_add_string(text, lum_log_level_name(line->level));
    if (colour)
        lum_text_add_string(text, "\033[0m");
    lum_text_add_string(text, " ");
    lum_text_add_terminal(text, line->category, strlen(line->category));
    lum_text_add_string(text, ": ");
    lum_text_add_terminal(text, line->message, line->message_length);
    lum_text_add_string(text, "\n");
}

static void add_json(lum_text *text, const lum_log_line *line)
{
    lum_text_add_string(text, "{\"time\":\"");
    add_time(text, line->time);
    lum_text_add_string(text, "\",\"level\":\"");
    lum_text_add_string(text, lum_log_level_name(line->level));
    lum_text_add_string(text, "\",\"category\":\"");
    lum_text_add_json(text, line->category, strlen(line->category));
    lum_text_add_string(text, "\",\"thread\":\"");
    lum_text_add_json(text, line->thread_name, strlen(line->thread_name));
    lum_text_add_string(text, "\",\"thread_id\":");
    lum_text_add_signed(text, line->thread_id);
    lum_text_add_string(text, ",\"message\":\"");
    lum_text_add_json(text, line->message, line->message_length);
    lum_text_add_string(text, "\"}\n");
}

lum_log_line lum_log_own_line(lum_text *message, lum_time time, const char *thread_name)
{
    return (lum_log_line){ .size = sizeof(lum_log_line),
                           .time = time,
                           .level = LUM_LOG_LEVEL_WARNING,
                           .thread_id = gettid(),
                           .thread_name = thread_name,
                           .category = "log",
                           .message = lum_text_string(message),
                           .message_length = message->length };
}

void lum_layout_line(lum_text *text, const lum_log_line *line, lum_layout layout)
{
    if (layout == LUM_LAYOUT_JSON)
        add_json(text, line);
    else
        add_text(text, line, layout == LUM_LAYOUT_COLOUR);
}
