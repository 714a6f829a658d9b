/* The caller's side of the trace: writes zones and other events into the thread's ring.
 *
 * Words are stored relaxed. The release of `head`, or of an open zone's `begin`, publishes them, and the release fence
 * before they are overwritten pairs with the acquire fence after a reader's copy. Their one writer reads them relaxed.
 */
#include "trace/ring.h"

#include "base/fiber_state.h"
#include "log/backend.h"

#include <endian.h>
#include <math.h>
#include <string.h>

#define GET(word) atomic_load_explicit(word, memory_order_relaxed)
#define PUT(word, value) atomic_store_explicit(word, value, memory_order_relaxed)

enum {
    BLOCKS_PER_WAKE = 32
};

lum_thread_buffers lum_trace_rings;
atomic_bool lum_trace_followed;

/* Nothing in this file parks, and its entry points are never inlined into code that does. */
static _Thread_local lum_trace_ring *own_ring;

const char *lum_zone_category_name(lum_zone_category category)
{
    static const char *const names[] = { "zone", "job", "stage", "system", "io", "frame", "wait" };
    return names[category];
}

/* Reads nothing past the name's end. */
static LUM_INLINE void put_name(_Atomic uint64_t *words, const char *name, size_t length)
{
    uint64_t word = 0;
    if (length < 8) {
        for (size_t i = 0; i < length; i++)
            word |= (uint64_t)(unsigned char)name[i] << 8 * i;
        PUT(words, htole64(word));
        return;
    }
    const size_t last = (length - 1) / 8;
    for (size_t i = 0; i < last; i++) {
        memcpy(&word, name + 8 * i, 8);
        PUT(&words[i], word);
    }
    memcpy(&word, name + length - 8, 8);
    PUT(&words[last], htole64(le64toh(word) >> 8 * (-length % 8)));
}

static LUM_NOINLINE uint64_t begin_block(lum_trace_ring *ring)
{
    const uint64_t start = ring->block_end;
    if (GET(&ring->head) < start)
        PUT(&ring->words[GET(&ring->head) % LUM_TRACE_RING_WORDS], 0);
    atomic_store_explicit(&ring->head, start, memory_order_release);
    atomic_thread_fence(memory_order_release);

    _Atomic uint64_t *block = &ring->words[start % LUM_TRACE_RING_WORDS];
    PUT(&block[LUM_BLOCK_SERIAL], ring->serial);
    PUT(&block[LUM_BLOCK_THREAD_ID], (uint64_t)ring->owner.thread_id);
    put_name(&block[LUM_BLOCK_THREAD_NAME], ring->owner.thread_name, LUM_THREAD_NAME_SIZE);
    atomic_store_explicit(&ring->head, start + LUM_BLOCK_EVENTS, memory_order_release);
    ring->block_end = start + LUM_TRACE_BLOCK_WORDS;
    if (ring->block_end / LUM_TRACE_BLOCK_WORDS % BLOCKS_PER_WAKE == 0 && lum_trace_followed)
        lum_backend_wake();
    return start + LUM_BLOCK_EVENTS;
}

/* The events of an earlier owner stay, in blocks that bear its name. */
static LUM_COLD lum_trace_ring *take_ring(void)
{
    lum_trace_ring *ring = own_ring = lum_thread_buffers_take(&lum_trace_rings, sizeof *ring);
    if (ring)
        begin_block(ring);
    return ring;
}

static LUM_INLINE lum_trace_ring *find_ring(void)
{
    return LUM_LIKELY(own_ring) ? own_ring : take_ring();
}

LUM_NOINLINE lum_trace_ring *lum_trace_own_ring(void)
{
    lum_trace_ring *ring = find_ring();
    LUM_OPAQUE(ring);
    return ring;
}

static LUM_INLINE uint64_t make_label(lum_event_kind kind, uint32_t category, size_t name_length, uint32_t number)
{
    lum_event_label label = { .word = 0 };
    label.kind = (uint8_t)kind;
    label.category = (uint8_t)category;
    label.name_length = (uint8_t)name_length;
    label.number = number;
    return label.word;
}

static LUM_INLINE void put_event(uint64_t label, const char *name, size_t length, lum_stamp begin, uint64_t end)
{
    lum_trace_ring *ring = find_ring();
    if (LUM_UNLIKELY(!ring))
        return;
    /* One word is always left over, for an empty name or the end of the block. */
    const size_t size = LUM_EVENT_NAME + (length + 7) / 8;
    uint64_t head = GET(&ring->head);
    if (LUM_UNLIKELY(head + size >= ring->block_end))
        head = begin_block(ring);
    _Atomic uint64_t *event = &ring->words[head % LUM_TRACE_RING_WORDS];
    PUT(&event[LUM_EVENT_LABEL], label);
    PUT(&event[LUM_EVENT_BEGIN], begin);
    PUT(&event[LUM_EVENT_END], end);
    put_name(&event[LUM_EVENT_NAME], name, length);
    ring->serial++;
    atomic_store_explicit(&ring->head, head + size, memory_order_release);
}

LUM_NOINLINE void lum_trace_record(lum_event_kind kind, lum_zone_category category, uint32_t number, const char *name,
                                   lum_stamp begin, uint64_t end)
{
    const size_t length = strnlen(name, LUM_TRACE_MAX_NAME);
    put_event(make_label(kind, category, length, number), name, length, begin, end);
}

void lum_trace_counter(const char *name, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (isfinite(value))
        lum_trace_record(LUM_EVENT_COUNTER, LUM_CATEGORY_ZONE, 0, name ? name : "(null)", lum_stamp_now(), bits);
}

/* The table is a stack. Off its top go the zones that have ended, and those of a fiber that has left the thread. */
static LUM_INLINE lum_open_zone *push_open_zone(lum_trace_ring *ring, const lum_fiber_state *fiber_state)
{
    uint32_t count = ring->open_count;
    for (; count > 0; count--) {
        lum_open_zone *top = &ring->open[count - 1];
        const bool here =
            !top->fiber_number || (top->fiber_number == fiber_state->fiber_number && top->parks == fiber_state->parks);
        if (here && GET(&top->begin))
            break;
        PUT(&top->begin, 0);
    }
    if (LUM_UNLIKELY(count == LUM_TRACE_MAX_OPEN))
        return NULL;
    ring->open_count = count + 1;
    atomic_thread_fence(memory_order_release);
    return &ring->open[count];
}

static LUM_INLINE lum_zone begin_zone(lum_zone_category category, const char *name, bool may_leave_thread)
{
    if (LUM_UNLIKELY(!name))
        name = "(null)";
    const size_t length = strnlen(name, LUM_TRACE_MAX_NAME);
    const lum_fiber_state *fiber_state = lum_fiber_state_current();
    lum_trace_ring *ring = find_ring();
    lum_open_zone *entry = ring ? push_open_zone(ring, fiber_state) : NULL;
    const lum_stamp begin = lum_stamp_now();
    if (LUM_LIKELY(entry)) {
        const size_t kept = LUM_MIN(length, LUM_TRACE_MAX_OPEN_NAME);
        const lum_event_kind kind =
            may_leave_thread && fiber_state->fiber_number ? LUM_EVENT_FIBER_ZONE : LUM_EVENT_ZONE;
        entry->fiber_number = fiber_state->fiber_number;
        entry->parks = fiber_state->parks;
        PUT(&entry->label, make_label(kind, category, kept, fiber_state->fiber_number));
        put_name(entry->name, name, kept);
        atomic_store_explicit(&entry->begin, begin, memory_order_release);
    }
    return (lum_zone){ name, begin, entry, fiber_state->parks, (uint32_t)length << 8 | category };
}

LUM_NOINLINE lum_zone lum_zone_begin(const char *name)
{
    return begin_zone(LUM_CATEGORY_ZONE, name, true);
}

LUM_NOINLINE lum_zone lum_zone_begin_in(lum_zone_category category, const char *name)
{
    return begin_zone(category, name, true);
}

LUM_NOINLINE lum_zone lum_zone_begin_on_thread(lum_zone_category category, const char *name)
{
    return begin_zone(category, name, false);
}

static LUM_INLINE lum_stamp end_zone(const lum_zone *zone, lum_event_kind kind, uint32_t number)
{
    const lum_stamp end = lum_stamp_now();
    lum_open_zone *entry = zone->entry;
    /* After a park the entry may be another thread's, which may be reusing it. */
    if (entry && kind == LUM_EVENT_FIBER_ZONE)
        atomic_compare_exchange_strong(&entry->begin, &(lum_stamp){ zone->begin }, 0);
    else if (entry && GET(&entry->begin) == zone->begin)
        PUT(&entry->begin, 0);
    const size_t length = (uint8_t)(zone->detail >> 8);
    put_event(make_label(kind, zone->detail, length, number), zone->name, length, zone->begin, end);
    return end;
}

LUM_NOINLINE void lum_zone_end(lum_zone zone)
{
    const lum_fiber_state *fiber_state = lum_fiber_state_current();
    if (LUM_UNLIKELY(!zone.name))
        return;
    if (LUM_LIKELY(zone.parks == fiber_state->parks))
        end_zone(&zone, LUM_EVENT_ZONE, 0);
    else
        end_zone(&zone, LUM_EVENT_FIBER_ZONE, fiber_state->fiber_number);
}

LUM_NOINLINE lum_stamp lum_zone_end_on_thread(const lum_zone *zone, lum_event_kind kind, uint32_t number)
{
    return end_zone(zone, kind, number);
}

static void forget_open_zones(lum_trace_ring *ring)
{
    for (size_t i = 0; i < LUM_TRACE_MAX_OPEN; i++)
        ring->open[i].begin = 0;
}

static void leave_ring(void *ring)
{
    own_ring = NULL;
    forget_open_zones(ring);
    ((lum_trace_ring *)ring)->owner.state = LUM_THREAD_BUFFER_FREE;
}

static void leave_rings_in_child(void)
{
    own_ring = NULL;
    for (unsigned i = 0; i < lum_thread_buffers_count(&lum_trace_rings); i++)
        forget_open_zones(lum_thread_buffers_at(&lum_trace_rings, i));
    lum_thread_buffers_release_all(&lum_trace_rings);
}

__attribute__((constructor(101))) static void set_up_rings(void)
{
    lum_thread_buffers_init(&lum_trace_rings, leave_ring);
    pthread_atfork(NULL, NULL, leave_rings_in_child);
}
