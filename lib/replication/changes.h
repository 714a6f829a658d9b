/* The changes to a client's replicas, as its input record holds them. They need no baseline and no clock, so a client's
 * run replays from any snapshot.
 *
 * A list of changes is the server's handles that have died, a zero, those that are born, a zero, and then for each
 * change a handle, which is zero for the singletons, and a byte:
 *
 *     a type's code               a bit for each leaf, and the packed leaves whose bits are set
 *     the same + LUM_REMOVAL      nothing
 *     LUM_CHANGE_BUFFER           a lum_buffer_change, and its packed elements
 *     LUM_CHANGE_ASSET            a byte, which is 1 for plain bytes, and the name of an asset that a later change
 * holds LUM_CHANGE_PREDICT          a packed input, and the one before it: the predicted systems run with those
 *     LUM_CHANGE_CLOCK            two doubles: the server's tick rate and its time scale
 *
 * Recordings hold this, so it may only grow. */
#pragma once

#include "replication/schema.h"

enum {
    LUM_CHANGE_BUFFER = LUM_CODE_COUNT,
    LUM_CHANGE_ASSET,
    LUM_CHANGE_PREDICT,
    LUM_CHANGE_CLOCK,
    LUM_REMOVAL = 0x80,
    LUM_NO_BUFFER = 0xff,
};

_Static_assert(LUM_CHANGE_BUFFER == 69, "recordings hold these numbers");

/* Gives a field's buffer a type and a count, and writes some of its elements. */
typedef struct lum_buffer_change {
    uint8_t code, element_code; /* the second may be LUM_NO_BUFFER */
    uint16_t leaf;
    uint32_t index; /* within the leaf */
    uint32_t count;
    uint32_t first, written;
} lum_buffer_change;
