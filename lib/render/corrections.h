/* Smooths the corrections of a rollback in the picture. An entity whose pose has been corrected is drawn with an error
 * offset, which decays. None of this is part of the world's state. For the main thread, unless a function says so. */
#pragma once

#include "base/id_map.h"
#include "render/previous_poses.h"

/* All zeroes is ready for use. */
typedef struct lum_corrections {
    lum_vector offsets;
    lum_vector places;      /* of uint32_t, by the entity's index: where its offset is, if it has one */
    lum_id_map chunks;      /* the set of those in which an entity has an offset */
    float longest_error_2d; /* the owner sets it to half the height of the view, in units */

    /* The mispredicted timeline, while a correction is under way. */
    bool is_open;
    uint64_t tick;
    lum_previous_poses before, after; /* that tick */
    bool has_before;
    float share;        /* how far between them the picture was */
    lum_vector serials; /* of uint64_t, by the entity's index */
} lum_corrections;

/* Before a rewind. `history` holds the poses from before the world's last tick, and gets stale ones in exchange; or it
 * is NULL. It is not to be called while lum_corrections_are_pending. */
lum_status lum_corrections_begin(lum_corrections *corrections, lum_world *world, lum_previous_poses *history,
                                 float share);

/* With the world at that tick again, and `history` from before it or NULL. At any other tick nothing is smoothed. */
lum_status lum_corrections_end(lum_corrections *corrections, const lum_world *world, const lum_previous_poses *history);

/* After a tick that has begun by moving a root entity from one pose to another. Its descendants are smoothed with it.
 */
lum_status lum_corrections_add(lum_corrections *corrections, const lum_world *world, lum_entity root,
                               const lum_transform *before, const lum_transform *after);

/* Whether the world has been taken back and has yet to catch up, so that the picture is to stay as it was. */
bool lum_corrections_are_pending(const lum_corrections *corrections, const lum_world *world);

/* Once a frame, before its ticks. */
void lum_corrections_decay(lum_corrections *corrections, const lum_world *world, float seconds);

/* Drops every offset, and any correction that is under way. */
void lum_corrections_cancel(lum_corrections *corrections);
void lum_corrections_free(lum_corrections *corrections);

/* The second answers as of the last call of the first. */
lum_status lum_corrections_find_chunks(lum_corrections *corrections, const lum_world *world);
bool lum_corrections_affect_chunk(const lum_corrections *corrections, const lum_table *table, uint32_t chunk);

/* Turns a pose that is `share` of the way through the last tick into the one that is drawn. Returns false if it has
 * left it alone. Any thread, while no system runs. */
bool lum_corrections_apply(const lum_corrections *corrections, const lum_world *world, lum_entity entity, float share,
                           lum_transform *pose);
