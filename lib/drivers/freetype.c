/* Glyphs through FreeType. Fontconfig names the default font, and those to fall back on. */
#include "render/font_driver.h"

#include <fontconfig/fontconfig.h>
#include <ft2build.h>
#include FT_FREETYPE_H

#include <string.h>

struct lum_face {
    FT_Face face;
    lum_face *next;
    unsigned char bytes[];
};

struct lum_foundry {
    FT_Library library;
    lum_face *faces;
    FcConfig *configuration;
    FcFontSet *fonts; /* the system's, from the most like a sans-serif on */
    FT_Face *opened;  /* each of those, once it has been needed */
    FT_Face usual;
};

static const lum_driver_host *host;

/* NULL if it cannot be opened, or is made of bitmaps. */
static FT_Face system_face(const lum_foundry *foundry, int i)
{
    FcChar8 *path;
    FcBool scalable = FcFalse, colored = FcFalse;
    int index = 0;
    const FcPattern *font = foundry->fonts->fonts[i];
    FcPatternGetBool(font, FC_OUTLINE, 0, &scalable);
    FcPatternGetBool(font, FC_COLOR, 0, &colored);
    FcPatternGetInteger(font, FC_INDEX, 0, &index);
    if (!foundry->opened[i] && scalable && !colored && FcPatternGetString(font, FC_FILE, 0, &path) == FcResultMatch)
        FT_New_Face(foundry->library, (const char *)path, index, &foundry->opened[i]);
    return foundry->opened[i];
}

static void find_system_fonts(lum_foundry *foundry)
{
    FcResult result;
    FcPattern *wanted = FcNameParse((const FcChar8 *)"sans-serif");
    if (wanted && (foundry->configuration = FcInitLoadConfigAndFonts()) &&
        FcConfigSubstitute(foundry->configuration, wanted, FcMatchPattern)) {
        FcDefaultSubstitute(wanted);
        foundry->fonts = FcFontSort(foundry->configuration, wanted, FcTrue, NULL, &result);
    }
    if (wanted)
        FcPatternDestroy(wanted);
    if (!foundry->fonts)
        return;
    foundry->opened = host->allocate((size_t)foundry->fonts->nfont, sizeof(FT_Face), "fonts");
    for (int i = 0; foundry->opened && !foundry->usual && i < foundry->fonts->nfont; i++)
        foundry->usual = system_face(foundry, i);
}

static void close_foundry(lum_foundry *foundry)
{
    FT_Done_FreeType(foundry->library);
    for (lum_face *face; (face = foundry->faces); host->release(face))
        foundry->faces = face->next;
    if (foundry->fonts)
        FcFontSetDestroy(foundry->fonts);
    if (foundry->configuration)
        FcConfigDestroy(foundry->configuration);
    host->release(foundry->opened);
    host->release(foundry);
}

static lum_foundry *open_foundry(void)
{
    lum_foundry *foundry = host->allocate(1, sizeof *foundry, "fonts");
    if (!foundry)
        return NULL;
    if (FT_Init_FreeType(&foundry->library) == 0) {
        find_system_fonts(foundry);
        return foundry;
    }
    host->release(foundry);
    host->fail(LUM_ERROR_NO_MEMORY, "FreeType cannot start");
    return NULL;
}

static lum_face *load(lum_foundry *foundry, const void *bytes, size_t size)
{
    lum_face *face = host->allocate(1, sizeof *face + size, "a font");
    if (!face)
        return NULL;
    memcpy(face->bytes, bytes, size);
    if (FT_New_Memory_Face(foundry->library, face->bytes, (FT_Long)size, 0, &face->face) == 0 &&
        FT_IS_SCALABLE(face->face) && face->face->units_per_EM) {
        face->next = foundry->faces;
        return foundry->faces = face;
    }
    if (face->face)
        FT_Done_Face(face->face);
    host->release(face);
    host->fail(LUM_ERROR_INVALID, "it is no font with outlines");
    return NULL;
}

static FT_Face face_of(const lum_foundry *foundry, const lum_face *face)
{
    return face ? face->face : foundry->usual;
}

static FT_Face fallback_for(const lum_foundry *foundry, uint32_t character)
{
    for (int i = 0; foundry->opened && i < foundry->fonts->nfont; i++) {
        FcCharSet *characters;
        if (FcPatternGetCharSet(foundry->fonts->fonts[i], FC_CHARSET, 0, &characters) == FcResultMatch &&
            FcCharSetHasChar(characters, character) && system_face(foundry, i))
            return foundry->opened[i];
    }
    return NULL;
}

/* Light hinting snaps only heights, so the advances stay true. */
static lum_status rasterize(lum_foundry *foundry, lum_face *given, uint32_t character, uint32_t size,
                            lum_glyph_image *image)
{
    FT_Face face = face_of(foundry, given);
    if (!face)
        return host->fail(LUM_ERROR_NOT_FOUND, "no font is installed (on Debian, try fonts-dejavu-core)");
    const FT_UInt number = FT_Get_Char_Index(face, character);
    FT_Face other = number ? NULL : fallback_for(foundry, character);
    face = other ? other : face;
    if (FT_Set_Pixel_Sizes(face, 0, size) != 0 ||
        FT_Load_Char(face, character, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT) != 0 ||
        face->glyph->bitmap.pixel_mode != FT_PIXEL_MODE_GRAY || face->glyph->bitmap.pitch < 0)
        return host->fail(LUM_ERROR_INVALID, "the font's U+%04X is damaged", character);
    const FT_Bitmap *bitmap = &face->glyph->bitmap;
    *image = (lum_glyph_image){ bitmap->buffer,
                                bitmap->pitch,
                                (int32_t)bitmap->width,
                                (int32_t)bitmap->rows,
                                face->glyph->bitmap_left,
                                face->glyph->bitmap_top,
                                (float)face->glyph->linearHoriAdvance / 65536,
                                number };
    return LUM_OK;
}

static lum_line_metrics measure(lum_foundry *foundry, lum_face *given)
{
    FT_Face face = face_of(foundry, given);
    return face ? (lum_line_metrics){ (float)face->ascender / face->units_per_EM,
                                      (float)face->height / face->units_per_EM }
                : (lum_line_metrics){ 1, 1 };
}

static float kern(lum_foundry *foundry, lum_face *given, uint32_t left, uint32_t right)
{
    FT_Face face = face_of(foundry, given);
    FT_Vector shift;
    return FT_Get_Kerning(face, left, right, FT_KERNING_UNSCALED, &shift) == 0 ? (float)shift.x / face->units_per_EM
                                                                               : 0;
}

static lum_status start(const lum_driver_host *given)
{
    host = given;
    return LUM_OK;
}

LUM_DRIVER_EXPORT const lum_font_driver lum_driver_table = {
    .header = LUM_DRIVER_HEADER(lum_font_driver, LUM_FONT_VERSION, start),
    .open = open_foundry,
    .load = load,
    .close = close_foundry,
    .rasterize = rasterize,
    .measure = measure,
    .kern = kern,
};
