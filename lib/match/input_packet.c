/* Writes and reads packets of inputs. */
#include "match/input_packet.h"

enum {
    MAX_NUMBER_SIZE = 10
};

static void put_number(lum_writer *writer, uint64_t number)
{
    uint8_t bytes[MAX_NUMBER_SIZE];
    size_t size = 0;
    for (; number >= 0x80; number >>= 7)
        bytes[size++] = (uint8_t)(number | 0x80);
    bytes[size++] = (uint8_t)number;
    lum_put(writer, bytes, size);
}

static uint8_t take_byte(lum_reader *reader)
{
    const char *byte = lum_take(reader, 1, 1);
    return byte ? (uint8_t)*byte : 0;
}

static uint64_t take_number(lum_reader *reader)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 7 * MAX_NUMBER_SIZE; shift += 7) {
        const uint8_t byte = take_byte(reader);
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    return lum_reader_refuse(reader, "a number has no end");
}

static void put_tick(lum_writer *writer, const lum_packet_head *head, uint64_t tick)
{
    const uint64_t distance = tick - head->clock;
    put_number(writer, distance << 1 ^ -(distance >> 63));
}

static uint64_t take_tick(lum_reader *reader, const lum_packet_head *head)
{
    const uint64_t code = take_number(reader);
    return head->clock + (code >> 1 ^ -(code & 1));
}

static bool continues_run(const lum_input_history *history, uint32_t stream, uint64_t first, uint64_t tick)
{
    const lum_history_entry *entry = lum_input_history_at(history, tick);
    if (stream == LUM_HOST_STREAM)
        return !entry->events_size && entry->present == lum_input_history_at(history, first)->present;
    return memcmp(lum_input_history_input(history, first, stream), lum_input_history_input(history, tick, stream),
                  history->input_size) == 0;
}

static void put_runs(lum_writer *writer, const lum_input_history *history, uint32_t stream, lum_tick_range range)
{
    for (uint64_t first = range.from + 1, end = first; first <= range.to; first = end) {
        const lum_history_entry *entry = lum_input_history_at(history, first);
        while (++end <= range.to && continues_run(history, stream, first, end))
            continue;
        put_number(writer, end - first);
        if (stream != LUM_HOST_STREAM) {
            lum_put(writer, lum_input_history_input(history, first, stream), history->input_size);
            continue;
        }
        lum_put(writer, &entry->present, 1);
        put_number(writer, entry->events_size);
        lum_put(writer, entry->events, entry->events_size);
    }
    put_number(writer, 0);
}

void lum_input_packet_put(lum_writer *writer, const lum_packet_head *head, const lum_input_history *history,
                          const lum_tick_range ranges[LUM_STREAMS])
{
    put_number(writer, head->clock);
    put_tick(writer, head, head->heard_clock);
    put_tick(writer, head, head->confirmed);
    lum_put_u32(writer, head->hash);
    put_number(writer, head->acknowledging);
    for (uint32_t stream = 0; stream < LUM_STREAMS; stream++)
        if (head->acknowledging >> stream & 1)
            put_tick(writer, head, head->acknowledged[stream]);
    LUM_FOR_EACH_STREAM(stream, history)
    {
        if (ranges[stream].from >= ranges[stream].to)
            continue;
        lum_put(writer, &(uint8_t){ (uint8_t)stream }, 1);
        put_tick(writer, head, ranges[stream].from + 1);
        put_runs(writer, history, stream, ranges[stream]);
    }
}

void lum_input_packet_take_head(lum_reader *reader, lum_packet_head *head)
{
    *head = (lum_packet_head){ .clock = take_number(reader) };
    head->heard_clock = take_tick(reader, head);
    head->confirmed = take_tick(reader, head);
    head->hash = lum_take_u32(reader);
    head->acknowledging = (uint32_t)take_number(reader);
    for (uint32_t stream = 0; stream < LUM_STREAMS; stream++)
        if (head->acknowledging >> stream & 1)
            head->acknowledged[stream] = take_tick(reader, head);
}

/* The ticks from `first` on of one stream, with one value. */
typedef struct run {
    uint32_t stream;
    uint64_t first, count;
    const char *input; /* NULL in the host's stream */
    uint8_t present;
    lum_slice events;
} run;

/* Returns false after lum_fail. */
static bool store_run(lum_input_history *history, const run *own, uint64_t limit)
{
    uint64_t *known = &history->known[own->stream];
    while (*known < limit && *known + 1 >= own->first && *known + 1 - own->first < own->count) {
        if (!own->input) {
            if (!lum_input_history_add_host_tick(history, own->present,
                                                 *known + 1 == own->first ? own->events : (lum_slice){ 0 }))
                return false;
        } else if (lum_input_history_extend(history, *known + 1)) {
            memcpy(lum_input_history_input(history, ++*known, own->stream), own->input, history->input_size);
        } else {
            return false;
        }
    }
    return true;
}

static void take_value(lum_reader *reader, const lum_input_history *history, run *own)
{
    if (own->stream != LUM_HOST_STREAM) {
        own->input = lum_take(reader, 1, history->input_size);
        return;
    }
    own->present = take_byte(reader);
    own->events.size = take_number(reader);
    own->events.bytes = lum_take(reader, own->events.size, 1);
    if (own->present >> history->player_count)
        lum_reader_refuse(reader, "it has more players than the game");
}

void lum_input_packet_take_streams(lum_reader *reader, const lum_packet_head *head, lum_input_history *history,
                                   const uint64_t limits[LUM_STREAMS], bool (*is_valid)(void *game, const char *input),
                                   void *game)
{
    while (reader->left && !reader->failed) {
        run own = { .stream = take_byte(reader) };
        if (own.stream >= history->player_count && own.stream != LUM_HOST_STREAM)
            lum_reader_refuse(reader, "it has a stream that there is not");
        for (own.first = take_tick(reader, head); (own.count = take_number(reader)); own.first += own.count) {
            take_value(reader, history, &own);
            if (own.input && !is_valid(game, own.input))
                lum_reader_refuse(reader, "it has an input that no player can make");
            if (!reader->failed && !store_run(history, &own, limits[own.stream]))
                lum_reader_abandon(reader);
        }
    }
}
