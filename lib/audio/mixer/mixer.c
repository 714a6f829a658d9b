/* Obeys the commands, and then for each quantum runs the players, the buses from the leaves down, and the limiter. */
#include "audio/mixer/mixer.h"

#include "audio/mixer/bus.h"
#include "audio/mixer/denormals.h"
#include "audio/mixer/limiter.h"
#include "audio/mixer/player.h"
#include "audio/mixer/reverb.h"
#include "base/compiler.h"
#include "base/memory.h"

#include <lumina/clock.h>

#include <math.h>

/* The game's clock may stray from the output's by this and two blocks, before the mixer moves to follow it. */
static const double tolerance = 0.05;
static const float load_time = 0.5f;

struct lum_mixer {
    /* The sender's. Both queues are rings, whose counts go on for ever. */
    uint32_t queued;
    _Atomic uint32_t flushed;
    uint32_t reaped;
    lum_mixer_command commands[LUM_MIXER_QUEUE_SIZE];

    /* The output's. */
    _Atomic uint32_t obeyed LUM_CACHE_ALIGNED, finished;
    uint16_t returns[LUM_MAX_MIXER_PLAYERS]; /* never full, since a player is in it once at most */
    _Atomic uint64_t frames, underruns, starvations;
    _Atomic uint32_t rate, block_size, voices;
    _Atomic float load;

    uint32_t playing_count, bus_count;
    uint16_t playing[LUM_MAX_MIXER_PLAYERS];
    lum_player players[LUM_MAX_MIXER_PLAYERS];
    lum_mixer_bus strips[LUM_MAX_BUSES];
    lum_reverb reverb;
    lum_limiter limiter;
    lum_stereo output;
    size_t unsent; /* frames at the end of `output` */
    bool has_sounded;
    lum_mix_context mix_context;
};

lum_mixer *lum_mixer_create(void)
{
    lum_mixer *mixer = lum_allocate_aligned(sizeof *mixer, "the mixer");
    if (!mixer)
        return NULL;
    mixer->mix_context.kernels = lum_kernels_avx2() ? lum_kernels_avx2() : &lum_kernels_portable;
    mixer->bus_count = 1;
    mixer->reverb.decay = lum_ramp_at(1);
    lum_sinc_init(&mixer->mix_context.sinc);
    lum_limiter_init(&mixer->limiter);
    return mixer;
}

bool lum_mixer_send(lum_mixer *mixer, const lum_mixer_command *command)
{
    if (mixer->queued - atomic_load(&mixer->obeyed) == LUM_MIXER_QUEUE_SIZE)
        return false;
    mixer->commands[mixer->queued++ % LUM_MIXER_QUEUE_SIZE] = *command;
    return true;
}

void lum_mixer_flush(lum_mixer *mixer)
{
    atomic_store(&mixer->flushed, mixer->queued);
}

bool lum_mixer_reap(lum_mixer *mixer, uint32_t *player)
{
    if (mixer->reaped == atomic_load(&mixer->finished))
        return false;
    *player = mixer->returns[mixer->reaped++ % LUM_MAX_MIXER_PLAYERS];
    return true;
}

static void follow_clock(lum_mixer *mixer, double time)
{
    lum_mix_context *mix_context = &mixer->mix_context;
    const double frame = time * mix_context->rate;
    if (fabs(frame - (double)mix_context->now) > tolerance * mix_context->rate + 2.0 * atomic_load(&mixer->block_size))
        mix_context->now = (int64_t)frame;
}

/* A command may come for a player that has just finished. It changes only what the next start overwrites. */
static void obey(lum_mixer *mixer, const lum_mixer_command *command)
{
    const uint32_t rate = mixer->mix_context.rate, index = command->index;
    switch (command->verb) {
    case LUM_MIXER_START:
        lum_player_start(&mixer->players[index], &command->start, rate);
        mixer->playing[mixer->playing_count++] = (uint16_t)index;
        break;
    case LUM_MIXER_CHANGE:
        lum_player_change(&mixer->players[index], &command->change, rate);
        break;
    case LUM_MIXER_STOP:
        lum_player_stop(&mixer->players[index], rate);
        break;
    case LUM_MIXER_SET_BUS:
        lum_mixer_bus_set(&mixer->strips[index], &command->bus, rate, !mixer->has_sounded);
        mixer->bus_count = LUM_MAX(mixer->bus_count, index + 1);
        break;
    case LUM_MIXER_SET_ROOM:
        lum_reverb_set(&mixer->reverb, command->room, rate);
        break;
    case LUM_MIXER_SET_TIME:
        follow_clock(mixer, command->time);
        break;
    }
}

static void run_players(lum_mixer *mixer)
{
    for (uint32_t i = 0; i < mixer->playing_count;) {
        lum_player *player = &mixer->players[mixer->playing[i]];
        lum_mixer_bus *strip = &mixer->strips[player->bus];
        strip->sounding = true;
        const lum_player_state state = lum_player_play(player, &mixer->mix_context, &strip->sound);
        if (state == LUM_PLAYER_STARVES)
            atomic_fetch_add(&mixer->starvations, 1);
        if (state != LUM_PLAYER_IS_DONE) {
            i++;
            continue;
        }
        mixer->returns[atomic_load(&mixer->finished) % LUM_MAX_MIXER_PLAYERS] = mixer->playing[i];
        atomic_fetch_add(&mixer->finished, 1);
        mixer->playing[i] = mixer->playing[--mixer->playing_count];
    }
}

/* A send goes round the buses below it, but is as loud as they would have left it: so muting a bus mutes its echo. */
static void send_to_reverb(lum_mixer *mixer, lum_mixer_bus *strip)
{
    const float sent = lum_ramp_advance(&strip->send) * strip->reach;
    const float from = mixer->has_sounded ? strip->sent : sent;
    strip->sent = sent;
    if (strip->sounding && (from > 0 || sent > 0)) {
        lum_stereo_add(&mixer->mix_context, &mixer->reverb.input, &strip->sound, from, sent);
        mixer->reverb.fed = true;
    }
}

/* Adds the strip's sound to `out`, and returns whether it had any. */
static bool pass_on(const lum_mix_context *mix_context, lum_mixer_bus *strip, float from, lum_stereo *out)
{
    if (!strip->sounding)
        return false;
    lum_stereo_add(mix_context, out, &strip->sound, from, strip->gain.value);
    strip->sound = (lum_stereo){ 0 };
    strip->sounding = false;
    return true;
}

static void run_buses(lum_mixer *mixer)
{
    const lum_mix_context *mix_context = &mixer->mix_context;
    lum_mixer_bus *master = &mixer->strips[0];
    float gains[LUM_MAX_BUSES] = { 0 };
    for (uint32_t i = 0; i < mixer->bus_count; i++) {
        lum_mixer_bus *strip = &mixer->strips[i];
        gains[i] = strip->gain.value;
        const float gain = lum_ramp_advance(&strip->gain);
        strip->reach = i ? gain * mixer->strips[strip->settings.parent].reach : 1;
    }
    for (uint32_t i = mixer->bus_count - 1; i > 0; i--) {
        lum_mixer_bus *strip = &mixer->strips[i], *parent = &mixer->strips[strip->settings.parent];
        const lum_level level = lum_mixer_bus_shape(strip, mix_context);
        const float gain = strip->gain.value;
        lum_gauge_update(&strip->gauge, (lum_level){ level.peak * gain, level.energy * gain * gain },
                         mix_context->rate);
        send_to_reverb(mixer, strip);
        parent->sounding |= pass_on(mix_context, strip, gains[i], &parent->sound);
    }

    lum_stereo whole = { 0 };
    send_to_reverb(mixer, master);
    master->sounding |= lum_reverb_play(&mixer->reverb, mix_context, &master->sound);
    lum_mixer_bus_shape(master, mix_context);
    pass_on(mix_context, master, gains[0], &whole);
    lum_limiter_play(&mixer->limiter, mix_context, &whole, &mixer->output);
    lum_gauge_update(&master->gauge, lum_stereo_tame(mix_context, &mixer->output), mix_context->rate);
}

static void begin_block(lum_mixer *mixer, size_t frame_count, uint32_t rate)
{
    if (rate != mixer->mix_context.rate) {
        mixer->mix_context.rate = rate;
        lum_reverb_tune(&mixer->reverb, rate);
        atomic_store(&mixer->rate, rate);
    }
    atomic_store(&mixer->block_size, (uint32_t)frame_count);
    const uint32_t flushed = atomic_load(&mixer->flushed);
    for (uint32_t next = atomic_load(&mixer->obeyed); next != flushed; next++)
        obey(mixer, &mixer->commands[next % LUM_MIXER_QUEUE_SIZE]);
    atomic_store(&mixer->obeyed, flushed);
}

static void end_block(lum_mixer *mixer, size_t frame_count, lum_time spent)
{
    const float duration = (float)frame_count / (float)mixer->mix_context.rate, load = atomic_load(&mixer->load);
    atomic_store(&mixer->load, load + ((float)spent * 1e-9f - load * duration) / LUM_MAX(duration, load_time));
    atomic_store(&mixer->voices, mixer->playing_count);
    atomic_fetch_add(&mixer->frames, frame_count);
}

void lum_mixer_render(lum_mixer *mixer, float *out, size_t frame_count, uint32_t rate)
{
    const lum_time start = lum_clock_now();
    const lum_float_mode mode = lum_denormals_flush();
    begin_block(mixer, frame_count, rate);
    for (size_t left = frame_count; left;) {
        if (!mixer->unsent) {
            run_players(mixer);
            run_buses(mixer);
            mixer->mix_context.now += LUM_QUANTUM;
            mixer->unsent = LUM_QUANTUM;
            mixer->has_sounded = true;
        }
        const size_t first = LUM_QUANTUM - mixer->unsent, count = LUM_MIN(mixer->unsent, left);
        for (size_t i = first; i < first + count; i++) {
            *out++ = mixer->output.planes[0][i];
            *out++ = mixer->output.planes[1][i];
        }
        mixer->unsent -= count;
        left -= count;
    }
    end_block(mixer, frame_count, lum_clock_now() - start);
    lum_float_mode_restore(mode);
}

void lum_mixer_count_underrun(lum_mixer *mixer)
{
    atomic_fetch_add(&mixer->underruns, 1);
}

void lum_mixer_read_statistics(const lum_mixer *mixer, lum_audio_statistics *statistics)
{
    statistics->frames = atomic_load(&mixer->frames);
    statistics->underruns = atomic_load(&mixer->underruns);
    statistics->stream_underruns = atomic_load(&mixer->starvations);
    statistics->rate = atomic_load(&mixer->rate);
    statistics->block_size = atomic_load(&mixer->block_size);
    statistics->voices = atomic_load(&mixer->voices);
    statistics->load = atomic_load(&mixer->load);
}

void lum_mixer_read_meter(const lum_mixer *mixer, uint32_t bus, lum_bus_meter *meter)
{
    const lum_gauge *gauge = &mixer->strips[bus].gauge;
    meter->peak = atomic_load_explicit(&gauge->peak, memory_order_relaxed);
    meter->rms = sqrtf(atomic_load_explicit(&gauge->power, memory_order_relaxed));
}
