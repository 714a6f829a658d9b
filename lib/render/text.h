/* Turns a text into sprites, from an atlas of the glyphs that have been needed. For the render queue. */
#pragma once

#include "render/font_driver.h"
#include "render/gpu_resources.h"

/* All zeroes is ready for use. The driver is loaded for the first text. */
typedef struct lum_typesetter {
    const lum_font_driver *driver;
    lum_foundry *foundry;
    bool has_failed, has_warned;
    lum_id_map faces, glyphs;

    uint8_t *atlas;
    lum_gpu_image *texture;
    uint32_t shelf_top, shelf_height, shelf_end; /* glyphs fill shelves, from the top left */
    uint32_t first_new_row;
    bool is_full; /* a glyph has been left out */
} lum_typesetter;

/* Appends lum_gpu_sprite, in pixels. `at` is the place of the note's anchor. Only a lack of memory is a failure: a font
 * that cannot be had is a warning. */
lum_status lum_typeset(lum_typesetter *setter, lum_gpu_resources *library, const lum_overlay_item *note,
                       const char *text, lum_vec2 at, float scale, lum_vector *sprites);

/* Forgets every glyph, so that those of one frame have the atlas to themselves. */
void lum_typesetter_clear(lum_typesetter *setter);

/* Sends the new glyphs to `texture`. */
lum_status lum_typesetter_upload(lum_typesetter *setter, const lum_gpu_resources *library);

void lum_typesetter_free(lum_typesetter *setter, const lum_gpu_resources *library);
