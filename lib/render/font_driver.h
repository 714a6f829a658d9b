/* The table of the font driver. One caller at a time. */
#pragma once

#include "base/driver.h"

enum {
    LUM_FONT_VERSION = 1
};

typedef struct lum_foundry lum_foundry;
typedef struct lum_face lum_face; /* NULL is the default */

/* In pixels, with +Y up from the pen. Its coverage lasts until the next call. */
typedef struct lum_glyph_image {
    const uint8_t *coverage;
    int32_t pitch, width, height, left, top;
    float advance;
    uint32_t number; /* in the face that was asked for; 0 if it has come from another */
} lum_glyph_image;

typedef struct lum_line_metrics {
    float ascent, height; /* for a size of 1 */
} lum_line_metrics;

typedef struct lum_font_driver {
    lum_driver_header header;

    /* These return NULL on failure. A face has a copy of its bytes, and goes with the foundry. */
    lum_foundry *(*open)(void);
    lum_face *(*load)(lum_foundry *foundry, const void *bytes, size_t size);
    void (*close)(lum_foundry *foundry);

    /* A character that the face lacks comes from the first of the system's fonts that has it. */
    lum_status (*rasterize)(lum_foundry *foundry, lum_face *face, uint32_t character, uint32_t size,
                            lum_glyph_image *image);
    lum_line_metrics (*measure)(lum_foundry *foundry, lum_face *face);
    float (*kern)(lum_foundry *foundry, lum_face *face, uint32_t left, uint32_t right); /* for a size of 1 */
} lum_font_driver;
