/* Estimates the jitter as RTP does, and steers the time that is shown by running it slightly fast or slow.
 *
 * It goes by the client's ticks and not by a clock, so that what moves evenly on the server moves evenly here. */
#include "replication/playback_clock.h"

#include "base/compiler.h"

#include <math.h>

static const double gain = 1.0 / 16;
static const double most_slew = 0.08;      /* as a share of the normal pace */
static const double dead_band = 0.5;       /* in ticks */
static const double longest_slewed = 0.25; /* in seconds: a larger error is a pause or a stall, and is jumped */

static double limit_of(const lum_playback_clock *clock)
{
    return LUM_MAX(longest_slewed * clock->tick_rate, 2) + 4 * clock->jitter;
}

void lum_playback_clock_observe(lum_playback_clock *clock, uint64_t tick)
{
    const double error = clock->now - (double)tick - clock->transit;
    if (tick == clock->last_tick)
        return;
    if (clock->newest_tick && fabs(error) <= limit_of(clock)) {
        clock->transit += gain * error;
        clock->jitter += gain * (fabs(error) - clock->jitter);
    } else if (tick > clock->newest_tick) {
        clock->transit += error;
        clock->time = clock->newest_tick ? clock->time : (double)tick - clock->period - 1;
    }
    clock->last_tick = tick;
    clock->newest_tick = LUM_MAX(clock->newest_tick, tick);
}

/* The delay covers one period, the jitter, and on a lossy link up to two updates more. */
void lum_playback_clock_advance(lum_playback_clock *clock, double seconds, double loss)
{
    const double step = seconds * clock->tick_rate;
    clock->now += step;
    clock->time += step;
    const double wanted_delay = clock->period * (1 + LUM_MIN(25 * loss, 2)) + 3 * clock->jitter + step + dead_band;
    const double error = clock->now - clock->transit - wanted_delay - clock->time;
    if (fabs(error) > limit_of(clock) + 2 * clock->period)
        clock->time += error;
    else if (fabs(error) > dead_band)
        clock->time += copysign(LUM_MIN(most_slew * step, fabs(error)), error);
    clock->delay = clock->now - clock->transit - clock->time;
}
