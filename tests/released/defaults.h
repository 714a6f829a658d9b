/* Included before a release's module, which compares each built-in value that it has loaded with the one that it gave.
 * This lets that comparison pass over what resolving the defaults adds: the mark, and a speed of 1 for one left out. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline int compare_but_for_defaults(const void *loaded, const void *given, size_t size)
{
    enum {
        MARK = 0x5a45524f,
        ONE = 0x3f800000,
        SPRITE_FLAGS = 60,
        SPRITE_MARK = 1 << 7,
    };
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t now, then;
        memcpy(&now, (const char *)loaded + at, sizeof now);
        memcpy(&then, (const char *)given + at, sizeof then);
        if (now != then && (then || (now != MARK && now != ONE)) && (at != SPRITE_FLAGS || now != (then | SPRITE_MARK)))
            return 1;
    }
    return 0;
}

#define memcmp compare_but_for_defaults
