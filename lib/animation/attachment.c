/* Moves children with the nodes of their parents' models. */
#include "animation/animation.h"
#include "animation/playhead.h"
#include "animation/pose.h"
#include "world/raw_access.h"

#include <strings.h>

/* The last parent's nodes, in its own axes. Neighbours often share one. */
typedef struct skeleton {
    lum_entity parent;
    lum_vector nodes; /* of lum_transform */
} skeleton;

/* Returns NULL after lum_fail. */
static const lum_transform *pose(skeleton *last, const lum_world *world, lum_entity parent, const lum_model_data *model)
{
    if (last->parent.id == parent.id)
        return LUM_ITEMS(&last->nodes, lum_transform);
    if (!lum_vector_reserve(&last->nodes, 2 * sizeof(lum_transform) * model->node_count, "a model's pose"))
        return NULL;
    const lum_animator *animator = lum_world_value(world, parent, LUM_ANIMATOR.id);
    const lum_model_pose posture =
        animator ? lum_model_pose_of(animator, 0, 0) : (lum_model_pose){ .clip.index = LUM_NO_INDEX };
    lum_transform *nodes = LUM_ITEMS(&last->nodes, lum_transform);
    lum_model_pose_sample(&posture, model, nodes);
    for (uint32_t i = 0; i < model->node_count; i++)
        if (model->nodes[i].parent != LUM_NO_INDEX)
            nodes[i] = lum_transform_combine(&nodes[model->nodes[i].parent], &nodes[i]);
    last->parent = parent;
    return nodes;
}

static uint32_t node_named(const lum_model_data *model, const lum_attachment *attachment)
{
    uint32_t alike = LUM_NO_INDEX;
    for (uint32_t i = 0; i < model->node_count; i++) {
        if (strncasecmp(model->nodes[i].name, attachment->node, sizeof attachment->node) != 0)
            continue;
        if (strncmp(model->nodes[i].name, attachment->node, sizeof attachment->node) == 0)
            return i;
        alike = LUM_MIN(alike, i);
    }
    return alike;
}

/* It waits while its parent has no model. */
static lum_status follow(const lum_batch *batch, skeleton *last, const lum_attachment *attachment, lum_entity parent,
                         lum_transform *transform)
{
    const lum_world *world = batch->world;
    const lum_model_data *model = lum_model_for_tick(batch->data, lum_world_value(world, parent, LUM_MODEL.id));
    if (!model)
        return LUM_OK;
    const uint32_t node = node_named(model, attachment);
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
    lum_vector_free(&last.nodes);
    return status;
}
