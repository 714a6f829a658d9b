/* Grows and frees vectors. A small vector lives on the heap. A large one is a mapping, which grows without being
 * copied, costs nothing for the capacity that it has not touched, and can have huge pages. */
#include "base/vector.h"

#include "base/huge_pages.h"
#include "base/memory.h"
#include "base/status.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    LEAST_CAPACITY = LUM_CACHE_LINE,
    LEAST_MAPPED = 256 * 1024,
};

static void *remap(const lum_vector *vector, size_t capacity)
{
    void *bytes = mremap(vector->bytes, vector->capacity, capacity, MREMAP_MAYMOVE);
    return bytes == MAP_FAILED ? NULL : bytes;
}

static void *move(const lum_vector *vector, size_t capacity, const char *what)
{
    void *bytes = capacity < LEAST_MAPPED ? lum_allocate_aligned(capacity, what) : lum_map_pages(capacity, what);
    if (bytes && vector->bytes) {
        memcpy(bytes, vector->bytes, vector->capacity);
        free(vector->bytes);
    }
    return bytes;
}

bool lum_vector_grow(lum_vector *vector, size_t wanted, const char *what)
{
    void *bytes = NULL;
    size_t capacity = LUM_MAX(vector->capacity, LEAST_CAPACITY);
    if (wanted <= SIZE_MAX / 4) {
        while (capacity < wanted)
            capacity *= 2;
        bytes = vector->capacity < LEAST_MAPPED ? move(vector, capacity, what) : remap(vector, capacity);
    }
    if (!bytes) {
        lum_fail(LUM_ERROR_NO_MEMORY, "out of memory for %s (%zu bytes)", what, wanted);
        return false;
    }
    if (capacity >= LUM_HUGE_PAGE_SIZE)
        madvise(bytes, capacity, MADV_HUGEPAGE);
    vector->bytes = bytes;
    vector->capacity = capacity;
    return true;
}

bool lum_vector_set_writable(lum_vector *vector, bool is_writable, const char *what)
{
    if (!lum_vector_reserve(vector, LEAST_MAPPED, what))
        return false;
    if (mprotect(vector->bytes, vector->capacity, is_writable ? PROT_READ | PROT_WRITE : PROT_READ) == 0)
        return true;
    lum_fail_errno(errno, "cannot protect %s", what);
    return false;
}

void lum_vector_free(lum_vector *vector)
{
    if (vector->capacity < LEAST_MAPPED)
        free(vector->bytes);
    else
        munmap(vector->bytes, vector->capacity);
    *vector = (lum_vector){ 0 };
}
