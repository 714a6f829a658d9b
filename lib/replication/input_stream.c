/* Writes and reads packets of inputs, and keeps the server's queue no longer than the link needs.
 *
 * An input that is late lengthens the queue by a tick. If the queue has had inputs to spare for a whole window, they
 * are dropped: those that only repeat the one before, if there are any. */
#include "replication/input_stream.h"

#include "replication/varint.h"
#include "world/pack.h"

enum {
    LEAST_IN_A_PACKET = 8,
    MOST_IN_A_PACKET = 15,
    SPARE_INPUTS = 2, /* that the queue keeps for what is late */
};

static const double window_seconds = 2, longest_repeat = 0.5;

lum_logged_input *lum_input_history_add(lum_input_history *log, double shown_time)
{
    lum_logged_input *next = &log->ring[++log->count % LUM_INPUT_WINDOW];
    next->shown_time = shown_time > 0 ? (uint64_t)(shown_time * 256) : 0;
    return next;
}

void lum_input_history_put(lum_input_history *log, lum_writer *packet)
{
    const uint64_t wanted = LUM_MIN(log->count - log->sent_count + LEAST_IN_A_PACKET - 1, MOST_IN_A_PACKET);
    const uint64_t count = LUM_MIN(wanted, log->count);
    lum_put_varint(packet, log->sent_count = log->count);
    lum_put_varint(packet, count);
    const lum_logged_input *later = NULL;
    for (uint64_t number = log->count; number > log->count - count; number--) {
        const lum_logged_input *input = lum_input_history_at(log, number);
        const bool differs = !later || memcmp(later->sent, input->sent, log->size) != 0;
        lum_put_varint(packet,
                       later ? lum_zigzag((uint32_t)(later->shown_time - input->shown_time)) : input->shown_time);
        lum_put(packet, &differs, 1);
        lum_put(packet, input->sent, differs ? log->size : 0);
        later = input;
    }
}

static void take_input(lum_queued_input *input, bool is_first, const lum_type *type, lum_reader *packet)
{
    const uint64_t time = lum_take_varint(packet);
    input->shown_time = is_first ? time : input->shown_time - (uint64_t)(int32_t)lum_unzigzag((uint32_t)time);
    const char *packed = lum_take_byte(packet) ? lum_take(packet, 1, type->packed_size) : NULL;
    const char *flaw = packed ? lum_value_invalid_field(type, packed, true) : NULL;
    if (flaw) {
        lum_fail(LUM_ERROR_INVALID, "it has sent a %s.%s that is not finite", type->name, flaw);
        lum_reader_abandon(packet);
    } else if (packed) {
        memcpy(input->packed, packed, type->packed_size);
    }
}

lum_status lum_input_queue_take_packet(lum_input_queue *queue, const lum_type *type, lum_reader *packet)
{
    const uint64_t newest = lum_take_varint(packet), count = lum_take_varint(packet);
    lum_queued_input input = { 0 };
    if (count > LUM_MIN(newest, MOST_IN_A_PACKET))
        lum_reader_refuse(packet, "it has too many inputs");
    for (input.number = newest; input.number > newest - count && !packet->failed; input.number--) {
        lum_queued_input *place = &queue->ring[input.number % LUM_INPUT_WINDOW];
        take_input(&input, input.number == newest, type, packet);
        if (!packet->failed && input.number > place->number)
            *place = input;
    }
    if (packet->left)
        lum_reader_refuse(packet, "something follows its inputs");
    if (packet->failed)
        return lum_error_status();
    queue->newest = count ? LUM_MAX(queue->newest, newest) : queue->newest;
    return LUM_OK;
}

static const lum_queued_input *next_of(const lum_input_queue *queue)
{
    const lum_queued_input *next = &queue->ring[(queue->applied + 1) % LUM_INPUT_WINDOW];
    return next->number == queue->applied + 1 ? next : NULL;
}

static void drop_surplus(lum_input_queue *queue)
{
    for (; queue->surplus && queue->applied + 1 < queue->newest; queue->surplus--, queue->applied++) {
        const lum_queued_input *next = next_of(queue);
        if (next && !queue->is_overdue && memcmp(next->packed, queue->current.packed, sizeof next->packed) != 0)
            return;
    }
}

static void measure(lum_input_queue *queue, double tick_rate)
{
    const uint64_t depth = queue->newest - queue->applied;
    queue->least_depth = queue->window_ticks++ ? LUM_MIN(queue->least_depth, depth) : depth;
    if (queue->window_ticks < window_seconds * tick_rate)
        return;
    queue->is_overdue = queue->surplus;
    queue->surplus = queue->least_depth - LUM_MIN(queue->least_depth, SPARE_INPUTS);
    queue->window_ticks = 0;
}

void lum_input_queue_advance(lum_input_queue *queue, double tick_rate)
{
    const uint64_t depth = queue->newest - queue->applied;
    if (!(queue->has_begun |= depth > SPARE_INPUTS))
        return;
    if (depth > LUM_INPUT_WINDOW / 2)
        queue->applied = queue->newest - SPARE_INPUTS - 1;
    drop_surplus(queue);
    const lum_queued_input *next = next_of(queue);
    queue->applied += queue->applied < queue->newest;
    queue->starved_ticks = next ? 0 : queue->starved_ticks + (queue->starved_ticks < UINT32_MAX);
    queue->current.shown_time += 256;
    if (next)
        queue->current = *next;
    else if (queue->starved_ticks > longest_repeat * tick_rate)
        memset(queue->current.packed, 0, sizeof queue->current.packed);
    measure(queue, tick_rate);
}
