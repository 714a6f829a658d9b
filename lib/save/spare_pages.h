/* Memory for the next snapshot, whose pages have been faulted in. A copy into fresh pages takes the main thread three
 * to twelve times as long. */
#pragma once

#include "world/world.h"

#include <lumina/job.h>

#include <pthread.h>

/* All zeroes is empty. */
typedef struct lum_spare_pages {
    pthread_mutex_t lock;
    lum_vector pages; /* writable; its length is how much has been faulted in */

    lum_counter prefaulting;
    size_t wanted; /* by that job */
} lum_spare_pages;

/* Any thread. The first returns an empty vector while somebody else has them. The second leaves `pages` empty, and
 * frees the smaller if there are two. */
lum_vector lum_spare_pages_take(lum_spare_pages *spare);
void lum_spare_pages_give(lum_spare_pages *spare, lum_vector *pages);

/* If the world has outgrown them, has a background job fault in more, up to 1 GiB. A failure only costs time later. The
 * world's owner, at rest. */
void lum_spare_pages_prefault(lum_spare_pages *spare, const lum_world *world);

/* Waits for that job. */
void lum_spare_pages_free(lum_spare_pages *spare);
