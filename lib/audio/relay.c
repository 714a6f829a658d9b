/* A channel is the relay's record of the player with the same index. It outlasts the voice while the player fades out
 * or catches up, and outlasts the player while the voice catches up. */
#include "audio/relay.h"

#include "audio/stream.h"
#include "base/memory.h"
#include "base/throttle.h"

#include <lumina/log.h>

#include <stdlib.h>
#include <string.h>

enum {
    NO_PLAYER = LUM_MAX_PLAYERS,
    INDEX_BITS = 10, /* which leaves the index a quarter full at most */
};

typedef struct channel {
    lum_entity voice; /* zero once it follows none */
    lum_asset_version *version;
    lum_stream *stream;
    lum_voice_controls controls; /* as last sent */
    double fade_end;
    double next_position;
    float next_gain;
    int64_t repetitions;
    bool playing; /* the mixer has not handed it back */
    bool cued;
    bool gain_jumps, behind; /* the mixer has yet to hear of it */
    bool must_stop, stopping;
} channel;

struct lum_relay {
    lum_mixer *mixer;
    lum_scheduler *scheduler;
    lum_throttle complaints;
    size_t used, stream_count;
    uint16_t order[LUM_MAX_PLAYERS]; /* those in use, and then the free ones */
    channel channels[LUM_MAX_PLAYERS];
};

#define FOR_EACH_CHANNEL(each, relay) \
    for (size_t i = 0; i < (relay)->used && ((each) = &(relay)->channels[(relay)->order[i]]); i++)

lum_relay *lum_relay_create(lum_scheduler *scheduler)
{
    lum_relay *relay = lum_allocate(1, sizeof *relay, "the mixer");
    if (!relay || !(relay->mixer = lum_mixer_create())) {
        free(relay);
        return NULL;
    }
    relay->scheduler = scheduler;
    for (size_t i = 0; i < LUM_MAX_PLAYERS; i++)
        relay->order[i] = (uint16_t)i;
    return relay;
}

/* Returns false if it must wait for the stream's job. */
static bool release_sound(lum_relay *relay, channel *each, bool patient)
{
    if (each->stream && !lum_stream_destroy(each->stream, patient))
        return false;
    relay->stream_count -= each->stream != NULL;
    lum_version_unpin(each->version);
    return true;
}

void lum_relay_empty(lum_relay *relay)
{
    channel *each;
    FOR_EACH_CHANNEL(each, relay)
        release_sound(relay, each, true);
    relay->used = 0;
}

void lum_relay_destroy(lum_relay *relay)
{
    if (relay)
        free(relay->mixer);
    free(relay);
}

lum_mixer *lum_relay_mixer(const lum_relay *relay)
{
    return relay->mixer;
}

static uint32_t index_of(const lum_relay *relay, const channel *each)
{
    return (uint32_t)(each - relay->channels);
}

void lum_relay_tidy(lum_relay *relay)
{
    for (uint32_t player; lum_mixer_reap(relay->mixer, &player);)
        relay->channels[player].playing = false;
    for (size_t i = relay->used; i--;) {
        const uint16_t player = relay->order[i];
        channel *each = &relay->channels[player];
        if (each->playing && each->must_stop && !each->stopping) {
            each->stopping =
                lum_mixer_send(relay->mixer, &(lum_mixer_command){ .verb = LUM_MIXER_STOP, .index = player });
        } else if (!each->playing && !each->voice.id && release_sound(relay, each, false)) {
            relay->order[i] = relay->order[--relay->used];
            relay->order[relay->used] = player;
        }
    }
}

static void let_go(channel *each, bool stop)
{
    each->voice = (lum_entity){ 0 };
    each->must_stop |= stop;
}

void lum_relay_silence(lum_relay *relay)
{
    channel *each;
    FOR_EACH_CHANNEL(each, relay)
        if (each->playing) /* one that has been heard to its end is not to start again */
            let_go(each, true);
    lum_relay_tidy(relay);
}

void lum_relay_feed_streams(lum_relay *relay, bool patient)
{
    const channel *each;
    if (!relay->stream_count)
        return;
    FOR_EACH_CHANNEL(each, relay)
        if (each->stream && each->playing)
            lum_stream_refill(each->stream, patient);
}

/* An open-addressed table of each followed voice's player + 1. Returns the voice's place in it, or an empty one. */
static uint16_t *look_up(const lum_relay *relay, uint16_t index[1 << INDEX_BITS], lum_entity voice)
{
    size_t place = voice.id * UINT64_C(0x9e3779b97f4a7c15) >> (64 - INDEX_BITS);
    while (index[place] && relay->channels[index[place] - 1].voice.id != voice.id)
        place = (place + 1) % (1 << INDEX_BITS);
    return &index[place];
}

static bool follows_on(const channel *each, const lum_cue *cue)
{
    const bool broken = each->stream && atomic_load(&lum_stream_feed(each->stream)->broken);
    const bool loops_too_late = !each->playing && cue->controls.looping && !broken;
    return each->version == cue->version && each->next_position == cue->position && !loops_too_late;
}

/* Gives each cue its player if it has one, and stops the rest. */
static void match(lum_relay *relay, lum_cue *cues, size_t count)
{
    uint16_t index[1 << INDEX_BITS] = { 0 };
    channel *each;
    FOR_EACH_CHANNEL(each, relay) {
        each->cued = false;
        if (each->voice.id)
            *look_up(relay, index, each->voice) = (uint16_t)(index_of(relay, each) + 1);
    }
    for (size_t i = 0; i < count; i++) {
        lum_cue *cue = &cues[i];
        const uint16_t found = *look_up(relay, index, cue->voice);
        cue->player = found && follows_on(&relay->channels[found - 1], cue) ? found - 1 : NO_PLAYER;
        if (cue->player != NO_PLAYER)
            relay->channels[cue->player].cued = true;
    }
    FOR_EACH_CHANNEL(each, relay)
        if (each->voice.id && !each->cued)
            let_go(each, true);
}

static lum_stream *open_stream(lum_relay *relay, const lum_cue *cue, int64_t frame)
{
    lum_stream *stream = lum_stream_create(relay->scheduler, cue->version, frame, cue->controls.pitch);
    if (!stream && lum_throttle_admit(&relay->complaints, &(uint64_t){ 0 }))
        LUM_LOG_ERROR("audio", "cannot play \"%s\": %s", lum_version_name(cue->version), lum_error_message());
    return stream;
}

/* Returns NULL if the voice must try again in the next tick. */
static channel *start(lum_relay *relay, const lum_cue *cue, double time, bool exact)
{
    if (relay->used == LUM_MAX_PLAYERS)
        return NULL;
    const lum_source_clip clip = lum_clip_of(cue->version->sound);
    lum_mixer_command command = { .verb = LUM_MIXER_START,
                                  .index = relay->order[relay->used],
                                  .start = { .clip = clip,
                                             .controls = cue->controls,
                                             .frame = LUM_MIN(llround(cue->position * clip.rate), clip.length - 1),
                                             .time = exact || cue->delay > 0 ? time + cue->delay : -1,
                                             .bus = cue->bus,
                                             .band_limited = cue->band_limited,
                                             .folded = cue->placed } };
    lum_stream *stream = NULL;
    if (!clip.samples && !(stream = open_stream(relay, cue, command.start.frame)))
        return NULL;
    command.start.clip.feed = stream ? lum_stream_feed(stream) : NULL;
    if (!lum_mixer_send(relay->mixer, &command)) {
        if (stream)
            lum_stream_destroy(stream, true);
        return NULL;
    }

    lum_version_pin(cue->version);
    relay->used++;
    relay->stream_count += stream != NULL;
    channel *fresh = &relay->channels[command.index];
    *fresh = (channel){ .voice = cue->voice,
                        .version = cue->version,
                        .stream = stream,
                        .controls = cue->controls,
                        .fade_end = time + cue->delay + cue->controls.fade,
                        .playing = true };
    return fresh;
}

/* The mixer carries a fade through by itself, so one that is on course needs no command. */
static void update(lum_relay *relay, channel *each, const lum_cue *cue, double time)
{
    const lum_voice_controls *now = &cue->controls, *sent = &each->controls;
    const double fade_end = time + cue->delay + now->fade;
    each->gain_jumps |= now->gain != each->next_gain;
    each->behind = each->gain_jumps || now->target_gain != sent->target_gain || now->left != sent->left ||
                   now->right != sent->right || now->pitch != sent->pitch || now->looping != sent->looping ||
                   (now->fade > 0 && fabs(fade_end - each->fade_end) > 1e-3);
    if (!each->behind || !each->playing ||
        !lum_mixer_send(relay->mixer, &(lum_mixer_command){ .verb = LUM_MIXER_CHANGE,
                                                            .index = index_of(relay, each),
                                                            .change = { *now, each->repetitions, each->gain_jumps } }))
        return;
    each->controls = *now;
    each->fade_end = fade_end;
    each->behind = each->gain_jumps = false;
}

void lum_relay_follow(lum_relay *relay, lum_cue *cues, size_t count, double time, bool exact)
{
    match(relay, cues, count);
    lum_relay_tidy(relay);
    for (size_t i = 0; i < count; i++) {
        const lum_cue *cue = &cues[i];
        channel *each = cue->player == NO_PLAYER ? start(relay, cue, time, exact) : &relay->channels[cue->player];
        if (!each)
            continue;
        if (cue->player != NO_PLAYER)
            update(relay, each, cue, time);
        each->next_position = cue->next_position;
        each->next_gain = cue->next_gain;
        each->repetitions += cue->repetitions;

        /* The mixer is a little behind the world, and is left to reach the end itself, if it knows that there is one.
         */
        if (cue->is_last)
            let_go(each, each->controls.looping);
    }
}
