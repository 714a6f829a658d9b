/* Variable-length integers: seven bits a byte, the lowest first, with the top bit set in every byte but the last. */
#pragma once

#include "world/stream.h"

enum {
    LUM_MAX_VARINT_SIZE = 10
};

/* Returns the end of what it has written. */
static inline uint8_t *lum_varint_write(uint8_t *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

static inline void lum_put_varint(lum_writer *writer, uint64_t number)
{
    uint8_t bytes[LUM_MAX_VARINT_SIZE];
    lum_put(writer, bytes, (size_t)(lum_varint_write(bytes, number) - bytes));
}

static inline uint8_t lum_take_byte(lum_reader *reader)
{
    const char *byte = lum_take(reader, 1, 1);
    return byte ? (uint8_t)*byte : 0;
}

/* It has at most 56 bits, so that sums of such numbers cannot overflow. */
static inline uint64_t lum_take_varint(lum_reader *reader)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
        const uint8_t byte = lum_take_byte(reader);
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    lum_reader_refuse(reader, "a number is too large");
    return 0;
}

/* Zigzag encoding, which makes a difference of either sign a small number. */
static inline uint32_t lum_zigzag(uint32_t difference)
{
    return difference << 1 ^ -(difference >> 31);
}

static inline uint32_t lum_unzigzag(uint32_t number)
{
    return number >> 1 ^ -(number & 1);
}
