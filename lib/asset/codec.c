/* Sharing a worker during a long decode. */
#include "asset/codec.h"

#include <lumina/job.h>

/* A machine may have one worker, which the frame's own jobs need too. */
#define TURN LUM_MILLISECONDS(1)

lum_status lum_decode_proceed(lum_time *next_turn)
{
    if (next_turn && lum_fiber_current().id && lum_clock_now() >= *next_turn) {
        if (*next_turn)
            lum_yield();
        *next_turn = lum_clock_now() + TURN;
    }
    return lum_cancelled() ? lum_fail(LUM_ERROR_CANCELLED, "decoding was cancelled") : LUM_OK;
}
