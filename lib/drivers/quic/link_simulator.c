/* Holds each packet that it does not lose for a random time, in a binary heap. Like a router, it loses those for which
 * it has no room. */
#include "drivers/quic/link_simulator.h"

enum {
    MAX_DELAYED = 1 << 14
};

typedef struct quic_delayed {
    lum_time due;
    uint64_t serial; /* keeps the order of packets that are due together */
    quic_packet *packet;
} quic_delayed;

/* From 0 up to 1. */
static double random_fraction(void)
{
    uint32_t bits;
    quic_random(&bits, sizeof bits);
    return bits * 0x1p-32;
}

static bool precedes(const quic_delayed *a, const quic_delayed *b)
{
    return a->due != b->due ? a->due < b->due : a->serial < b->serial;
}

static bool make_room(quic_link *link)
{
    if (link->count < link->capacity)
        return true;
    const size_t capacity = LUM_MAX(2 * link->capacity, 64);
    quic_delayed *heap =
        capacity > MAX_DELAYED ? NULL : quic_host->reallocate(link->heap, capacity, sizeof *heap, "delayed packets");
    if (heap) {
        link->heap = heap;
        link->capacity = capacity;
    }
    return heap;
}

static void push(quic_link *link, quic_delayed entry)
{
    size_t place = link->count++;
    for (; place && precedes(&entry, &link->heap[(place - 1) / 2]); place = (place - 1) / 2)
        link->heap[place] = link->heap[(place - 1) / 2];
    link->heap[place] = entry;
}

static void pop(quic_link *link)
{
    const quic_delayed last = link->heap[--link->count];
    size_t place = 0;
    for (size_t child; (child = 2 * place + 1) < link->count; place = child) {
        child += child + 1 < link->count && precedes(&link->heap[child + 1], &link->heap[child]);
        if (!precedes(&link->heap[child], &last))
            break;
        link->heap[place] = link->heap[child];
    }
    link->heap[place] = last;
}

void quic_link_put(quic_link *link, const quic_packet *packet, lum_time now)
{
    const lum_impairment *impairment = &link->impairment;
    if (random_fraction() < impairment->loss || !make_room(link))
        return;
    quic_packet *copy = quic_host->allocate(1, sizeof *copy, "a delayed packet");
    if (!copy)
        return;
    quic_packet_copy(copy, packet);
    const double jitter = random_fraction() * (double)(impairment->most_delay - impairment->least_delay);
    push(link, (quic_delayed){ now + impairment->least_delay + (lum_time)jitter, link->serial++, copy });
}

bool quic_link_take(quic_link *link, quic_packet *packet, lum_time now)
{
    if (!link->count || link->heap->due > now)
        return false;
    quic_packet *first = link->heap->packet;
    pop(link);
    quic_packet_copy(packet, first);
    quic_host->release(first);
    return true;
}

void quic_link_free(quic_link *link)
{
    for (size_t i = 0; i < link->count; i++)
        quic_host->release(link->heap[i].packet);
    quic_host->release(link->heap);
}
