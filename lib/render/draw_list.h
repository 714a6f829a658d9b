/* Where any thread leaves what the next packet is to carry: texts, pictures, lines, resources that have been made, and
 * requests for screenshots. */
#pragma once

#include "base/log_throttle.h"
#include "render/frame_packet.h"

#include <pthread.h>

typedef struct lum_draw_list {
    atomic_bool is_wanted; /* otherwise nothing is kept */
    lum_throttle complaints;
    pthread_mutex_t lock;
    bool in_tick;
    lum_canvas of_frame, of_tick;
    lum_vector made, screenshots;      /* of lum_made and lum_screenshot_request */
    lum_vector parameter_types;        /* of uint64_t: those that materials have had */
    _Atomic uint64_t screenshot_count; /* that have been asked for */
} lum_draw_list;

/* For the main thread. */
void lum_draw_list_set_in_tick(lum_draw_list *draw_list, bool in_tick);
lum_status lum_draw_list_hand_over(lum_draw_list *draw_list, lum_packet *packet);
void lum_draw_list_free(lum_draw_list *draw_list);

/* How many resources are waiting for a packet; and forgetting all but the first `count` of them. */
size_t lum_draw_list_count_made(lum_draw_list *draw_list);
void lum_draw_list_retract_made(lum_draw_list *draw_list, size_t count);

/* Brings a copy of `parameter_types` up to date. */
lum_status lum_draw_list_copy_parameter_types(lum_draw_list *draw_list, lum_vector *types);

/* `path` may be NULL. */
lum_status lum_draw_list_add_screenshot(lum_draw_list *draw_list, const char *path, uint32_t flags);

/* Takes `made.value` over, whatever happens. */
lum_status lum_draw_list_add_made(lum_draw_list *draw_list, lum_made made);

/* Returns NULL after lum_fail. */
lum_draw_list *lum_engine_draw_list(const lum_engine *engine, const char *function);
