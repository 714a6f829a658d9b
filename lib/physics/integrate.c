/* Integrates a body by semi-implicit Euler: forces change its velocity, the solver corrects that, and then it moves. */
#include "physics/step.h"
#include "physics/validate.h"

#include <float.h>

/* Below both of these a body is at rest. */
static const float resting_speed = 0.1f, resting_spin = 0.2f;

/* In radians a substep; see share_spin. */
static const float widest_free_turn = 0.2f;

enum {
    TURN_LOCKS = LUM_BODY_LOCK_TURN_X | LUM_BODY_LOCK_TURN_Y | LUM_BODY_LOCK_TURN_Z
};

/* 1 along each axis that is free, for the three flags from `first_lock` on. */
static lum_vec3a freedom(uint32_t flags, uint32_t first_lock)
{
    return (lum_vec3a){ !(flags & first_lock), !(flags & first_lock << 1), !(flags & first_lock << 2) };
}

void lum_body_load(lum_step_body *body)
{
    const lum_proxy *proxy = body->update.proxy;
    const lum_body *state = &proxy->state;
    const bool was_awake = proxy->set == LUM_SET_AWAKE;
    body->solver.velocity.linear = lum_vec3a_from(state->velocity) * freedom(state->flags, LUM_BODY_LOCK_X);
    body->solver.velocity.angular = lum_vec3a_from(state->spin) * freedom(state->flags, LUM_BODY_LOCK_TURN_X);
    body->placement = proxy->placement;
    body->pose = lum_proxy_pose(proxy);
    body->leaf = was_awake ? proxy->leaf : 0;
    body->rest_time = was_awake ? state->rest_time : 0;
    body->added_inertia = 0;
    body->broken.length = 0;
    body->is_new = true;
    body->is_continuous = state->flags & LUM_BODY_CONTINUOUS;
    body->is_asleep = body->is_runaway = false;
}

void lum_body_update_inverses(lum_step_body *body)
{
    const lum_proxy *proxy = body->update.proxy;
    const lum_body *state = &proxy->state;
    const lum_mat34 *frame = &body->placement.frame;
    lum_solver_body *solver = &body->solver;
    lum_mat34 free_axes;
    for (int i = 0; i < 3; i++)
        free_axes.axes[i] = frame->axes[i] * freedom(state->flags, LUM_BODY_LOCK_TURN_X);
    const lum_vec3a inverse =
        1 / (lum_proxy_geometry(proxy)->inertia * body->mass + body->added_inertia + (lum_vec3a){ 0, 0, 0, 1 });
    for (int i = 0; i < 3; i++)
        solver->inverse_inertia.axes[i] = lum_mat34_vector(
            &free_axes, (lum_vec3a){ free_axes.axes[0][i], free_axes.axes[1][i], free_axes.axes[2][i] } * inverse);
    solver->inverse_inertia.origin = frame->origin;
    solver->inverse_mass = freedom(state->flags, LUM_BODY_LOCK_X) / body->mass;
    solver->correction = (lum_velocity){ 0 };
    body->added_inertia = 0;
}

/* Inertia that is added to a body that spins is energy from nowhere, and in a whipping chain that feeds on itself. So
 * what is added spins no faster than `widest_free_turn` allows, and slows a body that does. */
static void share_spin(lum_solver_body *solver, float added_inertia, float seconds)
{
    const lum_vec3a spin = solver->velocity.angular;
    const float turn = lum_length(spin) * seconds;
    if (turn > widest_free_turn)
        solver->velocity.angular -=
            lum_mat34_vector(&solver->inverse_inertia, spin) * (added_inertia * (1 - widest_free_turn / turn));
}

void lum_body_prepare(lum_step_body *body, float seconds)
{
    const lum_body *state = &body->update.proxy->state;
    lum_solver_body *solver = &body->solver;
    const float added_inertia = body->added_inertia;
    lum_body_update_inverses(body);
    if (added_inertia > 0)
        share_spin(solver, added_inertia, seconds);
    body->last_center = body->placement.frame.origin;
    body->last_rotation = body->pose.rotation;
    if (body->is_new) {
        solver->velocity.linear += lum_vec3a_from(state->impulse) * solver->inverse_mass;
        solver->velocity.angular += lum_mat34_vector(&solver->inverse_inertia, lum_vec3a_from(state->angular_impulse));
    }
    body->is_new = false;
}

/* One Newton step of the implicit midpoint rule, in the body's axes, scaled to the energy that it had. The explicit
 * form would gain energy without bound, and implicit Euler would lose half of it in seconds. A spin about a principal
 * axis has no torque. */
static lum_vec3a add_gyroscopic_torque(const lum_mat34 *frame, lum_vec3a inertia, lum_vec3a world_spin, float seconds)
{
    if (inertia[0] == inertia[1] && inertia[1] == inertia[2])
        return world_spin;
    inertia /= lum_sum(inertia);
    const lum_vec3a spin = lum_mat34_unrotate(frame, world_spin), momentum = inertia * spin;
    const lum_vec3a impulse = lum_cross(spin, momentum) * seconds;
    if (lum_dot(impulse, impulse) <= FLT_EPSILON * FLT_EPSILON * lum_dot(momentum, momentum))
        return world_spin;
    lum_mat34 jacobian = { 0 };
    for (int i = 0; i < 3; i++) {
        lum_vec3a axis = { 0 };
        axis[i] = 1;
        jacobian.axes[i] = axis * inertia + lum_cross(spin * inertia[i] - momentum, axis) * (seconds / 2);
    }
    const lum_mat34 inverse = lum_mat34_inverse(&jacobian);
    const lum_vec3a next = spin - lum_mat34_vector(&inverse, impulse);
    const float ratio = lum_dot(spin, momentum) / lum_dot(next, inertia * next);
    return ratio > 0 && ratio < INFINITY ? world_spin + lum_mat34_vector(frame, next * sqrtf(ratio) - spin)
                                         : world_spin;
}

void lum_body_integrate_velocity(lum_step_body *body, const lum_step_plan *plan)
{
    const lum_proxy *proxy = body->update.proxy;
    const lum_body *state = &proxy->state;
    lum_velocity *velocity = &body->solver.velocity;
    if (state->damping > 0)
        velocity->linear *= lum_exp(-state->damping * plan->seconds);
    if (state->angular_damping > 0)
        velocity->angular *= lum_exp(-state->angular_damping * plan->seconds);
    if (!(state->flags & TURN_LOCKS))
        velocity->angular = add_gyroscopic_torque(&body->placement.frame, lum_proxy_geometry(proxy)->inertia,
                                                  velocity->angular, plan->seconds);
    velocity->linear +=
        (lum_body_gravity(body, plan) + lum_vec3a_from(state->force) * body->solver.inverse_mass) * plan->seconds;
    velocity->angular += lum_mat34_vector(&body->solver.inverse_inertia, lum_vec3a_from(state->torque)) * plan->seconds;
}

lum_vec3a lum_body_gravity(const lum_step_body *body, const lum_step_plan *plan)
{
    const lum_body *state = &body->update.proxy->state;
    const float scale = state->flags & LUM_BODY_NO_GRAVITY ? 0 : state->gravity_scale;
    return lum_vec3a_from(plan->gravity) * scale * freedom(state->flags, LUM_BODY_LOCK_X);
}

static bool is_within(lum_vec3a v, float most)
{
    return (lum_ints_bits(lum_floats_abs(v) <= most) & 7) == 7;
}

/* Normalizing again may change the last bit, and a proxy that is made from this pose will do so. */
void lum_body_place(lum_step_body *body, lum_pose pose)
{
    body->pose = pose;
    pose.rotation = lum_quat_normalize(pose.rotation);
    body->placement = lum_placement_of(lum_proxy_geometry(body->update.proxy), pose);
}

/* The entity's origin is moved by differences, so that a body at rest stays exactly where it is. */
static LUM_INLINE void move(lum_step_body *body, lum_vec3a way, lum_vec3a angle)
{
    const lum_geometry *geometry = lum_proxy_geometry(body->update.proxy);
    lum_velocity *velocity = &body->solver.velocity;
    const lum_quat rotation = lum_rotation_advance(body->pose.rotation, angle);
    const lum_vec3 center = lum_vec3_from(geometry->center);
    const lum_vec3a swing = lum_vec3a_from(
        lum_vec3_subtract(lum_quat_rotate(rotation, center), lum_quat_rotate(body->pose.rotation, center)));
    const lum_vec3a position = lum_vec3a_from(body->pose.position) + (way - swing);
    if (is_within(position, LUM_PHYSICS_EXTENT) && is_within(velocity->linear, LUM_MAX_SPEED) &&
        is_within(velocity->angular, LUM_MAX_SPEED) && isfinite(rotation.x + rotation.y + rotation.z + rotation.w)) {
        lum_body_place(body, (lum_pose){ lum_vec3_from(position), rotation });
    } else {
        lum_body_place(body, body->pose);
        *velocity = (lum_velocity){ 0 };
        body->is_runaway = true;
    }
}

void lum_body_correct_position(lum_step_body *body, float seconds)
{
    move(body, body->solver.correction.linear * seconds, body->solver.correction.angular * seconds);
}

void lum_body_integrate_position(lum_step_body *body, float seconds)
{
    const lum_proxy *proxy = body->update.proxy;
    const lum_velocity *velocity = &body->solver.velocity, *correction = &body->solver.correction;
    move(body, (velocity->linear + correction->linear) * seconds, (velocity->angular + correction->angular) * seconds);
    const bool rests = !(proxy->state.flags & LUM_BODY_NEVER_SLEEPS) && !proxy->is_trigger &&
                       lum_dot(velocity->linear, velocity->linear) < resting_speed * resting_speed &&
                       lum_dot(velocity->angular, velocity->angular) < resting_spin * resting_spin;
    body->rest_time = rests ? body->rest_time + seconds : 0;
}

void lum_constraint_attach(lum_constraint *constraint, lum_solver_body **end, const lum_step *step,
                           const lum_proxy *proxy)
{
    if (lum_proxy_is_dynamic(proxy)) {
        *end = &lum_step_body_at(step, proxy->step_index)->solver;
        return;
    }
    *end = &constraint->fixed;
    constraint->fixed = (lum_solver_body){ 0 };
    if (proxy)
        constraint->fixed.inverse_inertia.origin = proxy->placement.frame.origin;
    if (proxy && proxy->set != LUM_SET_STATIC && proxy->state.kind == LUM_BODY_KINEMATIC)
        constraint->fixed.velocity =
            (lum_velocity){ lum_vec3a_from(proxy->state.velocity), lum_vec3a_from(proxy->state.spin) };
}
