/* Gram-Schmidt on the rows of a joint, twice over: by geometry to find those that are redundant, and by mass to solve.
 *
 * A hinge about Z locks the turns about X and Y, and so does a 2D body. All that is left of those two rows is rounding,
 * which points along Z and would lock the hinge. Masses cannot tell that from the row of a small body on a long arm,
 * which is as faint. Angles can. */
#include "physics/joint_basis.h"

/* A row within this many radians of what is decided already is redundant. */
static const float least_angle = 0.01f;

/* Arms are measured against the joint's longest, or else against this. */
static const float shortest_arm = 0.1f;

/* A row, within the axes that its bodies are free in. With all of them, its length would be about 1. */
typedef struct direction {
    lum_velocity a, b;
} direction;

static lum_velocity free_part(const lum_solver_body *body, lum_vec3a linear, lum_vec3a angular)
{
    const lum_vec3a *axes = body->inverse_inertia.axes, turns = { axes[0][0], axes[1][1], axes[2][2] };
    return (lum_velocity){ (lum_vec3a)((lum_ints)linear & (body->inverse_mass > 0)),
                           (lum_vec3a)((lum_ints)angular & (turns > 0)) };
}

static float dot(const direction *u, const direction *v)
{
    return lum_sum(u->a.linear * v->a.linear + u->a.angular * v->a.angular + u->b.linear * v->b.linear +
                   u->b.angular * v->b.angular);
}

static void subtract(direction *u, const direction *v, float scale)
{
    u->a.linear -= v->a.linear * scale;
    u->a.angular -= v->a.angular * scale;
    u->b.linear -= v->b.linear * scale;
    u->b.angular -= v->b.angular * scale;
}

static bool is_linear(const lum_row *row)
{
    return lum_dot(row->linear, row->linear) > 0;
}

static void find_directions(const lum_constraint *joint, direction *directions)
{
    float arm = shortest_arm;
    for (uint32_t i = 0; i < joint->row_count; i++) {
        const lum_row *row = &joint->rows[i];
        directions[i] = (direction){ free_part(joint->a, row->linear, row->angular_a),
                                     free_part(joint->b, row->linear, row->angular_b) };
        if (is_linear(row))
            arm = lum_max(lum_max(lum_length(directions[i].a.angular), lum_length(directions[i].b.angular)), arm);
    }
    for (uint32_t i = 0; i < joint->row_count; i++) {
        const float scale = is_linear(&joint->rows[i]) ? 1 / arm : 1;
        directions[i].a.angular *= scale;
        directions[i].b.angular *= scale;
    }
}

/* The lock of which most is left, or -1. A faint one, taken first, would magnify its rounding in the others. */
static int find_pivot(const lum_constraint *joint, const direction *directions, const bool *is_kept)
{
    int pivot = -1;
    float most = least_angle * least_angle;
    for (int i = 0; i < (int)joint->row_count && lum_row_is_lock(&joint->rows[i]); i++) {
        const float left = is_kept[i] ? 0 : dot(&directions[i], &directions[i]);
        pivot = left > most ? i : pivot;
        most = lum_max(left, most);
    }
    return pivot;
}

/* A spring's impulse is given, and not solved for, so it stays. */
void lum_joint_drop_redundant_rows(lum_constraint *joint)
{
    direction directions[LUM_PAIR_IMPULSES];
    bool is_kept[LUM_PAIR_IMPULSES] = { 0 };
    find_directions(joint, directions);
    for (int pivot; (pivot = find_pivot(joint, directions, is_kept)) >= 0;) {
        const direction *along = &directions[pivot];
        const float scale = 1 / dot(along, along);
        is_kept[pivot] = true;
        for (uint32_t i = 0; i < joint->row_count; i++)
            if (!is_kept[i])
                subtract(&directions[i], along, dot(&directions[i], along) * scale);
    }
    for (uint32_t i = 0; i < joint->row_count; i++) {
        lum_row *row = &joint->rows[i];
        if (!is_kept[i] && row->min < row->max && dot(&directions[i], &directions[i]) <= least_angle * least_angle)
            *row = (lum_row){ .min = row->min, .max = row->max };
    }
}

/* Rows that are solved one by one spoil each other if a small body hangs on a long arm: ten iterations would leave a
 * pendulum 8% slow. */
void lum_joint_orthogonalize(lum_constraint *joint)
{
    for (lum_row *row = joint->rows + 1; row < joint->rows + joint->row_count; row++) {
        for (const lum_row *lock = joint->rows; lock < row && lum_row_is_lock(lock); lock++) {
            const float part = lum_row_coupling(joint, row, lock) * lock->mass;
            row->linear -= lock->linear * part;
            row->angular_a -= lock->angular_a * part;
            row->angular_b -= lock->angular_b * part;
            row->response_a -= lock->response_a * part;
            row->response_b -= lock->response_b * part;
            row->target -= lock->target * part;
            row->correction_target -= lock->correction_target * part;
        }
        const float inverse = lum_row_coupling(joint, row, row);
        row->mass = inverse * row->mass > 1e-9f ? 1 / inverse : 0;
    }
}
