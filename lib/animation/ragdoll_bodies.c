/* Spawns a ragdoll's bodies, each at its bone and with the velocity that the bone has had in the last tick.
 *
 * Limbs collide with each other, but for those that overlap at rest or at the start, which would be thrown apart. A
 * slack spring between two of those holds nothing, and keeps them from colliding as any joint does. */
#include "animation/ragdoll_bodies.h"

#include "animation/animation.h"
#include "animation/names.h"
#include "animation/pose.h"
#include "animation/ragdoll_limits.h"
#include "animation/skeleton.h"
#include "world/raw_access.h"

static const lum_vec3 axes[] = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } };

typedef struct building {
    lum_world *world;
    lum_entity entity;
    const lum_ragdoll_request *request;
    const lum_model_data *model;
    lum_ragdoll_plan plan;
    lum_transform place;

    /* Of each limb. The poses are in the world, with a scale of 1. */
    lum_transform now[LUM_MAX_RAGDOLL_BONES], before[LUM_MAX_RAGDOLL_BONES], at_rest[LUM_MAX_RAGDOLL_BONES];
    lum_shape shapes[LUM_MAX_RAGDOLL_BONES];
} building;

float lum_shape_extent(const lum_shape *shape, lum_quat rotation, lum_vec3 direction)
{
    const lum_quat whole = lum_quat_multiply(rotation, lum_quat_normalize(shape->rotation));
    const lum_vec3 within = lum_vec3_abs(lum_quat_rotate(lum_quat_inverse(whole), direction));
    if (shape->kind == LUM_SHAPE_CAPSULE)
        return shape->radius + within.y * (shape->height / 2 - shape->radius);
    return lum_vec3_dot(within, shape->size) / 2;
}

/* What is long and about as wide as it is thick is a capsule, and the rest are boxes. */
static lum_shape shape_of(const lum_limb *limb, lum_vec3 scale)
{
    const lum_vec3 size = lum_vec3_abs(lum_vec3_multiply(limb->size, scale));
    const float sides[] = { size.x, size.y, size.z };
    lum_shape shape = lum_shape_box(size.x, size.y, size.z);
    for (int i = 0; i < 3; i++) {
        const float a = sides[(i + 1) % 3], b = sides[(i + 2) % 3], wide = lum_max(a, b);
        if (sides[i] > 1.5f * wide && wide < 1.5f * lum_min(a, b)) {
            shape = lum_shape_capsule((a + b) / 4, sides[i]);
            shape.rotation = lum_quat_between(axes[1], axes[i]);
        }
    }
    shape.position = lum_vec3_multiply(limb->center, scale);
    return shape;
}

static lum_transform unscaled(lum_transform pose)
{
    return (lum_transform){ pose.position, lum_quat_normalize(pose.rotation), .scale = { 1, 1, 1 } };
}

static lum_status sample_poses(building *work, float back, lum_transform *poses)
{
    lum_pose_inputs inputs = lum_pose_inputs_of(work->world, work->entity);
    inputs.place = work->place;
    inputs.back = back;
    inputs.seconds = (float)work->world->schedule.step;
    lum_vector memory = { 0 };
    lum_model_pose pose;
    if (lum_pose_evaluate(&inputs, work->model, &memory, &pose) != LUM_OK)
        return lum_error_status();
    lum_skeleton_to_model(work->model, pose.locals);
    for (uint32_t i = 0; i < work->plan.count; i++)
        poses[i] = lum_transform_combine(&work->place, &pose.locals[work->plan.limbs[i].node]);
    lum_vector_free(&memory);
    return LUM_OK;
}

static lum_status prepare(building *work)
{
    uint32_t nodes[LUM_MAX_RAGDOLL_BONES];
    for (uint32_t i = 0; i < work->request->bone_count; i++)
        if (lum_node_require(work->model, work->request->bones[i], &nodes[i]) != LUM_OK)
            return LUM_ERROR_INVALID;
    if (lum_ragdoll_plan_make(&work->plan, work->model, nodes, work->request->bone_count) != LUM_OK ||
        sample_poses(work, 0, work->now) != LUM_OK || sample_poses(work, 1, work->before) != LUM_OK)
        return lum_error_status();
    for (uint32_t i = 0; i < work->plan.count; i++) {
        work->shapes[i] = shape_of(&work->plan.limbs[i], work->now[i].scale);
        work->now[i] = unscaled(work->now[i]);
        work->before[i] = unscaled(work->before[i]);
        work->at_rest[i] = unscaled(lum_transform_combine(&work->place, &work->plan.limbs[i].rest));
    }
    return LUM_OK;
}

/* The velocity and the spin of the entity as a whole. */
static lum_body motion_of_entity(const building *work)
{
    const lum_world *world = work->world;
    const lum_entity mover = lum_animation_mover(world, work->entity);
    const lum_character *character = lum_world_value(world, mover, LUM_CHARACTER.id);
    const lum_body *body = lum_world_value(world, mover, LUM_BODY.id);
    const lum_root_motion *root = lum_world_value(world, work->entity, LUM_ROOT_MOTION.id);
    if (character)
        return (lum_body){ .velocity = character->velocity };
    if (body)
        return (lum_body){ .velocity = body->velocity, .spin = body->spin };
    if (!root || !(world->schedule.step > 0))
        return (lum_body){ 0 };
    return (lum_body){ .velocity = lum_vec3_scale(lum_transform_vector(&work->place, root->translation),
                                                  (float)(1 / world->schedule.step)) };
}

/* By the root of the volume: a solver converges slowly between very unequal masses, and a cartoon's head would
 * outweigh all the rest. */
static float mass_of(const building *work, uint32_t index)
{
    float total = 1e-30f;
    for (uint32_t i = 0; i < work->plan.count; i++)
        total += sqrtf(work->plan.limbs[i].volume);
    return work->request->mass * sqrtf(work->plan.limbs[index].volume) / total;
}

static lum_body body_of(const building *work, uint32_t index)
{
    const double step = work->world->schedule.step;
    const float rate = step > 0 ? (float)(1 / step) : 0;
    const lum_transform *now = &work->now[index], *before = &work->before[index];
    const lum_vec3 center = lum_transform_point(now, work->shapes[index].position);
    const lum_vec3 way = lum_vec3_subtract(center, lum_transform_point(before, work->shapes[index].position));
    const lum_quat turn = lum_quat_multiply(now->rotation, lum_quat_inverse(before->rotation));

    lum_body body = motion_of_entity(work);
    body.velocity =
        lum_vec3_add(body.velocity, lum_vec3_cross(body.spin, lum_vec3_subtract(center, work->place.position)));
    body.velocity = lum_vec3_add_scaled(lum_vec3_add(body.velocity, work->request->velocity), way, rate);
    body.spin = lum_vec3_add_scaled(body.spin, lum_vec3_make(turn.x, turn.y, turn.z), copysignf(2 * rate, turn.w));
    body.mass = mass_of(work, index);
    body.angular_damping = 1;
    return body;
}

/* Returns the zero handle after lum_fail. */
static lum_entity spawn_body(const building *work, uint32_t index)
{
    const lum_collider collider = { work->shapes[index], .friction = 0.8f, .layers = work->request->layers,
                                    .mask = work->request->mask };
    const lum_body body = body_of(work, index);
    lum_ragdoll_part part = { .ragdoll = work->entity };
    snprintf(part.bone, sizeof part.bone, "%s", work->model->nodes[work->plan.limbs[index].node].name);
    const lum_part parts[] = { { LUM_TRANSFORM, &work->now[index] },
                               { LUM_COLLIDER, &collider },
                               { LUM_BODY, &body },
                               { LUM_RAGDOLL_PART, &part },
                               { LUM_PERSISTENT, NULL } };
    const bool persists = lum_entity_has(work->world, work->entity, LUM_PERSISTENT);
    return lum_entity_create_with(work->world, parts, LUM_COUNT_OF(parts) - !persists);
}

/* By the separating axes of their faces only, so some that merely come close count too. */
static bool overlap(const building *work, const lum_transform *poses, uint32_t a, uint32_t b)
{
    const lum_vec3 between = lum_vec3_subtract(lum_transform_point(&poses[a], work->shapes[a].position),
                                               lum_transform_point(&poses[b], work->shapes[b].position));
    for (int i = 0; i < 6; i++) {
        const lum_vec3 axis = lum_quat_rotate(poses[i < 3 ? a : b].rotation, axes[i % 3]);
        if (fabsf(lum_vec3_dot(between, axis)) > lum_shape_extent(&work->shapes[a], poses[a].rotation, axis) +
                                                     lum_shape_extent(&work->shapes[b], poses[b].rotation, axis))
            return false;
    }
    return true;
}

/* The spring is a child of the first, so that it goes with it. */
static lum_status exclude(lum_world *world, lum_entity a, lum_entity b)
{
    const lum_part parts[] = { { LUM_JOINT, &(lum_joint){ LUM_JOINT_SPRING, .body = a, .other = b } },
                               { LUM_PERSISTENT, NULL } };
    const lum_entity spring = lum_entity_create_with(world, parts, 1 + lum_entity_has(world, a, LUM_PERSISTENT));
    if (spring.id && lum_entity_set_parent(world, spring, a) == LUM_OK)
        return LUM_OK;
    const lum_status status = lum_error_status();
    lum_entity_destroy(world, spring);
    return status;
}

static lum_status join(const building *work, const lum_ragdoll *ragdoll, uint32_t index)
{
    const lum_limb *limbs = work->plan.limbs;
    const uint32_t parent = limbs[index].parent;
    const lum_entity body = ragdoll->bones[index].body;
    for (uint32_t other = 0; other < index; other++)
        if (other != parent && limbs[other].parent != index &&
            (overlap(work, work->now, index, other) || overlap(work, work->at_rest, index, other)) &&
            exclude(work->world, body, ragdoll->bones[other].body) != LUM_OK)
            return lum_error_status();
    if (parent == LUM_NO_INDEX)
        return LUM_OK;
    lum_joint joint = lum_ragdoll_joint(work->model, &work->plan, &limbs[index], &work->now[index], &work->now[parent]);
    joint.body = body;
    joint.other = ragdoll->bones[parent].body;
    return lum_entity_set(work->world, body, LUM_JOINT, &joint);
}

lum_status lum_ragdoll_spawn(lum_world *world, lum_entity entity, const lum_ragdoll_request *request,
                             lum_ragdoll *ragdoll)
{
    building work = { world, entity, request, lum_model_require(world, entity),
                      .place = lum_entity_place(world, entity) };
    if (!work.model || prepare(&work) != LUM_OK)
        return lum_error_status();
    ragdoll->root = work.plan.root;
    for (uint32_t i = 0; i < work.plan.count; i++) {
        const lum_entity body = spawn_body(&work, i);
        if (!body.id)
            return lum_error_status();
        ragdoll->bones[ragdoll->bone_count++] =
            (lum_ragdoll_bone){ body, work.plan.limbs[i].node, work.now[i].position, work.now[i].rotation };
    }
    for (uint32_t i = 0; i < work.plan.count; i++)
        if (join(&work, ragdoll, i) != LUM_OK)
            return lum_error_status();
    return LUM_OK;
}
