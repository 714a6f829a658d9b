/* Gives the scheduler's coroutines frames and ticks to wait for. */
#pragma once

#include "base/pairing_heap.h"
#include "job/coroutine_set.h"
#include "subsystem/engine_state.h"

/* The coroutines of one build of the module, which are cancelled together. */
typedef struct lum_generation {
    lum_coroutine_set coroutine_set;
    uint64_t declaration;         /* that of its build */
    struct lum_generation *older; /* one that has been cancelled, and has yet to end */
} lum_generation;

/* Only the main thread touches it. */
typedef struct lum_coroutines {
    lum_engine *engine;
    lum_generation *generation; /* that new ones join */
    lum_heap by_frame, by_tick; /* the waiters, each by when it is due */
    uint64_t ticks;             /* run so far: unlike the world's count, a restored snapshot does not set it back */
} lum_coroutines;

/* Begins a new generation, which comes in front of the others. */
lum_status lum_coroutines_add_generation(lum_coroutines *coroutines, lum_scheduler *scheduler);

/* Cancels a generation, and runs it as far as it goes. Returns whether all of it has ended. */
bool lum_generation_cancel(lum_generation *generation);

/* Whether a coroutine is left in the generation of that call of `declare`. */
bool lum_coroutines_are_alive(const lum_coroutines *coroutines, uint64_t declaration);

/* Puts the second generation in front of the first. */
void lum_coroutines_swap_generations(lum_coroutines *coroutines);

/* Forgets the older generations that have ended; or with `all`, every one. */
void lum_coroutines_prune(lum_coroutines *coroutines, bool all);

extern const lum_subsystem lum_coroutines_subsystem;

static inline lum_coroutines *lum_coroutines_of(const lum_engine *engine)
{
    return lum_subsystem_state(engine, &lum_coroutines_subsystem);
}
