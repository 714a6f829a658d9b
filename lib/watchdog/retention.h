/* Which reports stay in their directory, and how many bytes a new one may take. Nothing here allocates or locks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LUM_REPORT_SUFFIX ".txt"
#define LUM_TRACE_SUFFIX ".trace.json"
#define LUM_REPLAY_SUFFIX ".replay"
#define LUM_REQUESTED_KIND "requested" /* any other report is of a failure */

enum {
    LUM_REPORTS_KEPT = 20,
    LUM_REPORT_NAME_SIZE = 80
};

/* What a new report may write beside its text. */
typedef struct lum_allowance {
    bool replay;
    uint64_t trace_size;
    bool begins_series; /* no failure has been reported lately */
} lum_allowance;

/* Removes old reports, with their traces and replays, and abandoned temporary files, but no other file. */
lum_allowance lum_retention_make_room(const char *directory, uint64_t replay_size);

/* Keeps this report, whatever follows it, until its series ends. Returns false where there are no links. */
bool lum_retention_mark_first(const char *directory, const char *name);

/* The name or path of a report's trace or replay. */
void lum_report_name_companion(char *path, size_t size, const char *report, const char *suffix);
