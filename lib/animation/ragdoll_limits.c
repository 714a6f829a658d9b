/* Takes the limits of a ragdoll's joints from how the model's clips turn each bone.
 *
 * A bone's keys give rotation vectors, relative to its rest pose. If nearly all of their variation is along one axis,
 * which power iteration finds, the joint is a hinge over the range that they span, so a knee bends only as knees do.
 * Any other is a cone-twist, as wide as they usually swing. */
#include "animation/ragdoll_limits.h"

#include "animation/skeleton.h"
#include "base/compiler.h"

enum {
    KEYS_PER_CLIP = 4,
    MAX_SAMPLES = 512,
};

/* In radians. The default is for a bone that no clip tells of. */
static const float least_swing = 0.35f, default_swing = 0.7f, most_swing = 1.8f, twist_limit = 0.35f;
static const float least_hinge_range = 0.5f;

/* Of the sum of the squares of the angles, how much a hinge has about its axis. */
static const float hinge_share = 0.9f;

typedef struct samples {
    lum_vec3 turns[MAX_SAMPLES]; /* each an axis times an angle, in the bone's axes */
    size_t count;
} samples;

static void add_track(samples *all, const lum_track_data *track, lum_quat rest)
{
    const uint32_t count = LUM_MIN(track->key_count, KEYS_PER_CLIP);
    for (size_t i = 0; i < count && all->count < MAX_SAMPLES; i++) {
        const lum_vec4 key = track->values[i * track->key_count / count];
        const lum_quat turn = lum_quat_within(rest, (lum_quat){ key.x, key.y, key.z, key.w });
        const lum_vec3 axis = lum_vec3_normalize(lum_vec3_make(turn.x, turn.y, turn.z));
        all->turns[all->count++] = lum_vec3_scale(axis, lum_quat_twist(turn, axis));
    }
}

static void sample_clips(samples *all, const lum_model_data *model, uint32_t node)
{
    for (uint32_t i = 0; i < model->animation_count; i++) {
        const lum_animation_data *clip = &model->animations[i];
        for (uint32_t k = 0; k < clip->track_count; k++)
            if (clip->tracks[k].node == node && clip->tracks[k].target == LUM_TRACK_ROTATION)
                add_track(all, &clip->tracks[k], model->nodes[node].transform.rotation);
    }
}

static lum_vec3 principal_axis(const samples *all)
{
    lum_vec3 axis = { 0, 0, 0 };
    for (size_t i = 0; i < all->count; i++)
        axis = lum_vec3_dot(all->turns[i], all->turns[i]) > lum_vec3_dot(axis, axis) ? all->turns[i] : axis;
    for (int round = 0; round < 4; round++) {
        lum_vec3 sum = { 0, 0, 0 };
        for (size_t i = 0; i < all->count; i++)
            sum = lum_vec3_add_scaled(sum, all->turns[i], lum_vec3_dot(all->turns[i], axis));
        axis = lum_vec3_normalize(sum);
    }
    return axis;
}

/* `bend` is the bone's present turn from rest. The hinge is bound there, so its limits are relative to that. */
static bool fit_hinge(lum_joint *joint, const samples *all, lum_vec3 along, lum_quat bend)
{
    const lum_vec3 axis = principal_axis(all);
    float min = 0, max = 0, about_axis = 0, total = 0;
    for (size_t i = 0; i < all->count; i++) {
        const float angle = lum_vec3_dot(all->turns[i], axis);
        min = lum_min(angle, min);
        max = lum_max(angle, max);
        about_axis += angle * angle;
        total += lum_vec3_dot(all->turns[i], all->turns[i]);
    }
    if (max - min < least_hinge_range || about_axis < hinge_share * total || fabsf(lum_vec3_dot(axis, along)) > 0.7f)
        return false;
    const float angle = lum_quat_twist(bend, axis);
    joint->kind = LUM_JOINT_HINGE;
    joint->axis = axis;
    joint->min = lum_clamp(min - angle, -3, 0);
    joint->max = lum_clamp(max - angle, 0, 3);
    return true;
}

static void fit_cone(lum_joint *joint, const samples *all, lum_vec3 along, lum_quat bend)
{
    float squares = 0;
    for (size_t i = 0; i < all->count; i++) {
        const lum_vec3 swing = lum_vec3_cross(all->turns[i], along);
        squares += lum_vec3_dot(swing, swing);
    }
    const float usual =
        squares > 0 ? lum_clamp(2 * sqrtf(squares / (float)all->count), least_swing, most_swing) : default_swing;
    const float twist = lum_quat_twist(bend, along);
    joint->kind = LUM_JOINT_CONE_TWIST;
    joint->axis = along;
    joint->swing = lum_clamp(lum_vec3_angle(along, lum_quat_rotate(bend, along)), usual, 3);
    joint->min = lum_clamp(twist, -3, -twist_limit);
    joint->max = lum_clamp(twist, twist_limit, 3);
}

lum_joint lum_ragdoll_joint(const lum_model_data *model, const lum_ragdoll_plan *plan, const lum_limb *limb,
                            const lum_transform *pose, const lum_transform *parent_pose)
{
    samples all;
    all.count = 0;
    if (limb->is_beneath_parent)
        sample_clips(&all, model, limb->node);
    const lum_quat at_rest = lum_quat_within(plan->limbs[limb->parent].rest.rotation, limb->rest.rotation);
    const lum_quat now = lum_quat_within(parent_pose->rotation, pose->rotation), bend = lum_quat_within(at_rest, now);
    const bool is_centred = lum_vec3_length(limb->center) < 0.05f * lum_vec3_length(limb->size);
    const lum_vec3 along = is_centred ? lum_vec3_make(0, 1, 0) : lum_vec3_normalize(limb->center);

    lum_joint joint = { .flags = LUM_JOINT_LIMITED,
                        .other_anchor = lum_point_within(parent_pose, pose->position),
                        .rest = now,
                        .is_bound = true };
    if (!fit_hinge(&joint, &all, along, bend)) {
        fit_cone(&joint, &all, along, bend);
        joint.rest = at_rest;
    }
    return joint;
}
