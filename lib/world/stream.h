/* Writing and reading the bytes of saves and input records. A failure sticks, so a caller checks once, at the end. */
#pragma once

#include "base/hash.h"
#include "world/type_info.h"

/* It appends to `bytes`, or only hashes what it is given. */
typedef struct lum_writer {
    lum_vector *bytes;
    bool hashing;
    bool is_within_stage; /* so that handles may be provisional */
    bool is_for_peer;     /* so that local state is left out */
    bool failed;          /* after lum_fail */
    lum_hasher hasher;
    uint64_t version, tick; /* the world's, to have a hash skip what has not changed; see buffer_hash.h */
} lum_writer;

void lum_put(lum_writer *writer, const void *bytes, size_t size);
void lum_put_u32(lum_writer *writer, size_t number);
void lum_put_u64(lum_writer *writer, uint64_t number);
void lum_put_double(lum_writer *writer, double number);
void lum_put_string(lum_writer *writer, const char *text);
void lum_put_entity(lum_writer *writer, lum_entity entity);

/* The state of each value, without padding or transient fields. */
void lum_put_values(lum_writer *writer, const lum_type *type, const void *values, size_t count);

/* How many values there are, for lum_take_value_count. Each that has no state gets a zero byte here, so that a short
 * file cannot ask for much memory. */
void lum_put_value_count(lum_writer *writer, const lum_type *type, size_t count);

typedef struct lum_reader {
    const char *next;
    size_t left;
    bool failed; /* after lum_fail; from then on it yields zeroes and NULL */
} lum_reader;

/* Fails with "it is damaged: `cause`", unless it has failed already. Returns false. */
bool lum_reader_refuse(lum_reader *reader, const char *cause);

/* For a failure that has been through lum_fail. Returns false. */
bool lum_reader_abandon(lum_reader *reader);

/* `count` items of `size` bytes, in place and unaligned. */
const char *lum_take(lum_reader *reader, size_t count, size_t size);
uint32_t lum_take_u32(lum_reader *reader);
uint64_t lum_take_u64(lum_reader *reader);
double lum_take_double(lum_reader *reader);

/* A count of items that take at least `least_size` bytes each, which therefore bounds the work that it can cause. */
uint32_t lum_take_count(lum_reader *reader, size_t least_size);

/* In place, with its terminator. */
const char *lum_take_string(lum_reader *reader);
