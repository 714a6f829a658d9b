/* The packets of replication. Numbers are varints.
 *
 * An update goes from the server in a datagram that has a sequence number, or if one entry is too large for that, as a
 * frame on a stream of its own. It has the server's tick, the number of the last input that the server has applied, and
 * entries by rising id:
 *
 *     the distance from the id after the last entry's * 2, + 1 if the next number is there
 *     the baseline's age in ticks * 16 + flags; if it is left out, as in the entry before
 *     with an age of 0, unless it is a removal: the upper half of the entity's handle
 *     with LUM_ENTRY_HAS_START: how many ticks ago it began to move
 *     unless it is a removal: a delta
 *
 * A handle has the number of the entity's life in its top 16 bits, which is another each time that the entity comes
 * into a client's view. So a reference changes whenever its replica is made anew.
 *
 * A client answers with a datagram whose sequence number is that of the newest update that it has decoded. It has a
 * lum_acknowledgements' bits, and then any inputs; see input_stream.h. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    LUM_MAX_PACKET_SIZE = 1144,
    LUM_LIFE_SHIFT = 48,
    LUM_MAX_SAMPLES = 64, /* that a client keeps of one entity, any of which the server may take as a baseline */
};

typedef enum lum_entry_flags {
    LUM_ENTRY_IS_AT_REST = 1 << 0, /* it has not changed in this round, and so is not to be extrapolated */
    LUM_ENTRY_HAS_ARCHETYPE = 1 << 1,
    LUM_ENTRY_HAS_START = 1 << 2,
    LUM_ENTRY_IS_REMOVAL = 1 << 3,
    LUM_ENTRY_AGE_UNIT = 1 << 4,
} lum_entry_flags;

/* All zeroes is none, since sequence numbers begin at 1. */
typedef struct lum_acknowledgements {
    uint32_t newest;
    uint64_t bits[2]; /* bit n is for `newest` - n */
} lum_acknowledgements;

enum {
    LUM_ACKNOWLEDGEMENT_WINDOW = 128
};

typedef struct lum_delivery_count {
    uint64_t delivered, lost;
} lum_delivery_count;

/* Returns the fates of the earlier packets that are now old enough to be judged. */
lum_delivery_count lum_acknowledgements_add(lum_acknowledgements *own, uint32_t sequence);

static inline bool lum_acknowledgements_have(const lum_acknowledgements *acknowledgements, uint32_t sequence)
{
    const uint32_t age = acknowledgements->newest - sequence;
    return age < LUM_ACKNOWLEDGEMENT_WINDOW && acknowledgements->bits[age / 64] >> age % 64 & 1;
}

static inline uint64_t lum_handle_without_life(uint64_t handle)
{
    return handle & ((UINT64_C(1) << LUM_LIFE_SHIFT) - 1);
}
