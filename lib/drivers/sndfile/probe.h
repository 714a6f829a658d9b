/* Checks a sound file's headers before libsndfile opens it. That library plays what there is of a truncated file
 * without a word, and guesses where a header is unusual. */
#pragma once

#include "drivers/sndfile/buffered_input.h"

/* A little-endian field that libsndfile is to see with another value. */
typedef struct field_override {
    uint64_t offset;
    uint32_t size; /* 0 for no change */
    uint32_t value;
} field_override;

typedef struct probe {
    const char *format_name;
    field_override sample_bits, data_size;
    bool low_aligned;     /* 24-bit samples lie in the low three of four bytes */
    uint32_t speakers;    /* 0 if the file does not say */
    uint64_t frame_count; /* where libsndfile would only estimate it, and otherwise 0 */
} probe;

/* When the source fails, its status is in `file` and the result means nothing. */
lum_status probe_file(input *file, lum_format format, probe *found);
