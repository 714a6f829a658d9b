/* The checkpoints that a timeline keeps, in order. Any other tick is reached by running on from the one before it. */
#pragma once

#include "simulation/checkpoint.h"

enum {
    LUM_MAX_KEYFRAMES = 4096
};

typedef struct lum_keyframe {
    lum_checkpoint *state;
    uint64_t position; /* the simulation's count of ticks */
    uint64_t offset;   /* of the next tick's input, in the log or the replay */
    uint32_t build;    /* of the module that has made this state */
    bool is_load;      /* no input leads here from the tick before */
} lum_keyframe;

/* All zeroes is empty. */
typedef struct lum_keyframes {
    lum_vector items;
} lum_keyframes;

/* Takes the state over, even if it returns false after lum_fail. It replaces any at that position. */
bool lum_keyframes_put(lum_keyframes *keyframes, lum_keyframe keyframe);

/* How many are at or before that position. */
size_t lum_keyframes_up_to(const lum_keyframes *keyframes, uint64_t position);

/* The index of the one that would be missed least from `position`, or 0 if there is none: the first, the last and
 * those of loads are never chosen. `near` is the distance within which all count as about equally recent. */
size_t lum_keyframes_least_useful(const lum_keyframes *keyframes, uint64_t position, uint64_t near);

void lum_keyframes_remove(lum_keyframes *keyframes, size_t index);
void lum_keyframes_remove_after(lum_keyframes *keyframes, uint64_t position, bool keeps_loads);
void lum_keyframes_free(lum_keyframes *keyframes);

static inline size_t lum_keyframe_count(const lum_keyframes *keyframes)
{
    return LUM_ITEM_COUNT(&keyframes->items, lum_keyframe);
}

static inline lum_keyframe *lum_keyframe_at(const lum_keyframes *keyframes, size_t index)
{
    return &LUM_ITEMS(&keyframes->items, lum_keyframe)[index];
}
