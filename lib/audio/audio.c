/* Sound as a subsystem: opens and closes the output, and drives the voice sync from the engine's ticks and frames. */
#include "audio/audio.h"

#include "base/sized_struct.h"
#include "world/raw_access.h"

#include <lumina/log.h>
#include <lumina/trace.h>

static lum_status create(void *state, lum_engine *engine)
{
    lum_audio *audio = state;
    audio->world = engine->world;
    audio->assets = lum_subsystem_state(engine, &lum_assets_subsystem);
    lum_buses_init(&audio->buses);
    return lum_playback_declare(audio);
}

static void destroy(void *state)
{
    lum_audio *audio = state;
    lum_voice_sync_destroy(audio->voice_sync);
    lum_vector_free(&audio->voice_requests);
}

static lum_status connect_output(lum_audio *audio)
{
    lum_voice_sync *voice_sync = lum_voice_sync_create(audio->world->scheduler);
    if (!voice_sync)
        return lum_error_status();
    atomic_store(&audio->voice_sync, voice_sync);
    lum_buses_send(&audio->buses, lum_voice_sync_mixer(voice_sync));
    lum_mixer_flush(lum_voice_sync_mixer(voice_sync));
    if (audio->output == LUM_AUDIO_FILE)
        audio->recorder = lum_wav_output_open(voice_sync, audio->name);
    else
        audio->device = lum_device_open(lum_voice_sync_mixer(voice_sync), audio->name);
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

static lum_audio_output output_for(const lum_options *options)
{
    if (options->audio_out || options->audio)
        return options->audio_out ? LUM_AUDIO_FILE : LUM_AUDIO_DEVICE;
    return options->headless || options->offscreen ? LUM_AUDIO_NOWHERE : LUM_AUDIO_DEVICE_IF_NEEDED;
}

static lum_status open_output(void *state)
{
    lum_audio *audio = state;
    const lum_engine *engine = audio->world->engine;
    audio->output = output_for(&engine->options);
    audio->name = audio->output == LUM_AUDIO_FILE ? engine->options.audio_out : engine->name;
    if (audio->output == LUM_AUDIO_DEVICE)
        connect_device(audio);
    return audio->output == LUM_AUDIO_FILE ? connect_output(audio) : LUM_OK;
}

/* After it no hook runs, and no job or asset is in use. */
static void close_output(void *state)
{
    lum_audio *audio = state;
    lum_voice_sync *voice_sync = audio->voice_sync;
    if (audio->device) {
        lum_voice_sync_silence(voice_sync);
        lum_mixer_flush(lum_voice_sync_mixer(voice_sync));
        lum_device_close(audio->device);
    }
    lum_engine_check_output(audio->world->engine, lum_wav_output_close(audio->recorder));
    if (voice_sync)
        lum_voice_sync_empty(voice_sync);
    audio->device = NULL;
    audio->recorder = NULL;
    audio->output = LUM_AUDIO_NOWHERE;
    atomic_store(&audio->listening, false);
}

static lum_status sync_voices(lum_audio *audio)
{
    lum_voice_sync *voice_sync = audio->voice_sync;
    lum_voice_request *requests = LUM_ITEMS(&audio->voice_requests, lum_voice_request);
    const size_t count = LUM_ITEM_COUNT(&audio->voice_requests, lum_voice_request),
                 chosen = lum_voice_requests_choose(requests, count);
    atomic_store(&audio->silenced, (uint32_t)(count - chosen));
    lum_buses_send(&audio->buses, lum_voice_sync_mixer(voice_sync));
    lum_voice_sync_follow(voice_sync, requests, chosen, audio->tick_time, audio->recorder);
    if (!audio->recorder)
        return LUM_OK;
    lum_mixer_flush(lum_voice_sync_mixer(voice_sync));
    return lum_wav_output_advance(audio->recorder, audio->time);
}

static void begin_tick(void *state)
{
    lum_audio *audio = state;
    audio->voice_requests.length = 0;
    audio->listener_pose = LUM_DEFAULT_LISTENER;
}

/* The mixer is brought to match the latest tick, so ticks that have been run again in between start nothing twice. */
static void present_tick(void *state)
{
    lum_audio *audio = state;
    if (audio->output == LUM_AUDIO_DEVICE_IF_NEEDED && audio->voice_requests.length)
        connect_device(audio);
    audio->tick_time = audio->time;
    audio->time += 1 / lum_world_tick_rate(audio->world);
    if (audio->listening) {
        LUM_ZONE("audio");
        lum_engine_check_output(audio->world->engine, sync_voices(audio));
    }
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

static void serve_device(lum_audio *audio)
{
    const lum_engine *engine = audio->world->engine;
    lum_voice_sync *voice_sync = audio->voice_sync;
    lum_mixer *mixer = lum_voice_sync_mixer(voice_sync);
    const bool listening = lum_device_is_listening(audio->device);
    atomic_store(&audio->listening, listening);
    if (atomic_load(&engine->paused) || !listening)
        lum_voice_sync_silence(voice_sync);
    else
        lum_voice_sync_tidy(voice_sync);
    if (listening) {
        lum_buses_send(&audio->buses, mixer);
        lum_voice_sync_feed_streams(voice_sync, false);
    }
    if (listening && engine->frame_has_ticked)
        lum_mixer_send(mixer, &(lum_mixer_command){ .verb = LUM_MIXER_SET_TIME, .time = audio->tick_time });
    lum_mixer_flush(mixer);
}

static void end_frame(void *state)
{
    lum_audio *audio = state;
    if (audio->device)
        serve_device(audio);
    if (audio->listening)
        trace(lum_voice_sync_mixer(audio->voice_sync));
}

static lum_status begin_reload(void *state)
{
    lum_audio *audio = state;
    lum_buses_set_aside(&audio->buses, &audio->former_buses);
    return LUM_OK;
}

static void abort_reload(void *state)
{
    lum_audio *audio = state;
    lum_buses_put_back(&audio->buses, &audio->former_buses);
}

/* Hands the buses to the mixer now, and waits until no hook of the old code is running. */
static void commit_reload(void *state)
{
    lum_audio *audio = state;
    if (!audio->device || !audio->listening)
        return;
    lum_buses_send(&audio->buses, lum_voice_sync_mixer(audio->voice_sync));
    lum_mixer_flush(lum_voice_sync_mixer(audio->voice_sync));
    lum_device_await_block(audio->device);
}

const lum_subsystem lum_audio_subsystem = {
    .name = "sound",
    .size = sizeof(lum_audio),
    .create = create,
    .open = open_output,
    .close = close_output,
    .destroy = destroy,
    .end_frame = end_frame,
    .present_tick = present_tick,
    .begin_tick = begin_tick,
    .begin_reload = begin_reload,
    .commit_reload = commit_reload,
    .abort_reload = abort_reload,
};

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
    if (audio->voice_sync)
        lum_mixer_read_statistics(lum_voice_sync_mixer(audio->voice_sync), &own);
    own.is_playing = audio->listening && own.frames;
    return LUM_DESCRIPTOR_WRITE(statistics, &own);
}

lum_status lum_bus_get_meter(lum_engine *engine, lum_bus bus, lum_bus_meter *meter)
{
    const lum_audio *audio = require_observer(engine, __func__);
    const int index = audio ? lum_buses_require(&audio->buses, bus, __func__) : -1;
    if (index < 0)
        return lum_error_status();
    lum_bus_meter own = { .size = sizeof own };
    if (audio->listening)
        lum_mixer_read_meter(lum_voice_sync_mixer(audio->voice_sync), (uint32_t)index, &own);
    return LUM_DESCRIPTOR_WRITE(meter, &own);
}

bool lum_within(double value, double least, double most, const char *what, const char *function)
{
    if (value >= least && value <= most)
        return true;
    lum_fail(LUM_ERROR_INVALID, "%s: %s is %g; it must be from %g to %g", function, what, value, least, most);
    return false;
}
