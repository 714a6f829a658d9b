/* The watchdog when memory or threads run out. */
#include "sweep/sweep.h"

SWEEP(watchdog_starts_and_stops)
{
    if (succeeded(lum_watchdog_start(LUM_WATCHDOG(.flags = LUM_WATCHDOG_CRASHES | LUM_WATCHDOG_SIGQUIT))))
        lum_watchdog_beat();
    lum_watchdog_stop();
}
