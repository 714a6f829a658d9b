/* Makes fibers, and switches between them with the sanitizers kept informed. */
#include "job/fiber.h"

#include "job/run_loop.h"
#include "job/switch.h"
#include "job/wait.h"
#include "job/worker_context.h"

#if LUM_ASAN
#include <sanitizer/asan_interface.h>
#endif
#if LUM_TSAN
#include <sanitizer/tsan_interface.h>
#endif

/* A switch is announced first and confirmed on the far side. `from_thread` says that it leaves a thread's own stack,
 * which the sanitizer then describes for the way back. */
#if LUM_ASAN
static void sanitizer_create(lum_continuation *made __attribute__((unused)))
{
}

static void sanitizer_destroy(const lum_continuation *gone)
{
    __asan_unpoison_memory_region(gone->stack_low, gone->stack_size);
}

static LUM_INLINE void sanitizer_leave(lum_continuation *from, const lum_continuation *to)
{
    __sanitizer_start_switch_fiber(&from->sanitizer, to->stack_low, to->stack_size);
}

static LUM_INLINE void sanitizer_arrive(const lum_continuation *here, lum_continuation *from)
{
    __sanitizer_finish_switch_fiber(here->sanitizer, &from->stack_low, &from->stack_size);
}
#elif LUM_TSAN
static void sanitizer_create(lum_continuation *made)
{
    made->sanitizer = __tsan_create_fiber(0);
}

static void sanitizer_destroy(const lum_continuation *gone)
{
    __tsan_destroy_fiber(gone->sanitizer);
}

static LUM_INLINE void sanitizer_leave(lum_continuation *from, const lum_continuation *to)
{
    from->sanitizer = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(to->sanitizer, 0);
}

#define sanitizer_arrive(here, from) ((void)(here), (void)(from))
#else
#define sanitizer_create(made) ((void)(made))
#define sanitizer_destroy(gone) ((void)(gone))
#define sanitizer_leave(from, to) ((void)(from), (void)(to))
#define sanitizer_arrive(here, from) ((void)(here), (void)(from))
#endif

/* Never reused, so that a number in a trace or a report means one fiber. */
static _Atomic uint32_t fibers_made;

static lum_continuation *continuation_of(const lum_thread_state *thread, lum_fiber_context *fiber)
{
    return fiber ? &fiber->continuation : &thread->runner->home;
}

/* The first thing that a stack does after a switch. */
static LUM_INLINE void arrive(lum_thread_state *thread)
{
    lum_fiber_context *left = thread->left;
    sanitizer_arrive(continuation_of(thread, thread->fiber), continuation_of(thread, left));
    switch (thread->reason) {
    case LUM_SWITCH_NONE:
        break;
    case LUM_SWITCH_RELEASE:
        lum_runner_release_fiber(thread->runner, left);
        break;
    case LUM_SWITCH_PARK:
        lum_wait_commit(thread, left);
        break;
    case LUM_SWITCH_UNLOCK:
        lum_wait_commit_and_unlock(left);
        break;
    case LUM_SWITCH_YIELD:
        lum_wait_requeue(thread, left);
        break;
    }
}

static void fiber_main(void)
{
#if defined(__x86_64__) && defined(__GCC_HAVE_DWARF2_CFI_ASM)
    __asm__ volatile(".cfi_undefined rip"); /* ends backtraces here */
#endif
    lum_thread_state *thread = lum_thread_state_current();
    arrive(thread);
    lum_loop(thread->fiber);
}

/* Apart, because compilers take getcontext to return twice. */
static LUM_NOINLINE void aim_at_fiber_main(ucontext_t *registers, void *stack, size_t size)
{
    getcontext(registers);
    registers->uc_stack = (stack_t){ .ss_sp = stack, .ss_size = size };
    registers->uc_link = NULL;
    makecontext(registers, fiber_main, 0);
    /* Otherwise ASan forgets the whole stack's red zones at each swapcontext. */
    registers->uc_stack = (stack_t){ 0 };
}

lum_fiber_context *lum_fiber_create(lum_scheduler *scheduler, void *stack, size_t size)
{
    const size_t usable = size - lum_align_up(sizeof(lum_fiber_context), 64);
    lum_fiber_context *fiber = (void *)((char *)stack + usable);
    fiber->scheduler = scheduler;
    do
        fiber->fiber_state.fiber_number = atomic_fetch_add(&fibers_made, 1) + 1;
    while (fiber->fiber_state.fiber_number == 0);
    fiber->continuation.stack_low = stack;
    fiber->continuation.stack_size = usable;
    aim_at_fiber_main(&fiber->continuation.registers, stack, usable);
    sanitizer_create(&fiber->continuation);
    return fiber;
}

void lum_fiber_destroy(lum_fiber_context *fiber)
{
    sanitizer_destroy(&fiber->continuation);
}

static LUM_INLINE lum_thread_state *switch_stacks(lum_thread_state *thread, lum_fiber_context *to,
                                                  lum_switch_reason reason)
{
    lum_fiber_context *self = thread->fiber;
    lum_continuation *here = continuation_of(thread, self);
    lum_continuation *there = continuation_of(thread, to);
    if (!self)
        lum_switch_prepare_thread();
    if (to)
        to->thread = thread;
    thread->left = self;
    thread->reason = reason;
    thread->fiber = to;
    thread->job_stack = to ? &to->job_stack : &thread->own_job_stack;
    lum_fiber_state_enter(to ? &to->fiber_state : NULL);

    sanitizer_leave(here, there);
    lum_switch(&here->registers, &there->registers);

    if (self)
        thread = self->thread;
    arrive(thread);
    return thread;
}

static LUM_COLD lum_thread_state *switch_during_exception(lum_thread_state *thread, lum_fiber_context *to,
                                                          lum_switch_reason reason)
{
    lum_saved_exceptions saved;
    lum_exceptions_save(&thread->runner->exceptions, &saved);
    thread = switch_stacks(thread, to, reason);
    lum_exceptions_restore(&thread->runner->exceptions, &saved);
    return thread;
}

/* Apart, so that the usual switch keeps nothing across a call. */
static LUM_NOINLINE lum_thread_state *search_and_switch(lum_thread_state *thread, lum_fiber_context *to,
                                                        lum_switch_reason reason)
{
    return lum_exceptions_search(&thread->runner->exceptions) ? switch_during_exception(thread, to, reason)
                                                              : switch_stacks(thread, to, reason);
}

lum_thread_state *lum_fiber_switch(lum_thread_state *thread, lum_fiber_context *to, lum_switch_reason reason)
{
    return lum_exceptions_possible(&thread->runner->exceptions) ? search_and_switch(thread, to, reason)
                                                                : switch_stacks(thread, to, reason);
}
