/* The thread registry, and how the library starts a thread. */
#include "base/thread.h"

#include "base/compiler.h"
#include "base/futex.h"
#include "base/memory.h"
#include "base/status.h"

#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    SIGNAL_STACK_SIZE = 256 * 1024
};

static atomic_bool slot_taken[LUM_MAX_THREADS];
static pthread_once_t exit_hook_once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_hook;
static int exit_hook_error;

static _Thread_local int own_slot = -1;
static _Thread_local void *own_signal_stack;

static void remove_signal_stack(void)
{
    stack_t current;
    if (!own_signal_stack)
        return;
    if (sigaltstack(NULL, &current) == 0 && current.ss_sp == own_signal_stack)
        sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL);
    munmap(own_signal_stack, SIGNAL_STACK_SIZE);
    own_signal_stack = NULL;
}

static bool install_signal_stack(void)
{
    stack_t current;
    if (sigaltstack(NULL, &current) == 0 && !(current.ss_flags & SS_DISABLE))
        return true;
    own_signal_stack = lum_map_pages(SIGNAL_STACK_SIZE, "a thread's signal stack");
    if (own_signal_stack)
        sigaltstack(&(stack_t){ .ss_sp = own_signal_stack, .ss_size = SIGNAL_STACK_SIZE }, NULL);
    return own_signal_stack != NULL;
}

static void leave_registry(void *slot)
{
    remove_signal_stack();
    own_slot = -1;
    atomic_store((atomic_bool *)slot, false);
}

static void create_exit_hook(void)
{
    exit_hook_error = pthread_key_create(&exit_hook, leave_registry);
}

static LUM_COLD lum_status enter_registry(void)
{
    int slot = 0;
    while (slot < LUM_MAX_THREADS && (atomic_load(&slot_taken[slot]) || atomic_exchange(&slot_taken[slot], true)))
        slot++;
    if (slot == LUM_MAX_THREADS)
        return lum_fail(LUM_ERROR_LIMIT, "more than %d threads are using Lumina at once", LUM_MAX_THREADS);

    pthread_once(&exit_hook_once, create_exit_hook);
    const int error = exit_hook_error ? exit_hook_error : pthread_setspecific(exit_hook, &slot_taken[slot]);
    if (error) {
        leave_registry(&slot_taken[slot]);
        return lum_fail_errno(error, "cannot register a thread");
    }
    if (!install_signal_stack()) {
        pthread_setspecific(exit_hook, NULL);
        leave_registry(&slot_taken[slot]);
        return lum_error_status();
    }
    own_slot = slot;
    return LUM_OK;
}

LUM_NOINLINE int lum_thread_register(void)
{
    if (LUM_UNLIKELY(own_slot < 0))
        enter_registry();
    int slot = own_slot;
    LUM_OPAQUE(slot);
    return slot;
}

/* Lives on the starter's stack until the new thread sets `answered`. */
typedef struct launch {
    const char *name;
    int cpu;
    void (*run)(void *);
    void *data;
    lum_error error;
    _Atomic uint32_t answered;
} launch;

void lum_thread_place(int cpu)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    if (cpu != LUM_UNPINNED)
        CPU_SET((size_t)cpu, &cpus);
    else if (sched_getaffinity(getpid(), sizeof cpus, &cpus) != 0)
        return;
    sched_setaffinity(0, sizeof cpus, &cpus);
}

static void *thread_main(void *argument)
{
    launch *order = argument;
    void (*run)(void *) = order->run;
    void *data = order->data;
    const int cpu = order->cpu;

    prctl(PR_SET_NAME, order->name);
    const bool enrolled = lum_thread_register() >= 0;
    if (!enrolled)
        lum_error_keep(&order->error, lum_error_status());
    atomic_store(&order->answered, 1);
    lum_futex_wake(&order->answered);
    if (enrolled) {
        lum_thread_place(cpu);
        run(data);
    }
    return NULL;
}

static void block_process_signals(sigset_t *previous)
{
    static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS, SIGPROF };
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < LUM_COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigdelset(&blocked, number);
    pthread_sigmask(SIG_SETMASK, &blocked, previous);
}

lum_status lum_thread_start(pthread_t *thread, const char *name, int cpu, void (*run)(void *), void *data)
{
    launch order = { .name = name, .cpu = cpu, .run = run, .data = data };
    sigset_t previous;
    block_process_signals(&previous);
    const int error = pthread_create(thread, NULL, thread_main, &order);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error)
        return lum_fail_errno(error, "cannot start thread \"%s\"", name);

    while (!atomic_load(&order.answered))
        lum_futex_wait(&order.answered, 0, LUM_FOREVER);
    if (order.error.status == LUM_OK)
        return LUM_OK;
    pthread_join(*thread, NULL);
    return lum_fail(order.error.status, "cannot start thread \"%s\": %s", name, order.error.message);
}
