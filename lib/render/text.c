/* Places a sprite for each glyph of a layout that can be seen: first all the outlines, and then the glyphs over them.
 *
 * Lines begin on whole pixels. Small glyphs are rasterized at each quarter of a pixel across, which keeps their spacing
 * even and the letters of a joined script together. */
#include "render/text.h"

#include <lumina/log.h>

static const float small_size = 32;   /* pixels */
static const float widest_glyph = 12; /* ems; so is the reach of marks above and below a line */

typedef struct glyph_pass {
    lum_glyph_atlas *atlas;
    const lum_text_block *block;
    lum_vec2 corner; /* of the block; this and the next two are in pixels */
    float scale, em;
    lum_gpu_rectangle scissor;
    lum_glyph_style style;
    float stretch; /* pixels for a texel */
    uint32_t tint;
    const uint32_t *tints; /* for each byte instead, or NULL */
    lum_vector *sprites;
} glyph_pass;

static float to_quarters(float pixels)
{
    return roundf(pixels * 4) / 4;
}

/* Whether anything from `low` to `high` is in the stretch that begins at `first`. */
static bool overlaps(float low, float high, uint32_t first, uint32_t length)
{
    return high > (float)first && low < (float)(first + length);
}

static bool add_glyph(const glyph_pass *pass, const lum_glyph *glyph, lum_vec2 pen)
{
    const lum_text_layout *layout = pass->block->layout;
    lum_glyph_style style = pass->style;
    if (pass->stretch == 1) {
        const float x = style.size < small_size ? pen.x + 0.125f : pen.x + 0.5f;
        pen = (lum_vec2){ floorf(x), floorf(pen.y + 0.5f) };
        style.shift = style.size < small_size ? floorf((x - pen.x) * 4) / 4 : 0;
    }
    const lum_atlas_glyph *image = lum_glyph_atlas_find(pass->atlas, layout->font, glyph, style);
    if (!image || !image->region[2])
        return image;
    lum_gpu_sprite sprite = {
        .position = { pen.x + image->offset.x * pass->stretch, pen.y + image->offset.y * pass->stretch },
        .across = { pass->stretch, 0 },
        .up = { 0, -pass->stretch },
        .pivot = { -LUM_PIVOT_ONE / 2, LUM_PIVOT_ONE / 2 },
        .tint = pass->tints ? pass->tints[layout->offsets[glyph->character]] : pass->tint,
    };
    memcpy(sprite.region, image->region, sizeof sprite.region);
    return lum_vector_append(pass->sprites, &sprite, sizeof sprite, "text");
}

static bool add_glyphs(const glyph_pass *pass)
{
    const lum_text_layout *layout = pass->block->layout;
    const lum_gpu_rectangle *scissor = &pass->scissor;
    const float reach = widest_glyph * pass->em;
    for (uint32_t i = 0; i < layout->shaped.line_count; i++) {
        const lum_text_line *line = &layout->shaped.lines[i];
        const lum_vec2 corner = lum_text_block_place_line(pass->block, i);
        const float left = roundf(pass->corner.x + corner.x * pass->scale);
        const float baseline =
            roundf(pass->corner.y + corner.y * pass->scale + layout->font->metrics.ascent * pass->em);
        if (!overlaps(baseline - reach, baseline + reach, scissor->y, scissor->height))
            continue;
        for (uint32_t j = line->first_glyph; j < line->end_glyph; j++) {
            const lum_glyph *glyph = &layout->shaped.glyphs[j];
            const lum_vec2 pen = { left + glyph->x * pass->em, baseline + glyph->y * pass->em };
            if (overlaps(pen.x - reach, pen.x + reach, scissor->x, scissor->width) && !add_glyph(pass, glyph, pen))
                return false;
        }
    }
    return true;
}

/* Returns NULL after lum_fail. */
static const uint32_t *paint_spans(lum_vector *tints, const lum_canvas *canvas, const lum_overlay_item *note)
{
    if (!lum_vector_reserve(tints, note->text.length * sizeof(uint32_t), "text"))
        return NULL;
    const lum_overlay_span whole = { 0, note->text.length, lum_color_pack(&note->sprite.tint) };
    for (uint32_t i = 0; i <= note->text.span_count; i++) {
        const lum_overlay_span span =
            i ? LUM_ITEMS(&canvas->spans, lum_overlay_span)[note->text.first_span + i - 1] : whole;
        for (uint32_t byte = span.start; byte < span.end; byte++)
            LUM_ITEMS(tints, uint32_t)[byte] = span.tint;
    }
    return LUM_ITEMS(tints, uint32_t);
}

static bool add_block(glyph_pass pass, const lum_overlay_item *note)
{
    const float largest = lum_glyph_atlas_largest_size(pass.atlas);
    pass.style.size = fmaxf(pass.em < small_size ? to_quarters(pass.em) : roundf(pass.em), 1);
    if (pass.style.size > largest) {
        pass.style.size = largest;
        pass.stretch = pass.em / largest;
    }
    glyph_pass outlines = pass;
    outlines.style.outline = fmaxf(to_quarters(note->text.outline_width * pass.scale / pass.stretch), 0.25f);
    outlines.tint = note->text.outline_tint;
    outlines.tints = NULL;
    return (note->text.outline_width == 0 || add_glyphs(&outlines)) && add_glyphs(&pass);
}

bool lum_text_renderer_add(lum_text_renderer *renderer, const lum_frame_plan *plan, const lum_overlay_item *note,
                           const lum_placement *place, lum_vector *sprites)
{
    const lum_canvas *canvas = &plan->packet->canvas;
    const lum_overlay_text *text = &note->text;
    if (lum_gpu_resources_find(plan->library, note->sprite.image.id)->is_loading)
        return true;
    const uint32_t *tints = NULL;
    if (text->span_count && !(tints = paint_spans(&renderer->tints, canvas, note)))
        return false;
    const lum_text_layout *layout = lum_layout_cache_lock(renderer->layouts, note->sprite.image, &text->format,
                                                          canvas->text.bytes + text->offset, text->length);
    if (!layout) {
        if (!renderer->has_warned)
            LUM_LOG_WARNING("render", "text cannot be drawn: %s", lum_error_message());
        return renderer->has_warned = true;
    }
    const lum_text_block block = lum_text_block_make(layout, text->format);
    const glyph_pass pass = { .atlas = &renderer->atlas,
                              .block = &block,
                              .corner = { place->at.x - block.size.x * note->anchor.x * place->scale,
                                          place->at.y - block.size.y * note->anchor.y * place->scale },
                              .scale = place->scale,
                              .em = text->format.font_size * place->scale,
                              .scissor = place->scissor,
                              .stretch = 1,
                              .tint = lum_color_pack(&note->sprite.tint),
                              .tints = tints,
                              .sprites = sprites };
    const bool is_whole = add_block(pass, note);
    lum_layout_cache_unlock(renderer->layouts);
    return is_whole;
}

void lum_text_renderer_free(lum_text_renderer *renderer, const lum_gpu_resources *library)
{
    lum_glyph_atlas_free(&renderer->atlas, library);
    lum_vector_free(&renderer->tints);
}
