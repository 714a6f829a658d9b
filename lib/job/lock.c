/* Mutexes and read-write locks.
 *
 * A lock is handed straight to the waiters at the head of its queue, and nobody overtakes a waiter, so neither readers
 * nor writers starve. The exception is a coroutine, which is only told to try again: it cannot run before the next
 * frame, and the main thread may want the lock before then. */
#include "job/lock.h"

#include "base/sized_struct.h"

#include <lumina/log.h>
#include <lumina/sync.h>

#include <stdlib.h>

/* Most critical sections are shorter than a park. */
enum {
    SPIN_ROUNDS = 8,
    SPINS_PER_ROUND = 8
};

static bool admits(const lum_lock *lock, bool shared)
{
    return !lock->writer && (shared || !lock->readers);
}

static void occupy(lum_lock *lock, lum_job_state *job_state, bool shared)
{
    if (shared)
        lock->readers++;
    else
        lock->writer = job_state;
}

static void grant_and_unlock(lum_lock *lock)
{
    lum_list granted = { 0 };
    LUM_LIST_FOR_EACH(link, &lock->base.queue.waiters) {
        lum_waiter *waiter = lum_waiter_of(link);
        lum_lock_request *request = waiter->detail;
        if (!admits(lock, request->shared))
            break;
        if (!lum_wait_queue_grant(&lock->base.queue, waiter, &granted))
            continue;
        request->owned = !waiter->fiber || !waiter->fiber->coroutine_set;
        if (request->owned)
            occupy(lock, waiter->job_state, request->shared);
        else
            lock->recalled++;
    }
    lum_wait_queue_unlock_and_wake(&lock->base.queue, &granted);
}

/* Returns with the queue locked if it fails. */
static bool take_if_free(lum_lock *lock, const lum_thread_state *thread, bool shared, bool patient)
{
    for (int round = patient ? SPIN_ROUNDS : 0;; round--) {
        lum_wait_queue_lock(&lock->base.queue);
        if (!lum_list_empty(&lock->base.queue.waiters))
            return false;
        if (admits(lock, shared))
            break;
        if (round == 0)
            return false;
        lum_wait_queue_unlock(&lock->base.queue);
        for (int i = 0; i < SPINS_PER_ROUND; i++)
            lum_cpu_relax();
    }
    occupy(lock, thread->job_stack->top, shared);
    lum_wait_queue_unlock(&lock->base.queue);
    return true;
}

static lum_status contend(lum_lock *lock, bool shared, lum_time timeout)
{
    lum_lock_request request = { .shared = shared };
    const lum_thread_state *thread = lum_thread_state_current();
    while (!request.owned && !take_if_free(lock, thread, shared, timeout > 0)) {
        lum_waiter waiter;
        lum_waiter_init(&waiter, thread, &lock->base.subject, timeout);
        waiter.detail = &request;
        const lum_status status = lum_wait(&lock->base.queue, &waiter);
        if (status != LUM_OK) {
            /* Those behind it may have been waiting only for it. */
            lum_wait_queue_lock(&lock->base.queue);
            grant_and_unlock(lock);
            return status;
        }
        if (!request.owned) {
            lum_wait_queue_lock(&lock->base.queue);
            lock->recalled--;
            lum_wait_queue_unlock(&lock->base.queue);
        }
        if (timeout != LUM_FOREVER)
            timeout = waiter.deadline - lum_clock_now();
    }
    return LUM_OK;
}

static lum_lock **find_read(const lum_lock *lock, lum_job_state *job_state)
{
    for (size_t i = 0; i < job_state->read_count; i++)
        if (job_state->read_held[i] == lock)
            return &job_state->read_held[i];
    return NULL;
}

bool lum_lock_is_written_by(lum_lock *lock, const lum_job_state *job_state)
{
    if (!job_state->held)
        return false;
    lum_wait_queue_lock(&lock->base.queue);
    const bool writer = lock->writer == job_state;
    lum_wait_queue_unlock(&lock->base.queue);
    return writer;
}

lum_status lum_lock_acquire(lum_lock *lock, bool shared, lum_time timeout)
{
    lum_thread_state *thread = lum_thread_state_current();
    lum_job_state *job_state = thread->job_stack->top;
    const bool reading = find_read(lock, job_state) != NULL;
    if (lum_lock_is_written_by(lock, job_state) || (reading && !shared))
        return lum_fail(LUM_ERROR_DEADLOCK, "%s already holds %s", lum_job_state_label(job_state).text,
                        lum_subject_label(&lock->base.subject).text);
    if (shared && job_state->read_count == LUM_MAX_READ_LOCKS)
        return lum_fail(LUM_ERROR_LIMIT, "%s holds %d read locks, which is the limit",
                        lum_job_state_label(job_state).text, LUM_MAX_READ_LOCKS);

    /* A second read does not queue: it could end up behind a writer that waits for the first. */
    lum_status status = thread->fiber ? LUM_OK : lum_thread_state_watch_exit(thread);
    if (status == LUM_OK && !reading)
        status = contend(lock, shared, timeout);
    if (status != LUM_OK)
        return status;
    if (shared) {
        job_state->read_held[job_state->read_count++] = lock;
    } else {
        lock->next_held = job_state->held;
        job_state->held = lock;
    }
    return LUM_OK;
}

lum_status lum_lock_release(lum_lock *lock, lum_job_state *job_state)
{
    lum_lock **read = find_read(lock, job_state);
    if (read) {
        *read = job_state->read_held[--job_state->read_count];
        if (find_read(lock, job_state))
            return LUM_OK;
    } else {
        lum_lock **held = &job_state->held;
        while (*held && *held != lock)
            held = &(*held)->next_held;
        if (!*held)
            return lum_fail(LUM_ERROR_WRONG_PLACE, "%s unlocks %s, which it does not hold",
                            lum_job_state_label(job_state).text, lum_subject_label(&lock->base.subject).text);
        *held = lock->next_held;
    }
    lum_wait_queue_lock(&lock->base.queue);
    if (read)
        lock->readers--;
    else
        lock->writer = NULL;
    grant_and_unlock(lock);
    return LUM_OK;
}

void lum_lock_release_forgotten(lum_job_state *job_state)
{
    while (job_state->held || job_state->read_count) {
        lum_lock *lock = job_state->held ? job_state->held : job_state->read_held[0];
        LUM_LOG_ERROR("job", "%s ended while holding %s, which has been released for it",
                      lum_job_state_label(job_state).text, lum_subject_label(&lock->base.subject).text);
        lum_lock_release(lock, job_state);
    }
}

static void destroy(lum_lock *lock)
{
    lum_wait_queue_lock(&lock->base.queue);
    if (lum_waitable_unlock_if_unused(&lock->base, !admits(lock, false) || lock->recalled))
        free(lock);
}

static lum_status announce_and_acquire(lum_lock *lock, bool shared, lum_time timeout)
{
    lum_wait_announce(lum_thread_state_current(), &lock->base.subject, timeout);
    return lum_lock_acquire(lock, shared, timeout);
}

lum_mutex *lum_mutex_create(const char *name)
{
    return lum_waitable_create(sizeof(lum_mutex), LUM_WAIT_MUTEX, name);
}

void lum_mutex_destroy(lum_mutex *mutex)
{
    if (mutex)
        destroy(&mutex->lock);
}

lum_status lum_mutex_lock_for(lum_mutex *mutex, lum_time timeout)
{
    LUM_REQUIRE_ARGUMENT(mutex, LUM_ERROR_INVALID);
    return announce_and_acquire(&mutex->lock, false, timeout);
}

lum_status lum_mutex_lock(lum_mutex *mutex)
{
    return lum_mutex_lock_for(mutex, LUM_FOREVER);
}

lum_status lum_mutex_unlock(lum_mutex *mutex)
{
    LUM_REQUIRE_ARGUMENT(mutex, LUM_ERROR_INVALID);
    return lum_lock_release(&mutex->lock, lum_thread_state_current()->job_stack->top);
}

lum_rwlock *lum_rwlock_create(const char *name)
{
    return lum_waitable_create(sizeof(lum_rwlock), LUM_WAIT_RWLOCK, name);
}

void lum_rwlock_destroy(lum_rwlock *rwlock)
{
    if (rwlock)
        destroy(&rwlock->lock);
}

lum_status lum_rwlock_read_for(lum_rwlock *rwlock, lum_time timeout)
{
    LUM_REQUIRE_ARGUMENT(rwlock, LUM_ERROR_INVALID);
    return announce_and_acquire(&rwlock->lock, true, timeout);
}

lum_status lum_rwlock_read(lum_rwlock *rwlock)
{
    return lum_rwlock_read_for(rwlock, LUM_FOREVER);
}

lum_status lum_rwlock_write_for(lum_rwlock *rwlock, lum_time timeout)
{
    LUM_REQUIRE_ARGUMENT(rwlock, LUM_ERROR_INVALID);
    return announce_and_acquire(&rwlock->lock, false, timeout);
}

lum_status lum_rwlock_write(lum_rwlock *rwlock)
{
    return lum_rwlock_write_for(rwlock, LUM_FOREVER);
}

lum_status lum_rwlock_unlock(lum_rwlock *rwlock)
{
    LUM_REQUIRE_ARGUMENT(rwlock, LUM_ERROR_INVALID);
    return lum_lock_release(&rwlock->lock, lum_thread_state_current()->job_stack->top);
}
