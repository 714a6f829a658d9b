/* Mixes a sound's channels down to stereo.
 *
 * The front pair passes unchanged, and every other speaker is 3 dB down on its own side, or on both. */
#include "audio/mixer/downmix.h"

#include <lumina/media.h>

#include <string.h>

enum {
    LEFT_SIDE =
        LUM_SPEAKER_FRONT_LEFT | LUM_SPEAKER_BACK_LEFT | LUM_SPEAKER_FRONT_LEFT_OF_CENTER | LUM_SPEAKER_SIDE_LEFT,
    RIGHT_SIDE =
        LUM_SPEAKER_FRONT_RIGHT | LUM_SPEAKER_BACK_RIGHT | LUM_SPEAKER_FRONT_RIGHT_OF_CENTER | LUM_SPEAKER_SIDE_RIGHT,
};

static void add_channel(float *out, const float *in, size_t stride, size_t count, float weight)
{
    for (size_t i = 0; i < count; i++)
        out[i] += in[i * stride] * weight;
}

/* Channels of no known speaker take turns, left and right. */
static void fold_many(const lum_source_clip *clip, const float *frames, size_t count, float *left, float *right)
{
    memset(left, 0, count * sizeof *left);
    memset(right, 0, count * sizeof *right);
    uint32_t speakers = clip->speakers;
    for (uint32_t channel = 0; channel < clip->channel_count; channel++, speakers &= speakers - 1) {
        const uint32_t speaker = speakers      ? speakers & -speakers
                                 : channel % 2 ? LUM_SPEAKER_SIDE_RIGHT
                                               : LUM_SPEAKER_SIDE_LEFT;
        const float weight = speaker <= LUM_SPEAKER_FRONT_RIGHT ? 1 : (float)M_SQRT1_2;
        if (!(speaker & RIGHT_SIDE))
            add_channel(left, frames + channel, clip->channel_count, count, weight);
        if (!(speaker & LEFT_SIDE))
            add_channel(right, frames + channel, clip->channel_count, count, weight);
    }
}

void lum_fold(const lum_source_clip *clip, const float *frames, size_t count, float *left, float *right)
{
    if (clip->channel_count == 1) {
        memcpy(left, frames, count * sizeof *left);
    } else if (clip->channel_count == 2) {
        for (size_t i = 0; i < count; i++) {
            left[i] = frames[2 * i];
            right[i] = frames[2 * i + 1];
        }
    } else {
        fold_many(clip, frames, count, left, right);
    }
}
