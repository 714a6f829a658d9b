/* The sinks, as the thread that drains the log sees them. */
#pragma once

#include "base/text.h"

#include <lumina/log.h>

/* Fills in the line's text, and gives the line to the history and to each sink. */
void lum_sinks_deliver(lum_log_line *line);

/* Delivers a warning of the log's own, which no level turns off. */
void lum_sinks_warn(lum_text *message, lum_time time);

/* Writes the batches, reports files that have failed or recovered, and closes the sinks that were removed. */
void lum_sinks_finish_pass(lum_time time);

/* Takes the sinks from the thread that was draining, which stops for good when it next touches them. From then on the
 * calls above are safe in a signal handler: they skip callbacks, and wait no longer than `deadline`. */
void lum_sinks_take_over(bool from_other_thread, lum_time deadline);

/* For any thread: a number that grows with each sink, and the removal of those added between two of its readings. */
uint64_t lum_sinks_added(void);
void lum_sinks_remove_between(uint64_t before, uint64_t after);
