/* Reading a directory without opendir, which allocates. */
#pragma once

#include <dirent.h>
#include <stddef.h>
#include <sys/types.h>
#include <unistd.h>

typedef struct lum_listing {
    int folder;
    ssize_t position, length;
    struct dirent64 entries[16];
} lum_listing;

/* `folder` is an open directory, which is read from its start. */
static inline lum_listing lum_listing_start(int folder)
{
    lseek(folder, 0, SEEK_SET);
    return (lum_listing){ .folder = folder };
}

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
