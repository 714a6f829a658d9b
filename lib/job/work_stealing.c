/* Finds a runner's next job: in its own deques, in the global queues, or by stealing.
 *
 * Level by level, it takes its own newest job, whose data is still in the cache, and then the global queue's oldest.
 * Only with nothing left does it steal. Strict order could starve a job for ever, so every LUM_FAIRNESS_PERIOD picks it
 * takes the oldest job from a priority level and a source that it reaches in rotation.
 *
 * A theft moves cache lines, and most jobs are gone within nanoseconds because their submitter runs them. So unless its
 * last theft has paid, a thief takes only a job that it has seen on two looks, and it looks less often for as long as
 * stealing does not pay. */
#include "job/work_stealing.h"

#include "base/clock.h"
#include "job/chaos.h"
#include "job/quiescence.h"
#include "job/submit.h"

enum {
    MAX_EVASIONS = 4,
    LOOKS_AFTER_SIGHTING = 8,
    STEPS_OF_LONG_PAUSE = 16,

    /* In nanoseconds. */
    SECOND_LOOK = 400,
    SHORTEST_REST = 200,
    LONGEST_REST = 12800,
    LONG_PAUSE = 1000,
    WORTHWHILE_STEAL = 2000, /* how long stolen jobs must last to have paid for the theft */
    WORTHWHILE_JOB = 100,    /* and how much longer for each of them */
    SPIN_TIME = 25000,       /* about what it costs to sleep and be woken */
    BRIEF_SPIN_TIME = 2000,
    LONGEST_EXTRA_SPIN = 100000,
    LONG_SLEEP = 250000,
};

static bool take_own(lum_runner *runner, lum_priority_level level, lum_job *job)
{
    return lum_deque_peek(&runner->deques[level]) && lum_deque_pop(&runner->deques[level], job);
}

/* In chaos mode a fiber goes on on another thread, if one takes it soon enough. */
static bool forces_migration(lum_runner *runner, const lum_job *job)
{
    lum_fiber_context *fiber = job->data;
    if (!lum_job_is_resumption(job) || fiber->thread != lum_thread_state_current() ||
        !runner->scheduler->worker_count || fiber->forced_migrations++ >= MAX_EVASIONS)
        return false;
    lum_submit_node_last(runner, &fiber->node);
    sched_yield();
    return true;
}

static bool take_from_global_queue(lum_runner *runner, lum_priority_level level, lum_job *job)
{
    lum_global_queue *global_queue = &runner->scheduler->global_queues[level];
    lum_job_node *node;
    if (!lum_global_queue_count(global_queue) || !lum_global_queue_pop(global_queue, job, &node))
        return false;
    if (node && !lum_job_is_resumption(job))
        lum_node_give(runner, node);
    return !(LUM_UNLIKELY(runner->chaos) && forces_migration(runner, job));
}

/* Gives one job, and keeps the rest of what it stole in its own deque. Returns how many it took. */
static uint32_t steal(lum_runner *runner, lum_deque *victim, lum_priority_level level, const lum_counter_impl *counter,
                      lum_job *job)
{
    lum_deque *own = &runner->deques[level];
    if (!own->capacity && lum_deque_count(victim) > 1)
        lum_submit_make_room(runner, level); /* without room it takes just one */
    const int32_t room = victim == own || counter ? 0 : (int32_t)own->room - lum_deque_count(own) - 1;

    lum_job stolen[LUM_DEQUE_MAX_STEAL];
    lum_chaos_delay(runner);
    const uint32_t count =
        lum_deque_steal(victim, counter, stolen, (uint32_t)LUM_MIN(LUM_MAX(room, 1), LUM_DEQUE_MAX_STEAL));
    for (uint32_t i = 1; i < count; i++) {
        *lum_deque_next_slot(own) = stolen[i];
        lum_deque_publish(own);
    }
    /* A runner that fell asleep during the theft did not see these jobs. */
    if (atomic_load(&runner->scheduler->idle.takers_asleep) && (count > 1 || lum_deque_count(victim) > 0))
        lum_idle_notify(&runner->scheduler->idle, level);
    if (!count)
        return 0;
    if (victim != own)
        lum_statistic_add(&runner->steals, count);
    *job = stolen[0];
    return count;
}

/* Visits the other runners, from a random one on. */
typedef struct round {
    const lum_runner *visitor;
    uint32_t count, next, left;
} round;

static round begin_round(lum_runner *runner)
{
    const uint32_t count = atomic_load(&runner->scheduler->runner_count);
    return (round){ runner, count, lum_random_below(&runner->random, count), count };
}

static lum_deque *next_nonempty(round *tour, lum_priority_level level)
{
    while (tour->left) {
        lum_runner *victim = tour->visitor->scheduler->runners[tour->next];
        tour->next = tour->next + 1 == tour->count ? 0 : tour->next + 1;
        tour->left--;
        if (victim != tour->visitor && lum_deque_count(&victim->deques[level]) > 0)
            return &victim->deques[level];
    }
    return NULL;
}

static bool steal_from_anyone(lum_runner *runner, lum_priority_level level, const lum_counter_impl *counter,
                              lum_job *job)
{
    round tour = begin_round(runner);
    for (lum_deque *victim; (victim = next_nonempty(&tour, level));)
        if (steal(runner, victim, level, counter, job))
            return true;
    return false;
}

/* The hint is cleared before the look, so a job submitted meanwhile sets it again. */
static bool steal_high(lum_runner *runner, lum_job *job)
{
    atomic_store(&runner->scheduler->high_hint, false);
    if (!steal_from_anyone(runner, LUM_PRIORITY_LEVEL_HIGH, NULL, job))
        return false;
    atomic_store(&runner->scheduler->high_hint, true);
    return true;
}

static bool steal_urgent(lum_runner *runner, lum_job *job)
{
    for (lum_priority_level level = 0; level < LUM_PRIORITY_LEVEL_LOW; level++)
        if (runner->levels & 1u << level && steal_from_anyone(runner, level, NULL, job))
            return true;
    return false;
}

static bool take_oldest(lum_runner *runner, uint32_t turn, lum_job *job)
{
    const lum_priority_level level = turn % LUM_PRIORITY_LEVEL_COUNT;
    if (!(runner->levels & 1u << level))
        return false;
    lum_deque *own = &runner->deques[level];
    for (uint32_t tried = 0; tried < 3; tried++) {
        const uint32_t source = (turn / LUM_PRIORITY_LEVEL_COUNT + tried) % 3;
        if (source == 0   ? lum_deque_count(own) > 0 && steal(runner, own, level, NULL, job)
            : source == 1 ? take_from_global_queue(runner, level, job)
                          : steal_from_anyone(runner, level, NULL, job))
            return true;
    }
    return false;
}

static bool take_awaited_newest(lum_runner *runner, const lum_counter_impl *counter, lum_job *job)
{
    for (lum_priority_level level = 0; level < LUM_PRIORITY_LEVEL_COUNT; level++) {
        const lum_job *newest = lum_deque_peek(&runner->deques[level]);
        if (newest && newest->counter == counter)
            return lum_deque_pop(&runner->deques[level], job);
        if (newest && runner->levels & 1u << level && level < LUM_PRIORITY_LEVEL_NORMAL)
            return false;
    }
    return false;
}

/* A waiting thread runs what it waits for, even from priority levels that it otherwise leaves to the workers. */
static bool find_awaited(lum_runner *runner, lum_job *job)
{
    const lum_counter_impl *counter = lum_search_awaited(runner);
    for (lum_priority_level level = 0; counter && level < LUM_PRIORITY_LEVEL_COUNT; level++)
        if (!(runner->levels & 1u << level) &&
            (lum_deque_extract(&runner->deques[level], counter, job) || steal_from_anyone(runner, level, counter, job)))
            return true;
    return false;
}

/* Expires timers and reaps the poller. With `now` 0 it reads a clock only if it has to, and a cheap one. */
static void poll_timers_and_io(lum_scheduler *scheduler, lum_time now)
{
    if (atomic_load(&scheduler->timers.next) != LUM_FOREVER)
        lum_timers_expire(&scheduler->timers, now ? now : lum_clock_coarse());
    if (lum_search_is_polling(scheduler)) {
        lum_poller *poller = atomic_load(&scheduler->poller);
        poller->reap(poller);
    }
}

static LUM_NOINLINE bool take_fair_turn(lum_runner *runner, lum_job *job)
{
    if (atomic_load(&runner->scheduler->timers.next) != LUM_FOREVER)
        poll_timers_and_io(runner->scheduler, lum_clock_now());
    return take_oldest(
        runner, runner->chaos ? (uint32_t)lum_random_next(&runner->random) : runner->picks / LUM_FAIRNESS_PERIOD, job);
}

static LUM_INLINE bool has_nearby(const lum_runner *runner, lum_priority_level level)
{
    return runner->levels & 1u << level && (lum_deque_count(&runner->deques[level]) > 0 ||
                                            lum_global_queue_count(&runner->scheduler->global_queues[level]));
}

static bool take_by_priority(lum_runner *runner, lum_job *job)
{
    for (lum_priority_level level = 0; level < LUM_PRIORITY_LEVEL_COUNT; level++) {
        if (!has_nearby(runner, level))
            continue;
        if (level > LUM_PRIORITY_LEVEL_HIGH && LUM_UNLIKELY(atomic_load(&runner->scheduler->high_hint)) &&
            steal_high(runner, job))
            return true;
        if (level >= LUM_PRIORITY_LEVEL_LOW && steal_urgent(runner, job))
            return true;
        if (take_own(runner, level, job) || take_from_global_queue(runner, level, job))
            return true;
    }
    return false;
}

bool lum_search_nearby(lum_runner *runner, lum_job *job)
{
    poll_timers_and_io(runner->scheduler, 0);
    if (LUM_UNLIKELY(++runner->picks % LUM_FAIRNESS_PERIOD == 0 || lum_chaos_one_in(runner, 3)) &&
        take_fair_turn(runner, job))
        return true;
    const lum_counter_impl *counter = lum_search_awaited(runner);
    return (counter && take_awaited_newest(runner, counter, job)) || take_by_priority(runner, job);
}

bool lum_search_everywhere(lum_runner *runner, lum_job *job)
{
    poll_timers_and_io(runner->scheduler, lum_clock_now());
    if (lum_search_nearby(runner, job))
        return true;
    for (lum_priority_level level = 0; level < LUM_PRIORITY_LEVEL_COUNT; level++)
        if (runner->levels & 1u << level && steal_from_anyone(runner, level, NULL, job))
            return true;
    return false;
}

lum_backlog lum_search_backlog(const lum_scheduler *scheduler, unsigned levels)
{
    lum_backlog backlog = { 0 };
    const uint32_t runner_count = atomic_load(&scheduler->runner_count);
    for (lum_priority_level level = 0; level < LUM_PRIORITY_LEVEL_COUNT; level++) {
        if (!(levels & 1u << level))
            continue;
        uint32_t jobs = lum_global_queue_count(&scheduler->global_queues[level]);
        for (uint32_t i = 0; i < runner_count; i++)
            jobs += lum_deque_expected(&scheduler->runners[i]->deques[level]);
        backlog.jobs += jobs;
        backlog.levels |= jobs ? 1u << level : 0;
    }
    return backlog;
}

static void slow_down(lum_steal_state *thief, lum_time now)
{
    thief->rest = LUM_MIN(LUM_MAX(thief->rest * 2, SHORTEST_REST), LONGEST_REST);
    thief->next_look = now + thief->rest;
}

static void sight(lum_runner *runner, lum_priority_level first_level)
{
    lum_steal_state *thief = &runner->thief;
    for (unsigned i = 0; i < LUM_PRIORITY_LEVEL_COUNT && !thief->sighted; i++) {
        thief->level = (first_level + i) % LUM_PRIORITY_LEVEL_COUNT;
        round tour = begin_round(runner);
        if (runner->levels & 1u << thief->level && (thief->sighted = next_nonempty(&tour, thief->level)))
            thief->mark = lum_deque_oldest_mark(thief->sighted);
    }
}

static bool steal_sighted(lum_runner *runner, lum_time now, lum_job *job)
{
    lum_steal_state *thief = &runner->thief;
    lum_deque *victim = thief->sighted;
    thief->sighted = NULL;
    const bool lasting = lum_deque_oldest_mark(victim) == thief->mark || runner->chaos;
    thief->steal_count = lasting ? steal(runner, victim, thief->level, NULL, job) : 0;
    thief->missed = !thief->steal_count;
    if (thief->steal_count)
        thief->stole_at = now;
    else
        slow_down(thief, now);
    return thief->steal_count > 0;
}

/* One look at the other runners, if it is time for one. After a miss it starts from the next priority level, so that
 * fleeting jobs in one priority level cannot hide a lasting job in another. */
static bool try_stealing(lum_runner *runner, lum_time now, lum_job *job)
{
    lum_steal_state *thief = &runner->thief;
    if (now < thief->next_look)
        return false;
    if (!thief->sighted) {
        sight(runner, thief->missed ? thief->level + 1 : LUM_PRIORITY_LEVEL_HIGH);
        thief->next_look = now + (thief->sighted ? LUM_MIN(thief->rest, SECOND_LOOK) : thief->rest);
        if (!thief->sighted || thief->rest)
            return false;
    }
    return steal_sighted(runner, now, job);
}

static void rate_last_steal(lum_steal_state *thief, lum_time now)
{
    if (thief->stole_at && now - thief->stole_at < WORTHWHILE_STEAL + WORTHWHILE_JOB * (lum_time)thief->steal_count)
        slow_down(thief, now);
    else if (thief->stole_at)
        thief->rest = 0;
    thief->stole_at = 0;
    thief->sighted = NULL;
}

/* Reading the clock slows a sibling hardware thread down, so a long pause does so less often. */
static lum_time pause_until(const lum_runner *runner, lum_time now, lum_time until)
{
    do {
        for (int left = until - now > LONG_PAUSE ? STEPS_OF_LONG_PAUSE : 1; left && !lum_search_must_leave(runner);
             left--)
            lum_cpu_relax();
        now = lum_clock_now();
    } while (now < until && !lum_search_must_leave(runner));
    return now;
}

/* Returns how long to spin before the next sleep. A sleep that ends soon was not worth its system calls, so it learns
 * to spin for longer. After a long one, the job that woke it is either there or gone, and no other is likely soon. */
static lum_time sleep_and_time(lum_runner *runner, lum_time *now)
{
    lum_steal_state *thief = &runner->thief;
    const lum_time since = *now;
    const bool promising = lum_idle_sleep(runner);
    *now = lum_clock_now();
    const bool long_sleep = *now - since > LONG_SLEEP;
    thief->extra_spin = long_sleep ? thief->extra_spin / 2 : LUM_MIN(thief->extra_spin + SPIN_TIME, LONGEST_EXTRA_SPIN);
    if (long_sleep || lum_chaos_one_in(runner, 2))
        thief->rest = LUM_MIN(thief->rest, SHORTEST_REST);
    thief->next_look = *now;
    return !promising ? 0 : (long_sleep ? BRIEF_SPIN_TIME : SPIN_TIME) + thief->extra_spin;
}

/* While it sees jobs come and go it stays awake, or their submitter would have to wake it again and again. */
static bool search_or_sleep(lum_runner *runner, lum_time *now, bool *slept, lum_job *job)
{
    const lum_steal_state *thief = &runner->thief;
    lum_time sleep_at = *now + (!runner->levels || lum_chaos_one_in(runner, 2) ? 0 : SPIN_TIME + thief->extra_spin);
    while (!lum_search_must_leave(runner)) {
        poll_timers_and_io(runner->scheduler, *now);
        if (take_by_priority(runner, job) || try_stealing(runner, *now, job))
            return true;
        if (thief->sighted && !runner->chaos)
            sleep_at = LUM_MAX(sleep_at, *now + LOOKS_AFTER_SIGHTING * thief->rest);
        if (*now < sleep_at) {
            lum_idle_spin(runner);
            *now = pause_until(runner, *now, thief->next_look);
        } else if (find_awaited(runner, job)) {
            return true;
        } else if (!runner->own_wait || !runner->own_wait->polls || lum_counter_impl_stop_polling(runner->own_wait)) {
            const lum_time spin_time = sleep_and_time(runner, now);
            sleep_at = *now + spin_time;
            *slept = true;
        }
    }
    return false;
}

bool lum_search_until_found(lum_runner *runner, lum_job *job)
{
    lum_quiescence_check(runner->scheduler);
    if (find_awaited(runner, job))
        return true;

    lum_time now = lum_clock_now();
    const lum_time since = now;
    atomic_store_explicit(&runner->idle_since, since, memory_order_relaxed); /* statistics only, as below */
    rate_last_steal(&runner->thief, now);

    bool slept = false;
    const bool found = search_or_sleep(runner, &now, &slept, job);
    lum_idle_end(runner, slept);

    const lum_time idle_total = atomic_load_explicit(&runner->idle_total, memory_order_relaxed);
    atomic_store_explicit(&runner->idle_since, found ? 0 : now, memory_order_relaxed);
    atomic_store_explicit(&runner->idle_total, idle_total + now - since, memory_order_relaxed);
    return found;
}
