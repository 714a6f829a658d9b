/* The renderer as a subsystem. A frame goes three steps:
 *
 *     RENDER             extract.c and tile_extract.c copy what has changed in the world into a packet
 *     FRAME_END          the packet also gets what has been left on the draw list, and goes to the render queue
 *     the render queue   renderer.c takes it into its scene, has frame_passes.c list the passes, and submits them
 *
 * Nothing flows back to the world, which runs the same when there is no picture. */
#pragma once

#include "render/draw_list.h"
#include "render/extract.h"
#include "render/render_queue.h"
#include "render/tile_extract.h"
#include "render/window.h"

typedef enum lum_render_output {
    LUM_RENDER_NOWHERE,
    LUM_RENDER_LAST_FRAME, /* only a screenshot is drawn */
    LUM_RENDER_OFFSCREEN,
    LUM_RENDER_WINDOW,
} lum_render_output;

typedef struct lum_render {
    lum_world *world;
    lum_assets *assets;
    lum_render_output output;
    lum_window window;
    lum_draw_list draw_list;
    lum_render_queue queue;
    lum_block_pool pool;
    lum_extractor extractor;
    lum_tile_extractor tile_extractor;
    lum_packet packet; /* of the frame under way */
    float share;       /* how far that is from before the last tick to after it */
    double frame_time; /* the sum of all frames' */
    lum_time next_frame;
    bool is_display_late;
    lum_screenshot *screenshot;   /* the latest that has been taken, or NULL */
    _Atomic uint64_t taken_count; /* its serial */
    _Atomic uint64_t complaints;  /* of the validation layer */

    /* As they were before a reload. */
    size_t former_made_count;
    lum_window_settings former_settings;
} lum_render;

/* For the frame loop. A failure of one of these ends the picture for good. The first is for the last tick of a frame
 * that is to be interpolated. */
lum_status lum_render_remember(lum_render *render);
lum_status lum_render_gather(lum_render *render);

/* For a stepper that rolls back: the first just before the rewind, and the second once the world is at that tick again.
 * What has moved meanwhile then glides from where it was drawn. Further rewinds and whole frames may come between them;
 * those frames keep the picture as it was, and another call of the first does nothing. A load cancels all smoothing.
 * They do nothing unless frames are drawn, and a failure ends the picture and fails the run. */
void lum_render_begin_correction(lum_render *render);
void lum_render_end_correction(lum_render *render);

/* The same for one root entity that the last tick has begun by correcting. */
void lum_render_smooth_correction(lum_render *render, lum_entity root, const lum_transform *before,
                                  const lum_transform *after);

/* If a display is taking the frames, waits until it is time for the next, and returns true. One that is late is not
 * waited for past the next tick. */
bool lum_render_keep_pace(lum_render *render, lum_time next_tick);

/* How many have been asked for, and have yet to reach the main thread. Any thread. */
uint64_t lum_render_pending_screenshots(const lum_render *render);

extern const lum_subsystem lum_render_subsystem;

/* For the public calls. Returns NULL after lum_fail. */
static inline lum_render *lum_engine_render(const lum_engine *engine, const char *function)
{
    return lum_subsystem_require(engine, &lum_render_subsystem, function);
}
