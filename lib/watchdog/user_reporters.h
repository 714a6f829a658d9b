/* Keeps the functions of lum_reporter_add, which add sections to a report. */
#pragma once

#include "base/text.h"

#include <lumina/clock.h>

/* Sets every reporter to work. */
void lum_reporters_begin(void);
void lum_reporters_await(lum_time deadline);

/* Adds a section for each, with what it has written so far. */
void lum_reporters_print(lum_text *text);

/* For any thread: a number that grows with each reporter, and the removal of those added between two of its readings.
 */
uint64_t lum_reporters_added(void);
void lum_reporters_remove_between(uint64_t before, uint64_t after);
