/* All that the render queue owns: the scene, and the GPU that it is drawn on.
 *
 * A packet is taken into the scene at once, whatever the GPU is doing. Drawing is apart from that, and may have to be
 * tried again; if another packet has come meanwhile, that one is drawn instead. So a display that takes no frames holds
 * nothing up, and nothing piles up behind it. */
#pragma once

#include "render/batch_2d.h"
#include "render/batch_3d.h"

typedef enum lum_renderer_step {
    LUM_RENDERER_IS_IDLE,
    LUM_RENDERER_MUST_PRESENT,
    LUM_RENDERER_MUST_READ,
} lum_renderer_step;

typedef struct lum_renderer {
    lum_gpu_resources library;
    lum_block_pool *pool;
    lum_proxies proxies[LUM_BLOCK_KINDS];
    lum_model_pass model_pass;
    lum_draw_2d_pass pass_2d;

    lum_packet latest; /* without its changes */
    bool is_drawn;
    lum_renderer_step step; /* for the frame that was drawn last */
    lum_time spent;         /* on taking packets, since then */
    lum_render_statistics statistics;
    const char *awaited;      /* what the last try has found not ready */
    lum_image_data *captured; /* for free() */
} lum_renderer;

/* Leaves the packet empty. */
lum_status lum_renderer_take(lum_renderer *renderer, lum_packet *packet);

/* Does as much as it can without waiting, and gives LUM_ERROR_TIMEOUT if there is more. */
lum_status lum_renderer_try(lum_renderer *renderer);

/* Before the GPU is closed. */
void lum_renderer_free(lum_renderer *renderer);
