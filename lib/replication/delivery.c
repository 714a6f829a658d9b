/* Makes baselines of the entries that have arrived, and marks as dirty the entities of those that have not. */
#include "replication/delivery.h"

enum {
    MAX_IN_FLIGHT = 4096 /* datagrams */
};

static const char what[] = "the updates in flight";

typedef struct sent_packet {
    uint64_t number, tick;
    size_t first_entry;
    uint32_t entry_count;
    bool is_settled;
} sent_packet;

static sent_packet *packet_at(const lum_sent_queue *queue, size_t index)
{
    return &LUM_ITEMS(&queue->packets, sent_packet)[index];
}

static size_t end_of(const lum_sent_queue *queue)
{
    return LUM_ITEM_COUNT(&queue->packets, sent_packet);
}

static lum_sent_entry *entries_of(const lum_sent_queue *queue, const sent_packet *packet)
{
    return LUM_ITEMS(&queue->entries, lum_sent_entry) + packet->first_entry;
}

lum_sent_entry *lum_sent_queue_add(lum_sent_queue *queue, uint64_t number, uint64_t tick, size_t count)
{
    const sent_packet packet = { number, tick, LUM_ITEM_COUNT(&queue->entries, lum_sent_entry), (uint32_t)count,
                                 false };
    if (!lum_vector_reserve(&queue->entries, queue->entries.length + (count + 1) * sizeof(lum_sent_entry), what) ||
        !lum_vector_append(&queue->packets, &packet, sizeof packet, what))
        return NULL;
    queue->entries.length += count * sizeof(lum_sent_entry);
    return entries_of(queue, &packet);
}

void lum_sent_queue_free(lum_sent_queue *queue)
{
    for (size_t i = queue->first; i < end_of(queue); i++)
        for (size_t k = 0; !packet_at(queue, i)->is_settled && k < packet_at(queue, i)->entry_count; k++)
            lum_entity_state_release(entries_of(queue, packet_at(queue, i))[k].state);
    lum_vector_free(&queue->packets);
    lum_vector_free(&queue->entries);
}

static void drop_front(lum_vector *vector, size_t size)
{
    memmove(vector->bytes, vector->bytes + size, vector->length -= size);
}

/* The rest moves down once it is no more than what has gone, so each packet is moved about once. */
static void drop_settled(lum_sent_queue *queue)
{
    while (queue->first < end_of(queue) && packet_at(queue, queue->first)->is_settled)
        queue->first++;
    if (!queue->first || 2 * queue->first < end_of(queue))
        return;
    const sent_packet *last = packet_at(queue, queue->first - 1);
    const size_t entry_count = last->first_entry + last->entry_count;
    drop_front(&queue->entries, entry_count * sizeof(lum_sent_entry));
    drop_front(&queue->packets, queue->first * sizeof(sent_packet));
    queue->first = 0;
    for (size_t i = 0; i < end_of(queue); i++)
        packet_at(queue, i)->first_entry -= entry_count;
}

/* Returns the state that is no longer needed. */
static lum_entity_state *take_arrival(lum_client_view *view, const lum_sent_entry *entry, uint64_t tick)
{
    lum_client_view_slot *slot = entry->slot;
    lum_entity_state *former = slot->baseline;
    if (!entry->state) {
        slot->is_known = false;
        lum_bitset_remove(&view->sets[LUM_VIEW_DIRTY], slot->id);
    }
    if (!entry->state || (former && tick < slot->baseline_tick))
        return entry->state;
    if (!former)
        lum_bitset_remove(&view->sets[LUM_VIEW_URGENT], slot->id);
    slot->baseline = entry->state;
    slot->baseline_tick = tick;
    slot->baseline_sends = entry->sends;
    return former;
}

static void settle(lum_client_view *view, const lum_sent_queue *queue, sent_packet *packet, bool has_arrived)
{
    const lum_sent_entry *entry = entries_of(queue, packet);
    for (size_t i = 0; i < packet->entry_count; i++) {
        __builtin_prefetch(entry[i].slot);
        __builtin_prefetch(&entry[i].slot->is_on_stream);
    }
    for (size_t i = 0; i < packet->entry_count; i++)
        __builtin_prefetch(entry[i].slot->baseline);
    for (const lum_sent_entry *end = entry + packet->entry_count; entry < end; entry++) {
        lum_client_view_slot *slot = entry->slot;
        const bool counts = slot->life == entry->life;
        lum_entity_state_release(counts && has_arrived ? take_arrival(view, entry, packet->tick) : entry->state);
        if (counts && !has_arrived && entry->state && slot->sent_tick == packet->tick)
            lum_bitset_add(&view->sets[LUM_VIEW_DIRTY], slot->id);
        slot->is_on_stream &= !(counts && queue == &view->frames);
        if (!--slot->in_flight && !slot->is_known)
            lum_client_view_release_if_unused(view, slot);
    }
    packet->is_settled = true;
    if (queue == &view->datagrams)
        ++*(has_arrived ? &view->settled.delivered : &view->settled.lost);
}

lum_status lum_client_view_acknowledge(lum_client_view *view, const lum_acknowledgements *acknowledgements,
                                       uint64_t reordering)
{
    lum_sent_queue *queue = &view->datagrams;
    if ((int32_t)(acknowledgements->newest - view->sequence) > 0)
        return lum_fail(LUM_ERROR_INVALID, "it acknowledges an update that has not been sent");
    for (size_t i = queue->first; i < end_of(queue); i++) {
        sent_packet *packet = packet_at(queue, i);
        if ((int32_t)((uint32_t)packet->number - acknowledgements->newest) > 0)
            break;
        if (packet->is_settled || !lum_acknowledgements_have(acknowledgements, (uint32_t)packet->number))
            continue;
        settle(view, queue, packet, true);
        view->acknowledged_tick = LUM_MAX(view->acknowledged_tick, packet->tick);
    }
    for (size_t i = queue->first;
         i < end_of(queue) && packet_at(queue, i)->tick + reordering <= view->acknowledged_tick; i++)
        if (!packet_at(queue, i)->is_settled)
            settle(view, queue, packet_at(queue, i), false);
    drop_settled(queue);
    return LUM_OK;
}

void lum_client_view_acknowledge_stream(lum_client_view *view, uint64_t total)
{
    lum_sent_queue *queue = &view->frames;
    for (size_t i = queue->first; i < end_of(queue) && packet_at(queue, i)->number <= total; i++)
        settle(view, queue, packet_at(queue, i), true);
    drop_settled(queue);
}

void lum_client_view_limit_flight(lum_client_view *view)
{
    lum_sent_queue *queue = &view->datagrams;
    while (end_of(queue) - queue->first > MAX_IN_FLIGHT) {
        settle(view, queue, packet_at(queue, queue->first), false);
        drop_settled(queue);
    }
}
