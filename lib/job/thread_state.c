/* Keeps the scheduler's thread-local state, and cleans it up when the thread exits. */
#include "base/status.h"
#include "job/fiber.h"
#include "job/worker_context.h"

#include <pthread.h>

static _Thread_local lum_thread_state own_state;

static pthread_once_t exit_hook_once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_hook;
static int exit_hook_error;

static LUM_COLD void init_thread_state(lum_thread_state *thread)
{
    static const lum_job no_job = { .level = LUM_PRIORITY_LEVEL_NORMAL };
    lum_job_state_begin(&thread->own_job_state, &thread->own_job_stack, &no_job);
    thread->own_job_state.on_main = true;
    thread->job_stack = &thread->own_job_stack;
}

LUM_NOINLINE lum_thread_state *lum_thread_state_current(void)
{
    lum_thread_state *thread = &own_state;
    LUM_OPAQUE(thread);
    if (LUM_UNLIKELY(!thread->job_stack))
        init_thread_state(thread);
    return thread;
}

LUM_UNINSTRUMENTED LUM_NOINLINE const lum_thread_state *lum_thread_state_peek(void)
{
    const lum_thread_state *thread = &own_state;
    LUM_OPAQUE(thread);
    return thread;
}

static void clean_up_thread_state(void *data)
{
    lum_thread_state *thread = data;
    thread->exit_watched = false;
    if (thread->runner)
        thread->runner->exceptions.version = 0; /* a runtime may have freed this thread's state by now */
    lum_job_state_clean_up(&thread->own_job_state);
    if (thread->runner)
        lum_runner_detach(thread);
}

static void create_exit_hook(void)
{
    exit_hook_error = pthread_key_create(&exit_hook, clean_up_thread_state);
}

lum_status lum_thread_state_watch_exit(lum_thread_state *thread)
{
    if (thread->exit_watched)
        return LUM_OK;
    pthread_once(&exit_hook_once, create_exit_hook);
    const int error = exit_hook_error ? exit_hook_error : pthread_setspecific(exit_hook, thread);
    if (error)
        return lum_fail_errno(error, "cannot register a thread");
    thread->exit_watched = true;
    return LUM_OK;
}
