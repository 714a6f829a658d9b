/* Text, pictures and lines that are no part of the world, and are drawn over it. See lum_draw_text(3).
 *
 * What is drawn during a tick stays until the next tick, and anything else for one frame. These calls work on any
 * thread, never park, and cost next to nothing when there is no picture. */
#ifndef LUMINA_DRAW_H
#define LUMINA_DRAW_H

#include <lumina/scene.h>

LUM_BEGIN_DECLS

/* What a position is measured in. Sizes are always in the window's points. */
typedef enum lum_draw_space {
    LUM_IN_WINDOW = 0, /* points, with +Y down, from the anchor's place in the window */
    LUM_IN_2D = 1,     /* the sprites' units */
    LUM_IN_3D = 2,     /* the models' units */
} lum_draw_space;

/* In points, with +Y down. */
typedef struct lum_box {
    lum_vec2 min, max;
} lum_box;

typedef struct lum_edges {
    float left, top, right, bottom;
} lum_edges;

/* Lines are aligned within the wrap width, or if there is none, within the widest of them. */
typedef enum lum_text_align {
    LUM_ALIGN_START = 0, /* where its paragraph starts, left or right; but as the anchor is, unless its X is 0 */
    LUM_ALIGN_LEFT = 1,
    LUM_ALIGN_CENTER = 2,
    LUM_ALIGN_RIGHT = 3,
} lum_text_align;

/* The colour of the bytes from `start` up to `end`, which may lie past the text's end. */
typedef struct lum_text_span {
    size_t start, end;
    lum_color color;
} lum_text_span;

typedef struct lum_text_desc {
    size_t size;
    lum_vec3 position;
    lum_vec2 anchor; /* the part of it that is at the position, from (0, 0) at its top left to (1, 1) */
    lum_draw_space space;
    int32_t layer;        /* a higher one covers a lower; within one, a later call covers an earlier */
    lum_color color;      /* default white */
    float font_size;      /* default 16 */
    float wrap_width;     /* default: lines end only at a newline */
    lum_asset font;       /* default: the system's sans-serif */
    lum_vec2 design_size; /* a window of another size scales its points to fit; default: none does */
    uint64_t zeros;       /* with LUM_ZEROS_LITERAL, a colour of all zeroes is a clear black */
    lum_text_align align;
    lum_box clip;               /* from the window's top left; nothing shows outside it, unless it is all zeroes */
    float outline_width;        /* at most half the font's size is used */
    lum_color outline_color;    /* default black, as opaque as `color` */
    const lum_text_span *spans; /* they are copied, and a later one covers an earlier */
    size_t span_count;
} lum_text_desc;

#define LUM_TEXT(...) LUM_DESC(lum_text_desc, __VA_ARGS__)

/* The text is UTF-8, and never markup. */
LUM_API lum_status lum_draw_text(lum_engine *engine, const lum_text_desc *desc, const char *format, ...)
    LUM_PRINTF(3, 4);

/* These tell how lum_draw_text lays a text out, in the descriptor's points. That depends on the machine's fonts, so
 * they refuse the simulation, but they need no picture. On failure the result is zero. See lum_text_measure(3).
 *
 * The size is that of its widest line, by the height of all. */
LUM_API lum_status lum_text_measure(lum_engine *engine, const lum_text_desc *desc, const char *text, lum_vec2 *size);

/* The caret before the byte at `offset`, from the text's top left. It has no width, and is as high as its line. */
LUM_API lum_status lum_text_get_caret(lum_engine *engine, const lum_text_desc *desc, const char *text, size_t offset,
                                      lum_box *caret);

/* The offset whose caret is nearest to a point. It lies between two grapheme clusters. */
LUM_API lum_status lum_text_get_offset(lum_engine *engine, const lum_text_desc *desc, const char *text, lum_vec2 point,
                                       size_t *offset);

typedef struct lum_picture_desc {
    size_t size;
    lum_sprite sprite; /* its pivot plays no part */
    lum_vec3 position;
    lum_vec2 anchor;
    lum_draw_space space;
    lum_vec2 design_size;
    lum_box clip;
    lum_edges border;   /* for nine slices, in pixels of the sprite's region: only what lies between is stretched */
    float border_scale; /* points for such a pixel; default 1 */
} lum_picture_desc;

#define LUM_PICTURE(...) LUM_DESC(lum_picture_desc, __VA_ARGS__)

LUM_API lum_status lum_draw_picture(lum_engine *engine, const lum_picture_desc *desc);

/* A line one pixel wide, for debugging, which nothing hides. It is among the models, or if there is no 3D scene, among
 * the sprites. A colour of all zeroes is white. */
LUM_API lum_status lum_draw_line(lum_engine *engine, lum_vec3 from, lum_vec3 to, lum_color color);

/* Where the frame shows an entity of the simulation, in world space: between its transforms before and after the last
 * tick. The main thread, outside ticks. See lum_entity_get_drawn_transform(3). */
LUM_API lum_status lum_entity_get_drawn_transform(lum_engine *engine, lum_entity entity, lum_transform *transform);

LUM_END_DECLS

#endif
