/* The order in which a runner looks for work.
 *
 * Lane by lane it takes its own newest job, whose data is still in the cache, and then the inbox's oldest. Only with
 * nothing left does it steal. Strict order could starve a job for ever, so every LUM_FAIRNESS_PERIOD picks it takes
 * the oldest job from a lane and a source that it reaches in rotation.
 *
 * A theft moves cache lines, and most jobs are gone within nanoseconds because their submitter runs them. So unless its
 * last theft has paid, a thief takes only a job that it has seen on two looks, and it looks less often for as long as
 * stealing does not pay. */
#include "job/search.h"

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
    WORTHWHILE_HAUL = 2000, /* how long stolen jobs must last to have paid for the theft */
    WORTHWHILE_JOB = 100,   /* and how much longer for each of them */
    SPIN_TIME = 25000,      /* about what it costs to sleep and be woken */
    BRIEF_SPIN_TIME = 2000,
    LONGEST_EXTRA_SPIN = 100000,
    LONG_SLEEP = 250000,
};

static bool take_own(lum_runner *runner, lum_lane lane, lum_job *job)
{
    return lum_deque_peek(&runner->deques[lane]) && lum_deque_pop(&runner->deques[lane], job);
}

/* In chaos mode a fiber goes on on another thread, if one takes it soon enough. */
static bool evades(lum_runner *runner, const lum_job *job)
{
    lum_context *fiber = job->data;
    if (!lum_job_is_resumption(job) || fiber->host != lum_host_current() || !runner->scheduler->worker_count ||
        fiber->evasions++ >= MAX_EVASIONS)
        return false;
    lum_submit_node_last(runner, &fiber->node);
    sched_yield();
    return true;
}

static bool take_from_inbox(lum_runner *runner, lum_lane lane, lum_job *job)
{
    lum_inbox *inbox = &runner->scheduler->inboxes[lane];
    lum_job_node *node;
    if (!lum_inbox_count(inbox) || !lum_inbox_pop(inbox, job, &node))
        return false;
    if (node && !lum_job_is_resumption(job))
        lum_node_give(runner, node);
    return !(LUM_UNLIKELY(runner->chaos) && evades(runner, job));
}

/* Gives one job, and keeps the rest of the haul in its own deque. Returns how many it took. */
static uint32_t steal(lum_runner *runner, lum_deque *victim, lum_lane lane, const lum_tally *counter, lum_job *job)
{
    lum_deque *own = &runner->deques[lane];
    if (!own->capacity && lum_deque_count(victim) > 1)
        lum_submit_make_room(runner, lane); /* without room it takes just one */
    const int32_t room = victim == own || counter ? 0 : (int32_t)own->room - lum_deque_count(own) - 1;

    lum_job haul[LUM_DEQUE_MAX_HAUL];
    lum_chaos_delay(runner);
    const uint32_t count =
        lum_deque_steal(victim, counter, haul, (uint32_t)LUM_MIN(LUM_MAX(room, 1), LUM_DEQUE_MAX_HAUL));
    for (uint32_t i = 1; i < count; i++) {
        *lum_deque_next_slot(own) = haul[i];
        lum_deque_publish(own);
    }
    /* A runner that fell asleep during the theft did not see these jobs. */
    if (atomic_load(&runner->scheduler->idle.takers_asleep) && (count > 1 || lum_deque_count(victim) > 0))
        lum_idle_notify(&runner->scheduler->idle, lane);
    if (!count)
        return 0;
    if (victim != own)
        lum_statistic_add(&runner->steals, count);
    *job = haul[0];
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

static lum_deque *next_nonempty(round *tour, lum_lane lane)
{
    while (tour->left) {
        lum_runner *victim = tour->visitor->scheduler->runners[tour->next];
        tour->next = tour->next + 1 == tour->count ? 0 : tour->next + 1;
        tour->left--;
        if (victim != tour->visitor && lum_deque_count(&victim->deques[lane]) > 0)
            return &victim->deques[lane];
    }
    return NULL;
}

static bool steal_from_anyone(lum_runner *runner, lum_lane lane, const lum_tally *counter, lum_job *job)
{
    round tour = begin_round(runner);
    for (lum_deque *victim; (victim = next_nonempty(&tour, lane));)
        if (steal(runner, victim, lane, counter, job))
            return true;
    return false;
}

/* The hint is cleared before the look, so a job submitted meanwhile sets it again. */
static bool steal_high(lum_runner *runner, lum_job *job)
{
    atomic_store(&runner->scheduler->high_hint, false);
    if (!steal_from_anyone(runner, LUM_LANE_HIGH, NULL, job))
        return false;
    atomic_store(&runner->scheduler->high_hint, true);
    return true;
}

static bool steal_urgent(lum_runner *runner, lum_job *job)
{
    for (lum_lane lane = 0; lane < LUM_LANE_LOW; lane++)
        if (runner->lanes & 1u << lane && steal_from_anyone(runner, lane, NULL, job))
            return true;
    return false;
}

static bool take_oldest(lum_runner *runner, uint32_t turn, lum_job *job)
{
    const lum_lane lane = turn % LUM_LANE_COUNT;
    if (!(runner->lanes & 1u << lane))
        return false;
    lum_deque *own = &runner->deques[lane];
    for (uint32_t tried = 0; tried < 3; tried++) {
        const uint32_t source = (turn / LUM_LANE_COUNT + tried) % 3;
        if (source == 0   ? lum_deque_count(own) > 0 && steal(runner, own, lane, NULL, job)
            : source == 1 ? take_from_inbox(runner, lane, job)
                          : steal_from_anyone(runner, lane, NULL, job))
            return true;
    }
    return false;
}

static bool take_awaited_newest(lum_runner *runner, const lum_tally *counter, lum_job *job)
{
    for (lum_lane lane = 0; lane < LUM_LANE_COUNT; lane++) {
        const lum_job *newest = lum_deque_peek(&runner->deques[lane]);
        if (newest && newest->counter == counter)
            return lum_deque_pop(&runner->deques[lane], job);
        if (newest && runner->lanes & 1u << lane && lane < LUM_LANE_NORMAL)
            return false;
    }
    return false;
}

/* A waiting thread runs what it waits for, even from lanes that it otherwise leaves to the workers. */
static bool dig_for_awaited(lum_runner *runner, lum_job *job)
{
    const lum_tally *counter = lum_search_awaited(runner);
    for (lum_lane lane = 0; counter && lane < LUM_LANE_COUNT; lane++)
        if (!(runner->lanes & 1u << lane) &&
            (lum_deque_extract(&runner->deques[lane], counter, job) || steal_from_anyone(runner, lane, counter, job)))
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

static LUM_INLINE bool has_nearby(const lum_runner *runner, lum_lane lane)
{
    return runner->lanes & 1u << lane &&
           (lum_deque_count(&runner->deques[lane]) > 0 || lum_inbox_count(&runner->scheduler->inboxes[lane]));
}

static bool take_by_priority(lum_runner *runner, lum_job *job)
{
    for (lum_lane lane = 0; lane < LUM_LANE_COUNT; lane++) {
        if (!has_nearby(runner, lane))
            continue;
        if (lane > LUM_LANE_HIGH && LUM_UNLIKELY(atomic_load(&runner->scheduler->high_hint)) && steal_high(runner, job))
            return true;
        if (lane >= LUM_LANE_LOW && steal_urgent(runner, job))
            return true;
        if (take_own(runner, lane, job) || take_from_inbox(runner, lane, job))
            return true;
    }
    return false;
}

bool lum_search_nearby(lum_runner *runner, lum_job *job)
{
    poll_timers_and_io(runner->scheduler, 0);
    if (LUM_UNLIKELY(++runner->picks % LUM_FAIRNESS_PERIOD == 0 || lum_chaos_strikes(runner, 3)) &&
        take_fair_turn(runner, job))
        return true;
    const lum_tally *counter = lum_search_awaited(runner);
    return (counter && take_awaited_newest(runner, counter, job)) || take_by_priority(runner, job);
}

bool lum_search_everywhere(lum_runner *runner, lum_job *job)
{
    poll_timers_and_io(runner->scheduler, lum_clock_now());
    if (lum_search_nearby(runner, job))
        return true;
    for (lum_lane lane = 0; lane < LUM_LANE_COUNT; lane++)
        if (runner->lanes & 1u << lane && steal_from_anyone(runner, lane, NULL, job))
            return true;
    return false;
}

lum_backlog lum_search_survey(const lum_scheduler *scheduler, unsigned lanes)
{
    lum_backlog backlog = { 0 };
    const uint32_t runner_count = atomic_load(&scheduler->runner_count);
    for (lum_lane lane = 0; lane < LUM_LANE_COUNT; lane++) {
        if (!(lanes & 1u << lane))
            continue;
        uint32_t jobs = lum_inbox_count(&scheduler->inboxes[lane]);
        for (uint32_t i = 0; i < runner_count; i++)
            jobs += lum_deque_expected(&scheduler->runners[i]->deques[lane]);
        backlog.jobs += jobs;
        backlog.lanes |= jobs ? 1u << lane : 0;
    }
    return backlog;
}

static void slow_down(lum_prowl *prowl, lum_time now)
{
    prowl->rest = LUM_MIN(LUM_MAX(prowl->rest * 2, SHORTEST_REST), LONGEST_REST);
    prowl->next_look = now + prowl->rest;
}

static void sight(lum_runner *runner, lum_lane first_lane)
{
    lum_prowl *prowl = &runner->prowl;
    for (unsigned i = 0; i < LUM_LANE_COUNT && !prowl->sighted; i++) {
        prowl->lane = (first_lane + i) % LUM_LANE_COUNT;
        round tour = begin_round(runner);
        if (runner->lanes & 1u << prowl->lane && (prowl->sighted = next_nonempty(&tour, prowl->lane)))
            prowl->mark = lum_deque_oldest_mark(prowl->sighted);
    }
}

static bool pounce(lum_runner *runner, lum_time now, lum_job *job)
{
    lum_prowl *prowl = &runner->prowl;
    lum_deque *victim = prowl->sighted;
    prowl->sighted = NULL;
    const bool lasting = lum_deque_oldest_mark(victim) == prowl->mark || runner->chaos;
    prowl->haul = lasting ? steal(runner, victim, prowl->lane, NULL, job) : 0;
    prowl->missed = !prowl->haul;
    if (prowl->haul)
        prowl->stole_at = now;
    else
        slow_down(prowl, now);
    return prowl->haul > 0;
}

/* One look at the other runners, if it is time for one. After a miss it starts from the next lane, so that fleeting
 * jobs in one lane cannot hide a lasting job in another. */
static bool prowl_once(lum_runner *runner, lum_time now, lum_job *job)
{
    lum_prowl *prowl = &runner->prowl;
    if (now < prowl->next_look)
        return false;
    if (!prowl->sighted) {
        sight(runner, prowl->missed ? prowl->lane + 1 : LUM_LANE_HIGH);
        prowl->next_look = now + (prowl->sighted ? LUM_MIN(prowl->rest, SECOND_LOOK) : prowl->rest);
        if (!prowl->sighted || prowl->rest)
            return false;
    }
    return pounce(runner, now, job);
}

static void judge_last_theft(lum_prowl *prowl, lum_time now)
{
    if (prowl->stole_at && now - prowl->stole_at < WORTHWHILE_HAUL + WORTHWHILE_JOB * (lum_time)prowl->haul)
        slow_down(prowl, now);
    else if (prowl->stole_at)
        prowl->rest = 0;
    prowl->stole_at = 0;
    prowl->sighted = NULL;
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
static lum_time doze(lum_runner *runner, lum_time *now)
{
    lum_prowl *prowl = &runner->prowl;
    const lum_time since = *now;
    const bool promising = lum_idle_sleep(runner);
    *now = lum_clock_now();
    const bool long_sleep = *now - since > LONG_SLEEP;
    prowl->extra_spin = long_sleep ? prowl->extra_spin / 2 : LUM_MIN(prowl->extra_spin + SPIN_TIME, LONGEST_EXTRA_SPIN);
    if (long_sleep || lum_chaos_strikes(runner, 2))
        prowl->rest = LUM_MIN(prowl->rest, SHORTEST_REST);
    prowl->next_look = *now;
    return !promising ? 0 : (long_sleep ? BRIEF_SPIN_TIME : SPIN_TIME) + prowl->extra_spin;
}

/* While it sees jobs come and go it stays awake, or their submitter would have to wake it again and again. */
static bool hunt(lum_runner *runner, lum_time *now, bool *slept, lum_job *job)
{
    const lum_prowl *prowl = &runner->prowl;
    lum_time sleep_at = *now + (!runner->lanes || lum_chaos_strikes(runner, 2) ? 0 : SPIN_TIME + prowl->extra_spin);
    while (!lum_search_must_leave(runner)) {
        poll_timers_and_io(runner->scheduler, *now);
        if (take_by_priority(runner, job) || prowl_once(runner, *now, job))
            return true;
        if (prowl->sighted && !runner->chaos)
            sleep_at = LUM_MAX(sleep_at, *now + LOOKS_AFTER_SIGHTING * prowl->rest);
        if (*now < sleep_at) {
            lum_idle_spin(runner);
            *now = pause_until(runner, *now, prowl->next_look);
        } else if (dig_for_awaited(runner, job)) {
            return true;
        } else if (!runner->errand || !runner->errand->polls || lum_tally_stop_polling(runner->errand)) {
            const lum_time spin_time = doze(runner, now);
            sleep_at = *now + spin_time;
            *slept = true;
        }
    }
    return false;
}

bool lum_search_until_found(lum_runner *runner, lum_job *job)
{
    lum_quiescence_check(runner->scheduler);
    if (dig_for_awaited(runner, job))
        return true;

    lum_time now = lum_clock_now();
    const lum_time since = now;
    atomic_store_explicit(&runner->idle_since, since, memory_order_relaxed); /* statistics only, as below */
    judge_last_theft(&runner->prowl, now);

    bool slept = false;
    const bool found = hunt(runner, &now, &slept, job);
    lum_idle_end(runner, slept);

    const lum_time idle_total = atomic_load_explicit(&runner->idle_total, memory_order_relaxed);
    atomic_store_explicit(&runner->idle_since, found ? 0 : now, memory_order_relaxed);
    atomic_store_explicit(&runner->idle_total, idle_total + now - since, memory_order_relaxed);
    return found;
}
