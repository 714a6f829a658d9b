/* The render queue: a serial queue, and the commands by which the main thread drives the renderer on it. */
#pragma once

#include "base/status.h"
#include "render/renderer.h"

#include <lumina/sync.h>
#include <lumina/watchdog.h>

typedef struct lum_render_queue {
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

    /* The render queue's. */
    lum_renderer *renderer; /* or NULL */
    bool has_timer;
    _Atomic lum_time patience;
    _Atomic uint64_t drawn, finished; /* the numbers of packets; a finished one's screenshots have been delivered */
    _Atomic(const char *) awaited;
    lum_error failure;
    atomic_bool has_failed;
    lum_spinlock statistics_lock;
    lum_render_statistics statistics;
} lum_render_queue;

/* All are for the main thread. This leaves what it has made for lum_render_queue_free, even if it fails. */
lum_status lum_render_queue_init(lum_render_queue *render_queue, lum_scheduler *scheduler);
void lum_render_queue_free(lum_render_queue *render_queue);

/* Waits for the commands of the frame before, and then submits the packet, if there is one, which it leaves empty. It
 * gives the renderer's failure, if there has been one. May park. */
lum_status lum_render_queue_end_frame(lum_render_queue *render_queue, lum_packet *packet);

/* Waits until the last packet has been drawn, or with `finished` has gone all the way. May park. */
lum_status lum_render_queue_await(lum_render_queue *render_queue, bool finished, lum_time timeout);

/* After it the renderer is the caller's. May park. */
void lum_render_queue_stop_painting(lum_render_queue *render_queue);

/* Returns NULL after lum_fail. */
lum_render_queue *lum_engine_render_queue(const lum_engine *engine, const char *function);
