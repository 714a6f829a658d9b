/* Interpolation, against glTF's own formula, and the bounds that follow from it. */
#include "animation/checks.h"
#include "animation/track.h"

static const float times[] = { 1, 3, 3.5f };

static double hermite(double from, double out, double to, double in, double t, double seconds)
{
    return (2 * t * t * t - 3 * t * t + 1) * from + seconds * (t * t * t - 2 * t * t + t) * out +
           (-2 * t * t * t + 3 * t * t) * to + seconds * (t * t * t - t * t) * in;
}

/* The values are 1, 2 and -1. */
static double curve_at(float time)
{
    time = lum_clamp(time, 1, 3.5f);
    return time < 3 ? hermite(1, 8, 2, -3, (time - 1) / 2, 2) : hermite(2, 5, -1, 7, (time - 3) * 2, 0.5);
}

TEST(spline_follows_its_tangents_holds_past_its_ends_and_stays_within_its_peak)
{
    const lum_vec4 values[] = { { .y = 1 }, { .y = 2 }, { .y = -1 } };
    const lum_vec4 tangents[] = { { .y = 99 }, { .y = 8 }, { .y = -3 }, { .y = 5 }, { .y = 7 }, { .y = 99 } };
    const lum_track_data track = {
        times, values, 3, 0, LUM_TRACK_POSITION, LUM_INTERPOLATION_CUBIC, .tangents = tangents
    };
    const lum_weight_track_data weights = { times, (const float[]){ 0, 1, 0, 2, 0, -1 },
                                            (const float[]){ 0, 99, 0, 8, 0, -3, 0, 5, 0, 7, 0, 99 }, 3,
                                            .interpolation = LUM_INTERPOLATION_CUBIC };
    const float peak = lum_track_peak(&track, lum_vec3_length);
    REQUIRE(peak < 7 && lum_weight_track_peak(&weights, 2, 1) == peak && lum_weight_track_peak(&weights, 2, 0) == 0);
    for (int i = 0; i <= 40; i++) {
        const float time = (float)i / 10;
        lum_transform local;
        float pair[2];
        lum_track_sample(&track, time, &local);
        lum_weight_track_sample(&weights, time, 2, pair);
        REQUIRE_NEAR(local.position.y, curve_at(time), 1e-5);
        REQUIRE_NEAR(pair[1], curve_at(time), 1e-5);
        REQUIRE(pair[0] == 0 && fabsf(pair[1]) <= peak);
    }
}

TEST(spline_of_rotations_is_normalized_and_does_not_take_the_shorter_way)
{
    const lum_vec4 values[] = { { 0, 0, 0, 1 }, { 0, 0, 0.6f, -0.8f } }, tangents[4] = { 0 };
    const lum_track_data track = {
        times, values, 2, 0, LUM_TRACK_ROTATION, LUM_INTERPOLATION_CUBIC, .tangents = tangents
    };
    lum_transform local;
    lum_track_sample(&track, 2, &local);
    REQUIRE_NEAR(local.rotation.z, 3 / sqrt(10), 1e-6);
    REQUIRE_NEAR(local.rotation.w, 1 / sqrt(10), 1e-6);
}

TEST(weights_go_linearly_or_in_steps)
{
    lum_weight_track_data track = { times, (const float[]){ 0, 4, 1, 0, 9, 9 }, .key_count = 3 };
    float pair[2];
    lum_weight_track_sample(&track, 1.5f, 2, pair);
    REQUIRE(pair[0] == 0.25f && pair[1] == 3);
    track.interpolation = LUM_INTERPOLATION_STEP;
    lum_weight_track_sample(&track, 3.4f, 2, pair);
    REQUIRE(pair[0] == 1 && pair[1] == 0);
}
