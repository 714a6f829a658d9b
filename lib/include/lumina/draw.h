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
} lum_text_desc;

#define LUM_TEXT(...) LUM_DESC(lum_text_desc, __VA_ARGS__)

/* The text is UTF-8. */
LUM_API lum_status lum_draw_text(lum_engine *engine, const lum_text_desc *desc, const char *format, ...)
    LUM_PRINTF(3, 4);

typedef struct lum_picture_desc {
    size_t size;
    lum_sprite sprite; /* its pivot plays no part */
    lum_vec3 position;
    lum_vec2 anchor;
    lum_draw_space space;
    lum_vec2 design_size;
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
