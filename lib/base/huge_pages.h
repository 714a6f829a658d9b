/* Asks for transparent huge pages under heap memory. */
#pragma once

#include "base/compiler.h"
#include "base/memory.h"

#include <stdint.h>
#include <sys/mman.h>

enum {
    LUM_HUGE_PAGE_SIZE = 2 * 1024 * 1024
};

/* For a block that is about to be written whole, where page faults would cost more than the writing. The advice covers
 * all of its pages, since splitting a mapping of malloc's would keep realloc from moving it. */
static inline void lum_advise_huge_pages(void *block, size_t size)
{
    if (size < (size_t)2 * LUM_HUGE_PAGE_SIZE)
        return;
    const size_t lead = (uintptr_t)block % lum_page_size();
    madvise((char *)block - lead, lead + size, MADV_HUGEPAGE);
}
