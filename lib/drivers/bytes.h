/* Reads little-endian and big-endian integers from a file's bytes. */
#pragma once

#include <stdint.h>

static inline uint32_t little16(const uint8_t *bytes)
{
    return (uint32_t)bytes[1] << 8 | bytes[0];
}

static inline uint32_t little32(const uint8_t *bytes)
{
    return little16(bytes + 2) << 16 | little16(bytes);
}

static inline uint32_t big16(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 8 | bytes[1];
}

static inline uint32_t big32(const uint8_t *bytes)
{
    return big16(bytes) << 16 | big16(bytes + 2);
}
