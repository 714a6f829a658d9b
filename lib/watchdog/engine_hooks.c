/* Keeps the report context, through which the engine adds its location and a replay to a report. A report never waits
 * for it: one that finds it being changed goes without. */
#include "watchdog/engine_hooks.h"

#include "base/spinlock.h"
#include "watchdog/crash.h"

static lum_spinlock lock;
static lum_report_context current;

void lum_watchdog_set_report_context(const lum_report_context *report_context)
{
    lum_spinlock_lock(&lock);
    current = report_context ? *report_context : (lum_report_context){ 0 };
    lum_spinlock_unlock(&lock);
}

static void call_locator(void *text)
{
    current.locate(text, current.data);
}

void lum_watchdog_locate(lum_text *text)
{
    if (!lum_spinlock_try(&lock))
        return;
    if (current.locate)
        lum_crash_catch(call_locator, text);
    lum_spinlock_unlock(&lock);
}

static void call_measurer(void *size)
{
    *(uint64_t *)size = current.replay_size(current.data);
}

uint64_t lum_watchdog_replay_size(void)
{
    uint64_t size = 0;
    if (!lum_spinlock_try(&lock))
        return 0;
    if (current.replay_size)
        lum_crash_catch(call_measurer, &size);
    lum_spinlock_unlock(&lock);
    return size;
}

typedef struct replay_order {
    int descriptor;
    bool written;
} replay_order;

static void call_writer(void *data)
{
    replay_order *order = data;
    order->written = current.write_replay(order->descriptor, current.data);
}

bool lum_watchdog_write_replay(int descriptor, const char *path, lum_text *command)
{
    replay_order order = { descriptor, false };
    if (!lum_spinlock_try(&lock))
        return false;
    if (current.write_replay)
        lum_crash_catch(call_writer, &order);
    if (order.written) {
        lum_text_add_string(command, current.before_replay);
        lum_text_add_shell(command, path);
        lum_text_add_string(command, current.after_replay);
    }
    lum_spinlock_unlock(&lock);
    return order.written;
}
