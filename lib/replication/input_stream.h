/* A player's inputs, on their way from a client to the server. They count from 1.
 *
 * Each of the client's packets repeats the last few, so a loss costs no round trip. It has the newest one's number, how
 * many there are, and from the newest back: the time that was shown, in 256ths of the server's ticks, or after the
 * first its difference in zigzag; a byte, which is 0 if the input is the same as the one just before it in the packet;
 * and otherwise the packed input. */
#pragma once

#include "world/stream.h"

#include <lumina/player.h>

enum {
    LUM_INPUT_WINDOW = 128 /* how many either side keeps, and so the most ticks that are predicted */
};

typedef struct lum_logged_input {
    char own[LUM_MAX_INPUT_SIZE];  /* packed, with the client's handles */
    char sent[LUM_MAX_INPUT_SIZE]; /* and with the server's */
    uint64_t shown_time;
} lum_logged_input;

/* The client's side. All but the size starts as zeroes. */
typedef struct lum_input_history {
    size_t size; /* of a packed input */
    uint64_t count, sent_count;
    lum_logged_input ring[LUM_INPUT_WINDOW];
} lum_input_history;

/* Returns the next, for the caller to fill. */
lum_logged_input *lum_input_history_add(lum_input_history *log, double shown_time);

void lum_input_history_put(lum_input_history *log, lum_writer *packet);

/* The oldest that it still has. Number 0 is all zeroes. */
static inline uint64_t lum_input_history_oldest(const lum_input_history *log)
{
    return log->count < LUM_INPUT_WINDOW ? 0 : log->count - LUM_INPUT_WINDOW + 1;
}

static inline const lum_logged_input *lum_input_history_at(const lum_input_history *log, uint64_t number)
{
    return &log->ring[number % LUM_INPUT_WINDOW];
}

typedef struct lum_queued_input {
    uint64_t number;
    uint64_t shown_time;
    char packed[LUM_MAX_INPUT_SIZE];
} lum_queued_input;

/* The server's side: a jitter buffer, from which each tick takes exactly one input, however many a client sends. All
 * zeroes is empty. */
typedef struct lum_input_queue {
    uint64_t applied, newest;
    lum_queued_input current;
    bool has_begun;
    uint32_t starved_ticks;
    uint32_t window_ticks;
    uint64_t least_depth; /* in this window */
    uint64_t surplus;     /* inputs that are to be dropped, to shorten the queue */
    bool is_overdue;      /* a whole window has brought no input that could go unnoticed */
    lum_queued_input ring[LUM_INPUT_WINDOW];
} lum_input_queue;

/* Reads the rest of a packet. A number that is not finite is refused. */
lum_status lum_input_queue_take_packet(lum_input_queue *queue, const lum_type *type, lum_reader *packet);

/* Makes `current` the input of the next tick. While none has come that is the last one again, and after half a second
 * zeroes. */
void lum_input_queue_advance(lum_input_queue *queue, double tick_rate);

/* In the server's ticks; 0 if the client has shown nothing. */
static inline double lum_queued_input_shown_time(const lum_queued_input *input)
{
    return (double)input->shown_time / 256;
}
