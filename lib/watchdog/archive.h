/* The directory of reports. But for opening it, nothing here allocates or locks. */
#pragma once

#include "base/text.h"

#include <lumina/clock.h>
#include <lumina/status.h>

#include <limits.h>

enum {
    LUM_REPORTS_KEPT = 20
};

typedef struct lum_report_file {
    int descriptor; /* or -1 */
    int error;      /* why it is not whole, or 0 */
    char time[sizeof "1970-01-01T00:00:00.000Z"];
    char path[PATH_MAX];
} lum_report_file;

/* A directory that is given is created and checked at once. The default is left alone until there is a report. */
lum_status lum_archive_open(const char *given);

/* Creates a report's file. `kind` is part of its name. */
void lum_archive_create(lum_report_file *file, const char *kind);

/* Replaces what the file holds. */
void lum_archive_write(lum_report_file *file, const lum_text *text);

/* Saves the end of the trace beside the file, and returns its path, or NULL. */
const char *lum_archive_save_trace(const lum_report_file *file, lum_time deadline);

/* Saves the black box beside the file, and returns the command that replays it, or NULL. */
const char *lum_archive_save_replay(const lum_report_file *file);

/* Removes all but the latest LUM_REPORTS_KEPT reports, and no file that is not a report or belongs to one. */
void lum_archive_prune(const lum_report_file *newest);
