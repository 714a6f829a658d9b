/* Extends the watchdog's limit during known long tasks. Neither call takes a lock. */
#pragma once

#include <lumina/clock.h>

enum {
    LUM_MAX_EXTENSIONS = 64,
    LUM_REASON_SIZE = 96
};

typedef struct lum_long_task {
    char reason[LUM_REASON_SIZE];
    lum_time extra;
} lum_long_task;

/* Charges `silence` to every open extension, and returns how much of it none of them covered. */
lum_time lum_extensions_absorb(lum_time silence);

/* Returns false unless the extension at `index`, below LUM_MAX_EXTENSIONS, is open. */
bool lum_extension_at(size_t index, lum_long_task *task);
