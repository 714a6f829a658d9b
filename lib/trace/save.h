/* Writing out what the rings still hold. */
#pragma once

#include "log/stamp.h"

#include <lumina/status.h>

/* For hang and crash reports: writes the last `span` of the trace, with the zones still open, as a whole JSON file.
 * At `deadline` it stops waiting for a pipe, and ends the file, counting the events left out. Returns false if a write
 * failed, or another dump is under way. Safe in a signal handler, and takes about 8 KiB of stack. */
bool lum_trace_dump(int descriptor, lum_time span, lum_time deadline);

/* Saves what ended at `from` or later. `background` says that the caller may be the log's backend. */
lum_status lum_trace_save_from(const char *path, lum_stamp from, bool background);

/* Returns a descriptor, or -1 after lum_fail. */
int lum_trace_create_file(const char *path);

/* Closes the file, and fails if that does or if `error`, from an earlier write, is not 0. */
lum_status lum_trace_close_file(int descriptor, const char *path, int error);
