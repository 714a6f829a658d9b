/* Turns a joint into the solver's rows.
 *
 * Each end has a frame at its anchor, whose X is the joint's axis; at the rest pose the two are the same. The first end
 * is the joint's `body`. A joint has the same rows in every step, so that each can start from its last impulse. */
#include "physics/joint_basis.h"
#include "physics/step.h"

/* The fraction of an error that each substep corrects. */
static const float correction_rate = 0.5f;

/* A cone that is narrower than this is a lock, since a swing of nothing has no direction. */
static const float narrowest_cone = 0.005f;

/* How much of a joint's drift is anticipated; see drift_target. The rest loses a little energy, so that none is gained.
 */
static const float anticipation = 0.98f;

/* Friction's torque, as a fraction of the load times the shorter arm. Without any, a bridge or a ragdoll's head would
 * rock for ever. A wheel has no arm, and so none. */
static const float pin_friction = 0.003f, shoulder_friction = 0.05f;

/* In metres. Anchors that are farther apart show. */
static const float widest_gap = 0.005f;

/* In metres or radians a second. A motor that is slower than this, and than half of its speed, has stalled. */
static const float stalling_speed = 1e-3f;

enum {
    BODY_LOCKS = LUM_BODY_LOCK_X | LUM_BODY_LOCK_Y | LUM_BODY_LOCK_Z | LUM_BODY_LOCK_TURN_X | LUM_BODY_LOCK_TURN_Y |
                 LUM_BODY_LOCK_TURN_Z
};

/* How an error changes while the bodies keep their velocities. */
typedef struct drift {
    lum_vec3a speed, acceleration;
} drift;

typedef struct builder {
    lum_constraint *constraint;
    const lum_joint *joint;
    float seconds;
    lum_mat34 a, b;    /* each origin is the anchor's offset from its centre of mass */
    lum_vec3a apart;   /* from the second anchor to the first */
    lum_quat relative; /* the first frame, within the second */
} builder;

/* The shortest rotation that takes +X along the axis. */
static lum_quat rotation_onto(lum_vec3 axis)
{
    const float length = lum_vec3_length(axis);
    if (length == 0)
        return lum_quat_normalize((lum_quat){ 0, -1, 0, 1 });
    const bool is_reversed = length + axis.x < 1e-6f * length;
    return is_reversed ? (lum_quat){ 0, 1, 0, 0 }
                       : lum_quat_normalize((lum_quat){ 0, -axis.z, axis.y, length + axis.x });
}

static lum_quat rotation_of(const lum_step *step, const lum_proxy *proxy)
{
    const lum_step_body *body = lum_step_body_of(step, proxy);
    return body ? body->pose.rotation : proxy ? lum_quat_normalize(proxy->pose.rotation) : LUM_QUAT_IDENTITY;
}

static lum_vec3a arm_of(const lum_step *step, const lum_proxy *proxy, lum_vec3 anchor)
{
    if (!proxy)
        return lum_vec3a_from(anchor);
    return lum_mat34_vector(&lum_step_placement_of(step, proxy)->frame,
                            lum_vec3a_from(anchor) - lum_proxy_geometry(proxy)->center);
}

static builder begin(lum_constraint *constraint, const lum_step *step, const lum_joint_proxy *proxy)
{
    const lum_joint *joint = &proxy->value;
    const lum_proxy *body = proxy->ends[0].proxy, *other = proxy->ends[1].proxy;
    const lum_quat onto = rotation_onto(joint->axis), a = lum_quat_multiply(rotation_of(step, body), onto);
    const lum_quat b =
        lum_quat_multiply(rotation_of(step, other), lum_quat_multiply(lum_quat_normalize(joint->rest), onto));
    builder self = { constraint,
                     joint,
                     step->plan.seconds,
                     lum_mat34_make(arm_of(step, body, joint->anchor), a),
                     lum_mat34_make(arm_of(step, other, joint->other_anchor), b),
                     .relative = lum_quat_multiply(lum_quat_inverse(b), a) };
    self.apart =
        (lum_solver_center(constraint->a) - (lum_solver_center(constraint->b) + self.b.origin)) + self.a.origin;
    if (self.relative.w < 0)
        self.relative = (lum_quat){ -self.relative.x, -self.relative.y, -self.relative.z, -self.relative.w };
    return self;
}

static drift anchor_drift(const builder *self)
{
    const lum_velocity *a = &self->constraint->a->velocity, *b = &self->constraint->b->velocity;
    const lum_vec3a around_a = lum_cross(a->angular, self->a.origin), around_b = lum_cross(b->angular, self->b.origin);
    return (drift){ (a->linear + around_a) - (b->linear + around_b),
                    lum_cross(a->angular, around_a) - lum_cross(b->angular, around_b) };
}

static drift rotation_drift(const builder *self)
{
    const lum_vec3a a = self->constraint->a->velocity.angular, b = self->constraint->b->velocity.angular;
    return (drift){ a - b, lum_cross(a, b) };
}

/* The speed at which an error ends the substep as it began. A body that swings must move along the chord of its arc:
 * on the tangent, each substep would take away the speed that has come to point outward, and its energy with it. The
 * target at most reverses the speed that there is, so a jolt cannot feed on itself. */
static lum_vec3a drift_target(const builder *self, drift error)
{
    const lum_vec3a gain = error.acceleration * (self->seconds / 2);
    const float along = lum_dot(error.speed, gain), square = lum_dot(gain, gain);
    return along > 0 ? gain * (-anticipation * lum_min(along / square, 1)) : (lum_vec3a){ 0 };
}

static lum_row *add_row(const builder *self, lum_row row)
{
    lum_row *added = &self->constraint->rows[self->constraint->row_count++];
    *added = row;
    return added;
}

static void add_lock(const builder *self, lum_row row, float error, float target)
{
    row.target = target;
    row.correction_target = -correction_rate * error / self->seconds;
    add_row(self, row);
}

/* Keeps `room`, which grows with the row's speed, from falling below zero. */
static void add_limit(const builder *self, lum_row row, float room)
{
    row.min = 0;
    row.target -= lum_max(room, 0) / self->seconds;
    row.correction_target = -(room > 0 ? room : correction_rate * room) / self->seconds;
    add_row(self, row);
}

static lum_row reversed(const lum_row *row)
{
    return (lum_row){ -row->linear, -row->angular_a, -row->angular_b,  -row->response_a, -row->response_b,
                      row->mass,    -row->target,    .min = -row->max, .max = -row->min };
}

static void add_range(const builder *self, lum_row row, float value)
{
    if (!(self->joint->flags & LUM_JOINT_LIMITED))
        return;
    add_limit(self, row, value - self->joint->min);
    add_limit(self, reversed(&row), self->joint->max - value);
}

static void add_motor(const builder *self, lum_row row)
{
    if (self->joint->motor_strength == 0)
        return;
    row.target = self->joint->motor_speed;
    row.max = self->joint->motor_strength * self->seconds;
    row.min = -row.max;
    add_row(self, row);
}

/* The second body is held where the first anchor is, so that the two turn as one. */
static lum_row row_along(const builder *self, lum_vec3a axis)
{
    return lum_row_at_points(self->constraint, axis, self->a.origin, self->b.origin + self->apart);
}

static void lock_anchors(const builder *self)
{
    const lum_vec3a target = drift_target(self, anchor_drift(self));
    for (int i = 0; i < 3; i++) {
        lum_vec3a axis = { 0 };
        axis[i] = 1;
        add_lock(self, lum_row_at_points(self->constraint, axis, self->a.origin, self->b.origin), self->apart[i],
                 target[i]);
    }
}

/* The drift is as the second body sees it, so it has a Coriolis and a centrifugal term. */
static void lock_to_line(const builder *self)
{
    const lum_vec3a spin = self->constraint->b->velocity.angular, carried = lum_cross(spin, self->apart);
    drift error = anchor_drift(self);
    error.acceleration += lum_cross(spin, carried - 2 * error.speed);
    error.acceleration -= self->b.axes[0] * lum_dot(error.acceleration, self->b.axes[0]);
    error.speed -= carried;
    const lum_vec3a target = drift_target(self, error);
    for (const lum_vec3a *axis = self->b.axes + 1; axis < self->b.axes + 3; axis++)
        add_lock(self, row_along(self, *axis), lum_dot(self->apart, *axis), lum_dot(target, *axis));
}

static void lock_rotation(const builder *self)
{
    const float errors[] = { 2 * self->relative.x, 2 * self->relative.y, 2 * self->relative.z };
    for (int i = 0; i < 3; i++)
        add_lock(self, lum_row_about_axis(self->constraint, self->b.axes[i]), errors[i], 0);
}

static void lock_swing(const builder *self)
{
    const lum_vec3a swing = lum_cross(self->b.axes[0], self->a.axes[0]);
    const lum_vec3a target = drift_target(self, rotation_drift(self));
    for (const lum_vec3a *axis = self->b.axes + 1; axis < self->b.axes + 3; axis++)
        add_lock(self, lum_row_about_axis(self->constraint, *axis), lum_dot(swing, *axis), lum_dot(target, *axis));
}

static void limit_swing(const builder *self, float most)
{
    if (most < narrowest_cone) {
        lock_swing(self);
        return;
    }
    const lum_vec3a swing = lum_cross(self->b.axes[0], self->a.axes[0]);
    add_limit(self, lum_row_about_axis(self->constraint, -lum_normalize(swing)),
              most - lum_atan2(lum_length(swing), lum_dot(self->b.axes[0], self->a.axes[0])));
}

/* Within half a turn of the middle of its range, so that it is held by the nearer limit. */
static void limit_twist(const builder *self, lum_vec3a axis)
{
    if (!(self->joint->flags & LUM_JOINT_LIMITED))
        return;
    const float middle = (self->joint->min + self->joint->max) / 2;
    float twist = 2 * lum_atan2(self->relative.x, self->relative.w);
    if (fabsf(twist - middle) > LUM_PI)
        twist -= copysignf(2 * LUM_PI, twist - middle);
    add_range(self, lum_row_about_axis(self->constraint, axis), twist);
}

static void limit_length(const builder *self, lum_row row, float length)
{
    drift error = anchor_drift(self);
    const lum_vec3a across = lum_cross(error.speed, row.linear);
    error.acceleration =
        row.linear * (lum_dot(error.acceleration, row.linear) + lum_dot(across, across) / lum_max(length, 1e-6f));
    row.target = lum_dot(drift_target(self, error), row.linear);
    add_range(self, row, length);
}

/* A spring that is too stiff for the step would blow up, so it is made as stiff as the step can bear. */
static void add_spring(const builder *self)
{
    const lum_constraint *constraint = self->constraint;
    const float length = lum_length(self->apart), seconds = self->seconds;
    const lum_vec3a line = length > 1e-6f ? self->apart / length : (lum_vec3a){ 1, 0, 0 };
    const lum_row row = lum_row_at_points(constraint, line, self->a.origin, self->b.origin);
    const float stiffness = lum_min(self->joint->stiffness, row.mass / (2 * seconds * seconds));
    const float damping = lum_min(self->joint->damping, row.mass / (2 * seconds));
    const float speed = lum_row_speed(&row, &constraint->a->velocity, &constraint->b->velocity);
    lum_row *spring = add_row(self, row);
    spring->min = spring->max = (stiffness * (self->joint->length - length) - damping * speed) * seconds;
    limit_length(self, row, length);
}

static void add_rows(const builder *self)
{
    const lum_vec3a axis = self->b.axes[0], swung = self->a.axes[0];
    switch (self->joint->kind) {
    case LUM_JOINT_FIXED:
        lock_rotation(self);
        lock_anchors(self);
        break;
    case LUM_JOINT_HINGE:
        lock_swing(self);
        lock_anchors(self);
        add_motor(self, lum_row_about_axis(self->constraint, axis));
        limit_twist(self, axis);
        break;
    case LUM_JOINT_BALL:
        lock_anchors(self);
        if (self->joint->flags & LUM_JOINT_LIMITED)
            limit_swing(self, self->joint->max);
        break;
    case LUM_JOINT_CONE_TWIST:
        lock_anchors(self);
        limit_swing(self, self->joint->swing);
        limit_twist(self, (axis + swung) / lum_max(1 + lum_dot(axis, swung), 0.1f));
        break;
    case LUM_JOINT_SLIDER:
        lock_rotation(self);
        lock_to_line(self);
        add_motor(self, row_along(self, axis));
        add_range(self, row_along(self, axis), lum_dot(self->apart, axis));
        break;
    case LUM_JOINT_SPRING:
        add_spring(self);
        break;
    }
}

/* From the centre of mass of the body at one end to its anchor. */
static float arm_length(const lum_joint_proxy *joint, int end)
{
    const lum_vec3a anchor = lum_vec3a_from(end ? joint->value.other_anchor : joint->value.anchor);
    return lum_length(anchor - lum_proxy_geometry(joint->ends[end].proxy)->center);
}

/* Whether it joins two dynamic bodies, of which one has another joint. */
static bool is_articulated(const lum_joint_proxy *joint)
{
    const lum_proxy *body = joint->ends[0].proxy, *other = joint->ends[1].proxy;
    return lum_proxy_is_dynamic(body) && lum_proxy_is_dynamic(other) &&
           (body->joints.first->next || other->joints.first->next);
}

static float friction_of(const lum_joint *joint)
{
    if (joint->kind == LUM_JOINT_CONE_TWIST)
        return shoulder_friction;
    return joint->kind == LUM_JOINT_BALL || (joint->kind == LUM_JOINT_HINGE && joint->motor_strength == 0)
               ? pin_friction
               : 0;
}

/* By the last substep's load. Its axis is that of the present swing, so it is the one row that starts from no impulse.
 */
static void add_friction(const builder *self)
{
    const lum_constraint *joint = self->constraint;
    const lum_pair_entry *entry = joint->entry;
    const lum_vec3a axis =
        self->joint->kind == LUM_JOINT_HINGE ? self->b.axes[0] : lum_normalize(rotation_drift(self).speed);
    lum_row row = lum_row_about_axis(joint, axis);
    row.max = friction_of(self->joint) * lum_min(arm_length(entry->joint, 0), arm_length(entry->joint, 1)) *
              lum_length(lum_vec3a_from(entry->pair.normal));
    row.min = -row.max;
    add_row(self, row);
}

static bool has_locks(const lum_proxy *proxy)
{
    return lum_proxy_is_dynamic(proxy) && proxy->state.flags & BODY_LOCKS;
}

void lum_joint_prepare(lum_constraint *joint, const lum_step *step, lum_pair_entry *entry)
{
    lum_constraint_attach(joint, &joint->a, step, entry->joint->ends[0].proxy);
    lum_constraint_attach(joint, &joint->b, step, entry->joint->ends[1].proxy);
    joint->entry = entry;
    joint->row_count = 0;
    joint->friction = 0;
    joint->is_block = false;
    const builder self = begin(joint, step, entry->joint);
    add_rows(&self);
    const uint32_t warm_count = joint->row_count;
    if (is_articulated(entry->joint) && friction_of(self.joint) > 0)
        add_friction(&self);
    if (has_locks(entry->joint->ends[0].proxy) || has_locks(entry->joint->ends[1].proxy))
        lum_joint_drop_redundant_rows(joint);
    lum_joint_orthogonalize(joint);
    for (uint32_t i = 0; i < joint->row_count; i++) {
        lum_row *row = &joint->rows[i];
        row->impulse =
            lum_min(lum_max(row->mass > 0 && i < warm_count ? entry->pair.impulses[i] : 0, row->min), row->max);
    }
}

static lum_vec3a linear_impulse(const lum_constraint *joint)
{
    lum_vec3a sum = { 0 };
    for (uint32_t i = 0; i < joint->row_count; i++)
        sum += joint->rows[i].linear * joint->rows[i].impulse;
    return sum;
}

void lum_joint_store(const lum_constraint *joint)
{
    lum_pair *pair = &joint->entry->pair;
    memset(pair->impulses, 0, sizeof pair->impulses);
    for (uint32_t i = 0; i < joint->row_count; i++)
        pair->impulses[i] = joint->rows[i].impulse;
    pair->normal = lum_vec3_from(linear_impulse(joint));
}

void lum_joint_add_inertia(const lum_step *step, const lum_pair_entry *entry)
{
    const lum_joint_proxy *joint = entry->joint;
    const float impulse = lum_length(lum_vec3a_from(entry->pair.normal));
    for (int i = 0; i < 2; i++) {
        const lum_proxy *proxy = joint->ends[i].proxy;
        if (lum_proxy_is_dynamic(proxy))
            lum_step_body_at(step, proxy->step_index)->added_inertia +=
                impulse * step->plan.seconds * arm_length(joint, i);
    }
}

static lum_vec3a anchor_of(const lum_step *step, const lum_proxy *proxy, lum_vec3 anchor)
{
    return arm_of(step, proxy, anchor) + (proxy ? lum_step_placement_of(step, proxy)->frame.origin : (lum_vec3a){ 0 });
}

bool lum_joint_is_open(const lum_constraint *joint, const lum_step *step)
{
    const lum_joint_proxy *proxy = joint->entry->joint;
    if (!joint->row_count || proxy->value.kind == LUM_JOINT_SLIDER || proxy->value.kind == LUM_JOINT_SPRING)
        return false;
    const lum_vec3a apart = anchor_of(step, proxy->ends[0].proxy, proxy->value.anchor) -
                            anchor_of(step, proxy->ends[1].proxy, proxy->value.other_anchor);
    return lum_dot(apart, apart) > widest_gap * widest_gap;
}

/* The motor's row is the first after the locks. */
bool lum_joint_is_driving(const lum_constraint *joint)
{
    const lum_joint *value = &joint->entry->joint->value;
    if (value->motor_strength == 0 || value->motor_speed == 0 || !joint->row_count)
        return false;
    const lum_row *motor = joint->rows;
    while (lum_row_is_lock(motor))
        motor++;
    const float speed = lum_row_speed(motor, &joint->a->velocity, &joint->b->velocity);
    return speed * copysignf(1, value->motor_speed) > lum_min(stalling_speed, fabsf(value->motor_speed) / 2);
}

static bool can_break(const lum_joint *joint)
{
    return joint->break_force > 0 || joint->break_torque > 0;
}

bool lum_joint_is_newly_loaded(const lum_constraint *joint)
{
    const lum_pair_entry *entry = joint->entry;
    if (!can_break(&entry->joint->value) || lum_vec3_dot(entry->pair.normal, entry->pair.normal) > 0)
        return false;
    return lum_length(linear_impulse(joint)) > 0;
}

bool lum_joint_is_overloaded(const lum_constraint *joint, const lum_step *step, lum_joint_broken *broken)
{
    const lum_joint_proxy *proxy = joint->entry->joint;
    const lum_joint *value = &proxy->value;
    if (!can_break(value))
        return false;
    lum_vec3a force = { 0 }, torque = { 0 };
    for (const lum_row *row = joint->rows; row < joint->rows + joint->row_count; row++) {
        force += row->linear * (row->impulse / step->plan.seconds);
        torque += row->angular_a * (row->impulse / step->plan.seconds);
    }
    torque -= lum_cross(arm_of(step, proxy->ends[0].proxy, value->anchor), force);
    *broken =
        (lum_joint_broken){ proxy->entity, value->body, value->other, lum_length(force), .torque = lum_length(torque) };
    return (value->break_force > 0 && broken->force > value->break_force) ||
           (value->break_torque > 0 && broken->torque > value->break_torque);
}
