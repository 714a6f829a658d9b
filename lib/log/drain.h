/* Drains the threads' rings into the sinks, one pass at a time. The backend sees to it that one thread at a time makes
 * one. */
#pragma once

#include <stddef.h>

/* Gives the sinks, in time order, every line finished before the call. Returns how many there were. */
size_t lum_log_drain(void);
