/* Gives the omitted fields of built-in components their defaults, once, as a value enters the world.
 *
 * A value that is copied in is resolved at once. One that is assigned in place is resolved when its writer has
 * finished: a batch's by the thread that ran it, and the owner's before any other system runs or the state is read
 * whole. Resolving stamps nothing, since the write has done so, and leaves a marked value as it is. */
#pragma once

#include "world/world.h"

#include <lumina/zeros.h>

/* Just after the component has been declared. */
void lum_defaults_attach(lum_world *world, lum_component component, void (*resolve)(void *values, size_t count));

/* The rows of a batch, in the columns that its system has just opened for writing. On the thread that ran it. */
void lum_defaults_resolve_piece(const lum_world *world, const lum_system *system, const lum_batch_range *piece);

/* What the owner has opened for writing since the last call. The owner, while no system runs. */
void lum_defaults_resolve_pending(lum_world *world);

/* Refuses a descriptor's .zeros unless it is 0 or the mark. */
lum_status lum_zeros_check(uint64_t zeros, const char *function);

static inline void lum_defaults_resolve(const lum_type *type, void *values, size_t count)
{
    if (LUM_UNLIKELY(type->resolve_defaults))
        type->resolve_defaults(values, count);
}

/* Marks a value, and returns true if it had no mark. */
static inline bool lum_zeros_mark(uint32_t *zeros)
{
    if (LUM_LIKELY(*zeros == LUM_ZEROS_LITERAL))
        return false;
    *zeros = LUM_ZEROS_LITERAL;
    return true;
}

static inline float lum_or_default(float value, float otherwise)
{
    return value != 0 ? value : otherwise;
}
