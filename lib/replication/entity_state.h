/* What is replicated of one entity at one tick, or of all the singletons: its words, and a copy of each of its buffers.
 *
 * A state never changes once it has been filled, so all the clients that have it as their baseline share it. A copy of
 * a buffer is in blocks, and shares those that have not changed with the copy before. For the main thread. */
#pragma once

#include "replication/archetype.h"

enum {
    LUM_MAX_STATE_SIZE = 256 << 20 /* of the buffers in one */
};

/* The packed elements of one of the buffer's chunks, and zeroes to fill the last word. */
typedef struct lum_state_block {
    uint32_t references, word_count;
    uint32_t words[];
} lum_state_block;

typedef struct lum_buffer_copy {
    uint32_t references;
    uint32_t code, count; /* of its elements */
    uint32_t block_count;
    lum_buffer source; /* on a server, with the next: what it was last taken from */
    uint64_t source_serial;
    lum_state_block *blocks[];
} lum_buffer_copy;

typedef struct lum_entity_state {
    const lum_archetype *archetype;
    uint32_t references;
    uint32_t words[]; /* and then a pointer for each buffer, which may be NULL */
} lum_entity_state;

/* Each has one reference, and returns NULL after lum_fail. Pointers start as NULL, and words are not set. */
lum_entity_state *lum_entity_state_create(const lum_archetype *archetype);
lum_buffer_copy *lum_buffer_copy_create(const lum_schema *schema, uint32_t code, size_t count);
lum_state_block *lum_state_block_create(size_t word_count);

void lum_entity_state_destroy(lum_entity_state *state);

/* Each accepts NULL. */
static inline void lum_entity_state_release(lum_entity_state *state)
{
    if (state && !--state->references)
        lum_entity_state_destroy(state);
}

void lum_buffer_copy_release(lum_buffer_copy *copy);
void lum_state_block_release(lum_state_block *block);

/* Adds a reference to any of the three, unless it is NULL, and gives it back. */
#define LUM_SHARE(object)                      \
    ({                                         \
        __typeof__(object) shared_ = (object); \
        if (shared_)                           \
            shared_->references++;             \
        shared_;                               \
    })

/* The state may be NULL. */
static LUM_INLINE void lum_entity_state_prefetch(const lum_entity_state *state)
{
    __builtin_prefetch(state);
    __builtin_prefetch((const void *)((uintptr_t)state + 56));
}

static inline size_t lum_entity_state_buffers_offset(const lum_archetype *archetype)
{
    return lum_align_up(offsetof(lum_entity_state, words) + archetype->word_count * sizeof(uint32_t), sizeof(void *));
}

static inline lum_buffer_copy **lum_entity_state_buffers(const lum_entity_state *state)
{
    return (lum_buffer_copy **)(void *)((char *)state + lum_entity_state_buffers_offset(state->archetype));
}

/* NULL if the state is, or lacks the type. */
static inline const uint32_t *lum_entity_state_words(const lum_entity_state *state, size_t code)
{
    return state && lum_archetype_has(state->archetype, code) ? state->words + state->archetype->word_of[code] : NULL;
}

/* Buffer `index` of those in a type. NULL if the state is, or has no such buffer. */
static inline lum_buffer_copy *lum_entity_state_buffer(const lum_entity_state *state, size_t code, size_t index)
{
    return lum_entity_state_words(state, code)
               ? lum_entity_state_buffers(state)[state->archetype->buffer_of[code] + index]
               : NULL;
}

/* How many buffers an archetype has in the type at that place among its codes. */
static inline uint32_t lum_archetype_buffer_count(const lum_archetype *archetype, size_t place)
{
    const uint32_t end =
        place + 1 < archetype->code_count ? archetype->buffer_of[archetype->codes[place + 1]] : archetype->buffer_count;
    return end - archetype->buffer_of[archetype->codes[place]];
}

/* How many elements, and words, a block has. */
static inline size_t lum_buffer_copy_length(const lum_buffer_copy *copy, const lum_type *type, size_t block)
{
    return LUM_MIN(lum_chunk_length_of(type), copy->count - block * lum_chunk_length_of(type));
}

static inline size_t lum_buffer_copy_word_count(const lum_buffer_copy *copy, const lum_type *type, size_t block)
{
    return (lum_buffer_copy_length(copy, type, block) * type->packed_size + 3) / 4;
}

static inline uint64_t lum_handle_load(const void *place)
{
    uint64_t handle;
    return *(uint64_t *)memcpy(&handle, place, sizeof handle);
}

/* Calls `visit` with the offset of each handle of one kind in `count` packed elements, until that returns false. */
bool lum_packed_visit_handles(const lum_type *type, size_t count, lum_field_type kind,
                              bool (*visit)(void *data, size_t offset), void *data);
