/* Moves the entities of nodes that clips move as a whole, such as lifts and doors, so that their colliders and their
 * children go along. */
#include "animation/pose.h"
#include "level/level.h"
#include "scene/model_parts.h"

#include <lumina/entity.h>

/* NULL unless the tick sees a part there that has a moved node. */
static const lum_model_part *moved_part(lum_assets *assets, const lum_model *model)
{
    lum_asset_version *version = model->asset.id ? lum_assets_find_for_tick(assets, model->asset) : NULL;
    const lum_model_parts *parts =
        version && version->kind == LUM_ASSET_KIND_MODEL ? lum_model_parts_of(version) : NULL;
    const lum_model_part *part = parts ? lum_model_parts_find(parts, model->node) : NULL;
    return part && part->moved_node != LUM_NO_INDEX ? part : NULL;
}

/* Tracks are relative to the node's parent, so an entity that has left that is not moved. */
lum_status lum_moved_nodes_run(lum_batch *batch)
{
    const lum_model *models = lum_batch_read(batch, LUM_MODEL);
    const lum_family *families = lum_batch_read(batch, LUM_FAMILY);
    lum_vector memory = { 0 };
    lum_status status = LUM_OK;
    for (size_t i = 0; status == LUM_OK && i < batch->count; i++) {
        const lum_model_part *part = families[i].parent.id ? moved_part(batch->data, &models[i]) : NULL;
        if (!part)
            continue;
        const lum_pose_inputs all = lum_pose_inputs_of(batch->world, batch->entities[i]);
        const lum_pose_inputs clips = { .animator = all.animator, .blends = all.blends, .layers = all.layers };
        lum_model_pose pose;
        if ((status = lum_pose_evaluate(&clips, &part->model, &memory, &pose)) == LUM_OK)
            ((lum_transform *)lum_batch_write(batch, LUM_TRANSFORM))[i] = pose.locals[part->moved_node];
    }
    lum_vector_free(&memory);
    return status;
}
