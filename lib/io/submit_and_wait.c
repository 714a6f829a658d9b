/* Submits a call's requests and waits for them.
 *
 * Requests, and the memory that they point to, belong to the waiting caller. So a wait that is cancelled or times out
 * asks the backend to cancel them, and then waits again, for as long as it takes, until the last has come back. */
#include "io/submit_and_wait.h"

#include "base/clock.h"
#include "base/status.h"
#include "base/text.h"
#include "trace/hooks.h"

#include <errno.h>
#include <poll.h>

enum {
    MAX_FAULTS = 4
};

/* The end of a path says more than its start. */
static void name_zone(lum_io_call *call)
{
    lum_text name = LUM_TEXT_IN(call->zone_name);
    lum_text_add_string(&name, call->verb);
    lum_text_add_string(&name, " ");
    const char *path = call->subject.name;
    const size_t length = strlen(path), room = name.capacity - name.length;
    if (length > room) {
        const char *folder = strchr(path + length - room, '/');
        path = folder ? folder + 1 : path + length - room;
    }
    lum_text_add_string(&name, path);
    lum_text_string(&name);
}

static void describe(lum_io_call *call, lum_scheduler *scheduler, const char *verb, const char *path, lum_time timeout)
{
    call->verb = verb;
    call->subject = (lum_subject){ .kind = LUM_WAIT_FILE, .name = path };
    const lum_thread_state *thread = lum_wait_announce(lum_thread_state_current(), &call->subject, timeout);
    call->deadline = lum_deadline_after(timeout);
    call->token = thread->job_stack->top->job->cancel;
    call->scheduler = scheduler;
    call->served = thread->runner ? thread->runner->scheduler : NULL;
    call->in_coroutine = thread->fiber && thread->fiber->coroutine_set;
}

/* A thread whose own scheduler cannot get a backend blocks, like one that has no scheduler. */
static void start(lum_io_call *call, lum_io_quota *quota)
{
    if (call->served != call->scheduler)
        lum_scheduler_retain(call->scheduler);
    call->quota = quota;
    call->backend = call->served ? lum_io_backend_of(call->served) : NULL;
    name_zone(call);
    call->zone = lum_zone_begin_in(LUM_CATEGORY_IO, call->zone_name);
}

lum_status lum_io_begin(lum_io_call *call, lum_scheduler *scheduler, const char *verb, const char *path,
                        lum_time timeout)
{
    describe(call, scheduler, verb, path, timeout);
    if (lum_io_is_cancelled(call))
        return lum_io_status(call, -ECANCELED);
    lum_io_backend *backend = lum_io_backend_of(scheduler);
    if (!backend)
        return lum_io_refuse(call, lum_error_status(), lum_error_message());
    start(call, &backend->quota);
    return LUM_OK;
}

void lum_io_begin_committed(lum_io_call *call, lum_scheduler *scheduler, const char *verb, const char *path)
{
    describe(call, scheduler, verb, path, LUM_FOREVER);
    lum_io_commit(call);
    start(call, &lum_io_backend_of(scheduler)->quota);
}

lum_status lum_io_end(lum_io_call *call, lum_status status)
{
    lum_zone_end(call->zone);
    if (call->served != call->scheduler)
        lum_scheduler_release(call->scheduler);
    return status;
}

lum_status lum_io_refuse(const lum_io_call *call, lum_status status, const char *cause)
{
    return lum_fail(status, "cannot %s \"%s\": %s", call->verb, call->subject.name, cause);
}

lum_status lum_io_status(const lum_io_call *call, int result)
{
    switch (result) {
    case -ECANCELED:
        return lum_io_refuse(call, LUM_ERROR_CANCELLED, "cancelled");
    case -ETIMEDOUT:
        return lum_io_refuse(call, LUM_ERROR_TIMEOUT, "timed out");
    case -EISDIR:
        return lum_io_refuse(call, LUM_ERROR_INVALID, "it is a folder");
    default:
        return result >= 0 ? LUM_OK : lum_fail_errno(-result, "cannot %s \"%s\"", call->verb, call->subject.name);
    }
}

int lum_io_interruption(const lum_io_call *call)
{
    if (lum_io_is_cancelled(call))
        return -ECANCELED;
    return call->deadline != LUM_FOREVER && lum_clock_now() >= call->deadline ? -ETIMEDOUT : 0;
}

static bool wait_in(const lum_io_call *call, lum_wait_queue *queue, lum_time deadline, lum_token *token)
{
    lum_waiter waiter;
    lum_waiter_init(&waiter, lum_thread_state_current(), &call->subject, LUM_FOREVER);
    waiter.deadline = deadline;
    waiter.token = token;
    waiter.scheduler = call->served ? NULL : call->scheduler;
    return lum_wait(queue, &waiter) == LUM_OK;
}

bool lum_io_wait(const lum_io_call *call, lum_wait_queue *queue, lum_time until)
{
    return wait_in(call, queue, LUM_MIN(until, call->deadline), call->token);
}

void lum_io_pause(const lum_io_call *call)
{
    lum_wait_queue nobody = { 0 };
    lum_wait_queue_lock(&nobody);
    lum_io_wait(call, &nobody, lum_deadline_after(LUM_MILLISECONDS(10)));
}

/* Returns whether the whole group has completed. */
static bool await(const lum_io_call *call, lum_io_group *group, bool interruptible)
{
    lum_wait_queue_lock(&group->queue);
    if (group->unfinished)
        return interruptible ? lum_io_wait(call, &group->queue, LUM_FOREVER)
                             : wait_in(call, &group->queue, LUM_FOREVER, NULL);
    lum_wait_queue_unlock(&group->queue);
    return true;
}

static void submit(const lum_io_call *call, lum_io_group *group, lum_io_request *const *requests, size_t count)
{
    lum_list list = { 0 };
    *group = (lum_io_group){ .unfinished = count };
    for (size_t i = 0; i < count; i++) {
        requests[i]->group = group;
        lum_list_append(&list, &requests[i]->link);
    }
    atomic_fetch_add(&call->backend->poller.pending, (uint32_t)count);
    call->backend->submit(call->backend, &list);
    lum_idle_watch(call->served, LUM_FOREVER);
}

static void run_on_backend(const lum_io_call *call, lum_io_request *const *requests, size_t count)
{
    lum_io_group group;
    submit(call, &group, requests, count);
    if (await(call, &group, true))
        return;
    for (size_t i = 0; i < count; i++) {
        lum_io_group alone;
        lum_io_request *cancellation = &(lum_io_request){ .operation = LUM_IO_CANCEL, .target = requests[i] };
        submit(call, &alone, &cancellation, 1);
        await(call, &alone, false);
    }
    await(call, &group, false);
}

static int run_here(const lum_io_call *call, const lum_io_request *request)
{
    if (request->operation != LUM_IO_POLL)
        return lum_io_perform(request);
    struct pollfd source = { .fd = request->descriptor, .events = (short)request->flags };
    const struct timespec timeout = lum_time_to_timespec(call->deadline - lum_clock_now());
    const int count = ppoll(&source, 1, call->deadline == LUM_FOREVER ? NULL : &timeout, NULL);
    return count < 0 ? -errno : count ? source.revents : -EINTR;
}

/* The kernel drops a request when the thread that submitted it exits, though its job may live on. Older kernels report
 * that as -EFAULT, which a bad buffer gives every time. A close has happened whatever it reports. */
static bool was_dropped(const lum_io_request *request, unsigned round)
{
    return request->result == -ECANCELED || (request->result == -EINTR && request->operation != LUM_IO_CLOSE) ||
           (request->result == -EFAULT && round < MAX_FAULTS);
}

void lum_io_run_all(const lum_io_call *call, lum_io_request *requests, size_t count)
{
    lum_io_request *left[LUM_IO_MAX_GROUP];
    for (size_t i = 0; i < count; i++)
        left[i] = &requests[i];
    for (unsigned round = 0; count; round++) {
        const int interruption = lum_io_interruption(call);
        if (interruption || !call->backend) {
            for (size_t i = 0; i < count; i++)
                left[i]->result = interruption ? interruption : run_here(call, left[i]);
        } else {
            run_on_backend(call, left, count);
        }
        size_t dropped = 0;
        for (size_t i = 0; i < count && !interruption; i++)
            if (was_dropped(left[i], round))
                left[dropped++] = left[i];
        count = dropped;
    }
}

int lum_io_run(const lum_io_call *call, lum_io_request *request)
{
    lum_io_run_all(call, request, 1);
    return request->result;
}
