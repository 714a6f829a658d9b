/* The table of the text driver, which finds fonts, lays text out and rasterizes glyphs. One caller at a time.
 *
 * Text is laid out without hinting, so one layout serves every size. Its lengths are in ems, from the left end of a
 * line's baseline, with +Y down. Its indices count characters. */
#pragma once

#include "base/driver.h"

#include <stdbool.h>

enum {
    LUM_TEXT_DRIVER_VERSION = 1,
    LUM_MAX_PARAGRAPH = 2048, /* characters; the rest of a longer one begins a new line */
};

/* A font, and those of the system behind it for the characters that it lacks. */
typedef struct lum_font_set lum_font_set;

typedef struct lum_font_metrics {
    float ascent, line_height;
} lum_font_metrics;

typedef struct lum_glyph {
    float x, y;
    uint32_t character; /* the first of those that it shows */
    uint16_t face;      /* of its set */
    uint16_t number;    /* in that face */
} lum_glyph;

/* The characters from `end` to the next line's `first` are the break between two paragraphs. */
typedef struct lum_text_line {
    uint32_t first, end;
    uint32_t first_glyph, end_glyph;
    float width;
    bool is_right_to_left; /* its paragraph is */
} lum_text_line;

typedef struct lum_text_character {
    float left, right;
    uint8_t level; /* of Unicode's bidirectional algorithm: an odd one runs from right to left */
    bool starts_grapheme, starts_word, follows_word;
} lum_text_character;

/* There is at least one line, and one more of `characters` than the text has, for its end. */
typedef struct lum_shaped_text {
    const lum_text_line *lines;
    const lum_glyph *glyphs;
    const lum_text_character *characters;
    uint32_t line_count, glyph_count;
} lum_shaped_text;

/* In pixels, with +Y up from the pen. */
typedef struct lum_glyph_image {
    const uint8_t *coverage;
    int32_t pitch, width, height, left, top;
} lum_glyph_image;

/* What a call points its result at lasts until the next call for that set. */
typedef struct lum_text_driver {
    lum_driver_header header;

    /* Copies the bytes of a font's file; with NULL, the font is the system's sans-serif. It may start threads. Returns
     * NULL on failure. */
    lum_font_set *(*open)(const void *bytes, size_t size, lum_font_metrics *metrics);
    void (*close)(lum_font_set *fonts);

    /* None of the characters is 0. With a `wrap_width` of 0, only paragraphs end lines. */
    lum_shaped_text (*lay_out)(lum_font_set *fonts, const uint32_t *characters, uint32_t count, float wrap_width);

    /* The size is in pixels, and so is the shift to the right. */
    lum_status (*rasterize)(lum_font_set *fonts, const lum_glyph *glyph, float size, float shift,
                            lum_glyph_image *image);
} lum_text_driver;
