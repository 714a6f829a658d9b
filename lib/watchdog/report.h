/* Writing one report, on the watchdog's thread. */
#pragma once

#include "watchdog/archive.h"
#include "watchdog/crash.h"

/* The longest that a report takes, short of a disk that hangs. */
#define LUM_REPORT_LIMIT LUM_SECONDS(8)

/* A crash, a request, or else a hang. */
typedef struct lum_occasion {
    pid_t thread; /* that crashed, or that beat last */
    const lum_crash *crash;
    const char *reason; /* for a request */
    lum_time silence;
} lum_occasion;

/* Sets aside all that a report needs, since one may be wanted when nothing more is to be had. Close it even if this
 * fails. */
lum_status lum_report_open(const char *directory);
void lum_report_close(void);

/* Writes to stderr and to a new file, which it describes in `file` and closes. After a crash it leaves the other
 * threads frozen. */
void lum_report_write(const lum_occasion *occasion, lum_report_file *file);

/* For lum_watchdog_name_jobs. It writes no report. */
void lum_report_name_jobs(uintptr_t code, lum_text *names);
