/* Which voices give way, when there are too many. */
#include "audio/voice_priority.h"

#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* In steps of 6 dB, so that two voices of nearly one loudness do not keep changing places. */
static int loudness_of(const lum_voice_request *request)
{
    const lum_voice_controls *controls = &request->controls;
    const float gain = LUM_MAX(controls->gain, controls->target_gain) * LUM_MAX(controls->left, controls->right);
    return ilogbf(LUM_MAX(gain, 0x1p-20f));
}

static int by_importance(const void *first, const void *second)
{
    const lum_voice_request *a = first, *b = second;
    int order = COMPARE(b->priority, a->priority);
    order = order ? order : COMPARE(b->is_music, a->is_music);
    order = order ? order : COMPARE(a->delay > 0, b->delay > 0);
    order = order ? order : COMPARE(loudness_of(b), loudness_of(a));
    order = order ? order : COMPARE(b->tick, a->tick);
    return order ? order : COMPARE(a->voice.id, b->voice.id);
}

static bool streams(const lum_voice_request *request)
{
    return !request->version->sound->samples;
}

size_t lum_voice_requests_choose(lum_voice_request *requests, size_t count)
{
    size_t stream_count = 0;
    for (size_t i = 0; i < count; i++)
        stream_count += streams(&requests[i]);
    if (count <= LUM_MAX_VOICES && stream_count <= LUM_MAX_STREAMS)
        return count;

    qsort(requests, count, sizeof *requests, by_importance);
    size_t chosen = stream_count = 0;
    for (size_t i = 0; i < count && chosen < LUM_MAX_VOICES; i++)
        if (!streams(&requests[i]) || stream_count++ < LUM_MAX_STREAMS)
            requests[chosen++] = requests[i];
    return chosen;
}
