/* Lays out text, and keeps the glyph atlas.
 *
 * Characters are set one after another, with kerning but no shaping, and lines break at spaces. */
#include "render/text.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"

#include <lumina/log.h>

#include <stdlib.h>

enum {
    ATLAS_SIDE = 2048,
    LARGEST_GLYPHS = 192, /* in pixels; a larger size is these, stretched */
    REPLACEMENT = 0xfffd,
};

static lum_driver freetype = LUM_DRIVER("freetype", lum_font_driver, LUM_FONT_VERSION);

typedef struct glyph {
    uint16_t region[4];
    lum_vec2 offset;
    float advance;
    uint32_t number;
} glyph;

typedef struct setting {
    lum_typesetter *setter;
    lum_face *face;
    uint32_t size;
    float stretch, wrap_width, line_height, anchor;
    uint32_t color;
    lum_vector *sprites;

    lum_vec2 pen;
    uint32_t previous; /* glyph */
    size_t line, word; /* their first sprites */
    float word_x, ink; /* where the word begins, and where the last one has ended */
    float ink_before_word;
} setting;

static bool start(lum_typesetter *setter)
{
    if (setter->foundry || setter->has_failed)
        return setter->foundry;
    if ((setter->driver = lum_driver_load(&freetype)) &&
        (setter->atlas = lum_allocate(ATLAS_SIDE, ATLAS_SIDE, "glyphs")))
        setter->foundry = setter->driver->open();
    if ((setter->has_failed = !setter->foundry))
        LUM_LOG_WARNING("render", "text cannot be drawn: %s", lum_error_message());
    return setter->foundry;
}

/* A font that is broken gives way to the default. */
static lum_face *face_of(lum_typesetter *setter, lum_source *source)
{
    lum_face *face = source->bytes ? lum_id_map_find(&setter->faces, source->version->serial) : NULL;
    if (face || source->is_misused)
        return face;
    if (source->bytes && (face = setter->driver->load(setter->foundry, source->bytes->data, source->bytes->size)))
        return lum_id_map_add(&setter->faces, source->version->serial, face, "a font") ? face : NULL;
    lum_source_complain(source, "a font");
    return NULL;
}

/* A row and a column are left clear around each, for filtering. */
static void shelve(lum_typesetter *setter, const lum_glyph_image *image, glyph *made)
{
    const uint32_t width = (uint32_t)image->width, height = (uint32_t)image->height;
    if (setter->shelf_end + width + 2 > ATLAS_SIDE) {
        setter->shelf_top += setter->shelf_height;
        setter->shelf_height = setter->shelf_end = 0;
    }
    if (width + 2 > ATLAS_SIDE || setter->shelf_top + height + 2 > ATLAS_SIDE) {
        setter->is_full = true;
        return;
    }
    uint8_t *corner = setter->atlas + (size_t)setter->shelf_top * ATLAS_SIDE + setter->shelf_end;
    for (int32_t row = 0; row < image->height; row++)
        memcpy(corner + (ptrdiff_t)(row + 1) * ATLAS_SIDE + 1, image->coverage + (ptrdiff_t)row * image->pitch, width);
    const uint16_t region[] = { (uint16_t)setter->shelf_end, (uint16_t)setter->shelf_top, (uint16_t)(width + 2),
                                (uint16_t)(height + 2) };
    memcpy(made->region, region, sizeof region);
    setter->shelf_end += width + 2;
    setter->shelf_height = LUM_MAX(setter->shelf_height, height + 2);
    setter->first_new_row = LUM_MIN(setter->first_new_row, setter->shelf_top);
}

/* Returns NULL after lum_fail. */
static const glyph *glyph_of(const setting *work, uint32_t character)
{
    lum_typesetter *setter = work->setter;
    const uint64_t id = lum_hash_step((uintptr_t)work->face, (uint64_t)work->size << 32 | character);
    glyph *made = lum_id_map_find(&setter->glyphs, id);
    if (made)
        return made;
    if (!(made = lum_allocate(1, sizeof *made, "glyphs")) || !lum_id_map_add(&setter->glyphs, id, made, "glyphs")) {
        free(made);
        return NULL;
    }
    lum_glyph_image image;
    if (setter->driver->rasterize(setter->foundry, work->face, character, work->size, &image) != LUM_OK) {
        if (!setter->has_warned)
            LUM_LOG_WARNING("render", "some text cannot be drawn: %s", lum_error_message());
        setter->has_warned = true;
        return made;
    }
    *made = (glyph){ .offset = { (float)(image.left - 1), (float)(-image.top - 1) }, image.advance, image.number };
    if (image.width && image.height)
        shelve(setter, &image, made);
    return made;
}

static size_t sprite_count(const setting *work)
{
    return LUM_ITEM_COUNT(work->sprites, lum_gpu_sprite);
}

static void shift(const setting *work, size_t first, size_t end, float x, float y)
{
    for (size_t i = first; i < end; i++) {
        lum_vec2 *position = &LUM_ITEMS(work->sprites, lum_gpu_sprite)[i].position;
        *position = (lum_vec2){ position->x + x, position->y + y };
    }
}

/* The sprites from `end` on go down to the next line, which is to begin at what is now `x`. */
static void break_line(setting *work, size_t end, float width, float x)
{
    shift(work, work->line, end, -roundf(width * work->anchor), 0);
    shift(work, end, sprite_count(work), -x, work->line_height);
    work->pen = (lum_vec2){ work->pen.x - x, work->pen.y + work->line_height };
    work->ink = fmaxf(work->ink - x, 0);
    work->line = work->word = end;
    work->word_x = 0;
}

static bool set_character(setting *work, uint32_t character)
{
    const bool is_space = character == ' ' || character == '\t';
    const glyph *shape = glyph_of(work, is_space ? ' ' : character);
    if (!shape)
        return false;
    const lum_typesetter *setter = work->setter;
    const float advance = shape->advance * work->stretch * (character == '\t' ? 4 : 1);
    if (work->previous && shape->number)
        work->pen.x += setter->driver->kern(setter->foundry, work->face, work->previous, shape->number) *
                       (float)work->size * work->stretch;
    work->previous = shape->number;
    if (!is_space && work->pen.x + advance > work->wrap_width && work->word > work->line)
        break_line(work, work->word, work->ink_before_word, work->word_x);
    if (!is_space && work->pen.x + advance > work->wrap_width && sprite_count(work) > work->line)
        break_line(work, sprite_count(work), work->ink, work->pen.x);

    lum_gpu_sprite sprite = { .position = { work->pen.x + shape->offset.x * work->stretch,
                                            work->pen.y + shape->offset.y * work->stretch },
                              .across = { work->stretch, 0 },
                              .up = { 0, -work->stretch },
                              .pivot = { -LUM_PIVOT_ONE / 2, LUM_PIVOT_ONE / 2 },
                              .tint = work->color };
    memcpy(sprite.region, shape->region, sizeof sprite.region);
    work->pen.x += advance;
    if (is_space) {
        work->word = sprite_count(work);
        work->word_x = work->pen.x;
        work->ink_before_word = work->ink;
    } else {
        work->ink = work->pen.x;
    }
    return !shape->region[2] || lum_vector_append(work->sprites, &sprite, sizeof sprite, "text");
}

lum_status lum_typeset(lum_typesetter *setter, lum_gpu_resources *library, const lum_overlay_item *note,
                       const char *text, lum_vec2 at, float scale, lum_vector *sprites)
{
    lum_source *font = lum_gpu_resources_find(library, note->sprite.image.id);
    if (font->is_loading || !start(setter))
        return LUM_OK;
    const float size = fmaxf(roundf(note->font_size * scale), 1);
    const size_t first = LUM_ITEM_COUNT(sprites, lum_gpu_sprite);
    setting work = { .setter = setter,
                     .face = face_of(setter, font),
                     .size = (uint32_t)fminf(size, LARGEST_GLYPHS),
                     .wrap_width = note->wrap_width * scale,
                     .anchor = note->anchor.x,
                     .color = lum_color_pack(&note->sprite.tint),
                     .sprites = sprites,
                     .line = first,
                     .word = first };
    const lum_line_metrics metrics = setter->driver->measure(setter->foundry, work.face);
    work.stretch = size / (float)work.size;
    work.line_height = ceilf(metrics.height * size);

    for (size_t done = 0, length; done < note->text_length; done += LUM_MAX(length, 1)) {
        uint32_t character;
        length = lum_utf8_decode(text + done, note->text_length - done, &character);
        if (length && character == '\n') {
            break_line(&work, sprite_count(&work), work.ink, work.pen.x);
            work.previous = 0;
        } else if ((!length || (character != '\r' && character != 0xfeff)) &&
                   !set_character(&work, length ? character : REPLACEMENT)) {
            return lum_error_status();
        }
    }
    break_line(&work, sprite_count(&work), work.ink, 0);
    shift(&work, first, sprite_count(&work), roundf(at.x),
          roundf(at.y + metrics.ascent * size - work.pen.y * note->anchor.y));
    return LUM_OK;
}

void lum_typesetter_clear(lum_typesetter *setter)
{
    lum_id_map_free(&setter->glyphs, free);
    memset(setter->atlas, 0, (size_t)ATLAS_SIDE * ATLAS_SIDE);
    setter->shelf_top = setter->shelf_height = setter->shelf_end = setter->first_new_row = 0;
    setter->is_full = false;
}

lum_status lum_typesetter_upload(lum_typesetter *setter, const lum_gpu_resources *library)
{
    const uint32_t end = setter->texture ? setter->shelf_top + setter->shelf_height : ATLAS_SIDE;
    if (!setter->foundry || setter->first_new_row >= end)
        return LUM_OK;
    const uint32_t rows = end - setter->first_new_row;
    const lum_gpu_span texels = library->driver->reserve(library->gpu, (size_t)rows * ATLAS_SIDE);
    if (texels.buffer && !setter->texture)
        setter->texture = library->driver->make_image(
            library->gpu, &(lum_gpu_image){ ATLAS_SIDE, ATLAS_SIDE, 1, .format = LUM_GPU_COVERAGE });
    if (!texels.buffer || !setter->texture)
        return lum_error_status();
    memcpy(lum_gpu_span_memory(texels), setter->atlas + (size_t)setter->first_new_row * ATLAS_SIDE, texels.size);
    library->driver->write_image(library->gpu, setter->texture, 0, setter->first_new_row, rows, texels);
    setter->first_new_row = ATLAS_SIDE;
    return LUM_OK;
}

void lum_typesetter_free(lum_typesetter *setter, const lum_gpu_resources *library)
{
    if (setter->foundry)
        setter->driver->close(setter->foundry);
    library->driver->destroy_image(library->gpu, setter->texture);
    lum_id_map_free(&setter->faces, NULL);
    lum_id_map_free(&setter->glyphs, free);
    free(setter->atlas);
}
