/* Reads the scheduler's state through lum_peek, and builds the graph of waits as it goes.
 *
 * A node is known by an address. An actor's edge goes to what it waits for, and from there others go to the actors that
 * hold it up: from a lock to its holders, from a counter to its jobs, from a serial queue to its command. A job that
 * runs on a waiter's stack holds that waiter up directly. */
#include "watchdog/wait_graph.h"

#include "base/clock.h"
#include "base/text.h"
#include "job/lock.h"
#include "job/scheduler.h"
#include "job/serial_queue.h"
#include "watchdog/safe_read.h"

enum {
    NAME_SIZE = 81,
    LABEL_SIZE = NAME_SIZE * LUM_TERMINAL_GROWTH + 32,
    ALL_JOBS = 1, /* the address of their node */

    /* These bound lists that may have been torn into loops. */
    MAX_NESTING = 512,
    MAX_LOCKS_NAMED = 3,
    MAX_FOLLOWERS = 64,
    MAX_SERIALS = 1024,
    MAX_FIBERS = 1 << 24,
};

static void add_quoted(lum_text *text, const char *noun, const char *name)
{
    lum_text_add_string(text, noun);
    lum_text_add_string(text, " \"");
    lum_text_add_terminal(text, name, strlen(name));
    lum_text_add_string(text, "\"");
}

static void add_named(lum_text *text, const char *noun, const char *unsafe_name)
{
    char name[NAME_SIZE];
    lum_peek_string(name, sizeof name, unsafe_name);
    if (unsafe_name)
        add_quoted(text, noun, name);
    else
        lum_text_add_string(text, noun);
}

static const char *label_of(lum_dump *dump, const char *noun, const char *unsafe_name)
{
    char label[LABEL_SIZE];
    lum_text text = LUM_TEXT_IN(label);
    add_named(&text, noun, unsafe_name);
    return lum_dump_string(dump, lum_text_string(&text));
}

static void connect(lum_dump *dump, uintptr_t from, uintptr_t to, bool firm)
{
    if (!from || !to)
        return;
    lum_wait_node *source = lum_dump_node(dump, from);
    lum_edge *edge = lum_dump_allocate(dump, sizeof *edge);
    *edge = (lum_edge){ .next = source->edges, .to = lum_dump_node(dump, to), .firm = firm };
    source->edges = edge;
}

/* A job that is held back until `counter` reaches zero holds up its own counter. `*budget` bounds the search. */
static void connect_followers(lum_dump *dump, const lum_counter_impl *counter, size_t *budget)
{
    lum_job_node follower;
    LUM_PEEK(&follower.next, LUM_MEMBER_AT(counter, followers));
    while (*budget && LUM_PEEK(&follower, follower.next)) {
        --*budget;
        if (!follower.job.counter)
            continue;
        const bool fresh = !lum_dump_node(dump, (uintptr_t)follower.job.counter)->edges;
        connect(dump, (uintptr_t)follower.job.counter, (uintptr_t)counter, true);
        if (fresh)
            connect_followers(dump, follower.job.counter, budget);
    }
}

static void read_job(lum_dump *dump, lum_actor *actor, const lum_job *address)
{
    lum_job job;
    LUM_PEEK(&job, address);
    actor->label = label_of(dump, job.name ? "job" : "an unnamed job", job.name);
    actor->function = lum_dump_place(dump, (uintptr_t)job.run);
    if (job.counter && !lum_dump_node(dump, (uintptr_t)job.counter)->edges)
        connect_followers(dump, job.counter, &(size_t){ MAX_FOLLOWERS });
    connect(dump, (uintptr_t)job.counter, actor->node->address, true);
    connect(dump, (uintptr_t)address, actor->node->address, true);
    connect(dump, ALL_JOBS, actor->node->address, true);
}

/* Returns the next that its writer holds. */
static const lum_lock *name_lock(lum_text *text, const lum_lock *address, size_t *count)
{
    lum_lock lock;
    if (!LUM_PEEK(&lock, address) || ++*count > MAX_LOCKS_NAMED + 1)
        return NULL;
    lum_text_add_string(text, *count > 1 ? " and " : "");
    if (*count > MAX_LOCKS_NAMED)
        lum_text_add_string(text, "more");
    else
        add_named(text, lum_wait_noun(lock.base.subject.kind), lock.base.subject.name);
    return lock.next_held;
}

/* A lock knows its writer, so that edge is left to those who wait for it. It does not know its readers. */
static void read_locks(lum_dump *dump, lum_actor *actor, const lum_job_state *job_state)
{
    char names[MAX_LOCKS_NAMED * LABEL_SIZE];
    lum_text text = LUM_TEXT_IN(names);
    size_t count = 0;
    for (const lum_lock *lock = job_state->held; lock;)
        lock = name_lock(&text, lock, &count);
    for (size_t i = 0; i < LUM_MIN(job_state->read_count, LUM_MAX_READ_LOCKS); i++) {
        name_lock(&text, job_state->read_held[i], &count);
        connect(dump, (uintptr_t)job_state->read_held[i], actor->node->address, true);
    }
    actor->holds = count ? lum_dump_string(dump, lum_text_string(&text)) : NULL;
}

/* Returns the address of the node that the waiter waits for, or 0 if nothing says who is to end the wait. */
static uintptr_t find_blocker(lum_dump *dump, lum_actor *actor, const lum_waiter *waiter, lum_wait_kind kind)
{
    const uintptr_t object = (uintptr_t)waiter->subject - offsetof(lum_waitable, subject);
    uintptr_t holder;
    actor->relation = kind == LUM_WAIT_ALL ? "among them" : "which needs";
    if (waiter->counter)
        return (uintptr_t)waiter->counter;
    if (kind == LUM_WAIT_MUTEX || kind == LUM_WAIT_RWLOCK) {
        LUM_PEEK(&holder, object + offsetof(lum_lock, writer));
        if (!lum_dump_node(dump, object)->edges)
            connect(dump, object, holder, true);
        actor->relation = holder ? "held by" : "held for reading by";
        actor->wants_lock = true;
        return object;
    }
    if (kind == LUM_WAIT_SERIAL) {
        LUM_PEEK(&holder, object + offsetof(lum_serial, in_flight));
        actor->relation = "which is running";
        return holder;
    }
    return kind == LUM_WAIT_ALL ? ALL_JOBS : 0;
}

static void read_wait(lum_dump *dump, lum_actor *actor, const lum_waiter *address)
{
    lum_waiter waiter;
    lum_subject subject;
    if (!LUM_PEEK(&waiter, address) || waiter.outcome != LUM_OUTCOME_PENDING || !LUM_PEEK(&subject, waiter.subject))
        return;
    actor->subject = label_of(dump, lum_wait_noun(subject.kind), subject.name);
    actor->waits_for_engine = subject.kind == LUM_WAIT_FRAME || subject.kind == LUM_WAIT_TICKS;
    actor->timed = waiter.deadline != LUM_FOREVER;
    actor->waited = waiter.since > 0 ? LUM_MAX(lum_clock_coarse() - waiter.since, 0) : 0;
    connect(dump, actor->node->address, find_blocker(dump, actor, &waiter, subject.kind), !actor->timed);
}

static lum_actor *add_actor(lum_dump *dump, lum_wait_node *node, const lum_walk *walk)
{
    lum_actor *actor = lum_dump_allocate(dump, sizeof *actor);
    *actor = (lum_actor){ .node = node, .stack = walk->stack, .end_frame = walk->stack ? walk->stack->count : 0 };
    node->actor = actor;
    lum_list_append(&dump->actors, &actor->link);
    return actor;
}

/* A job state lies in the frame that called its job, and so marks where the job's frames end. */
static void stack_beneath(lum_dump *dump, lum_actor *actor, lum_actor *above, const lum_walk *walk)
{
    size_t boundary = above->first_frame;
    while (boundary < actor->end_frame && walk->stack_pointers[boundary] <= above->node->address)
        boundary++;
    if (boundary > above->first_frame && boundary < actor->end_frame)
        actor->first_frame = above->end_frame = boundary;
    actor->above = above;
    above->below = actor;
    connect(dump, actor->node->address, above->node->address, true);
}

/* Returns the innermost of the actors on one stack, or NULL. `thread` is whose own stack it is, or NULL. */
static lum_actor *read_job_stack(lum_dump *dump, const lum_job_stack *job_stack, const lum_walk *walk,
                                 const lum_thread_view *thread)
{
    lum_actor *innermost = NULL, *above = NULL;
    lum_job_state job_state = { .parent = job_stack->top };
    for (size_t depth = 0; job_state.parent && depth < MAX_NESTING; depth++) {
        lum_wait_node *node = lum_dump_node(dump, (uintptr_t)job_state.parent);
        if (node->actor || !LUM_PEEK(&job_state, job_state.parent))
            break;
        lum_actor *actor = add_actor(dump, node, walk);
        if (thread && !job_state.parent)
            actor->label = thread->label;
        else
            read_job(dump, actor, job_state.job);
        read_locks(dump, actor, &job_state);
        if (above)
            stack_beneath(dump, actor, above, walk);
        else
            read_wait(dump, innermost = actor, job_stack->waiter);
        above = actor;
    }
    return innermost;
}

static lum_actor *read_own_stack(lum_dump *dump, const lum_thread_view *thread, const lum_thread_state *thread_state,
                                 const lum_walk *walk)
{
    lum_actor *actor = read_job_stack(dump, &thread_state->own_job_stack, walk, thread);
    if (!actor) { /* it has never made a job call */
        actor = add_actor(dump, lum_dump_node(dump, (uintptr_t)thread), walk);
        actor->label = thread->label;
    }
    return actor;
}

static bool leads_to(const lum_wait_node *from, const lum_wait_node *to)
{
    for (const lum_edge *edge = from->edges; edge; edge = edge->next)
        if (edge->to == to)
            return true;
    return false;
}

/* The thread's own code cannot go on until the job that it has taken on ends or parks. */
static void connect_guest(lum_dump *dump, lum_actor *own, lum_actor *guest)
{
    while (guest->below)
        guest = guest->below;
    if (own->node->edges && leads_to(own->node->edges->to, guest->node))
        return;
    own->above = guest;
    connect(dump, own->node->address, guest->node->address, false);
}

static void read_fiber_in_use(lum_dump *dump, lum_thread_view *thread, const lum_thread_state *thread_state,
                              lum_walk *walk, lum_time deadline)
{
    lum_fiber_context fiber;
    lum_role role;
    size_t promise;
    LUM_PEEK(&fiber, thread_state->fiber);
    LUM_PEEK(&role, LUM_MEMBER_AT(thread_state->runner, role));
    LUM_PEEK(&promise, LUM_MEMBER_AT(fiber.scheduler, stacks.promise));
    thread->guest = read_job_stack(dump, &fiber.job_stack, walk, NULL);
    thread->guest_stack_size = promise << fiber.stack_class % LUM_STACK_CLASSES;
    thread->idle = !fiber.job_stack.top;
    if (role == LUM_ROLE_WORKER)
        return;

    const lum_registers home = lum_registers_read(LUM_MEMBER_AT(thread_state->runner, home.registers));
    lum_unwind(walk, &home, false, deadline);
    thread->own = read_own_stack(dump, thread, thread_state, walk);
    if (thread->guest)
        connect_guest(dump, thread->own, thread->guest);
}

void lum_wait_graph_add_thread(lum_dump *dump, const lum_frozen_thread *frozen, lum_time deadline)
{
    char label[LABEL_SIZE];
    lum_text text = LUM_TEXT_IN(label);
    add_quoted(&text, "thread", frozen->name);
    lum_thread_view *thread = lum_dump_allocate(dump, sizeof *thread);
    thread->id = frozen->id;
    thread->label = lum_dump_string(dump, lum_text_string(&text));
    thread->absence = frozen->thread_state ? NULL : lum_dump_escaped(dump, frozen->absence);
    thread->stack_pointer = lum_registers_stack_pointer(&frozen->registers);
    lum_list_append(&dump->threads, &thread->link);

    lum_walk walk = { 0 };
    if (frozen->has_registers)
        lum_unwind(&walk, &frozen->registers, true, deadline);
    thread->stack = walk.stack;

    lum_thread_state thread_state;
    LUM_PEEK(&thread_state, frozen->thread_state);
    if (thread_state.fiber)
        read_fiber_in_use(dump, thread, &thread_state, &walk, deadline);
    else
        thread->own = read_own_stack(dump, thread, &thread_state, &walk);
    lum_actor *running = thread_state.fiber ? thread->guest : thread->own;
    if (running)
        running->thread = thread;
}

static void read_fiber(lum_dump *dump, const lum_fiber_context *address, const lum_fiber_context *fiber,
                       lum_time deadline)
{
    if (!fiber->job_stack.top || lum_dump_node(dump, (uintptr_t)fiber->job_stack.top)->actor)
        return;
    const lum_fiber_context *carried;
    LUM_PEEK(&carried, LUM_MEMBER_AT(fiber->thread, fiber));
    lum_walk walk = { 0 };
    if (carried != address) {
        const lum_registers registers = lum_registers_read(LUM_MEMBER_AT(address, continuation.registers));
        lum_unwind(&walk, &registers, false, deadline);
    }
    lum_fiber_view *view = lum_dump_allocate(dump, sizeof *view);
    view->number = fiber->fiber_state.fiber_number;
    view->running = carried == address;
    view->actor = read_job_stack(dump, &fiber->job_stack, &walk, NULL);
    if (view->actor)
        lum_list_append(&dump->fibers, &view->link);
}

static void read_fibers(lum_dump *dump, const lum_scheduler *scheduler, lum_time deadline)
{
    const lum_fiber_context *address;
    LUM_PEEK(&address, LUM_MEMBER_AT(scheduler, stacks.newest));
    lum_fiber_context fiber;
    for (size_t i = 0; i < MAX_FIBERS && LUM_PEEK(&fiber, address) && fiber.scheduler == scheduler &&
                       lum_dump_may_grow(dump, deadline);
         i++, address = fiber.next_made)
        read_fiber(dump, address, &fiber, deadline);
}

static void read_serials(lum_dump *dump, const lum_scheduler *scheduler, lum_time deadline)
{
    lum_serial serial;
    LUM_PEEK(&serial.link.next, LUM_MEMBER_AT(scheduler, serials.first));
    for (size_t i = 0; i < MAX_SERIALS && serial.link.next && lum_dump_may_grow(dump, deadline); i++) {
        if (!LUM_PEEK(&serial, (uintptr_t)serial.link.next - offsetof(lum_serial, link)) ||
            serial.scheduler != scheduler)
            return;
        lum_serial_view *view = lum_dump_allocate(dump, sizeof *view);
        *view = (lum_serial_view){ .label = label_of(dump, "serial queue", serial.base.subject.name),
                                   .armed = serial.armed,
                                   .running = serial.running,
                                   .stopped = serial.stopped,
                                   .no_park = serial.guard != NULL,
                                   .submitted = serial.submitted,
                                   .completed = serial.completed };
        lum_job command;
        if (LUM_PEEK(&command, serial.in_flight))
            view->command = label_of(dump, command.name ? "command" : "an unnamed command", command.name);
        lum_list_append(&dump->serials, &view->link);
    }
}

void lum_wait_graph_add_schedulers(lum_dump *dump, lum_time deadline)
{
    for (size_t i = 0; i < LUM_MAX_SCHEDULERS; i++) {
        const lum_scheduler *scheduler = lum_scheduler_at(i);
        if (scheduler) {
            read_serials(dump, scheduler, deadline);
            read_fibers(dump, scheduler, deadline);
        }
    }
}
