/* Counters.
 *
 * A waiter that sees zero may free the counter at once, so the store of zero must be the last touch. The thread that
 * would bring a watched counter to zero therefore holds on to its count while it takes the waiters off the queue,
 * then stores zero, and only then wakes them. They get their verdict by hand, and never look at the counter again. */
#include "job/counter.h"

#include "base/descriptor.h"
#include "job/failure.h"
#include "job/loop.h"
#include "job/submit.h"

_Static_assert(sizeof(lum_tally) <= sizeof(lum_counter), "lum_counter is too small");

static uint64_t count_of(uint64_t state)
{
    return state / LUM_TALLY_ONE;
}

/* The caller holds the lock. */
static lum_verdict report(lum_tally *counter)
{
    if (counter->verdict.status != LUM_OK)
        atomic_fetch_or(&counter->state, LUM_TALLY_REPORTED);
    return counter->verdict;
}

static void forget_failure(lum_tally *counter)
{
    lum_wait_queue_lock(&counter->queue);
    if (atomic_load(&counter->state) & LUM_TALLY_REPORTED) {
        counter->verdict = (lum_verdict){ 0 };
        atomic_fetch_and(&counter->state, ~(uint64_t)(LUM_TALLY_FAILED | LUM_TALLY_REPORTED));
    }
    lum_wait_queue_unlock(&counter->queue);
}

/* Wakes the threads that had no scheduler to assist, with `detail` cleared, so that they wait again and find one. */
static void recall_unserved(lum_tally *counter)
{
    lum_list granted = { 0 };
    lum_wait_queue_lock(&counter->queue);
    atomic_fetch_and(&counter->state, ~(uint64_t)LUM_TALLY_UNSERVED);
    LUM_LIST_FOR_EACH(link, &counter->queue.waiters) {
        lum_waiter *waiter = lum_waiter_of(link);
        if (!waiter->fiber && !waiter->scheduler && lum_wait_queue_grant(&counter->queue, waiter, &granted))
            waiter->detail = NULL;
    }
    lum_wait_queue_unlock_and_wake(&counter->queue, &granted);
}

void lum_tally_greet_job(lum_tally *counter, uint64_t state)
{
    if (state & LUM_TALLY_REPORTED)
        forget_failure(counter);
    if (state & LUM_TALLY_UNSERVED)
        recall_unserved(counter);
}

/* A real failure takes the place of a cancellation, which it may well have caused. */
static bool outranks(lum_status status, lum_verdict verdict)
{
    return verdict.status == LUM_OK || (verdict.status == LUM_ERROR_CANCELLED && status != LUM_ERROR_CANCELLED);
}

bool lum_tally_fail(lum_tally *counter, const lum_scheduler *owner, lum_status status)
{
    lum_wait_queue_lock(&counter->queue);
    const bool first = outranks(status, counter->verdict);
    if (first) {
        counter->verdict.status = status;
        counter->verdict.ticket = status == LUM_ERROR_CANCELLED ? 0 : lum_failure_deposit(owner, lum_error_message());
        atomic_fetch_or(&counter->state, LUM_TALLY_FAILED);
    }
    lum_wait_queue_unlock(&counter->queue);
    return first;
}

lum_status lum_verdict_deliver(lum_verdict verdict)
{
    if (verdict.status == LUM_OK)
        return LUM_OK;
    return verdict.ticket ? lum_failure_collect(verdict.ticket, verdict.status)
                          : lum_fail_plain(verdict.status, "a job was cancelled");
}

static void pass_on(lum_verdict verdict, lum_job *follower)
{
    follower->refusal = (uint8_t)LUM_MIN(verdict.status, UINT8_MAX);
    follower->ticket = verdict.ticket;
}

/* Moves the waiters and followers to the caller's lists, if `count` is still all that is left. */
static void take_watchers(lum_tally *counter, uint64_t count, lum_list *granted, lum_job_node **followers)
{
    lum_wait_queue_lock(&counter->queue);
    if (count_of(atomic_load(&counter->state)) == count) {
        for (const lum_waiter *waiter; (waiter = lum_wait_queue_grant_next(&counter->queue, granted));)
            *(lum_verdict *)waiter->detail = report(counter);
        while (counter->followers) {
            lum_job_node *node = counter->followers;
            counter->followers = node->next;
            pass_on(counter->verdict, &node->job);
            node->next = *followers;
            *followers = node;
        }
        atomic_fetch_and(&counter->state, ~(uint64_t)(LUM_TALLY_WATCHED | LUM_TALLY_UNSERVED));
    }
    lum_wait_queue_unlock(&counter->queue);
}

static LUM_NOINLINE bool subtract_watched(lum_tally *counter, uint64_t count)
{
    lum_list granted = { 0 };
    lum_job_node *followers = NULL;
    uint64_t state = atomic_load(&counter->state);
    while (count_of(state) >= count) {
        if (count_of(state) == count && state & LUM_TALLY_WATCHED) {
            take_watchers(counter, count, &granted, &followers);
            state = atomic_load(&counter->state);
        } else if (atomic_compare_exchange_weak(&counter->state, &state, state - count * LUM_TALLY_ONE)) {
            break;
        }
    }
    for (lum_job_node *next; followers; followers = next) {
        next = followers->next;
        lum_submit_node(lum_host_current(), followers);
    }
    lum_waiters_wake(&granted);
    return count_of(state) >= count;
}

bool lum_tally_subtract(lum_tally *counter, uint64_t count)
{
    uint64_t state = atomic_load(&counter->state);
    const uint64_t fewest = count + (state & LUM_TALLY_WATCHED ? 1 : 0);
    return (count_of(state) >= fewest &&
            atomic_compare_exchange_strong(&counter->state, &state, state - count * LUM_TALLY_ONE)) ||
           subtract_watched(counter, count);
}

/* The caller holds the lock. Returns false if the count is zero. */
static bool start_watching(lum_tally *counter)
{
    uint64_t state = atomic_load(&counter->state);
    while (count_of(state) && !(state & LUM_TALLY_WATCHED) &&
           !atomic_compare_exchange_weak(&counter->state, &state, state | LUM_TALLY_WATCHED))
        continue;
    return count_of(state) > 0;
}

bool lum_tally_hold_back(lum_tally *counter, lum_job_node *node)
{
    lum_wait_queue_lock(&counter->queue);
    const bool held = start_watching(counter);
    if (held) {
        node->next = counter->followers;
        counter->followers = node;
    } else {
        pass_on(counter->verdict, &node->job);
    }
    lum_wait_queue_unlock(&counter->queue);
    return held;
}

static LUM_NOINLINE lum_status wait_in_queue(lum_tally *counter, const lum_host *host, const lum_subject *subject,
                                             lum_time timeout, lum_verdict *verdict)
{
    lum_waiter waiter;
    lum_waiter_init(&waiter, host, subject, timeout);
    waiter.counter = counter;
    waiter.detail = verdict;

    lum_wait_queue_lock(&counter->queue);
    if (!start_watching(counter)) {
        *verdict = report(counter);
        lum_wait_queue_unlock(&counter->queue);
        return LUM_OK;
    }
    if (!host->runner && !atomic_load(&counter->scheduler))
        atomic_fetch_or(&counter->state, LUM_TALLY_UNSERVED);
    waiter.scheduler = atomic_load(&counter->scheduler);
    const lum_status status = lum_wait(&counter->queue, &waiter);
    if (LUM_LIKELY(waiter.detail))
        return status;
    return wait_in_queue(counter, host, subject, timeout == LUM_FOREVER ? timeout : waiter.deadline - lum_clock_now(),
                         verdict);
}

/* Nobody else knows the counter, so it cannot be freed or raised again while the waiter reads it. Joining the queue
 * would cost the last job, and then the waiter, several more cache misses. */
lum_status lum_tally_run_and_wait(lum_host *host, const lum_job *job, const lum_subject *subject)
{
    lum_verdict verdict;
    lum_waiter waiter;
    lum_waiter_init(&waiter, host, subject, LUM_FOREVER);
    waiter.counter = job->counter;
    waiter.scheduler = host->runner->scheduler;
    waiter.detail = &verdict;
    waiter.polls = true;
    lum_wait_behind_job(host, &waiter, job);
    return lum_verdict_deliver(waiter.polls ? job->counter->verdict : verdict);
}

bool lum_tally_stop_polling(lum_waiter *waiter)
{
    lum_tally *counter = waiter->counter;
    lum_wait_queue_lock(&counter->queue);
    const bool joined = start_watching(counter);
    if (joined) {
        waiter->polls = false;
        lum_list_append(&counter->queue.waiters, &waiter->link);
    }
    lum_wait_queue_unlock(&counter->queue);
    return joined;
}

static LUM_INLINE lum_status join(lum_tally *counter, lum_host *host, const lum_subject *subject, lum_time timeout,
                                  lum_verdict *verdict)
{
    *verdict = (lum_verdict){ 0 };
    if (host->fiber && timeout == LUM_FOREVER)
        host = lum_loop_run_inline(host->fiber, counter);
    return atomic_load(&counter->state) == 0 ? LUM_OK : wait_in_queue(counter, host, subject, timeout, verdict);
}

lum_status lum_tally_join(lum_tally *counter, lum_host *host, const lum_subject *subject, lum_time timeout,
                          lum_verdict *verdict)
{
    return join(counter, host, subject, timeout, verdict);
}

lum_status lum_tally_wait(lum_tally *counter, lum_host *host, const lum_subject *subject, lum_time timeout)
{
    lum_verdict verdict;
    const lum_status status = join(counter, host, subject, timeout, &verdict);
    return status == LUM_OK ? lum_verdict_deliver(verdict) : status;
}

static const lum_subject plain_counter = { .kind = LUM_WAIT_COUNTER };

lum_status lum_counter_wait_for(lum_counter *counter, lum_time timeout)
{
    LUM_REQUIRE_ARGUMENT(counter, LUM_ERROR_INVALID);
    lum_host *host = lum_wait_announce(lum_host_current(), &plain_counter, timeout);
    return lum_tally_wait((lum_tally *)counter, host, &plain_counter, timeout);
}

lum_status lum_counter_wait(lum_counter *counter)
{
    LUM_REQUIRE_ARGUMENT(counter, LUM_ERROR_INVALID);
    return lum_counter_wait_for(counter, LUM_FOREVER);
}

bool lum_counter_done(const lum_counter *counter)
{
    return !counter || count_of(atomic_load(&((const lum_tally *)counter)->state)) == 0;
}

lum_status lum_counter_add(lum_counter *counter, uint32_t count)
{
    LUM_REQUIRE_ARGUMENT(counter, LUM_ERROR_INVALID);
    lum_tally *tally = (lum_tally *)counter;
    if (atomic_fetch_add(&tally->state, (uint64_t)count * LUM_TALLY_ONE) & LUM_TALLY_REPORTED)
        forget_failure(tally);
    return LUM_OK;
}

lum_status lum_counter_subtract(lum_counter *counter, uint32_t count)
{
    LUM_REQUIRE_ARGUMENT(counter, LUM_ERROR_INVALID);
    if (count == 0 || lum_tally_subtract((lum_tally *)counter, count))
        return LUM_OK;
    return lum_fail(LUM_ERROR_INVALID, "%s: the count is less than %u", __func__, count);
}
