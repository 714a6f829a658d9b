/* Groups the bodies into islands, which share no contact or joint, and solves each as a job of its own.
 *
 * Islands are found afresh in each substep, by union-find. An island's root is its first body, so islands and their
 * members are in the order of the bodies. */
#include "physics/step.h"

enum {
    BODIES_IN_BATCH = 16
};

static const char what[] = "islands";
static const float seconds_to_sleep = 2;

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
    size_t constraint_count;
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

/* A joint that breaks gives no impulse in that substep, so what has hit it goes on through. */
static lum_status break_joints(const island *self, size_t joint_count)
{
    bool has_broken = false;
    for (lum_constraint *joint = self->constraints; joint < self->constraints + joint_count; joint++) {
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
    if (has_broken)
        lum_solver_solve_velocities(self->constraints, self->constraint_count, self->step->plan.iterations);
    return LUM_OK;
}

/* What a kinematic body drives must not sleep, however slowly it goes. */
static bool is_driven(const island *self)
{
    for (const lum_constraint *each = self->constraints; each < self->constraints + self->constraint_count; each++) {
        const lum_velocity *velocity = &each->fixed.velocity;
        if ((each->a == &each->fixed || each->b == &each->fixed) &&
            lum_sum(lum_floats_abs(velocity->linear) + lum_floats_abs(velocity->angular)) > 0)
            return true;
    }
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

static void prepare_bodies(const island *self)
{
    for (size_t i = 0; i < self->member_count; i++)
        LUM_FOR_EACH_PAIR(entry, &member_of(self, i)->update.pairs)
            if (entry->pair.kind == LUM_PAIR_JOINT)
                lum_joint_add_inertia(self->step, entry);
    for (size_t i = 0; i < self->member_count; i++)
        lum_body_prepare(member_of(self, i));
}

static lum_status solve(island *self)
{
    const lum_step_plan *plan = &self->step->plan;
    prepare_bodies(self);
    prepare_constraints(self, LUM_PAIR_JOINT);
    const size_t joint_count = self->constraint_count;
    prepare_constraints(self, LUM_PAIR_CONTACT);
    for (size_t i = 0; i < self->member_count; i++)
        lum_body_integrate_velocity(member_of(self, i), plan);

    lum_solver_warm_start(self->constraints, self->constraint_count);
    lum_solver_solve_velocities(self->constraints, self->constraint_count, plan->iterations);
    if (break_joints(self, joint_count) != LUM_OK)
        return lum_error_status();
    lum_solver_solve_positions(self->constraints, self->constraint_count, plan->iterations);

    for (size_t i = 0; i < self->constraint_count; i++) {
        const lum_constraint *constraint = &self->constraints[i];
        if (i < joint_count)
            lum_joint_store(constraint);
        else if (lum_contact_store(constraint, LUM_CONTAINER_OF(constraint->a, lum_step_body, solver)) != LUM_OK)
            return lum_error_status();
    }
    for (size_t i = 0; i < self->member_count; i++) {
        lum_step_body *body = member_of(self, i);
        lum_body_integrate_position(body, plan->seconds);
        if (!body->is_continuous)
            lum_body_sweep(self->step, body);
    }
    return LUM_OK;
}

/* The islands of a batch all use the constraints of its first, which therefore stay in the cache. */
static lum_status solve_batch(void *data, size_t begin, size_t end)
{
    const substep *work = data;
    const lum_step *step = work->step;
    const lum_island *islands = LUM_ITEMS(&step->islands, lum_island);
    for (size_t i = begin; i < end; i++) {
        island self = { step, LUM_ITEMS(&step->members, uint32_t) + islands[i].first_member,
                        islands[i + 1].first_member - islands[i].first_member,
                        LUM_ITEMS(&step->constraints, lum_constraint) + islands[begin].first_constraint, 0 };
        if (solve(&self) != LUM_OK || (work->is_last && finish(&self) != LUM_OK))
            return lum_error_status();
    }
    return LUM_OK;
}

lum_status lum_islands_solve(lum_step *step, bool is_last_substep)
{
    if (find_islands(step) != LUM_OK)
        return lum_error_status();
    const size_t count = LUM_ITEM_COUNT(&step->islands, lum_island) - 1;
    return lum_step_for(step, "islands", count, LUM_MAX(BODIES_IN_BATCH * count / lum_step_body_count(step), 1),
                        solve_batch, &(substep){ step, is_last_substep });
}
