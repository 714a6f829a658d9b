/* Keeps the driver's layout of a text in one allocation, and aligns its lines.
 *
 * Every line is as high as the text's own font asks, so a character from another font moves nothing. */
#include "text/layout.h"

#include "base/compiler.h"
#include "base/memory.h"
#include "text/sanitize.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void *append(char **end, const void *items, size_t size)
{
    if (size)
        memcpy(*end, items, size);
    *end += size;
    return *end - size;
}

/* Returns a copy of `from` and of all that it points at. */
static lum_text_layout *copy(lum_text_layout from)
{
    lum_shaped_text *shaped = &from.shaped;
    const size_t lines = shaped->line_count * sizeof *shaped->lines,
                 glyphs = shaped->glyph_count * sizeof *shaped->glyphs;
    const size_t characters = (from.count + 1) * sizeof *shaped->characters;
    const size_t offsets = (from.count + 1) * sizeof *from.offsets;
    from.size = sizeof from + lines + glyphs + characters + offsets + from.length;
    lum_text_layout *layout = lum_allocate(1, from.size, "a text");
    if (!layout)
        return NULL;
    char *end = (char *)(layout + 1);
    shaped->lines = append(&end, shaped->lines, lines);
    shaped->glyphs = append(&end, shaped->glyphs, glyphs);
    shaped->characters = append(&end, shaped->characters, characters);
    from.offsets = append(&end, from.offsets, offsets);
    from.text = append(&end, from.text, from.length);
    *layout = from;
    return layout;
}

lum_text_layout *lum_text_layout_create(const lum_font *font, const char *text, uint32_t length, float wrap_width)
{
    uint32_t *characters = lum_allocate(2 * (size_t)length + 1, sizeof *characters, "a text");
    if (!characters)
        return NULL;
    uint32_t *offsets = characters + length;
    lum_text_layout made = { font, wrap_width, .offsets = offsets, .text = text, .length = length };
    made.count = lum_text_sanitize(text, length, characters, offsets);
    made.shaped = font->driver->lay_out(font->set, characters, made.count, wrap_width);
    for (uint32_t i = 0; i < made.shaped.line_count; i++)
        made.width = LUM_MAX(made.width, made.shaped.lines[i].width);
    lum_text_layout *layout = copy(made);
    free(characters);
    return layout;
}

lum_text_block lum_text_block_make(const lum_text_layout *layout, lum_text_format format)
{
    const float line_height = ceilf(layout->font->metrics.line_height * format.font_size);
    const float width = format.wrap_width > 0 ? format.wrap_width : layout->width * format.font_size;
    return (lum_text_block){ layout, format, line_height, { width, line_height * (float)layout->shaped.line_count } };
}

/* How much of the room beside a line goes to its left. */
static float share_on_left(const lum_text_format *format, const lum_text_line *line)
{
    switch (format->align) {
    case LUM_ALIGN_LEFT:
        return 0;
    case LUM_ALIGN_CENTER:
        return 0.5f;
    case LUM_ALIGN_RIGHT:
        return 1;
    default:
        return format->anchor == 0 && line->is_right_to_left ? 1 : format->anchor;
    }
}

lum_vec2 lum_text_block_place_line(const lum_text_block *block, uint32_t line)
{
    const lum_text_line *own = &block->layout->shaped.lines[line];
    return (lum_vec2){ (block->size.x - own->width * block->format.font_size) * share_on_left(&block->format, own),
                       block->line_height * (float)line };
}
