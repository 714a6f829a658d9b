/* A recent snapshot and the entries since, for a report to write at any moment, with no lock. */
#pragma once

#include "replay/replay_file.h"
#include "save/spare_pages.h"

/* A mapping of its own. */
typedef struct lum_segment {
    lum_snapshot snapshot;
    size_t head_size;      /* how much of `entries` goes before the snapshot */
    _Atomic size_t length; /* the entries before it are finished */
    char entries[64 << 20];
} lum_segment;

/* All zeroes is empty. */
typedef struct lum_black_box {
    lum_segment *segments[2];       /* NULL until first used */
    _Atomic(lum_segment *) current; /* or NULL */
    _Atomic(lum_segment *) pinned;  /* the one that a report is writing */
    bool has_complained, is_outgrown;
} lum_black_box;

/* For the main thread. Neither fails: what does not fit leaves the box empty until its next restart. */
void lum_black_box_restart(lum_black_box *box, const lum_world *world, const lum_vector *head, lum_spare_pages *spare);
void lum_black_box_add(lum_black_box *box, const lum_vector *entries);

/* How much it holds, and a return to an earlier such length since its restart. */
size_t lum_black_box_length(lum_black_box *box);
void lum_black_box_truncate(lum_black_box *box, size_t length);

/* Safe in a signal handler, for one thread at a time. The second returns false if there is nothing, or the write fails.
 */
uint64_t lum_black_box_size(lum_black_box *box);
bool lum_black_box_write(lum_black_box *box, int descriptor, const lum_fault *fault);

/* Once no report can use it. */
void lum_black_box_free(lum_black_box *box);
