/* Where any thread leaves what the next packet is to carry: texts, pictures, lines, and resources that have been made.
 */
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
    lum_vector made; /* of lum_made */
} lum_draw_list;

/* For the main thread. */
void lum_draw_list_set_in_tick(lum_draw_list *draw_list, bool in_tick);
lum_status lum_draw_list_hand_over(lum_draw_list *draw_list, lum_packet *packet);
void lum_draw_list_free(lum_draw_list *draw_list);

/* How many resources are waiting for a packet; and forgetting all but the first `count` of them. */
size_t lum_draw_list_count_made(lum_draw_list *draw_list);
void lum_draw_list_retract_made(lum_draw_list *draw_list, size_t count);

/* Takes `made.value` over, whatever happens. */
lum_status lum_draw_list_add_made(lum_draw_list *draw_list, lum_made made);

/* Returns NULL after lum_fail. */
lum_draw_list *lum_engine_draw_list(const lum_engine *engine, const char *function);
