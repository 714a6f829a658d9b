/* A text that has been shaped and broken into lines, and where those lines lie at a size and an alignment. */
#pragma once

#include "text/text_driver.h"

#include <lumina/draw.h>

typedef struct lum_font {
    const lum_text_driver *driver;
    lum_font_set *set;
    lum_font_metrics metrics;
    uint64_t serial; /* of its asset's version, or 0 for the system's */
} lum_font;

typedef struct lum_text_layout {
    const lum_font *font;
    float wrap_width, width; /* in ems; the second is that of the widest line */
    lum_shaped_text shaped;
    uint32_t count;          /* of characters */
    const uint32_t *offsets; /* where each begins in `text`, and then `length` */
    const char *text;
    uint32_t length;
    size_t size; /* of all its memory */
} lum_text_layout;

/* For free(). Returns NULL after lum_fail. */
lum_text_layout *lum_text_layout_create(const lum_font *font, const char *text, uint32_t length, float wrap_width);

/* What is chosen for a text in a lum_text_desc, once its defaults are in. */
typedef struct lum_text_format {
    float font_size, wrap_width;
    float anchor; /* from 0 at the left to 1 */
    lum_text_align align;
} lum_text_format;

static inline lum_text_format lum_text_format_of(const lum_text_desc *desc)
{
    return (lum_text_format){ desc->font_size, desc->wrap_width, desc->anchor.x, desc->align };
}

/* A layout in points, from the top left of the box that its lines are aligned in. */
typedef struct lum_text_block {
    const lum_text_layout *layout;
    lum_text_format format;
    float line_height;
    lum_vec2 size;
} lum_text_block;

lum_text_block lum_text_block_make(const lum_text_layout *layout, lum_text_format format);

/* The top left corner of a line. */
lum_vec2 lum_text_block_place_line(const lum_text_block *block, uint32_t line);
