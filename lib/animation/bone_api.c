/* The calls that read bones, and those that keep an entity's list of overrides. */
#include "animation/animation.h"
#include "animation/names.h"
#include "animation/override.h"
#include "animation/playhead.h"
#include "animation/pose.h"
#include "animation/skeleton.h"
#include "base/sized_struct.h"
#include "world/entity.h"
#include "world/raw_access.h"

/* It asks for them all, whichever the entity has, so that a system does not begin to fail once that gains one. */
static lum_status check_access(const lum_caller *caller)
{
    const lum_component components[] = { LUM_POSE_COMPONENTS };
    for (size_t i = 0; caller->visit && i < LUM_COUNT_OF(components); i++)
        if (!lum_system_may(caller->visit->system, lum_world_type(caller->world, components[i]), LUM_ACCESS_OTHERS))
            return lum_caller_refuse(
                caller, "calls %s without declaring what poses follow from; add LUM_POSE_COMPONENTS to .reads_others",
                caller->function);
    return LUM_OK;
}

static lum_status read_poses(const lum_world *world, lum_entity entity, const char *const *bones, size_t count,
                             uint32_t flags, lum_transform *poses)
{
    const lum_model_data *model = lum_model_require(world, entity);
    if (!model)
        return lum_error_status();
    lum_pose_inputs inputs = lum_pose_inputs_of(world, entity);
    inputs.place = lum_entity_place(world, entity);
    if (flags & LUM_BONE_ANIMATED) {
        inputs.overrides = NULL;
        inputs.ragdoll = NULL;
    }
    lum_vector memory = { 0 };
    lum_model_pose pose;
    lum_status status = lum_pose_evaluate(&inputs, model, &memory, &pose);
    if (status == LUM_OK && !(flags & LUM_BONE_LOCAL_SPACE))
        lum_skeleton_to_model(model, pose.locals);
    const bool is_in_world = !(flags & (LUM_BONE_MODEL_SPACE | LUM_BONE_LOCAL_SPACE));
    for (size_t i = 0; status == LUM_OK && i < count; i++) {
        uint32_t node;
        if (!bones[i] || !*bones[i])
            status = lum_fail(LUM_ERROR_INVALID, "a bone needs a name");
        else if ((status = lum_node_require(model, bones[i], &node)) == LUM_OK)
            poses[i] = is_in_world ? lum_transform_combine(&inputs.place, &pose.locals[node]) : pose.locals[node];
    }
    lum_vector_free(&memory);
    return status;
}

static lum_status read_bones(lum_engine *engine, lum_entity entity, const char *const *bones, size_t count,
                             uint32_t flags, lum_transform *poses, const char *function)
{
    lum_caller caller;
    if (!lum_animation_enter(&caller, engine, function) || !lum_caller_check_entity(&caller, entity) ||
        check_access(&caller) != LUM_OK)
        return lum_error_status();
    if ((flags & ~(uint32_t)LUM_BONE_ANIMATED) > LUM_BONE_LOCAL_SPACE)
        return lum_fail(LUM_ERROR_INVALID, "%s: flags is %#x; give lum_bone_flags, with at most one space", function,
                        flags);
    entity = lum_world_resolve(caller.world, entity);
    const lum_status status = read_poses(caller.world, entity, bones, count, flags, poses);
    if (status == LUM_OK)
        return LUM_OK;
    return lum_fail(status, "cannot read the bones of %s: %s", lum_world_label(caller.world, entity).text,
                    lum_error_message());
}

lum_status lum_bone_read(lum_engine *engine, lum_entity entity, const char *bone, uint32_t flags, lum_transform *pose)
{
    LUM_REQUIRE_ARGUMENT(pose, LUM_ERROR_INVALID);
    return read_bones(engine, entity, &bone, 1, flags, pose, __func__);
}

lum_status lum_bone_read_many(lum_engine *engine, lum_entity entity, const char *const *bones, size_t count,
                              uint32_t flags, lum_transform *poses)
{
    LUM_REQUIRE_ARGUMENT((bones && poses) || !count, LUM_ERROR_INVALID);
    return read_bones(engine, entity, bones, count, flags, poses, __func__);
}

static lum_status set_now(lum_world *world, lum_entity entity, const lum_type *none, const void *payload)
{
    (void)none;
    const lum_override *wanted = payload;
    lum_bone_overrides *all = lum_animation_obtain(world, entity, LUM_BONE_OVERRIDES);
    if (!all)
        return lum_error_status();
    for (lum_override *each = all->overrides; each < all->overrides + LUM_MAX_OVERRIDES; each++) {
        if (!*each->bone || (each->kind == wanted->kind && lum_names_match(each->bone, wanted->bone, LUM_NAME_SIZE))) {
            *each = *wanted;
            return LUM_OK;
        }
    }
    return lum_fail(LUM_ERROR_LIMIT, "%s has %d overrides, which is the limit; clear one",
                    lum_world_label(world, entity).text, LUM_MAX_OVERRIDES);
}

lum_status lum_bone_set_override(lum_engine *engine, lum_entity entity, const lum_override_desc *desc)
{
    lum_override_desc own;
    lum_caller caller;
    if (!lum_animation_enter(&caller, engine, __func__) || LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK ||
        lum_zeros_check(own.zeros, __func__) != LUM_OK)
        return lum_error_status();
    lum_override wanted = { .kind = own.kind,
                            own.flags,
                            own.target,
                            own.rotation,
                            own.pole,
                            own.axis,
                            own.max_angle,
                            .weight = own.zeros ? own.weight : lum_or_default(own.weight, 1),
                            .zeros = LUM_ZEROS_LITERAL };
    if (lum_name_copy(wanted.bone, sizeof wanted.bone, own.bone, "the bone of an override") != LUM_OK ||
        lum_override_check(&wanted, NULL) != LUM_OK)
        return lum_animation_refuse(caller.world, entity);
    return lum_caller_change(&caller, set_now, entity, NULL, &wanted, sizeof wanted);
}

static lum_status clear_now(lum_world *world, lum_entity entity, const lum_type *type, const void *payload)
{
    const char *bone = payload;
    lum_bone_overrides *all = lum_world_edit_value(world, entity, type->id);
    const uint32_t count = all && *bone ? lum_override_count(all) : 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!lum_names_match(all->overrides[i].bone, bone, LUM_NAME_SIZE))
            all->overrides[kept++] = all->overrides[i];
    if (!kept)
        return lum_entity_remove_now(world, entity, type, NULL);
    memset(all->overrides + kept, 0, (count - kept) * sizeof *all->overrides);
    return LUM_OK;
}

lum_status lum_bone_clear_overrides(lum_engine *engine, lum_entity entity, const char *bone)
{
    lum_caller caller;
    char name[LUM_NAME_SIZE] = "";
    if (!lum_animation_enter(&caller, engine, __func__))
        return lum_error_status();
    if (bone && lum_name_copy(name, sizeof name, bone, "a bone") != LUM_OK)
        return lum_animation_refuse(caller.world, entity);
    return lum_caller_change(&caller, clear_now, entity, lum_world_type(caller.world, LUM_BONE_OVERRIDES), name,
                             sizeof name);
}

lum_status lum_overrides_check(lum_batch *batch)
{
    const lum_bone_overrides *lists = lum_batch_read(batch, LUM_BONE_OVERRIDES);
    const lum_model *models = lum_batch_read(batch, LUM_MODEL);
    lum_status status = LUM_OK;
    for (size_t i = 0; i < batch->count; i++) {
        const lum_model_data *model = lum_model_for_tick(batch->data, &models[i]);
        for (uint32_t k = lum_override_count(&lists[i]); k--;)
            if (lum_override_check(&lists[i].overrides[k], model) != LUM_OK)
                status = lum_animation_refuse(batch->world, batch->entities[i]);
    }
    return status;
}
