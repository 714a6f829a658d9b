/* Opens and closes the output, and drives the relay from the engine's ticks and frames. */
#include "audio/audio.h"

#include "base/descriptor.h"
#include "base/memory.h"

#include <lumina/log.h>
#include <lumina/trace.h>

#include <stdlib.h>

lum_audio *lum_audio_create(lum_world *world, lum_assets *assets)
{
    lum_audio *audio = lum_allocate(1, sizeof *audio, "sound");
    if (!audio)
        return NULL;
    audio->world = world;
    audio->assets = assets;
    audio->ears = LUM_DEFAULT_EARS;
    lum_desk_init(&audio->desk);
    if (lum_playback_declare(audio) == LUM_OK)
        return audio;
    free(audio);
    return NULL;
}

void lum_audio_destroy(lum_audio *audio)
{
    if (!audio)
        return;
    lum_relay_destroy(audio->relay);
    lum_vector_free(&audio->cues);
    free(audio);
}

static lum_status connect_output(lum_audio *audio)
{
    lum_relay *relay = lum_relay_create(audio->world->scheduler);
    if (!relay)
        return lum_error_status();
    atomic_store(&audio->relay, relay);
    lum_desk_send(&audio->desk, lum_relay_mixer(relay));
    lum_mixer_flush(lum_relay_mixer(relay));
    if (audio->output == LUM_AUDIO_FILE)
        audio->recorder = lum_recorder_open(relay, audio->name);
    else
        audio->device = lum_device_open(lum_relay_mixer(relay), audio->name);
    atomic_store(&audio->listening, audio->recorder || audio->device);
    return audio->listening ? LUM_OK : lum_error_status();
}

/* A game is worth playing without a device. */
static void connect_device(lum_audio *audio)
{
    audio->output = LUM_AUDIO_DEVICE;
    if (connect_output(audio) == LUM_OK)
        return;
    audio->output = LUM_AUDIO_NOWHERE;
    LUM_LOG_WARNING("audio", "%s; the game goes on without sound", lum_error_message());
}

lum_status lum_audio_open(lum_audio *audio, lum_audio_output output, const char *name)
{
    audio->output = output;
    audio->name = name;
    if (output == LUM_AUDIO_DEVICE)
        connect_device(audio);
    return output == LUM_AUDIO_FILE ? connect_output(audio) : LUM_OK;
}

lum_status lum_audio_close(lum_audio *audio)
{
    lum_relay *relay = audio->relay;
    if (audio->device) {
        lum_relay_silence(relay);
        lum_mixer_flush(lum_relay_mixer(relay));
        lum_device_close(audio->device);
    }
    lum_error outcome;
    lum_error_keep(&outcome, lum_recorder_close(audio->recorder));
    if (relay)
        lum_relay_empty(relay);
    audio->device = NULL;
    audio->recorder = NULL;
    audio->output = LUM_AUDIO_NOWHERE;
    atomic_store(&audio->listening, false);
    return lum_error_raise(&outcome);
}

static lum_status relay_cues(lum_audio *audio)
{
    lum_relay *relay = audio->relay;
    lum_cue *cues = LUM_ITEMS(&audio->cues, lum_cue);
    const size_t count = LUM_ITEM_COUNT(&audio->cues, lum_cue), chosen = lum_cues_choose(cues, count);
    atomic_store(&audio->silenced, (uint32_t)(count - chosen));
    lum_desk_send(&audio->desk, lum_relay_mixer(relay));
    lum_relay_follow(relay, cues, chosen, audio->tick_time, audio->recorder);
    if (!audio->recorder)
        return LUM_OK;
    lum_mixer_flush(lum_relay_mixer(relay));
    return lum_recorder_advance(audio->recorder, audio->time);
}

lum_status lum_audio_end_tick(lum_audio *audio)
{
    if (audio->output == LUM_AUDIO_DEVICE_IF_NEEDED && audio->cues.length)
        connect_device(audio);
    audio->tick_time = audio->time;
    audio->time += 1 / audio->world->store.calendar.tick_rate;
    audio->ticked = true;

    lum_status status = LUM_OK;
    if (audio->listening) {
        LUM_ZONE("audio");
        status = relay_cues(audio);
    }
    audio->cues.length = 0;
    audio->ears = LUM_DEFAULT_EARS;
    return status;
}

/* The callback cannot write to the trace, whose first use on a thread allocates. */
static void trace(const lum_mixer *mixer)
{
    lum_audio_statistics statistics;
    lum_bus_meter master;
    lum_mixer_read_statistics(mixer, &statistics);
    lum_mixer_read_meter(mixer, 0, &master);
    lum_trace_counter("audio load", statistics.load);
    lum_trace_counter("audio voices", statistics.voices);
    lum_trace_counter("audio underruns", (double)(statistics.underruns + statistics.stream_underruns));
    lum_trace_counter("audio peak", master.peak);
}

static void serve_device(lum_audio *audio, bool paused)
{
    lum_relay *relay = audio->relay;
    lum_mixer *mixer = lum_relay_mixer(relay);
    const bool listening = lum_device_is_listening(audio->device);
    atomic_store(&audio->listening, listening);
    if (paused || !listening)
        lum_relay_silence(relay);
    else
        lum_relay_tidy(relay);
    if (listening) {
        lum_desk_send(&audio->desk, mixer);
        lum_relay_feed_streams(relay, false);
    }
    if (listening && audio->ticked)
        lum_mixer_send(mixer, &(lum_mixer_command){ .verb = LUM_MIXER_SET_TIME, .time = audio->tick_time });
    lum_mixer_flush(mixer);
}

void lum_audio_end_frame(lum_audio *audio, bool paused)
{
    if (audio->device)
        serve_device(audio, paused);
    if (audio->listening)
        trace(lum_relay_mixer(audio->relay));
    audio->ticked = false;
}

void lum_audio_change_hooks(lum_audio *audio)
{
    if (!audio->device || !audio->listening)
        return;
    lum_desk_send(&audio->desk, lum_relay_mixer(audio->relay));
    lum_mixer_flush(lum_relay_mixer(audio->relay));
    lum_device_await_block(audio->device);
}

/* Returns NULL after lum_fail. */
static const lum_audio *require_observer(lum_engine *engine, const char *function)
{
    const lum_audio *audio = lum_engine_audio(engine, function);
    return audio && lum_assets_refuse_simulation(audio->assets, function) == LUM_OK ? audio : NULL;
}

lum_status lum_audio_get_statistics(lum_engine *engine, lum_audio_statistics *statistics)
{
    const lum_audio *audio = require_observer(engine, __func__);
    if (!audio)
        return lum_error_status();
    lum_audio_statistics own = { .size = sizeof own, .silenced_voices = audio->silenced };
    if (audio->relay)
        lum_mixer_read_statistics(lum_relay_mixer(audio->relay), &own);
    own.is_playing = audio->listening && own.frames;
    return LUM_DESCRIPTOR_WRITE(statistics, &own);
}

lum_status lum_bus_get_meter(lum_engine *engine, lum_bus bus, lum_bus_meter *meter)
{
    const lum_audio *audio = require_observer(engine, __func__);
    const int index = audio ? lum_desk_require(&audio->desk, bus, __func__) : -1;
    if (index < 0)
        return lum_error_status();
    lum_bus_meter own = { .size = sizeof own };
    if (audio->listening)
        lum_mixer_read_meter(lum_relay_mixer(audio->relay), (uint32_t)index, &own);
    return LUM_DESCRIPTOR_WRITE(meter, &own);
}

bool lum_within(double value, double least, double most, const char *what, const char *function)
{
    if (value >= least && value <= most)
        return true;
    lum_fail(LUM_ERROR_INVALID, "%s: %s is %g; it must be from %g to %g", function, what, value, least, most);
    return false;
}
