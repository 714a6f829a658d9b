/* Packs components, and copies the chunks of their buffers that have changed. */
#include "replication/capture.h"

#include "world/buffer.h"
#include "world/checkpoint.h"
#include "world/pack.h"

/* NULL unless the buffer is alive, and of a replicated type. */
static const lum_buffer_body *find_buffer(const lum_capture *capture, lum_buffer buffer, uint32_t *code)
{
    for (*code = 0; buffer.id && *code < capture->schema->count; ++*code) {
        const lum_type *type = capture->schema->types[*code].type;
        const lum_buffer_body *body =
            type->kind == LUM_KIND_BUFFER ? lum_buffer_find(capture->world, type, buffer) : NULL;
        if (body)
            return body;
    }
    return NULL;
}

/* Returns `old` if that is the same, and NULL after lum_fail. */
static lum_state_block *pack_block(const lum_buffer_copy *copy, size_t index, const lum_type *type,
                                   const lum_buffer_body *body, lum_state_block *old)
{
    const size_t length = lum_buffer_copy_length(copy, type, index);
    const char *values = body->values.bytes + index * lum_chunk_length_of(type) * type->size;
    lum_state_block *block = lum_state_block_create(lum_buffer_copy_word_count(copy, type, index));
    if (!block)
        return NULL;
    lum_values_pack(type, values, length, (char *)block->words, &lum_same_entities);
    if (!old || old->word_count != block->word_count ||
        memcmp(old->words, block->words, block->word_count * sizeof(uint32_t)) != 0)
        return block;
    lum_state_block_release(block);
    return LUM_SHARE(old);
}

/* Returns whether all the blocks are those of `old`, or -1 after lum_fail. */
static int fill_copy(const lum_capture *capture, lum_buffer_copy *copy, const lum_buffer_body *body,
                     const lum_buffer_copy *old)
{
    const lum_type *type = capture->schema->types[copy->code].type;
    const bool has_old = old && old->code == copy->code;
    const bool is_same_source = has_old && old->source.id == copy->source.id && old->source_serial == body->serial;
    const size_t old_count = has_old ? old->block_count : 0;
    bool is_same = has_old && old->count == copy->count;
    size_t changed = is_same_source ? lum_buffer_next_changed(body, capture->since, 0, copy->block_count) : 0;
    for (size_t i = 0; i < copy->block_count; i++) {
        lum_state_block *before = i < old_count ? old->blocks[i] : NULL;
        if (i < changed && before && lum_buffer_copy_length(old, type, i) == lum_buffer_copy_length(copy, type, i))
            copy->blocks[i] = LUM_SHARE(before);
        else if (!(copy->blocks[i] = pack_block(copy, i, type, body, before)))
            return -1;
        if (is_same_source && i == changed)
            changed = lum_buffer_next_changed(body, capture->since, i + 1, copy->block_count);
        is_same &= copy->blocks[i] == before;
    }
    return is_same;
}

/* `room` is what the state's buffers may still take. Returns false after lum_fail. */
static bool capture_buffer(const lum_capture *capture, lum_buffer buffer, lum_buffer_copy *old, lum_buffer_copy **copy,
                           size_t *room)
{
    uint32_t code;
    const lum_buffer_body *body = find_buffer(capture, buffer, &code);
    if (!body)
        return true;
    if (body->values.length > *room) {
        lum_fail(LUM_ERROR_LIMIT, "its buffers are past the limit of %d MiB", LUM_MAX_STATE_SIZE >> 20);
        return false;
    }
    *room -= body->values.length;
    const size_t count = body->values.length / capture->schema->types[code].type->size;
    if (old && old->source.id == buffer.id && old->source_serial == body->serial && old->count == count &&
        !lum_buffer_changed_since(body, capture->since))
        return (*copy = LUM_SHARE(old));
    if (!(*copy = lum_buffer_copy_create(capture->schema, code, count)))
        return false;
    (*copy)->source = buffer;
    const int is_same = fill_copy(capture, *copy, body, old);
    if (old && is_same > 0) {
        lum_buffer_copy_release(*copy);
        *copy = LUM_SHARE(old);
    }
    (*copy)->source = buffer;
    (*copy)->source_serial = body->serial;
    return is_same >= 0;
}

static bool capture_buffers(const lum_capture *capture, lum_entity_state *state, const char *const *values,
                            const lum_entity_state *old)
{
    const lum_archetype *archetype = state->archetype;
    lum_buffer_copy **next = lum_entity_state_buffers(state);
    size_t room = LUM_MAX_STATE_SIZE;
    for (size_t place = 0; place < archetype->code_count; place++) {
        const size_t code = archetype->codes[place];
        size_t index = 0;
        LUM_FOR_EACH_WIRE_FIELD(field, &capture->schema->types[code]) {
            for (size_t i = 0; field->leaf->scalar == LUM_TYPE_BUFFER && i < field->leaf->count; i++) {
                const lum_buffer buffer = { lum_handle_load(values[place] + field->leaf->offset + i * sizeof buffer) };
                if (!capture_buffer(capture, buffer, lum_entity_state_buffer(old, code, index++), next++, &room))
                    return false;
            }
        }
    }
    return true;
}

/* Word by word, since memcmp's wide loads would wait for the stores that have just been made. */
static bool are_same(const lum_entity_state *a, const lum_entity_state *b)
{
    if (a->archetype != b->archetype)
        return false;
    for (size_t i = 0; i < a->archetype->word_count; i++)
        if (a->words[i] != b->words[i])
            return false;
    return !a->archetype->buffer_count || memcmp(lum_entity_state_buffers(a), lum_entity_state_buffers(b),
                                                 a->archetype->buffer_count * sizeof(lum_buffer_copy *)) == 0;
}

bool lum_capture_state(const lum_capture *capture, const lum_archetype *archetype, const char *const *values,
                       lum_entity_state **state)
{
    lum_entity_state *old = *state, *made = lum_entity_state_create(archetype);
    if (!made || (archetype->buffer_count && !capture_buffers(capture, made, values, old))) {
        lum_entity_state_release(made);
        return false;
    }
    for (size_t place = 0; place < archetype->code_count; place++)
        lum_wire_type_pack(&capture->schema->types[archetype->codes[place]], values[place], archetype->is_exact,
                           made->words + archetype->word_of[archetype->codes[place]]);
    const bool is_same = old && are_same(old, made);
    *state = is_same ? old : made;
    lum_entity_state_release(is_same ? made : old);
    return true;
}
