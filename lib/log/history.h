/* The last lines of the log, kept for hang and crash reports whatever the sinks are. */
#pragma once

#include <stddef.h>

enum {
    LUM_HISTORY_LINES = 64,
    LUM_HISTORY_LINE_SIZE = 512, /* a longer line is cut */
    LUM_HISTORY_SIZE = LUM_HISTORY_LINES * LUM_HISTORY_LINE_SIZE
};

/* For the thread that drains the log. `line` ends with a newline. */
void lum_log_history_add(const char *line, size_t length);

/* Copies as many of the latest lines as fit, oldest first, escaped and each with its newline, and returns their length.
 * There is no terminator. Lines still queued are not among them, so flush first. Safe in a signal handler. */
size_t lum_log_history_read(char *buffer, size_t size);
