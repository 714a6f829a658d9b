/* Moves children with the nodes of their parents' models. */
#include "animation/animation.h"
#include "animation/names.h"
#include "animation/playhead.h"
#include "animation/pose.h"
#include "animation/skeleton.h"
#include "spatial/world_pose.h"

/* The last parent's nodes, in its own axes. Neighbours often share one. */
typedef struct skeleton {
    lum_entity parent;
    lum_vector memory;
    lum_model_pose pose;
} skeleton;

/* The transforms of attachments are being written meanwhile, so one of those counts as of the last tick. */
static lum_transform place_of(const lum_world *world, lum_entity entity)
{
    lum_entity above = entity;
    for (int i = 0; above.id && i <= LUM_POSE_ANCESTORS; i++) {
        if (lum_world_value(world, above, LUM_ATTACHMENT.id))
            return *(const lum_transform *)lum_world_value(world, entity, LUM_GLOBAL_TRANSFORM.id);
        above = ((const lum_family *)lum_world_value(world, above, LUM_FAMILY.id))->parent;
    }
    return lum_entity_place(world, entity);
}

/* Returns NULL after lum_fail. */
static const lum_transform *pose(skeleton *last, const lum_world *world, lum_entity parent, const lum_model_data *model)
{
    if (last->parent.id == parent.id)
        return last->pose.locals;
    lum_pose_inputs inputs = lum_pose_inputs_of(world, parent);
    if (inputs.overrides || inputs.ragdoll)
        inputs.place = place_of(world, parent);
    if (lum_pose_evaluate(&inputs, model, &last->memory, &last->pose) != LUM_OK)
        return NULL;
    lum_skeleton_to_model(model, last->pose.locals);
    last->parent = parent;
    return last->pose.locals;
}

/* It waits while its parent has no model. */
static lum_status follow(const lum_batch *batch, skeleton *last, const lum_attachment *attachment, lum_entity parent,
                         lum_transform *transform)
{
    const lum_world *world = batch->world;
    const lum_model_data *model = lum_model_for_tick(batch->data, lum_world_value(world, parent, LUM_MODEL.id));
    if (!model)
        return LUM_OK;
    const uint32_t node = lum_node_find(model, attachment->node);
    if (node == LUM_NO_INDEX)
        return lum_fail(LUM_ERROR_INVALID, "its parent's model has no node \"%.63s\"", attachment->node);
    const lum_transform *nodes = pose(last, world, parent, model);
    if (!nodes)
        return lum_error_status();
    const float scale = attachment->scale;
    const lum_transform offset = { attachment->position, lum_quat_normalize(attachment->rotation),
                                   .scale = { scale, scale, scale } };
    *transform = lum_transform_combine(&nodes[node], &offset);
    return LUM_OK;
}

lum_status lum_attachments_run(lum_batch *batch)
{
    const lum_attachment *attachments = lum_batch_read(batch, LUM_ATTACHMENT);
    const lum_family *families = lum_batch_read(batch, LUM_FAMILY);
    lum_transform *transforms = lum_batch_write(batch, LUM_TRANSFORM);
    skeleton last = { 0 };
    lum_status status = LUM_OK;
    for (size_t i = 0; i < batch->count; i++)
        if (follow(batch, &last, &attachments[i], families[i].parent, &transforms[i]) != LUM_OK)
            status = lum_animation_refuse(batch->world, batch->entities[i]);
    lum_vector_free(&last.memory);
    return status;
}
