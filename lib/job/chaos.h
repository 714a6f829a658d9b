/* Chaos mode: seeded delays and random choices, at the places where the order of events could matter. */
#pragma once

#include "base/random.h"
#include "job/worker_context.h"

void lum_chaos_delay_randomly(lum_runner *runner);

/* `runner` may be NULL. */
static inline void lum_chaos_delay(lum_runner *runner)
{
    if (LUM_UNLIKELY(runner && runner->chaos))
        lum_chaos_delay_randomly(runner);
}

/* In chaos mode, true once in `odds` times; otherwise never. */
static inline bool lum_chaos_one_in(lum_runner *runner, uint32_t odds)
{
    return LUM_UNLIKELY(runner->chaos) && lum_random_below(&runner->random, odds) == 0;
}
