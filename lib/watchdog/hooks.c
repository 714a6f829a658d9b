/* The locator. A report never waits for it: one that finds it being changed goes without. */
#include "watchdog/hooks.h"

#include "base/spinlock.h"
#include "watchdog/crash.h"

static lum_spinlock lock;
static void (*locator)(lum_text *text, void *data);
static void *locator_data;

void lum_watchdog_set_locator(void (*locate)(lum_text *text, void *data), void *data)
{
    lum_spinlock_lock(&lock);
    locator = locate;
    locator_data = data;
    lum_spinlock_unlock(&lock);
}

static void call_locator(void *text)
{
    locator(text, locator_data);
}

void lum_watchdog_locate(lum_text *text)
{
    if (!lum_spinlock_try(&lock))
        return;
    if (locator)
        lum_crash_shield(call_locator, text);
    lum_spinlock_unlock(&lock);
}
