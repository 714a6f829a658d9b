/* An arena allocator: memory is handed out by bumping a pointer, and freed all at once. Each thread bumps its own. */
#pragma once

#include "base/thread.h"

#include <stdatomic.h>

enum {
    LUM_ARENA_LIMIT = 1 << 30 /* for one thread, between two recyclings */
};

typedef struct lum_arena lum_arena;

/* All zeroes is ready for use. */
typedef struct lum_arenas {
    _Atomic(lum_arena *) newest; /* heads the list of them all */
    lum_arena *by_thread[LUM_MAX_THREADS];
} lum_arenas;

/* Not cleared, and aligned to 16 bytes, or to 64 if `size` is a multiple of that. Returns NULL after lum_fail has
 * named `what`. Any thread. */
void *lum_arenas_allocate(lum_arenas *arenas, size_t size, const char *what);

/* Takes everything back, and poisons it under ASan. The memory is kept, so a steady load allocates nothing. */
void lum_arenas_recycle(lum_arenas *arenas);

void lum_arenas_free(lum_arenas *arenas);
