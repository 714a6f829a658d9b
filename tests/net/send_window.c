/* The send window, on a model of a link and with a sender that always has more. */
#include "net/send_window.h"
#include "base/compiler.h"
#include "base/random.h"
#include "support/test.h"

typedef struct link_model {
    double rate;       /* bytes a second */
    double round_trip; /* in seconds, with no queue */
    double jitter;
} link_model;

/* Over the second half of the time. */
typedef struct outcome {
    double longest_queue; /* in seconds */
    double usage;         /* of the link's rate */
} outcome;

static outcome run(lum_send_window *window, lum_time *now, link_model link)
{
    const int frames = 60 * 60;
    outcome result = { 0 };
    uint64_t seed = 1;
    for (int frame = -frames; frame < frames; frame++) {
        const double filled = (double)window->size / link.rate, queue = LUM_MAX(filled - link.round_trip, 0);
        const double noise = link.jitter * (lum_random_below(&seed, 2001) / 1000.0 - 1);
        const lum_session_statistics session = { .latest_round_trip = LUM_SECONDS(link.round_trip + queue + noise),
                                                 .in_flight = window->size };
        lum_send_window_update(window, &session, *now += LUM_SECONDS(1) / 60);
        if (frame >= 0) {
            result.longest_queue = LUM_MAX(result.longest_queue, queue);
            result.usage += LUM_MIN(filled / link.round_trip, 1) / frames;
        }
    }
    return result;
}

/* The handshake gives the first sample, before there is a queue. */
static lum_send_window start(link_model link)
{
    lum_send_window window = lum_send_window_start(0);
    lum_send_window_update(&window, &(lum_session_statistics){ .latest_round_trip = LUM_SECONDS(link.round_trip) }, 0);
    return window;
}

static const link_model links[] = { { 32e3, 0.05, 0 }, { 250e3, 0.15, 0.03 }, { 10e6, 0.02, 0 }, { 1e6, 0.3, 0.05 } };

TEST_EACH(window_fills_a_link_and_keeps_its_queue_short, LUM_COUNT_OF(links))
{
    lum_time now = 0;
    lum_send_window window = start(links[_i]);
    const outcome result = run(&window, &now, links[_i]);
    ck_assert_double_lt(result.longest_queue, 0.3);
    ck_assert_double_gt(result.usage, 0.85);
}

TEST(window_recovers_when_the_route_grows_longer)
{
    lum_time now = 0;
    lum_send_window window = lum_send_window_start(now);
    run(&window, &now, (link_model){ 1e6, 0.01, 0 });
    ck_assert_double_gt(run(&window, &now, (link_model){ 1e6, 0.25, 0 }).usage, 0.85);
}

TEST(window_that_is_hardly_used_neither_grows_nor_shrinks_when_the_peer_stalls)
{
    lum_send_window window = lum_send_window_start(0);
    for (int second = 0; second < 100; second++) {
        const lum_session_statistics session = { .latest_round_trip = LUM_MILLISECONDS(second % 5 == 4 ? 900 : 20),
                                                 .in_flight = 1000 };
        REQUIRE(!lum_send_window_update(&window, &session, LUM_SECONDS(second)));
    }
}
