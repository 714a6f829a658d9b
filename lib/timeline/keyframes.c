/* Keeps keyframes sorted, and chooses which to give up.
 *
 * The choice is the one that leaves the smallest gap for its distance from the present. So the gaps grow in proportion
 * to their age, and a history twice as long needs only a few more keyframes. */
#include "timeline/keyframes.h"

#include <math.h>

size_t lum_keyframes_up_to(const lum_keyframes *keyframes, uint64_t position)
{
    size_t low = 0;
    for (size_t high = lum_keyframe_count(keyframes); low < high;) {
        const size_t middle = (low + high) / 2;
        if (lum_keyframe_at(keyframes, middle)->position <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool lum_keyframes_put(lum_keyframes *keyframes, lum_keyframe keyframe)
{
    const size_t count = lum_keyframe_count(keyframes), place = lum_keyframes_up_to(keyframes, keyframe.position);
    lum_keyframe *before = place ? lum_keyframe_at(keyframes, place - 1) : NULL;
    if (before && before->position == keyframe.position) {
        lum_checkpoint_destroy(before->state);
        keyframe.is_load |= before->is_load;
        *before = keyframe;
        return true;
    }
    if (!LUM_PUSH(&keyframes->items, lum_keyframe, "the timeline")) {
        lum_checkpoint_destroy(keyframe.state);
        return false;
    }
    lum_keyframe *added = lum_keyframe_at(keyframes, place);
    memmove(added + 1, added, (count - place) * sizeof *added);
    *added = keyframe;
    return true;
}

size_t lum_keyframes_least_useful(const lum_keyframes *keyframes, uint64_t position, uint64_t near)
{
    size_t chosen = 0;
    double least = INFINITY;
    for (size_t i = 1; i + 1 < lum_keyframe_count(keyframes); i++) {
        const lum_keyframe *own = lum_keyframe_at(keyframes, i);
        const uint64_t distance = own->position < position ? position - own->position : own->position - position;
        const double loss = (double)(own[1].position - own[-1].position) / (double)(distance + near);
        if (!own->is_load && loss < least) {
            least = loss;
            chosen = i;
        }
    }
    return chosen;
}

void lum_keyframes_remove(lum_keyframes *keyframes, size_t index)
{
    lum_keyframe *removed = lum_keyframe_at(keyframes, index);
    lum_checkpoint_destroy(removed->state);
    keyframes->items.length -= sizeof *removed;
    memmove(removed, removed + 1, (lum_keyframe_count(keyframes) - index) * sizeof *removed);
}

void lum_keyframes_remove_after(lum_keyframes *keyframes, uint64_t position, bool keeps_loads)
{
    size_t kept = lum_keyframes_up_to(keyframes, position);
    for (size_t i = kept; i < lum_keyframe_count(keyframes); i++) {
        const lum_keyframe *own = lum_keyframe_at(keyframes, i);
        if (keeps_loads && own->is_load)
            *lum_keyframe_at(keyframes, kept++) = *own;
        else
            lum_checkpoint_destroy(own->state);
    }
    keyframes->items.length = kept * sizeof(lum_keyframe);
}

void lum_keyframes_free(lum_keyframes *keyframes)
{
    for (size_t i = 0; i < lum_keyframe_count(keyframes); i++)
        lum_checkpoint_destroy(lum_keyframe_at(keyframes, i)->state);
    lum_vector_free(&keyframes->items);
}
