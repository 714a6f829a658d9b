/* Interpolates between keys: in steps, linearly, or along a cubic Hermite spline. */
#include "animation/track.h"

#include "scene/affine.h"

/* The two keys around a time, which are the same one if it holds. */
typedef struct span {
    size_t from, to;
    float share, seconds;
} span;

static span span_at(const float *times, uint32_t count, lum_interpolation interpolation, float time)
{
    uint32_t key = 0;
    for (uint32_t high = count; high - key > 1;) {
        const uint32_t middle = (key + high) / 2;
        *(times[middle] <= time ? &key : &high) = middle;
    }
    if (key + 1 == count || interpolation == LUM_INTERPOLATION_STEP || !(time > times[key]))
        return (span){ key, key, 0, 0 };
    const float seconds = times[key + 1] - times[key];
    return (span){ key, key + 1, (time - times[key]) / seconds, seconds };
}

/* What the first value, the tangent out of it, the second value and the tangent into that count for. */
static lum_lanes hermite_basis(span at)
{
    const float t = at.share, rest = 1 - t;
    return (lum_lanes){ (1 + 2 * t) * rest * rest, t * rest * rest * at.seconds, (3 - 2 * t) * t * t,
                        -t * t * rest * at.seconds };
}

static void sample_spline(const lum_track_data *track, span at, lum_transform *local)
{
    const lum_lanes basis = hermite_basis(at);
    const lum_lanes sum = lum_lanes_load(&track->values[at.from]) * basis[0] +
                          lum_lanes_load(&track->tangents[2 * at.from + 1]) * basis[1] +
                          lum_lanes_load(&track->values[at.to]) * basis[2] +
                          lum_lanes_load(&track->tangents[2 * at.to]) * basis[3];
    if (track->target == LUM_TRACK_ROTATION)
        local->rotation = lum_quat_normalize((lum_quat){ sum[0], sum[1], sum[2], sum[3] });
    else
        *(track->target == LUM_TRACK_POSITION ? &local->position : &local->scale) =
            lum_vec3_make(sum[0], sum[1], sum[2]);
}

void lum_track_sample(const lum_track_data *track, float time, lum_transform *local)
{
    const span at = span_at(track->times, track->key_count, track->interpolation, time);
    const lum_vec4 from = track->values[at.from], to = track->values[at.to];
    if (track->interpolation == LUM_INTERPOLATION_CUBIC)
        sample_spline(track, at, local);
    else if (track->target == LUM_TRACK_ROTATION)
        local->rotation = lum_quat_slerp((lum_quat){ from.x, from.y, from.z, from.w },
                                         (lum_quat){ to.x, to.y, to.z, to.w }, at.share);
    else
        *(track->target == LUM_TRACK_POSITION ? &local->position : &local->scale) =
            lum_vec3_lerp(lum_row_axes(from), lum_row_axes(to), at.share);
}

void lum_weight_track_sample(const lum_weight_track_data *track, float time, uint32_t count, float *weights)
{
    const span at = span_at(track->times, track->key_count, track->interpolation, time);
    const float *from = track->values + at.from * count, *to = track->values + at.to * count;
    const lum_lanes basis = hermite_basis(at);
    for (uint32_t i = 0; i < count; i++)
        weights[i] = track->interpolation == LUM_INTERPOLATION_CUBIC
                         ? from[i] * basis[0] + track->tangents[(2 * at.from + 1) * count + i] * basis[1] +
                               to[i] * basis[2] + track->tangents[2 * at.to * count + i] * basis[3]
                         : lum_lerp(from[i], to[i], at.share);
}

/* A spline stays within the control points of its Bézier form, which are so many seconds along its tangents. */
static float control_offset(const float *times, size_t count, size_t key, bool is_out)
{
    const size_t other = is_out ? LUM_MIN(key + 1, count - 1) : key - (key > 0);
    return (times[other] - times[key]) / 3;
}

float lum_track_peak(const lum_track_data *track, float (*magnitude)(lum_vec3 value))
{
    float peak = 0;
    for (size_t key = 0; key < track->key_count; key++) {
        const lum_vec3 value = lum_row_axes(track->values[key]);
        peak = lum_max(magnitude(value), peak);
        for (size_t side = 0; track->interpolation == LUM_INTERPOLATION_CUBIC && side < 2; side++)
            peak = lum_max(magnitude(lum_vec3_add_scaled(value, lum_row_axes(track->tangents[2 * key + side]),
                                                         control_offset(track->times, track->key_count, key, side))),
                           peak);
    }
    return peak;
}

float lum_weight_track_peak(const lum_weight_track_data *track, uint32_t count, uint32_t weight)
{
    float peak = 0;
    for (size_t key = 0; key < track->key_count; key++) {
        const float value = track->values[key * count + weight];
        peak = lum_max(fabsf(value), peak);
        for (size_t side = 0; track->interpolation == LUM_INTERPOLATION_CUBIC && side < 2; side++)
            peak = lum_max(fabsf(value + track->tangents[(2 * key + side) * count + weight] *
                                             control_offset(track->times, track->key_count, key, side)),
                           peak);
    }
    return peak;
}
