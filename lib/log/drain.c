/* Merges the threads' rings in time order, and formats each record as a line.
 *
 * A pass reads the time, then the head of each ring, and takes only the records stamped by that time. A line that was
 * finished before another began is therefore in the same pass as that one, or an earlier.
 *
 * A caller's stamp may be early by the length of a cache miss, since a fence before it would double the cost of a call.
 * So lines of two threads that are closer than that may change places. */
#include "log/drain.h"

#include "base/clock.h"
#include "base/memory.h"
#include "log/ring.h"
#include "log/safe_write.h"
#include "log/sink.h"

#include <sys/mman.h>
#include <time.h>

#define CUT_MARK " [cut]"

typedef struct pass {
    lum_stamp_scale scale; /* from stamps to the time of day */
    lum_stamp start, heads_read;
    size_t ring_count;
} pass;

/* These are static because a pass may run on a small stack, or in a signal handler. */
static lum_log_ring *heap[LUM_MAX_THREADS];
static char message_buffer[LUM_LOG_MAX_MESSAGE + sizeof CUT_MARK];

static uint64_t overflow_reported;
static lum_time latest_time;

static lum_stamp next_stamp(lum_log_ring *ring)
{
    return lum_log_record_at(ring, ring->next)->stamp;
}

/* A stamp from the future, as after a reset of the counter, is not waited for. */
static bool has_due_record(const pass *current, lum_log_ring *ring)
{
    return ring->next < ring->end && (next_stamp(ring) <= current->start || next_stamp(ring) > current->heads_read);
}

static void sift_down(size_t parent, size_t count)
{
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count && next_stamp(heap[child + 1]) < next_stamp(heap[child]))
            child++;
        if (next_stamp(heap[parent]) <= next_stamp(heap[child]))
            return;
        lum_log_ring *later = heap[parent];
        heap[parent] = heap[child];
        heap[child] = later;
    }
}

static pass begin_pass(void)
{
    pass current = { .scale = lum_stamp_measure() };
    current.scale.time = lum_clock_read(CLOCK_REALTIME);
    current.start = current.scale.stamp = lum_stamp_in_order();
    /* The clock has been set back. */
    if (current.scale.time < latest_time - LUM_SECONDS(1))
        latest_time = 0;

    const unsigned count = lum_thread_buffers_count(&lum_log_rings);
    for (unsigned i = 0; i < count; i++) {
        heap[i] = lum_thread_buffers_at(&lum_log_rings, i);
        heap[i]->end = heap[i]->head;
    }
    current.heads_read = lum_stamp_in_order();
    for (unsigned i = 0; i < count; i++)
        if (has_due_record(&current, heap[i]))
            heap[current.ring_count++] = heap[i];
    for (size_t i = current.ring_count / 2; i-- > 0;)
        sift_down(i, current.ring_count);
    return current;
}

/* A thread that is preempted just after reading the time finishes its line late. Times never go back for that. */
static lum_time line_time(const pass *current, lum_stamp stamp)
{
    const lum_time time = lum_stamp_time(&current->scale, LUM_MIN(stamp, current->start));
    return latest_time = LUM_MAX(latest_time, time);
}

static void deliver_next(const pass *current, lum_log_ring *ring)
{
    /* Moving on first means that a flush after a crash in here does not meet the same record again. */
    const lum_log_record *record = lum_log_record_at(ring, ring->next);
    ring->next += record->size;

    lum_text message = lum_text_in(message_buffer, LUM_LOG_MAX_MESSAGE + 1);
    lum_parsed_format_print(record->parsed, record->arguments, &message);
    if (message.cut) {
        message.capacity = sizeof message_buffer - 1;
        lum_text_add_string(&message, CUT_MARK);
    } else if (message.length > 0 && message.bytes[message.length - 1] == '\n') {
        message.length--;
    }
    lum_log_line line = { .size = sizeof line,
                          .time = line_time(current, record->stamp),
                          .level = record->parsed->level,
                          .thread_id = ring->buffer.thread_id,
                          .thread_name = ring->buffer.thread_name,
                          .category = record->parsed->category,
                          .message = lum_text_string(&message),
                          .message_length = message.length };
    /* Pairs with the loads in make_room. */
    atomic_store_explicit(&ring->tail, ring->next, memory_order_release);
    lum_sinks_deliver(&line);
    lum_backend_note_progress();
}

static void report_overflow(lum_time time)
{
    const uint64_t overflowed = lum_log_overflowed;
    if (overflowed == overflow_reported)
        return;
    lum_text message = LUM_TEXT_IN(message_buffer);
    lum_text_add_string(&message, "dropped ");
    lum_text_add_unsigned(&message, overflowed - overflow_reported, 1);
    lum_text_add_string(&message, overflowed - overflow_reported == 1 ? " line" : " lines");
    lum_text_add_string(&message, " for lack of room");
    overflow_reported = overflowed;
    lum_sinks_warn(&message, time);
}

/* Gives the memory of exited threads' rings back to the system, and the rings to later threads. */
static void reclaim_rings(void)
{
    for (unsigned i = 0; i < lum_thread_buffers_count(&lum_log_rings); i++) {
        lum_log_ring *ring = lum_thread_buffers_at(&lum_log_rings, i);
        if (ring->buffer.state != LUM_THREAD_BUFFER_LEFT || ring->next != ring->head)
            continue;
        const size_t kept = lum_page_size();
        madvise((char *)ring + kept, sizeof *ring - kept, MADV_DONTNEED);
        ring->buffer.state = LUM_THREAD_BUFFER_FREE;
    }
}

size_t lum_log_drain(void)
{
    size_t lines = 0;
    pass current = begin_pass();
    for (; current.ring_count > 0; lines++) {
        deliver_next(&current, heap[0]);
        if (!has_due_record(&current, heap[0]))
            heap[0] = heap[--current.ring_count];
        sift_down(0, current.ring_count);
    }
    const lum_time time = line_time(&current, current.start);
    report_overflow(time);
    lum_sinks_finish_pass(time);
    reclaim_rings();
    lum_backend_note_progress();
    return lines;
}

static void forget_overflow_in_child(void)
{
    overflow_reported = lum_log_overflowed;
}

__attribute__((constructor(101))) static void guard_against_fork(void)
{
    pthread_atfork(NULL, NULL, forget_overflow_in_child);
}
