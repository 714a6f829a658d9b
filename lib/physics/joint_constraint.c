/* Turns a joint into the solver's rows.
 *
 * Each end has a frame at its anchor, whose X is the joint's axis; at the rest pose the two are the same. The first end
 * is the joint's `body`. A joint has the same rows in every step, so that each can start from its last impulse. */
#include "physics/step.h"

/* The fraction of an error that each substep corrects. */
static const float correction_rate = 0.5f;

/* A cone that is narrower than this is a lock, since a swing of nothing has no direction. */
static const float narrowest_cone = 0.005f;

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

static lum_row *add_row(const builder *self, lum_row row)
{
    lum_row *added = &self->constraint->rows[self->constraint->row_count++];
    *added = row;
    return added;
}

static void add_lock(const builder *self, lum_row row, float error)
{
    add_row(self, row)->correction_target = -correction_rate * error / self->seconds;
}

/* Keeps `room`, which grows with the row's speed, from falling below zero. */
static void add_limit(const builder *self, lum_row row, float room)
{
    row.min = 0;
    row.target = -lum_max(room, 0) / self->seconds;
    row.correction_target = room > 0 ? row.target : -correction_rate * room / self->seconds;
    add_row(self, row);
}

static lum_row reversed(const builder *self, const lum_row *row)
{
    return lum_row_make(self->constraint, -row->linear, -row->angular_a, -row->angular_b);
}

static void add_range(const builder *self, lum_row row, float value)
{
    if (!(self->joint->flags & LUM_JOINT_LIMITED))
        return;
    add_limit(self, row, value - self->joint->min);
    add_limit(self, reversed(self, &row), self->joint->max - value);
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
    for (int i = 0; i < 3; i++) {
        lum_vec3a axis = { 0 };
        axis[i] = 1;
        add_lock(self, lum_row_at_points(self->constraint, axis, self->a.origin, self->b.origin), self->apart[i]);
    }
}

static void lock_rotation(const builder *self)
{
    const float errors[] = { 2 * self->relative.x, 2 * self->relative.y, 2 * self->relative.z };
    for (int i = 0; i < 3; i++)
        add_lock(self, lum_row_about_axis(self->constraint, self->b.axes[i]), errors[i]);
}

static void lock_swing(const builder *self)
{
    const lum_vec3a swing = lum_cross(self->b.axes[0], self->a.axes[0]);
    for (int i = 1; i < 3; i++)
        add_lock(self, lum_row_about_axis(self->constraint, self->b.axes[i]), lum_dot(swing, self->b.axes[i]));
}

static void limit_swing(const builder *self, float most)
{
    if (most < narrowest_cone) {
        lock_swing(self);
        return;
    }
    const lum_vec3a swing = lum_cross(self->b.axes[0], self->a.axes[0]);
    add_limit(self, lum_row_about_axis(self->constraint, -lum_normalize(swing)),
              most - atan2f(lum_length(swing), lum_dot(self->b.axes[0], self->a.axes[0])));
}

/* Within half a turn of the middle of its range, so that it is held by the nearer limit. */
static void limit_twist(const builder *self, lum_vec3a axis)
{
    if (!(self->joint->flags & LUM_JOINT_LIMITED))
        return;
    const float middle = (self->joint->min + self->joint->max) / 2;
    float twist = 2 * atan2f(self->relative.x, self->relative.w);
    if (fabsf(twist - middle) > LUM_PI)
        twist -= copysignf(2 * LUM_PI, twist - middle);
    add_range(self, lum_row_about_axis(self->constraint, axis), twist);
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
    add_range(self, row, length);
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
        for (int i = 1; i < 3; i++)
            add_lock(self, row_along(self, self->b.axes[i]), lum_dot(self->apart, self->b.axes[i]));
        add_motor(self, row_along(self, axis));
        add_range(self, row_along(self, axis), lum_dot(self->apart, axis));
        break;
    case LUM_JOINT_SPRING:
        add_spring(self);
        break;
    }
}

/* Gram-Schmidt. Rows that are solved one by one spoil each other if a small body hangs on a long arm: ten iterations
 * would leave a pendulum 8% slow. So each loses its part along every earlier lock, and one pass then solves them all. A
 * row of which nothing is left is one that the locks, or the bodies' own, already decide. */
static void orthogonalize(lum_constraint *joint)
{
    for (lum_row *row = joint->rows + 1; row < joint->rows + joint->row_count; row++) {
        for (const lum_row *lock = joint->rows; lock < row && lock->min == -INFINITY; lock++) {
            const float part = lum_row_coupling(joint, row, lock) * lock->mass;
            row->linear -= lock->linear * part;
            row->angular_a -= lock->angular_a * part;
            row->angular_b -= lock->angular_b * part;
            row->response_a -= lock->response_a * part;
            row->response_b -= lock->response_b * part;
            row->correction_target -= lock->correction_target * part;
        }
        const float inverse = lum_row_coupling(joint, row, row);
        row->mass = inverse * row->mass > 1e-9f ? 1 / inverse : 0;
    }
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
    orthogonalize(joint);
    for (uint32_t i = 0; i < joint->row_count; i++) {
        lum_row *row = &joint->rows[i];
        row->impulse = lum_min(lum_max(row->mass > 0 ? entry->pair.impulses[i] : 0, row->min), row->max);
    }
}

void lum_joint_store(const lum_constraint *joint)
{
    lum_pair *pair = &joint->entry->pair;
    lum_vec3a linear = { 0 };
    memset(pair->impulses, 0, sizeof pair->impulses);
    for (uint32_t i = 0; i < joint->row_count; i++) {
        pair->impulses[i] = joint->rows[i].impulse;
        linear += joint->rows[i].linear * joint->rows[i].impulse;
    }
    pair->normal = lum_vec3_from(linear);
}

void lum_joint_add_inertia(const lum_step *step, const lum_pair_entry *entry)
{
    const lum_joint_proxy *joint = entry->joint;
    const float impulse = lum_length(lum_vec3a_from(entry->pair.normal));
    for (int i = 0; i < 2; i++) {
        const lum_proxy *proxy = joint->ends[i].proxy;
        if (!lum_proxy_is_dynamic(proxy))
            continue;
        const lum_vec3a anchor = lum_vec3a_from(i ? joint->value.other_anchor : joint->value.anchor);
        lum_step_body_at(step, proxy->step_index)->added_inertia +=
            impulse * step->plan.seconds * lum_length(anchor - lum_proxy_geometry(proxy)->center);
    }
}

bool lum_joint_is_overloaded(const lum_constraint *joint, const lum_step *step, lum_joint_broken *broken)
{
    const lum_joint_proxy *proxy = joint->entry->joint;
    const lum_joint *value = &proxy->value;
    if (value->break_force == 0 && value->break_torque == 0)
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
