/* Runs passes over the log's rings.
 *
 * While lines keep coming the backend naps between passes, and a caller pays for no system call. After a few empty
 * passes it asks to be told of the next line, and sleeps until then.
 *
 * Where there is no backend (it could not start, the process is exiting, or this is the child of a fork) each caller
 * makes a pass itself. */
#include "log/backend.h"

#include "base/clock.h"
#include "base/fiber_state.h"
#include "base/futex.h"
#include "base/thread.h"
#include "log/drain.h"
#include "log/safe_write.h"
#include "log/sink.h"
#include "log/spool.h"

#include <errno.h>
#include <unistd.h>

#define NAP LUM_MILLISECONDS(10)
#define STAY_AWAKE LUM_MILLISECONDS(40)
#define EXIT_PATIENCE LUM_SECONDS(1)
#define READER_PATIENCE LUM_SECONDS(4) /* at exit */

/* A second without progress is counted in slices, so that a stop in a debugger uses up only one. */
#define PATIENCE_SLICE LUM_MILLISECONDS(100)

enum {
    PATIENCE_SLICES = 10,
    BUSY_PASS = 2048 /* lines; after so many, more are surely waiting */
};

typedef enum backend_state {
    UNSTARTED,
    STARTING,
    RUNNING,
    ABSENT
} backend_state;

typedef enum rescue_state {
    RESCUE_NONE,
    RESCUE_BEGUN,
    RESCUE_DONE
} rescue_state;

LUM_CACHE_ALIGNED atomic_bool lum_backend_needs_telling = true;

static struct LUM_CACHE_ALIGNED {
    _Atomic backend_state state;
    atomic_bool exiting;
    pthread_t thread;
    _Atomic int32_t thread_id;
    lum_time (*_Atomic task)(void);
    _Atomic uint32_t wake_word;         /* the backend sleeps on this */
    _Atomic int32_t drainer;            /* the id of the thread in a pass, or 0 */
    _Atomic uint32_t passes;            /* those who wait for a pass sleep on this */
    _Atomic uint64_t requested, served; /* flushes */
    _Atomic uint64_t stuck_at;          /* one more than the progress at which someone's patience last ran out */
    _Atomic uint32_t rescue;
} backend;

void lum_backend_wake(void)
{
    backend.wake_word++;
    lum_futex_wake(&backend.wake_word);
}

/* Returns false if another thread is in a pass. */
static bool try_pass(size_t *lines)
{
    if (!atomic_compare_exchange_strong(&backend.drainer, &(int32_t){ 0 }, gettid()))
        return false;
    const uint64_t requested = backend.requested;
    *lines = lum_log_drain();
    backend.served = requested;
    backend.drainer = 0;
    backend.passes++;
    lum_futex_wake(&backend.passes);
    return true;
}

/* Returns when to look at the rings again. `*active_at` is when there were last lines, or word of them. */
static lum_time plan_sleep(bool active, lum_time *active_at, lum_time *asked_at)
{
    const lum_time now = lum_clock_now();
    if (active || (*asked_at && !lum_backend_needs_telling)) {
        *active_at = now;
        *asked_at = 0;
        lum_backend_needs_telling = false;
    } else if (*asked_at == 0 && now - *active_at >= STAY_AWAKE) {
        *asked_at = now;
        lum_backend_needs_telling = true;
    }
    return now + NAP;
}

static void run_backend(void *unused)
{
    (void)unused;
    backend.thread_id = gettid();
    lum_time active_at = 0, asked_at = 0;
    for (uint32_t wake_word = backend.wake_word; backend.state != ABSENT; wake_word = backend.wake_word) {
        const bool last_look = asked_at && lum_clock_now() - asked_at >= NAP;
        size_t lines = 0;
        const bool active = !try_pass(&lines) || lines > 0;
        const lum_time nap_end = plan_sleep(active, &active_at, &asked_at);
        const lum_time rings_due = last_look && asked_at ? LUM_FOREVER : nap_end;

        lum_time (*task)(void) = backend.task;
        const lum_time task_due = task ? task() : LUM_FOREVER;
        if (lines < BUSY_PASS)
            lum_futex_wait(&backend.wake_word, wake_word, LUM_MIN(rings_due, task_due));
    }
}

/* Does nothing unless the state is `from`. */
static lum_status start_backend(backend_state from)
{
    if (backend.exiting || !atomic_compare_exchange_strong(&backend.state, &from, STARTING))
        return LUM_OK;
    const lum_status status = lum_thread_start(&backend.thread, LUM_BACKEND_NAME, LUM_UNPINNED, run_backend, NULL);
    backend.state = status == LUM_OK ? RUNNING : ABSENT;
    if (status != LUM_OK)
        lum_backend_needs_telling = true;
    return status;
}

LUM_COLD void lum_backend_tell(void)
{
    const int saved_errno = errno;
    if (backend.state == UNSTARTED) {
        const lum_error saved_error = lum_fiber_state_current()->error;
        start_backend(UNSTARTED);
        lum_fiber_state_current()->error = saved_error;
    }
    if (backend.state == ABSENT) {
        lum_backend_await_pass();
    } else {
        if (backend.state == RUNNING)
            lum_backend_needs_telling = false;
        lum_backend_wake();
    }
    errno = saved_errno;
}

lum_status lum_backend_set_task(lum_time (*task)(void))
{
    backend.task = task;
    const lum_status status = start_backend(backend.state == ABSENT ? ABSENT : UNSTARTED);
    lum_backend_wake();
    return status;
}

static bool has_backend(void)
{
    const backend_state state = backend.state;
    return state == STARTING || state == RUNNING;
}

bool lum_backend_may_spool(void)
{
    return has_backend() && backend.rescue == RESCUE_NONE;
}

/* The backend cannot wait for itself, nor can a sink wait for the pass that called it. */
static bool inside_log(void)
{
    const int32_t self = gettid();
    return backend.drainer == self || (backend.thread_id == self && has_backend());
}

static bool await_pass(lum_time deadline, bool may_drain)
{
    uint64_t progress = lum_backend_progress;
    if (backend.stuck_at == progress + 1 || backend.rescue != RESCUE_NONE || inside_log())
        return false;
    const uint64_t ticket = ++backend.requested;
    lum_backend_wake();
    for (int slices = 0; slices < PATIENCE_SLICES;) {
        const uint32_t passes = backend.passes;
        if (backend.served >= ticket)
            return true;
        if (!has_backend() && may_drain && try_pass(&(size_t){ 0 }))
            return true;
        const lum_time now = lum_clock_now();
        if (now >= deadline)
            return false;
        slices += !lum_futex_wait(&backend.passes, passes, LUM_MIN(now + PATIENCE_SLICE, deadline));
        if (progress != lum_backend_progress) {
            progress = lum_backend_progress;
            slices = 0;
        }
    }
    backend.stuck_at = progress + 1;
    return false;
}

bool lum_backend_await_pass(void)
{
    return await_pass(LUM_FOREVER, true);
}

bool lum_log_flush_until(lum_time deadline)
{
    if (!await_pass(deadline, true))
        return false;
    lum_spools_flush(deadline);
    return true;
}

lum_status lum_log_flush(void)
{
    if (inside_log())
        return lum_fail(LUM_ERROR_WRONG_PLACE, "lum_log_flush cannot be called from a sink");
    if (!lum_log_flush_until(LUM_FOREVER))
        return lum_fail(LUM_ERROR_TIMEOUT, "cannot flush the log: a sink has been stuck for a second");
    return LUM_OK;
}

static void rescue_lines(lum_time deadline)
{
    if (!atomic_compare_exchange_strong(&backend.rescue, &(uint32_t){ RESCUE_NONE }, RESCUE_BEGUN)) {
        while (backend.rescue == RESCUE_BEGUN && lum_futex_wait(&backend.rescue, RESCUE_BEGUN, deadline))
            continue;
        return;
    }
    const int32_t drainer = atomic_exchange(&backend.drainer, gettid());
    lum_sinks_take_over(drainer != 0 && drainer != gettid(), deadline);
    lum_log_drain();
    backend.rescue = RESCUE_DONE;
    lum_futex_wake(&backend.rescue);
}

static lum_time halfway_to(lum_time deadline)
{
    const lum_time now = lum_clock_now();
    return now + (deadline - now) / 2;
}

/* The backend gets half the time, since it can serve the callbacks too. */
void lum_log_crash_flush(lum_time deadline)
{
    const int saved_errno = errno;
    const bool drained = has_backend() && await_pass(halfway_to(deadline), false);
    lum_spools_finish(drained ? deadline : halfway_to(deadline));
    if (!drained)
        rescue_lines(deadline);
    errno = saved_errno;
}

/* Runs after the program's atexit handlers and destructors, which may log. */
__attribute__((destructor(101))) static void stop_backend(void)
{
    backend.exiting = true;
    const bool flushed = lum_backend_await_pass();
    lum_spools_finish(lum_deadline_after(READER_PATIENCE));
    const bool running = atomic_exchange(&backend.state, ABSENT) == RUNNING;
    if (!flushed) {
        rescue_lines(lum_deadline_after(EXIT_PATIENCE));
    } else if (running) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += EXIT_PATIENCE / LUM_SECONDS(1);
        lum_backend_wake();
        pthread_timedjoin_np(backend.thread, NULL, &deadline);
    }
    lum_backend_needs_telling = true;
}

/* A child is likely to call exec or _exit next, so it writes each line before the call returns. */
static void go_on_alone_in_child(void)
{
    if (backend.state != UNSTARTED)
        backend.state = ABSENT;
    backend.drainer = 0;
    backend.stuck_at = 0;
    lum_backend_needs_telling = true;
}

__attribute__((constructor(101))) static void guard_against_fork(void)
{
    pthread_atfork(NULL, NULL, go_on_alone_in_child);
}
