/* Writing one report, on the watchdog's thread. */
#pragma once

#include "watchdog/diagnosis.h"
#include "watchdog/report_directory.h"

/* Sets aside all that a report needs, since one may be wanted when nothing more is to be had. Close it even if this
 * fails. */
lum_status lum_report_open(const char *directory);
void lum_report_close(void);

/* Writes to stderr and to a new file, which it describes in `file` and closes. After a crash it leaves the other
 * threads frozen. */
void lum_report_write(const lum_report_trigger *trigger, lum_report_file *file);

/* For lum_watchdog_name_jobs. It writes no report. */
void lum_report_name_jobs(uintptr_t code, lum_text *names);
