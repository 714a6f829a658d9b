/* The one way to wait, on which every lock, counter and queue is built.
 *
 *     thread = lum_wait_announce(...);          the no-park guard's moment
 *     lum_wait_queue_lock(queue);
 *     if (it is there for the taking) { take it; unlock; return; }
 *     lum_waiter_init(&waiter, ...);
 *     return lum_wait(queue, &waiter);        unlocks
 *
 * Up to three parties can end a wait: the object, the timer and a cancellation. The first to claim the waiter decides
 * the outcome, and it alone wakes it. The waiter lives on its own stack, and does not return until it has been woken,
 * so its claimant can use it freely until then, and must not afterwards. An object grants what was waited for before
 * it wakes, so a granted waiter never touches the object again. tests/models/park.pml checks this. */
#pragma once

#include "base/clock.h"
#include "base/pairing_heap.h"
#include "base/spinlock.h"
#include "job/worker_context.h"

typedef enum lum_wait_kind {
    LUM_WAIT_COUNTER,
    LUM_WAIT_FUTURE,
    LUM_WAIT_LOOP,
    LUM_WAIT_GRAPH,
    LUM_WAIT_ALL,
    LUM_WAIT_MUTEX,  /* the subject is that of a lum_lock */
    LUM_WAIT_RWLOCK, /* likewise */
    LUM_WAIT_SERIAL,
    LUM_WAIT_FILE,
    LUM_WAIT_FIRST_CANCELLABLE, /* the kinds above end only when others have finished with the waiter's data */
    LUM_WAIT_CONDITION = LUM_WAIT_FIRST_CANCELLABLE,
    LUM_WAIT_SEMAPHORE,
    LUM_WAIT_EVENT,
    LUM_WAIT_QUEUE,
    LUM_WAIT_SLEEP,
    LUM_WAIT_YIELD,
    LUM_WAIT_FRAME,
    LUM_WAIT_TICKS,
} lum_wait_kind;

/* What is waited for. */
typedef struct lum_subject {
    lum_wait_kind kind;
    const char *name; /* or NULL */
} lum_subject;

typedef enum lum_outcome {
    LUM_OUTCOME_PENDING,
    LUM_OUTCOME_GRANTED,
    LUM_OUTCOME_TIMED_OUT,
    LUM_OUTCOME_CANCELLED,
} lum_outcome;

typedef enum lum_phase {
    LUM_PHASE_ARRIVING, /* it has not yet left its stack, and will notice being woken by itself */
    LUM_PHASE_PARKED,
    LUM_PHASE_WOKEN,
} lum_phase;

struct lum_waiter {
    lum_link link;            /* in the object's queue, and then in its list of granted waiters */
    _Atomic uint32_t phase;   /* a lum_phase; a plain thread sleeps on it */
    _Atomic uint32_t outcome; /* a lum_outcome */
    lum_fiber_context *fiber; /* NULL on a thread's own stack */
    lum_time deadline;
    lum_token *token;        /* if the wait can be cancelled */
    const lum_waiter *ahead; /* one to prefetch; see lum_wait_queue_grant_all */
    lum_runner *runner;      /* the one that the thread assists with meanwhile, or NULL */
    lum_job_state *job_state;
    const lum_subject *subject;
    lum_time since;
    struct lum_wait_queue *locked; /* for lum_wait_commit_and_unlock */
    lum_counter_impl *counter;     /* whose jobs it waits for, or NULL */
    lum_scheduler *scheduler;      /* whose jobs must run for it to end, or NULL; it may have been destroyed */
    void *detail;                  /* the object's to use */
    bool polls;                    /* it has not joined the queue of `counter`, and reads the count instead */
    bool timer_armed;
    lum_link token_link;
    lum_heap_node timer;
};

/* All zeroes is an empty one. Its lock also guards the state of the object that it is part of. */
typedef struct lum_wait_queue {
    lum_spinlock lock;
    lum_list waiters;
} lum_wait_queue;

struct lum_token {
    lum_wait_queue queue; /* linked by `token_link` */
    atomic_bool cancelled;
};

/* Such as `mutex`, or `the next frame`; the subject's name, if any, follows it. In static storage. */
const char *lum_wait_noun(lum_wait_kind kind);

/* Such as `mutex "world"`. */
lum_label lum_subject_label(const lum_subject *subject);

lum_thread_state *lum_wait_announce_with_care(lum_thread_state *thread, const lum_subject *subject);

/* Begins every call that may park, whether or not it will. Returns the thread, which chaos may have changed. */
static inline lum_thread_state *lum_wait_announce(lum_thread_state *thread, const lum_subject *subject,
                                                  lum_time timeout)
{
    if (LUM_UNLIKELY(thread->job_stack->top->guard_depth || (thread->fiber && thread->runner->chaos)) && timeout > 0)
        return lum_wait_announce_with_care(thread, subject);
    return thread;
}

static inline void lum_waiter_init(lum_waiter *waiter, const lum_thread_state *thread, const lum_subject *subject,
                                   lum_time timeout)
{
    atomic_init(&waiter->phase, LUM_PHASE_ARRIVING);
    atomic_init(&waiter->outcome, LUM_OUTCOME_PENDING);
    waiter->fiber = thread->fiber;
    waiter->job_state = thread->job_stack->top;
    waiter->deadline = timeout > 0 ? lum_deadline_after(timeout) : 0;
    waiter->token = subject->kind >= LUM_WAIT_FIRST_CANCELLABLE ? waiter->job_state->job->cancel : NULL;
    waiter->ahead = NULL;
    waiter->runner = NULL;
    waiter->subject = subject;
    waiter->counter = NULL;
    waiter->scheduler = NULL;
    waiter->detail = NULL;
    waiter->polls = false;
}

/* Joins the locked `queue`, unlocks it, and waits. Gives LUM_OK if granted, and otherwise fails with a message. */
lum_status lum_wait(lum_wait_queue *queue, lum_waiter *waiter);

/* lum_waiter_init and lum_wait in one, with `detail` for whoever grants the wait. */
lum_status lum_wait_simply(lum_wait_queue *queue, const lum_thread_state *thread, const lum_subject *subject,
                           lum_time timeout, void *detail);

/* The second half of lum_wait, for a waiter that has joined the queue and unlocked it. */
lum_status lum_wait_enqueued(lum_wait_queue *queue, lum_waiter *waiter);

/* The bare wait, for a waiter that is in no queue or takes itself out; and the failure for an outcome. */
lum_outcome lum_wait_block(lum_waiter *waiter);
lum_status lum_wait_failure(const lum_subject *subject, lum_outcome outcome);

/* For a registered thread on its own stack: runs `job`, and then assists until `waiter`, which polls, is over. */
void lum_wait_behind_job(lum_thread_state *thread, lum_waiter *waiter, const lum_job *job);

/* Wakes a waiter that the caller has claimed. Hold no lock that the waiter might want. */
void lum_waiter_wake(lum_waiter *waiter);

/* For the switch: the halves of a park and a yield that come after the fiber has left its stack. */
void lum_wait_commit(lum_thread_state *thread, lum_fiber_context *fiber);
void lum_wait_requeue(lum_thread_state *thread, lum_fiber_context *fiber);

/* Sends the calling fiber to the back of the queue. Returns the thread that it comes back on. */
lum_thread_state *lum_wait_yield(lum_thread_state *thread);

static inline bool lum_waiter_claim(lum_waiter *waiter, lum_outcome outcome)
{
    if (waiter->deadline != LUM_FOREVER || waiter->token)
        return atomic_compare_exchange_strong(&waiter->outcome, &(uint32_t){ LUM_OUTCOME_PENDING }, outcome);
    /* Nobody can race for it, and waking it publishes this. */
    atomic_store_explicit(&waiter->outcome, outcome, memory_order_relaxed);
    return true;
}

/* For a waiter on a thread's own stack, which keeps its own deadline. */
static inline bool lum_waiter_is_over(lum_waiter *waiter)
{
    if (atomic_load(&waiter->phase) == LUM_PHASE_WOKEN)
        return true;
    if (waiter->deadline == LUM_FOREVER || lum_clock_now() < waiter->deadline ||
        !lum_waiter_claim(waiter, LUM_OUTCOME_TIMED_OUT))
        return false;
    atomic_store(&waiter->phase, LUM_PHASE_WOKEN);
    return true;
}

static inline lum_waiter *lum_waiter_of(lum_link *link)
{
    return LUM_CONTAINER_OF(link, lum_waiter, link);
}

void lum_wait_queue_contend(lum_wait_queue *queue);

static inline void lum_wait_queue_lock(lum_wait_queue *queue)
{
    if (LUM_UNLIKELY(atomic_exchange(&queue->lock.held, true)))
        lum_wait_queue_contend(queue);
}

static inline void lum_wait_queue_unlock(lum_wait_queue *queue)
{
    lum_spinlock_unlock(&queue->lock);
}

/* For the switch. No waker can reach the waiter before the unlock; the release pairs with a report's look at it. */
static inline void lum_wait_commit_and_unlock(const lum_fiber_context *fiber)
{
    lum_waiter *waiter = fiber->job_stack.waiter;
    atomic_store_explicit(&waiter->phase, LUM_PHASE_PARKED, memory_order_release);
    lum_wait_queue_unlock(waiter->locked);
}

/* Under the lock: moves `waiter` to `granted`, unless its time has run out or it has been cancelled. */
static inline bool lum_wait_queue_grant(lum_wait_queue *queue, lum_waiter *waiter, lum_list *granted)
{
    if (!lum_waiter_claim(waiter, LUM_OUTCOME_GRANTED))
        return false;
    lum_list_remove(&queue->waiters, &waiter->link);
    lum_list_append(granted, &waiter->link);
    waiter->ahead = NULL;
    return true;
}

/* Under the lock: grants the first waiter that can be, and returns it or NULL. */
static inline lum_waiter *lum_wait_queue_grant_next(lum_wait_queue *queue, lum_list *granted)
{
    LUM_LIST_FOR_EACH(link, &queue->waiters)
        if (lum_wait_queue_grant(queue, lum_waiter_of(link), granted))
            return lum_waiter_of(link);
    return NULL;
}

void lum_wait_queue_grant_all(lum_wait_queue *queue, lum_list *granted);

static LUM_INLINE void lum_waiter_prefetch(const lum_waiter *waiter)
{
    lum_prefetch_to_write(waiter);
    lum_prefetch_to_write((const char *)waiter + offsetof(lum_waiter, ahead));
}

static LUM_INLINE void lum_waiter_prefetch_wake(const lum_waiter *granted)
{
    if (granted->ahead)
        lum_waiter_prefetch(granted->ahead);
    if (granted->fiber) {
        lum_prefetch_to_write(&granted->fiber->node);
        lum_prefetch_to_write(&granted->fiber->coroutine_set);
    }
}

static inline void lum_waiters_wake(const lum_list *granted)
{
    LUM_LIST_FOR_EACH(link, granted) {
        const lum_waiter *ahead = lum_waiter_of(link)->ahead;
        if (ahead)
            lum_waiter_prefetch_wake(ahead);
        lum_waiter_wake(lum_waiter_of(link));
    }
}

static inline void lum_wait_queue_unlock_and_wake(lum_wait_queue *queue, const lum_list *granted)
{
    lum_wait_queue_unlock(queue);
    lum_waiters_wake(granted);
}

/* For a call whose purpose is to wake: a pair to use instead of the plain lock and the function above. It promises a
 * normal job before it locks (see deque.h), so that the fibers that it resumes are queued without a fence each. */
static inline lum_deque *lum_wait_queue_begin_waking(lum_wait_queue *queue)
{
    lum_runner *runner = lum_thread_state_current()->runner;
    lum_deque *promiser = runner ? &runner->deques[LUM_PRIORITY_LEVEL_NORMAL] : NULL;
    if (promiser)
        lum_deque_promise(promiser, true);
    lum_wait_queue_lock(queue);
    lum_memory_fence_after_update();
    return promiser;
}

static inline void lum_wait_queue_end_waking(lum_wait_queue *queue, const lum_list *granted, lum_deque *promiser)
{
    lum_wait_queue_unlock_and_wake(queue, granted);
    if (promiser)
        lum_deque_promise(promiser, false);
}
