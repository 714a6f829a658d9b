/* Copies blocks out of the rings and decodes their events. ring.c says what the orderings here pair with. */
#include "trace/ring_reader.h"

#include "base/text.h"

typedef struct lum_trace_place place;

typedef struct reader {
    lum_trace_visitor *visit;
    void *data;
    lum_stamp from, to;
} reader;

static void copy_words(uint64_t *copy, const _Atomic uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        copy[i] = atomic_load_explicit(&words[i], memory_order_relaxed);
    atomic_thread_fence(memory_order_acquire);
}

static uint64_t block_start(uint64_t position)
{
    return position - position % LUM_TRACE_BLOCK_WORDS;
}

/* The oldest block that is safe from a writer at `head`. */
static uint64_t oldest_block(uint64_t head)
{
    const uint64_t end = block_start(head) + LUM_TRACE_BLOCK_WORDS;
    return end > LUM_TRACE_RING_WORDS ? end - LUM_TRACE_RING_WORDS : 0;
}

static void name_thread(lum_trace_event *event, const lum_trace_ring *ring, const uint64_t *block)
{
    event->ring_index = ring->owner.index;
    event->thread_id = (int32_t)block[LUM_BLOCK_THREAD_ID];
    event->thread_name = (const char *)&block[LUM_BLOCK_THREAD_NAME];
}

static void decode(lum_trace_event *event, lum_event_label label, const uint64_t *name, size_t longest)
{
    event->kind = label.kind;
    event->category = label.category;
    event->number = label.number;
    event->name = (const char *)name;
    event->name_length = label.name_length == longest ? lum_utf8_trim(event->name, longest) : label.name_length;
}

/* Returns how many events lay between the two offsets. */
static uint64_t visit_block(const lum_trace_ring *ring, const uint64_t *block, size_t offset, size_t end,
                            const reader *who)
{
    uint64_t count = 0;
    lum_trace_event event = { .open = false };
    name_thread(&event, ring, block);
    for (; offset < end && block[offset + LUM_EVENT_LABEL]; count++) {
        const uint64_t *words = &block[offset];
        const lum_event_label label = { .word = words[LUM_EVENT_LABEL] };
        decode(&event, label, &words[LUM_EVENT_NAME], LUM_TRACE_MAX_NAME);
        event.begin = words[LUM_EVENT_BEGIN];
        event.end = event.kind == LUM_EVENT_COUNTER ? event.begin : LUM_MAX(words[LUM_EVENT_END], event.begin);
        memcpy(&event.value, &words[LUM_EVENT_END], sizeof event.value);
        if (who->visit && event.end >= who->from && event.end <= who->to)
            who->visit(&event, who->data);
        offset += LUM_EVENT_NAME + (label.name_length + 7u) / 8;
    }
    return count;
}

/* Returns how many events it missed. */
static uint64_t read_ring(const lum_trace_ring *ring, place *at, const reader *who)
{
    uint64_t block[LUM_TRACE_BLOCK_WORDS];
    uint64_t missed = 0;
    for (const uint64_t head = ring->head; at->position < head;) {
        const uint64_t start = block_start(at->position);
        const size_t length = LUM_MIN(head - start, LUM_TRACE_BLOCK_WORDS);
        copy_words(block, &ring->words[start % LUM_TRACE_RING_WORDS], length);
        const uint64_t oldest = oldest_block(ring->head);
        if (start < oldest) {
            at->position = oldest;
            continue;
        }
        if (at->position == start) {
            missed += block[LUM_BLOCK_SERIAL] - at->serial;
            at->serial = block[LUM_BLOCK_SERIAL];
        }
        at->serial += visit_block(ring, block, LUM_MAX(at->position - start, LUM_BLOCK_EVENTS), length, who);
        at->position = start + length;
    }
    return missed;
}

void lum_trace_cursor_start(lum_trace_cursor *cursor)
{
    for (unsigned i = 0; i < lum_thread_buffers_count(&lum_trace_rings); i++) {
        const lum_trace_ring *ring = lum_thread_buffers_at(&lum_trace_rings, i);
        const uint64_t head = ring->head;
        /* Reading the last block is the way to learn the serial. */
        cursor->places[i].position = head ? block_start(head - 1) : 0;
        read_ring(ring, &cursor->places[i], &(reader){ .visit = NULL });
    }
}

void lum_trace_read_new(lum_trace_cursor *cursor, lum_trace_visitor *visit, void *data)
{
    const reader who = { visit, data, 0, UINT64_MAX };
    for (unsigned i = 0; i < lum_thread_buffers_count(&lum_trace_rings); i++)
        cursor->dropped += read_ring(lum_thread_buffers_at(&lum_trace_rings, i), &cursor->places[i], &who);
}

void lum_trace_read_kept(lum_stamp from, lum_stamp to, lum_trace_visitor *visit, void *data)
{
    const reader who = { visit, data, from, to };
    for (unsigned i = 0; i < lum_thread_buffers_count(&lum_trace_rings); i++)
        read_ring(lum_thread_buffers_at(&lum_trace_rings, i), &(place){ 0 }, &who);
}

static void read_open_zones(const lum_trace_ring *ring, const reader *who)
{
    /* The thread buffer's fields change when the ring changes hands, so the thread's name comes from its last block. */
    uint64_t block[LUM_BLOCK_EVENTS];
    const uint64_t head = ring->head;
    if (head == 0)
        return;
    copy_words(block, &ring->words[block_start(head - 1) % LUM_TRACE_RING_WORDS], LUM_BLOCK_EVENTS);
    if (block_start(head - 1) < oldest_block(ring->head))
        return;

    for (const lum_open_zone *zone = ring->open; zone < ring->open + LUM_TRACE_MAX_OPEN; zone++) {
        lum_trace_event event = { .open = true, .begin = zone->begin, .end = who->to };
        const lum_event_label label = { .word = zone->label };
        uint64_t name[LUM_COUNT_OF(zone->name)];
        copy_words(name, zone->name, LUM_COUNT_OF(name));
        if (event.begin == 0 || event.begin > event.end || zone->begin != event.begin)
            continue;
        name_thread(&event, ring, block);
        decode(&event, label, name, LUM_TRACE_MAX_OPEN_NAME);
        who->visit(&event, who->data);
    }
}

void lum_trace_read_open(lum_stamp now, lum_trace_visitor *visit, void *data)
{
    for (unsigned i = 0; i < lum_thread_buffers_count(&lum_trace_rings); i++)
        read_open_zones(lum_thread_buffers_at(&lum_trace_rings, i), &(reader){ visit, data, 0, now });
}
