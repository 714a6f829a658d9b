/* Lists the systems of animation, and has what its public calls share. */
#include "animation/animation.h"

#include "world/entity.h"
#include "world/raw_access.h"

static lum_status add_systems(lum_engine *engine, const lum_system_desc *const *systems, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        lum_system_desc system = *systems[i];
        system.data = lum_subsystem_state(engine, &lum_assets_subsystem);
        if (lum_system_add(engine->world, &system) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

static lum_status create_playback(void *no_state, lum_engine *engine)
{
    (void)no_state;
    const lum_stage stage = LUM_STAGE_ANIMATION;
    const lum_system_desc *const systems[] = {
        LUM_SYSTEM(.name = "lum_animators", .run = lum_animators_run, .stage = stage, .reads = { LUM_MODEL },
                   .writes = { LUM_ANIMATOR, LUM_BLENDS, LUM_LAYERS, LUM_ANIMATION_EVENT },
                   .optional = { LUM_BLENDS, LUM_LAYERS, LUM_RAGDOLL }),
        LUM_SYSTEM(.name = "lum_overrides", .run = lum_overrides_check, .stage = stage,
                   .reads = { LUM_MODEL, LUM_BONE_OVERRIDES }),
        LUM_SYSTEM(.name = "lum_morphs", .run = lum_morphs_check, .stage = stage, .reads = { LUM_MODEL, LUM_MORPHS }),
        LUM_SYSTEM(.name = "lum_flipbooks", .run = lum_flipbooks_run, .stage = stage,
                   .writes = { LUM_FLIPBOOK, LUM_SPRITE, LUM_ANIMATION_EVENT }),
        LUM_SYSTEM(.name = "lum_root_motion", .run = lum_root_motion_measure, .stage = stage, .batch_size = 64,
                   .reads = { LUM_MODEL }, .writes = { LUM_ROOT_MOTION },
                   .optional = { LUM_ANIMATOR, LUM_BLENDS, LUM_LAYERS, LUM_RAGDOLL }),
        LUM_SYSTEM(.name = "lum_root_motion_apply", .run = lum_root_motion_apply, .stage = stage,
                   .flags = LUM_SYSTEM_PREDICTED, .writes = { LUM_ROOT_MOTION, LUM_TRANSFORM, LUM_CHARACTER },
                   .optional = { LUM_CHARACTER }, .reads_others = { LUM_TRANSFORM, LUM_CHARACTER }),
    };
    if (lum_animation_types_declare(engine->world) || add_systems(engine, systems, LUM_COUNT_OF(systems)))
        return lum_error_status();
    /* These play every replica between updates, and bring a predicted one up to the present too. */
    static const char *const repeated[] = { "lum_animators", "lum_flipbooks", "lum_root_motion" };
    for (size_t i = 0; i < LUM_COUNT_OF(repeated); i++)
        lum_schedule_find(&engine->world->schedule, repeated[i])->is_repeated = true;
    return LUM_OK;
}

static lum_status create_poses(void *no_state, lum_engine *engine)
{
    (void)no_state;
    const lum_stage stage = LUM_STAGE_ANIMATION;
    const lum_system_desc *const systems[] = {
        LUM_SYSTEM(.name = "lum_root_motion_restore", .run = lum_root_motion_restore_walk, .stage = stage,
                   .flags = LUM_SYSTEM_PREDICTED, .reads = { LUM_ROOT_MOTION }, .writes = { LUM_CHARACTER },
                   .with = { LUM_TRANSFORM }, .optional = { LUM_CHARACTER }, .reads_others = { LUM_CHARACTER }),
        LUM_SYSTEM(.name = "lum_ragdolls", .run = lum_ragdolls_follow, .stage = stage,
                   .writes = { LUM_RAGDOLL, LUM_TRANSFORM }, .reads_others = { LUM_TRANSFORM, LUM_COLLIDER }),
        LUM_SYSTEM(.name = "lum_attachments", .run = lum_attachments_run, .stage = stage, .batch_size = 32,
                   .reads = { LUM_ATTACHMENT, LUM_FAMILY }, .writes = { LUM_TRANSFORM },
                   .reads_others = { LUM_MODEL, LUM_ANIMATOR, LUM_BLENDS, LUM_LAYERS, LUM_ROOT_MOTION, LUM_MORPHS,
                                     LUM_BONE_OVERRIDES, LUM_RAGDOLL }),
        LUM_SYSTEM(.name = "lum_ragdoll_parts", .run = lum_ragdoll_parts_sweep, .stage = LUM_STAGE_LIFECYCLE,
                   .reads = { LUM_RAGDOLL_PART }, .reads_others = { LUM_RAGDOLL }),
    };
    return add_systems(engine, systems, LUM_COUNT_OF(systems));
}

const lum_subsystem lum_animation_subsystem = { .name = "animation", .create = create_playback };
const lum_subsystem lum_poses_subsystem = { .name = "poses", .create = create_poses };

bool lum_animation_enter(lum_caller *caller, lum_engine *engine, const char *function)
{
    const lum_assets *assets = lum_engine_assets(engine, function);
    return assets && lum_caller_enter(caller, lum_assets_world(assets), function);
}

void *lum_animation_obtain(lum_world *world, lum_entity entity, lum_component component)
{
    const lum_type *type = lum_world_type(world, component);
    if (!lum_world_value(world, entity, component.id) &&
        lum_entity_set_now(world, entity, type, type->initial) != LUM_OK)
        return NULL;
    return lum_world_edit_value(world, entity, component.id);
}

lum_entity lum_animation_mover(const lum_world *world, lum_entity entity)
{
    const lum_family *family = lum_world_value(world, entity, LUM_FAMILY.id);
    return family && lum_world_value(world, family->parent, LUM_CHARACTER.id) ? family->parent : entity;
}

lum_status lum_fade_check(float fade)
{
    return fade >= 0 && fade <= 3600 ? LUM_OK
                                     : lum_fail(LUM_ERROR_INVALID, "its .fade is %g; the limits are 0 and 3,600", fade);
}

/* The part lasts until the frame ends, as its version does. */
static const lum_model_data *select_node(lum_engine *engine, const lum_model *model)
{
    lum_assets *assets = lum_subsystem_state(engine, &lum_assets_subsystem);
    const bool simulates = lum_assets_caller_simulates(assets);
    lum_asset_version *version =
        simulates ? lum_assets_find_for_tick(assets, model->asset) : lum_assets_pin(assets, model->asset);
    const lum_model_data *part =
        version && version->kind == LUM_ASSET_KIND_MODEL ? lum_model_select(version, model->node) : NULL;
    if (version && !simulates)
        lum_version_unpin(version);
    if (!part)
        lum_fail(LUM_ERROR_INVALID, "the .node of its LUM_MODEL matches nothing in its model");
    return part;
}

const lum_model_data *lum_model_require(const lum_world *world, lum_entity entity)
{
    const lum_model *model = lum_world_value(world, entity, LUM_MODEL.id);
    if (model && model->asset.id) {
        const lum_model_data *whole = lum_asset_model(world->engine, model->asset);
        return whole && model->node.id ? select_node(world->engine, model) : whole;
    }
    if (lum_world_is_alive(world, entity))
        lum_fail(LUM_ERROR_INVALID, "it needs a LUM_MODEL with an .asset");
    else
        lum_fail(LUM_ERROR_NOT_FOUND, "it is dead");
    return NULL;
}
