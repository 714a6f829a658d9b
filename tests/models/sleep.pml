/* The sleep and wake protocol of lib/job/idle.c, under the same names.
 *
 * Two workers and a waiting main thread search for jobs, each of which runs for ever. Once nothing more can happen,
 * nobody may be asleep who has a reason to be awake. Define one of these to choose the reason:
 *
 *     JOBS      another thread submits two jobs
 *     TIMERS    it adds a deadline, while runners are woken for jobs and leave with them
 *     OWN_WAIT  it ends the main thread's wait
 *
 * Each step is sequentially consistent, and what is done under the idle lock is one step. All queues are one count.
 * Each case leaves out the steps that only the others need. A PLANT_ macro takes out one part of the protocol, to show
 * that the model notices. */

#define WORKERS 2
#define MAIN WORKERS
#define RUNNERS (WORKERS + 1)
#define NOBODY RUNNERS
#define WAKE_FAN_OUT 2

/* Deadlines. Only the near one ever comes. */
#define NEAR 0
#define FAR 1
#define FOREVER 2

bool asleep[RUNNERS];
bool on_futex[RUNNERS]; /* in the kernel, until it is signalled */
bool searcher[RUNNERS];
byte searchers;
byte watcher = NOBODY;
byte watcher_deadline = FOREVER;
bool wake_event;

byte queued;
bool promised;
byte next_timer = FOREVER;
bool near_has_come;
bool own_wait_over;

#define workers_asleep (asleep[0] || asleep[1])
#define anyone_asleep (workers_asleep || asleep[MAIN])
#define needs_watcher (next_timer != FOREVER)
#define must_leave(me) (me == MAIN && own_wait_over)

/* `wake_list` has a bit for each runner's futex, and this one. */
#define SET_WAKE_EVENT (1 << RUNNERS)

inline mark_woken(runner) {
    asleep[runner] = false;
    wake_list = wake_list | (runner == watcher -> SET_WAKE_EVENT : 1 << runner)
}

/* Any order of the list is possible, but the watcher comes last. */
inline choose_worker() {
    if
    :: asleep[0] && (watcher != 0 || !asleep[1]) -> chosen = 0
    :: asleep[1] && (watcher != 1 || !asleep[0]) -> chosen = 1
    fi
}

inline signal() {
    if
    :: wake_list ->
        d_step {
            on_futex[0] = on_futex[0] && !(wake_list & 1);
            on_futex[1] = on_futex[1] && !(wake_list & 2);
            on_futex[MAIN] = on_futex[MAIN] && !(wake_list & 4);
            wake_event = wake_event || (wake_list & SET_WAKE_EVENT);
            wake_list = 0
        }
    :: else
    fi
}

inline wake_for_work(wanted) {
    atomic {
        if
        :: !workers_asleep && asleep[MAIN] -> mark_woken(MAIN)
        :: else
        fi;
        do
        :: workers_asleep && searchers < wanted ->
            choose_worker();
            searcher[chosen] = true;
            searchers++;
            mark_woken(chosen)
        :: else -> break
        od;
        chosen = 0
    }
    signal()
}

inline idle_notify() {
    if
    :: workers_asleep ->
        if
        :: searchers == 0 -> wake_for_work(1)
        :: else
        fi
    :: !workers_asleep && asleep[MAIN] -> wake_for_work(1)
    :: else
    fi
}

inline idle_wake(runner) {
    d_step {
        if
        :: asleep[runner] -> mark_woken(runner)
        :: else
        fi
    }
    signal()
}

inline idle_watch(deadline) {
    atomic {
        if
        :: watcher != NOBODY && anyone_asleep -> wake_list = (deadline < watcher_deadline -> SET_WAKE_EVENT : 0)
        :: watcher == NOBODY && workers_asleep -> choose_worker(); mark_woken(chosen); chosen = 0
        :: watcher == NOBODY && !workers_asleep && asleep[MAIN] -> mark_woken(MAIN)
        :: else
        fi
    }
    signal()
}

/* The promise is read first. */
inline count_backlog() {
    backlog = promised;
    backlog = (queued > backlog -> queued : backlog)
}

inline start_searching() {
    searcher[me] = true;
    searchers++
}

inline stop_searching() {
    d_step { was_searcher = searcher[me]; searchers = searchers - was_searcher; searcher[me] = false }
}

inline add_sleeper() {
    d_step {
        asleep[me] = true;
        if
        :: watcher == NOBODY && needs_watcher -> watcher = me; watcher_deadline = next_timer
        :: else
        fi
    }
}

inline block() {
    if
    :: d_step { watcher == me && wake_event; wake_event = false }
    :: d_step { watcher == me && watcher_deadline == NEAR; near_has_come = true }
    :: d_step { watcher != me; on_futex[me] = asleep[me] }
        !on_futex[me]
    fi
}

inline end_sleep() {
    d_step {
        asleep[me] = false;
#if TIMERS
        slept = true;
#endif
        if
        :: watcher == me -> watcher = NOBODY; watcher_deadline = FOREVER
        :: else
        fi
    }
}

inline idle_sleep() {
#if JOBS
    stop_searching();
    add_sleeper();
#ifndef PLANT_NO_SECOND_LOOK
    count_backlog();
#endif
    if
    :: backlog == 0 -> block()
    :: else
    fi;
    end_sleep();
    atomic {
#ifndef PLANT_TITLE_NOT_RESUMED
        if
        :: was_searcher && backlog > 0 && !searcher[me] -> start_searching()
        :: else
        fi;
#endif
        was_searcher = false;
        backlog = 0
    }
#else
    add_sleeper();
#ifdef PLANT_OWN_WAIT_NOT_RECHECKED
    block();
#else
    if
    :: must_leave(me)
    :: else -> block()
    fi;
#endif
    end_sleep()
#endif
}

inline idle_end() {
#if JOBS
    stop_searching();
#ifndef PLANT_NO_SUCCESSORS
    if
    :: was_searcher && anyone_asleep ->
        if
        :: count_backlog()
        :: backlog = WAKE_FAN_OUT /* as in a large pool */
        fi;
        if
        :: backlog > 0 -> wake_for_work(backlog)
        :: else
        fi
    :: else
    fi;
#endif
    d_step { was_searcher = false; backlog = 0 }
#elif !defined(PLANT_WATCH_NOT_HANDED_ON)
    if
    :: slept && needs_watcher -> idle_watch(FOREVER)
    :: else
    fi;
#endif
    slept = false
}

active [RUNNERS] proctype runner() {
    byte me = _pid, wake_list, chosen, backlog;
    bool slept, was_searcher;
    do
    :: idle_sleep()
#if JOBS
    :: d_step { queued > 0; queued-- } break
    :: me != MAIN && !searcher[me] && workers_asleep && searchers == 0 -> atomic { start_searching() }
#elif TIMERS
    :: d_step { next_timer == NEAR && near_has_come; next_timer = FAR }
    :: break
#else
    :: must_leave(me) -> break
#endif
    od;
    idle_end()
}

#if JOBS
active proctype submitter() {
    byte wake_list, chosen, left = 2;
    do
    :: left > 0 ->
        left--;
        if
        :: queued++; idle_notify()
        :: /* With no fence after it, the job may come into sight only after the look for sleepers. */
#ifndef PLANT_NO_PROMISE
            promised = true;
#endif
            idle_notify();
            queued++;
            promised = false
        :: /* One promise covers all the fibers that an event or a semaphore wakes. */
            left > 0 ->
            left--;
            promised = true;
            idle_notify();
            idle_notify();
            queued++;
            queued++;
            promised = false
        fi
    :: else -> break
    od
}
#endif

#if TIMERS
active proctype timer_adder() {
    byte wake_list, chosen;
    if
    :: next_timer = FAR; idle_watch(FAR)
    :: skip
    fi;
    next_timer = NEAR;
    idle_watch(NEAR)
}

active proctype waker() {
    byte wake_list;
    if
    :: idle_wake(0)
    :: idle_wake(MAIN)
    fi
}
#endif

#if OWN_WAIT
active proctype own_wait_granter() {
    byte wake_list;
    own_wait_over = true;
    idle_wake(MAIN)
}
#endif

#define is_stuck(r) (on_futex[r] || watcher == r)

active proctype judge() {
    atomic {
        timeout;
        assert(!anyone_asleep || queued == 0);
        assert(!anyone_asleep || next_timer != NEAR);
        assert(!asleep[MAIN] || !own_wait_over);
        assert(asleep[0] == is_stuck(0) && asleep[1] == is_stuck(1) && asleep[MAIN] == is_stuck(MAIN));
        assert(searchers == 0)
    }
}
