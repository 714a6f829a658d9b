/* Wraps malloc and mmap, with an error message for each failure. */
#include "base/memory.h"

#include "base/compiler.h"
#include "base/status.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    GUARD_SIZE = 1 << 20
};

static void *checked(void *memory, const char *what)
{
    if (!memory)
        lum_fail(LUM_ERROR_NO_MEMORY, "out of memory for %s", what);
    return memory;
}

void *lum_allocate(size_t count, size_t size, const char *what)
{
    return checked(calloc(LUM_MAX(count, 1), LUM_MAX(size, 1)), what);
}

void *lum_allocate_aligned(size_t size, const char *what)
{
    const size_t whole_lines = lum_align_up(size, LUM_CACHE_LINE);
    void *memory = checked(whole_lines < size ? NULL : aligned_alloc(LUM_CACHE_LINE, whole_lines), what);
    return memory ? memset(memory, 0, whole_lines) : NULL;
}

void *lum_reallocate(void *memory, size_t count, size_t size, const char *what)
{
    size_t total;
    return checked(__builtin_mul_overflow(count, size, &total) ? NULL : realloc(memory, LUM_MAX(total, 1)), what);
}

char *lum_copy_string(const char *text, const char *what)
{
    const size_t size = strlen(text) + 1;
    char *copy = lum_allocate(size, 1, what);
    return copy ? memcpy(copy, text, size) : NULL;
}

static void *map(size_t size, int protection, const char *what)
{
    void *pages = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages != MAP_FAILED)
        return pages;
    lum_fail_errno(errno, "cannot map %zu KiB for %s", size / 1024, what);
    return NULL;
}

void *lum_map_pages(size_t size, const char *what)
{
    return map(size, PROT_READ | PROT_WRITE, what);
}

void *lum_map_guarded(size_t size, const char *what)
{
    char *start = map(GUARD_SIZE + size + GUARD_SIZE, PROT_NONE, what);
    if (!start)
        return NULL;
    if (mprotect(start + GUARD_SIZE, size, PROT_READ | PROT_WRITE) == 0)
        return start + GUARD_SIZE;
    lum_fail_errno(errno, "cannot map %zu KiB for %s", size / 1024, what);
    lum_unmap_guarded(start + GUARD_SIZE, size);
    return NULL;
}

void lum_unmap_guarded(void *pages, size_t size)
{
    munmap((char *)pages - GUARD_SIZE, GUARD_SIZE + size + GUARD_SIZE);
}

size_t lum_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}
