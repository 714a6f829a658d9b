/* Lets a higher layer drop lines as they are written, by a hash of their call site and arguments. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* It runs on the thread that logs, perhaps in a signal handler, and returns whether to keep the line. */
typedef bool lum_log_filter(void *data, uint64_t line);

/* There is one at a time; NULL removes it. A call that is under way may outlast that, so `data` must too. */
void lum_log_set_filter(lum_log_filter *filter, void *data);
