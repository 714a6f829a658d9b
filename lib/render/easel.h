/* Where any thread leaves what the next packet is to carry: texts, pictures, lines, and resources that have been made.
 */
#pragma once

#include "base/throttle.h"
#include "render/packet.h"

#include <pthread.h>

typedef struct lum_easel {
    atomic_bool is_wanted; /* otherwise nothing is kept */
    lum_throttle complaints;
    pthread_mutex_t lock;
    bool in_tick;
    lum_canvas of_frame, of_tick;
    lum_vector made; /* of lum_made */
} lum_easel;

/* For the main thread. */
void lum_easel_set_in_tick(lum_easel *easel, bool in_tick);
lum_status lum_easel_hand_over(lum_easel *easel, lum_packet *packet);
void lum_easel_free(lum_easel *easel);

/* How many resources are waiting for a packet; and forgetting all but the first `count` of them. */
size_t lum_easel_count_made(lum_easel *easel);
void lum_easel_retract_made(lum_easel *easel, size_t count);

/* Takes `made.value` over, whatever happens. */
lum_status lum_easel_add_made(lum_easel *easel, lum_made made);

/* Returns NULL after lum_fail. */
lum_easel *lum_engine_easel(const lum_engine *engine, const char *function);
