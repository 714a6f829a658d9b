/* Sampling tracks, as glTF specifies. Any thread. */
#pragma once

#include <lumina/media.h>

/* Sets the part of `local` that the track is for. */
void lum_track_sample(const lum_track_data *track, float time, lum_transform *local);

/* Sets the `count` weights of the track's node. */
void lum_weight_track_sample(const lum_weight_track_data *track, float time, uint32_t count, float *weights);

/* The largest magnitude that a track's first three elements reach together, or any one weight, keys and curves alike.
 */
float lum_track_peak(const lum_track_data *track, float (*magnitude)(lum_vec3 value));
float lum_weight_track_peak(const lum_weight_track_data *track, uint32_t count, uint32_t weight);
