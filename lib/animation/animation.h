/* Animation as subsystems: systems with no state of their own. The data of each is the registry of assets.
 *
 * Components hold only where playback has got to and what the game has asked for. A pose is a function of those
 * (pose_inputs.h) and of the model, and is worked out whenever it is needed (pose.h). */
#pragma once

#include "asset/assets.h"
#include "scene/model_parts.h"
#include "world/access_check.h"

#include <lumina/bone.h>
#include <lumina/system.h>

/* The first moves playback on, before characters move. The second does what needs poses, after that. */
extern const lum_subsystem lum_animation_subsystem, lum_poses_subsystem;

lum_status lum_animation_types_declare(lum_world *world);

lum_status lum_animators_run(lum_batch *batch);
lum_status lum_flipbooks_run(lum_batch *batch);
lum_status lum_root_motion_measure(lum_batch *batch);
lum_status lum_root_motion_apply(lum_batch *batch);
lum_status lum_root_motion_restore_walk(lum_batch *batch);
lum_status lum_overrides_check(lum_batch *batch);
lum_status lum_morphs_check(lum_batch *batch);
lum_status lum_ragdolls_follow(lum_batch *batch);
lum_status lum_ragdoll_parts_sweep(lum_batch *batch);
lum_status lum_attachments_run(lum_batch *batch);

/* Begins a public call. Returns false after lum_fail. */
bool lum_animation_enter(lum_caller *caller, lum_engine *engine, const char *function);

/* An entity's value for writing, which it gets if need be. Returns NULL after lum_fail. */
void *lum_animation_obtain(lum_world *world, lum_entity entity, lum_component component);

/* What moves when the model of `entity` does: its parent if that is a character, and otherwise itself. */
lum_entity lum_animation_mover(const lum_world *world, lum_entity entity);

/* Fails with a message that goes on from an entity's name. */
lum_status lum_fade_check(float fade);

/* What is left of a fade after `seconds`. */
static inline float lum_fade_after(float fade_left, float seconds)
{
    return fade_left - seconds > 1e-5f ? fade_left - seconds : 0;
}

/* NULL unless the tick sees a model there. */
static inline const lum_model_data *lum_model_for_tick(lum_assets *assets, const lum_model *model)
{
    lum_asset_version *version = model && model->asset.id ? lum_assets_find_for_tick(assets, model->asset) : NULL;
    return version && version->kind == LUM_ASSET_KIND_MODEL ? lum_model_select(version, model->node) : NULL;
}

/* For a public call. Returns NULL after lum_fail, with a message that goes on from the entity's name. */
const lum_model_data *lum_model_require(const lum_world *world, lum_entity entity);
