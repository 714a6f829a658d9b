/* Iterates over the rows of an island's constraints. */
#include "physics/solver.h"

#include "physics/joint_tree.h"

/* In metres or radians a second. A row that changes by less has converged. */
static const float velocity_tolerance = 1e-5f, correction_tolerance = 1e-3f;

static const float regularization = 1e-3f;

/* Successive over-relaxation, for blocks. Without it, ten iterations leave an uneven stack of ten so soft that it sways
 * and falls. The last iteration has none, so that nothing is left overshot. */
static const float over_relaxation = 1.6f;

/* In radians: how far the tree of joints may turn a body, in all the iterations that solve positions. */
static const float widest_tree_turn = 0.2f;

/* A constraint's two velocities, which stay in registers while its rows are solved. */
typedef struct motion {
    lum_velocity a, b;
    lum_vec3a inverse_mass_a, inverse_mass_b;
    bool has_changed;
} motion;

static LUM_INLINE motion motion_of(const lum_constraint *constraint, const lum_velocity *a, const lum_velocity *b)
{
    return (motion){ *a, *b, constraint->a->inverse_mass, constraint->b->inverse_mass, false };
}

static LUM_INLINE void apply(motion *self, const lum_row *row, float impulse)
{
    self->a.linear += row->linear * self->inverse_mass_a * impulse;
    self->a.angular += row->response_a * impulse;
    self->b.linear -= row->linear * self->inverse_mass_b * impulse;
    self->b.angular -= row->response_b * impulse;
}

static LUM_INLINE void change_impulse(motion *self, const lum_row *row, float *total, float wanted, float tolerance)
{
    apply(self, row, wanted - *total);
    self->has_changed |= fabsf(wanted - *total) > tolerance * row->mass;
    *total = wanted;
}

static LUM_INLINE float impulse_for(const motion *self, const lum_row *row)
{
    return row->impulse + (row->target - lum_row_speed(row, &self->a, &self->b)) * row->mass;
}

static LUM_INLINE void solve_row(motion *self, lum_row *row, float min, float max)
{
    change_impulse(self, row, &row->impulse, lum_min(lum_max(impulse_for(self, row), min), max), velocity_tolerance);
}

/* Gauss-Jordan elimination. Four points have only three ways to move, so the matrix is made regular by a small term on
 * its diagonal, which the iterations make up for. */
void lum_solver_prepare_block(lum_constraint *contact)
{
    const uint32_t count = contact->row_count;
    lum_floats matrix[LUM_MANIFOLD_POINTS] = { 0 }, *inverse = contact->block_mass;
    contact->is_block = count > 1;
    for (uint32_t i = 0; i < count && contact->is_block; i++) {
        for (uint32_t j = 0; j <= i; j++)
            matrix[i][j] = matrix[j][i] = lum_row_coupling(contact, &contact->rows[i], &contact->rows[j]);
        matrix[i][i] *= 1 + regularization;
        inverse[i] = (lum_floats){ i == 0, i == 1, i == 2, i == 3 };
        contact->is_block = contact->rows[i].mass > 0;
    }
    for (uint32_t i = 0; i < count && contact->is_block; i++) {
        const float scale = 1 / matrix[i][i];
        matrix[i] *= scale;
        inverse[i] *= scale;
        for (uint32_t j = 0; j < count; j++) {
            const float part = j == i ? 0 : matrix[j][i];
            matrix[j] -= matrix[i] * part;
            inverse[j] -= inverse[i] * part;
        }
    }
}

/* Solving points one by one makes a stack rock. Returns false, having done nothing, if one would have to pull. */
static LUM_INLINE bool solve_block(motion *self, lum_constraint *contact, float relaxation)
{
    lum_row *rows = contact->rows;
    lum_floats changes = { 0 };
    for (uint32_t i = 0; i < contact->row_count; i++)
        changes += contact->block_mass[i] * (rows[i].target - lum_row_speed(&rows[i], &self->a, &self->b));
    changes *= relaxation;
    for (uint32_t i = 0; i < contact->row_count; i++)
        if (!(rows[i].impulse + changes[i] >= 0))
            return false;
    for (uint32_t i = 0; i < contact->row_count; i++)
        change_impulse(self, &rows[i], &rows[i].impulse, rows[i].impulse + changes[i], velocity_tolerance);
    return true;
}

/* Friction acts at the middle of the manifold, within a circle, and about its normal: three rows, and not two for each
 * point. */
static LUM_INLINE void solve_friction(motion *self, lum_constraint *contact)
{
    float limit = 0, twist_limit = 0;
    for (uint32_t i = 0; i < contact->row_count; i++) {
        limit += contact->friction * contact->rows[i].impulse;
        twist_limit += contact->friction * contact->rows[i].impulse * contact->twist_arms[i];
    }
    lum_row *tangents = &contact->rows[LUM_ROW_FRICTION];
    const float u = impulse_for(self, &tangents[0]), v = impulse_for(self, &tangents[1]);
    const float scale = u * u + v * v > limit * limit ? limit / sqrtf(u * u + v * v) : 1;
    change_impulse(self, &tangents[0], &tangents[0].impulse, u * scale, velocity_tolerance);
    change_impulse(self, &tangents[1], &tangents[1].impulse, v * scale, velocity_tolerance);
    solve_row(self, &contact->rows[LUM_ROW_TWIST], -twist_limit, twist_limit);
}

static void apply_all(lum_constraint *constraint, float sign)
{
    motion self = motion_of(constraint, &constraint->a->velocity, &constraint->b->velocity);
    for (uint32_t i = 0; i < constraint->row_count; i++)
        apply(&self, &constraint->rows[i], sign * constraint->rows[i].impulse);
    for (uint32_t i = LUM_ROW_FRICTION; constraint->friction > 0 && i <= LUM_ROW_TWIST; i++)
        apply(&self, &constraint->rows[i], sign * constraint->rows[i].impulse);
    constraint->a->velocity = self.a;
    constraint->b->velocity = self.b;
}

void lum_solver_warm_start(lum_constraint *constraints, size_t count)
{
    for (size_t i = 0; i < count; i++)
        apply_all(&constraints[i], 1);
}

void lum_solver_disable(lum_constraint *constraint)
{
    apply_all(constraint, -1);
    constraint->row_count = 0;
}

static bool solve_velocity(lum_constraint *constraint, float relaxation)
{
    motion self = motion_of(constraint, &constraint->a->velocity, &constraint->b->velocity);
    if (!constraint->is_block || !solve_block(&self, constraint, relaxation))
        for (lum_row *row = constraint->rows; row < constraint->rows + constraint->row_count; row++)
            solve_row(&self, row, row->min, row->max);
    if (constraint->friction > 0)
        solve_friction(&self, constraint);
    constraint->a->velocity = self.a;
    constraint->b->velocity = self.b;
    return self.has_changed;
}

/* A motor or a spring, whose impulse is bounded, corrects nothing. */
static bool solve_position(lum_constraint *constraint)
{
    motion self = motion_of(constraint, &constraint->a->correction, &constraint->b->correction);
    for (lum_row *row = constraint->rows; row < constraint->rows + constraint->row_count; row++) {
        if (row->max < INFINITY)
            continue;
        const float wanted =
            row->correction_impulse + (row->correction_target - lum_row_speed(row, &self.a, &self.b)) * row->mass;
        change_impulse(&self, row, &row->correction_impulse, lum_max(wanted, row->min), correction_tolerance);
    }
    constraint->a->correction = self.a;
    constraint->b->correction = self.b;
    return self.has_changed;
}

void lum_solver_solve_velocities(lum_constraint *constraints, size_t count, const lum_joint_tree *tree,
                                 uint32_t iterations)
{
    for (bool has_changed = true; has_changed && iterations; iterations--) {
        has_changed = false;
        lum_joint_tree_solve_velocities(tree);
        for (size_t i = 0; i < count; i++)
            has_changed |= solve_velocity(&constraints[i], iterations > 1 ? over_relaxation : 1);
    }
}

static bool needs_correction(const lum_constraint *constraints, size_t count)
{
    for (const lum_constraint *each = constraints; each < constraints + count; each++)
        for (const lum_row *row = each->rows; row < each->rows + each->row_count; row++)
            if ((row->min < 0 ? fabsf(row->correction_target) : row->correction_target) > correction_tolerance)
                return true;
    return false;
}

void lum_solver_solve_positions(lum_constraint *constraints, size_t count, const lum_joint_tree *tree,
                                uint32_t iterations, float seconds)
{
    const float most_spin = widest_tree_turn / (seconds * (float)iterations);
    for (bool has_changed = needs_correction(constraints, count); has_changed && iterations; iterations--) {
        has_changed = false;
        lum_joint_tree_solve_positions(tree, most_spin);
        for (size_t i = 0; i < count; i++)
            has_changed |= solve_position(&constraints[i]);
    }
}
