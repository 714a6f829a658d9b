/* Formats a log line as text or as JSON. Safe in a signal handler. */
#pragma once

#include "base/text.h"
#include "log/format_parser.h"

typedef enum lum_layout {
    LUM_LAYOUT_TEXT,
    LUM_LAYOUT_COLOUR,
    LUM_LAYOUT_JSON,
    LUM_LAYOUT_COUNT
} lum_layout;

enum {
    LUM_LOG_MAX_LINE = LUM_JSON_GROWTH * LUM_LOG_MAX_MESSAGE + 1024
};

/* A warning of the log's own, from the calling thread. It points into `message`. */
lum_log_line lum_log_own_line(lum_text *message, lum_time time, const char *thread_name);

/* Adds the whole line, with its newline. */
void lum_layout_line(lum_text *text, const lum_log_line *line, lum_layout layout);
