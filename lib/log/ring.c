/* The caller's side of the log: copies a line's arguments into the thread's ring. */
#include "log/ring.h"

#include "base/hash.h"
#include "log/backend.h"
#include "log/repeat_filter.h"
#include "log/short_string.h"

#include <errno.h>
#include <stdarg.h>

enum {
    CAPACITY = LUM_LOG_RING_SIZE - LUM_LOG_MAX_RECORD, /* while less is queued, any record fits */
    HURRY_LEVEL = LUM_LOG_RING_SIZE / 2,               /* with this much queued, the backend's nap is cut short */
    PREFETCH_DISTANCE = 512
};

lum_thread_buffers lum_log_rings;
_Atomic uint64_t lum_log_overflowed;

static _Atomic lum_log_overflow overflow_policy;
static _Atomic(lum_log_filter *) line_filter;
static _Atomic(void *) filter_data;

/* Nothing in this file parks, so its address holds for the length of a call. */
static _Thread_local lum_log_ring *own_ring;

void lum_log_set_overflow(lum_log_overflow policy)
{
    overflow_policy = policy;
}

static bool wait_for_backend(void)
{
    return overflow_policy == LUM_LOG_OVERFLOW_WAIT && lum_backend_await_pass();
}

static bool make_room(lum_log_ring *ring)
{
    const uint64_t head = ring->head;
    if (head - ring->tail >= CAPACITY && !wait_for_backend())
        return false;
    const uint64_t tail = ring->tail;
    if (head - tail >= HURRY_LEVEL)
        lum_backend_wake();
    ring->checkpoint = tail + (head - tail >= HURRY_LEVEL ? CAPACITY : HURRY_LEVEL);
    return head - tail < CAPACITY;
}

/* Sees to whatever the fast path lacks: the parsed format, the ring, or room in it. Returns false if the line is
 * dropped. */
static LUM_COLD bool prepare(lum_log_site *site, const char *format)
{
    const int saved_errno = errno;
    const lum_parsed_format *parsed = __atomic_load_n(&site->form, __ATOMIC_SEQ_CST);
    if (!parsed && (parsed = lum_parsed_format_find(__atomic_load_n(&site->gate, __ATOMIC_SEQ_CST), format)))
        __atomic_store_n(&site->form, parsed, __ATOMIC_SEQ_CST);
    if (!own_ring)
        own_ring = lum_thread_buffers_take(&lum_log_rings, sizeof *own_ring);
    /* A pass frees the rings of threads that have exited. */
    if (!own_ring && wait_for_backend() && !own_ring)
        own_ring = lum_thread_buffers_take(&lum_log_rings, sizeof *own_ring);

    const bool ready = parsed && own_ring && make_room(own_ring);
    if (!ready) {
        lum_log_overflowed++;
        lum_backend_notify();
    }
    errno = saved_errno;
    return ready;
}

#define PUT(out, type, value)                \
    do {                                     \
        const type value_ = (value);         \
        memcpy(out, &value_, sizeof value_); \
        (out) += sizeof value_;              \
    } while (0)

/* `*budget` is what the strings of this line may still take. */
static LUM_INLINE char *put_string(char *out, const char *string, int precision, size_t *budget)
{
    if (LUM_UNLIKELY(precision == LUM_FIELD_ARGUMENT))
        memcpy(&precision, out - sizeof precision, sizeof precision);
    if (LUM_UNLIKELY(!string))
        string = "(null)";
    const size_t length =
        precision < 0 ? lum_short_length(string, *budget) : strnlen(string, LUM_MIN((size_t)precision, *budget));
    *budget -= length;
    PUT(out, uint16_t, (uint16_t)length);
    return lum_short_copy(out, string, length);
}

static LUM_INLINE char *put_arguments(char *out, const lum_argument *argument, va_list values)
{
    /* One byte more than fits in a message, so that the backend sees that it was cut. */
    size_t budget = LUM_LOG_MAX_MESSAGE + 1;
    for (; argument->kind != LUM_ARGUMENT_NONE; argument++) {
        if (argument->kind == LUM_ARGUMENT_INT)
            PUT(out, int, va_arg(values, int));
        else if (argument->kind == LUM_ARGUMENT_STRING)
            out = put_string(out, va_arg(values, const char *), argument->precision, &budget);
        else if (argument->kind == LUM_ARGUMENT_DOUBLE)
            PUT(out, double, va_arg(values, double));
        else if (argument->kind == LUM_ARGUMENT_LONG)
            PUT(out, long long, va_arg(values, long long));
        else if (argument->kind == LUM_ARGUMENT_POINTER)
            PUT(out, uintptr_t, (uintptr_t)va_arg(values, void *));
        else if (argument->kind == LUM_ARGUMENT_LONG_DOUBLE)
            PUT(out, long double, va_arg(values, long double));
        else
            PUT(out, int, errno);
    }
    return out;
}

void lum_log_set_filter(lum_log_filter *filter, void *data)
{
    if (filter)
        atomic_store(&filter_data, data);
    atomic_store(&line_filter, filter);
}

static LUM_COLD bool passes_filter(const lum_log_record *record, const char *end)
{
    lum_log_filter *filter = atomic_load(&line_filter);
    const uint64_t arguments = lum_hash_bytes(record->arguments, (size_t)(end - record->arguments));
    return !filter || filter(atomic_load(&filter_data), lum_hash_step(arguments, (uintptr_t)record->parsed));
}

LUM_NOINLINE void lum_log_site_write(lum_log_site *site, const char *format, ...)
{
    /* Acquire pairs with the store in prepare. This thread alone writes `head`, so it reads it relaxed. */
    const lum_parsed_format *parsed = __atomic_load_n(&site->form, __ATOMIC_ACQUIRE);
    lum_log_ring *ring = own_ring;
    if (LUM_UNLIKELY(!parsed || !ring || atomic_load_explicit(&ring->head, memory_order_relaxed) >= ring->checkpoint)) {
        if (!prepare(site, format))
            return;
        parsed = __atomic_load_n(&site->form, __ATOMIC_ACQUIRE);
        ring = own_ring;
    }
    const uint64_t head = atomic_load_explicit(&ring->head, memory_order_relaxed);
    lum_log_record *record = lum_log_record_at(ring, head);
    __builtin_prefetch(lum_log_record_at(ring, head + PREFETCH_DISTANCE), 1);
    record->stamp = lum_stamp_now();
    record->parsed = parsed;

    va_list values;
    va_start(values, format);
    const char *end = put_arguments(record->arguments, parsed->arguments, values);
    va_end(values);
    if (LUM_UNLIKELY(atomic_load(&line_filter)) && !passes_filter(record, end))
        return;
    const size_t size = lum_align_up((size_t)(end - (char *)record), _Alignof(lum_log_record));
    record->size = (uint32_t)size;

    /* Pairs with the load that begins a pass over the ring. */
    atomic_store_explicit(&ring->head, head + size, memory_order_release);
    lum_backend_notify();
}

static void leave_ring(void *ring)
{
    own_ring = NULL;
    ((lum_log_ring *)ring)->buffer.state = LUM_THREAD_BUFFER_LEFT;
    lum_backend_wake();
}

/* The queued lines are the parent's to write. */
static void empty_rings_in_child(void)
{
    own_ring = NULL;
    lum_thread_buffers_release_all(&lum_log_rings);
    for (unsigned i = 0; i < lum_thread_buffers_count(&lum_log_rings); i++) {
        lum_log_ring *ring = lum_thread_buffers_at(&lum_log_rings, i);
        ring->tail = ring->next = ring->end = ring->head;
    }
}

__attribute__((constructor(101))) static void set_up_rings(void)
{
    lum_thread_buffers_init(&lum_log_rings, leave_ring);
    pthread_atfork(NULL, NULL, empty_rings_in_child);
}
