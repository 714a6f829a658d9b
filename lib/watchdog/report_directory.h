/* The directory of reports. But for opening it, nothing here allocates or locks. */
#pragma once

#include "base/text.h"
#include "watchdog/retention.h"

#include <lumina/clock.h>
#include <lumina/status.h>

#include <limits.h>

typedef struct lum_report_file {
    int descriptor; /* or -1 */
    int error;      /* why it is not whole, or 0 */
    lum_allowance allowance;
    char time[sizeof "1970-01-01T00:00:00.000Z"];
    char path[PATH_MAX];
} lum_report_file;

/* A directory that is given is created and checked at once. The default is left alone until there is a report. */
lum_status lum_report_directory_open(const char *given);

/* Prunes the directory, and creates a report's file. `kind` is part of its name. */
void lum_report_file_create(lum_report_file *file, const char *kind);

/* Replaces what the file holds. */
void lum_report_file_write(lum_report_file *file, const lum_text *text);

/* Once the file has a text: spares it from pruning, if it is the first of a series of failures. */
void lum_report_file_mark_if_first(const lum_report_file *file, const char *kind);

/* Saves the end of the trace beside the file, and returns its path, or NULL. */
const char *lum_report_file_save_trace(const lum_report_file *file, lum_time deadline);

/* Saves the black box beside the file, and returns the command that replays it, or NULL. */
const char *lum_report_file_save_replay(const lum_report_file *file);
