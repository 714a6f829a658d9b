/* A texture of the glyphs that have been needed, packed in shelves. For the render queue. */
#pragma once

#include "render/gpu_resources.h"
#include "text/layout.h"

/* In whole quarters of a pixel. */
typedef struct lum_glyph_style {
    float size;
    float outline; /* by which it is grown all around */
    float shift;   /* to the right, below 1 */
} lum_glyph_style;

typedef struct lum_atlas_glyph {
    uint16_t region[4]; /* with no width, there is nothing to draw */
    lum_vec2 offset;    /* of its top left corner, from the pen */
    uint64_t frame;     /* of its last use */
} lum_atlas_glyph;

/* All zeroes is ready for use. */
typedef struct lum_glyph_atlas {
    lum_id_map glyphs;
    uint8_t *texels;
    lum_gpu_image *texture;
    uint32_t shelf_top, shelf_height, shelf_end;
    uint32_t first_new_row;

    uint64_t frame;
    size_t used_area;  /* of the glyphs of this frame */
    uint32_t halvings; /* of the largest size, since one frame's glyphs did not fit */
    bool is_full;      /* a glyph has been left out */
    bool is_fresh;     /* it has been cleared in this frame */
    bool has_warned;
} lum_glyph_atlas;

void lum_glyph_atlas_begin_frame(lum_glyph_atlas *atlas);

/* In pixels. A larger glyph is to be stretched from one of this size. */
float lum_glyph_atlas_largest_size(const lum_glyph_atlas *atlas);

/* Returns NULL after lum_fail, for lack of memory. */
const lum_atlas_glyph *lum_glyph_atlas_find(lum_glyph_atlas *atlas, const lum_font *font, const lum_glyph *glyph,
                                            lum_glyph_style style);

/* If a glyph has been left out, makes room and returns true. All of the frame's glyphs must then be found again. */
bool lum_glyph_atlas_make_room(lum_glyph_atlas *atlas);

/* Sends the new glyphs to `texture`. */
lum_status lum_glyph_atlas_upload(lum_glyph_atlas *atlas, const lum_gpu_resources *library);

void lum_glyph_atlas_free(lum_glyph_atlas *atlas, const lum_gpu_resources *library);
