/* An engine's picture. A frame goes three steps:
 *
 *     RENDER      extract.c copies what has changed in the world into a packet, in parallel
 *     FRAME_END   the packet also gets what has been left on the draw list, and goes to the render queue
 *     the render queue   renderer.c takes it into its scene, plans the draws, and has the driver record them
 *
 * Nothing flows back to the world, which runs the same when there is no picture. */
#pragma once

#include "render/draw_list.h"
#include "render/extract.h"
#include "render/render_queue.h"
#include "render/window.h"

typedef enum lum_render_output {
    LUM_RENDER_NOWHERE,
    LUM_RENDER_LAST_FRAME, /* only a screenshot is drawn */
    LUM_RENDER_OFFSCREEN,
    LUM_RENDER_WINDOW,
} lum_render_output;

typedef struct lum_render_desc {
    lum_world *world;
    lum_assets *assets;
    lum_controls *controls;
    const char *name; /* it must last */
    lum_render_output output;
} lum_render_desc;

typedef struct lum_render {
    lum_render_desc desc;
    lum_window window;
    lum_draw_list draw_list;
    lum_render_queue drain;
    lum_block_pool pool;
    lum_extractor extractor;
    lum_packet packet; /* of the frame under way */
    lum_time next_frame;
    _Atomic uint64_t complaints; /* of the validation layer */
} lum_render;

/* Up to lum_engine_render, these are for the main thread, and may park. This returns NULL after lum_fail. */
lum_render *lum_render_create(const lum_render_desc *desc);

/* Opens the window and the GPU, as far as the output needs them. */
lum_status lum_render_open(lum_render *render);

/* It fails if the validation layer has complained. After it the render queue runs each command on the spot. */
lum_status lum_render_close(lum_render *render);

/* After lum_render_close, if it was opened. Accepts NULL. */
void lum_render_destroy(lum_render *render);

/* A failure of one of these ends the picture for good. The first is for the last tick of a frame that is to be
 * interpolated; and `share` is how far the frame is from before that tick to after it. */
lum_status lum_render_remember(lum_render *render);
lum_status lum_render_gather(lum_render *render, float share);
lum_status lum_render_end_frame(lum_render *render);

/* If a display is taking the frames, waits until it is time for the next, and returns true. */
bool lum_render_keep_pace(lum_render *render);

/* Draws the world as it is, under what the last frame had over it, and writes that as a PNG file. */
lum_status lum_render_screenshot(lum_render *render, const char *path);

/* The engine implements this, for the public calls. It returns NULL after lum_fail. */
lum_render *lum_engine_render(const lum_engine *engine, const char *function);
