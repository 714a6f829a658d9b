/* Matches the voices of a tick with the mixer's players, and sends the difference.
 *
 * A channel is the voice sync's record of the player with the same index. It outlasts the voice while the player fades
 * out or catches up, and outlasts the player while the voice catches up. */
#include "audio/voice_sync.h"

#include "audio/stream.h"
#include "base/log_throttle.h"
#include "base/memory.h"

#include <lumina/log.h>

#include <stdlib.h>
#include <string.h>

enum {
    NO_PLAYER = LUM_MAX_MIXER_PLAYERS,
    INDEX_BITS = 10, /* which leaves the index a quarter full at most */
};

typedef struct channel {
    lum_entity voice; /* zero once it follows none */
    uint64_t key;
    lum_asset_version *version;
    lum_stream *stream;
    lum_voice_controls controls; /* as last sent */
    double fade_end;
    double next_position;
    float next_gain;
    int64_t repetitions;
    bool playing; /* the mixer has not handed it back */
    bool is_matched;
    bool gain_jumps, behind; /* the mixer has yet to hear of it */
    bool must_stop, stopping;
} channel;

struct lum_voice_sync {
    lum_mixer *mixer;
    lum_scheduler *scheduler;
    lum_throttle complaints;
    size_t used, stream_count;
    uint16_t order[LUM_MAX_MIXER_PLAYERS]; /* those in use, and then the free ones */
    channel channels[LUM_MAX_MIXER_PLAYERS];
};

#define FOR_EACH_CHANNEL(each, voice_sync) \
    for (size_t i = 0; i < (voice_sync)->used && ((each) = &(voice_sync)->channels[(voice_sync)->order[i]]); i++)

lum_voice_sync *lum_voice_sync_create(lum_scheduler *scheduler)
{
    lum_voice_sync *voice_sync = lum_allocate(1, sizeof *voice_sync, "the mixer");
    if (!voice_sync || !(voice_sync->mixer = lum_mixer_create())) {
        free(voice_sync);
        return NULL;
    }
    voice_sync->scheduler = scheduler;
    for (size_t i = 0; i < LUM_MAX_MIXER_PLAYERS; i++)
        voice_sync->order[i] = (uint16_t)i;
    return voice_sync;
}

/* Returns false if it must wait for the stream's job. */
static bool release_sound(lum_voice_sync *voice_sync, channel *each, bool waits)
{
    if (each->stream && !lum_stream_destroy(each->stream, waits))
        return false;
    voice_sync->stream_count -= each->stream != NULL;
    lum_version_unpin(each->version);
    return true;
}

void lum_voice_sync_empty(lum_voice_sync *voice_sync)
{
    channel *each;
    FOR_EACH_CHANNEL(each, voice_sync)
        release_sound(voice_sync, each, true);
    voice_sync->used = 0;
}

void lum_voice_sync_destroy(lum_voice_sync *voice_sync)
{
    if (voice_sync)
        free(voice_sync->mixer);
    free(voice_sync);
}

lum_mixer *lum_voice_sync_mixer(const lum_voice_sync *voice_sync)
{
    return voice_sync->mixer;
}

static uint32_t index_of(const lum_voice_sync *voice_sync, const channel *each)
{
    return (uint32_t)(each - voice_sync->channels);
}

void lum_voice_sync_tidy(lum_voice_sync *voice_sync)
{
    for (uint32_t player; lum_mixer_reap(voice_sync->mixer, &player);)
        voice_sync->channels[player].playing = false;
    for (size_t i = voice_sync->used; i--;) {
        const uint16_t player = voice_sync->order[i];
        channel *each = &voice_sync->channels[player];
        if (each->playing && each->must_stop && !each->stopping) {
            each->stopping =
                lum_mixer_send(voice_sync->mixer, &(lum_mixer_command){ .verb = LUM_MIXER_STOP, .index = player });
        } else if (!each->playing && !each->voice.id && release_sound(voice_sync, each, false)) {
            voice_sync->order[i] = voice_sync->order[--voice_sync->used];
            voice_sync->order[voice_sync->used] = player;
        }
    }
}

static void release_channel(channel *each, bool stop)
{
    each->voice = (lum_entity){ 0 };
    each->must_stop |= stop;
}

void lum_voice_sync_silence(lum_voice_sync *voice_sync)
{
    channel *each;
    FOR_EACH_CHANNEL(each, voice_sync)
        if (each->playing) /* one that has been heard to its end is not to start again */
            release_channel(each, true);
    lum_voice_sync_tidy(voice_sync);
}

void lum_voice_sync_feed_streams(lum_voice_sync *voice_sync, bool waits)
{
    const channel *each;
    if (!voice_sync->stream_count)
        return;
    FOR_EACH_CHANNEL(each, voice_sync)
        if (each->stream && each->playing)
            lum_stream_refill(each->stream, waits);
}

/* An open-addressed table of each followed voice's player + 1. Returns the voice's place in it, or an empty one. */
static uint16_t *look_up(const lum_voice_sync *voice_sync, uint16_t index[1 << INDEX_BITS], lum_entity voice)
{
    size_t place = voice.id * UINT64_C(0x9e3779b97f4a7c15) >> (64 - INDEX_BITS);
    while (index[place] && voice_sync->channels[index[place] - 1].voice.id != voice.id)
        place = (place + 1) % (1 << INDEX_BITS);
    return &index[place];
}

static bool follows_on(const channel *each, const lum_voice_request *request)
{
    const bool broken = each->stream && atomic_load(&lum_stream_feed(each->stream)->broken);
    const bool loops_too_late = !each->playing && request->controls.looping && !broken;
    return each->key == request->key && each->version == request->version && each->next_position == request->position &&
           !loops_too_late;
}

/* One spawn more or less in a tick that is run again changes the handles of the voices after it. A voice that has yet
 * to sound is not looked for: it may be due at another time, and nobody hears it start again. */
static bool match_renumbered(const lum_voice_sync *voice_sync, channel *each, lum_voice_request *requests, size_t count)
{
    for (lum_voice_request *request = requests; request < requests + count; request++) {
        if (request->player == NO_PLAYER && request->position > 0 && follows_on(each, request)) {
            request->player = (uint16_t)index_of(voice_sync, each);
            each->voice = request->voice;
            return true;
        }
    }
    return false;
}

/* Gives each voice request its player if it has one, and stops the rest. */
static void match(lum_voice_sync *voice_sync, lum_voice_request *requests, size_t count)
{
    uint16_t index[1 << INDEX_BITS] = { 0 };
    channel *each;
    FOR_EACH_CHANNEL(each, voice_sync) {
        each->is_matched = false;
        if (each->voice.id)
            *look_up(voice_sync, index, each->voice) = (uint16_t)(index_of(voice_sync, each) + 1);
    }
    for (size_t i = 0; i < count; i++) {
        lum_voice_request *request = &requests[i];
        const uint16_t found = *look_up(voice_sync, index, request->voice);
        request->player = found && follows_on(&voice_sync->channels[found - 1], request) ? found - 1 : NO_PLAYER;
        if (request->player != NO_PLAYER)
            voice_sync->channels[request->player].is_matched = true;
    }
    FOR_EACH_CHANNEL(each, voice_sync)
        if (each->voice.id && !each->is_matched && !match_renumbered(voice_sync, each, requests, count))
            release_channel(each, true);
}

static lum_stream *open_stream(lum_voice_sync *voice_sync, const lum_voice_request *request, int64_t frame)
{
    lum_stream *stream = lum_stream_create(voice_sync->scheduler, request->version, frame, request->controls.pitch);
    if (!stream && lum_throttle_admit(&voice_sync->complaints, &(uint64_t){ 0 }))
        LUM_LOG_ERROR("audio", "cannot play \"%s\": %s", lum_version_name(request->version), lum_error_message());
    return stream;
}

/* Returns NULL if the voice must try again in the next tick. */
static channel *start(lum_voice_sync *voice_sync, const lum_voice_request *request, double time, bool exact)
{
    if (voice_sync->used == LUM_MAX_MIXER_PLAYERS)
        return NULL;
    const lum_source_clip clip = lum_clip_of(request->version->sound);
    lum_mixer_command command = { .verb = LUM_MIXER_START,
                                  .index = voice_sync->order[voice_sync->used],
                                  .start = { .clip = clip,
                                             .controls = request->controls,
                                             .frame = LUM_MIN(llround(request->position * clip.rate), clip.length - 1),
                                             .time = exact || request->delay > 0 ? time + request->delay : -1,
                                             .bus = request->bus,
                                             .band_limited = request->band_limited,
                                             .folded = request->placed } };
    lum_stream *stream = NULL;
    if (!clip.samples && !(stream = open_stream(voice_sync, request, command.start.frame)))
        return NULL;
    command.start.clip.feed = stream ? lum_stream_feed(stream) : NULL;
    if (!lum_mixer_send(voice_sync->mixer, &command)) {
        if (stream)
            lum_stream_destroy(stream, true);
        return NULL;
    }

    lum_version_pin(request->version);
    voice_sync->used++;
    voice_sync->stream_count += stream != NULL;
    channel *fresh = &voice_sync->channels[command.index];
    *fresh = (channel){ .voice = request->voice,
                        .key = request->key,
                        .version = request->version,
                        .stream = stream,
                        .controls = request->controls,
                        .fade_end = time + request->delay + request->controls.fade,
                        .playing = true };
    return fresh;
}

/* The mixer carries a fade through by itself, so one that is on course needs no command. */
static void update(lum_voice_sync *voice_sync, channel *each, const lum_voice_request *request, double time)
{
    const lum_voice_controls *now = &request->controls, *sent = &each->controls;
    const double fade_end = time + request->delay + now->fade;
    each->gain_jumps |= now->gain != each->next_gain;
    each->behind = each->gain_jumps || now->target_gain != sent->target_gain || now->left != sent->left ||
                   now->right != sent->right || now->pitch != sent->pitch || now->looping != sent->looping ||
                   (now->fade > 0 && fabs(fade_end - each->fade_end) > 1e-3);
    if (!each->behind || !each->playing ||
        !lum_mixer_send(voice_sync->mixer,
                        &(lum_mixer_command){ .verb = LUM_MIXER_CHANGE,
                                              .index = index_of(voice_sync, each),
                                              .change = { *now, each->repetitions, each->gain_jumps } }))
        return;
    each->controls = *now;
    each->fade_end = fade_end;
    each->behind = each->gain_jumps = false;
}

void lum_voice_sync_follow(lum_voice_sync *voice_sync, lum_voice_request *requests, size_t count, double time,
                           bool exact)
{
    match(voice_sync, requests, count);
    lum_voice_sync_tidy(voice_sync);
    for (size_t i = 0; i < count; i++) {
        const lum_voice_request *request = &requests[i];
        channel *each = request->player == NO_PLAYER ? start(voice_sync, request, time, exact)
                                                     : &voice_sync->channels[request->player];
        if (!each)
            continue;
        if (request->player != NO_PLAYER)
            update(voice_sync, each, request, time);
        each->next_position = request->next_position;
        each->next_gain = request->next_gain;
        each->repetitions += request->repetitions;

        /* The mixer is a little behind the world, and is left to reach the end itself, if it knows that there is one.
         */
        if (request->is_last)
            release_channel(each, each->controls.looping);
    }
}
