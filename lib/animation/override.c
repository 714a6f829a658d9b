/* Places, turns and aims bones, and solves two-bone inverse kinematics, all in the model's space.
 *
 * The solver bends the middle joint, in the plane that the limb is in, until the limb is as long as the way to the
 * target (the law of cosines). It then swings the limb onto the target, and twists it toward the pole. */
#include "animation/override.h"

#include "animation/names.h"
#include "animation/skeleton.h"
#include "base/compiler.h"
#include "base/status.h"

static const lum_vec3 up = { 0, 1, 0 }, front = { 0, 0, 1 };

typedef struct posing {
    const lum_model_data *model;
    const lum_transform *place;
    lum_transform *locals;
    const lum_override *override;
    uint32_t node;
} posing;

static uint32_t parent_of(const lum_model_data *model, uint32_t node)
{
    return node == LUM_NO_INDEX ? node : model->nodes[node].parent;
}

static lum_transform place_of(const posing *work, uint32_t node)
{
    return lum_skeleton_place(work->model, work->locals, node);
}

static lum_transform parent_place(const posing *work, uint32_t node)
{
    return place_of(work, parent_of(work->model, node));
}

static bool is_in_world(const posing *work)
{
    return !(work->override->flags & (LUM_BONE_MODEL_SPACE | LUM_BONE_LOCAL_SPACE));
}

/* Of one that is not in the world. */
static lum_transform space_of(const posing *work)
{
    return work->override->flags & LUM_BONE_LOCAL_SPACE ? parent_place(work, work->node) : LUM_TRANSFORM_IDENTITY;
}

static lum_vec3 point_in_model(const posing *work, lum_vec3 point)
{
    const lum_transform space = space_of(work);
    return is_in_world(work) ? lum_point_within(work->place, point) : lum_transform_point(&space, point);
}

static lum_vec3 vector_in_model(const posing *work, lum_vec3 vector)
{
    const lum_transform space = space_of(work);
    return is_in_world(work) ? lum_vector_within(work->place, vector) : lum_transform_vector(&space, vector);
}

static lum_quat axes_in_model(const posing *work)
{
    return is_in_world(work) ? lum_quat_inverse(work->place->rotation) : space_of(work).rotation;
}

static void set_position(const posing *work, lum_vec3 position)
{
    const lum_transform parent = parent_place(work, work->node);
    work->locals[work->node].position = lum_point_within(&parent, position);
}

static void set_rotation(const posing *work, uint32_t node, lum_quat rotation)
{
    work->locals[node].rotation = lum_quat_normalize(lum_quat_within(parent_place(work, node).rotation, rotation));
}

static void turn(const posing *work, uint32_t node, lum_quat by)
{
    set_rotation(work, node, lum_quat_multiply(by, place_of(work, node).rotation));
}

/* The part of a turn from one direction to another that is about `axis`, which has length 1. */
static lum_quat turn_about(lum_vec3 axis, lum_vec3 from, lum_vec3 to)
{
    const float cosine = lum_vec3_dot(from, to) - lum_vec3_dot(from, axis) * lum_vec3_dot(to, axis);
    return lum_quat_turn(LUM_QUAT_IDENTITY, axis, lum_atan2(lum_vec3_dot(lum_vec3_cross(from, to), axis), cosine));
}

/* What aims with its front, such as a head, yaws and then pitches. The shortest turn would roll it. */
static void aim(const posing *work)
{
    const lum_override *own = work->override;
    const bool has_axis = lum_vec3_length(own->axis) > 0;
    const lum_quat rest = lum_skeleton_place(work->model, NULL, work->node).rotation;
    const lum_transform bone = place_of(work, work->node);
    const lum_vec3 from =
        lum_quat_rotate(bone.rotation, has_axis ? own->axis : lum_quat_rotate(lum_quat_inverse(rest), front));
    lum_vec3 to = lum_vec3_subtract(point_in_model(work, own->target), bone.position);
    const float angle = lum_vec3_angle(from, to);
    if (own->max_angle > 0 && angle > own->max_angle)
        to = lum_quat_rotate(lum_quat_slerp(LUM_QUAT_IDENTITY, lum_quat_between(from, to), own->max_angle / angle),
                             from);
    const lum_quat yaw = has_axis ? LUM_QUAT_IDENTITY : turn_about(up, from, to);
    turn(work, work->node, lum_quat_multiply(lum_quat_between(lum_quat_rotate(yaw, from), to), yaw));
}

/* A limb that is straight bends to the model's front, as a knee does, or else upward. */
static lum_vec3 bend_axis(lum_vec3 upper, lum_vec3 lower)
{
    upper = lum_vec3_normalize(upper);
    const lum_vec3 normal = lum_vec3_cross(upper, lum_vec3_normalize(lower));
    return lum_vec3_length(normal) > 1e-4f ? normal : lum_vec3_cross(fabsf(upper.z) < 0.99f ? front : up, upper);
}

/* The bone itself keeps its rotation, so a foot stays level. */
static void reach(const posing *work)
{
    const uint32_t middle = parent_of(work->model, work->node), top = parent_of(work->model, middle);
    const lum_transform end = place_of(work, work->node);
    const lum_vec3 start = place_of(work, top).position, joint = place_of(work, middle).position;
    const lum_vec3 upper = lum_vec3_subtract(joint, start), lower = lum_vec3_subtract(end.position, joint);
    const lum_vec3 way = lum_vec3_subtract(point_in_model(work, work->override->target), start);
    const lum_vec3 to_pole = lum_vec3_subtract(point_in_model(work, work->override->pole), start);
    const float a = lum_vec3_length(upper), b = lum_vec3_length(lower);
    const float angle = lum_acos(lum_clamp((lum_vec3_dot(way, way) - a * a - b * b) / (2 * a * b), -1, 1));

    const lum_vec3 axis = bend_axis(upper, lower);
    const lum_quat bend = lum_quat_turn(LUM_QUAT_IDENTITY, axis, angle - lum_vec3_angle(upper, lower));
    const lum_vec3 limb = lum_vec3_add(upper, lum_quat_rotate(bend, lower));
    lum_quat swing = lum_quat_between(limb, way);
    if (lum_vec3_length(work->override->pole) > 0) {
        const lum_vec3 outward = lum_quat_rotate(swing, lum_vec3_cross(limb, axis));
        swing = lum_quat_multiply(turn_about(lum_vec3_normalize(way), outward, to_pole), swing);
    }
    turn(work, middle, bend);
    turn(work, top, swing);
    set_rotation(work, work->node, end.rotation);
}

static void apply_fully(const posing *work)
{
    const lum_override *own = work->override;
    const lum_quat rotation = lum_quat_normalize(own->rotation);
    switch (own->kind) {
    case LUM_OVERRIDE_POSITION:
        set_position(work, point_in_model(work, own->target));
        break;
    case LUM_OVERRIDE_IK:
        reach(work);
        break;
    case LUM_OVERRIDE_ROTATION:
        set_rotation(work, work->node, lum_quat_multiply(axes_in_model(work), rotation));
        break;
    case LUM_OVERRIDE_OFFSET:
        set_position(work, lum_vec3_add(place_of(work, work->node).position, vector_in_model(work, own->target)));
        turn(work, work->node, lum_quat_conjugate_by(axes_in_model(work), rotation));
        break;
    case LUM_OVERRIDE_AIM:
        aim(work);
        break;
    }
}

static void apply(const posing *work)
{
    lum_transform before[3];
    const size_t count = work->override->kind == LUM_OVERRIDE_IK ? 3 : 1;
    const float weight = work->override->weight;
    for (uint32_t i = 0, node = work->node; i < count; i++, node = parent_of(work->model, node))
        before[i] = work->locals[node];
    apply_fully(work);
    for (uint32_t i = 0, node = work->node; weight < 1 && i < count; i++, node = parent_of(work->model, node)) {
        work->locals[node].position = lum_vec3_lerp(before[i].position, work->locals[node].position, weight);
        work->locals[node].rotation = lum_quat_slerp(before[i].rotation, work->locals[node].rotation, weight);
    }
}

static bool is_finite(lum_vec3 v)
{
    return lum_vec3_length(v) < 1e15f;
}

/* What is wrong with its fields, or NULL. */
static const char *flaw_of(const lum_override *own)
{
    const lum_quat q = own->rotation;
    if ((uint32_t)own->kind > LUM_OVERRIDE_AIM)
        return "a .kind that is no lum_override_kind";
    if (own->flags > LUM_BONE_LOCAL_SPACE)
        return ".flags other than LUM_BONE_MODEL_SPACE or LUM_BONE_LOCAL_SPACE";
    if (!is_finite(own->target) || !is_finite(own->pole) || !is_finite(own->axis))
        return "a .target, a .pole or an .axis that is NaN or longer than 1e15";
    if (!isfinite(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w))
        return "a .rotation that is not finite";
    if (!(own->max_angle >= 0))
        return "a .max_angle that is negative or NaN";
    return own->weight >= 0 && own->weight <= 1 ? NULL : "a .weight that is not from 0 to 1";
}

static bool lacks_limb(const lum_override *own, const lum_model_data *model, uint32_t node)
{
    return own->kind == LUM_OVERRIDE_IK && parent_of(model, parent_of(model, node)) == LUM_NO_INDEX;
}

lum_status lum_override_check(const lum_override *override, const lum_model_data *model)
{
    const char *flaw = flaw_of(override);
    uint32_t node = LUM_NO_INDEX;
    if (flaw)
        return lum_fail(LUM_ERROR_INVALID, "the override of its bone \"%.63s\" has %s", override->bone, flaw);
    if (model && lum_node_require(model, override->bone, &node) != LUM_OK)
        return LUM_ERROR_INVALID;
    if (model && lacks_limb(override, model, node))
        return lum_fail(LUM_ERROR_INVALID, "its bone \"%.63s\" has no grandparent; for IK name the end of the limb",
                        override->bone);
    return LUM_OK;
}

static bool comes_before(const posing *a, const posing *b)
{
    return a->node != b->node ? a->node < b->node : a->override->kind < b->override->kind;
}

void lum_overrides_apply(const lum_bone_overrides *all, const lum_transform *place, const lum_model_data *model,
                         lum_transform *locals)
{
    posing sorted[LUM_MAX_OVERRIDES];
    size_t count = 0;
    for (uint32_t i = 0, given = lum_override_count(all); i < given; i++) {
        const lum_override *own = &all->overrides[i];
        const posing next = { model, place, locals, own, lum_node_find(model, own->bone) };
        if (next.node == LUM_NO_INDEX || own->weight == 0 || flaw_of(own) || lacks_limb(own, model, next.node))
            continue;
        size_t at = count++;
        for (; at && comes_before(&next, &sorted[at - 1]); at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = next;
    }
    for (size_t i = 0; i < count; i++)
        apply(&sorted[i]);
}
