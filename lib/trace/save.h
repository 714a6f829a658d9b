/* Writing out what the rings still hold. */
#pragma once

#include "log/timestamp.h"

#include <lumina/status.h>

/* For hang and crash reports: writes the last `span` of the trace, with the zones still open, as a whole JSON file.
 * At `deadline` it stops waiting for a pipe, and ends the file, counting the events left out. Returns false if a write
 * failed, or another dump is under way. Safe in a signal handler, and takes about 8 KiB of stack. */
bool lum_trace_dump(int descriptor, lum_time span, lum_time deadline);

/* The same, and it also ends the file before that outgrows `size_limit`. */
bool lum_trace_dump_up_to(int descriptor, lum_time span, lum_time deadline, uint64_t size_limit);

/* Saves what ended at `from` or later, as far as `size_limit`. The file appears at `path`, which is in `directory`,
 * only once it is finished. The caller may be the log's backend. */
lum_status lum_trace_save_from(const char *directory, const char *path, lum_stamp from, uint64_t size_limit);

/* Returns a descriptor, or -1 after lum_fail. */
int lum_trace_create_file(const char *path);

/* Closes the file, and fails if that does or if `error`, from an earlier write, is not 0. */
lum_status lum_trace_close_file(int descriptor, const char *path, int error);
