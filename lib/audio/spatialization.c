/* Works out a voice's attenuation, panning and Doppler shift.
 *
 * Velocities are how far things have moved since the last tick, so the game need not keep any. */
#include "audio/spatialization.h"

#include "spatial/world_pose.h"
#include "world/raw_access.h"

#include <inttypes.h>

static const float extent = 1e18f, slowest_sound = 1e-3f;
static const float widest_pan = 0.85f; /* the far ear is 13 dB down, as behind a head */
static const float fading_part = 0.2f; /* of the way to `max_distance`, at its end */

static bool is_measure(float value)
{
    return value >= 0 && value <= extent;
}

bool lum_place_is_valid(lum_vec3 place)
{
    return is_measure(fabsf(place.x)) && is_measure(fabsf(place.y)) && is_measure(fabsf(place.z));
}

bool lum_carry_is_valid(float min_distance, float max_distance, float rolloff)
{
    return is_measure(min_distance) && is_measure(max_distance) && is_measure(rolloff);
}

/* The identity for an entity with no transform. */
static lum_transform pose_of(const lum_world *world, lum_entity entity)
{
    const lum_transform *local = lum_world_value(world, entity, LUM_TRANSFORM.id);
    const lum_family *family = lum_world_value(world, entity, LUM_FAMILY.id);
    local = local ? local : &LUM_TRANSFORM_IDENTITY;
    return family ? lum_pose_of(world, local, family) : *local;
}

/* Anything faster than half the speed of sound has jumped, and makes no Doppler shift. */
static lum_vec3 velocity_of(const lum_world *world, lum_vec3 from, lum_vec3 to, float speed_of_sound)
{
    const lum_vec3 velocity = lum_vec3_scale(lum_vec3_subtract(to, from), (float)lum_world_tick_rate(world));
    return lum_vec3_length(velocity) <= speed_of_sound / 2 ? velocity : lum_vec3_make(0, 0, 0);
}

static void hear_from(const lum_listener *listener, lum_vec3 velocity, lum_listener_pose *listener_pose)
{
    if (!listener_pose->found && lum_place_is_valid(listener->place) && lum_place_is_valid(listener->right)) {
        const float speed = listener->speed_of_sound;
        *listener_pose =
            (lum_listener_pose){ true, listener->place, velocity, lum_vec3_normalize(listener->right),
                                 speed >= slowest_sound && speed <= extent ? speed : listener_pose->speed_of_sound };
    }
}

/* One whose numbers make no sense hears from where it last was. */
static lum_status track_listener(const lum_world *world, lum_entity entity, lum_listener *listener,
                                 lum_listener_pose *listener_pose)
{
    const lum_transform pose = pose_of(world, entity);
    const lum_quat voice_step = pose.rotation;
    const float speed = listener->speed_of_sound != 0 ? listener->speed_of_sound : LUM_DEFAULT_LISTENER.speed_of_sound;
    lum_vec3 velocity = { 0, 0, 0 };
    if (!lum_place_is_valid(pose.position) ||
        !is_measure(fabsf(voice_step.x) + fabsf(voice_step.y) + fabsf(voice_step.z) + fabsf(voice_step.w)) ||
        !is_measure(speed - slowest_sound)) {
        hear_from(listener, velocity, listener_pose);
        return lum_fail(LUM_ERROR_INVALID,
                        "listener %#" PRIx64 " is at (%g %g %g), turned by (%g %g %g %g), with .speed_of_sound %g; "
                        "each must be a number, and the last at least %g",
                        entity.id, pose.position.x, pose.position.y, pose.position.z, voice_step.x, voice_step.y,
                        voice_step.z, voice_step.w, speed, slowest_sound);
    }
    if (lum_vec3_length(listener->right) > 0)
        velocity = velocity_of(world, listener->place, pose.position, speed);
    listener->place = pose.position;
    listener->right = lum_quat_rotate(lum_quat_normalize(voice_step), lum_vec3_make(1, 0, 0));
    hear_from(listener, velocity, listener_pose);
    return LUM_OK;
}

lum_status lum_listen(lum_batch *batch)
{
    lum_listener *listeners = lum_batch_write(batch, LUM_LISTENER);
    bool failed = false;
    for (size_t i = 0; i < batch->count; i++)
        failed |= track_listener(batch->world, batch->entities[i], &listeners[i], batch->data) != LUM_OK;
    return failed ? lum_error_status() : LUM_OK;
}

static lum_status track_emitter(const lum_world *world, const lum_listener_pose *listener_pose, lum_voice *voice,
                                lum_vec3 *velocity, bool *shifts)
{
    static const lum_emitter plain = { .rolloff = LUM_DEFAULT_ROLLOFF };
    const lum_emitter *emitter = lum_world_value(world, voice->emitter, LUM_EMITTER.id);
    emitter = emitter ? emitter : &plain;
    const lum_vec3 place = pose_of(world, voice->emitter).position;
    if (!lum_place_is_valid(place) ||
        !lum_carry_is_valid(emitter->min_distance, emitter->max_distance, emitter->rolloff))
        return lum_fail(LUM_ERROR_INVALID,
                        "emitter %#" PRIx64 " is at (%g %g %g), with .min_distance %g, .max_distance %g and .rolloff "
                        "%g; each must be a number, and the last three not negative",
                        voice->emitter.id, place.x, place.y, place.z, emitter->min_distance, emitter->max_distance,
                        emitter->rolloff);
    if (voice->is_tracked)
        *velocity = velocity_of(world, voice->place, place, listener_pose->speed_of_sound);
    *shifts = !(emitter->flags & LUM_EMITTER_NO_DOPPLER);
    voice->place = place;
    voice->is_tracked = true;
    voice->min_distance = emitter->min_distance;
    voice->max_distance = emitter->max_distance;
    voice->rolloff = emitter->rolloff;
    return LUM_OK;
}

static float gain_at(const lum_voice *voice, float nearest, float distance)
{
    const float gain = distance > nearest ? nearest / (nearest + voice->rolloff * (distance - nearest)) : 1;
    if (voice->max_distance == 0)
        return gain;
    const float left = 1 - distance / voice->max_distance;
    return gain * LUM_MAX(LUM_MIN(left / fading_part, 1), 0);
}

lum_status lum_hear(const lum_world *world, const lum_listener_pose *listener_pose, lum_voice *voice,
                    lum_hearing *hearing)
{
    lum_vec3 velocity = { 0, 0, 0 };
    bool shifts = true;
    const lum_status status = lum_world_is_alive(world, voice->emitter)
                                  ? track_emitter(world, listener_pose, voice, &velocity, &shifts)
                                  : LUM_OK;

    const lum_vec3 offset = lum_vec3_subtract(voice->place, listener_pose->place);
    const float distance = lum_vec3_length(offset), nearest = voice->min_distance > 0 ? voice->min_distance : 1;
    *hearing =
        (lum_hearing){ .gain = gain_at(voice, nearest, distance),
                       .pan = widest_pan * lum_vec3_dot(offset, listener_pose->right) / LUM_MAX(distance, nearest),
                       .pitch = 1 };
    if (shifts && distance > 1e-6f) {
        const float approach = lum_vec3_dot(listener_pose->velocity, offset) / distance;
        const float retreat = lum_vec3_dot(velocity, offset) / distance;
        const float shift = (listener_pose->speed_of_sound + approach) / (listener_pose->speed_of_sound + retreat);
        hearing->pitch = lum_clamp(shift, 1 / 3.0f, 3);
    }
    return status;
}
