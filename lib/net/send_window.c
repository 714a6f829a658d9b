/* Shrinks a peer's send window when the round trip grows, and widens it while it holds something back.
 *
 * Loss says little, since a radio link loses packets at any rate of sending. A link that is too narrow shows as a
 * queue, which delays every packet. Jitter delays only some, so a period is judged by its shortest round trip. */
#include "net/send_window.h"

#include "base/compiler.h"

enum {
    LEAST_SIZE = 4 << 10,
    FIRST_SIZE = 32 << 10,
    MOST_SIZE = 4 << 20,
};

static const lum_time tolerated_queue = LUM_MILLISECONDS(60), shortest_period = LUM_MILLISECONDS(50);

lum_send_window lum_send_window_start(lum_time now)
{
    return (lum_send_window){ .size = FIRST_SIZE, .began_at = now, .least_round_trip = LUM_FOREVER };
}

/* A delay that comes with next to nothing in flight is not of our making: the route has changed, or the peer's frames
 * are slow. */
static void end_period(lum_send_window *window, lum_time now)
{
    lum_time base = window->base_round_trip;
    size_t size = window->size;
    if (!base || window->least_round_trip < base || LUM_MIN(size, window->most_in_flight) <= LEAST_SIZE)
        base = window->least_round_trip;
    if (window->least_round_trip - base > tolerated_queue)
        size = LUM_MAX(LUM_MIN(size, window->most_in_flight) * 2 / 3, LEAST_SIZE);
    else if (window->has_held_back)
        size = LUM_MIN(size * 3 / 2, MOST_SIZE);
    *window = (lum_send_window){ size, base, .began_at = now, .least_round_trip = LUM_FOREVER };
}

bool lum_send_window_update(lum_send_window *window, const lum_session_statistics *session, lum_time now)
{
    const size_t size = window->size;
    if (!session->latest_round_trip)
        return false;
    window->least_round_trip = LUM_MIN(window->least_round_trip, session->latest_round_trip);
    window->most_in_flight = LUM_MAX(window->most_in_flight, session->in_flight);
    window->has_held_back |= session->in_flight >= size;
    if (now - window->began_at >= LUM_MAX(session->latest_round_trip, shortest_period))
        end_period(window, now);
    return window->size != size;
}
