/* The body of a report. */
#pragma once

#include "base/text.h"
#include "watchdog/process_dump.h"

/* Those with the same stack, each group in a list. */
typedef struct lum_groups {
    lum_list threads, fibers;
} lum_groups;

/* The thread `first` leads. Once a dump. */
void lum_groups_make(lum_groups *groups, lum_dump *dump, const lum_thread_view *first);

void lum_print_threads(lum_text *text, const lum_groups *groups);
void lum_print_fibers(lum_text *text, const lum_groups *groups);
void lum_print_serials(lum_text *text, const lum_dump *dump);
void lum_print_objects(lum_text *text, const lum_dump *dump);
void lum_print_log(lum_text *text);
