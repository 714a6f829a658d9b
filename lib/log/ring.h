/* Each thread's queue of lines: it alone writes, and whoever drains the log reads.
 *
 * Positions only grow, and a record starts at its position modulo the ring's size. One that starts near the end runs on
 * into spare room instead of wrapping, so every record is contiguous. */
#pragma once

#include "log/format_parser.h"
#include "log/thread_buffers.h"
#include "log/timestamp.h"

enum {
    LUM_LOG_RING_SIZE = 256 * 1024,
    LUM_LOG_MAX_RECORD = LUM_LOG_MAX_MESSAGE + 20 * LUM_LOG_MAX_ARGUMENTS
};

typedef struct lum_log_record {
    lum_stamp stamp;
    const lum_parsed_format *parsed;
    uint32_t size; /* of the whole record */
    char arguments[];
} lum_log_record;

typedef struct lum_log_ring {
    lum_thread_buffer buffer;
    LUM_CACHE_ALIGNED _Atomic uint64_t head; /* the end of the finished records */
    uint64_t checkpoint;                     /* the writer need not look at `tail` until `head` reaches this */
    LUM_CACHE_ALIGNED _Atomic uint64_t tail; /* the writer may reuse all before this */
    uint64_t next, end;                      /* the reader's place, and where its pass stops */
    LUM_CACHE_ALIGNED char bytes[LUM_LOG_RING_SIZE + LUM_LOG_MAX_RECORD];
} lum_log_ring;

extern lum_thread_buffers lum_log_rings;

/* Lines that their callers dropped. */
extern _Atomic uint64_t lum_log_overflowed;

static inline lum_log_record *lum_log_record_at(lum_log_ring *ring, uint64_t position)
{
    return (lum_log_record *)(void *)&ring->bytes[position % LUM_LOG_RING_SIZE];
}
