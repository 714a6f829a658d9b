/* Moves the entities of nodes that clips move as a whole, such as lifts and doors, so that their colliders and their
 * children go along. */
#include "animation/pose.h"
#include "level/level.h"
#include "scene/model_parts.h"

#include <lumina/entity.h>

enum {
    PART_NODES = 2 /* the meshes', and the moved one */
};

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
    const lum_animator *animators = lum_batch_read(batch, LUM_ANIMATOR);
    const lum_family *families = lum_batch_read(batch, LUM_FAMILY);
    for (size_t i = 0; i < batch->count; i++) {
        const lum_model_part *part = families[i].parent.id ? moved_part(batch->data, &models[i]) : NULL;
        if (!part)
            continue;
        lum_transform locals[2 * PART_NODES];
        const lum_model_pose pose = lum_model_pose_of(&animators[i], 0, 0);
        lum_model_pose_sample(&pose, &part->model, locals);
        ((lum_transform *)lum_batch_write(batch, LUM_TRANSFORM))[i] = locals[part->moved_node];
    }
    return LUM_OK;
}
