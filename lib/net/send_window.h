/* Congestion control by delay: how many bytes may be in flight to one peer. */
#pragma once

#include "net/transport_driver.h"

typedef struct lum_send_window {
    size_t size;
    lum_time base_round_trip; /* with no queue on the way; 0 until it is known */

    /* Of the current period, which lasts about a round trip. */
    lum_time began_at, least_round_trip;
    size_t most_in_flight;
    bool has_held_back;
} lum_send_window;

lum_send_window lum_send_window_start(lum_time now);

/* For each frame, with how the session stood after its last flush. Returns whether the size has changed. */
bool lum_send_window_update(lum_send_window *window, const lum_session_statistics *session, lum_time now);
