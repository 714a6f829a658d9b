/* Buffers log lines for a pipe, a socket or a terminal, whose reader may be slow. */
#pragma once

#include "log/layout.h"

#include <lumina/clock.h>

#define LUM_SPOOL_THREAD_NAME "lumina-spool"

enum {
    LUM_SPOOL_SIZE = 1 << 20
};

typedef struct lum_spool lum_spool;

/* These are for the log's backend. */

/* Returns NULL if there is no memory, thread or descriptor for one. */
lum_spool *lum_spool_open(int descriptor, lum_layout layout);

/* Returns at once. What is queued still goes out, while the reader takes any. The caller may close its descriptor. */
void lum_spool_close(lum_spool *spool);

/* Takes whole lines, of at most half the spool's size. Returns false if it has dropped older ones to make room. */
bool lum_spool_add(lum_spool *spool, const char *lines, size_t length);

bool lum_spool_is_empty(const lum_spool *spool);

/* Why the last write failed, or 0. Adds to `*refused` the lines that failed writes have cost since the last call. */
int lum_spool_error(lum_spool *spool, uint64_t *refused);

/* These are for any thread, and safe in a signal handler. */

/* Waits until the lines added so far are written, but not for a slow reader. */
void lum_spools_flush(lum_time deadline);

/* For a process about to end. A reader that has not caught up in half the time skips to the last lines. */
void lum_spools_finish(lum_time deadline);
