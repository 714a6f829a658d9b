/* Animation as a subsystem: three systems, with no state of their own. The data of each is the registry of assets. */
#pragma once

#include "asset/assets.h"
#include "scene/model_parts.h"

#include <lumina/animation.h>
#include <lumina/system.h>

extern const lum_subsystem lum_animation_subsystem;

lum_status lum_animators_run(lum_batch *batch);
lum_status lum_flipbooks_run(lum_batch *batch);
lum_status lum_attachments_run(lum_batch *batch);

/* NULL unless the tick sees a model there. */
static inline const lum_model_data *lum_model_for_tick(lum_assets *assets, const lum_model *model)
{
    lum_asset_version *version = model && model->asset.id ? lum_assets_find_for_tick(assets, model->asset) : NULL;
    return version && version->kind == LUM_ASSET_KIND_MODEL ? lum_model_select(version, model->node) : NULL;
}
