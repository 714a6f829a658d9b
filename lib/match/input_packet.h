/* How inputs travel. A packet repeats all of each stream that its receiver has not acknowledged, so a loss costs no
 * round trip. Equal values in a row are sent once.
 *
 * A number is an unsigned LEB128. A tick is a zigzag-coded number, its distance from the packet's clock.
 *
 *     number   the sender's clock
 *     tick     the receiver's clock, as the sender has last heard it
 *     tick     the last that the sender has confirmed, and 4 bytes of the latest hash up to there
 *     number   a bit for each stream that is acknowledged; then for each a tick, the last that is known
 *     for each stream that it has, to the end:
 *         byte     the stream
 *         tick     the first
 *         runs     a number of ticks, and their value; a 0 ends them
 *
 * A player's value is its packed input. The host's is a byte of who is present, and a number of bytes of events, which
 * belong to the first tick of the run. */
#pragma once

#include "match/input_history.h"

typedef struct lum_packet_head {
    uint64_t clock, heard_clock;
    uint64_t confirmed;
    uint32_t hash;
    uint32_t acknowledging; /* a bit for each stream */
    uint64_t acknowledged[LUM_STREAMS];
} lum_packet_head;

/* The ticks of one stream after `from`, up to `to`. */
typedef struct lum_tick_range {
    uint64_t from, to;
} lum_tick_range;

void lum_input_packet_put(lum_writer *writer, const lum_packet_head *head, const lum_input_history *history,
                          const lum_tick_range ranges[LUM_STREAMS]);

/* Nothing in it is trusted, and a flaw fails the reader. The second adds to the history what continues a stream, up to
 * that stream's limit. */
void lum_input_packet_take_head(lum_reader *reader, lum_packet_head *head);
void lum_input_packet_take_streams(lum_reader *reader, const lum_packet_head *head, lum_input_history *history,
                                   const uint64_t limits[LUM_STREAMS], bool (*is_valid)(void *game, const char *input),
                                   void *game);
