/* From a sound's own channels to left and right. */
#pragma once

#include "audio/mixer/command.h"

/* Takes `count` interleaved frames of the clip's kind apart. For a single channel it writes only `left`. */
void lum_fold(const lum_source_clip *clip, const float *frames, size_t count, float *left, float *right);
