/* The input records of a live game's recent ticks, in memory. An offset stays valid as older ones are forgotten. */
#pragma once

#include "base/vector.h"

#include <stdint.h>

/* All zeroes is empty. */
typedef struct lum_input_log {
    lum_vector bytes;
    uint64_t base;   /* the offset of the first of those */
    uint64_t oldest; /* that is still wanted */
    uint64_t cursor; /* where the next record is read or written */
} lum_input_log;

/* It replaces whatever followed the cursor. Returns false after lum_fail. */
bool lum_input_log_write(lum_input_log *log, const void *record, size_t size);

/* There is one at the cursor. It lasts until the log is changed. */
const void *lum_input_log_read(lum_input_log *log, size_t *size);

void lum_input_log_forget_before(lum_input_log *log, uint64_t offset);

static inline size_t lum_input_log_size(const lum_input_log *log)
{
    return log->base + log->bytes.length - log->oldest;
}
