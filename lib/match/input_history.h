/* The inputs of a match, by tick, from the oldest that anybody still needs.
 *
 * They come in streams: one for each player, and the host's, which says who is present and holds any other events.
 * Every stream has a value for every tick, and is known up to some tick without a gap. What is known never changes. */
#pragma once

#include "match/game.h"

enum {
    LUM_HOST_STREAM = LUM_MAX_PLAYERS,
    LUM_STREAMS = LUM_MAX_PLAYERS + 1,
};

typedef struct lum_history_entry {
    char *events; /* for free() */
    uint32_t events_size;
    uint8_t present;
    char inputs[]; /* packed, by player */
} lum_history_entry;

typedef struct lum_input_history {
    uint32_t player_count, input_size;
    uint64_t first; /* the tick of the first entry */
    lum_vector entries;
    size_t events_size; /* in all */
    uint64_t known[LUM_STREAMS];
} lum_input_history;

/* Every stream is known up to that tick, where it has zeroes. Returns false after lum_fail. */
bool lum_input_history_init(lum_input_history *history, uint32_t player_count, uint32_t input_size, uint64_t tick);
void lum_input_history_free(lum_input_history *history);

/* Makes entries, of zeroes, up to that tick. Returns false after lum_fail. */
bool lum_input_history_extend(lum_input_history *history, uint64_t tick);
void lum_input_history_forget_before(lum_input_history *history, uint64_t tick);

/* For a tick that has an entry. */
lum_history_entry *lum_input_history_at(const lum_input_history *history, uint64_t tick);
char *lum_input_history_input(const lum_input_history *history, uint64_t tick, uint32_t player);

/* Makes the host's stream known for one more tick. Returns false after lum_fail. */
bool lum_input_history_add_host_tick(lum_input_history *history, uint8_t present, lum_slice events);

/* The last tick that every stream has. */
uint64_t lum_input_history_complete(const lum_input_history *history);

/* What is known of that tick. For the rest it predicts that each player goes on as before, with no events. */
void lum_input_history_predict(const lum_input_history *history, uint64_t tick, lum_tick_input *input);

/* Each stream in use. */
#define LUM_FOR_EACH_STREAM(stream, history)          \
    for (uint32_t stream = 0; (stream) < LUM_STREAMS; \
         (stream) = (stream) + 1 == (history)->player_count ? LUM_HOST_STREAM : (stream) + 1)
