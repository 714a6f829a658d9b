/* The calls that make and change voices. Each checks its numbers at once, and changes the world as lum_entity_set does.
 */
#include "audio/audio.h"

#include "base/sized_struct.h"
#include "world/access_check.h"
#include "world/defaults.h"
#include "world/entity.h"
#include "world/raw_access.h"

#include <inttypes.h>

enum {
    RESAMPLERS = LUM_VOICE_LINEAR | LUM_VOICE_BAND_LIMITED,
    ALL_FLAGS = LUM_VOICE_LOOPING | LUM_VOICE_PAUSED | LUM_VOICE_FREEZES | RESAMPLERS,
};

typedef struct edit edit;
struct edit {
    void (*apply)(lum_voice *voice, const edit *change);
    const char *function;
    double value;
    float fade;
    uint32_t flag;
};

static bool has_sound_numbers(const lum_play_desc *desc, const char *function)
{
    return lum_within(desc->gain, 0, LUM_MAX_GAIN, ".gain", function) &&
           lum_within(desc->pitch, 1 / LUM_MAX_PITCH, LUM_MAX_PITCH, ".pitch", function) &&
           lum_within(desc->pan, -1, 1, ".pan", function) &&
           lum_within(desc->delay, 0, LUM_MAX_WAIT, ".delay", function) &&
           lum_within(desc->fade_in, 0, LUM_MAX_WAIT, ".fade_in", function) &&
           lum_within(desc->offset, 0, LUM_MAX_POSITION, ".offset", function);
}

static lum_status complete(lum_engine *engine, const lum_audio *audio, lum_play_desc *desc, const char *function)
{
    desc->bus = desc->bus.id ? desc->bus : LUM_BUS_EFFECTS;
    desc->gain = desc->zeros ? desc->gain : lum_or_default(desc->gain, 1);
    desc->pitch = lum_or_default(desc->pitch, 1);
    if (!lum_asset_name(engine, desc->sound))
        return lum_fail(LUM_ERROR_NOT_FOUND, "%s: .sound is %#" PRIx64 ", which is no asset's handle", function,
                        desc->sound.id);
    if (lum_zeros_check(desc->zeros, function) != LUM_OK || !has_sound_numbers(desc, function) ||
        lum_buses_require(&audio->buses, desc->bus, function) < 0)
        return lum_error_status();
    if (desc->flags & ~(uint32_t)ALL_FLAGS || (desc->flags & RESAMPLERS) == RESAMPLERS)
        return lum_fail(LUM_ERROR_INVALID, "%s: .flags, %#x, has an unknown flag or both resamplers", function,
                        desc->flags);
    const lum_vec3 *place = desc->position;
    if (place && desc->emitter.id)
        return lum_fail(LUM_ERROR_INVALID, "%s: give an .emitter or a .position, not both", function);
    if (place && !lum_place_is_valid(*place))
        return lum_fail(LUM_ERROR_INVALID, "%s: .position is (%g %g %g), which is no place", function, place->x,
                        place->y, place->z);
    if (!lum_carry_is_valid(desc->min_distance, desc->max_distance, 0))
        return lum_fail(LUM_ERROR_INVALID, "%s: .min_distance, %g, or .max_distance, %g, is no distance", function,
                        desc->min_distance, desc->max_distance);
    return LUM_OK;
}

lum_entity lum_sound_play(lum_engine *engine, const lum_play_desc *desc)
{
    lum_play_desc own;
    lum_caller caller;
    const lum_audio *audio = lum_engine_audio(engine, __func__);
    if (!audio || !lum_caller_enter(&caller, audio->world, __func__) || LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK ||
        complete(engine, audio, &own, __func__) != LUM_OK || !lum_caller_check_entity(&caller, own.emitter) ||
        !lum_caller_may_write(&caller, NULL))
        return (lum_entity){ 0 };

    const lum_voice voice = { .sound = own.sound,
                              .bus = own.bus,
                              .emitter = own.emitter,
                              .tick = lum_world_tick(audio->world),
                              .position = own.offset,
                              .delay = own.delay,
                              .gain = own.fade_in > 0 ? 0 : own.gain,
                              .target_gain = own.gain,
                              .fade = own.fade_in,
                              .pitch = own.pitch,
                              .pan = own.pan,
                              .priority = own.priority,
                              .flags = own.flags,
                              .is_placed = own.emitter.id || own.position,
                              .place = own.position ? *own.position : lum_vec3_make(0, 0, 0),
                              .min_distance = own.min_distance,
                              .max_distance = own.max_distance };
    lum_asset_get_state(engine, own.sound); /* so that the ticks are told of it, whoever has loaded it */
    const lum_entity entity = lum_entity_create(audio->world);
    if (!entity.id || lum_caller_change(&caller, lum_entity_set_now, entity, lum_world_type(audio->world, LUM_VOICE),
                                        &voice, sizeof voice) == LUM_OK)
        return entity;
    lum_entity_destroy(audio->world, entity);
    return (lum_entity){ 0 };
}

static lum_status edit_now(lum_world *world, lum_entity entity, const lum_type *type, const void *payload)
{
    const edit *change = payload;
    lum_voice *voice = lum_world_edit_value(world, entity, type->id);
    if (voice)
        change->apply(voice, change);
    else if (lum_world_is_alive(world, entity))
        return lum_fail(LUM_ERROR_INVALID, "%s: entity %#" PRIx64 " is not a voice", change->function, entity.id);
    return LUM_OK;
}

static lum_status request(lum_engine *engine, lum_entity voice, edit change)
{
    lum_caller caller;
    const lum_audio *audio = lum_engine_audio(engine, change.function);
    if (!audio || !lum_caller_enter(&caller, audio->world, change.function))
        return lum_error_status();
    return lum_caller_change(&caller, edit_now, voice, lum_world_type(audio->world, LUM_VOICE), &change, sizeof change);
}

static void aim(lum_voice *voice, float gain, float fade)
{
    voice->gain = fade > 0 ? voice->gain : gain;
    voice->target_gain = gain;
    voice->fade = fade;
}

/* Asking again can only hasten it, so a system may ask in every tick. */
static void stop(lum_voice *voice, const edit *change)
{
    aim(voice, 0, voice->is_stopping ? LUM_MIN(voice->fade, change->fade) : change->fade);
    voice->is_stopping = true;
}

lum_status lum_voice_stop(lum_engine *engine, lum_entity voice, float fade)
{
    return LUM_WITHIN(fade, 0, LUM_MAX_WAIT) ? request(engine, voice, (edit){ stop, __func__, .fade = fade })
                                             : LUM_ERROR_INVALID;
}

static void set_gain(lum_voice *voice, const edit *change)
{
    if (!voice->is_stopping)
        aim(voice, (float)change->value, change->fade);
}

lum_status lum_voice_set_gain(lum_engine *engine, lum_entity voice, float gain, float fade)
{
    return LUM_WITHIN(gain, 0, LUM_MAX_GAIN) && LUM_WITHIN(fade, 0, LUM_MAX_WAIT)
               ? request(engine, voice, (edit){ set_gain, __func__, .value = gain, .fade = fade })
               : LUM_ERROR_INVALID;
}

static void set_pitch(lum_voice *voice, const edit *change)
{
    voice->pitch = (float)change->value;
}

lum_status lum_voice_set_pitch(lum_engine *engine, lum_entity voice, float pitch)
{
    return LUM_WITHIN(pitch, 1 / LUM_MAX_PITCH, LUM_MAX_PITCH)
               ? request(engine, voice, (edit){ set_pitch, __func__, .value = pitch })
               : LUM_ERROR_INVALID;
}

static void set_pan(lum_voice *voice, const edit *change)
{
    voice->pan = (float)change->value;
}

lum_status lum_voice_set_pan(lum_engine *engine, lum_entity voice, float pan)
{
    return LUM_WITHIN(pan, -1, 1) ? request(engine, voice, (edit){ set_pan, __func__, .value = pan })
                                  : LUM_ERROR_INVALID;
}

static void set_flag(lum_voice *voice, const edit *change)
{
    voice->flags = change->value != 0 ? voice->flags | change->flag : voice->flags & ~change->flag;
}

lum_status lum_voice_set_paused(lum_engine *engine, lum_entity voice, bool paused)
{
    return request(engine, voice, (edit){ set_flag, __func__, .value = paused, .flag = LUM_VOICE_PAUSED });
}

lum_status lum_voice_set_looping(lum_engine *engine, lum_entity voice, bool looping)
{
    return request(engine, voice, (edit){ set_flag, __func__, .value = looping, .flag = LUM_VOICE_LOOPING });
}

static void seek(lum_voice *voice, const edit *change)
{
    voice->position = change->value;
}

lum_status lum_voice_seek(lum_engine *engine, lum_entity voice, double seconds)
{
    return LUM_WITHIN(seconds, 0, LUM_MAX_POSITION) ? request(engine, voice, (edit){ seek, __func__, .value = seconds })
                                                    : LUM_ERROR_INVALID;
}
