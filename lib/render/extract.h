/* Finds the chunks of the world that the render queue does not have as they are, and copies those. For the main thread.
 */
#pragma once

#include "render/proxy_copy.h"

/* What has been extracted from one world. */
typedef struct lum_extracted_world {
    lum_previous_poses history;
    lum_vector tables[LUM_BLOCK_KINDS]; /* by the table's index: what has been sent of it */
    uint64_t version;                   /* the world's, at the last gathering */
    size_t parameter_types_size;        /* the length of the extractor's, then */
    uint64_t tick;                      /* the one that the history is from before, or 0 */
} lum_extracted_world;

/* All zeroes is ready for use. */
typedef struct lum_extractor {
    lum_extracted_world simulation, local; /* frames move the second, so it has no history */
    lum_corrections corrections;           /* of the first */
    lum_vector free_slots[LUM_BLOCK_KINDS];
    uint32_t slot_counts[LUM_BLOCK_KINDS];
    lum_vector parameter_types; /* of uint64_t; the caller may add to them */
    lum_vector tasks;
    bool warned;
} lum_extractor;

/* Before the last tick of a frame that is to be interpolated. */
lum_status lum_extractor_remember(lum_extractor *extractor, lum_world *world);

/* After a rewind or a load. The remembered poses are of another timeline, so nothing is interpolated until the next
 * lum_extractor_remember. */
void lum_extractor_forget(lum_extractor *extractor);

/* As lum_render_begin_correction and lum_render_end_correction. `share` is that of the last frame. */
lum_status lum_extractor_begin_correction(lum_extractor *extractor, lum_world *world, float share);
lum_status lum_extractor_end_correction(lum_extractor *extractor, const lum_world *world);

/* Fills the packet's changes and its setting. May park. */
lum_status lum_extract(lum_extractor *extractor, lum_world *world, float share, lum_block_pool *pool,
                       lum_packet *packet);

/* The pose that lum_extract gives one entity. Returns false if it has none. */
bool lum_extract_pose(const lum_extractor *extractor, const lum_world *world, float share, lum_entity entity,
                      lum_transform *pose);

void lum_extractor_free(lum_extractor *extractor);
