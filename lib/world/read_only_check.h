/* The costly check: that a system leaves alone what it may only read. It is hashed before the system and after. */
#pragma once

#include "world/world.h"

typedef struct lum_audit {
    uint64_t digests[LUM_COUNT_OF(((lum_id_list *)0)->ids)]; /* for each type that the system uses */
} lum_audit;

void lum_audit_begin(lum_audit *audit, const lum_world *world, const lum_system *system);
void lum_audit_end(const lum_audit *audit, lum_world *world, lum_system *system);
