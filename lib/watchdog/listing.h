/* Reading a directory without opendir, which allocates. */
#pragma once

#include <dirent.h>
#include <stddef.h>
#include <sys/types.h>

/* Set `folder` to an open directory, and the rest to zero. */
typedef struct lum_listing {
    int folder;
    ssize_t position, length;
    struct dirent64 entries[16];
} lum_listing;

/* The next name, which lasts until the next call, or NULL. */
static inline const char *lum_listing_next(lum_listing *listing)
{
    if (listing->position == listing->length) {
        listing->position = 0;
        listing->length = getdents64(listing->folder, listing->entries, sizeof listing->entries);
    }
    if (listing->length <= 0)
        return NULL;
    const struct dirent64 *entry = (const void *)((const char *)listing->entries + listing->position);
    listing->position += entry->d_reclen;
    return entry->d_name;
}
