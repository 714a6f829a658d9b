/* Rasterizes glyphs into the atlas, and makes room when that is full.
 *
 * A full atlas is cleared, so that the glyphs of one frame have it to themselves. If even those do not fit, the largest
 * size is halved until they do: large text is then blurred, rather than missing. It is doubled again once frames use
 * little of the atlas. */
#include "render/glyph_atlas.h"

#include "base/hash.h"
#include "base/memory.h"
#include "render/glyph_outline.h"

#include <lumina/log.h>

#include <stdlib.h>

enum {
    SIDE = 2048,
    LARGEST_SIZE = 192, /* pixels */
    MAX_HALVINGS = 5,
    MAX_GLYPHS = 1 << 17, /* which counts those that take no room */
};

void lum_glyph_atlas_begin_frame(lum_glyph_atlas *atlas)
{
    if (atlas->halvings && atlas->used_area < SIDE * SIDE / 16)
        atlas->halvings--;
    atlas->frame++;
    atlas->used_area = 0;
    atlas->is_fresh = false;
}

float lum_glyph_atlas_largest_size(const lum_glyph_atlas *atlas)
{
    return (float)(LARGEST_SIZE >> atlas->halvings);
}

/* A row and a column are left clear around each, for filtering. */
static void pack(lum_glyph_atlas *atlas, const lum_glyph_image *image, float outline, lum_atlas_glyph *made)
{
    const int32_t margin = 1 + (int32_t)ceilf(outline);
    const uint32_t width = (uint32_t)(image->width + 2 * margin), height = (uint32_t)(image->height + 2 * margin);
    if (atlas->shelf_end + width > SIDE) {
        atlas->shelf_top += atlas->shelf_height;
        atlas->shelf_height = atlas->shelf_end = 0;
    }
    if (width > SIDE || atlas->shelf_top + height > SIDE) {
        atlas->is_full = true;
        return;
    }
    uint8_t *corner =
        atlas->texels + (size_t)atlas->shelf_top * SIDE + atlas->shelf_end + (ptrdiff_t)margin * (SIDE + 1);
    for (ptrdiff_t row = 0; row < image->height; row++)
        memcpy(corner + row * SIDE, image->coverage + row * image->pitch, (size_t)image->width);
    if (outline > 0)
        lum_glyph_dilate(image, outline, corner, SIDE);
    *made = (lum_atlas_glyph){
        .region = { (uint16_t)atlas->shelf_end, (uint16_t)atlas->shelf_top, (uint16_t)width, (uint16_t)height },
        .offset = { (float)(image->left - margin), (float)(-image->top - margin) },
    };
    atlas->shelf_end += width;
    atlas->shelf_height = LUM_MAX(atlas->shelf_height, height);
    atlas->first_new_row = LUM_MIN(atlas->first_new_row, atlas->shelf_top);
}

/* Returns NULL after lum_fail. */
static lum_atlas_glyph *add(lum_glyph_atlas *atlas, uint64_t id, const lum_font *font, const lum_glyph *glyph,
                            lum_glyph_style style)
{
    if (!atlas->texels && !(atlas->texels = lum_allocate(SIDE, SIDE, "glyphs")))
        return NULL;
    lum_atlas_glyph *made = lum_allocate(1, sizeof *made, "glyphs");
    if (!made || !lum_id_map_add(&atlas->glyphs, id, made, "glyphs")) {
        free(made);
        return NULL;
    }
    atlas->is_full |= atlas->glyphs.count > MAX_GLYPHS;
    lum_glyph_image image = { 0 };
    if (!atlas->is_full && font->driver->rasterize(font->set, glyph, style.size, style.shift, &image) != LUM_OK &&
        !atlas->has_warned) {
        LUM_LOG_WARNING("render", "some text cannot be drawn: %s", lum_error_message());
        atlas->has_warned = true;
    }
    if (image.width && image.height)
        pack(atlas, &image, style.outline, made);
    return made;
}

const lum_atlas_glyph *lum_glyph_atlas_find(lum_glyph_atlas *atlas, const lum_font *font, const lum_glyph *glyph,
                                            lum_glyph_style style)
{
    const uint32_t quarters =
        (uint32_t)(style.size * 4) << 16 | (uint32_t)(style.outline * 4) << 2 | (uint32_t)(style.shift * 4);
    const uint64_t id = lum_hash_step(lum_hash_step(0, font->serial),
                                      (uint64_t)quarters << 32 | (uint32_t)glyph->face << 16 | glyph->number);
    lum_atlas_glyph *found = lum_id_map_find(&atlas->glyphs, id);
    if (!found && !(found = add(atlas, id, font, glyph, style)))
        return NULL;
    if (found->frame != atlas->frame)
        atlas->used_area += (size_t)found->region[2] * found->region[3];
    found->frame = atlas->frame;
    return found;
}

bool lum_glyph_atlas_make_room(lum_glyph_atlas *atlas)
{
    if (!atlas->is_full || (atlas->is_fresh && atlas->halvings == MAX_HALVINGS))
        return false;
    atlas->halvings += atlas->is_fresh;
    lum_id_map_free(&atlas->glyphs, free);
    memset(atlas->texels, 0, (size_t)SIDE * SIDE);
    atlas->shelf_top = atlas->shelf_height = atlas->shelf_end = atlas->first_new_row = 0;
    atlas->used_area = 0;
    atlas->is_full = false;
    return atlas->is_fresh = true;
}

lum_status lum_glyph_atlas_upload(lum_glyph_atlas *atlas, const lum_gpu_resources *library)
{
    const uint32_t end = atlas->texture ? atlas->shelf_top + atlas->shelf_height : SIDE;
    if (!atlas->texels || atlas->first_new_row >= end)
        return LUM_OK;
    const uint32_t rows = end - atlas->first_new_row;
    const lum_gpu_span texels = library->driver->reserve(library->gpu, (size_t)rows * SIDE);
    if (texels.buffer && !atlas->texture)
        atlas->texture =
            library->driver->make_image(library->gpu, &(lum_gpu_image){ SIDE, SIDE, 1, .format = LUM_GPU_COVERAGE });
    if (!texels.buffer || !atlas->texture)
        return lum_error_status();
    memcpy(lum_gpu_span_memory(texels), atlas->texels + (size_t)atlas->first_new_row * SIDE, texels.size);
    library->driver->write_image(library->gpu, atlas->texture, 0, atlas->first_new_row, rows, texels);
    atlas->first_new_row = SIDE;
    return LUM_OK;
}

void lum_glyph_atlas_free(lum_glyph_atlas *atlas, const lum_gpu_resources *library)
{
    library->driver->destroy_image(library->gpu, atlas->texture);
    lum_id_map_free(&atlas->glyphs, free);
    free(atlas->texels);
}
