/* Keeps the window of the sequence numbers that have been received. */
#include "replication/packet.h"

enum {
    LOSS_AGE = 8 /* at which a packet that has not come counts as lost */
};

lum_delivery_count lum_acknowledgements_add(lum_acknowledgements *own, uint32_t sequence)
{
    lum_delivery_count count = { 0 };
    for (int steps = 0; (int32_t)(sequence - own->newest) > 0 && steps < LUM_ACKNOWLEDGEMENT_WINDOW; steps++) {
        if (own->newest > LOSS_AGE)
            ++*(lum_acknowledgements_have(own, own->newest - LOSS_AGE) ? &count.delivered : &count.lost);
        *own = (lum_acknowledgements){ own->newest + 1, { own->bits[0] << 1, own->bits[1] << 1 | own->bits[0] >> 63 } };
    }
    if ((int32_t)(sequence - own->newest) > 0)
        own->newest = sequence;
    const uint32_t age = own->newest - sequence;
    if (age < LUM_ACKNOWLEDGEMENT_WINDOW)
        own->bits[age / 64] |= UINT64_C(1) << age % 64;
    return count;
}
