/* The delays of chaos mode: mostly none, sometimes long enough for another core to slip in, and rarely long enough
 * for another thread on this one. */
#include "job/chaos.h"

#include <sched.h>

void lum_chaos_dawdle(lum_runner *runner)
{
    const uint32_t roll = lum_random_below(&runner->random, 64);
    if (roll == 0)
        sched_yield();
    else if (roll < 16)
        for (uint32_t spins = lum_random_below(&runner->random, 64); spins; spins--)
            lum_cpu_relax();
}
