/* Reads a Life pattern in the run-length encoded format. */
#pragma once

#include <lumina.h>

enum {
    RLE_MAX_SIDE = 4096
};

/* Calls `live` for each run of live cells, with its place from the pattern's top left corner. `file` is changed. A
 * failure's message gives the line and the cause. */
lum_status rle_read(lum_bytes *file, void (*live)(void *data, size_t x, size_t y, size_t length), void *data);
