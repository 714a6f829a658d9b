/* The render drain: a serial queue, and the commands by which the main thread drives the painter on it. */
#pragma once

#include "base/status.h"
#include "render/painter.h"

#include <lumina/sync.h>
#include <lumina/watchdog.h>

typedef struct lum_drain {
    lum_scheduler *scheduler;
    lum_serial *queue;
    lum_event *progress;
    lum_reporter reporter;
    lum_counter timer;
    atomic_bool is_closing;

    /* The main thread's, but for reports. */
    lum_fence last_frame;
    _Atomic uint64_t frame, sent;
    _Atomic uint64_t flushed_frame, flush_streak;
    char device[256];

    /* The drain's. */
    lum_painter *painter; /* or NULL */
    bool has_timer;
    _Atomic lum_time patience;
    _Atomic uint64_t drawn, finished; /* the numbers of packets; a finished one has been presented, or read back */
    _Atomic(const char *) awaited;
    lum_error failure;
    atomic_bool has_failed;
    lum_spinlock statistics_lock;
    lum_render_statistics statistics;
} lum_drain;

/* All are for the main thread. This leaves what it has made for lum_drain_free, even if it fails. */
lum_status lum_drain_init(lum_drain *drain, lum_scheduler *scheduler);
void lum_drain_free(lum_drain *drain);

/* Waits for the commands of the frame before, and then submits the packet, if there is one, which it leaves empty. It
 * gives the painter's failure, if there has been one. May park. */
lum_status lum_drain_end_frame(lum_drain *drain, lum_packet *packet);

/* Waits until the last packet has been drawn, or with `finished` has gone all the way. May park. */
lum_status lum_drain_await(lum_drain *drain, bool finished, lum_time timeout);

/* After it the painter is the caller's. May park. */
void lum_drain_stop_painting(lum_drain *drain);

/* Returns NULL after lum_fail. */
lum_drain *lum_engine_drain(const lum_engine *engine, const char *function);
