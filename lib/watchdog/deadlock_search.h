/* Searches of a dump's graph of waits. Each takes time in proportion to the graph. */
#pragma once

#include "watchdog/process_dump.h"

enum {
    LUM_MAX_CHAIN = 8
};

/* Actors, each held up by the next. */
typedef struct lum_chain {
    size_t length; /* of a longer one, the last LUM_MAX_CHAIN are kept */
    const lum_actor *actors[LUM_MAX_CHAIN];
} lum_chain;

/* Finds cycles of waits that have no timeout. Keeps the first `most`, and returns how many it saw. Once a dump. */
size_t lum_waits_find_cycles(lum_dump *dump, lum_chain *cycles, size_t most);

/* Finds the ways from `start` to the actors that hold it up and are held up by nobody known: those that are running
 * first, and no two that end on like stacks. With no such actor, gives the way to the farthest. Returns how many, at
 * least 1. Once a dump. */
size_t lum_waits_find_causes(const lum_actor *start, lum_chain *chains, size_t most);
