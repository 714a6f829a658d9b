/* Keeps C++ exception state with the job that owns it.
 *
 * A C++ runtime has, for each thread, the exceptions that are being handled and a count of those that are unwinding.
 * Code that leaves its thread to other jobs moves both to its own stack, and puts them back on whichever thread it
 * resumes. So every job starts with none. Nearly always there is nothing to move, and one inline test tells that. */
#pragma once

#include "base/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    LUM_MAX_CXX_RUNTIMES = 64
};

/* The Itanium C++ ABI's __cxa_eh_globals. */
typedef struct lum_exception_state {
    void *caught;
    unsigned uncaught;
} lum_exception_state;

/* Where each runtime has one thread's state. Only that thread uses it. */
typedef struct lum_exception_cache {
    uint32_t version;                   /* of the list of runtimes; 0 is always out of date */
    uint32_t count;                     /* of `states`, some of which may be NULL */
    const lum_exception_state *summary; /* if this is empty, all are */
    lum_exception_state *states[LUM_MAX_CXX_RUNTIMES];
} lum_exception_cache;

typedef struct lum_saved_exceptions {
    lum_exception_state states[LUM_MAX_CXX_RUNTIMES];
} lum_saved_exceptions;

extern __attribute__((visibility("hidden"))) _Atomic uint32_t lum_cxx_runtimes_version;

/* Whether the calling thread is handling an exception, or unwinding for one. It brings the cache up to date. */
bool lum_exceptions_search(lum_exception_cache *cache);

/* False if the calling thread has no exception. It calls nothing, and is sometimes true in vain. */
static LUM_INLINE bool lum_exceptions_possible(const lum_exception_cache *cache)
{
    return LUM_UNLIKELY(cache->version != atomic_load(&lum_cxx_runtimes_version) ||
                        ((uintptr_t)cache->summary->caught | cache->summary->uncaught));
}

/* As lum_exceptions_search, but usually without a call. */
static LUM_INLINE bool lum_exceptions_active(lum_exception_cache *cache)
{
    return lum_exceptions_possible(cache) && lum_exceptions_search(cache);
}

/* Moves the calling thread's exceptions to `saved`, and back to a thread that has none. */
void lum_exceptions_save(lum_exception_cache *cache, lum_saved_exceptions *saved);
void lum_exceptions_restore(lum_exception_cache *cache, const lum_saved_exceptions *saved);
