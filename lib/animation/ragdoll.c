/* Hands a model over to a ragdoll and back, and keeps the two together meanwhile.
 *
 * The bodies' poses are copied into LUM_RAGDOLL, so that the model's pose follows from its own entity's components,
 * even on a client that has no bodies. The entity goes along under them, where a character would get up. */
#include "animation/animation.h"
#include "animation/names.h"
#include "animation/playhead.h"
#include "animation/ragdoll_bodies.h"
#include "animation/skeleton.h"
#include "base/sized_struct.h"
#include "physics/physics_state.h"
#include "physics/validate.h"
#include "world/defaults.h"
#include "world/entity.h"
#include "world/raw_access.h"

static lum_entity parent_of(const lum_world *world, lum_entity entity)
{
    const lum_family *family = lum_world_value(world, entity, LUM_FAMILY.id);
    return family ? family->parent : (lum_entity){ 0 };
}

static lum_entity mover_of(const lum_world *world, lum_entity entity, const lum_ragdoll *ragdoll)
{
    return ragdoll->moves_parent ? parent_of(world, entity) : entity;
}

/* The point under the root that is level with the bottom of the lowest body. */
static lum_vec3 footing_of(const lum_world *world, const lum_ragdoll *ragdoll)
{
    lum_vec3 footing = ragdoll->bones[ragdoll->root % LUM_MAX_RAGDOLL_BONES].position;
    for (uint32_t i = 0; i < lum_ragdoll_bone_count(ragdoll); i++) {
        const lum_ragdoll_bone *bone = &ragdoll->bones[i];
        const lum_collider *collider = lum_world_value(world, bone->body, LUM_COLLIDER.id);
        if (collider)
            footing.y = lum_min(bone->position.y + lum_quat_rotate(bone->rotation, collider->shape.position).y -
                                    lum_shape_extent(&collider->shape, bone->rotation, lum_vec3_make(0, 1, 0)),
                                footing.y);
    }
    return footing;
}

/* Returns whether any has moved. It writes only then, so that a ragdoll at rest costs a checkpoint nothing. */
static bool copy_bodies(lum_world *world, lum_entity entity, const lum_ragdoll *ragdoll)
{
    lum_ragdoll *edited = NULL;
    for (uint32_t i = 0; i < lum_ragdoll_bone_count(ragdoll); i++) {
        const lum_ragdoll_bone *bone = &ragdoll->bones[i];
        const lum_transform *pose = lum_world_value(world, bone->body, LUM_TRANSFORM.id);
        if (!pose || (LUM_SAME(pose->position, bone->position) && LUM_SAME(pose->rotation, bone->rotation)))
            continue;
        edited = edited ? edited : lum_world_edit_value(world, entity, LUM_RAGDOLL.id);
        edited->bones[i].position = pose->position;
        edited->bones[i].rotation = pose->rotation;
    }
    return edited;
}

static void follow(lum_world *world, lum_entity entity, const lum_ragdoll *ragdoll)
{
    if (!copy_bodies(world, entity, ragdoll))
        return;
    const lum_entity mover = mover_of(world, entity, ragdoll);
    const lum_transform frame = lum_entity_place(world, parent_of(world, mover));
    lum_transform *transform = lum_world_edit_value(world, mover, LUM_TRANSFORM.id);
    if (transform)
        transform->position = lum_point_within(&frame, lum_vec3_add(footing_of(world, ragdoll), ragdoll->offset));
}

static lum_status fade(const lum_batch *batch, lum_entity entity)
{
    lum_ragdoll *ragdoll = lum_world_edit_value(batch->world, entity, LUM_RAGDOLL.id);
    ragdoll->fade_left = lum_fade_after(ragdoll->fade_left, batch->dt);
    return ragdoll->fade_left > 0 ? LUM_OK : lum_entity_remove(batch->world, entity, LUM_RAGDOLL);
}

lum_status lum_ragdolls_follow(lum_batch *batch)
{
    const lum_ragdoll *ragdolls = lum_batch_read(batch, LUM_RAGDOLL);
    lum_status status = LUM_OK;
    for (size_t i = 0; status == LUM_OK && i < batch->count; i++) {
        if (lum_ragdoll_is_simulated(&ragdolls[i]))
            follow(batch->world, batch->entities[i], &ragdolls[i]);
        else
            status = fade(batch, batch->entities[i]);
    }
    return status;
}

static bool has_body(const lum_ragdoll *ragdoll, lum_entity body)
{
    for (uint32_t i = 0; ragdoll && i < lum_ragdoll_bone_count(ragdoll); i++)
        if (ragdoll->bones[i].body.id == body.id)
            return true;
    return false;
}

lum_status lum_ragdoll_parts_sweep(lum_batch *batch)
{
    const lum_ragdoll_part *parts = lum_batch_read(batch, LUM_RAGDOLL_PART);
    lum_status status = LUM_OK;
    for (size_t i = 0; status == LUM_OK && i < batch->count; i++)
        if (!has_body(lum_world_value(batch->world, parts[i].ragdoll, LUM_RAGDOLL.id), batch->entities[i]))
            status = lum_entity_destroy(batch->world, batch->entities[i]);
    return status;
}

static void destroy_bodies(lum_world *world, lum_ragdoll *ragdoll)
{
    for (uint32_t i = 0; i < lum_ragdoll_bone_count(ragdoll); i++) {
        lum_entity_destroy_now(world, ragdoll->bones[i].body, NULL, NULL);
        ragdoll->bones[i].body.id = 0;
    }
}

static bool set_aside(const lum_world *world, lum_entity entity, lum_component component, void *copy)
{
    const void *value = lum_world_value(world, entity, component.id);
    if (value)
        memcpy(copy, value, lum_world_type(world, component)->size);
    return value;
}

/* The bottom of the model at rest, under its origin. Measured from there, it gets up on the floor whatever pose it has
 * fallen from. */
static lum_vec3 feet_of(const lum_world *world, lum_entity entity)
{
    const lum_transform place = lum_entity_place(world, entity);
    const float height = lum_model_require(world, entity)->bounds.min.y * place.scale.y;
    return lum_vec3_add(place.position, lum_vec3_make(0, height, 0));
}

static lum_status take_over(lum_world *world, lum_entity entity, lum_ragdoll *ragdoll)
{
    const lum_entity mover = lum_animation_mover(world, entity);
    ragdoll->moves_parent = mover.id != entity.id;
    ragdoll->offset = lum_vec3_subtract(lum_entity_place(world, mover).position, feet_of(world, entity));
    ragdoll->has_collider = set_aside(world, mover, LUM_COLLIDER, &ragdoll->collider);
    ragdoll->has_body = set_aside(world, mover, LUM_BODY, &ragdoll->body);
    ragdoll->has_character = set_aside(world, mover, LUM_CHARACTER, &ragdoll->character);
    if (lum_entity_set(world, entity, LUM_RAGDOLL, ragdoll) != LUM_OK ||
        lum_entity_remove(world, mover, LUM_CHARACTER) != LUM_OK || lum_entity_remove(world, mover, LUM_BODY) != LUM_OK)
        return lum_error_status();
    return lum_entity_remove(world, mover, LUM_COLLIDER);
}

static lum_status refuse(const lum_world *world, lum_entity entity, lum_status status)
{
    return lum_fail(status, "cannot make a ragdoll of %s: %s", lum_world_label(world, entity).text,
                    lum_error_message());
}

static lum_status create_now(lum_world *world, lum_entity entity, const lum_type *none, const void *request)
{
    (void)none;
    if (lum_ragdoll_is_simulated(lum_world_value(world, entity, LUM_RAGDOLL.id)))
        return LUM_OK;
    if (lum_world_is_alive(world, entity) && !lum_world_value(world, entity, LUM_TRANSFORM.id))
        return refuse(world, entity, lum_fail(LUM_ERROR_INVALID, "it needs a LUM_TRANSFORM"));
    lum_ragdoll ragdoll = { 0 };
    lum_status status = lum_ragdoll_spawn(world, entity, request, &ragdoll);
    if (status == LUM_OK)
        status = take_over(world, entity, &ragdoll);
    if (status == LUM_OK)
        return LUM_OK;
    destroy_bodies(world, &ragdoll);
    return refuse(world, entity, status);
}

static lum_status read_request(lum_ragdoll_request *request, const lum_ragdoll_desc *desc)
{
    *request = (lum_ragdoll_request){ .bone_count = (uint32_t)desc->bone_count,
                                      .mass = lum_or_default(desc->mass, 70),
                                      desc->velocity,
                                      desc->layers,
                                      desc->mask };
    if (!lum_check_number(".mass", request->mass, 1e-3f, 1e9f) || !lum_check_vector(".velocity", desc->velocity, 1e4f))
        return LUM_ERROR_INVALID;
    if (desc->bone_count > LUM_MAX_RAGDOLL_BONES || !desc->bones != !desc->bone_count)
        return lum_fail(LUM_ERROR_INVALID, "it needs .bones and a .bone_count of 1 to %d, or neither",
                        LUM_MAX_RAGDOLL_BONES);
    for (size_t i = 0; desc->bones && i < desc->bone_count; i++)
        if (lum_name_copy(request->bones[i], sizeof *request->bones, desc->bones[i], "one of its .bones") != LUM_OK)
            return LUM_ERROR_INVALID;
    return LUM_OK;
}

lum_status lum_ragdoll_create(lum_engine *engine, lum_entity entity, const lum_ragdoll_desc *desc)
{
    lum_ragdoll_desc own = { 0 };
    lum_ragdoll_request request;
    lum_caller caller;
    if (!lum_animation_enter(&caller, engine, __func__) || (desc && LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK))
        return lum_error_status();
    if (read_request(&request, &own) != LUM_OK)
        return refuse(caller.world, entity, LUM_ERROR_INVALID);
    return lum_caller_change(&caller, create_now, entity, NULL, &request, sizeof request);
}

/* They come back at rest. */
static lum_status put_back(lum_world *world, lum_entity mover, lum_ragdoll *ragdoll)
{
    const lum_vec3 zero = { 0, 0, 0 };
    ragdoll->body.velocity = ragdoll->body.spin = ragdoll->character.velocity = zero;
    ragdoll->character.ground.id = 0;
    if ((ragdoll->has_collider && lum_entity_set(world, mover, LUM_COLLIDER, &ragdoll->collider) != LUM_OK) ||
        (ragdoll->has_body && lum_entity_set(world, mover, LUM_BODY, &ragdoll->body) != LUM_OK))
        return lum_error_status();
    return ragdoll->has_character ? lum_entity_set(world, mover, LUM_CHARACTER, &ragdoll->character) : LUM_OK;
}

static lum_status destroy_now(lum_world *world, lum_entity entity, const lum_type *none, const void *seconds)
{
    (void)none;
    const lum_ragdoll *old = lum_world_value(world, entity, LUM_RAGDOLL.id);
    if (!lum_ragdoll_is_simulated(old))
        return LUM_OK;
    lum_ragdoll ragdoll = *old;
    const lum_entity mover = mover_of(world, entity, &ragdoll);
    if (mover.id && put_back(world, mover, &ragdoll) != LUM_OK)
        return lum_error_status();
    destroy_bodies(world, &ragdoll);
    ragdoll.fade = ragdoll.fade_left = *(const float *)seconds;
    return ragdoll.fade > 0 ? lum_entity_set(world, entity, LUM_RAGDOLL, &ragdoll)
                            : lum_entity_remove(world, entity, LUM_RAGDOLL);
}

lum_status lum_ragdoll_destroy(lum_engine *engine, lum_entity entity, float fade)
{
    lum_caller caller;
    if (!lum_animation_enter(&caller, engine, __func__))
        return lum_error_status();
    if (lum_fade_check(fade) != LUM_OK)
        return lum_animation_refuse(caller.world, entity);
    return lum_caller_change(&caller, destroy_now, entity, NULL, &fade, sizeof fade);
}
