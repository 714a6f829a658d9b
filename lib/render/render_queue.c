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

static const char queue_name[] = "render queue";
static const lum_time least_patience = LUM_MICROSECONDS(500), most_patience = LUM_MILLISECONDS(20);

typedef struct frame_command {
    lum_render_queue *render_queue;
    lum_packet packet;
} frame_command;

static lum_status try_again(void *data);

static lum_status submit_try(lum_render_queue *render_queue, lum_job_function *run)
{
    return lum_serial_submit(render_queue->queue,
                             LUM_COMMAND(.name = "finish frame", .run = run, .data = render_queue));
}

static lum_status run_timer(void *data)
{
    lum_render_queue *render_queue = data;
    atomic_fetch_add(&render_queue->scheduler->daemon_jobs, 1);
    lum_sleep(atomic_load(&render_queue->patience));
    atomic_fetch_sub(&render_queue->scheduler->daemon_jobs, 1);
    return submit_try(render_queue, try_again);
}

/* It waits a little longer each time, so that a hidden window costs next to nothing. */
static void arm_timer(lum_render_queue *render_queue)
{
    if (render_queue->has_timer || atomic_load(&render_queue->is_closing))
        return;
    const lum_time longer = atomic_load(&render_queue->patience) * 17 / 16;
    atomic_store(&render_queue->patience, LUM_MAX(LUM_MIN(longer, most_patience), least_patience));
    render_queue->has_timer = lum_job_submit(render_queue->scheduler, LUM_JOB(.run = run_timer, .data = render_queue,
                                                                              .counter = &render_queue->timer,
                                                                              .priority = LUM_PRIORITY_HIGH)) == LUM_OK;
}

static void note_failure(lum_render_queue *render_queue, lum_status status)
{
    lum_error_keep(&render_queue->failure, status);
    atomic_store(&render_queue->has_failed, true);
}

static lum_status attempt(void *data)
{
    lum_render_queue *render_queue = data;
    lum_renderer *renderer = render_queue->renderer;
    if (atomic_load(&render_queue->has_failed) || atomic_load(&render_queue->is_closing))
        return LUM_OK;
    const uint64_t frames = renderer->statistics.frames;

    /* The guard is for the game's commands. The renderer waits only for its own parallel loops. */
    lum_no_park_end();
    const lum_status status = lum_renderer_try(renderer);
    lum_no_park_begin(queue_name);
    if (renderer->statistics.frames != frames)
        atomic_store(&render_queue->patience, 0);
    if (status == LUM_ERROR_TIMEOUT)
        arm_timer(render_queue);
    else if (status != LUM_OK)
        note_failure(render_queue, status);

    lum_spinlock_lock(&render_queue->statistics_lock);
    render_queue->statistics = renderer->statistics;
    lum_spinlock_unlock(&render_queue->statistics_lock);
    atomic_store(&render_queue->awaited, status == LUM_ERROR_TIMEOUT ? renderer->awaited : NULL);
    if (status == LUM_OK)
        atomic_store(&render_queue->finished, renderer->latest.number);
    if (renderer->is_drawn)
        atomic_store(&render_queue->drawn, renderer->latest.number);
    if (renderer->is_drawn || status != LUM_ERROR_TIMEOUT)
        lum_event_set(render_queue->progress);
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
    lum_render_queue *render_queue = command->render_queue;
    const lum_status status = lum_renderer_take(render_queue->renderer, &command->packet);
    if (status != LUM_OK && !atomic_load(&render_queue->has_failed))
        note_failure(render_queue, status);
    return attempt(render_queue);
}

static void write_report(void *data, lum_report *report)
{
    const lum_render_queue *render_queue = data;
    const char *awaited = atomic_load(&render_queue->awaited);
    const uint64_t sent = atomic_load(&render_queue->sent);
    if (sent)
        lum_report_line(report,
                        "%" PRIu64 " frames have been sent to %s, and the last that was drawn is number %" PRIu64, sent,
                        render_queue->device, atomic_load(&render_queue->drawn));
    else
        lum_report_line(report, "no frame has been sent to be drawn");
    if (awaited)
        lum_report_line(report, "it is waiting for %s, on a timer", awaited);
}

lum_status lum_render_queue_init(lum_render_queue *render_queue, lum_scheduler *scheduler)
{
    render_queue->scheduler = scheduler;
    render_queue->queue = lum_serial_create(
        scheduler, LUM_SERIAL(.name = queue_name, .stack_size = LUM_DECODE_STACK_SIZE, .priority = LUM_PRIORITY_HIGH,
                              .flags = LUM_SERIAL_NO_PARK | LUM_JOB_LONG));
    if (!render_queue->queue || !(render_queue->progress = lum_event_create("a frame has been drawn")))
        return lum_error_status();
    render_queue->last_frame = lum_serial_fence(render_queue->queue);
    render_queue->reporter =
        lum_reporter_add(LUM_REPORTER(.name = queue_name, .write = write_report, .data = render_queue));
    return render_queue->reporter.id ? LUM_OK : lum_error_status();
}

void lum_render_queue_free(lum_render_queue *render_queue)
{
    if (render_queue->reporter.id)
        lum_reporter_remove(render_queue->reporter);
    lum_serial_destroy(render_queue->queue);
    lum_event_destroy(render_queue->progress);
}

static lum_status failure_of(const lum_render_queue *render_queue)
{
    return atomic_load(&render_queue->has_failed) ? lum_error_raise(&render_queue->failure) : LUM_OK;
}

lum_status lum_render_queue_end_frame(lum_render_queue *render_queue, lum_packet *packet)
{
    lum_status status = lum_serial_wait(render_queue->queue, render_queue->last_frame);
    if (status == LUM_OK && packet) {
        packet->number = atomic_fetch_add(&render_queue->sent, 1) + 1;
        status = lum_serial_submit(render_queue->queue, LUM_COMMAND(.name = "draw frame", .run = draw_frame,
                                                                    .data = &(frame_command){ render_queue, *packet },
                                                                    .data_size = sizeof(frame_command)));
        if (status == LUM_OK)
            *packet = (lum_packet){ 0 };
    }
    render_queue->last_frame = lum_serial_fence(render_queue->queue);
    atomic_fetch_add(&render_queue->frame, 1);
    return status == LUM_OK ? failure_of(render_queue) : status;
}

/* A timed wait runs no jobs, so the caller first helps to prepare the frame, which never waits for the GPU. The render
 * queue's job and its timer may both be stranded behind busy workers, so a patient caller makes tries of its own. */
lum_status lum_render_queue_await(lum_render_queue *render_queue, bool finished, lum_time timeout)
{
    const lum_time deadline = lum_deadline_after(timeout);
    if (timeout > 0 && lum_serial_wait(render_queue->queue, render_queue->last_frame) != LUM_OK)
        return lum_error_status();
    for (;;) {
        lum_event_reset(render_queue->progress);
        if (atomic_load(&render_queue->has_failed) ||
            atomic_load(finished ? &render_queue->finished : &render_queue->drawn) == atomic_load(&render_queue->sent))
            return failure_of(render_queue);
        if (lum_event_wait_for(render_queue->progress,
                               LUM_MAX(LUM_MIN(deadline - lum_clock_now(), 2 * most_patience), 0)) == LUM_OK &&
            lum_clock_now() < deadline)
            continue;
        if (lum_clock_now() >= deadline)
            return lum_fail_plain(LUM_ERROR_TIMEOUT, "the frame has not been drawn");
        if (timeout == LUM_FOREVER &&
            (submit_try(render_queue, attempt) != LUM_OK || lum_serial_flush(render_queue->queue) != LUM_OK))
            return lum_error_status();
    }
}

void lum_render_queue_stop_painting(lum_render_queue *render_queue)
{
    atomic_store(&render_queue->is_closing, true);
    lum_serial_flush(render_queue->queue);
    lum_counter_wait(&render_queue->timer);
    lum_serial_flush(render_queue->queue);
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
    const lum_render_queue *render_queue = lum_engine_render_queue(engine, __func__);
    return render_queue ? lum_serial_fence(render_queue->queue) : (lum_fence){ 0 };
}

lum_status lum_render_wait(lum_engine *engine, lum_fence fence)
{
    const lum_render_queue *render_queue = lum_engine_render_queue(engine, __func__);
    return render_queue ? lum_serial_wait(render_queue->queue, fence) : lum_error_status();
}

/* The streak stops growing once it has been warned of. */
static void count_flush(lum_render_queue *render_queue)
{
    const uint64_t frame = atomic_load(&render_queue->frame) + 1,
                   before = atomic_exchange(&render_queue->flushed_frame, frame);
    if (before == frame || atomic_load(&render_queue->flush_streak) >= FLUSHES_TO_WARN)
        return;
    if (before + 1 != frame)
        atomic_store(&render_queue->flush_streak, 0);
    if (atomic_fetch_add(&render_queue->flush_streak, 1) + 1 == FLUSHES_TO_WARN)
        LUM_LOG_WARNING("render",
                        "lum_render_flush is called in every frame, so drawing cannot overlap the game; take a "
                        "fence, and wait for it a frame later");
}

lum_status lum_render_flush(lum_engine *engine)
{
    lum_render_queue *render_queue = lum_engine_render_queue(engine, __func__);
    if (!render_queue)
        return lum_error_status();
    count_flush(render_queue);
    return lum_serial_flush(render_queue->queue);
}

bool lum_in_render_drain(const lum_engine *engine)
{
    const lum_render_queue *render_queue = lum_engine_render_queue(engine, __func__);
    return render_queue && lum_in_serial(render_queue->queue);
}
