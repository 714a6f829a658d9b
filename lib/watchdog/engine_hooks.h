/* Lets the engine add its place and its replay to reports, and set a deadline for its exit. */
#pragma once

#include "base/text.h"

#include <lumina/clock.h>

/* Its functions run on the watchdog's thread while the others may be held anywhere, so they must be async-signal-safe.
 */
typedef struct lum_report_context {
    /* Appends where the program is, for the first line of a report: `tick 30, stage update, system "steer"`. That is
     * escaped for it. */
    void (*locate)(lum_text *text, void *data);

    /* Returns false if there is nothing to replay, or it could not be written. */
    bool (*write_replay)(int descriptor, void *data);
    const char *before_replay, *after_replay; /* the command that runs it, but for the file's name */
    void *data;

    /* About how many bytes write_replay would write. */
    uint64_t (*replay_size)(void *data);
} lum_report_context;

/* It is copied, but not its strings. NULL clears it. Returns once no report uses the old one. Any thread. */
void lum_watchdog_set_report_context(const lum_report_context *report_context);

/* For the report. They do nothing without a report context. The second also appends the command, ready for a shell. */
void lum_watchdog_locate(lum_text *text);
bool lum_watchdog_write_replay(int descriptor, const char *path, lum_text *command);

/* 0 without a report context. */
uint64_t lum_watchdog_replay_size(void);

/* Appends the jobs that have begun, are not waiting for a frame or a tick, and are running code of the program or the
 * library that holds `code`. It blocks, and needs the watchdog. */
void lum_watchdog_name_jobs(const void *code, lum_text *names);

/* At `deadline` the watchdog is to write a report, and end the process by the signal `number`. Of several deadlines the
 * earliest holds, until LUM_FOREVER takes it back. Returns false if no watchdog is running yet. Safe in a signal
 * handler. */
bool lum_watchdog_set_exit_deadline(lum_time deadline, int number, const char *reason);
