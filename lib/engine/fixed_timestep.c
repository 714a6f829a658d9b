/* The arithmetic of fixed ticks. */
#include "engine/fixed_timestep.h"

#include "base/compiler.h"

#include <math.h>

static const double longest_catch_up = 0.25; /* seconds */

lum_time lum_pacer_next_due(const lum_pacer *pacer)
{
    return pacer->origin + (lum_time)ceil((double)pacer->taken * 1e9 / pacer->rate);
}

uint64_t lum_pacer_take(lum_pacer *pacer, lum_time now, uint64_t *skipped)
{
    *skipped = 0;
    if (now < lum_pacer_next_due(pacer))
        return 0;
    const uint64_t passed = (uint64_t)((double)(now - pacer->origin) * pacer->rate / 1e9) + 1;
    const uint64_t due = LUM_MAX(passed, pacer->taken + 1) - pacer->taken;
    const uint64_t most = (uint64_t)ceil(pacer->rate * longest_catch_up);
    pacer->taken += due;
    *skipped = due - LUM_MIN(due, most);
    return due - *skipped;
}
