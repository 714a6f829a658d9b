/* The constraint solver: sequential impulses with warm starting, on the contacts and joints of one island.
 *
 * A constraint is a few rows. Each row measures one relative speed of two bodies, and applies the impulse, within its
 * bounds, that brings this to a target. Position errors are corrected by split impulses: a second solve, on velocities
 * that move the bodies in this step and are then forgotten, so that a correction adds no energy. */
#pragma once

#include "physics/pair.h"

typedef struct lum_velocity {
    lum_vec3a linear, angular;
} lum_velocity;

/* All that is not dynamic has inverses of zero. A locked axis has too. */
typedef struct lum_solver_body {
    lum_velocity velocity, correction;
    lum_vec3a inverse_mass;    /* along each axis */
    lum_mat34 inverse_inertia; /* in the world's axes; its origin is the centre of mass */
    uint32_t node;             /* see joint_tree.c */
} lum_solver_body;

/* Its speed is linear * (va - vb) + angular_a * wa - angular_b * wb. */
typedef struct lum_row {
    lum_vec3a linear, angular_a, angular_b;
    lum_vec3a response_a, response_b; /* the spin that each gains from a unit impulse */
    float mass;                       /* the impulse for a unit of speed, or 0 if nothing can move that way */
    float target, correction_target;
    float min, max;
    float impulse, correction_impulse;
} lum_row;

/* A contact has a row for each point, and then these. */
enum {
    LUM_ROW_FRICTION = LUM_MANIFOLD_POINTS, /* two */
    LUM_ROW_TWIST = LUM_ROW_FRICTION + 2,
};

/* A joint's rows begin with its locks, whose impulses have no bounds. */
enum {
    LUM_JOINT_LOCKS = 6
};

static inline bool lum_row_is_lock(const lum_row *row)
{
    return row->min == -INFINITY;
}

typedef struct lum_constraint {
    lum_solver_body *a, *b;
    lum_pair_entry *entry;
    uint32_t row_count;                         /* without those of friction */
    float friction;                             /* 0 for a joint */
    float twist_arms[LUM_MANIFOLD_POINTS];      /* from the centre of friction */
    bool is_block;                              /* a contact with several points, which are solved together */
    lum_floats block_mass[LUM_MANIFOLD_POINTS]; /* the impulses for a unit of speed at each */
    lum_row rows[LUM_PAIR_IMPULSES];

    /* What `a` or `b` points to if that is not dynamic. Islands on other threads may touch the same body. */
    lum_solver_body fixed;
} lum_constraint;

static inline lum_vec3a lum_solver_center(const lum_solver_body *body)
{
    return body->inverse_inertia.origin;
}

/* The speed along `row` that a unit impulse along `other` gives. */
static inline float lum_row_coupling(const lum_constraint *constraint, const lum_row *row, const lum_row *other)
{
    return lum_sum(row->linear * other->linear * (constraint->a->inverse_mass + constraint->b->inverse_mass) +
                   row->angular_a * other->response_a + row->angular_b * other->response_b);
}

/* One with no target, bounds or impulse. */
static inline lum_row lum_row_make(const lum_constraint *constraint, lum_vec3a linear, lum_vec3a angular_a,
                                   lum_vec3a angular_b)
{
    lum_row row = { linear,
                    angular_a,
                    angular_b,
                    lum_mat34_vector(&constraint->a->inverse_inertia, angular_a),
                    lum_mat34_vector(&constraint->b->inverse_inertia, angular_b),
                    .min = -INFINITY,
                    .max = INFINITY };
    const float inverse = lum_row_coupling(constraint, &row, &row);
    row.mass = inverse > 1e-30f ? 1 / inverse : 0;
    return row;
}

/* Along `axis`, between points at these offsets from the two centres of mass. */
static inline lum_row lum_row_at_points(const lum_constraint *constraint, lum_vec3a axis, lum_vec3a arm_a,
                                        lum_vec3a arm_b)
{
    return lum_row_make(constraint, axis, lum_cross(arm_a, axis), lum_cross(arm_b, axis));
}

static inline lum_row lum_row_about_axis(const lum_constraint *constraint, lum_vec3a axis)
{
    return lum_row_make(constraint, (lum_vec3a){ 0 }, axis, axis);
}

static inline float lum_row_speed(const lum_row *row, const lum_velocity *a, const lum_velocity *b)
{
    return lum_sum(row->linear * (a->linear - b->linear) + (row->angular_a * a->angular - row->angular_b * b->angular));
}

/* For a contact whose points have their rows. */
void lum_solver_prepare_block(lum_constraint *contact);

/* Applies each row's `impulse`, which is the last step's. */
void lum_solver_warm_start(lum_constraint *constraints, size_t count);

/* Takes a constraint's impulses back, and leaves it without rows. */
void lum_solver_disable(lum_constraint *constraint);

/* Each stops before `iterations` once nothing changes any more. The tree is that of the joints among them. */
struct lum_joint_tree;
void lum_solver_solve_velocities(lum_constraint *constraints, size_t count, const struct lum_joint_tree *tree,
                                 uint32_t iterations);
void lum_solver_solve_positions(lum_constraint *constraints, size_t count, const struct lum_joint_tree *tree,
                                uint32_t iterations, float seconds);
