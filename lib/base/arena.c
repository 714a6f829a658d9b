/* Implements the arena allocator as a chain of blocks, each twice the size of the last. Recycling keeps only the
 * largest. */
#include "base/arena.h"

#include "base/memory.h"
#include "base/spinlock.h"
#include "base/status.h"

#include <stdlib.h>
#include <sys/mman.h>

#if LUM_ASAN
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

enum {
    FIRST_BLOCK_SIZE = 256 * 1024,
    HEADER_SIZE = 64,
    RED_ZONE = LUM_ASAN ? 16 : 0,
};

typedef struct block {
    struct block *older;
    size_t size;
} block;

struct lum_arena {
    lum_spinlock lock; /* its thread takes it alone, but for recycling */
    block *newest;
    size_t used;  /* of the newest block, with its header */
    size_t total; /* asked for since the last recycling */
    lum_arena *next;
};

static void free_blocks(block *chain)
{
    for (block *older; chain; chain = older) {
        older = chain->older;
        ASAN_UNPOISON_MEMORY_REGION(chain, chain->size);
        munmap(chain, chain->size);
    }
}

static LUM_COLD bool add_block(lum_arena *arena, size_t room, const char *what)
{
    size_t size = arena->newest ? arena->newest->size * 2 : FIRST_BLOCK_SIZE;
    while (size < HEADER_SIZE + room)
        size *= 2;
    block *fresh = lum_map_pages(size, what);
    if (!fresh)
        return false;
    *fresh = (block){ arena->newest, size };
    ASAN_POISON_MEMORY_REGION((char *)fresh + HEADER_SIZE, size - HEADER_SIZE);
    arena->newest = fresh;
    arena->used = HEADER_SIZE;
    return true;
}

static void *bump(lum_arena *arena, size_t size, const char *what)
{
    if (size > LUM_ARENA_LIMIT - arena->total) {
        lum_fail(LUM_ERROR_LIMIT, "%zu more bytes of %s would pass the limit of 1 GiB for one thread", size, what);
        return NULL;
    }
    const size_t room = LUM_MAX(size, 1) + RED_ZONE;
    arena->used = lum_align_up(arena->used, size % 64 ? 16 : 64);
    if ((!arena->newest || room > arena->newest->size - arena->used) && !add_block(arena, room, what))
        return NULL;
    void *start = (char *)arena->newest + arena->used;
    ASAN_UNPOISON_MEMORY_REGION(start, size);
    arena->used += room;
    arena->total += size;
    return start;
}

static lum_arena *own_arena(lum_arenas *arenas, const char *what)
{
    const int slot = lum_thread_register();
    if (slot < 0)
        return NULL;
    lum_arena *arena = arenas->by_thread[slot];
    if (!arena && (arena = arenas->by_thread[slot] = lum_allocate_aligned(sizeof *arena, what))) {
        arena->next = atomic_load(&arenas->newest);
        while (!atomic_compare_exchange_weak(&arenas->newest, &arena->next, arena))
            continue;
    }
    return arena;
}

void *lum_arenas_allocate(lum_arenas *arenas, size_t size, const char *what)
{
    lum_arena *arena = own_arena(arenas, what);
    if (!arena)
        return NULL;
    lum_spinlock_lock(&arena->lock);
    void *memory = bump(arena, size, what);
    lum_spinlock_unlock(&arena->lock);
    return memory;
}

void lum_arenas_recycle(lum_arenas *arenas)
{
    for (lum_arena *arena = atomic_load(&arenas->newest); arena; arena = arena->next) {
        lum_spinlock_lock(&arena->lock);
        if (arena->newest) {
            free_blocks(arena->newest->older);
            arena->newest->older = NULL;
            ASAN_POISON_MEMORY_REGION((char *)arena->newest + HEADER_SIZE, arena->used - HEADER_SIZE);
            arena->used = HEADER_SIZE;
            arena->total = 0;
        }
        lum_spinlock_unlock(&arena->lock);
    }
}

void lum_arenas_free(lum_arenas *arenas)
{
    for (lum_arena *arena = atomic_load(&arenas->newest), *next; arena; arena = next) {
        next = arena->next;
        free_blocks(arena->newest);
        free(arena);
    }
}
