/* Cutting a loaded library's tie to its file. */
#pragma once

#include <lumina/status.h>

#include <link.h>

/* A loaded library's program headers. */
typedef struct lum_segments {
    const ElfW(Phdr) * headers;
    size_t count;
    uintptr_t bias; /* what was added to the file's addresses */
} lum_segments;

/* `library` is from dlopen. */
lum_segments lum_segments_of(void *library);
bool lum_segments_contain(const lum_segments *segments, uintptr_t address);

/* Backs the library's pages with `copy`, a writable duplicate of the file `original`. Their addresses and contents stay
 * the same, also after a failure. No other thread may write to the library's variables meanwhile. */
lum_status lum_segments_detach(const lum_segments *segments, int original, int copy);
