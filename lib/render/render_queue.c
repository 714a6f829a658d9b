/* Submits frames and the game's commands to the render queue.
 *
 * When the renderer finds something not ready, a job sleeps for a moment and submits another try. So no worker ever
 * waits for the GPU or the display, and the commands that come after go ahead. */
#include "render/render_queue.h"

#include "job/scheduler.h"

#include "asset/decode.h"
#include "base/clock.h"
#include "base/sized_struct.h"
#include "subsystem/engine_state.h"

#include <lumina/log.h>

#include <inttypes.h>

enum {
    FLUSHES_TO_WARN = 8 /* frames in a row */
};

static const lum_time least_patience = LUM_MICROSECONDS(500), most_patience = LUM_MILLISECONDS(20);

typedef struct frame_command {
    lum_render_queue *drain;
    lum_packet packet;
} frame_command;

static lum_status try_again(void *data);

static lum_status submit_try(lum_render_queue *drain, lum_job_function *run)
{
    return lum_serial_submit(drain->queue, LUM_COMMAND(.name = "finish frame", .run = run, .data = drain));
}

static lum_status run_timer(void *data)
{
    lum_render_queue *drain = data;
    atomic_fetch_add(&drain->scheduler->daemon_jobs, 1);
    lum_sleep(atomic_load(&drain->patience));
    atomic_fetch_sub(&drain->scheduler->daemon_jobs, 1);
    return submit_try(drain, try_again);
}

/* It waits a little longer each time, so that a hidden window costs next to nothing. */
static void arm_timer(lum_render_queue *drain)
{
    if (drain->has_timer || atomic_load(&drain->is_closing))
        return;
    const lum_time longer = atomic_load(&drain->patience) * 17 / 16;
    atomic_store(&drain->patience, LUM_MAX(LUM_MIN(longer, most_patience), least_patience));
    drain->has_timer =
        lum_job_submit(drain->scheduler, LUM_JOB(.run = run_timer, .data = drain, .counter = &drain->timer,
                                                 .priority = LUM_PRIORITY_HIGH)) == LUM_OK;
}

static void note_failure(lum_render_queue *drain, lum_status status)
{
    lum_error_keep(&drain->failure, status);
    atomic_store(&drain->has_failed, true);
}

static lum_status attempt(void *data)
{
    lum_render_queue *drain = data;
    lum_renderer *renderer = drain->renderer;
    if (atomic_load(&drain->has_failed) || atomic_load(&drain->is_closing))
        return LUM_OK;
    const uint64_t frames = renderer->statistics.frames;
    const lum_status status = lum_renderer_try(renderer);
    if (renderer->statistics.frames != frames)
        atomic_store(&drain->patience, 0);
    if (status == LUM_ERROR_TIMEOUT)
        arm_timer(drain);
    else if (status != LUM_OK)
        note_failure(drain, status);

    lum_spinlock_lock(&drain->statistics_lock);
    drain->statistics = renderer->statistics;
    lum_spinlock_unlock(&drain->statistics_lock);
    atomic_store(&drain->awaited, status == LUM_ERROR_TIMEOUT ? renderer->awaited : NULL);
    if (status == LUM_OK)
        atomic_store(&drain->finished, renderer->latest.number);
    if (renderer->is_drawn)
        atomic_store(&drain->drawn, renderer->latest.number);
    if (renderer->is_drawn || status != LUM_ERROR_TIMEOUT)
        lum_event_set(drain->progress);
    return LUM_OK;
}

static lum_status try_again(void *data)
{
    ((lum_render_queue *)data)->has_timer = false;
    return attempt(data);
}

static lum_status draw_frame(void *data)
{
    frame_command *command = data;
    lum_render_queue *drain = command->drain;
    const lum_status status = lum_renderer_take(drain->renderer, &command->packet);
    if (status != LUM_OK && !atomic_load(&drain->has_failed))
        note_failure(drain, status);
    return attempt(drain);
}

static void write_report(void *data, lum_report *report)
{
    const lum_render_queue *drain = data;
    const char *awaited = atomic_load(&drain->awaited);
    const uint64_t sent = atomic_load(&drain->sent);
    if (sent)
        lum_report_line(report,
                        "%" PRIu64 " frames have been sent to %s, and the last that was drawn is number %" PRIu64, sent,
                        drain->device, atomic_load(&drain->drawn));
    else
        lum_report_line(report, "no frame has been sent to be drawn");
    if (awaited)
        lum_report_line(report, "it is waiting for %s, on a timer", awaited);
}

lum_status lum_render_queue_init(lum_render_queue *drain, lum_scheduler *scheduler)
{
    drain->scheduler = scheduler;
    drain->queue = lum_serial_create(scheduler, LUM_SERIAL(.name = "render queue", .stack_size = LUM_DECODE_STACK_SIZE,
                                                           .priority = LUM_PRIORITY_HIGH,
                                                           .flags = LUM_SERIAL_NO_PARK | LUM_JOB_LONG));
    if (!drain->queue || !(drain->progress = lum_event_create("a frame has been drawn")))
        return lum_error_status();
    drain->last_frame = lum_serial_fence(drain->queue);
    drain->reporter = lum_reporter_add(LUM_REPORTER(.name = "render queue", .write = write_report, .data = drain));
    return drain->reporter.id ? LUM_OK : lum_error_status();
}

void lum_render_queue_free(lum_render_queue *drain)
{
    if (drain->reporter.id)
        lum_reporter_remove(drain->reporter);
    lum_serial_destroy(drain->queue);
    lum_event_destroy(drain->progress);
}

static lum_status failure_of(const lum_render_queue *drain)
{
    return atomic_load(&drain->has_failed) ? lum_error_raise(&drain->failure) : LUM_OK;
}

lum_status lum_render_queue_end_frame(lum_render_queue *drain, lum_packet *packet)
{
    lum_status status = lum_serial_wait(drain->queue, drain->last_frame);
    if (status == LUM_OK && packet) {
        packet->number = atomic_fetch_add(&drain->sent, 1) + 1;
        status = lum_serial_submit(drain->queue, LUM_COMMAND(.name = "draw frame", .run = draw_frame,
                                                             .data = &(frame_command){ drain, *packet },
                                                             .data_size = sizeof(frame_command)));
        if (status == LUM_OK)
            *packet = (lum_packet){ 0 };
    }
    drain->last_frame = lum_serial_fence(drain->queue);
    atomic_fetch_add(&drain->frame, 1);
    return status == LUM_OK ? failure_of(drain) : status;
}

/* The render queue's job and its timer may both be stranded behind busy workers, so a patient caller makes tries of its
 * own.
 */
lum_status lum_render_queue_await(lum_render_queue *drain, bool finished, lum_time timeout)
{
    const lum_time deadline = lum_deadline_after(timeout);
    for (;;) {
        lum_event_reset(drain->progress);
        if (atomic_load(&drain->has_failed) ||
            atomic_load(finished ? &drain->finished : &drain->drawn) == atomic_load(&drain->sent))
            return failure_of(drain);
        if (lum_event_wait_for(drain->progress, LUM_MAX(LUM_MIN(deadline - lum_clock_now(), 2 * most_patience), 0)) ==
                LUM_OK &&
            lum_clock_now() < deadline)
            continue;
        if (lum_clock_now() >= deadline)
            return lum_fail_plain(LUM_ERROR_TIMEOUT, "the frame has not been drawn");
        if (timeout == LUM_FOREVER &&
            (submit_try(drain, attempt) != LUM_OK || lum_serial_flush(drain->queue) != LUM_OK))
            return lum_error_status();
    }
}

void lum_render_queue_stop_painting(lum_render_queue *drain)
{
    atomic_store(&drain->is_closing, true);
    lum_serial_flush(drain->queue);
    lum_counter_wait(&drain->timer);
    lum_serial_flush(drain->queue);
}

static lum_status apply_submit(lum_engine *engine, const lum_effect *effect)
{
    const lum_command_desc command = lum_effect_command(effect);
    return lum_serial_submit(lum_engine_render_queue(engine, __func__)->queue, &command);
}

lum_status lum_render_submit(lum_engine *engine, const lum_command_desc *desc)
{
    return lum_engine_render_queue(engine, __func__) ? lum_effect_emit_command(engine, apply_submit, desc)
                                                     : lum_error_status();
}

lum_fence lum_render_fence(lum_engine *engine)
{
    const lum_render_queue *drain = lum_engine_render_queue(engine, __func__);
    return drain ? lum_serial_fence(drain->queue) : (lum_fence){ 0 };
}

lum_status lum_render_wait(lum_engine *engine, lum_fence fence)
{
    const lum_render_queue *drain = lum_engine_render_queue(engine, __func__);
    return drain ? lum_serial_wait(drain->queue, fence) : lum_error_status();
}

/* The streak stops growing once it has been warned of. */
static void count_flush(lum_render_queue *drain)
{
    const uint64_t frame = atomic_load(&drain->frame) + 1, before = atomic_exchange(&drain->flushed_frame, frame);
    if (before == frame || atomic_load(&drain->flush_streak) >= FLUSHES_TO_WARN)
        return;
    if (before + 1 != frame)
        atomic_store(&drain->flush_streak, 0);
    if (atomic_fetch_add(&drain->flush_streak, 1) + 1 == FLUSHES_TO_WARN)
        LUM_LOG_WARNING("render",
                        "lum_render_flush is called in every frame, so drawing cannot overlap the game; take a "
                        "fence, and wait for it a frame later");
}

lum_status lum_render_flush(lum_engine *engine)
{
    lum_render_queue *drain = lum_engine_render_queue(engine, __func__);
    if (!drain)
        return lum_error_status();
    count_flush(drain);
    return lum_serial_flush(drain->queue);
}

bool lum_in_render_drain(const lum_engine *engine)
{
    const lum_render_queue *drain = lum_engine_render_queue(engine, __func__);
    return drain && lum_in_serial(drain->queue);
}
