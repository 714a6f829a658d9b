/* Moves entities by their clips' root motion.
 *
 * It is measured in parallel. Applying it is one pass in order, since a model may move its parent. A character gets it
 * as part of its `walk`, for just as long as characters are moving. */
#include "animation/animation.h"
#include "animation/names.h"
#include "animation/playhead.h"
#include "animation/root_bone.h"
#include "animation/skeleton.h"
#include "world/raw_access.h"

static lum_status measure(const lum_batch *batch, lum_entity entity, const lum_model *shown, lum_root_motion *own)
{
    const lum_model_data *model = lum_model_for_tick(batch->data, shown);
    const lum_pose_inputs inputs = lum_pose_inputs_of(batch->world, entity);
    own->translation = lum_vec3_make(0, 0, 0);
    own->turn = 0;
    if (!model || lum_ragdoll_is_simulated(inputs.ragdoll))
        return LUM_OK;
    lum_root_bone root = lum_root_bone_of(model, own);
    if (root.node == LUM_NO_INDEX)
        return *own->bone ? lum_node_require(model, own->bone, &root.node) : LUM_OK;
    const lum_motion motion = lum_root_bone_motion(&root, &inputs);
    own->translation = motion.translation;
    own->turn = motion.turn;
    return LUM_OK;
}

lum_status lum_root_motion_measure(lum_batch *batch)
{
    lum_root_motion *motions = lum_batch_write(batch, LUM_ROOT_MOTION);
    const lum_model *models = lum_batch_read(batch, LUM_MODEL);
    lum_status status = LUM_OK;
    for (size_t i = 0; i < batch->count; i++)
        if (measure(batch, batch->entities[i], &models[i], &motions[i]) != LUM_OK)
            status = lum_animation_refuse(batch->world, batch->entities[i]);
    return status;
}

static bool moves(const lum_root_motion *motion, float seconds)
{
    return !(motion->flags & LUM_ROOT_MOTION_MANUAL) && seconds > 0 &&
           (motion->turn != 0 || lum_vec3_length(motion->translation) > 0);
}

static void apply(lum_world *world, lum_entity entity, lum_root_motion *motion, float seconds)
{
    const lum_entity mover = lum_animation_mover(world, entity);
    const lum_transform within = mover.id == entity.id
                                     ? LUM_TRANSFORM_IDENTITY
                                     : *(const lum_transform *)lum_world_value(world, entity, LUM_TRANSFORM.id);
    lum_transform *transform = lum_world_edit_value(world, mover, LUM_TRANSFORM.id);
    lum_character *character = lum_world_edit_value(world, mover, LUM_CHARACTER.id);
    if (character)
        motion->walk = character->walk;
    if (!transform)
        return;
    const lum_transform model = lum_transform_combine(transform, &within);
    const lum_vec3 way = lum_transform_vector(&model, motion->translation);
    if (character)
        character->walk = lum_vec3_add_scaled(character->walk, way, 1 / seconds);
    else
        transform->position = lum_vec3_add(transform->position, way);
    if (motion->turn != 0)
        transform->rotation =
            lum_quat_turn(transform->rotation, lum_quat_rotate(model.rotation, lum_vec3_make(0, 1, 0)), motion->turn);
}

lum_status lum_root_motion_apply(lum_batch *batch)
{
    lum_root_motion *motions = lum_batch_write(batch, LUM_ROOT_MOTION);
    for (size_t i = 0; i < batch->count; i++)
        if (moves(&motions[i], batch->dt))
            apply(batch->world, batch->entities[i], &motions[i], batch->dt);
    return LUM_OK;
}

lum_status lum_root_motion_restore_walk(lum_batch *batch)
{
    lum_world *world = batch->world;
    const lum_root_motion *motions = lum_batch_read(batch, LUM_ROOT_MOTION);
    for (size_t i = 0; i < batch->count; i++) {
        if (!moves(&motions[i], batch->dt))
            continue;
        lum_character *character =
            lum_world_edit_value(world, lum_animation_mover(world, batch->entities[i]), LUM_CHARACTER.id);
        if (character)
            character->walk = motions[i].walk;
    }
    return LUM_OK;
}
