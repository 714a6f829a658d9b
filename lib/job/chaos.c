/* The delays of chaos mode: mostly none, sometimes long enough for another core to slip in, and rarely long enough
 * for another thread on this one. */
#include "job/chaos.h"

#include <sched.h>

void lum_chaos_delay_randomly(lum_runner *runner)
{
    const uint32_t wake_list = lum_random_below(&runner->random, 64);
    if (wake_list == 0)
        sched_yield();
    else if (wake_list < 16)
        for (uint32_t spins = lum_random_below(&runner->random, 64); spins; spins--)
            lum_cpu_relax();
}
