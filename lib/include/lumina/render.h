/* The render queue: the serial queue on which frames are recorded and submitted. See lum_render_submit(3). It is there
 * even when nothing is drawn. */
#ifndef LUMINA_RENDER_H
#define LUMINA_RENDER_H

#include <lumina/media.h>
#include <lumina/serial.h>

LUM_BEGIN_DECLS

/* Appends a command, which runs under the no-park guard. Any thread. */
LUM_API lum_status lum_render_submit(lum_engine *engine, const lum_command_desc *desc);

/* A fence after the commands submitted so far. Any thread. */
LUM_API lum_fence lum_render_fence(lum_engine *engine);

/* Wait until that fence, or one taken now, has passed. Any thread, but not from a command. May park. */
LUM_API lum_status lum_render_wait(lum_engine *engine, lum_fence fence);
LUM_API lum_status lum_render_flush(lum_engine *engine);

/* Whether the caller is one of the render queue's commands. */
LUM_API bool lum_in_render_drain(const lum_engine *engine);

typedef enum lum_screenshot_flags {
    LUM_SCREENSHOT_NO_HUD = 1 << 0, /* without lines, texts, pictures and the debug UI */
} lum_screenshot_flags;

/* Takes a picture of the next frame that is drawn, and unless `path` is NULL writes it as a PNG file in the background.
 * A later failure is logged. Any thread; never parks. See lum_render_screenshot(3). */
LUM_API lum_status lum_render_screenshot(lum_engine *engine, const char *path, uint32_t flags);

/* The picture that was asked for last, or NULL until it has been taken. It lasts to the end of the frame. The main
 * thread, outside the simulation. */
LUM_API const lum_image_data *lum_render_get_screenshot(lum_engine *engine);

typedef enum lum_render_pass {
    LUM_PASS_SHADOWS = 0,
    LUM_PASS_OPAQUE = 1,
    LUM_PASS_TRANSPARENT = 2,
    LUM_PASS_EFFECTS = 3,
    LUM_PASS_BLOOM = 4,
    LUM_PASS_TONE_MAPPING = 5,
    LUM_PASS_SPRITES = 6,
    LUM_PASS_HUD = 7,
} lum_render_pass;

enum {
    LUM_RENDER_PASSES = 8
};

typedef struct lum_render_statistics {
    size_t size;      /* set by the caller */
    uint64_t frames;  /* that have been drawn; the rest is of the latest */
    uint64_t dropped; /* frames that a later one replaced, while the GPU or the display was not ready */
    uint64_t draw_calls, triangles;
    uint64_t models, visible_models, sprites;
    uint64_t copied;                        /* models and sprites that had changed */
    lum_time gather_time;                   /* to copy those out of the world */
    lum_time drain_time;                    /* on the render queue, without the time in Vulkan */
    uint64_t lights, particles;             /* that reach into a view, and that are alive */
    lum_time pass_times[LUM_RENDER_PASSES]; /* on the GPU, by lum_render_pass, of a recent frame */
    uint64_t tiles;                         /* of maps, that have been drawn one by one */
    uint64_t copied_tiles;                  /* that had come into view, or lay near one that had changed */
} lum_render_statistics;

/* Any thread, but not `start` or a system of a tick, which must not depend on the picture. */
LUM_API lum_status lum_render_get_statistics(lum_engine *engine, lum_render_statistics *statistics);

LUM_END_DECLS

#endif
