/* Finds what each 2D view sees of each tile map, and puts that in the frame's packet. For the main thread. */
#pragma once

#include "base/id_map.h"
#include "render/views.h"
#include "world/world.h"

/* All zeroes is ready for use. */
typedef struct lum_tile_extractor {
    lum_views views;
    lum_id_map targets; /* by their ids, a lum_gpu_image with the size of each render texture */
    lum_id_map warned;  /* by an entity and a cause */

    /* The grids and the tilesets of the last frame. */
    lum_id_map index;
    lum_list cached;
    uint64_t versions[2]; /* that they are of: the simulation's, and the local world's */
    uint64_t frame, serial;
} lum_tile_extractor;

/* It must be shown every lum_made, in order, before a frame that uses it. Showing some of them twice does no harm. */
lum_status lum_tile_extractor_note_targets(lum_tile_extractor *extractor, const lum_vector *made);

/* Once the packet has its size and its setting, and while no system runs. With `is_held`, tiles that it already has are
 * left as they were. */
lum_status lum_tile_extract(lum_tile_extractor *extractor, lum_world *world, bool is_held, lum_packet *packet);

void lum_tile_extractor_free(lum_tile_extractor *extractor);
