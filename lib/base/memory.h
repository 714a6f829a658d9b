/* Allocation that explains its failures. Each call returns NULL after lum_fail has named `what`, as in "a mutex".
 * Heap memory goes back through free(). */
#pragma once

#include <stddef.h>

/* Zeroed. */
void *lum_allocate(size_t count, size_t size, const char *what);

/* Zeroed, and on cache lines of its own. */
void *lum_allocate_aligned(size_t size, const char *what);

/* On failure `memory` is left as it was. */
void *lum_reallocate(void *memory, size_t count, size_t size, const char *what);

char *lum_copy_string(const char *text, const char *what);

/* Zeroed pages that cost nothing until touched. They go back through munmap(). */
void *lum_map_pages(size_t size, const char *what);

/* The same, between two stretches of 1 MiB that fault, so that no overrun of other memory reaches them. */
void *lum_map_guarded(size_t size, const char *what);
void lum_unmap_guarded(void *pages, size_t size);

size_t lum_page_size(void);
