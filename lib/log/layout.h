/* How a line looks. For the thread that drains the log; safe in a signal handler. */
#pragma once

#include "base/text.h"
#include "log/form.h"

typedef enum lum_layout {
    LUM_LAYOUT_TEXT,
    LUM_LAYOUT_COLOUR,
    LUM_LAYOUT_JSON,
    LUM_LAYOUT_COUNT
} lum_layout;

enum {
    LUM_LOG_MAX_LINE = LUM_JSON_GROWTH * LUM_LOG_MAX_MESSAGE + 1024
};

/* Adds the whole line, with its newline. */
void lum_layout_line(lum_text *text, const lum_log_line *line, lum_layout layout);
