/* Allocates and frees states, copies of buffers and their blocks. */
#include "replication/entity_state.h"

#include "base/memory.h"

#include <stdlib.h>

enum {
    MOST_SPARE_WORDS = 1 << 20, /* of one archetype */
    PREFETCH_DISTANCE = 8,
};

static const char what[] = "the state of a replicated entity";

lum_entity_state *lum_entity_state_create(const lum_archetype *archetype)
{
    const size_t buffers_size = archetype->buffer_count * sizeof(lum_buffer_copy *);
    lum_vector *spares = archetype->spare_states;
    const size_t spare_count = LUM_ITEM_COUNT(spares, lum_entity_state *);
    lum_entity_state *state =
        spare_count ? LUM_ITEMS(spares, lum_entity_state *)[spare_count - 1]
                    : lum_reallocate(NULL, 1, lum_entity_state_buffers_offset(archetype) + buffers_size, what);
    spares->length -= spare_count ? sizeof(lum_entity_state *) : 0;
    if (spare_count > PREFETCH_DISTANCE)
        lum_entity_state_prefetch(LUM_ITEMS(spares, lum_entity_state *)[spare_count - PREFETCH_DISTANCE]);
    if (!state)
        return NULL;
    state->archetype = archetype;
    state->references = 1;
    if (buffers_size)
        memset(lum_entity_state_buffers(state), 0, buffers_size);
    return state;
}

lum_buffer_copy *lum_buffer_copy_create(const lum_schema *schema, uint32_t code, size_t count)
{
    const size_t length = lum_chunk_length_of(schema->types[code].type), block_count = (count + length - 1) / length;
    lum_buffer_copy *copy = lum_allocate(1, sizeof *copy + block_count * sizeof(lum_state_block *), what);
    if (copy)
        *copy = (lum_buffer_copy){ 1, code, (uint32_t)count, .block_count = (uint32_t)block_count };
    return copy;
}

lum_state_block *lum_state_block_create(size_t word_count)
{
    lum_state_block *block = lum_allocate(1, sizeof *block + word_count * sizeof *block->words, what);
    if (block)
        *block = (lum_state_block){ 1, (uint32_t)word_count };
    return block;
}

void lum_state_block_release(lum_state_block *block)
{
    if (block && !--block->references)
        free(block);
}

void lum_buffer_copy_release(lum_buffer_copy *copy)
{
    if (!copy || --copy->references)
        return;
    for (size_t i = 0; i < copy->block_count; i++)
        lum_state_block_release(copy->blocks[i]);
    free(copy);
}

void lum_entity_state_destroy(lum_entity_state *state)
{
    const lum_archetype *archetype = state->archetype;
    for (size_t i = 0; i < archetype->buffer_count; i++)
        lum_buffer_copy_release(lum_entity_state_buffers(state)[i]);
    const bool is_wanted =
        LUM_ITEM_COUNT(archetype->spare_states, lum_entity_state *) * (archetype->word_count + 8) < MOST_SPARE_WORDS;
    lum_entity_state **spare = is_wanted ? LUM_PUSH(archetype->spare_states, lum_entity_state *, what) : NULL;
    if (spare)
        *spare = state;
    else
        free(state);
}

bool lum_packed_visit_handles(const lum_type *type, size_t count, lum_field_type kind,
                              bool (*visit)(void *data, size_t offset), void *data)
{
    for (size_t i = 0, offset = 0; i < lum_type_leaf_count(type); offset += lum_leaf_size(lum_type_leaf(type, i++))) {
        const lum_leaf *leaf = lum_type_leaf(type, i);
        for (size_t element = 0; leaf->scalar == kind && element < count; element++)
            for (size_t k = 0; k < leaf->count; k++)
                if (!visit(data, element * type->packed_size + offset + k * sizeof(uint64_t)))
                    return false;
    }
    return true;
}
