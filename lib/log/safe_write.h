/* Writing to a descriptor that may be full, closed or never read. Safe in a signal handler. */
#pragma once

#include <lumina/clock.h>

#include <stdatomic.h>

/* How long a reader may take nothing before its pipe counts as stalled. */
#define LUM_OUTPUT_PATIENCE LUM_MILLISECONDS(500)

/* Changes whenever the log's backend gets something done. One that stands still is stuck. */
extern _Atomic uint64_t lum_backend_progress;

/* No atomic increment: any change will do. */
static inline void lum_backend_note_progress(void)
{
    const uint64_t progress = atomic_load_explicit(&lum_backend_progress, memory_order_relaxed);
    /* Pairs with the loads in await_pass, whose caller may take over the pass where it got stuck. */
    atomic_store_explicit(&lum_backend_progress, progress + 1, memory_order_release);
}

/* Lines that a sink's file or reader did not get. */
extern _Atomic uint64_t lum_log_refused;

/* Adds the lines that end in `bytes` to lum_log_refused, and returns their number. */
uint64_t lum_log_count_lost(const char *bytes, size_t length);

typedef struct lum_output {
    int descriptor;
    bool regular;      /* a file on a disk, which no reader holds up */
    bool background;   /* writes count as the backend's progress */
    int error;         /* why the last write fell short, or 0. After EAGAIN, a stall, the next does not wait */
    lum_time deadline; /* for all waiting */
} lum_output;

lum_output lum_output_to(int descriptor);

/* Returns how many bytes were written. Raises neither SIGPIPE nor SIGXFSZ. */
size_t lum_output_write(lum_output *output, const char *bytes, size_t length);

/* Whether it is a pipe, a socket or a terminal whose other end has been closed. */
bool lum_output_reader_has_left(int descriptor);

/* An error number in words, whatever the locale. */
const char *lum_output_error_text(int error);
