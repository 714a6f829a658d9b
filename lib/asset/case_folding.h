/* Finding a file without regard to the case of its name. */
#pragma once

#include "base/id_map.h"

#include <pthread.h>

/* The names in the folders that have been searched. */
typedef struct lum_listings {
    pthread_mutex_t lock;
    lum_id_map folders; /* by a hash of the path */
    size_t size;        /* in bytes */
    uint64_t reads;     /* how many times a folder has been read */
} lum_listings;

void lum_listings_init(lum_listings *listings);
void lum_listings_free(lum_listings *listings);

/* Gives `name` the case of a file in `folder`, or returns false. Of several it takes the least, so that the order of
 * the folder does not decide. Any thread. io_uring cannot list a folder, so this blocks. */
bool lum_listings_correct(lum_listings *listings, const char *folder, char *name);
