/* Keeps entries of one size in an array, whose start moves up now and then. */
#include "match/input_history.h"

#include "base/memory.h"

#include <stdalign.h>
#include <stdlib.h>

static const char what[] = "the inputs of a match";

static size_t stride_of(const lum_input_history *history)
{
    return lum_align_up(offsetof(lum_history_entry, inputs) + (size_t)history->player_count * history->input_size,
                        alignof(lum_history_entry));
}

static uint64_t end_of(const lum_input_history *history)
{
    return history->first + history->entries.length / stride_of(history);
}

lum_history_entry *lum_input_history_at(const lum_input_history *history, uint64_t tick)
{
    return (lum_history_entry *)(void *)(history->entries.bytes + (tick - history->first) * stride_of(history));
}

char *lum_input_history_input(const lum_input_history *history, uint64_t tick, uint32_t player)
{
    return lum_input_history_at(history, tick)->inputs + (size_t)player * history->input_size;
}

bool lum_input_history_extend(lum_input_history *history, uint64_t tick)
{
    if (tick < end_of(history))
        return true;
    const size_t size = (tick + 1 - end_of(history)) * stride_of(history);
    void *room = lum_vector_push(&history->entries, size, what);
    return room && memset(room, 0, size);
}

bool lum_input_history_init(lum_input_history *history, uint32_t player_count, uint32_t input_size, uint64_t tick)
{
    *history = (lum_input_history){ player_count, input_size, .first = tick };
    for (size_t stream = 0; stream < LUM_STREAMS; stream++)
        history->known[stream] = tick;
    return lum_input_history_extend(history, tick);
}

static void free_events(lum_input_history *history, uint64_t end)
{
    for (uint64_t tick = history->first; tick < end; tick++) {
        history->events_size -= lum_input_history_at(history, tick)->events_size;
        free(lum_input_history_at(history, tick)->events);
    }
}

void lum_input_history_free(lum_input_history *history)
{
    free_events(history, end_of(history));
    lum_vector_free(&history->entries);
}

/* Only once half is waste, so that an entry is moved once on average. */
void lum_input_history_forget_before(lum_input_history *history, uint64_t tick)
{
    if (tick <= history->first || tick - history->first < end_of(history) - tick)
        return;
    free_events(history, tick);
    history->entries.length -= (tick - history->first) * stride_of(history);
    memmove(history->entries.bytes, lum_input_history_at(history, tick), history->entries.length);
    history->first = tick;
}

bool lum_input_history_add_host_tick(lum_input_history *history, uint8_t present, lum_slice events)
{
    const uint64_t tick = history->known[LUM_HOST_STREAM] + 1;
    if (!lum_input_history_extend(history, tick))
        return false;
    lum_history_entry *entry = lum_input_history_at(history, tick);
    if (events.size && !(entry->events = lum_allocate(1, events.size, what)))
        return false;
    if (events.size)
        memcpy(entry->events, events.bytes, events.size);
    history->events_size += entry->events_size = (uint32_t)events.size;
    entry->present = present;
    history->known[LUM_HOST_STREAM] = tick;
    return true;
}

uint64_t lum_input_history_complete(const lum_input_history *history)
{
    uint64_t least = UINT64_MAX;
    LUM_FOR_EACH_STREAM(stream, history)
    least = LUM_MIN(least, history->known[stream]);
    return least;
}

void lum_input_history_predict(const lum_input_history *history, uint64_t tick, lum_tick_input *input)
{
    const uint64_t host_tick = LUM_MIN(tick, history->known[LUM_HOST_STREAM]);
    const lum_history_entry *host = lum_input_history_at(history, host_tick);
    *input = (lum_tick_input){ .present = host->present };
    if (host_tick == tick)
        input->events = (lum_slice){ host->events, host->events_size };
    for (uint32_t player = 0; player < history->player_count; player++)
        if (host->present >> player & 1)
            memcpy(input->players[player],
                   lum_input_history_input(history, LUM_MIN(tick, history->known[player]), player),
                   history->input_size);
}
