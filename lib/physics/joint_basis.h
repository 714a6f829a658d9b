/* Makes the rows of one joint independent of each other, so that one pass solves them all. */
#pragma once

#include "physics/solver.h"

/* Empties each row that the others and the bodies' own locks already decide. Only for bodies that have some. */
void lum_joint_drop_redundant_rows(lum_constraint *joint);

/* Takes from each row its part along every earlier lock. */
void lum_joint_orthogonalize(lum_constraint *joint);
