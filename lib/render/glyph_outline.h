/* The outline of a glyph, as an image to be drawn beneath it. */
#pragma once

#include "text/text_driver.h"

/* Grows a copy of the glyph by `radius` pixels all around. `corner` is the copy's top left texel, and there is room for
 * `ceilf(radius)` more on each side. */
void lum_glyph_dilate(const lum_glyph_image *image, float radius, uint8_t *corner, int32_t pitch);
