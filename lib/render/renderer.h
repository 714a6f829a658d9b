/* All that the render queue owns: the scene, and the GPU that it is drawn on.
 *
 * A packet is taken into the scene at once, whatever the GPU is doing. Drawing is apart from that, and may have to be
 * tried again; if another packet has come meanwhile, that one is drawn instead. So a display that takes no frames holds
 * nothing up, and nothing piles up behind it. */
#pragma once

#include "render/frame_passes.h"

/* What the last frame that was planned has been held back for. */
typedef enum lum_renderer_wait {
    LUM_WAITS_FOR_NOTHING,
    LUM_WAITS_FOR_PIPELINES, /* the built-in ones */
    LUM_WAITS_FOR_TASKS,
    LUM_WAITS_FOR_ASSET,
} lum_renderer_wait;

typedef struct lum_renderer {
    lum_gpu_device device;
    lum_block_pool *pool;
    lum_render_jobs jobs;
    lum_gpu_resources library;
    lum_pass_list passes;
    lum_pipelines pipelines;
    lum_custom_shaders shaders;
    lum_frame_plan plan;
    lum_render_scene scene;

    lum_packet latest; /* without its changes */
    bool is_drawn;
    lum_renderer_wait wait;
    lum_time blocked_since; /* when the display first kept the GPU from a last screenshot, or 0 */
    lum_time spent;         /* on taking packets, since the last frame */
    lum_render_statistics statistics;
    const char *awaited; /* what the last try has found not ready */
} lum_renderer;

/* For the main thread, as is lum_renderer_destroy. Returns NULL after lum_fail. May park. */
lum_renderer *lum_renderer_create(lum_scheduler *scheduler, lum_layout_cache *layouts, lum_assets *assets,
                                  lum_block_pool *pool, const lum_gpu_desc *desc);

/* Leaves the packet empty. */
lum_status lum_renderer_take(lum_renderer *renderer, lum_packet *packet);

/* Does as much as it can without waiting for more than its own loops, and gives LUM_ERROR_TIMEOUT if there is more. */
lum_status lum_renderer_try(lum_renderer *renderer);

/* Waits for its tasks. If it has given up on the GPU or the display, the window must be left open. May park. */
lum_status lum_renderer_destroy(lum_renderer *renderer, bool *has_given_up);

/* As the overlay and the trace have it, such as "shadows". */
const char *lum_render_pass_name(lum_render_pass pass);
