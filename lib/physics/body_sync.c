/* Brings the proxies, and through them the driver's bodies, up to date with the world. */
#include "base/memory.h"
#include "physics/proxies.h"
#include "physics/validate.h"
#include "spatial/world_pose.h"
#include "world/raw_access.h"

#include <lumina/trace.h>

#include <stdlib.h>

enum {
    /* Removing a body costs the driver a look at every pair. Past this many it is cheaper to begin anew. */
    MOST_REMOVALS = 128
};

/* An entity's components, as its proxy is to have them. */
typedef struct wanted {
    lum_transform pose;
    lum_body state;
    const lum_collider *collider;
    bool has_state, is_character, has_parent;
} wanted;

static lum_body *edit_state(const lum_physics *physics, const lum_proxy *proxy)
{
    return proxy->has_state ? lum_world_edit_value(physics->world, proxy->entity, LUM_BODY.id) : NULL;
}

void lum_proxy_wake(lum_physics *physics, lum_proxy *proxy)
{
    if (physics->is_building || !lum_proxy_is_dynamic(proxy) ||
        (!proxy->state.is_asleep && proxy->state.rest_time == 0))
        return;
    lum_body *state = edit_state(physics, proxy);
    if (state) {
        state->is_asleep = proxy->state.is_asleep = false;
        state->rest_time = proxy->state.rest_time = 0;
        physics->shapes.driver->wake(proxy->body);
    }
}

static void wake_neighbor(void *physics, const lum_sim_hit *hit)
{
    lum_proxy_wake(physics, lum_proxy_of(physics, (lum_entity){ hit->id }));
}

/* For a body that comes, goes or is moved, and may be what others rest on. */
static lum_status stir(lum_physics *physics, const lum_proxy *proxy)
{
    if (physics->is_building || !proxy->body)
        return LUM_OK;
    lum_joints_wake_partners(physics, proxy);
    if (proxy->collider.flags & LUM_COLLIDER_TRIGGER)
        return LUM_OK;
    return physics->shapes.driver->neighbors(physics->sim, proxy->body, wake_neighbor, physics);
}

static lum_status remove_body(lum_physics *physics, lum_proxy *proxy)
{
    const lum_status status = stir(physics, proxy);
    lum_joints_release(physics, proxy);
    if (proxy->body && ++physics->removals <= MOST_REMOVALS)
        physics->shapes.driver->remove_body(physics->sim, proxy->body);
    lum_shapes_give_back(&physics->shapes, proxy->shape);
    proxy->body = NULL;
    proxy->shape = NULL;
    return status;
}

static lum_sim_motion motion_of(const lum_proxy *proxy)
{
    const lum_body *state = &proxy->state;
    if (state->kind == LUM_BODY_STATIC)
        return (lum_sim_motion){ .pose = lum_proxy_pose(proxy) };
    return (lum_sim_motion){ lum_proxy_pose(proxy), state->velocity, state->spin, state->rest_time, state->is_asleep };
}

static lum_sim_load load_of(const lum_body *state)
{
    return (lum_sim_load){ state->force, state->torque, state->impulse, state->angular_impulse };
}

/* What is left to do once the driver has a body's motion. */
static void follow_motion(lum_physics *physics, lum_proxy *proxy)
{
    const lum_sim_load load = load_of(&proxy->state);
    if (proxy->state.kind == LUM_BODY_DYNAMIC)
        physics->shapes.driver->set_load(proxy->body, &load);
    if (proxy->has_state && !proxy->is_mover && (proxy->state.kind == LUM_BODY_KINEMATIC || proxy->state.has_jumped)) {
        proxy->is_mover = true;
        lum_list_append(&physics->movers, &proxy->mover_link);
    }
}

static lum_status add_body(lum_physics *physics, lum_proxy *proxy)
{
    const lum_collider *collider = &proxy->collider;
    const lum_body *state = &proxy->state;
    const lum_sim_body_desc desc = {
        .id = proxy->entity.id,
        .shape = proxy->shape->made,
        .kind = state->kind,
        .flags = state->flags,
        .mass = lum_or_default(state->mass, 1),
        .damping = state->damping,
        .angular_damping = state->angular_damping,
        .gravity_scale = state->flags & LUM_BODY_NO_GRAVITY ? 0 : state->gravity_scale,
        .friction = collider->flags & LUM_COLLIDER_NO_FRICTION ? 0 : collider->friction,
        .restitution = collider->restitution,
        .layers = collider->layers ? collider->layers : 1,
        .mask = collider->mask ? collider->mask : UINT32_MAX,
        .is_trigger = collider->flags & LUM_COLLIDER_TRIGGER,
    };
    const lum_sim_motion motion = motion_of(proxy);
    if ((!physics->sim && !(physics->sim = physics->shapes.driver->create())) ||
        !(proxy->body = physics->shapes.driver->add_body(physics->sim, &desc, &motion)))
        return lum_error_status();
    physics->joints_are_due = true;
    proxy->anchor = motion.pose;
    follow_motion(physics, proxy);
    return state->is_asleep ? LUM_OK : stir(physics, proxy);
}

static lum_status check(const wanted *next)
{
    const bool is_dynamic = next->state.kind == LUM_BODY_DYNAMIC;
    if (!lum_check_pose(&next->pose) || !lum_check_collider(next->collider) || !lum_check_body(&next->state))
        return LUM_ERROR_INVALID;
    if (next->is_character && (next->has_state || next->has_parent || next->collider->shape.kind != LUM_SHAPE_CAPSULE))
        return lum_fail(LUM_ERROR_INVALID, "a character must be a capsule, with no parent and no LUM_BODY");
    if (is_dynamic && next->has_parent)
        return lum_fail(LUM_ERROR_INVALID, "a dynamic body cannot have a parent; use a joint");
    if (is_dynamic && next->collider->shape.kind == LUM_SHAPE_MESH)
        return lum_fail(LUM_ERROR_INVALID, "a dynamic body cannot be a mesh; use a hull or a compound");
    return LUM_OK;
}

static wanted read_row(const lum_physics *physics, lum_table *table, uint32_t row)
{
    const lum_transform *transforms = lum_table_values(table, LUM_TRANSFORM);
    const lum_family *families = lum_table_values(table, LUM_FAMILY);
    const lum_body *states = lum_table_values(table, LUM_BODY);
    const bool is_character = table->column_of[LUM_CHARACTER.id];
    const lum_transform *local = transforms ? &transforms[row] : &LUM_TRANSFORM_IDENTITY;
    return (wanted){
        .pose = families ? lum_pose_of(physics->world, local, &families[row]) : *local,
        .state = states ? states[row] : (lum_body){ .kind = is_character ? LUM_BODY_KINEMATIC : LUM_BODY_STATIC },
        .collider = (const lum_collider *)lum_table_values(table, LUM_COLLIDER) + row,
        .has_state = states,
        .is_character = is_character,
        .has_parent = families && families[row].parent.id,
    };
}

static void remember(lum_proxy *proxy, const wanted *next)
{
    proxy->pose = next->pose;
    proxy->state = next->state;
    proxy->collider = *next->collider;
    proxy->has_state = next->has_state;
}

static lum_status remake(lum_physics *physics, lum_proxy *proxy, const wanted *next, lum_shared_shape *shape)
{
    const bool had_body = proxy->body;
    const lum_status status = remove_body(physics, proxy);
    remember(proxy, next);
    proxy->shape = shape;
    if (status != LUM_OK || !shape)
        return status;
    proxy->flaw = 0;
    if (add_body(physics, proxy) != LUM_OK)
        return lum_error_status();
    if (had_body)
        lum_proxy_wake(physics, proxy);
    return LUM_OK;
}

static lum_status move(lum_physics *physics, lum_proxy *proxy, const wanted *next)
{
    const bool is_placed = !lum_poses_agree(&proxy->pose, &next->pose);
    const bool is_put_to_sleep = next->state.is_asleep && !proxy->state.is_asleep;
    if (is_placed && stir(physics, proxy) != LUM_OK)
        return lum_error_status();
    remember(proxy, next);
    const lum_sim_motion motion = motion_of(proxy);
    if (physics->shapes.driver->set_motion(physics->sim, proxy->body, &motion) != LUM_OK)
        return lum_error_status();
    follow_motion(physics, proxy);
    if (!is_put_to_sleep)
        lum_proxy_wake(physics, proxy);
    return is_placed ? stir(physics, proxy) : LUM_OK;
}

static lum_proxy *add_proxy(lum_physics *physics, lum_entity entity)
{
    lum_proxy *proxy = lum_allocate(1, sizeof *proxy, "a body");
    if (!proxy || !lum_id_map_add(&physics->proxies, entity.id, proxy, "a body")) {
        free(proxy);
        return NULL;
    }
    proxy->entity = entity;
    lum_list_append(&physics->proxy_list, &proxy->link);
    return proxy;
}

static bool are_sources_new(const lum_physics *physics)
{
    return physics->tick_version != lum_assets_tick_version(physics->shapes.assets) ||
           lum_world_buffers_changed(physics->world, LUM_SHAPES.id, physics->clock);
}

static bool colliders_agree(const lum_collider *a, const lum_collider *b)
{
    const size_t size = offsetof(lum_collider, zeros) - offsetof(lum_collider, friction);
    return LUM_SAME_UP_TO(reserved, a->shape, b->shape) &&
           memcmp((const char *)a + offsetof(lum_collider, friction),
                  (const char *)b + offsetof(lum_collider, friction), size) == 0;
}

static lum_status update_row(lum_physics *physics, lum_table *table, uint32_t row)
{
    const lum_entity entity = lum_table_entities(table)[row];
    lum_proxy *proxy = lum_proxy_of(physics, entity);
    if (!proxy && !(proxy = add_proxy(physics, entity)))
        return lum_error_status();
    const wanted next = read_row(physics, table, row);
    const bool is_built_alike = proxy->body && colliders_agree(&proxy->collider, next.collider) &&
                                LUM_SAME(proxy->pose.scale, next.pose.scale) && proxy->has_state == next.has_state &&
                                LUM_SAME_UP_TO(velocity, proxy->state, next.state);
    const bool is_still =
        is_built_alike && lum_poses_agree(&proxy->pose, &next.pose) && lum_bodies_agree(&proxy->state, &next.state);
    const bool has_sources = next.collider->shape.kind >= LUM_SHAPE_HULL && physics->sources_are_new;
    if (is_still && !has_sources && !next.has_parent && !next.is_character)
        return LUM_OK;

    lum_shared_shape *shape = proxy->shape;
    const bool takes_shape = !is_built_alike || has_sources;
    lum_status status = check(&next);
    if (status == LUM_OK && takes_shape)
        status = lum_shapes_take(&physics->shapes, &next.collider->shape, next.pose.scale, &shape);
    if (status == LUM_ERROR_INVALID) {
        lum_physics_refuse(physics, entity, &proxy->flaw);
        return remake(physics, proxy, &next, NULL);
    }
    if (status != LUM_OK)
        return status;
    if (!is_built_alike || shape != proxy->shape)
        return remake(physics, proxy, &next, shape);
    if (takes_shape)
        lum_shapes_give_back(&physics->shapes, shape);
    return is_still ? LUM_OK : move(physics, proxy, &next);
}

lum_status lum_physics_scan_table(lum_physics *physics, const lum_component *watched, bool all, lum_row_visitor *visit,
                                  size_t *count)
{
    const lum_world *world = physics->world;
    *count = 0;
    for (size_t i = 0; i < lum_world_table_count(world); i++) {
        lum_table *table = lum_world_table_in_order(world, i);
        for (uint32_t first = 0; table->column_of[watched->id] && first < table->count; first += LUM_CHUNK_ROWS) {
            const uint32_t rows = LUM_MIN(table->count - first, LUM_CHUNK_ROWS);
            bool is_due = all;
            for (const lum_component *next = watched; !is_due && next->id; next++)
                is_due = table->column_of[next->id] &&
                         lum_table_changed(table, lum_table_column(table, next->id), first, rows, physics->clock);
            for (uint32_t row = first; is_due && row < first + rows; row++)
                if (visit(physics, table, row) != LUM_OK)
                    return lum_error_status();
            *count += rows;
        }
    }
    return LUM_OK;
}

static void forget(lum_physics *physics, lum_proxy *proxy)
{
    lum_shapes_give_back(&physics->shapes, proxy->shape);
    if (proxy->is_mover)
        lum_list_remove(&physics->movers, &proxy->mover_link);
    lum_list_remove(&physics->proxy_list, &proxy->link);
    lum_id_map_remove(&physics->proxies, proxy->entity.id);
    free(proxy);
}

static lum_status bury_the_dead(lum_physics *physics)
{
    LUM_LIST_FOR_EACH(link, &physics->proxy_list) {
        lum_proxy *proxy = LUM_CONTAINER_OF(link, lum_proxy, link);
        if (lum_world_value(physics->world, proxy->entity, LUM_COLLIDER.id))
            continue;
        if (remove_body(physics, proxy) != LUM_OK)
            return lum_error_status();
        forget(physics, proxy);
    }
    return LUM_OK;
}

/* Bad settings leave the last good ones in force. */
static void update_settings(lum_physics *physics)
{
    const lum_physics_settings *settings = lum_physics_settings_of(physics->world);
    if (LUM_SAME_UP_TO(reserved, *settings, physics->settings))
        return;
    if (!lum_check_settings(settings)) {
        lum_physics_refuse(physics, (lum_entity){ 0 }, &(uint64_t){ 0 });
        *(lum_physics_settings *)settings = physics->settings;
        return;
    }
    physics->settings = *settings;
    LUM_LIST_FOR_EACH(link, &physics->proxy_list)
        lum_proxy_wake(physics, LUM_CONTAINER_OF(link, lum_proxy, link));
}

/* There is a proxy for each collider, so one too many shows a death. */
static lum_status update(lum_physics *physics)
{
    const lum_component watched[] = { LUM_COLLIDER, LUM_BODY, LUM_TRANSFORM, LUM_GLOBAL_TRANSFORM, LUM_FAMILY, { 0 } };
    size_t count;
    physics->removals = 0;
    physics->sources_are_new = are_sources_new(physics);
    update_settings(physics);
    if (lum_physics_scan_table(physics, watched, physics->is_building || physics->sources_are_new, update_row,
                               &count) != LUM_OK ||
        (physics->proxies.count > count && bury_the_dead(physics) != LUM_OK) || lum_joints_update(physics) != LUM_OK)
        return lum_error_status();
    physics->clock = lum_world_advance_clock(physics->world);
    physics->tick_version = lum_assets_tick_version(physics->shapes.assets);
    return LUM_OK;
}

void lum_physics_clear(lum_physics *physics)
{
    if (physics->sim)
        physics->shapes.driver->destroy(physics->sim);
    physics->sim = NULL;
    lum_joints_clear(physics);
    LUM_LIST_FOR_EACH(link, &physics->proxy_list)
        forget(physics, LUM_CONTAINER_OF(link, lum_proxy, link));
}

lum_status lum_physics_rebuild(lum_physics *physics)
{
    LUM_ZONE("rebuild physics");
    lum_physics_clear(physics);
    physics->is_building = physics->is_rebuilt = true;
    const lum_status status = update(physics);
    physics->is_building = false;
    lum_shapes_sweep(&physics->shapes);
    return status == LUM_OK ? lum_contacts_load(&physics->contacts, physics->world) : status;
}

lum_status lum_physics_sync(lum_physics *physics)
{
    if (update(physics) != LUM_OK)
        return lum_error_status();
    if (physics->removals > MOST_REMOVALS)
        return lum_physics_rebuild(physics);
    lum_shapes_sweep(&physics->shapes);
    return LUM_OK;
}

/* That of the centre of mass, and about it. What is too fast to be a movement counts as a jump. */
static void find_velocity(lum_proxy *proxy, lum_sim_pose now, float seconds)
{
    const lum_sim_pose before = proxy->anchor;
    const lum_vec3 way =
        lum_vec3_subtract(lum_vec3_add(now.position, lum_quat_rotate(now.rotation, proxy->shape->center)),
                          lum_vec3_add(before.position, lum_quat_rotate(before.rotation, proxy->shape->center)));
    const lum_quat turn = LUM_SAME(now.rotation, before.rotation)
                              ? LUM_QUAT_IDENTITY
                              : lum_quat_multiply(now.rotation, lum_quat_inverse(before.rotation));
    const lum_vec3 axis = { turn.x, turn.y, turn.z };
    const float angle = copysignf(2 * atan2f(lum_vec3_length(axis), fabsf(turn.w)), turn.w);
    proxy->state.velocity = lum_vec3_scale(way, 1 / seconds);
    proxy->state.spin = lum_vec3_scale(lum_vec3_normalize(axis), angle / seconds);
    if (proxy->state.has_jumped || !lum_vec3_is_within(proxy->state.velocity, LUM_MAX_SPEED) ||
        !lum_vec3_is_within(proxy->state.spin, LUM_MAX_SPEED))
        proxy->state.velocity = proxy->state.spin = (lum_vec3){ 0, 0, 0 };
}

static lum_status settle_mover(lum_physics *physics, lum_proxy *proxy)
{
    lum_body *state = proxy->body ? edit_state(physics, proxy) : NULL;
    const bool is_kinematic = state && state->kind == LUM_BODY_KINEMATIC;
    if (is_kinematic)
        find_velocity(proxy, lum_proxy_pose(proxy), (float)physics->world->schedule.step);
    proxy->state.has_jumped = false;
    if (state)
        *state = proxy->state;
    if (!is_kinematic || lum_vec3_length(state->velocity) + lum_vec3_length(state->spin) == 0) {
        proxy->is_mover = false;
        lum_list_remove(&physics->movers, &proxy->mover_link);
    }
    if (!is_kinematic)
        return LUM_OK;
    const lum_sim_motion motion = motion_of(proxy);
    proxy->anchor = motion.pose;
    return physics->shapes.driver->set_motion(physics->sim, proxy->body, &motion);
}

lum_status lum_physics_sync_after_tick(lum_physics *physics)
{
    if (lum_physics_sync(physics) != LUM_OK)
        return lum_error_status();
    LUM_LIST_FOR_EACH(link, &physics->movers)
        if (settle_mover(physics, LUM_CONTAINER_OF(link, lum_proxy, mover_link)) != LUM_OK)
            return lum_error_status();
    return LUM_OK;
}
