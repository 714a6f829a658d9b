/* Works out the velocities of kinematic bodies from how the game has moved them. */
#include "physics/physics_state.h"
#include "physics/validate.h"

/* That of the centre of mass, and about it. What is too fast to be a movement counts as a jump. */
static void find_velocity(const lum_proxy *proxy, float seconds, lum_body *state)
{
    const lum_pose before = proxy->anchor.pose, now = lum_proxy_pose(proxy);
    const lum_vec3 center = lum_vec3_from(lum_proxy_geometry(proxy)->center);
    const lum_vec3 way = lum_vec3_subtract(lum_vec3_add(now.position, lum_quat_rotate(now.rotation, center)),
                                           lum_vec3_add(before.position, lum_quat_rotate(before.rotation, center)));
    const lum_quat turn = LUM_SAME(now.rotation, before.rotation)
                              ? LUM_QUAT_IDENTITY
                              : lum_quat_multiply(now.rotation, lum_quat_inverse(before.rotation));
    const lum_vec3 axis = { turn.x, turn.y, turn.z };
    const float angle = copysignf(2 * lum_atan2(lum_vec3_length(axis), fabsf(turn.w)), turn.w);
    state->velocity = lum_vec3_scale(way, 1 / seconds);
    state->spin = lum_vec3_scale(lum_vec3_normalize(axis), angle / seconds);
    if (state->has_jumped || !lum_vec3_is_within(state->velocity, LUM_MAX_SPEED) ||
        !lum_vec3_is_within(state->spin, LUM_MAX_SPEED))
        state->velocity = state->spin = (lum_vec3){ 0, 0, 0 };
}

static bool is_zero(lum_vec3 v)
{
    return LUM_SAME(v, ((lum_vec3){ 0, 0, 0 }));
}

void lum_kinematic_anchor(lum_proxy *proxy, bool is_restored)
{
    proxy->anchor = (lum_anchor){ .pose = lum_proxy_pose(proxy) };
    if (is_restored) {
        proxy->anchor.velocity = proxy->state.velocity;
        proxy->anchor.spin = proxy->state.spin;
    }
}

/* One that has not moved since the tick ended keeps that tick's velocities, whatever the game has written over them.
 * Only what differs is written, since the list may hold more after a rewind than it did before. */
static void update(lum_physics *physics, lum_proxy *proxy, float seconds, bool ends_tick)
{
    lum_body next = proxy->state;
    const lum_pose pose = lum_proxy_pose(proxy);
    if (next.kind == LUM_BODY_KINEMATIC) {
        next.velocity = proxy->anchor.velocity;
        next.spin = proxy->anchor.spin;
        if (ends_tick || next.has_jumped || !LUM_SAME(pose, proxy->anchor.pose))
            find_velocity(proxy, seconds, &next);
    }
    next.has_jumped &= !ends_tick;
    proxy->anchor = (lum_anchor){ pose, next.velocity, next.spin };
    if (LUM_SAME_UP_TO(unused, next, proxy->state))
        return;
    lum_body *state = lum_world_edit_value(physics->world, proxy->entity, LUM_BODY.id);
    state->velocity = next.velocity;
    state->spin = next.spin;
    state->has_jumped = next.has_jumped;
    proxy->state = next;
}

void lum_kinematic_update(lum_physics *physics, float seconds, bool ends_tick)
{
    LUM_FOR_EACH_PROXY(proxy, &physics->proxies, LUM_LIST_MOVING) {
        const lum_body *state = &proxy->state;
        const bool takes_part = proxy->shape && proxy->has_state;
        if (takes_part)
            update(physics, proxy, seconds, ends_tick);
        const bool is_still = state->kind != LUM_BODY_KINEMATIC || (is_zero(state->velocity) && is_zero(state->spin));
        if (!takes_part || (is_still && !state->has_jumped))
            lum_proxy_delist(&physics->proxies, proxy, LUM_LIST_MOVING);
    }
}
