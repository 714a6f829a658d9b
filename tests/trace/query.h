/* Asking jq about a trace file. */
#pragma once

#include "log/capture.h"

/* Returns the compact output of a jq filter, which may use `events`, `slices`, `named(NAME)` for the slices of that
 * name, `track` for the name of an event's track, and `around` for the names of the slices that hold its start there,
 * outermost first. */
const char *query(const char *path, const char *filter);

/* Any two slices on one track are apart, or one holds the other. */
bool slices_nest(const char *path);

/* Saves all that the rings hold as trace.json in a scratch directory, and checks that it nests. */
void save_trace(void);

void add_zones(const char *name, int count);

/* Returns once the clock has moved on by `span`. */
void spend(lum_time span);
