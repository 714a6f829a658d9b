/* Writes a step's results to the world, and to the proxies, which therefore still match it. */
#include "physics/physics_state.h"
#include "world/checkpoint.h"
#include "world/entity.h"

#include <lumina/log.h>

static lum_status apply_pairs(lum_physics *physics, lum_pair_update *update)
{
    if (lum_contact_events_add(&physics->events, update) != LUM_OK)
        return lum_error_status();
    return lum_pair_store_replace(&physics->pairs, physics->world, update->proxy, &update->pairs);
}

/* One that the step has woken has other results. While time is frozen no trigger is tested, so it stays dirty. */
static lum_status apply_idle(lum_physics *physics)
{
    const lum_step *step = &physics->step;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&step->idle, lum_pair_update); i++) {
        lum_pair_update *update = &LUM_ITEMS(&step->idle, lum_pair_update)[i];
        if (lum_step_body_of(step, update->proxy))
            continue;
        if (apply_pairs(physics, update) != LUM_OK)
            return lum_error_status();
        lum_proxy_release_if_unused(&physics->proxies, update->proxy);
    }
    LUM_FOR_EACH_PROXY(proxy, &physics->proxies, LUM_LIST_DIRTY)
        if (step->plan.substeps)
            lum_proxy_delist(&physics->proxies, proxy, LUM_LIST_DIRTY);
    return LUM_OK;
}

static void copy_motion(const lum_step_body *body, lum_transform *pose, lum_body *state)
{
    if (pose) {
        pose->position = body->pose.position;
        pose->rotation = body->pose.rotation;
    }
    state->velocity = lum_vec3_from(body->solver.velocity.linear);
    state->spin = lum_vec3_from(body->solver.velocity.angular);
    state->force = state->torque = state->impulse = state->angular_impulse = (lum_vec3){ 0, 0, 0 };
    state->rest_time = body->rest_time;
    state->is_asleep = body->is_asleep;
}

/* The step's tree has become that of the awake, and has this body in it. */
static lum_status apply_motion(lum_physics *physics, const lum_step_body *body)
{
    lum_world *world = physics->world;
    lum_proxy_store *proxies = &physics->proxies;
    lum_proxy *proxy = body->update.proxy;
    lum_transform *transform = lum_world_edit_value(world, proxy->entity, LUM_TRANSFORM.id);
    copy_motion(body, transform, lum_world_edit_value(world, proxy->entity, LUM_BODY.id));
    copy_motion(body, transform ? &proxy->pose : NULL, &proxy->state);
    if (proxy->is_trigger)
        lum_proxy_store_dirty_within(proxies, lum_aabb_union(proxy->placement.box, body->placement.box));
    if (transform)
        proxy->placement = body->placement;
    if (proxy->set == LUM_SET_ASLEEP) {
        lum_tree_remove(&proxies->trees[LUM_SET_ASLEEP], proxy->leaf);
        proxy->set = LUM_SET_AWAKE;
        proxy->leaf = body->leaf;
    }
    if (body->is_runaway && lum_throttle_admit(&physics->runaways, &(uint64_t){ 0 }))
        LUM_LOG_WARNING("physics", "%s has gone too far or too fast, and is stopped",
                        lum_world_label(world, proxy->entity).text);
    return lum_proxy_refile(proxies, proxy, (lum_vec3a){ 0 });
}

static lum_status apply_breaks(lum_physics *physics, const lum_step_body *body)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&body->broken, lum_joint_broken); i++) {
        const lum_entity entity = LUM_ITEMS(&body->broken, lum_joint_broken)[i].joint;
        lum_joint_proxy *joint = lum_id_map_find(&physics->joints, entity.id);
        ((lum_joint *)lum_world_edit_value(physics->world, entity, LUM_JOINT.id))->is_broken = true;
        joint->value.is_broken = true;
        lum_joint_disturb(physics, joint);
    }
    return lum_vector_append(&physics->events.broken, body->broken.bytes, body->broken.length, "broken joints")
               ? LUM_OK
               : lum_error_status();
}

static lum_status apply_bodies(lum_physics *physics)
{
    lum_step *step = &physics->step;
    if (step->plan.substeps) {
        const lum_aabb_tree before = physics->proxies.trees[LUM_SET_AWAKE];
        physics->proxies.trees[LUM_SET_AWAKE] = step->tree;
        step->tree = before;
    }
    for (size_t i = 0; i < lum_step_body_count(step); i++) {
        lum_step_body *body = lum_step_body_at(step, i);
        if (apply_pairs(physics, &body->update) != LUM_OK ||
            (step->plan.substeps && (apply_motion(physics, body) != LUM_OK || apply_breaks(physics, body) != LUM_OK)))
            return lum_error_status();
    }
    return LUM_OK;
}

/* The tag only saves time, so an entity that is at a limit goes without. */
static lum_status update_tags(const lum_physics *physics)
{
    lum_world *world = physics->world;
    const lum_type *tag = lum_world_type(world, LUM_AWAKE);
    for (size_t i = 0; physics->step.plan.substeps && i < lum_step_body_count(&physics->step); i++) {
        const lum_proxy *proxy = lum_step_body_at(&physics->step, i)->update.proxy;
        const bool is_awake = proxy->set == LUM_SET_AWAKE;
        if (is_awake == (lum_world_value(world, proxy->entity, LUM_AWAKE.id) != NULL))
            continue;
        const lum_status status =
            (is_awake ? lum_entity_set_now : lum_entity_remove_now)(world, proxy->entity, tag, tag->initial);
        if (status != LUM_OK && status != LUM_ERROR_LIMIT)
            return status;
    }
    return LUM_OK;
}

/* The next sync skips what is written here, but for the rows that the tags move. Ancestors have their own version. */
lum_status lum_physics_apply_step(lum_physics *physics)
{
    if (apply_idle(physics) != LUM_OK || apply_bodies(physics) != LUM_OK ||
        lum_pair_store_trim(&physics->pairs, physics->world) != LUM_OK)
        return lum_error_status();
    physics->version = lum_world_version_advance(physics->world);
    return update_tags(physics) == LUM_OK ? lum_contact_events_emit(&physics->events, physics->world)
                                          : lum_error_status();
}
