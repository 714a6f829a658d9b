/* The watchdog's thread, which listens for the heartbeat.
 *
 * It looks many times within the limit, and adds up the silence. A look that comes very late means that the whole
 * process stood still, in a debugger or under SIGSTOP, and that time is left out. */
#include "base/clock.h"
#include "base/descriptor.h"
#include "base/futex.h"
#include "base/thread.h"
#include "log/backend.h"
#include "watchdog/extension.h"
#include "watchdog/hooks.h"

#include <lumina/watchdog.h>

#include <stdlib.h>

static struct {
    pthread_mutex_t control;
    bool running;
    pthread_t thread;
    lum_watchdog_desc desc;
    _Atomic uint32_t stopping;
    atomic_bool beaten;
} watchdog = { .control = PTHREAD_MUTEX_INITIALIZER };

void lum_watchdog_beat(void)
{
    watchdog.beaten = true;
}

static void report_hang(lum_time silence)
{
    char place[256];
    lum_text text = LUM_TEXT_IN(place);
    lum_watchdog_locate(&text);
    LUM_LOG_ERROR("watchdog", "hang: no heartbeat for %.1f s: %s", (double)silence / 1e9, lum_text_string(&text));
    lum_log_flush_until(lum_deadline_after(LUM_SECONDS(1)));
    if (watchdog.desc.on_hang == LUM_ON_HANG_ABORT)
        abort();
}

static void watch(void *unused)
{
    (void)unused;
    const lum_time limit = watchdog.desc.limit;
    const lum_time interval = LUM_MAX(LUM_MIN(limit / 16, LUM_MILLISECONDS(250)), LUM_MILLISECONDS(1));
    for (lum_time silence = 0; !watchdog.stopping;) {
        lum_futex_wait(&watchdog.stopping, 0, lum_deadline_after(interval));
        const lum_time before = silence;
        silence = atomic_exchange(&watchdog.beaten, false) ? 0 : silence + lum_extensions_absorb(interval);
        if (before < limit && silence >= limit)
            report_hang(silence);
    }
}

lum_status lum_watchdog_start(const lum_watchdog_desc *desc)
{
    lum_watchdog_desc own = { 0 };
    lum_status status = desc ? LUM_DESCRIPTOR_READ(&own, desc) : LUM_OK;
    if (status != LUM_OK)
        return status;
    own.limit = own.limit ? own.limit : LUM_SECONDS(8);
    pthread_mutex_lock(&watchdog.control);
    if (watchdog.running) {
        status = lum_fail(LUM_ERROR_WRONG_PLACE, "%s: the watchdog is already running", __func__);
    } else {
        watchdog.desc = own;
        watchdog.stopping = 0;
        status = lum_thread_start(&watchdog.thread, "lumina-watchdog", LUM_UNPINNED, watch, NULL);
        watchdog.running = status == LUM_OK;
    }
    pthread_mutex_unlock(&watchdog.control);
    return status;
}

void lum_watchdog_stop(void)
{
    pthread_mutex_lock(&watchdog.control);
    if (watchdog.running) {
        watchdog.stopping = 1;
        lum_futex_wake(&watchdog.stopping);
        pthread_join(watchdog.thread, NULL);
        watchdog.running = false;
    }
    pthread_mutex_unlock(&watchdog.control);
}
