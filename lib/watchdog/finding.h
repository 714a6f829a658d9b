/* The opening of a report: what happened, and the few lines of code that are to blame. */
#pragma once

#include "base/text.h"
#include "watchdog/report.h"
#include "watchdog/waits.h"

enum {
    LUM_MAX_CYCLES = 2,
    LUM_MAX_CAUSES = 3
};

typedef struct lum_finding {
    const lum_occasion *occasion;
    const lum_dump *dump;
    const char *location;          /* from the locator, or "" */
    const lum_thread_view *thread; /* the occasion's, or NULL if it has ended */
    bool overflow;
    size_t cycle_count, cause_count;
    lum_chain cycles[LUM_MAX_CYCLES], causes[LUM_MAX_CAUSES];
} lum_finding;

/* Call while the threads are still frozen. */
void lum_finding_make(lum_finding *finding, lum_dump *dump, const lum_occasion *occasion);

void lum_finding_print(lum_text *text, const lum_finding *finding);
