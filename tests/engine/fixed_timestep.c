/* Fixed ticks, against a clock that the test moves. */
#include "engine/fixed_timestep.h"

#include "support/test.h"

TEST_EACH(ticks_do_not_drift_in_a_day_of_uneven_frames, 3)
{
    const double rate = (double[]){ 60, 59.94, 144 }[_i];
    const lum_time start = 123456789, day = LUM_SECONDS(86400);
    lum_pacer pacer = lum_pacer_start(rate, start);
    lum_random jitter = { 1 };
    uint64_t ticks = 0, skipped;
    for (lum_time now = start; now < start + day; now += LUM_MILLISECONDS(100) + lum_random_index(&jitter, 100000000)) {
        ticks += lum_pacer_take(&pacer, now, &skipped);
        REQUIRE_EQUAL(skipped, 0);
        REQUIRE(lum_pacer_next_due(&pacer) > now);
    }
    ticks += lum_pacer_take(&pacer, start + day + LUM_MICROSECONDS(1), &skipped);
    REQUIRE_EQUAL(ticks, (uint64_t)(rate * 86400 + 0.5) + 1);
}

TEST(waking_when_told_gives_exactly_one_tick)
{
    lum_pacer pacer = lum_pacer_start(59.94, 0);
    uint64_t skipped;
    for (int i = 0; i < 100000; i++) {
        const lum_time due = lum_pacer_next_due(&pacer);
        REQUIRE_EQUAL(lum_pacer_take(&pacer, due - 1, &skipped), 0);
        REQUIRE_EQUAL(lum_pacer_take(&pacer, due, &skipped), 1);
    }
}

TEST(long_stall_is_caught_up_only_in_part)
{
    lum_pacer pacer = lum_pacer_start(60, 0);
    uint64_t skipped;
    REQUIRE_EQUAL(lum_pacer_take(&pacer, 0, &skipped), 1);
    REQUIRE_EQUAL(lum_pacer_take(&pacer, LUM_SECONDS(10), &skipped), 15);
    REQUIRE_EQUAL(skipped, 585);
    REQUIRE_EQUAL(lum_pacer_take(&pacer, LUM_SECONDS(10) + LUM_MILLISECONDS(17), &skipped), 1);
}
