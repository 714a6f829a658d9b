/* A direct solver for the locks of an island's joints, in time that is linear in their number.
 *
 * Sequential impulses pass a load along a chain by about one link in each iteration, and more slowly still from a light
 * body to a heavy one. So each iteration begins by solving at once all the locks of a spanning tree of the joints.
 * Limits, motors, contacts and the joints that close a loop are left to the iterations. A joint to what is not dynamic
 * closes none: each has a leaf of its own. */
#pragma once

#include "physics/solver.h"

/* All zeroes is empty. Its vectors are kept from one island to the next. */
typedef struct lum_joint_tree {
    lum_vector nodes; /* one for each body */
    lum_vector rows;  /* in the order of their elimination, from the leaves in */
} lum_joint_tree;

/* For joints that have their rows. Returns false after lum_fail. */
bool lum_joint_tree_factor(lum_joint_tree *tree, lum_constraint *joints, size_t count);

/* The first changes the bodies' velocities, and adds to the rows' impulses. The second changes their corrections, and
 * goes only so far that none gains more than `most_spin`. */
void lum_joint_tree_solve_velocities(const lum_joint_tree *tree);
void lum_joint_tree_solve_positions(const lum_joint_tree *tree, float most_spin);

void lum_joint_tree_free(lum_joint_tree *tree);
