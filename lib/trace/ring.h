/* Each thread's ring buffer of trace events. It alone writes, over the oldest events, and never waits for a reader.
 *
 * The ring is made of blocks, and no event crosses from one to the next, so a reader can start at any of them. It
 * copies a block, then checks that the writer has not come round to it meanwhile. Positions count words and only grow.
 *
 * A zone is one event, written when it ends. Until then it is in a small table, for reports of a hang or a crash. */
#pragma once

#include "log/thread_buffers.h"
#include "trace/hooks.h"

enum {
    LUM_TRACE_BLOCK_WORDS = 512,
    LUM_TRACE_BLOCKS = 512,
    LUM_TRACE_RING_WORDS = LUM_TRACE_BLOCKS * LUM_TRACE_BLOCK_WORDS,
    LUM_TRACE_MAX_NAME = 200,
    LUM_TRACE_MAX_OPEN = 32,
    LUM_TRACE_MAX_OPEN_NAME = 40
};

/* The words at the start of a block. */
enum {
    LUM_BLOCK_SERIAL, /* how many events came before */
    LUM_BLOCK_THREAD_ID,
    LUM_BLOCK_THREAD_NAME,
    LUM_BLOCK_EVENTS = LUM_BLOCK_THREAD_NAME + LUM_THREAD_NAME_SIZE / 8
};

/* The words of an event. A label of zero ends the block. */
enum {
    LUM_EVENT_LABEL,
    LUM_EVENT_BEGIN,
    LUM_EVENT_END,
    LUM_EVENT_NAME
};

/* Whatever spans a park is drawn on its fiber's track, where it nests, and all else on its thread's. */
typedef enum lum_event_kind {
    LUM_EVENT_ZONE = 1,   /* `number` is a frame's */
    LUM_EVENT_FIBER_ZONE, /* `number` is the fiber's */
    LUM_EVENT_PIECE,      /* the part of a job that ran on one thread; `number` is the fiber's */
    LUM_EVENT_PARK,       /* `number` is the fiber's */
    LUM_EVENT_WAKE,       /* `number` is the arrow's */
    LUM_EVENT_RESUME,     /* `number` is the arrow's */
    LUM_EVENT_COUNTER     /* the end word holds a double */
} lum_event_kind;

typedef union lum_event_label {
    struct {
        uint8_t kind, category, name_length;
        uint32_t number;
    };
    uint64_t word;
} lum_event_label;

typedef struct lum_open_zone {
    _Atomic lum_stamp begin; /* 0 once it has ended */
    _Atomic uint64_t label;
    _Atomic uint64_t name[LUM_TRACE_MAX_OPEN_NAME / 8];
    uint32_t fiber_number, parks; /* the writer's alone */
} lum_open_zone;

typedef struct lum_trace_ring {
    lum_thread_buffer owner;
    _Atomic uint64_t head; /* the end of the finished events */
    uint64_t block_end, serial;
    uint32_t open_count, arrow_count;
    LUM_CACHE_ALIGNED lum_open_zone open[LUM_TRACE_MAX_OPEN];
    LUM_CACHE_ALIGNED _Atomic uint64_t words[LUM_TRACE_RING_WORDS];
} lum_trace_ring;

extern lum_thread_buffers lum_trace_rings;

/* While set, a writer wakes the log's backend every so many blocks. */
extern atomic_bool lum_trace_followed;

/* The calling thread's ring, or NULL if it can have none. */
lum_trace_ring *lum_trace_own_ring(void);

/* Writes an event that is no zone. */
void lum_trace_record(lum_event_kind kind, lum_zone_category category, uint32_t number, const char *name,
                      lum_stamp begin, uint64_t end);

/* Like lum_zone_begin_in and lum_zone_end, for what stays on the thread's track whatever its fiber does. */
lum_zone lum_zone_begin_on_thread(lum_zone_category category, const char *name);
lum_stamp lum_zone_end_on_thread(const lum_zone *zone, lum_event_kind kind, uint32_t number);
