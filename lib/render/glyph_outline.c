/* Dilates a glyph's coverage, by stamping an antialiased disc on each pixel of its edge. A pixel's coverage tells how
 * far into it the edge reaches, and so adds to the disc's radius.
 *
 * Stroking the glyph's curves instead would leave holes wherever the stroke is wider than the inside of a letter. */
#include "render/glyph_outline.h"

#include "base/compiler.h"

#include <math.h>

static bool is_inside(const lum_glyph_image *image, int32_t x, int32_t y)
{
    const uint8_t *at = image->coverage + (ptrdiff_t)y * image->pitch + x;
    return x > 0 && y > 0 && x + 1 < image->width && y + 1 < image->height &&
           (*at & at[-1] & at[1] & at[-image->pitch] & at[image->pitch]) == 255;
}

static void stamp_disc(uint8_t *centre, int32_t pitch, int32_t reach, float radius)
{
    const float solid = radius > 1 ? (radius - 1) * (radius - 1) : -1, clear = radius * radius;
    for (int32_t y = -reach; y <= reach; y++) {
        uint8_t *row = centre + (ptrdiff_t)y * pitch;
        for (int32_t x = -reach; x <= reach; x++) {
            const float square = (float)(x * x + y * y);
            if (row[x] == 255 || square >= clear)
                continue;
            const uint8_t coverage = square <= solid ? 255 : (uint8_t)((radius - sqrtf(square)) * 255);
            row[x] = LUM_MAX(row[x], coverage);
        }
    }
}

void lum_glyph_dilate(const lum_glyph_image *image, float radius, uint8_t *corner, int32_t pitch)
{
    const int32_t reach = (int32_t)ceilf(radius);
    for (int32_t y = 0; y < image->height; y++) {
        for (int32_t x = 0; x < image->width; x++) {
            const uint8_t coverage = image->coverage[(ptrdiff_t)y * image->pitch + x];
            if (coverage && !is_inside(image, x, y))
                stamp_disc(corner + (ptrdiff_t)y * pitch + x, pitch, reach, radius + (float)coverage / 255);
        }
    }
}
