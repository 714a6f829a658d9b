/* Clustered shading: a view is cut into tiles and slices of depth, and each cell lists the lamps that reach into it.
 *
 * In the lamps' buffer a view has a word for each cluster and one more, which say where its list begins and ends. A
 * list has the index of each lamp's first vector. */
#pragma once

#include "render/lamps.h"

/* Appends a 3D view's clusters to the buffer, and tells the view. `boxes` is scratch. */
void lum_light_clusters_build(lum_lamps *lamps, lum_frame_plan *plan, lum_view *view, lum_vector *boxes);
