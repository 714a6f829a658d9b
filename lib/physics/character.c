/* Moves characters: by the built-in system, or by a call. */
#include "base/sized_struct.h"
#include "physics/character_controller.h"
#include "physics/physics_state.h"
#include "physics/validate.h"

/* As hard as its strength allows, and no harder than brings the body to its own speed. */
static lum_status push(const lum_physics *physics, const lum_character *character, const lum_character_motion *motion,
                       float seconds)
{
    const lum_proxy *body = motion->obstacle;
    if (!lum_proxy_is_dynamic(body))
        return LUM_OK;
    const float lag = lum_dot(lum_vec3a_from(lum_vec3_subtract(character->walk, body->state.velocity)), motion->push);
    const float impulse = lum_min(lum_or_default(body->state.mass, 1) * lag, character->strength * seconds);
    return impulse > 0 ? lum_body_apply_impulse(physics->world->engine, body->entity,
                                                lum_vec3_from(motion->push * impulse), NULL)
                       : LUM_OK;
}

/* One that the sync has refused stays where it is. So does one that would leave the world. */
static lum_status move(const lum_physics *physics, lum_entity entity, lum_character *character,
                       lum_transform *transform, float seconds, bool pushes)
{
    const lum_proxy *proxy = lum_proxy_find(&physics->proxies, entity);
    const bool has_collider = proxy && proxy->has_collider;
    if (has_collider && proxy->is_character && !proxy->shape)
        return LUM_OK;
    if (!has_collider || !proxy->is_character)
        lum_fail(LUM_ERROR_INVALID, "it had no %s when this stage began",
                 has_collider ? "LUM_CHARACTER" : "LUM_COLLIDER, such as a capsule,");
    if (!has_collider || !proxy->is_character || !lum_check_character(character) || !lum_check_pose(transform))
        return lum_fail(LUM_ERROR_INVALID, "%s cannot move: %s", lum_world_label(physics->world, entity).text,
                        lum_error_message());
    if (seconds < 1e-6f)
        return LUM_OK;
    const lum_transform pose = { transform->position, lum_quat_normalize(transform->rotation),
                                 .scale = proxy->pose.scale };
    const lum_collider_query query = { &physics->proxies, lum_shape_to_convex(&proxy->collider.shape, &pose),
                                       proxy->filter, .ignored = { entity } };
    const lum_character_motion motion = lum_character_control(&query, character, physics->settings.gravity, seconds);
    const lum_vec3 after = lum_vec3_add(transform->position, lum_vec3_from(motion.way));
    if (lum_vec3_is_within(after, LUM_PHYSICS_EXTENT) && lum_length(motion.way) > 1e-6f)
        transform->position = after;
    return pushes ? push(physics, character, &motion, seconds) : LUM_OK;
}

/* One character's failure does not stop the others. The last is the one that is reported. */
static lum_status move_batch(lum_batch *batch)
{
    const lum_physics *physics = batch->data;
    lum_character *characters = lum_batch_write(batch, LUM_CHARACTER);
    lum_transform *transforms = lum_batch_write(batch, LUM_TRANSFORM);
    bool failed = false;
    for (size_t i = 0; i < batch->count && physics->failure.status == LUM_OK; i++)
        if (!(characters[i].flags & LUM_CHARACTER_MANUAL))
            failed |= move(physics, batch->entities[i], &characters[i], &transforms[i], batch->dt, true) != LUM_OK;
    return failed ? lum_error_status() : LUM_OK;
}

static lum_status create(void *no_state, lum_engine *engine)
{
    (void)no_state;
    return lum_system_add(engine->world,
                          LUM_SYSTEM(.name = "lum_characters", .run = move_batch,
                                     .data = lum_subsystem_state(engine, &lum_physics_subsystem),
                                     .stage = LUM_STAGE_ANIMATION, .flags = LUM_SYSTEM_PREDICTED, .batch_size = 16,
                                     .reads = { LUM_PHYSICS }, .writes = { LUM_CHARACTER, LUM_TRANSFORM }));
}

const lum_subsystem lum_characters_subsystem = { .name = "characters", .create = create };

lum_status lum_character_move(lum_engine *engine, lum_entity entity, lum_character *character, lum_transform *transform,
                              float seconds)
{
    LUM_REQUIRE_ARGUMENT(character && transform, LUM_ERROR_INVALID);
    const lum_physics *physics = lum_physics_admit_query(engine, __func__);
    if (!physics)
        return lum_error_status();
    if (!(seconds >= 0 && seconds <= 100))
        return lum_fail(LUM_ERROR_INVALID, "%s: seconds is %g; the limits are 0 and 100", __func__, seconds);
    entity = lum_world_resolve(physics->world, entity);
    lum_defaults_resolve(lum_world_type(physics->world, LUM_CHARACTER), character, 1);
    const bool is_own = character == lum_world_value(physics->world, entity, LUM_CHARACTER.id);
    if (move(physics, entity, character, transform, seconds, is_own) == LUM_OK)
        return LUM_OK;
    return lum_fail(lum_error_status(), "%s: %s", __func__, lum_error_message());
}
