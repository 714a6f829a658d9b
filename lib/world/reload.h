/* Declaring a world anew, as a transaction.
 *
 * Its types, systems and store are set aside, which leaves it as it was before any were declared. A type that comes
 * back with the same fields gets the same handle, and any other one that has not been in use. So a handle that the old
 * code still holds is either right, or refused. */
#pragma once

#include "world/snapshot.h"

typedef struct lum_declarations {
    lum_type *types[LUM_MAX_TYPES]; /* the module's own, by id */
    lum_schedule schedule;
    lum_store store;
} lum_declarations;

typedef struct lum_former_world {
    lum_declarations simulation, local;
    lum_snapshot state;
    uint64_t failures;
} lum_former_world;

/* `former` starts as zeroes. After a failure nothing has changed; otherwise one of the next two must follow. */
lum_status lum_world_set_aside(lum_world *world, lum_former_world *former);

/* Gives the new types the old state. After a failure, lum_world_put_back must follow. */
lum_status lum_world_carry_over(lum_world *world, lum_former_world *former);
void lum_world_put_back(lum_world *world, lum_former_world *former);

/* All zeroes is ready. */
typedef struct lum_type_expiry {
    lum_type *newest; /* of the types that were retired at `noted_at`, or NULL */
    lum_time noted_at;
} lum_type_expiry;

/* Frees retired types, a minute after an earlier call has noted them. A thread may have looked one up just before it
 * was retired, but keeps it only for the length of a call that does not park. */
void lum_world_expire_types(lum_world *world, lum_type_expiry *expiry, lum_time now);

/* The id for a new type of the simulation or of its local world, or 0 if none is left. */
size_t lum_world_choose_id(const lum_world *world, const lum_type *type);
