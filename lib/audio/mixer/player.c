/* Plays one voice.
 *
 * For each quantum a player finds a window of its source, resamples that, and adds it to its bus. The window is the
 * sound's own memory where possible; across a loop's seam, past an end, or for several channels, it is a copy. */
#include "audio/mixer/player.h"

#include "audio/mixer/downmix.h"
#include "base/compiler.h"

#include <math.h>
#include <string.h>

/* A little more than a tick, so that what changes in every tick moves without steps. */
static const float gliding = 0.02f;

typedef struct window {
    int64_t behind, ahead;  /* frames before the position, and from it on */
    const float *planes[2]; /* at the position */
} window;

static void set_controls(lum_player *player, const lum_voice_controls *controls, uint32_t rate)
{
    player->fade = lum_ramp_at(controls->gain);
    lum_ramp_aim(&player->fade, controls->target_gain, controls->fade, rate);
    player->sides[0] = lum_ramp_at(controls->left);
    player->sides[1] = lum_ramp_at(controls->right);
    player->pitch = lum_ramp_at(controls->pitch);
    for (int side = 0; side < 2; side++)
        player->gains[side] = controls->gain * player->gate.value * player->sides[side].value;
}

void lum_player_start(lum_player *player, const lum_start *start, uint32_t rate)
{
    *player = (lum_player){ .clip = start->clip,
                            .frame = start->frame,
                            .end = start->controls.looping ? INT64_MAX : start->clip.length,
                            .gate = lum_ramp_at(start->frame ? 0 : 1),
                            .time = start->time,
                            .bus = start->bus,
                            .band_limited = start->band_limited,
                            .folded = start->folded };
    lum_ramp_aim(&player->gate, 1, 0, rate);
    set_controls(player, &start->controls, rate);
}

/* The world says in which repetition a loop ends, since the mixer may be on the other side of a seam. */
static void set_end(lum_player *player, const lum_change_of_voice *change, uint32_t rate)
{
    player->end = change->controls.looping ? INT64_MAX : (change->repetitions + 1) * player->clip.length;
    if (player->end > player->frame)
        return;
    player->end = INT64_MAX;
    lum_player_stop(player, rate);
}

void lum_player_change(lum_player *player, const lum_change_of_voice *change, uint32_t rate)
{
    const lum_voice_controls *controls = &change->controls;
    set_end(player, change, rate);
    if (!player->begun) {
        set_controls(player, controls, rate);
        return;
    }
    if (change->gain_jumps) {
        player->jump.value += player->fade.value - controls->gain;
        player->fade.value = controls->gain;
        lum_ramp_aim(&player->jump, 0, gliding, rate);
    }
    lum_ramp_aim(&player->fade, controls->target_gain, controls->fade, rate);
    lum_ramp_aim(&player->sides[0], controls->left, gliding, rate);
    lum_ramp_aim(&player->sides[1], controls->right, gliding, rate);
    lum_ramp_aim(&player->pitch, controls->pitch, gliding, rate);
}

void lum_player_stop(lum_player *player, uint32_t rate)
{
    player->stopping = true;
    lum_ramp_aim(&player->gate, 0, 0, rate);
}

/* Copies frames up to `last`, or as many of them as lie side by side, and returns how many. */
static size_t copy_frames(const lum_source_clip *clip, int64_t first, int64_t last, float *left, float *right)
{
    const int64_t period = clip->feed ? clip->feed->capacity : clip->length, index = first % period;
    const size_t count = (size_t)LUM_MIN(last - first, period - index);
    if (clip->feed) {
        memcpy(left, clip->feed->planes[0] + index, count * sizeof *left);
        memcpy(right, clip->feed->planes[1] + index, count * sizeof *right);
    } else {
        lum_fold(clip, clip->samples + index * clip->channel_count, count, left, right);
    }
    return count;
}

static void copy_window(const lum_player *player, lum_mix_context *mix_context, window *source)
{
    const lum_feed *feed = player->clip.feed;
    const int64_t first = player->frame - source->behind, end = player->frame + source->ahead;
    const int64_t oldest = feed ? atomic_load(&feed->tail) : 0, newest = feed ? atomic_load(&feed->head) : INT64_MAX;
    const int64_t last = LUM_MIN(LUM_MIN(end, player->end), newest);
    const size_t size = (size_t)(end - first);
    float *left = mix_context->window[0], *right = mix_context->window[1];
    if (first < oldest || last < end) {
        memset(left, 0, size * sizeof *left);
        memset(right, 0, size * sizeof *right);
    }
    for (int64_t at = LUM_MAX(first, oldest); at < last;)
        at += (int64_t)copy_frames(&player->clip, at, last, left + (at - first), right + (at - first));

    const bool single = player->clip.channel_count == 1;
    for (size_t i = 0; player->folded && !single && i < size; i++)
        left[i] = (left[i] + right[i]) / 2;
    source->planes[0] = left + source->behind;
    source->planes[1] = (single || player->folded ? left : right) + source->behind;
}

static void find_window(const lum_player *player, lum_mix_context *mix_context, window *source)
{
    const lum_source_clip *clip = &player->clip;
    const int64_t index = player->frame % clip->length;
    if (clip->feed || clip->channel_count > 1 || index < source->behind || index + source->ahead > clip->length) {
        copy_window(player, mix_context, source);
        return;
    }
    source->planes[0] = source->planes[1] = clip->samples + index;

    /* The processor cannot follow hundreds of voices by itself, so each fetches what its next quantum will read. */
    const int64_t next_end = LUM_MIN(2 * source->ahead - LUM_KERNEL_SLACK, clip->length - index);
    for (int64_t frame = source->ahead; frame < next_end; frame += 64 / (int64_t)sizeof(float))
        __builtin_prefetch(source->planes[0] + frame, 0, 2);
}

/* Returns the quantum, which begins with `silent` frames. */
static const float *resample(const lum_player *player, lum_mix_context *mix_context, const float *in, uint64_t step,
                             size_t silent)
{
    const lum_kernels *kernels = mix_context->kernels;
    const bool exact = step == LUM_ONE_FRAME && !player->fraction;
    if (exact && !silent)
        return in;
    lum_resampler *resampler = exact || !player->band_limited ? kernels->linear
                               : step <= LUM_ONE_FRAME        ? kernels->sinc_up
                                                              : kernels->sinc_down;
    if (silent)
        memset(mix_context->resampled, 0, silent * sizeof(float));
    resampler(mix_context->resampled + silent, in, player->fraction, step, &mix_context->sinc);
    return mix_context->resampled;
}

static uint64_t step_of(lum_player *player, uint32_t rate)
{
    const double step = (double)lum_ramp_advance(&player->pitch) * player->clip.rate / rate;
    return (uint64_t)(int64_t)(LUM_MIN(step, LUM_MAX_STEP) * (double)LUM_ONE_FRAME);
}

/* Two quanta must be there, so that if the stream then runs dry there is still one to fade out with. */
static bool is_fed(const lum_player *player, const window *source)
{
    const lum_feed *feed = player->clip.feed;
    return !feed || atomic_load(&feed->head) >= LUM_MIN(player->frame + 2 * source->ahead, player->end);
}

static void advance_gains(lum_player *player)
{
    const float level = (lum_ramp_advance(&player->fade) + lum_ramp_advance(&player->jump)) *
                        (player->starving ? 0 : lum_ramp_advance(&player->gate));
    for (int side = 0; side < 2; side++)
        player->gains[side] = level * lum_ramp_advance(&player->sides[side]);
}

/* The ramps wait for a whole quantum, or a sound that fades in would begin part of the way up. */
static void mix(lum_player *player, lum_mix_context *mix_context, window *source, uint64_t step, size_t silent,
                lum_stereo *out)
{
    const float from[2] = { player->gains[0], player->gains[1] };
    if (!silent)
        advance_gains(player);
    if (from[0] == 0 && from[1] == 0 && player->gains[0] == 0 && player->gains[1] == 0)
        return;

    find_window(player, mix_context, source);
    const float *quantum = resample(player, mix_context, source->planes[0], step, silent);
    mix_context->kernels->accumulate(out->planes[0], quantum, from[0], player->gains[0]);
    if (source->planes[1] != source->planes[0])
        quantum = resample(player, mix_context, source->planes[1], step, silent);
    mix_context->kernels->accumulate(out->planes[1], quantum, from[1], player->gains[1]);
}

static void advance(lum_player *player, uint64_t step, size_t frames)
{
    const uint64_t position = player->fraction + step * frames;
    player->frame += (int64_t)(position >> 32);
    player->fraction = (uint32_t)position;
    player->begun = true;

    lum_feed *feed = player->clip.feed;
    if (feed)
        atomic_store(&feed->tail, LUM_MAX(feed->first, player->frame - lum_sinc_reach(LUM_MAX_STEP * LUM_ONE_FRAME)));
}

lum_player_state lum_player_play(lum_player *player, lum_mix_context *mix_context, lum_stereo *out)
{
    const int64_t wait =
        player->begun || player->time < 0 ? 0 : (int64_t)(player->time * mix_context->rate + 0.5) - mix_context->now;
    if (player->stopping && !player->begun)
        return LUM_PLAYER_IS_DONE;
    if (wait >= LUM_QUANTUM)
        return LUM_PLAYER_GOES_ON;

    const uint64_t step = step_of(player, mix_context->rate);
    window source = { .behind = player->band_limited ? lum_sinc_reach(step) : 0 };
    source.ahead = (int64_t)(step * LUM_QUANTUM >> 32) + source.behind + LUM_KERNEL_SLACK;
    const bool fed = is_fed(player, &source);
    if (!fed && (player->starving || !player->begun))
        return player->stopping || atomic_load(&player->clip.feed->broken) ? LUM_PLAYER_IS_DONE : LUM_PLAYER_GOES_ON;

    const size_t silent = (size_t)LUM_MAX(wait, 0);
    player->starving = !fed;
    mix(player, mix_context, &source, step, silent, out);
    advance(player, step, LUM_QUANTUM - silent);
    if (player->frame >= player->end || (player->stopping && player->gate.value == 0))
        return LUM_PLAYER_IS_DONE;
    return fed ? LUM_PLAYER_GOES_ON : LUM_PLAYER_STARVES;
}
