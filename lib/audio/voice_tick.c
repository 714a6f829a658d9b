/* Voices as the simulation has them: each tick moves them on by its own length, with no word from the mixer. */
#include "audio/audio.h"

#include "world/builtin.h"
#include "world/defaults.h"
#include "world/raw_access.h"

#include <lumina/log.h>

_Static_assert(sizeof(lum_voice) == 128 && sizeof(lum_voice_ended) == 32 && sizeof(lum_emitter) == 32 &&
                   sizeof(lum_listener) == 32,
               "modules compile these sizes in");

/* The mixer hears of a voice this many seconds before its start, which gives a stream the time to open. */
static const double lead_time = 0.5;

/* Less than this is the error of adding up ticks, so that one second at 60 Hz is 60 ticks. */
static const double negligible = 1e-9;

static const uint64_t key_factor = UINT64_C(0x9e3779b97f4a7c15);

typedef struct voice_step {
    lum_audio *audio;
    lum_entity entity;
    lum_voice *voice;
    lum_asset_version *version;
    lum_hearing hearing;
} voice_step;

static bool between(double value, double least, double most)
{
    return value >= least && value <= most;
}

/* The calls check all this, but a save can hold anything. */
static bool makes_sense(const lum_voice *voice)
{
    return between(voice->position, 0, LUM_MAX_POSITION) && between(voice->delay, 0, LUM_MAX_WAIT) &&
           between(voice->gain, 0, LUM_MAX_GAIN) && between(voice->target_gain, 0, LUM_MAX_GAIN) &&
           between(voice->fade, 0, LUM_MAX_WAIT) && between(voice->pitch, 1 / LUM_MAX_PITCH, LUM_MAX_PITCH) &&
           between(voice->pan, -1, 1) &&
           (!voice->is_placed || (lum_place_is_valid(voice->place) &&
                                  lum_carry_is_valid(voice->min_distance, voice->max_distance, voice->rolloff)));
}

static lum_status end(const voice_step *now, lum_voice_ending ending)
{
    const lum_voice_ended event = { .voice = now->entity, .sound = now->voice->sound, .ending = ending };
    const lum_status status = lum_entity_destroy(now->audio->world, now->entity);
    return status == LUM_OK ? lum_world_emit(now->audio->world, LUM_VOICE_ENDED, &event) : status;
}

/* The near side keeps its level, so that the middle leaves a sound as it is. */
static float side_gain(float away)
{
    return away <= 0 ? 1 : away >= 1 ? 0 : lum_cos(away * LUM_PI / 2);
}

static void write_voice_request(const voice_step *now, lum_voice_request *request)
{
    const lum_voice *voice = now->voice;
    const lum_buses *buses = &now->audio->buses;
    const int known = lum_buses_find(buses, voice->bus),
              bus = known < 0 ? lum_buses_find(buses, LUM_BUS_EFFECTS) : known;
    const bool is_music = lum_buses_is_music(buses, (uint32_t)bus);
    const float pan = voice->pan + now->hearing.pan;
    request->voice = now->entity;
    request->key =
        ((voice->tick * key_factor + voice->sound.id) * key_factor + voice->emitter.id) * key_factor + voice->bus.id;
    request->version = now->version;
    request->controls.gain = voice->gain;
    request->controls.target_gain = voice->target_gain;
    request->controls.fade = voice->fade;
    request->controls.left = now->hearing.gain * side_gain(pan);
    request->controls.right = now->hearing.gain * side_gain(-pan);
    request->controls.pitch = voice->pitch * now->hearing.pitch;
    request->controls.looping = voice->flags & LUM_VOICE_LOOPING;
    request->position = voice->position;
    request->delay = voice->delay;
    request->priority = voice->priority;
    request->tick = voice->tick;
    request->bus = (uint8_t)bus;
    request->is_music = is_music;
    request->band_limited = is_music ? !(voice->flags & LUM_VOICE_LINEAR) : voice->flags & LUM_VOICE_BAND_LIMITED;
    request->placed = voice->is_placed;
}

/* Returns how much of the tick is left after the delay. */
static double count_down(const voice_step *now)
{
    const double tick = 1 / lum_world_tick_rate(now->audio->world), delay = now->voice->delay;
    now->voice->delay = delay - tick > negligible ? delay - tick : 0;
    return LUM_MAX(tick - delay, 0);
}

static void fade(lum_voice *voice, float seconds)
{
    const bool over = voice->fade - seconds < 1e-5f;
    const float gain =
        over ? voice->target_gain : voice->gain + (voice->target_gain - voice->gain) * seconds / voice->fade;
    voice->gain = LUM_MAX(LUM_MIN(gain, LUM_MAX_GAIN), 0);
    voice->fade = over ? 0 : voice->fade - seconds;
}

/* Returns false if a sound that does not loop is at its end. */
static bool wrap(lum_voice *voice, double duration)
{
    if (voice->position < duration - negligible)
        return true;
    if (!(voice->flags & LUM_VOICE_LOOPING))
        return false;
    const double rest = fmod(voice->position, duration);
    voice->position = rest < duration - negligible ? rest : 0;
    return true;
}

static lum_status play(const voice_step *now)
{
    lum_audio *audio = now->audio;
    lum_voice *voice = now->voice;
    const double duration = (double)now->version->sound->frame_count / now->version->sound->rate;
    if (!wrap(voice, duration))
        return end(now, LUM_VOICE_FINISHED);

    /* A voice request that finds no memory is only a silence, which must not show in the simulation. */
    lum_voice_request *request =
        audio->output != LUM_AUDIO_NOWHERE && voice->delay < lead_time + 1 / lum_world_tick_rate(audio->world)
            ? LUM_PUSH(&audio->voice_requests, lum_voice_request, "the voices")
            : NULL;
    if (request)
        write_voice_request(now, request);
    const double seconds = count_down(now);
    fade(voice, (float)seconds);
    voice->position += seconds * voice->pitch * now->hearing.pitch;
    const double unwrapped = voice->position;
    const bool goes_on = wrap(voice, duration);
    if (request) {
        request->repetitions = unwrapped == voice->position ? 0 : llround((unwrapped - voice->position) / duration);
        request->next_position = voice->position;
        request->next_gain = voice->gain;
        request->is_last = !goes_on;
    }
    return goes_on ? LUM_OK : end(now, voice->is_stopping ? LUM_VOICE_STOPPED : LUM_VOICE_FINISHED);
}

/* The registry has logged a failure to load. */
static bool is_playable(const voice_step *now)
{
    const lum_asset_version *version = now->version;
    if (version && version->status == LUM_OK && version->kind != LUM_ASSET_KIND_SOUND &&
        lum_throttle_admit(&now->audio->complaints, &(uint64_t){ 0 }))
        LUM_LOG_ERROR("audio", "cannot play \"%s\": it is not a sound", lum_version_name(version));
    return (!version || version->kind == LUM_ASSET_KIND_SOUND) && makes_sense(now->voice);
}

/* A sound may outlive its emitter where that was, but a loop would never end, and one not yet placed has nowhere to be.
 */
static bool is_orphaned(const lum_world *world, const lum_voice *voice)
{
    return voice->emitter.id && !lum_world_is_alive(world, voice->emitter) &&
           (voice->flags & LUM_VOICE_LOOPING || !voice->is_tracked);
}

static lum_status step_voice(voice_step *now)
{
    const lum_world *world = now->audio->world;
    lum_voice *voice = now->voice;
    now->version = lum_assets_find_for_tick(now->audio->assets, voice->sound);
    if (!is_playable(now))
        return end(now, LUM_VOICE_FAILED);

    const bool held =
        voice->flags & LUM_VOICE_PAUSED || (voice->flags & LUM_VOICE_FREEZES && world->schedule.step == 0);
    const bool silent = held || !now->version || voice->delay > 0;
    if ((voice->is_stopping && (voice->fade == 0 || silent)) || is_orphaned(world, voice))
        return end(now, LUM_VOICE_STOPPED);

    const lum_status heard =
        voice->is_placed ? lum_hear(world, &now->audio->listener_pose, voice, &now->hearing) : LUM_OK;
    if (!held && !now->version)
        count_down(now);
    const lum_status played = !held && now->version ? play(now) : LUM_OK;
    return played != LUM_OK ? played : heard;
}

/* One voice's failure does not stop the others. The last is the one that is reported. */
static lum_status run_voices(lum_batch *batch)
{
    lum_voice *voices = lum_batch_write(batch, LUM_VOICE);
    bool failed = false;
    for (size_t i = 0; i < batch->count; i++)
        failed |= step_voice(&(voice_step){ batch->data, batch->entities[i], &voices[i], NULL, { 1, 0, 1 } }) != LUM_OK;
    return failed ? lum_error_status() : LUM_OK;
}

static void resolve_voices(void *values, size_t count)
{
    for (lum_voice *voice = values; count--; voice++)
        if (lum_zeros_mark(&voice->zeros))
            voice->rolloff = lum_or_default(voice->rolloff, LUM_DEFAULT_ROLLOFF);
}

static void resolve_emitters(void *values, size_t count)
{
    for (lum_emitter *emitter = values; count--; emitter++)
        if (lum_zeros_mark(&emitter->zeros))
            emitter->rolloff = lum_or_default(emitter->rolloff, LUM_DEFAULT_ROLLOFF);
}

static lum_status declare_types(lum_world *world)
{
    const lum_builtin builtins[] = {
        { LUM_VOICE,
          LUM_BUILTIN(lum_voice, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_voice, sound),
                      LUM_FIELD_AS(lum_voice, bus, LUM_TYPE_UINT64), LUM_FIELD(lum_voice, emitter),
                      LUM_FIELD(lum_voice, tick), LUM_FIELD(lum_voice, position), LUM_FIELD(lum_voice, delay),
                      LUM_FIELD(lum_voice, gain), LUM_FIELD(lum_voice, target_gain), LUM_FIELD(lum_voice, fade),
                      LUM_FIELD(lum_voice, pitch), LUM_FIELD(lum_voice, pan), LUM_FIELD(lum_voice, priority),
                      LUM_FIELD(lum_voice, flags), LUM_FIELD(lum_voice, is_stopping), LUM_FIELD(lum_voice, is_placed),
                      LUM_FIELD(lum_voice, is_tracked), LUM_FIELD(lum_voice, unused), LUM_FIELD(lum_voice, place),
                      LUM_FIELD(lum_voice, min_distance), LUM_FIELD(lum_voice, max_distance),
                      LUM_FIELD(lum_voice, rolloff), LUM_FIELD(lum_voice, zeros), LUM_FIELD(lum_voice, reserved)),
          "lum_sound_play and the lum_voice calls" },
        { LUM_VOICE_ENDED,
          LUM_BUILTIN(lum_voice_ended, LUM_KIND_EVENT, NULL, LUM_FIELD(lum_voice_ended, voice),
                      LUM_FIELD(lum_voice_ended, sound), LUM_FIELD_AS(lum_voice_ended, ending, LUM_TYPE_UINT32),
                      LUM_FIELD(lum_voice_ended, reserved)),
          NULL },
        { LUM_EMITTER,
          LUM_BUILTIN(lum_emitter, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_emitter, min_distance),
                      LUM_FIELD(lum_emitter, max_distance), LUM_FIELD(lum_emitter, rolloff),
                      LUM_FIELD(lum_emitter, flags), LUM_FIELD(lum_emitter, zeros), LUM_FIELD(lum_emitter, reserved),
                      LUM_FLAG_NAMES(flags, "no_doppler")),
          NULL },
        { LUM_LISTENER,
          LUM_BUILTIN(lum_listener, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_listener, speed_of_sound),
                      LUM_FIELD(lum_listener, place), LUM_FIELD(lum_listener, right),
                      LUM_FIELD(lum_listener, reserved)),
          NULL },
    };
    if (lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins)) != LUM_OK)
        return lum_error_status();
    lum_defaults_attach(world, LUM_VOICE, resolve_voices);
    lum_defaults_attach(world, LUM_EMITTER, resolve_emitters);
    return LUM_OK;
}

/* The second system names LUM_LISTENER so as to run after the first. */
lum_status lum_playback_declare(lum_audio *audio)
{
    if (declare_types(audio->world) != LUM_OK ||
        lum_system_add(audio->world,
                       LUM_SYSTEM(.name = "lum_listeners", .run = lum_listen, .data = &audio->listener_pose,
                                  .stage = LUM_STAGE_AUDIO, .flags = LUM_SYSTEM_UNSPLIT, .writes = { LUM_LISTENER },
                                  .reads_others = { LUM_TRANSFORM, LUM_GLOBAL_TRANSFORM, LUM_FAMILY })) != LUM_OK)
        return lum_error_status();
    return lum_system_add(
        audio->world,
        LUM_SYSTEM(.name = "lum_voices", .run = run_voices, .data = audio, .stage = LUM_STAGE_AUDIO,
                   .flags = LUM_SYSTEM_UNSPLIT, .writes = { LUM_VOICE, LUM_VOICE_ENDED },
                   .reads_others = { LUM_TRANSFORM, LUM_GLOBAL_TRANSFORM, LUM_FAMILY, LUM_EMITTER, LUM_LISTENER }));
}
