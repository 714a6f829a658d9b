/* Counters, which count unfinished jobs and wake their waiters at zero.
 *
 * A waiter that sees zero may free the counter at once, so the store of zero must be the last touch. The thread that
 * would bring a watched counter to zero therefore holds on to its count while it takes the waiters off the queue,
 * then stores zero, and only then wakes them. They are handed their result, and never look at the counter again. */
#include "job/counter.h"

#include "base/sized_struct.h"
#include "job/failure_messages.h"
#include "job/run_loop.h"
#include "job/submit.h"

_Static_assert(sizeof(lum_counter_impl) <= sizeof(lum_counter), "lum_counter is too small");

static uint64_t count_of(uint64_t state)
{
    return state / LUM_COUNTER_ONE;
}

/* The caller holds the lock. */
static lum_job_result report(lum_counter_impl *counter)
{
    if (counter->job_result.status != LUM_OK)
        atomic_fetch_or(&counter->state, LUM_COUNTER_REPORTED);
    return counter->job_result;
}

static void forget_failure(lum_counter_impl *counter)
{
    lum_wait_queue_lock(&counter->queue);
    if (atomic_load(&counter->state) & LUM_COUNTER_REPORTED) {
        counter->job_result = (lum_job_result){ 0 };
        atomic_fetch_and(&counter->state, ~(uint64_t)(LUM_COUNTER_FAILED | LUM_COUNTER_REPORTED));
    }
    lum_wait_queue_unlock(&counter->queue);
}

/* Wakes the threads that had no scheduler to assist, with `detail` cleared, so that they wait again and find one. */
static void wake_unserved(lum_counter_impl *counter)
{
    lum_list granted = { 0 };
    lum_wait_queue_lock(&counter->queue);
    atomic_fetch_and(&counter->state, ~(uint64_t)LUM_COUNTER_UNSERVED);
    LUM_LIST_FOR_EACH(link, &counter->queue.waiters) {
        lum_waiter *waiter = lum_waiter_of(link);
        if (!waiter->fiber && !waiter->scheduler && lum_wait_queue_grant(&counter->queue, waiter, &granted))
            waiter->detail = NULL;
    }
    lum_wait_queue_unlock_and_wake(&counter->queue, &granted);
}

void lum_counter_impl_add_job_slowly(lum_counter_impl *counter, uint64_t state)
{
    if (state & LUM_COUNTER_REPORTED)
        forget_failure(counter);
    if (state & LUM_COUNTER_UNSERVED)
        wake_unserved(counter);
}

/* A real failure takes the place of a cancellation, which it may well have caused. */
static bool outranks(lum_status status, lum_job_result job_result)
{
    return job_result.status == LUM_OK || (job_result.status == LUM_ERROR_CANCELLED && status != LUM_ERROR_CANCELLED);
}

bool lum_counter_impl_fail(lum_counter_impl *counter, const lum_scheduler *owner, lum_status status)
{
    lum_wait_queue_lock(&counter->queue);
    const bool first = outranks(status, counter->job_result);
    if (first) {
        counter->job_result.status = status;
        counter->job_result.ticket =
            status == LUM_ERROR_CANCELLED ? 0 : lum_failure_deposit(owner, lum_error_message());
        atomic_fetch_or(&counter->state, LUM_COUNTER_FAILED);
    }
    lum_wait_queue_unlock(&counter->queue);
    return first;
}

lum_status lum_job_result_deliver(lum_job_result job_result)
{
    if (job_result.status == LUM_OK)
        return LUM_OK;
    return job_result.ticket ? lum_failure_collect(job_result.ticket, job_result.status)
                             : lum_fail_plain(job_result.status, "a job was cancelled");
}

static void pass_on(lum_job_result job_result, lum_job *follower)
{
    follower->refusal = (uint8_t)LUM_MIN(job_result.status, UINT8_MAX);
    follower->ticket = job_result.ticket;
}

/* Moves the waiters and followers to the caller's lists, if `count` is still all that is left. */
static void take_watchers(lum_counter_impl *counter, uint64_t count, lum_list *granted, lum_job_node **followers)
{
    lum_wait_queue_lock(&counter->queue);
    if (count_of(atomic_load(&counter->state)) == count) {
        for (const lum_waiter *waiter; (waiter = lum_wait_queue_grant_next(&counter->queue, granted));)
            *(lum_job_result *)waiter->detail = report(counter);
        while (counter->followers) {
            lum_job_node *node = counter->followers;
            counter->followers = node->next;
            pass_on(counter->job_result, &node->job);
            node->next = *followers;
            *followers = node;
        }
        atomic_fetch_and(&counter->state, ~(uint64_t)(LUM_COUNTER_WATCHED | LUM_COUNTER_UNSERVED));
    }
    lum_wait_queue_unlock(&counter->queue);
}

static LUM_NOINLINE bool subtract_watched(lum_counter_impl *counter, uint64_t count)
{
    lum_list granted = { 0 };
    lum_job_node *followers = NULL;
    uint64_t state = atomic_load(&counter->state);
    while (count_of(state) >= count) {
        if (count_of(state) == count && state & LUM_COUNTER_WATCHED) {
            take_watchers(counter, count, &granted, &followers);
            state = atomic_load(&counter->state);
        } else if (atomic_compare_exchange_weak(&counter->state, &state, state - count * LUM_COUNTER_ONE)) {
            break;
        }
    }
    for (lum_job_node *next; followers; followers = next) {
        next = followers->next;
        lum_submit_node(lum_thread_state_current(), followers);
    }
    lum_waiters_wake(&granted);
    return count_of(state) >= count;
}

bool lum_counter_impl_subtract(lum_counter_impl *counter, uint64_t count)
{
    uint64_t state = atomic_load(&counter->state);
    const uint64_t fewest = count + (state & LUM_COUNTER_WATCHED ? 1 : 0);
    return (count_of(state) >= fewest &&
            atomic_compare_exchange_strong(&counter->state, &state, state - count * LUM_COUNTER_ONE)) ||
           subtract_watched(counter, count);
}

/* The caller holds the lock. Returns false if the count is zero. */
static bool start_watching(lum_counter_impl *counter)
{
    uint64_t state = atomic_load(&counter->state);
    while (count_of(state) && !(state & LUM_COUNTER_WATCHED) &&
           !atomic_compare_exchange_weak(&counter->state, &state, state | LUM_COUNTER_WATCHED))
        continue;
    return count_of(state) > 0;
}

bool lum_counter_impl_hold_back(lum_counter_impl *counter, lum_job_node *node)
{
    lum_wait_queue_lock(&counter->queue);
    const bool held = start_watching(counter);
    if (held) {
        node->next = counter->followers;
        counter->followers = node;
    } else {
        pass_on(counter->job_result, &node->job);
    }
    lum_wait_queue_unlock(&counter->queue);
    return held;
}

static LUM_NOINLINE lum_status wait_in_queue(lum_counter_impl *counter, const lum_thread_state *thread,
                                             const lum_subject *subject, lum_time timeout, lum_job_result *job_result)
{
    lum_waiter waiter;
    lum_waiter_init(&waiter, thread, subject, timeout);
    waiter.counter = counter;
    waiter.detail = job_result;

    lum_wait_queue_lock(&counter->queue);
    if (!start_watching(counter)) {
        *job_result = report(counter);
        lum_wait_queue_unlock(&counter->queue);
        return LUM_OK;
    }
    if (!thread->runner && !atomic_load(&counter->scheduler))
        atomic_fetch_or(&counter->state, LUM_COUNTER_UNSERVED);
    waiter.scheduler = atomic_load(&counter->scheduler);
    const lum_status status = lum_wait(&counter->queue, &waiter);
    if (LUM_LIKELY(waiter.detail))
        return status;
    return wait_in_queue(counter, thread, subject, timeout == LUM_FOREVER ? timeout : waiter.deadline - lum_clock_now(),
                         job_result);
}

/* Nobody else knows the counter, so it cannot be freed or raised again while the waiter reads it. Joining the queue
 * would cost the last job, and then the waiter, several more cache misses. */
lum_status lum_counter_impl_run_and_wait(lum_thread_state *thread, const lum_job *job, const lum_subject *subject)
{
    lum_job_result job_result;
    lum_waiter waiter;
    lum_waiter_init(&waiter, thread, subject, LUM_FOREVER);
    waiter.counter = job->counter;
    waiter.scheduler = thread->runner->scheduler;
    waiter.detail = &job_result;
    waiter.polls = true;
    lum_wait_behind_job(thread, &waiter, job);
    return lum_job_result_deliver(waiter.polls ? job->counter->job_result : job_result);
}

bool lum_counter_impl_stop_polling(lum_waiter *waiter)
{
    lum_counter_impl *counter = waiter->counter;
    lum_wait_queue_lock(&counter->queue);
    const bool joined = start_watching(counter);
    if (joined) {
        waiter->polls = false;
        lum_list_append(&counter->queue.waiters, &waiter->link);
    }
    lum_wait_queue_unlock(&counter->queue);
    return joined;
}

static LUM_INLINE lum_status join(lum_counter_impl *counter, lum_thread_state *thread, const lum_subject *subject,
                                  lum_time timeout, lum_job_result *job_result)
{
    *job_result = (lum_job_result){ 0 };
    if (thread->fiber && timeout == LUM_FOREVER)
        thread = lum_loop_run_inline(thread->fiber, counter);
    return atomic_load(&counter->state) == 0 ? LUM_OK : wait_in_queue(counter, thread, subject, timeout, job_result);
}

lum_status lum_counter_impl_join(lum_counter_impl *counter, lum_thread_state *thread, const lum_subject *subject,
                                 lum_time timeout, lum_job_result *job_result)
{
    return join(counter, thread, subject, timeout, job_result);
}

lum_status lum_counter_impl_wait(lum_counter_impl *counter, lum_thread_state *thread, const lum_subject *subject,
                                 lum_time timeout)
{
    lum_job_result job_result;
    const lum_status status = join(counter, thread, subject, timeout, &job_result);
    return status == LUM_OK ? lum_job_result_deliver(job_result) : status;
}

static const lum_subject plain_counter = { .kind = LUM_WAIT_COUNTER };

lum_status lum_counter_wait_for(lum_counter *counter, lum_time timeout)
{
    LUM_REQUIRE_ARGUMENT(counter, LUM_ERROR_INVALID);
    lum_thread_state *thread = lum_wait_announce(lum_thread_state_current(), &plain_counter, timeout);
    return lum_counter_impl_wait((lum_counter_impl *)counter, thread, &plain_counter, timeout);
}

lum_status lum_counter_wait(lum_counter *counter)
{
    LUM_REQUIRE_ARGUMENT(counter, LUM_ERROR_INVALID);
    return lum_counter_wait_for(counter, LUM_FOREVER);
}

bool lum_counter_done(const lum_counter *counter)
{
    return !counter || count_of(atomic_load(&((const lum_counter_impl *)counter)->state)) == 0;
}

lum_status lum_counter_add(lum_counter *counter, uint32_t count)
{
    LUM_REQUIRE_ARGUMENT(counter, LUM_ERROR_INVALID);
    lum_counter_impl *impl = (lum_counter_impl *)counter;
    if (atomic_fetch_add(&impl->state, (uint64_t)count * LUM_COUNTER_ONE) & LUM_COUNTER_REPORTED)
        forget_failure(impl);
    return LUM_OK;
}

lum_status lum_counter_subtract(lum_counter *counter, uint32_t count)
{
    LUM_REQUIRE_ARGUMENT(counter, LUM_ERROR_INVALID);
    if (count == 0 || lum_counter_impl_subtract((lum_counter_impl *)counter, count))
        return LUM_OK;
    return lum_fail(LUM_ERROR_INVALID, "%s: the count is less than %u", __func__, count);
}
