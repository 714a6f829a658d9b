/* Each thread's own state, and what happens to it when the thread exits. */
#include "base/status.h"
#include "job/context.h"
#include "job/runner.h"

#include <pthread.h>

static _Thread_local lum_host own_host;

static pthread_once_t exit_hook_once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_hook;
static int exit_hook_error;

static LUM_COLD void init_host(lum_host *host)
{
    static const lum_job no_job = { .lane = LUM_LANE_NORMAL };
    lum_identity_begin(&host->own_identity, &host->own_flow, &no_job);
    host->own_identity.on_main = true;
    host->flow = &host->own_flow;
}

LUM_NOINLINE lum_host *lum_host_current(void)
{
    lum_host *host = &own_host;
    LUM_OPAQUE(host);
    if (LUM_UNLIKELY(!host->flow))
        init_host(host);
    return host;
}

LUM_UNINSTRUMENTED LUM_NOINLINE const lum_host *lum_host_peek(void)
{
    const lum_host *host = &own_host;
    LUM_OPAQUE(host);
    return host;
}

static void clean_up_host(void *data)
{
    lum_host *host = data;
    host->exit_watched = false;
    if (host->runner)
        host->runner->exceptions.version = 0; /* a runtime may have freed this thread's state by now */
    lum_identity_clean_up(&host->own_identity);
    if (host->runner)
        lum_runner_detach(host);
}

static void create_exit_hook(void)
{
    exit_hook_error = pthread_key_create(&exit_hook, clean_up_host);
}

lum_status lum_host_watch_exit(lum_host *host)
{
    if (host->exit_watched)
        return LUM_OK;
    pthread_once(&exit_hook_once, create_exit_hook);
    const int error = exit_hook_error ? exit_hook_error : pthread_setspecific(exit_hook, host);
    if (error)
        return lum_fail_errno(error, "cannot register a thread");
    host->exit_watched = true;
    return LUM_OK;
}
