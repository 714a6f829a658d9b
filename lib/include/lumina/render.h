/* The render queue: the serial queue on which frames are recorded and submitted. See lum_render_submit(3). It is there
 * even when nothing is drawn. */
#ifndef LUMINA_RENDER_H
#define LUMINA_RENDER_H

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

typedef struct lum_render_statistics {
    size_t size;      /* set by the caller */
    uint64_t frames;  /* that have been drawn; the rest is of the latest */
    uint64_t dropped; /* frames that a later one replaced, while the GPU or the display was not ready */
    uint64_t draw_calls, triangles;
    uint64_t models, visible_models, sprites;
    uint64_t copied;      /* models and sprites that had changed */
    lum_time gather_time; /* to copy those out of the world */
    lum_time drain_time;  /* on the render queue, without the time in Vulkan */
} lum_render_statistics;

/* Any thread, but not `start` or a system of a tick, which must not depend on the picture. */
LUM_API lum_status lum_render_get_statistics(lum_engine *engine, lum_render_statistics *statistics);

LUM_END_DECLS

#endif
