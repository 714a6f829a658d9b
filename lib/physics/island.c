/* Groups the bodies into islands, which share no contact or joint, and solves each as a job of its own.
 *
 * Islands are found afresh in each substep, by union-find. An island's root is its first body, so islands and their
 * members are in the order of the bodies. */
#include "physics/joint_tree.h"
#include "physics/step.h"

enum {
    BODIES_IN_BATCH = 16,
    COLD_START_FACTOR = 10, /* of iterations; see settle_new_loads */
    PROJECTIONS = 4,        /* at most, in a substep; each halves an error */
};

static const char what[] = "islands";
static const float seconds_to_sleep = 2;

/* In radians: a substep's turn that opens no joint, and how far one projection may turn a body. */
static const float harmless_turn = 0.02f, widest_projected_turn = 0.3f;

/* While joints are projected, a body that its sweep has stopped counts as this much heavier. */
static const float stopped_mass_factor = 1000;

typedef struct substep {
    const lum_step *step;
    bool is_last;
} substep;

/* One island, while it is solved. */
typedef struct island {
    const lum_step *step;
    const uint32_t *members;
    size_t member_count;
    lum_constraint *constraints;
    lum_joint_tree *tree;
    size_t constraint_count, joint_count; /* the joints come first */
} island;

/* The proxy at the other end of a contact or a joint; NULL for the world, and for a trigger. */
static const lum_proxy *partner_of(const lum_step_body *owner, const lum_pair_entry *entry)
{
    return entry->pair.kind == LUM_PAIR_JOINT ? lum_joint_partner(entry->joint, owner->update.proxy) : entry->other;
}

static uint32_t find_root(uint32_t *roots, uint32_t index)
{
    while (roots[index] != index)
        index = roots[index] = roots[roots[index]];
    return index;
}

static void join_bodies(const lum_step *step, uint32_t *roots, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        roots[i] = i;
    for (uint32_t i = 0; i < count; i++) {
        const lum_step_body *body = lum_step_body_at(step, i);
        LUM_FOR_EACH_PAIR(entry, &body->update.pairs) {
            const lum_proxy *partner = partner_of(body, entry);
            if (!lum_proxy_is_dynamic(partner))
                continue;
            const uint32_t a = find_root(roots, i), b = find_root(roots, partner->step_index);
            roots[LUM_MAX(a, b)] = LUM_MIN(a, b);
        }
    }
}

/* A counting sort. No body comes before its parent, so one pass can replace each root by its island's number. */
static lum_status find_islands(lum_step *step)
{
    const uint32_t count = (uint32_t)lum_step_body_count(step);
    if (!lum_vector_reserve(&step->roots, count * sizeof(uint32_t), what) ||
        !lum_vector_reserve(&step->members, count * sizeof(uint32_t), what) ||
        !lum_vector_reserve(&step->islands, (count + 1) * sizeof(lum_island), what))
        return lum_error_status();
    uint32_t *roots = LUM_ITEMS(&step->roots, uint32_t), island_count = 0;
    lum_island *islands = LUM_ITEMS(&step->islands, lum_island);
    join_bodies(step, roots, count);
    memset(islands, 0, (count + 1) * sizeof *islands);
    for (uint32_t i = 0; i < count; i++) {
        roots[i] = roots[i] == i ? island_count++ : roots[roots[i]];
        islands[roots[i]].first_member++;
        islands[roots[i] + 1].first_constraint +=
            (uint32_t)LUM_ITEM_COUNT(&lum_step_body_at(step, i)->update.pairs, lum_pair_entry);
    }
    for (uint32_t i = 1; i <= island_count; i++) {
        islands[i].first_member += islands[i - 1].first_member;
        islands[i].first_constraint += islands[i - 1].first_constraint;
    }
    for (uint32_t i = count; i--;)
        LUM_ITEMS(&step->members, uint32_t)[--islands[roots[i]].first_member] = i;
    step->islands.length = (island_count + 1) * sizeof *islands;
    return lum_vector_reserve(&step->constraints,
                              (islands[island_count].first_constraint + 1u) * sizeof(lum_constraint), what)
               ? LUM_OK
               : lum_error_status();
}

static lum_step_body *member_of(const island *self, size_t index)
{
    return lum_step_body_at(self->step, self->members[index]);
}

static lum_step_body *owner_of(const island *self, const lum_constraint *constraint)
{
    return lum_step_body_of(self->step, lum_proxy_find(self->step->proxies, constraint->entry->pair.owner));
}

/* Joints come first, so that contacts have the last word. */
static void prepare_constraints(island *self, lum_pair_kind kind)
{
    for (size_t i = 0; i < self->member_count; i++) {
        lum_step_body *body = member_of(self, i);
        LUM_FOR_EACH_PAIR(entry, &body->update.pairs) {
            if (entry->pair.kind != kind)
                continue;
            lum_constraint *constraint = &self->constraints[self->constraint_count++];
            if (kind == LUM_PAIR_JOINT)
                lum_joint_prepare(constraint, self->step, entry);
            else
                lum_contact_prepare(constraint, self->step, body, entry);
        }
    }
}

static lum_status solve_velocities(const island *self)
{
    if (!lum_joint_tree_factor(self->tree, self->constraints, self->joint_count))
        return lum_error_status();
    lum_solver_solve_velocities(self->constraints, self->constraint_count, self->tree, self->step->plan.iterations);
    return LUM_OK;
}

/* With no impulses to start from, ropes and loops of joints sag, and the force that stops them is more than their load.
 * So that it breaks nothing, that substep has more iterations. */
static void settle_new_loads(const island *self)
{
    bool is_cold = false;
    for (size_t i = 0; i < self->joint_count && !is_cold; i++)
        is_cold = lum_joint_is_newly_loaded(&self->constraints[i]);
    if (is_cold)
        lum_solver_solve_velocities(self->constraints, self->constraint_count, self->tree,
                                    COLD_START_FACTOR * self->step->plan.iterations);
}

/* A joint that breaks gives no impulse in that substep, so what has hit it goes on through. */
static lum_status break_joints(const island *self)
{
    settle_new_loads(self);
    bool has_broken = false;
    for (lum_constraint *joint = self->constraints; joint < self->constraints + self->joint_count; joint++) {
        lum_joint_broken broken;
        if (!lum_joint_is_overloaded(joint, self->step, &broken))
            continue;
        lum_step_body *owner = owner_of(self, joint);
        if (!lum_vector_append(&owner->broken, &broken, sizeof broken, what))
            return lum_error_status();
        owner->rest_time = 0;
        joint->entry->joint->broken_in = self->step->number;
        lum_solver_disable(joint);
        has_broken = true;
    }
    return has_broken ? solve_velocities(self) : LUM_OK;
}

static bool has_moving_kinematic(const lum_constraint *constraint)
{
    const lum_velocity *velocity = &constraint->fixed.velocity;
    return (constraint->a == &constraint->fixed || constraint->b == &constraint->fixed) &&
           lum_sum(lum_floats_abs(velocity->linear) + lum_floats_abs(velocity->angular)) > 0;
}

/* What a motor or a kinematic body drives must not sleep, however slowly it goes. */
static bool is_driven(const island *self)
{
    for (size_t i = 0; i < self->constraint_count; i++)
        if (has_moving_kinematic(&self->constraints[i]) ||
            (i < self->joint_count && lum_joint_is_driving(&self->constraints[i])))
            return true;
    return false;
}

static lum_status finish(const island *self)
{
    bool sleeps = true;
    for (size_t i = 0; i < self->member_count; i++)
        sleeps &= member_of(self, i)->rest_time >= seconds_to_sleep;
    sleeps = sleeps && !is_driven(self);
    for (size_t i = 0; i < self->member_count; i++) {
        lum_step_body *body = member_of(self, i);
        if ((body->is_asleep = sleeps || body->is_runaway))
            body->solver.velocity = (lum_velocity){ 0 };
        if (lum_pairs_finish(&body->update) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

static void add_inertia(const island *self)
{
    for (size_t i = 0; i < self->member_count; i++)
        LUM_FOR_EACH_PAIR(entry, &member_of(self, i)->update.pairs)
            if (entry->pair.kind == LUM_PAIR_JOINT)
                lum_joint_add_inertia(self->step, entry);
}

static void sweep(const island *self, lum_step_body *body)
{
    const lum_vec3a center = body->placement.frame.origin;
    if (!body->is_continuous)
        lum_body_sweep(self->step, body);
    body->is_stopped = lum_ints_bits(body->placement.frame.origin != center) & 7;
}

static bool may_have_opened_joints(const island *self)
{
    for (size_t i = 0; self->joint_count && i < self->member_count; i++) {
        const lum_step_body *body = member_of(self, i);
        if (body->is_stopped || lum_length(body->solver.velocity.angular) * self->step->plan.seconds > harmless_turn)
            return true;
    }
    return false;
}

/* A kinematic body does not move within the step, so there is no telling how far a joint to one is open. */
static bool needs_projection(const island *self)
{
    bool is_open = false;
    for (const lum_constraint *joint = self->constraints; joint < self->constraints + self->joint_count; joint++) {
        if (has_moving_kinematic(joint))
            return false;
        is_open = is_open || lum_joint_is_open(joint, self->step);
    }
    return is_open;
}

/* Joints get new rows. Contacts keep theirs, and only stop their bodies from coming closer. */
static void prepare_projection(const island *self)
{
    add_inertia(self);
    for (size_t i = 0; i < self->member_count; i++) {
        lum_step_body *body = member_of(self, i);
        lum_body_update_inverses(body);
        body->solver.inverse_mass /= body->is_stopped ? stopped_mass_factor : 1;
    }
    for (size_t i = 0; i < self->constraint_count; i++) {
        lum_constraint *each = &self->constraints[i];
        if (i < self->joint_count && each->row_count)
            lum_joint_prepare(each, self->step, each->entry);
        for (uint32_t j = 0; i >= self->joint_count && j < each->row_count; j++)
            each->rows[j].correction_target = each->rows[j].correction_impulse = 0;
    }
}

static void correct_positions(const island *self)
{
    float seconds = self->step->plan.seconds;
    for (size_t i = 0; i < self->member_count; i++)
        seconds = lum_min(widest_projected_turn / lum_length(member_of(self, i)->solver.correction.angular), seconds);
    for (size_t i = 0; i < self->member_count; i++) {
        lum_step_body *body = member_of(self, i);
        lum_body_correct_position(body, seconds);
        if (!body->is_stopped)
            sweep(self, body);
    }
}

/* The solver takes arcs for straight lines, and a sweep stops one limb while the rest goes on. Where either has opened
 * a joint, positions are solved again, from where the bodies have ended. */
static lum_status project_joints(const island *self)
{
    const lum_step_plan *plan = &self->step->plan;
    if (!may_have_opened_joints(self))
        return LUM_OK;
    for (int count = 0; count < PROJECTIONS && needs_projection(self); count++) {
        prepare_projection(self);
        if (!lum_joint_tree_factor(self->tree, self->constraints, self->joint_count))
            return lum_error_status();
        lum_solver_solve_positions(self->constraints, self->constraint_count, self->tree, plan->iterations,
                                   plan->seconds);
        correct_positions(self);
    }
    return LUM_OK;
}

static lum_status solve(island *self)
{
    const lum_step_plan *plan = &self->step->plan;
    lum_island_choose_masses(self->step, self->members, self->member_count);
    add_inertia(self);
    for (size_t i = 0; i < self->member_count; i++)
        lum_body_prepare(member_of(self, i), plan->seconds);
    prepare_constraints(self, LUM_PAIR_JOINT);
    self->joint_count = self->constraint_count;
    prepare_constraints(self, LUM_PAIR_CONTACT);
    for (size_t i = 0; i < self->member_count; i++)
        lum_body_integrate_velocity(member_of(self, i), plan);

    lum_solver_warm_start(self->constraints, self->constraint_count);
    if (solve_velocities(self) != LUM_OK || break_joints(self) != LUM_OK)
        return lum_error_status();
    lum_solver_solve_positions(self->constraints, self->constraint_count, self->tree, plan->iterations, plan->seconds);

    for (size_t i = 0; i < self->constraint_count; i++) {
        const lum_constraint *constraint = &self->constraints[i];
        if (i < self->joint_count)
            lum_joint_store(constraint);
        else if (lum_contact_store(constraint, LUM_CONTAINER_OF(constraint->a, lum_step_body, solver)) != LUM_OK)
            return lum_error_status();
    }
    for (size_t i = 0; i < self->member_count; i++) {
        lum_step_body *body = member_of(self, i);
        lum_body_integrate_position(body, plan->seconds);
        sweep(self, body);
    }
    return project_joints(self);
}

/* The islands of a batch all use the constraints of its first, which therefore stay in the cache. */
static lum_status solve_batch(void *data, size_t begin, size_t end)
{
    const substep *work = data;
    const lum_step *step = work->step;
    const lum_island *islands = LUM_ITEMS(&step->islands, lum_island);
    lum_joint_tree tree = { 0 };
    lum_status status = LUM_OK;
    for (size_t i = begin; i < end && status == LUM_OK; i++) {
        island self = { step, LUM_ITEMS(&step->members, uint32_t) + islands[i].first_member,
                        islands[i + 1].first_member - islands[i].first_member,
                        LUM_ITEMS(&step->constraints, lum_constraint) + islands[begin].first_constraint,
                        .tree = &tree };
        status = solve(&self);
        if (status == LUM_OK && work->is_last)
            status = finish(&self);
    }
    lum_joint_tree_free(&tree);
    return status;
}

lum_status lum_islands_solve(lum_step *step, bool is_last_substep)
{
    if (find_islands(step) != LUM_OK)
        return lum_error_status();
    const size_t count = LUM_ITEM_COUNT(&step->islands, lum_island) - 1, bodies = lum_step_body_count(step);
    return lum_step_for(step, "islands", count, bodies ? LUM_MAX(BODIES_IN_BATCH * count / bodies, 1) : 1, solve_batch,
                        &(substep){ step, is_last_substep });
}
