/* A sound file's bytes, read ahead, since decoders ask for a few at a time and each request may park. */
#pragma once

#include "asset/codec.h"

enum {
    INPUT_WINDOW_SIZE = 65 * 1024 /* room for the longest Ogg page */
};

typedef struct input {
    const lum_driver_host *host;
    lum_sound_source source;
    lum_status status; /* of the source's failure, after which nothing is read until this is cleared */
    uint64_t window_start;
    size_t window_size;
    uint8_t window[INPUT_WINDOW_SIZE];
} input;

/* Returns `size` bytes that last until the next call, or NULL if the file has fewer or the source has failed. */
const uint8_t *input_view(input *file, uint64_t offset, size_t size);

/* Returns how many bytes it copied. */
size_t input_copy(input *file, uint64_t offset, uint8_t *buffer, size_t size);
