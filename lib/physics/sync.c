/* Brings the cache up to date with the world, and wakes what the changes have disturbed.
 *
 * Waking waits until every proxy is up to date, so the order in which changes are found does not matter. */
#include "physics/physics_state.h"
#include "physics/pose_history.h"
#include "physics/validate.h"
#include "world/checkpoint.h"

lum_status lum_physics_note(lum_physics *physics, lum_status status)
{
    if (status != LUM_OK && physics->failure.status == LUM_OK) {
        lum_error_keep(&physics->failure, status);
        physics->world->sight = NULL;
    }
    return status;
}

static const lum_physics_settings *settings_of(const lum_physics *physics)
{
    return lum_world_singleton(physics->world, LUM_PHYSICS.id);
}

static void sync_settings(lum_physics *physics)
{
    if (LUM_SAME_UP_TO(reserved, *settings_of(physics), physics->settings))
        return;
    if (!lum_check_settings(settings_of(physics))) {
        lum_refusals_add(&physics->refusals, physics->world, (lum_entity){ 0 }, &(uint64_t){ 0 });
        *(lum_physics_settings *)lum_world_edit_singleton(physics->world, LUM_PHYSICS.id) = physics->settings;
        return;
    }
    physics->settings = *settings_of(physics);
    if (physics->cause != LUM_SYNC_EDIT)
        return;
    const lum_aabb everywhere = lum_aabb_around((lum_vec3a){ 0 }, lum_floats_all(INFINITY));
    for (lum_proxy_set set = LUM_SET_ASLEEP; set <= LUM_SET_AWAKE; set++)
        lum_proxy_store_enlist_within(&physics->proxies, set, everywhere, LUM_ALL_LAYERS, LUM_LIST_TO_WAKE);
}

static lum_status wake_disturbed(lum_physics *physics)
{
    LUM_FOR_EACH_PROXY(proxy, &physics->proxies, LUM_LIST_TO_WAKE) {
        lum_proxy_delist(&physics->proxies, proxy, LUM_LIST_TO_WAKE);
        if (!lum_proxy_is_dynamic(proxy) || proxy->slept_in == physics->sync_number ||
            (!proxy->state.is_asleep && proxy->state.rest_time == 0))
            continue;
        lum_body *state = lum_world_edit_value(physics->world, proxy->entity, LUM_BODY.id);
        state->is_asleep = proxy->state.is_asleep = false;
        state->rest_time = proxy->state.rest_time = 0;
        if (lum_proxy_refile(&physics->proxies, proxy, (lum_vec3a){ 0 }) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

bool lum_physics_is_synced(const lum_physics *physics)
{
    const lum_world *world = physics->world;
    return !lum_tracker_has_changes(&physics->collider_tracker, world, physics->version) &&
           !lum_tracker_has_changes(&physics->joint_tracker, world, physics->version) &&
           !lum_ancestors_have_changes(&physics->ancestors, world) &&
           !lum_type_changed_since(world, LUM_SHAPES, physics->version) && !lum_bodies_have_new_tiles(physics) &&
           LUM_SAME_UP_TO(reserved, *settings_of(physics), physics->settings);
}

/* Only physics writes the pairs, so only a restore can have changed them. */
static lum_status update(lum_physics *physics)
{
    lum_defaults_resolve_pending(physics->world);
    sync_settings(physics);
    if (lum_bodies_sync(physics) != LUM_OK || lum_joints_sync(physics) != LUM_OK)
        return lum_error_status();
    if (physics->cause == LUM_SYNC_RESTORE)
        return lum_pair_store_load(&physics->pairs, &physics->proxies, physics->world, physics->version);
    return wake_disturbed(physics);
}

lum_status lum_physics_sync(lum_physics *physics, lum_sync_cause cause)
{
    if (physics->failure.status != LUM_OK)
        return lum_error_raise(&physics->failure);
    physics->cause = cause;
    physics->sync_number++;
    if (lum_physics_note(physics, update(physics)) != LUM_OK)
        return lum_error_status();
    physics->version = physics->tiles_version = lum_world_version_advance(physics->world);
    if (cause == LUM_SYNC_RESTORE)
        physics->tick_version = physics->version;
    physics->world->sight = physics->proxies.by_id.count ? &physics->sight : NULL;
    return LUM_OK;
}

static lum_status sync_with_velocities(lum_physics *physics, double seconds, bool ends_tick)
{
    if (lum_physics_sync(physics, LUM_SYNC_EDIT) != LUM_OK)
        return lum_error_status();
    lum_kinematic_update(physics, (float)seconds, ends_tick);
    physics->version = lum_world_version_advance(physics->world);
    return LUM_OK;
}

/* A pointer to a buffer may be written through until the tick ends, so the tiles that it has opened are read again. */
lum_status lum_physics_sync_after_tick(lum_physics *physics)
{
    physics->tiles_version = physics->tick_version;
    if (sync_with_velocities(physics, physics->world->schedule.step, true) != LUM_OK)
        return lum_error_status();
    physics->tick_version = physics->version;
    lum_pose_histories_record(physics->world, &physics->proxies);
    return LUM_OK;
}

lum_status lum_physics_sync_between_ticks(lum_physics *physics)
{
    const lum_game_time *time = lum_world_game_time(physics->world);
    return sync_with_velocities(physics, time->time_scale / time->tick_rate, false);
}
