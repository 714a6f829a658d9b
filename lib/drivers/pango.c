/* Text through Pango, which finds fonts with Fontconfig, shapes with HarfBuzz, and orders and breaks lines. FreeType
 * rasterizes the glyphs. */
#include "text/text_driver.h"

#include <ft2build.h>
#include <pango/pangofc-fontmap.h>
#include <pango/pangoft2.h>
#include FT_FREETYPE_H
#include FT_TRUETYPE_TABLES_H

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    EM = 16 * PANGO_SCALE,
    TAB_SPACES = 4,
    MAX_WORD = 128,
    MAX_MARKS = 8, /* on one letter; no script needs more, and a tower of them would cover other lines */
};

typedef struct face {
    PangoFont *font;
    FT_Face outlines; /* NULL if they cannot be read */
} face;

/* Each has its own configuration, so that one font of a game never stands in for another. */
struct lum_font_set {
    int file; /* Pango reads fonts only from files, so this one in memory holds the game's; or -1 */
    char path[32];
    PangoFontMap *map;
    PangoLayout *layout;
    FT_Library library;
    GArray *faces, *lines, *glyphs, *characters;
    GString *text;
    GArray *indices; /* of guint: the character that each byte of `text` is part of */
};

static const char only_plain_outlines[] = "<fontconfig><selectfont><rejectfont>"
                                          "<pattern><patelt name='outline'><bool>false</bool></patelt></pattern>"
                                          "<pattern><patelt name='color'><bool>true</bool></patelt></pattern>"
                                          "</rejectfont></selectfont></fontconfig>";

static const lum_driver_host *host;

static void close_fonts(lum_font_set *fonts)
{
    for (guint i = 0; i < fonts->faces->len; i++)
        g_object_unref(g_array_index(fonts->faces, face, i).font);
    if (fonts->layout)
        g_object_unref(fonts->layout);
    if (fonts->map)
        g_object_unref(fonts->map);
    FT_Done_FreeType(fonts->library);
    if (fonts->file >= 0)
        close(fonts->file);
    g_array_unref(fonts->faces);
    g_array_unref(fonts->lines);
    g_array_unref(fonts->glyphs);
    g_array_unref(fonts->characters);
    g_array_unref(fonts->indices);
    g_string_free(fonts->text, TRUE);
    host->release(fonts);
}

/* HarfBuzz cannot read WOFF, so the file gets the tables as FreeType has unpacked them. */
static lum_status write_tables(lum_font_set *fonts, FT_Face font)
{
    FT_ULong size = 0;
    if (!FT_IS_SCALABLE(font) || !font->units_per_EM || FT_Load_Sfnt_Table(font, 0, 0, NULL, &size) != 0)
        return host->fail(LUM_ERROR_INVALID, "it is no TrueType or OpenType font with outlines");
    FT_Byte *tables = host->allocate(size, 1, "a font");
    if (!tables)
        return host->failure();
    const bool is_written = FT_Load_Sfnt_Table(font, 0, 0, tables, &size) == 0 &&
                            (fonts->file = memfd_create("font", MFD_CLOEXEC)) >= 0 &&
                            write(fonts->file, tables, size) == (ssize_t)size;
    const lum_status status =
        is_written ? LUM_OK : host->fail(LUM_ERROR_FAILED, "cannot copy it: %s", g_strerror(errno));
    host->release(tables);
    return status;
}

static lum_status add_own_font(lum_font_set *fonts, FcFontSet *known, const void *bytes, size_t size)
{
    FT_Face font;
    if (FT_New_Memory_Face(fonts->library, bytes, (FT_Long)size, 0, &font) != 0)
        return host->fail(LUM_ERROR_INVALID, "it is damaged, or no font");
    const lum_status status = write_tables(fonts, font);
    FT_Done_Face(font);
    if (status != LUM_OK)
        return status;
    snprintf(fonts->path, sizeof fonts->path, "/proc/self/fd/%d", fonts->file);
    FcPattern *pattern = FcFreeTypeQuery((const FcChar8 *)fonts->path, 0, NULL, &(int){ 0 });
    if (pattern && FcFontSetAdd(known, pattern))
        return LUM_OK;
    if (pattern)
        FcPatternDestroy(pattern);
    return host->fail(LUM_ERROR_INVALID, "Fontconfig cannot read it from %s", fonts->path);
}

/* A file's name outranks a family and a language. */
static void prefer_file(FcPattern *wanted, gpointer path)
{
    FcPatternAddString(wanted, FC_FILE, path);
}

static lum_status make_map(lum_font_set *fonts, FcConfig *configuration, const void *bytes, size_t size)
{
    if (!FcConfigParseAndLoadFromMemory(configuration, (const FcChar8 *)only_plain_outlines, FcTrue) ||
        !FcConfigBuildFonts(configuration))
        return host->fail(LUM_ERROR_FAILED, "Fontconfig cannot list the system's fonts");
    FcFontSet *known = FcConfigGetFonts(configuration, FcSetSystem);
    if (bytes && add_own_font(fonts, known, bytes, size) != LUM_OK)
        return host->failure();
    if (!known->nfont)
        return host->fail(LUM_ERROR_NOT_FOUND, "no font is installed (on Debian, try fonts-noto-core)");
    fonts->map = pango_ft2_font_map_new();
    pango_fc_font_map_set_config(PANGO_FC_FONT_MAP(fonts->map), configuration);
    if (bytes)
        pango_fc_font_map_set_default_substitute(PANGO_FC_FONT_MAP(fonts->map), prefer_file, fonts->path, NULL);
    return LUM_OK;
}

static uint16_t find_face(const lum_font_set *fonts, PangoFont *font)
{
    for (guint i = 0; i < fonts->faces->len; i++)
        if (g_array_index(fonts->faces, face, i).font == font)
            return (uint16_t)i;
    face added = { g_object_ref(font), NULL };
    const FcPattern *pattern = pango_fc_font_get_pattern(PANGO_FC_FONT(font));
    FcChar8 *path;
    int index = 0;
    FcPatternGetInteger(pattern, FC_INDEX, 0, &index);
    if (FcPatternGetString(pattern, FC_FILE, 0, &path) == FcResultMatch)
        FT_New_Face(fonts->library, (const char *)path, index, &added.outlines);
    g_array_append_val(fonts->faces, added);
    return (uint16_t)(fonts->faces->len - 1);
}

/* For a script that the context's language is not written in, Pango asks for the fonts of one that is. */
static PangoFont *make_layout(lum_font_set *fonts)
{
    PangoContext *context = pango_font_map_create_context(fonts->map);
    PangoFontDescription *description = pango_font_description_from_string("sans-serif");
    pango_font_description_set_absolute_size(description, EM);
    pango_context_set_font_description(context, description);
    pango_context_set_language(context, pango_language_from_string("en"));
    pango_context_set_round_glyph_positions(context, FALSE);
    fonts->layout = pango_layout_new(context);
    pango_layout_set_wrap(fonts->layout, PANGO_WRAP_WORD_CHAR);
    PangoFont *font = pango_context_load_font(context, description);
    pango_font_description_free(description);
    g_object_unref(context);
    return font;
}

static lum_status measure_font(const lum_font_set *fonts, PangoFont *font, lum_font_metrics *metrics)
{
    const uint16_t index = font ? find_face(fonts, font) : 0;
    FT_Face first = font ? g_array_index(fonts->faces, face, index).outlines : NULL;
    if (font)
        g_object_unref(font);
    if (!first || !first->units_per_EM)
        return host->fail(LUM_ERROR_FAILED, "Pango cannot load the font");
    const float em = first->units_per_EM;
    *metrics = (lum_font_metrics){ (float)first->ascender / em, first->height > 0 ? (float)first->height / em : 1 };

    const float space = FT_Load_Char(first, ' ', FT_LOAD_NO_SCALE) == 0 ? (float)first->glyph->advance.x / em : 0;
    PangoTabArray *tabs =
        pango_tab_array_new_with_positions(1, FALSE, PANGO_TAB_LEFT, (int)(TAB_SPACES * fmaxf(space, 0.125f) * EM));
    pango_layout_set_tabs(fonts->layout, tabs);
    pango_tab_array_free(tabs);
    return LUM_OK;
}

static lum_font_set *open_fonts(const void *bytes, size_t size, lum_font_metrics *metrics)
{
    lum_font_set *fonts = host->allocate(1, sizeof *fonts, "fonts");
    if (!fonts)
        return NULL;
    *fonts = (lum_font_set){ .file = -1,
                             .faces = g_array_new(FALSE, FALSE, sizeof(face)),
                             .lines = g_array_new(FALSE, FALSE, sizeof(lum_text_line)),
                             .glyphs = g_array_new(FALSE, FALSE, sizeof(lum_glyph)),
                             .characters = g_array_new(FALSE, FALSE, sizeof(lum_text_character)),
                             .text = g_string_new(NULL),
                             .indices = g_array_new(FALSE, FALSE, sizeof(guint)) };
    FcConfig *configuration = FcInitLoadConfig();
    lum_status status;
    if (!configuration || FT_Init_FreeType(&fonts->library) != 0)
        status = host->fail(LUM_ERROR_NO_MEMORY, "Fontconfig or FreeType cannot start");
    else if ((status = make_map(fonts, configuration, bytes, size)) == LUM_OK)
        status = measure_font(fonts, make_layout(fonts), metrics);
    if (configuration)
        FcConfigDestroy(configuration);
    if (status == LUM_OK)
        return fonts;
    close_fonts(fonts);
    return NULL;
}

static uint32_t character_at(const lum_font_set *fonts, int byte)
{
    return g_array_index(fonts->indices, guint, byte);
}

static void set_text(const lum_font_set *fonts, const uint32_t *characters, uint32_t first, uint32_t end)
{
    g_string_truncate(fonts->text, 0);
    g_array_set_size(fonts->indices, 4 * (end - first) + 1);
    for (uint32_t i = first; i < end; i++) {
        gsize byte = fonts->text->len;
        for (g_string_append_unichar(fonts->text, characters[i]); byte < fonts->text->len; byte++)
            g_array_index(fonts->indices, guint, byte) = i;
    }
    g_array_index(fonts->indices, guint, fonts->text->len) = end;
    pango_layout_set_text(fonts->layout, fonts->text->str, (int)fonts->text->len);
}

/* Shares the width of a cluster, such as a ligature, evenly among its graphemes. `width` is negative from right to
 * left. */
static void place_cluster(lum_text_character *characters, int count, float x, float width, uint8_t level)
{
    int graphemes = 1;
    for (int i = 1; i < count; i++)
        graphemes += characters[i].starts_grapheme;
    for (int i = 0; i < count; i++) {
        const float end = !i || characters[i].starts_grapheme ? x + width / (float)graphemes : x;
        characters[i].left = MIN(x, end);
        characters[i].right = MAX(x, end);
        characters[i].level = level;
        x = end;
    }
}

static void place_characters(const lum_font_set *fonts, PangoGlyphItem *run, int left, int right)
{
    const uint8_t level = run->item->analysis.level;
    const int step = level % 2 ? -1 : 1;
    int x = level % 2 ? right : left;
    PangoGlyphItemIter cluster;
    for (gboolean has_more = pango_glyph_item_iter_init_start(&cluster, run, fonts->text->str); has_more;
         has_more = pango_glyph_item_iter_next_cluster(&cluster)) {
        int width = 0;
        for (int i = cluster.start_glyph; i != cluster.end_glyph; i += step)
            width += step * run->glyphs->glyphs[i].geometry.width;
        place_cluster(&g_array_index(fonts->characters, lum_text_character, character_at(fonts, cluster.start_index)),
                      cluster.end_char - cluster.start_char, (float)x / EM, (float)width / EM, level);
        x += width;
    }
}

/* Returns where the run ends. A character that no font has gets the missing glyph, which is number 0. */
static int place_glyphs(const lum_font_set *fonts, const PangoGlyphItem *run, int x)
{
    PangoFont *font = run->item->analysis.font;
    const uint16_t face_index = font ? find_face(fonts, font) : 0;
    for (int i = 0, marks = 0; i < run->glyphs->num_glyphs; i++) {
        const PangoGlyphInfo *info = &run->glyphs->glyphs[i];
        const lum_glyph glyph = { ((float)x + (float)info->geometry.x_offset) / EM, (float)info->geometry.y_offset / EM,
                                  character_at(fonts, run->item->offset + run->glyphs->log_clusters[i]), face_index,
                                  info->glyph & PANGO_GLYPH_UNKNOWN_FLAG ? 0 : (uint16_t)info->glyph };
        marks = info->geometry.width ? 0 : marks + 1;
        if (info->glyph != PANGO_GLYPH_EMPTY && marks <= MAX_MARKS)
            g_array_append_val(fonts->glyphs, glyph);
        x += info->geometry.width;
    }
    return x;
}

/* A line may break between a space and a mark on it, and the caret needs a place at its start. */
static void add_line(const lum_font_set *fonts, const PangoLayoutLine *line)
{
    lum_text_line added = { .first = character_at(fonts, line->start_index),
                            .end = character_at(fonts, line->start_index + line->length),
                            .first_glyph = fonts->glyphs->len,
                            .is_right_to_left = line->resolved_dir == PANGO_DIRECTION_RTL };
    g_array_index(fonts->characters, lum_text_character, added.first).starts_grapheme = true;
    int x = 0;
    for (const GSList *run = line->runs; run; run = run->next) {
        const int left = x;
        x = place_glyphs(fonts, run->data, left);
        place_characters(fonts, run->data, left, x);
    }
    added.end_glyph = fonts->glyphs->len;
    added.width = (float)x / EM;
    g_array_append_val(fonts->lines, added);
}

/* Pango shapes all the rest of a word again for each line that it fills, so a very long one is divided. */
static void divide_long_words(const lum_font_set *fonts, uint32_t count, PangoAttrList *attributes)
{
    const char *text = fonts->text->str, *at = text;
    PangoLogAttr *breaks = g_new(PangoLogAttr, count + 1);
    pango_get_log_attrs(text, (int)fonts->text->len, -1, NULL, breaks, (int)count + 1);
    for (uint32_t i = 0, word = 0; i < count; i++, at = g_utf8_next_char(at)) {
        word = breaks[i].is_line_break ? i : word;
        if (i - word >= MAX_WORD && breaks[i].is_cursor_position) {
            PangoAttribute *division = pango_attr_word_new();
            division->start_index = (guint)(at - text);
            division->end_index = (guint)(g_utf8_next_char(at) - text);
            pango_attr_list_insert(attributes, division);
            word = i;
        }
    }
    g_free(breaks);
}

static void set_attributes(const lum_font_set *fonts, uint32_t count)
{
    PangoAttrList *attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
    if (count > MAX_WORD && pango_layout_get_width(fonts->layout) >= 0)
        divide_long_words(fonts, count, attributes);
    pango_layout_set_attributes(fonts->layout, attributes);
    pango_attr_list_unref(attributes);
}

/* A newline at the end leaves an empty line, which is the next piece's first unless this `is_last`. */
static void add_piece(const lum_font_set *fonts, const uint32_t *characters, uint32_t first, uint32_t end, bool is_last)
{
    set_text(fonts, characters, first, end);
    set_attributes(fonts, end - first);
    const PangoLogAttr *breaks = pango_layout_get_log_attrs_readonly(fonts->layout, &(int){ 0 });
    for (uint32_t i = first; i <= end; i++, breaks++)
        g_array_index(fonts->characters, lum_text_character, i) =
            (lum_text_character){ .starts_grapheme = breaks->is_cursor_position,
                                  .starts_word = breaks->is_word_start,
                                  .follows_word = breaks->is_word_end };
    for (const GSList *link = pango_layout_get_lines_readonly(fonts->layout); link; link = link->next) {
        const PangoLayoutLine *line = link->data;
        if (is_last || link->next || line->length)
            add_line(fonts, line);
    }
}

/* Pango's time is quadratic in the length of some texts, so it gets pieces: whole paragraphs, or else whole words. */
static uint32_t end_of_piece(const uint32_t *characters, uint32_t first, uint32_t count)
{
    if (count - first <= LUM_MAX_PARAGRAPH)
        return count;
    for (const char *divider = "\n "; *divider; divider++)
        for (uint32_t end = first + LUM_MAX_PARAGRAPH + 1; end > first; end--)
            if (characters[end - 1] == (uint32_t)*divider)
                return end;
    return first + LUM_MAX_PARAGRAPH;
}

static lum_shaped_text lay_out(lum_font_set *fonts, const uint32_t *characters, uint32_t count, float wrap_width)
{
    const float width = ceilf(wrap_width * EM) + 1;
    pango_layout_set_width(fonts->layout, wrap_width > 0 && width < 0x1p30f ? (int)width : -1);
    g_array_set_size(fonts->characters, count + 1);
    g_array_set_size(fonts->lines, 0);
    g_array_set_size(fonts->glyphs, 0);
    uint32_t first = 0;
    do {
        const uint32_t end = end_of_piece(characters, first, count);
        add_piece(fonts, characters, first, end, end == count);
        first = end;
    } while (first < count);
    return (lum_shaped_text){ (void *)fonts->lines->data, (void *)fonts->glyphs->data, (void *)fonts->characters->data,
                              fonts->lines->len, fonts->glyphs->len };
}

/* Light hinting snaps only heights, so the advances stay true. */
static lum_status rasterize(lum_font_set *fonts, const lum_glyph *glyph, float size, float shift,
                            lum_glyph_image *image)
{
    FT_Face font = g_array_index(fonts->faces, face, glyph->face).outlines;
    if (!font)
        return host->fail(LUM_ERROR_FAILED, "a font of the system cannot be read");
    FT_Set_Transform(font, NULL, &(FT_Vector){ lroundf(shift * 64), 0 });
    const FT_Bitmap *bitmap = &font->glyph->bitmap;
    if (FT_Set_Char_Size(font, 0, lroundf(size * 64), 0, 0) != 0 ||
        FT_Load_Glyph(font, glyph->number, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT) != 0 ||
        bitmap->pixel_mode != FT_PIXEL_MODE_GRAY || bitmap->pitch < 0)
        return host->fail(LUM_ERROR_INVALID, "the font's glyph %u is damaged", glyph->number);
    *image = (lum_glyph_image){ bitmap->buffer,           bitmap->pitch,
                                (int32_t)bitmap->width,   (int32_t)bitmap->rows,
                                font->glyph->bitmap_left, font->glyph->bitmap_top };
    return LUM_OK;
}

static lum_status start(const lum_driver_host *given)
{
    host = given;
    return LUM_OK;
}

LUM_DRIVER_EXPORT const lum_text_driver lum_driver_table = {
    .header = LUM_DRIVER_HEADER(lum_text_driver, LUM_TEXT_DRIVER_VERSION, start),
    .open = open_fonts,
    .close = close_fonts,
    .lay_out = lay_out,
    .rasterize = rasterize,
};
