/* Finds the vertices of a mesh that are the same, and smooths normals across those. */
#pragma once

#include "drivers/model/decoder.h"

/* Each record is `width` words, and they are compared bit for bit. Gives each the number of its kind, from 0 in the
 * order of their first coming. */
bool lum_weld(lum_model_decoder *decoder, const void *records, uint32_t count, size_t width, uint32_t *kinds,
              uint32_t *kind_count);

/* Both arrays have three items for each triangle. A corner's normal is the mean of those of the triangles that meet
 * there and are within 60 degrees of its own. */
bool lum_smooth_normals(lum_model_decoder *decoder, const lum_vec3 *positions, uint32_t count, lum_vec3 *normals);
