/* Gathers the components that pose a model, and interpolates them for a frame between two ticks. */
#include "animation/pose_inputs.h"

#include "spatial/world_pose.h"

static void interpolate_overrides(void *value, const void *before, float back)
{
    lum_bone_overrides *all = value;
    for (uint32_t i = 0, count = lum_override_count(all); i < count; i++) {
        lum_override *now = &all->overrides[i];
        const lum_override *old = &((const lum_bone_overrides *)before)->overrides[i];
        if (now->kind != old->kind || now->flags != old->flags || strncmp(now->bone, old->bone, sizeof now->bone) != 0)
            continue;
        now->target = lum_vec3_lerp(now->target, old->target, back);
        now->rotation = lum_quat_slerp(lum_quat_normalize(now->rotation), lum_quat_normalize(old->rotation), back);
        now->weight = lum_lerp(now->weight, old->weight, back);
        if (lum_vec3_length(now->pole) > 0 && lum_vec3_length(old->pole) > 0)
            now->pole = lum_vec3_lerp(now->pole, old->pole, back);
    }
}

static void interpolate_ragdoll(void *value, const void *before, float back)
{
    lum_ragdoll *ragdoll = value;
    for (uint32_t i = 0; i < lum_ragdoll_bone_count(ragdoll); i++) {
        lum_ragdoll_bone *now = &ragdoll->bones[i];
        const lum_ragdoll_bone *old = &((const lum_ragdoll *)before)->bones[i];
        if (now->node != old->node)
            continue;
        now->position = lum_vec3_lerp(now->position, old->position, back);
        now->rotation = lum_quat_slerp(now->rotation, old->rotation, back);
    }
}

static void interpolate_morphs(void *value, const void *before, float back)
{
    lum_morphs *now = value;
    const lum_morphs *old = before;
    for (uint32_t i = 0, count = lum_morph_count(now); i < count; i++)
        if (strncmp(now->names[i], old->names[i], sizeof *now->names) == 0)
            now->weights[i] = lum_lerp(now->weights[i], old->weights[i], back);
}

const lum_pose_input_type lum_pose_input_types[LUM_POSE_INPUT_COUNT] = {
    { LUM_ANIMATOR, NULL },
    { LUM_BLENDS, NULL },
    { LUM_LAYERS, NULL },
    { LUM_ROOT_MOTION, NULL },
    { LUM_BONE_OVERRIDES, interpolate_overrides },
    { LUM_RAGDOLL, interpolate_ragdoll },
    { LUM_MORPHS, interpolate_morphs },
};

lum_pose_inputs lum_pose_inputs_of(const lum_world *world, lum_entity entity)
{
    lum_pose_inputs inputs = { .place = LUM_TRANSFORM_IDENTITY };
    for (size_t i = 0; i < LUM_POSE_INPUT_COUNT; i++)
        inputs.values[i] = lum_world_value(world, entity, lum_pose_input_types[i].component.id);
    return inputs;
}

lum_transform lum_entity_place(const lum_world *world, lum_entity entity)
{
    const lum_transform *own = lum_world_value(world, entity, LUM_TRANSFORM.id);
    const lum_family *family = lum_world_value(world, entity, LUM_FAMILY.id);
    own = own ? own : &LUM_TRANSFORM_IDENTITY;
    lum_transform place = family ? lum_pose_of(world, own, family) : *own;
    place.rotation = lum_quat_normalize(place.rotation);
    return place;
}
