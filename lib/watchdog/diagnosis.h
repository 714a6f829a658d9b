/* The opening of a report: what happened, and the few lines of code that are to blame. */
#pragma once

#include "base/text.h"
#include "watchdog/crash.h"
#include "watchdog/deadlock_search.h"

enum {
    LUM_MAX_CYCLES = 2,
    LUM_MAX_CAUSES = 3
};

/* Why a report is written: a crash, a request, or else a hang. */
typedef struct lum_report_trigger {
    pid_t thread; /* that crashed, or that beat last */
    const lum_crash *crash;
    const char *reason; /* for a request */
    lum_time silence;
} lum_report_trigger;

typedef struct lum_diagnosis {
    const lum_report_trigger *trigger;
    const lum_dump *dump;
    const char *location;          /* from the locator, or "" */
    const lum_thread_view *thread; /* the trigger's, or NULL if it has ended */
    bool overflow;
    size_t cycle_count, cause_count;
    lum_chain cycles[LUM_MAX_CYCLES], causes[LUM_MAX_CAUSES];
} lum_diagnosis;

/* Call while the threads are still frozen. */
void lum_diagnosis_make(lum_diagnosis *diagnosis, lum_dump *dump, const lum_report_trigger *trigger);

void lum_diagnosis_print(lum_text *text, const lum_diagnosis *diagnosis);
