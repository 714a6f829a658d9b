/* Chooses the moment of the server's that a client shows: far enough behind the newest update that the next has usually
 * come, by a delay that follows the jitter and the loss. Times are in the server's ticks. */
#pragma once

#include <stdint.h>

/* All but the first two starts as zeroes. */
typedef struct lum_playback_clock {
    double tick_rate; /* the server's */
    double period;    /* between two updates */

    double now;     /* it counts this client's ticks */
    double transit; /* the mean of `now` less an update's tick, as that arrives */
    double jitter;  /* the mean deviation from that */
    double time;    /* what is shown */
    double delay;   /* of that, behind an update that arrives on time */
    uint64_t newest_tick, last_tick;
} lum_playback_clock;

/* An update of that tick has arrived. */
void lum_playback_clock_observe(lum_playback_clock *clock, uint64_t tick);

/* For each of the client's ticks. `loss` is the share of updates that are lost. */
void lum_playback_clock_advance(lum_playback_clock *clock, double seconds, double loss);
