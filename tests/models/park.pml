/* The park and resume protocol of lib/job/wait.c, under the same names.
 *
 * One waiter, a fiber or a plain thread, waits for a permit. The object, the timer and a cancellation race to end the
 * wait. It must end exactly once; a fiber must not go on before it has left its stack; nobody may touch the waiter once
 * it has returned; and the permit must be either taken or left.
 *
 * Each step is sequentially consistent. A PLANT_ macro takes out one part of the protocol, to show that the model
 * notices. */

mtype = { ARRIVING, PARKED, WOKEN, PENDING, GRANTED, TIMED_OUT, CANCELLED };

bool is_fiber, timed, cancellable;

/* The waiter, which lives on its own stack. */
bool alive;
mtype phase = ARRIVING;
mtype outcome = PENDING;

bool on_stack = true;
byte resumptions;
bool on_futex;

bool queue_lock, in_queue, permit;
bool timer_lock, timer_armed;
bool token_lock, in_token, cancelled;

inline lock(spinlock) {
    d_step { !spinlock; spinlock = true }
}

inline waiter_claim(result) {
#ifdef PLANT_CLAIM_NOT_EXCLUSIVE
    d_step { assert(alive); claimed = true; outcome = result }
#else
    d_step {
        assert(alive);
        claimed = outcome == PENDING || !(timed || cancellable);
        outcome = (claimed -> result : outcome)
    }
#endif
}

inline resume() {
    d_step { assert(alive && !on_stack && resumptions == 0); resumptions++ }
}

inline waiter_wake() {
    if
    :: d_step { phase == ARRIVING; assert(alive); phase = WOKEN }
    :: phase != ARRIVING && is_fiber -> resume()
    :: phase != ARRIVING && !is_fiber ->
        d_step { assert(alive); phase = WOKEN }
        on_futex = false
    fi
}

inline mark_parked() {
#ifdef PLANT_PARK_WITHOUT_LOOKING
    phase = PARKED
#else
    phase = (phase == ARRIVING -> PARKED : phase)
#endif
}

inline await_resumption() {
    d_step { resumptions > 0; on_stack = true }
}

/* What follows `on_stack = false` is done by the far side of the switch. */
inline park() {
    on_stack = false;
    atomic {
        mark_parked();
        woken_early = phase == WOKEN
    }
    if
    :: woken_early -> resume()
    :: else
    fi;
    await_resumption()
}

inline park_until_granted() {
#ifdef PLANT_UNLOCK_BEFORE_SWITCH
    queue_lock = false;
    on_stack = false;
    phase = PARKED;
#else
    on_stack = false;
    phase = PARKED;
    queue_lock = false;
#endif
    await_resumption()
}

inline park_with_deadline() {
    lock(timer_lock);
    timer_armed = true;
    timer_lock = false;
    park();
    if
    :: outcome != TIMED_OUT ->
        lock(timer_lock);
        timer_armed = false;
        timer_lock = false
    :: else
    fi
}

/* A thread keeps its own deadline. */
inline sleep_until_over() {
    mark_parked();
    do
    :: phase == WOKEN -> break
    :: phase != WOKEN ->
        if
        :: expired ->
            waiter_claim(TIMED_OUT);
            if
            :: claimed -> phase = WOKEN; break
            :: else
            fi
        :: else
        fi;
        has_deadline = timed && outcome == PENDING;
        on_futex = phase == PARKED;
        if
        :: !on_futex
        :: d_step { has_deadline; expired = true; on_futex = false }
        fi
    od
}

inline wait_block() {
    if
    :: cancellable ->
        lock(token_lock);
        if
        :: cancelled -> waiter_claim(CANCELLED)
        :: else
        fi;
        in_token = !claimed;
        token_lock = false
    :: else
    fi;
    if
    :: claimed
    :: !claimed && !is_fiber -> sleep_until_over()
    :: !claimed && is_fiber && timed -> park_with_deadline()
    :: !claimed && is_fiber && !timed -> park()
    fi;
    if
    :: cancellable && outcome != CANCELLED ->
        lock(token_lock);
        in_token = false;
        token_lock = false
    :: else
    fi
}

proctype waiter() {
    bool claimed, woken_early, expired, has_deadline;
    lock(queue_lock);
    if
    :: permit ->
        permit = false;
        outcome = GRANTED;
        queue_lock = false
    :: else ->
        alive = true;
        in_queue = true;
        if
        :: is_fiber && !timed && !cancellable -> park_until_granted()
        :: else ->
            queue_lock = false;
            wait_block();
            if
            :: outcome != GRANTED ->
                lock(queue_lock);
                assert(in_queue);
                in_queue = false;
                queue_lock = false
            :: else
            fi
        fi
    fi;
    d_step { assert(outcome != PENDING && !in_queue && !in_token && !timer_armed); alive = false }
}

proctype granter() {
    bool claimed;
    lock(queue_lock);
    if
    :: in_queue -> waiter_claim(GRANTED)
    :: else
    fi;
    in_queue = in_queue && !claimed;
    permit = !claimed;
    queue_lock = false;
    if
    :: claimed -> waiter_wake()
    :: else
    fi
}

proctype timer() {
    bool claimed;
    lock(timer_lock);
    if
    :: timer_armed -> timer_armed = false; waiter_claim(TIMED_OUT)
    :: else
    fi;
    timer_lock = false;
    if
    :: claimed -> waiter_wake()
    :: else
    fi
}

proctype canceller() {
    bool claimed;
    lock(token_lock);
    cancelled = true;
    if
    :: in_token -> waiter_claim(CANCELLED)
    :: else
    fi;
    in_token = in_token && !claimed;
    token_lock = false;
    if
    :: claimed -> waiter_wake()
    :: else
    fi
}

inline toss(flag) {
    if
    :: flag = true
    :: flag = false
    fi
}

/* A wait that can be cancelled must end even if nobody grants it. */
init {
    bool posted = true;
    atomic {
        toss(is_fiber);
        toss(timed);
        toss(cancellable);
        if
        :: cancellable -> toss(posted)
        :: else
        fi;
        run waiter();
        run timer();
        run canceller();
        if
        :: posted -> run granter()
        :: else
        fi
    }
    _nr_pr == 1;
    assert(posted == (permit != (outcome == GRANTED)))
}
