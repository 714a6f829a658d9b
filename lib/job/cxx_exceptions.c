/* The list of the C++ runtimes in the process, and the saving and restoring of their exception state.
 *
 * The library links no C++ runtime, and cannot look one up by name: a module may hide a copy of its own. So api.h has
 * each C++ source file add its runtime's __cxa_get_globals as it is loaded, and remove it as it is unloaded. */
#include "job/cxx_exceptions.h"

#include <lumina/log.h>

#include <pthread.h>

typedef struct runtime {
    lum_cxx_runtime *get_state; /* NULL in a free slot */
    size_t users;
} runtime;

/* A runtime keeps its slot, by which parked jobs have saved its state. The lock also keeps it loaded during a call. */
static runtime runtimes[LUM_MAX_CXX_RUNTIMES];
static uint32_t slots_used; /* none after these has ever been */
static pthread_mutex_t runtimes_lock = PTHREAD_MUTEX_INITIALIZER;
_Atomic uint32_t lum_cxx_runtimes_version = 1;

static runtime *find(lum_cxx_runtime *get_state)
{
    for (runtime *slot = runtimes; slot < runtimes + LUM_MAX_CXX_RUNTIMES; slot++)
        if (slot->get_state == get_state)
            return slot;
    return NULL;
}

void lum_cxx_runtime_add(lum_cxx_runtime *get_state)
{
    if (!get_state)
        return;
    /* The first use of a library's thread-locals may take the loader's lock, which must not happen under ours. */
    get_state();
    pthread_mutex_lock(&runtimes_lock);
    runtime *slot = find(get_state);
    slot = slot ? slot : find(NULL);
    if (slot && slot->users++ == 0) {
        slot->get_state = get_state;
        slots_used = LUM_MAX(slots_used, (uint32_t)(slot - runtimes) + 1);
        atomic_fetch_add(&lum_cxx_runtimes_version, 1);
    }
    pthread_mutex_unlock(&runtimes_lock);
    if (!slot)
        LUM_LOG_ERROR("job",
                      "%d C++ runtimes are loaded, which is the limit, so jobs that use another must not wait during "
                      "an exception; link the C++ library dynamically",
                      LUM_MAX_CXX_RUNTIMES);
}

void lum_cxx_runtime_remove(lum_cxx_runtime *get_state)
{
    pthread_mutex_lock(&runtimes_lock);
    runtime *slot = get_state ? find(get_state) : NULL;
    if (slot && --slot->users == 0) {
        slot->get_state = NULL;
        atomic_fetch_add(&lum_cxx_runtimes_version, 1);
    }
    pthread_mutex_unlock(&runtimes_lock);
}

/* A program in C may link a C++ library that includes none of our headers, and that calls back into code that waits. */
static lum_cxx_runtime programs_runtime __attribute__((weakref("__cxa_get_globals")));

__attribute__((constructor)) static void add_programs_runtime(void)
{
    lum_cxx_runtime_add(programs_runtime);
}

static void refresh(lum_exception_cache *cache)
{
    static const lum_exception_state no_runtime = { 0 }, several_runtimes = { .uncaught = 1 };
    if (LUM_LIKELY(cache->version == atomic_load(&lum_cxx_runtimes_version)))
        return;
    pthread_mutex_lock(&runtimes_lock);
    cache->version = atomic_load(&lum_cxx_runtimes_version);
    cache->count = 0;
    cache->summary = &no_runtime;
    for (uint32_t i = 0; i < slots_used; i++) {
        cache->states[i] = runtimes[i].get_state ? runtimes[i].get_state() : NULL;
        if (!cache->states[i])
            continue;
        cache->summary = cache->count ? &several_runtimes : cache->states[i];
        cache->count = i + 1;
    }
    pthread_mutex_unlock(&runtimes_lock);
}

static bool is_active(const lum_exception_state *state)
{
    return state && (state->caught || state->uncaught);
}

bool lum_exceptions_search(lum_exception_cache *cache)
{
    refresh(cache);
    for (uint32_t i = 0; i < cache->count; i++)
        if (is_active(cache->states[i]))
            return true;
    return false;
}

void lum_exceptions_save(lum_exception_cache *cache, lum_saved_exceptions *saved)
{
    refresh(cache);
    *saved = (lum_saved_exceptions){ 0 };
    for (uint32_t i = 0; i < cache->count; i++) {
        if (is_active(cache->states[i])) {
            saved->states[i] = *cache->states[i];
            *cache->states[i] = (lum_exception_state){ 0 };
        }
    }
}

void lum_exceptions_restore(lum_exception_cache *cache, const lum_saved_exceptions *saved)
{
    refresh(cache);
    for (uint32_t i = 0; i < cache->count; i++)
        if (cache->states[i] && is_active(&saved->states[i]))
            *cache->states[i] = saved->states[i];
}
