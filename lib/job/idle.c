/* The sleep and wake protocol, which tests/models/sleep.pml checks.
 *
 * No job is left with everyone asleep. A submitter publishes its job and then looks for sleepers; a runner declares
 * itself asleep and then looks for jobs. One of them sees the other. A promise of the job does as well: see deque.h.
 *
 * Waking costs a system call, so a submitter skips it while there is a lookout: a worker that is searching, and has
 * promised to look again after it gives up the title. If it then sees jobs beyond the one that it took, or the pool is
 * too large to look over, it wakes two more lookouts, so a sleeping pool wakes as a tree. While nobody sleeps nobody
 * needs to be a lookout, and the pool writes no shared line at all. Threads other than workers may be unwilling to take
 * a job, and leave when their own wait ends, so they are never lookouts: they are woken, all together, when no worker
 * is left to wake.
 *
 * While a timer or a request is pending, one sleeper is the watcher. It sleeps in ppoll rather than on its futex, and
 * is the last to be woken for a job. A runner that has slept, and goes back to work, first sees to it that the
 * remaining sleepers have a watcher. */
#include "job/idle.h"

#include "base/clock.h"
#include "base/futex.h"
#include "job/chaos.h"
#include "job/scheduler.h"
#include "job/search.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    WAKE_FAN_OUT = 2,
    LARGEST_SURVEY = 32, /* runners */
};

/* Sleepers that have been taken off the lists, and are to be signalled once the lock is released. */
typedef struct roll {
    lum_runner *on_futex[LUM_MAX_EXTERNAL_THREADS];
    uint32_t count;
    bool ring_bell;
} roll;

lum_status lum_idle_init(lum_idle *idle, uint32_t workers)
{
    idle->helper_lanes = workers ? LUM_LANES_BRIEF : LUM_LANES_ALL;
    idle->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return idle->bell < 0 ? lum_fail_errno(errno, "cannot make the scheduler's eventfd") : LUM_OK;
}

void lum_idle_free(lum_idle *idle)
{
    if (idle->bell >= 0)
        close(idle->bell);
}

static void lock_with_roll(lum_idle *idle, roll *woken)
{
    woken->count = 0;
    woken->ring_bell = false;
    lum_spinlock_lock(&idle->lock);
}

static void unlock_and_signal(lum_idle *idle, const roll *woken)
{
    lum_spinlock_unlock(&idle->lock);
    for (uint32_t i = 0; i < woken->count; i++)
        lum_futex_wake(&woken->on_futex[i]->sleep);
    if (woken->ring_bell)
        eventfd_write(idle->bell, 1);
}

/* The caller holds the lock, as for the next four. `step` is 1 or -1. */
static void count_sleeper(lum_idle *idle, const lum_runner *runner, int step)
{
    if (runner->role == LUM_ROLE_WORKER)
        atomic_fetch_add(&idle->workers_asleep, (uint32_t)step);
    if (runner->lanes)
        atomic_fetch_add(&idle->takers_asleep, (uint32_t)step);
    atomic_fetch_add(&idle->all_asleep, (uint32_t)step);
}

static lum_list *list_for(lum_idle *idle, const lum_runner *runner)
{
    return runner->role == LUM_ROLE_WORKER ? &idle->workers : &idle->others;
}

static void strike_off(lum_idle *idle, lum_runner *runner, lum_sleep_state state)
{
    lum_list_remove(list_for(idle, runner), &runner->sleep_link);
    count_sleeper(idle, runner, -1);
    atomic_store(&runner->sleep, state);
}

static void rouse(lum_idle *idle, lum_runner *runner, lum_sleep_state state, roll *woken)
{
    strike_off(idle, runner, state);
    if (runner == idle->watcher)
        woken->ring_bell = true;
    else
        woken->on_futex[woken->count++] = runner;
}

static void become_lookout(lum_runner *runner)
{
    runner->lookout = true;
    atomic_fetch_add(&runner->scheduler->idle.lookouts, 1);
}

/* The latest to fall asleep has the warmest cache. */
static lum_runner *best_sleeper(const lum_idle *idle, const lum_list *list)
{
    lum_link *link = list->last;
    if (link && idle->watcher && link == &idle->watcher->sleep_link && link->previous)
        link = link->previous;
    return link ? LUM_CONTAINER_OF(link, lum_runner, sleep_link) : NULL;
}

/* Wakes workers until there are `wanted` lookouts or it has woken WAKE_FAN_OUT, or else the others that take `lanes`.
 */
static void wake_for_work(lum_idle *idle, unsigned lanes, uint32_t wanted)
{
    roll woken;
    lock_with_roll(idle, &woken);
    if (lum_list_empty(&idle->workers)) {
        LUM_LIST_FOR_EACH(link, &idle->others) {
            lum_runner *other = LUM_CONTAINER_OF(link, lum_runner, sleep_link);
            if (other->lanes & lanes)
                rouse(idle, other, LUM_WOKEN_FOR_WORK, &woken);
        }
    }
    for (int i = 0; i < WAKE_FAN_OUT && !lum_list_empty(&idle->workers) && atomic_load(&idle->lookouts) < wanted; i++) {
        lum_runner *worker = best_sleeper(idle, &idle->workers);
        become_lookout(worker);
        rouse(idle, worker, LUM_WOKEN_FOR_WORK, &woken);
    }
    unlock_and_signal(idle, &woken);
}

void lum_idle_notify_sleepers(lum_idle *idle, unsigned lanes)
{
    if (atomic_load(&idle->workers_asleep) ? !atomic_load(&idle->lookouts) : lanes & idle->helper_lanes)
        wake_for_work(idle, lanes, 1);
}

void lum_idle_wake(lum_runner *runner)
{
    if (atomic_load(&runner->sleep) != LUM_ASLEEP)
        return;
    lum_idle *idle = &runner->scheduler->idle;
    roll woken;
    lock_with_roll(idle, &woken);
    if (atomic_load(&runner->sleep) == LUM_ASLEEP)
        rouse(idle, runner, LUM_AWAKE, &woken);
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
    roll woken;
    lock_with_roll(idle, &woken);
    if (idle->watcher) {
        woken.ring_bell = deadline < idle->watcher_deadline;
    } else {
        lum_runner *sleeper = best_sleeper(idle, lum_list_empty(&idle->workers) ? &idle->others : &idle->workers);
        if (sleeper)
            rouse(idle, sleeper, LUM_AWAKE, &woken);
    }
    unlock_and_signal(idle, &woken);
}

void lum_idle_spin(lum_runner *runner)
{
    lum_idle *idle = &runner->scheduler->idle;
    if (runner->role == LUM_ROLE_WORKER && !runner->lookout && atomic_load(&idle->workers_asleep) &&
        !atomic_load(&idle->lookouts))
        become_lookout(runner);
}

static bool resign_as_lookout(lum_runner *runner)
{
    if (!runner->lookout)
        return false;
    runner->lookout = false;
    atomic_fetch_sub(&runner->scheduler->idle.lookouts, 1);
    return true;
}

/* In a large pool a survey would hold up the job in hand, so it assumes that there are more, and new lookouts look. */
static void wake_successors(lum_scheduler *scheduler)
{
    const lum_backlog backlog = atomic_load(&scheduler->runner_count) <= LARGEST_SURVEY
                                    ? lum_search_survey(scheduler, LUM_LANES_ALL)
                                    : (lum_backlog){ WAKE_FAN_OUT, LUM_LANES_ALL };
    if (backlog.jobs)
        wake_for_work(&scheduler->idle, backlog.lanes, backlog.jobs);
}

void lum_idle_end(lum_runner *runner, bool slept)
{
    lum_scheduler *scheduler = runner->scheduler;
    lum_chaos_delay(runner);
    if (resign_as_lookout(runner) && atomic_load(&scheduler->idle.takers_asleep))
        wake_successors(scheduler);
    if (slept && needs_watcher(scheduler))
        lum_idle_watch(scheduler, LUM_FOREVER);
}

static void watch(lum_scheduler *scheduler, lum_time deadline)
{
    const lum_poller *poller = atomic_load(&scheduler->poller);
    struct pollfd sources[] = {
        { .fd = scheduler->idle.bell, .events = POLLIN },
        { .fd = poller ? poller->descriptor : -1, .events = POLLIN },
    };
    const struct timespec timeout = lum_time_to_timespec(deadline - lum_clock_now());
    if (ppoll(sources, LUM_COUNT_OF(sources), deadline == LUM_FOREVER ? NULL : &timeout, NULL) > 0 &&
        sources[0].revents)
        eventfd_read(scheduler->idle.bell, &(eventfd_t){ 0 });
}

/* Returns whether it is the watcher, and then brings `*deadline` forward to the next timer. */
static bool lie_down(lum_runner *runner, lum_time *deadline)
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

static void get_up(lum_runner *runner)
{
    lum_idle *idle = &runner->scheduler->idle;
    lum_spinlock_lock(&idle->lock);
    if (atomic_load(&runner->sleep) == LUM_ASLEEP)
        strike_off(idle, runner, LUM_AWAKE);
    if (idle->watcher == runner)
        idle->watcher = NULL;
    lum_spinlock_unlock(&idle->lock);
}

bool lum_idle_sleep(lum_runner *runner)
{
    lum_pin_review(&runner->pin);
    lum_time deadline = runner->errand ? runner->errand->deadline : LUM_FOREVER;
    const bool was_lookout = resign_as_lookout(runner);
    lum_chaos_delay(runner);
    const bool watching = lie_down(runner, &deadline);
    lum_chaos_delay(runner);

    const bool jobs_in_sight = lum_search_survey(runner->scheduler, runner->lanes).jobs > 0;
    if (!jobs_in_sight && !lum_search_must_leave(runner)) {
        if (watching)
            watch(runner->scheduler, deadline);
        else
            lum_futex_wait(&runner->sleep, LUM_ASLEEP, deadline);
    }
    get_up(runner);
    /* The jobs' submitters may have relied on it, so it still owes them the waking of successors. */
    if (was_lookout && jobs_in_sight && !runner->lookout)
        become_lookout(runner);
    return jobs_in_sight || atomic_load(&runner->sleep) == LUM_WOKEN_FOR_WORK;
}
