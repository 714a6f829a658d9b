/* A small synthesizer, which makes a sound asset of a list of notes. */
#ifndef ARENA_SYNTH_H
#define ARENA_SYNTH_H

#include "plane.h"

typedef struct note {
    float start, seconds;
    float pitch; /* in semitones from the A of 440 Hz */
    float slide; /* the semitones that it moves by as it dies away */
    float noise; /* from 0, a tone, to 1, a hiss or a rumble of that pitch */
    float gain;
} note;

/* A note that outlasts `seconds` goes on at the beginning, so that a loop has no seam. For `declare`, which fails if
 * this does. */
lum_asset synthesize(lum_engine *engine, const char *name, float seconds, const note *notes, size_t count);

#endif
