/* Fails calls on demand, and keeps a ledger of what the others acquire. */
#include "sweep/faults.h"

#include "support/test.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>

enum {
    MAX_HELD = 1 << 16
};

typedef struct holding {
    uintptr_t key;
    const char *what;
} holding;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    bool active, lasting, spares;
    size_t first, calls, descriptors, held_count;
    const char *victim;
    holding held[MAX_HELD];
} ledger;

static size_t count_descriptors(void)
{
    size_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    REQUIRE(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

void faults_begin(size_t first, bool lasting)
{
    const size_t descriptors = count_descriptors();
    pthread_mutex_lock(&lock);
    ledger.active = true;
    ledger.lasting = lasting;
    ledger.spares = false;
    ledger.first = first;
    ledger.calls = ledger.held_count = 0;
    ledger.descriptors = descriptors;
    ledger.victim = NULL;
    pthread_mutex_unlock(&lock);
}

void faults_spare(bool spares)
{
    pthread_mutex_lock(&lock);
    ledger.spares = spares;
    pthread_mutex_unlock(&lock);
}

size_t faults_calls(void)
{
    pthread_mutex_lock(&lock);
    const size_t calls = ledger.calls;
    pthread_mutex_unlock(&lock);
    return calls;
}

const char *faults_victim(void)
{
    pthread_mutex_lock(&lock);
    const char *victim = ledger.victim;
    pthread_mutex_unlock(&lock);
    return victim;
}

const char *faults_end(void)
{
    pthread_mutex_lock(&lock);
    ledger.active = false;
    const char *left = ledger.held_count ? ledger.held[0].what : NULL;
    pthread_mutex_unlock(&lock);
    return !left && count_descriptors() > ledger.descriptors ? "a descriptor" : left;
}

static bool fails(const char *function, int error_number)
{
    pthread_mutex_lock(&lock);
    const bool counts = ledger.active && !ledger.spares;
    ledger.calls += counts;
    const bool failing =
        counts && ledger.first && (ledger.lasting ? ledger.calls >= ledger.first : ledger.calls == ledger.first);
    if (failing && !ledger.victim)
        ledger.victim = function;
    pthread_mutex_unlock(&lock);
    if (failing)
        errno = error_number;
    return failing;
}

static void enter(uintptr_t key, const char *what)
{
    pthread_mutex_lock(&lock);
    const bool full = ledger.held_count == MAX_HELD;
    if (ledger.active && key && !full)
        ledger.held[ledger.held_count++] = (holding){ key, what };
    pthread_mutex_unlock(&lock);
    if (full) {
        faults_end();
        ledger.held_count = 0;
        ck_abort_msg("a scenario may hold %d things at once", MAX_HELD);
    }
}

/* Counting from 1, or 0. The lock is held, and a sanitizer's checks of this loop would double the time of a sweep. */
static __attribute__((noinline, no_sanitize("address", "thread", "undefined"))) size_t place_of(uintptr_t key)
{
    size_t at = ledger.held_count;
    while (at && ledger.held[at - 1].key != key)
        at--;
    return at;
}

/* Call it before the release, after which another thread could acquire the same key. Returns whether it was there. */
static bool strike_out(uintptr_t key)
{
    pthread_mutex_lock(&lock);
    const size_t at = place_of(key);
    if (at)
        ledger.held[at - 1] = ledger.held[--ledger.held_count];
    pthread_mutex_unlock(&lock);
    return at > 0;
}

static void *entered(void *memory, const char *what)
{
    enter(memory == MAP_FAILED ? 0 : (uintptr_t)memory, what);
    return memory;
}

#define WRAPPER(type, name, ...)     \
    type __real_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__)

WRAPPER(void *, malloc, size_t size)
{
    return fails("malloc", ENOMEM) ? NULL : entered(__real_malloc(size), "a block from malloc");
}

WRAPPER(void *, calloc, size_t count, size_t size)
{
    return fails("calloc", ENOMEM) ? NULL : entered(__real_calloc(count, size), "a block from calloc");
}

WRAPPER(void *, aligned_alloc, size_t alignment, size_t size)
{
    return fails("aligned_alloc", ENOMEM)
               ? NULL
               : entered(__real_aligned_alloc(alignment, size), "a block from aligned_alloc");
}

WRAPPER(void *, realloc, void *memory, size_t size)
{
    if (fails("realloc", ENOMEM))
        return NULL;
    const bool tracked = !memory || strike_out((uintptr_t)memory);
    void *moved = __real_realloc(memory, size);
    return tracked ? entered(moved, "a block from realloc") : moved;
}

WRAPPER(void, free, void *memory)
{
    strike_out((uintptr_t)memory);
    __real_free(memory);
}

WRAPPER(void *, mmap, void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    if (fails("mmap", ENOMEM))
        return MAP_FAILED;
    void *pages = __real_mmap(address, size, protection, flags, file, offset);
    return flags & MAP_FIXED ? pages : entered(pages, "a mapping");
}

WRAPPER(int, munmap, void *address, size_t size)
{
    strike_out((uintptr_t)address);
    return __real_munmap(address, size);
}

WRAPPER(int, mprotect, void *address, size_t size, int protection)
{
    return fails("mprotect", ENOMEM) ? -1 : __real_mprotect(address, size, protection);
}

WRAPPER(int, eventfd, unsigned count, int flags)
{
    return fails("eventfd", EMFILE) ? -1 : __real_eventfd(count, flags);
}

WRAPPER(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *data)
{
    const int error = fails("pthread_create", EAGAIN) ? EAGAIN : __real_pthread_create(thread, attributes, run, data);
    if (!error)
        enter((uintptr_t)*thread, "a thread");
    return error;
}

WRAPPER(int, pthread_join, pthread_t thread, void **result)
{
    strike_out((uintptr_t)thread);
    return __real_pthread_join(thread, result);
}
