/* Bounds the traces of slow frames in a directory, whichever runs have left them. */
#pragma once

#include <stdint.h>

#define LUM_SLOW_FRAME_PREFIX "slow-frame-"

/* Removes the oldest, and abandoned temporary files, until another fits. Returns how many bytes that one may take. */
uint64_t lum_slow_frames_make_room(const char *directory);
