/* Puts idle runners to sleep and wakes them. tests/models/sleep.pml checks the protocol.
 *
 * No job is left with everyone asleep. A submitter publishes its job and then looks for sleepers; a runner declares
 * itself asleep and then looks for jobs. One of them sees the other. A promise of the job does as well: see deque.h.
 *
 * Waking costs a system call, so a submitter skips it while there is a searcher: a worker that is searching, and has
 * promised to look again after it stops searching. If it then sees jobs beyond the one that it took, or the pool is
 * too large to look over, it wakes two more searchers, so a sleeping pool wakes as a tree. While nobody sleeps nobody
 * needs to be a searcher, and the pool writes no shared line at all. Threads other than workers may be unwilling to
 * take a job, and leave when their own wait ends, so they are never searchers: they are woken, all together, when no
 * worker is left to wake.
 *
 * While a timer or a request is pending, one sleeper is the watcher. It sleeps in ppoll rather than on its futex, and
 * is the last to be woken for a job. A runner that has slept, and goes back to work, first sees to it that the
 * remaining sleepers have a watcher. */
#include "job/idle.h"

#include "base/clock.h"
#include "base/futex.h"
#include "job/chaos.h"
#include "job/scheduler.h"
#include "job/work_stealing.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    WAKE_FAN_OUT = 2,
    LARGEST_SCAN = 32, /* runners */
};

/* Sleepers that have been taken off the lists, and are to be signalled once the lock is released. */
typedef struct wake_list {
    lum_runner *on_futex[LUM_MAX_EXTERNAL_THREADS];
    uint32_t count;
    bool ring_wake_event;
} wake_list;

lum_status lum_idle_init(lum_idle *idle, uint32_t workers)
{
    idle->helper_levels = workers ? LUM_PRIORITY_LEVELS_BRIEF : LUM_PRIORITY_LEVELS_ALL;
    idle->wake_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return idle->wake_event < 0 ? lum_fail_errno(errno, "cannot make the scheduler's eventfd") : LUM_OK;
}

void lum_idle_free(lum_idle *idle)
{
    if (idle->wake_event >= 0)
        close(idle->wake_event);
}

static void lock_with_wake_list(lum_idle *idle, wake_list *woken)
{
    woken->count = 0;
    woken->ring_wake_event = false;
    lum_spinlock_lock(&idle->lock);
}

static void unlock_and_signal(lum_idle *idle, const wake_list *woken)
{
    lum_spinlock_unlock(&idle->lock);
    for (uint32_t i = 0; i < woken->count; i++)
        lum_futex_wake(&woken->on_futex[i]->sleep);
    if (woken->ring_wake_event)
        eventfd_write(idle->wake_event, 1);
}

/* The caller holds the lock, as for the next four. `step` is 1 or -1. */
static void count_sleeper(lum_idle *idle, const lum_runner *runner, int step)
{
    if (runner->role == LUM_ROLE_WORKER)
        atomic_fetch_add(&idle->workers_asleep, (uint32_t)step);
    if (runner->levels)
        atomic_fetch_add(&idle->takers_asleep, (uint32_t)step);
    atomic_fetch_add(&idle->all_asleep, (uint32_t)step);
}

static lum_list *list_for(lum_idle *idle, const lum_runner *runner)
{
    return runner->role == LUM_ROLE_WORKER ? &idle->workers : &idle->others;
}

static void remove_sleeper(lum_idle *idle, lum_runner *runner, lum_sleep_state state)
{
    lum_list_remove(list_for(idle, runner), &runner->sleep_link);
    count_sleeper(idle, runner, -1);
    atomic_store(&runner->sleep, state);
}

static void mark_woken(lum_idle *idle, lum_runner *runner, lum_sleep_state state, wake_list *woken)
{
    remove_sleeper(idle, runner, state);
    if (runner == idle->watcher)
        woken->ring_wake_event = true;
    else
        woken->on_futex[woken->count++] = runner;
}

static void start_searching(lum_runner *runner)
{
    runner->searcher = true;
    atomic_fetch_add(&runner->scheduler->idle.searchers, 1);
}

/* The latest to fall asleep has the warmest cache. */
static lum_runner *best_sleeper(const lum_idle *idle, const lum_list *list)
{
    lum_link *link = list->last;
    if (link && idle->watcher && link == &idle->watcher->sleep_link && link->previous)
        link = link->previous;
    return link ? LUM_CONTAINER_OF(link, lum_runner, sleep_link) : NULL;
}

/* Wakes workers until there are `wanted` searchers or it has woken WAKE_FAN_OUT, or else the others that take `levels`.
 */
static void wake_for_work(lum_idle *idle, unsigned levels, uint32_t wanted)
{
    wake_list woken;
    lock_with_wake_list(idle, &woken);
    if (lum_list_empty(&idle->workers)) {
        LUM_LIST_FOR_EACH(link, &idle->others) {
            lum_runner *other = LUM_CONTAINER_OF(link, lum_runner, sleep_link);
            if (other->levels & levels)
                mark_woken(idle, other, LUM_WOKEN_FOR_WORK, &woken);
        }
    }
    for (int i = 0; i < WAKE_FAN_OUT && !lum_list_empty(&idle->workers) && atomic_load(&idle->searchers) < wanted;
         i++) {
        lum_runner *worker = best_sleeper(idle, &idle->workers);
        start_searching(worker);
        mark_woken(idle, worker, LUM_WOKEN_FOR_WORK, &woken);
    }
    unlock_and_signal(idle, &woken);
}

void lum_idle_notify_sleepers(lum_idle *idle, unsigned levels)
{
    if (atomic_load(&idle->workers_asleep) ? !atomic_load(&idle->searchers) : levels & idle->helper_levels)
        wake_for_work(idle, levels, 1);
}

void lum_idle_wake(lum_runner *runner)
{
    if (atomic_load(&runner->sleep) != LUM_ASLEEP)
        return;
    lum_idle *idle = &runner->scheduler->idle;
    wake_list woken;
    lock_with_wake_list(idle, &woken);
    if (atomic_load(&runner->sleep) == LUM_ASLEEP)
        mark_woken(idle, runner, LUM_AWAKE, &woken);
    unlock_and_signal(idle, &woken);
}

static bool needs_watcher(const lum_scheduler *scheduler)
{
    const lum_poller *poller = atomic_load(&scheduler->poller);
    return atomic_load(&scheduler->timers.next) != LUM_FOREVER || (poller && atomic_load(&poller->pending));
}

void lum_idle_watch(lum_scheduler *scheduler, lum_time deadline)
{
    lum_idle *idle = &scheduler->idle;
    if (!atomic_load(&idle->all_asleep))
        return;
    wake_list woken;
    lock_with_wake_list(idle, &woken);
    if (idle->watcher) {
        woken.ring_wake_event = deadline < idle->watcher_deadline;
    } else {
        lum_runner *sleeper = best_sleeper(idle, lum_list_empty(&idle->workers) ? &idle->others : &idle->workers);
        if (sleeper)
            mark_woken(idle, sleeper, LUM_AWAKE, &woken);
    }
    unlock_and_signal(idle, &woken);
}

void lum_idle_spin(lum_runner *runner)
{
    lum_idle *idle = &runner->scheduler->idle;
    if (runner->role == LUM_ROLE_WORKER && !runner->searcher && atomic_load(&idle->workers_asleep) &&
        !atomic_load(&idle->searchers))
        start_searching(runner);
}

static bool stop_searching(lum_runner *runner)
{
    if (!runner->searcher)
        return false;
    runner->searcher = false;
    atomic_fetch_sub(&runner->scheduler->idle.searchers, 1);
    return true;
}

/* In a large pool a scan would hold up the job in hand, so it assumes that there are more, and new searchers look. */
static void wake_successors(lum_scheduler *scheduler)
{
    const lum_backlog backlog = atomic_load(&scheduler->runner_count) <= LARGEST_SCAN
                                    ? lum_search_backlog(scheduler, LUM_PRIORITY_LEVELS_ALL)
                                    : (lum_backlog){ WAKE_FAN_OUT, LUM_PRIORITY_LEVELS_ALL };
    if (backlog.jobs)
        wake_for_work(&scheduler->idle, backlog.levels, backlog.jobs);
}

void lum_idle_end(lum_runner *runner, bool slept)
{
    lum_scheduler *scheduler = runner->scheduler;
    lum_chaos_delay(runner);
    if (stop_searching(runner) && atomic_load(&scheduler->idle.takers_asleep))
        wake_successors(scheduler);
    if (slept && needs_watcher(scheduler))
        lum_idle_watch(scheduler, LUM_FOREVER);
}

static void watch(lum_scheduler *scheduler, lum_time deadline)
{
    const lum_poller *poller = atomic_load(&scheduler->poller);
    struct pollfd sources[] = {
        { .fd = scheduler->idle.wake_event, .events = POLLIN },
        { .fd = poller ? poller->descriptor : -1, .events = POLLIN },
    };
    const struct timespec timeout = lum_time_to_timespec(deadline - lum_clock_now());
    if (ppoll(sources, LUM_COUNT_OF(sources), deadline == LUM_FOREVER ? NULL : &timeout, NULL) > 0 &&
        sources[0].revents)
        eventfd_read(scheduler->idle.wake_event, &(eventfd_t){ 0 });
}

/* Returns whether it is the watcher, and then brings `*deadline` forward to the next timer. */
static bool add_sleeper(lum_runner *runner, lum_time *deadline)
{
    lum_scheduler *scheduler = runner->scheduler;
    lum_idle *idle = &scheduler->idle;
    lum_spinlock_lock(&idle->lock);
    lum_list_append(list_for(idle, runner), &runner->sleep_link);
    atomic_store(&runner->sleep, LUM_ASLEEP);
    count_sleeper(idle, runner, 1);
    const bool watching = !idle->watcher && needs_watcher(scheduler);
    if (watching) {
        const lum_time next_timer = atomic_load(&scheduler->timers.next);
        idle->watcher = runner;
        idle->watcher_deadline = *deadline = LUM_MIN(*deadline, next_timer);
    }
    lum_spinlock_unlock(&idle->lock);
    return watching;
}

static void end_sleep(lum_runner *runner)
{
    lum_idle *idle = &runner->scheduler->idle;
    lum_spinlock_lock(&idle->lock);
    if (atomic_load(&runner->sleep) == LUM_ASLEEP)
        remove_sleeper(idle, runner, LUM_AWAKE);
    if (idle->watcher == runner)
        idle->watcher = NULL;
    lum_spinlock_unlock(&idle->lock);
}

bool lum_idle_sleep(lum_runner *runner)
{
    lum_pin_review(&runner->pin);
    lum_time deadline = runner->own_wait ? runner->own_wait->deadline : LUM_FOREVER;
    const bool was_searcher = stop_searching(runner);
    lum_chaos_delay(runner);
    const bool watching = add_sleeper(runner, &deadline);
    lum_chaos_delay(runner);

    const bool jobs_in_sight = lum_search_backlog(runner->scheduler, runner->levels).jobs > 0;
    if (!jobs_in_sight && !lum_search_must_leave(runner)) {
        if (watching)
            watch(runner->scheduler, deadline);
        else
            lum_futex_wait(&runner->sleep, LUM_ASLEEP, deadline);
    }
    end_sleep(runner);
    /* The jobs' submitters may have relied on it, so it still owes them the waking of successors. */
    if (was_searcher && jobs_in_sight && !runner->searcher)
        start_searching(runner);
    return jobs_in_sight || atomic_load(&runner->sleep) == LUM_WOKEN_FOR_WORK;
}
