/* The library's threads and their registry. */
#include "base/thread.h"
#include "support/test.h"

#include <sched.h>
#include <signal.h>

typedef struct {
    char name[LUM_THREAD_NAME_SIZE];
    cpu_set_t cpus;
    sigset_t blocked;
    stack_t signal_stack;
    int slot;
} portrait;

static void paint(void *data)
{
    portrait *self = data;
    pthread_getname_np(pthread_self(), self->name, sizeof self->name);
    sched_getaffinity(0, sizeof self->cpus, &self->cpus);
    pthread_sigmask(SIG_SETMASK, NULL, &self->blocked);
    sigaltstack(NULL, &self->signal_stack);
    self->slot = lum_thread_register();
}

static void run_thread(int cpu, void (*run)(void *), portrait *result)
{
    pthread_t thread;
    REQUIRE_OK(lum_thread_start(&thread, "sitter", cpu, run, result));
    pthread_join(thread, NULL);
}

TEST(thread_is_named_pinned_and_deaf_to_process_signals)
{
    portrait seen;
    const int cpu = sched_getcpu();
    run_thread(cpu, paint, &seen);
    ck_assert_str_eq(seen.name, "sitter");
    REQUIRE(CPU_COUNT(&seen.cpus) == 1 && CPU_ISSET(cpu, &seen.cpus));
    REQUIRE(sigismember(&seen.blocked, SIGTERM) && !sigismember(&seen.blocked, SIGSEGV));
    REQUIRE(!(seen.signal_stack.ss_flags & SS_DISABLE));
}

static void start_unpinned(void *data)
{
    run_thread(LUM_UNPINNED, paint, data);
}

TEST(thread_started_by_a_pinned_one_does_not_inherit_its_cpu)
{
    portrait seen;
    cpu_set_t process;
    sched_getaffinity(0, sizeof process, &process);
    run_thread(sched_getcpu(), start_unpinned, &seen);
    REQUIRE(CPU_EQUAL(&seen.cpus, &process));
}

TEST(slot_is_unique_while_its_thread_lives_and_reused_afterwards)
{
    portrait first, second;
    const int own = lum_thread_register();
    run_thread(LUM_UNPINNED, paint, &first);
    run_thread(LUM_UNPINNED, paint, &second);
    REQUIRE(first.slot != own);
    REQUIRE_EQUAL(second.slot, first.slot);
}
