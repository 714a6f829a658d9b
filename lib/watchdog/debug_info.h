/* Functions, files and lines from debug information. libdw allocates, so it runs on a helper thread, on a copy of what
 * it needs. For the watchdog's thread. */
#pragma once

#include "watchdog/process_dump.h"

/* One function at a place. Its strings are safe to print, and last until lum_lines_end. */
typedef struct lum_source_line {
    const char *function;                 /* or NULL */
    const char *file;                     /* or NULL */
    int line;                             /* or 0 */
    const struct lum_source_line *caller; /* the function that it was inlined into, or NULL */
} lum_source_line;

void lum_lines_begin(const lum_dump *dump);

/* Returns false if some places have not been looked up. Gives up at `start_deadline` if no thread could be started by
 * then, as when malloc is locked. */
bool lum_lines_await(lum_time start_deadline, lum_time deadline);

/* The innermost function, or NULL if none is known yet. */
const lum_source_line *lum_lines_find(const lum_place *place);

void lum_lines_end(void);
