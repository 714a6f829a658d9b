/* Decides how many ticks each frame runs. Tick n falls due at a time computed from n, so no error builds up. */
#pragma once

#include <lumina/clock.h>

typedef struct lum_pacer {
    double rate;
    lum_time origin; /* when the first tick was due */
    uint64_t taken;  /* since then */
} lum_pacer;

static inline lum_pacer lum_pacer_start(double rate, lum_time now)
{
    return (lum_pacer){ .rate = rate, .origin = now };
}

/* Moves the next tick, and all after it, by that many periods. */
static inline void lum_pacer_delay(lum_pacer *pacer, double periods)
{
    pacer->origin += (lum_time)(periods * 1e9 / pacer->rate);
}

lum_time lum_pacer_next_due(const lum_pacer *pacer);

/* Takes the ticks that are due, but no more than a quarter of a second's worth, so that a
 * slow game slows down rather than falling ever further behind. The rest is given up, and counted in `*skipped`. */
uint64_t lum_pacer_take(lum_pacer *pacer, lum_time now, uint64_t *skipped);
