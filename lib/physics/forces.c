/* Forces, impulses and teleports. They change only components, so they never meet a step in flight. */
#include "physics/physics_state.h"
#include "physics/validate.h"
#include "world/access_check.h"
#include "world/raw_access.h"

typedef struct push {
    lum_vec3 amount, point;
    bool has_point, is_impulse;
} push;

/* A body may be pushed in the tick that makes it, before it has a proxy. A flawed shape is the sync's to report. */
static lum_vec3 center_of_mass(lum_world *world, lum_entity entity)
{
    lum_shapes *shapes = &lum_engine_physics(world->engine, __func__)->shapes;
    const lum_transform *pose = lum_world_value(world, entity, LUM_TRANSFORM.id);
    const lum_collider *collider = lum_world_value(world, entity, LUM_COLLIDER.id);
    pose = pose ? pose : &LUM_TRANSFORM_IDENTITY;
    lum_shared_shape *shape;
    if (!collider || lum_shapes_take(shapes, &collider->shape, pose->scale, &shape) != LUM_OK || !shape)
        return pose->position;
    const lum_vec3 center = lum_quat_rotate(lum_quat_normalize(pose->rotation), lum_vec3_from(shape->geometry.center));
    lum_shapes_give_back(shapes, shape);
    return lum_vec3_add(pose->position, center);
}

static lum_status push_now(lum_world *world, lum_entity entity, const lum_type *none, const void *payload)
{
    (void)none;
    const push *given = payload;
    lum_body *body = lum_world_edit_value(world, entity, LUM_BODY.id);
    if (!body || body->kind != LUM_BODY_DYNAMIC)
        return LUM_OK;
    lum_vec3 *along = given->is_impulse ? &body->impulse : &body->force;
    lum_vec3 *about = given->is_impulse ? &body->angular_impulse : &body->torque;
    *along = lum_vec3_add(*along, given->amount);
    if (given->has_point)
        *about = lum_vec3_add(
            *about, lum_vec3_cross(lum_vec3_subtract(given->point, center_of_mass(world, entity)), given->amount));
    return LUM_OK;
}

static bool enter(lum_caller *caller, lum_engine *engine, const char *function)
{
    const lum_physics *physics = lum_engine_physics(engine, function);
    return physics && lum_caller_enter(caller, physics->world, function);
}

static lum_status refuse(const lum_caller *caller, lum_entity entity)
{
    return lum_fail(LUM_ERROR_INVALID, "%s refuses %s: %s", caller->function,
                    lum_world_label(caller->world, entity).text, lum_error_message());
}

static lum_status apply(lum_engine *engine, lum_entity body, lum_vec3 amount, const lum_vec3 *point, bool is_impulse,
                        const char *function)
{
    lum_caller caller;
    if (!enter(&caller, engine, function))
        return lum_error_status();
    if (!lum_check_vector(is_impulse ? "impulse" : "force", amount, LUM_MAX_FORCE) ||
        (point && !lum_check_vector("point", *point, LUM_PHYSICS_EXTENT)))
        return refuse(&caller, body);
    const push given = { amount, point ? *point : amount, point != NULL, is_impulse };
    return lum_caller_change(&caller, push_now, body, NULL, &given, sizeof given);
}

lum_status lum_body_apply_force(lum_engine *engine, lum_entity body, lum_vec3 force, const lum_vec3 *point)
{
    return apply(engine, body, force, point, false, __func__);
}

lum_status lum_body_apply_impulse(lum_engine *engine, lum_entity body, lum_vec3 impulse, const lum_vec3 *point)
{
    return apply(engine, body, impulse, point, true, __func__);
}

typedef struct jump {
    lum_pose pose;
    bool turns;
} jump;

static lum_status teleport_now(lum_world *world, lum_entity entity, const lum_type *none, const void *payload)
{
    (void)none;
    const jump *given = payload;
    lum_transform *transform = lum_world_edit_value(world, entity, LUM_TRANSFORM.id);
    if (!transform)
        return lum_fail(LUM_ERROR_NOT_FOUND, "cannot teleport %s: it is dead, or has no LUM_TRANSFORM",
                        lum_world_label(world, entity).text);
    transform->position = given->pose.position;
    transform->rotation = given->turns ? given->pose.rotation : transform->rotation;

    const lum_vec3 zero = { 0, 0, 0 };
    lum_body *body = lum_world_edit_value(world, entity, LUM_BODY.id);
    lum_character *character = lum_world_edit_value(world, entity, LUM_CHARACTER.id);
    if (body) {
        body->velocity = body->spin = zero;
        body->has_jumped = true;
    }
    if (character) {
        character->velocity = character->ground_normal = zero;
        character->ground.id = 0;
    }
    return LUM_OK;
}

lum_status lum_body_teleport(lum_engine *engine, lum_entity body, lum_vec3 position, const lum_quat *rotation)
{
    lum_caller caller;
    if (!enter(&caller, engine, __func__))
        return lum_error_status();
    if (!lum_check_vector("position", position, LUM_PHYSICS_EXTENT) ||
        (rotation && !lum_check_rotation("rotation", *rotation)))
        return refuse(&caller, body);
    const jump given = { { position, rotation ? lum_quat_normalize(*rotation) : LUM_QUAT_IDENTITY }, rotation != NULL };
    return lum_caller_change(&caller, teleport_now, body, NULL, &given, sizeof given);
}
