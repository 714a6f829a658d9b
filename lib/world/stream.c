/* Encodes and decodes numbers, strings and values.
 *
 * Numbers are little-endian and unaligned, and a string ends with a zero byte. */
#include "world/stream.h"

#include "base/status.h"
#include "world/defer.h"
#include "world/nan.h"

static char *room_for(lum_writer *writer, size_t size)
{
    char *room = writer->failed ? NULL : lum_vector_push(writer->bytes, size, "saved state");
    writer->failed = !room;
    return room;
}

void lum_put(lum_writer *writer, const void *bytes, size_t size)
{
    char *room;
    if (writer->hashing)
        lum_hasher_add(&writer->hasher, bytes, size);
    else if (size && (room = room_for(writer, size)))
        memcpy(room, bytes, size);
}

void lum_put_u32(lum_writer *writer, size_t number)
{
    lum_put(writer, &(uint32_t){ (uint32_t)number }, sizeof(uint32_t));
}

void lum_put_u64(lum_writer *writer, uint64_t number)
{
    lum_put(writer, &number, sizeof number);
}

void lum_put_double(lum_writer *writer, double number)
{
    lum_put(writer, &number, sizeof number);
}

void lum_put_string(lum_writer *writer, const char *text)
{
    lum_put(writer, text, strlen(text) + 1);
}

void lum_put_entity(lum_writer *writer, lum_entity entity)
{
    lum_put_u64(writer, writer->is_within_stage ? lum_entity_steady_part(entity) : entity.id);
}

static void put_leaf(lum_writer *writer, const lum_leaf *leaf, const char *bytes)
{
    lum_entity entity;
    if (leaf->scalar == LUM_TYPE_ENTITY) {
        for (size_t k = 0; k < leaf->count; k++)
            lum_put_entity(writer, *(lum_entity *)memcpy(&entity, bytes + k * sizeof entity, sizeof entity));
    } else if (leaf->scalar == LUM_TYPE_BOOL) {
        for (size_t k = 0; k < leaf->count; k++)
            lum_put(writer, &(bool){ bytes[k] }, sizeof(bool));
    } else if (writer->hashing && lum_scalar_is_real(leaf->scalar)) {
        const size_t size = lum_scalar_size(leaf->scalar);
        for (size_t k = 0; k < leaf->count; k++)
            lum_put(writer, lum_nan_canonical(leaf->scalar, bytes + k * size), size);
    } else {
        lum_put(writer, bytes, lum_leaf_size(leaf));
    }
}

void lum_put_values(lum_writer *writer, const lum_type *type, const void *values, size_t count)
{
    const lum_span *spans = LUM_ITEMS(&type->spans, lum_span);
    const size_t span_count = LUM_ITEM_COUNT(&type->spans, lum_span);
    const char *first = values;
    char *room;
    if ((writer->is_within_stage && type->references.length) || lum_type_has_stray_bools(type, values, count) ||
        (writer->hashing && lum_type_has_nan(type, values, count))) {
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < lum_type_leaf_count(type); j++)
                put_leaf(writer, lum_type_leaf(type, j), first + i * type->size + lum_type_leaf(type, j)->offset);
    } else if (type->packed_size == type->size) {
        lum_put(writer, values, count * type->size);
    } else if (writer->hashing) {
        for (size_t i = 0; span_count && i < count; i++)
            for (size_t j = 0; j < span_count; j++)
                lum_put(writer, first + i * type->size + spans[j].offset, spans[j].size);
    } else if (count && span_count && (room = room_for(writer, count * type->packed_size))) {
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < span_count; room += spans[j++].size)
                lum_copy_value(room, first + i * type->size + spans[j].offset, spans[j].size);
    }
}

void lum_put_value_count(lum_writer *writer, const lum_type *type, size_t count)
{
    lum_put_u32(writer, count);
    for (size_t i = 0; !type->packed_size && !writer->hashing && i < count; i++)
        lum_put(writer, "", 1);
}

bool lum_reader_abandon(lum_reader *reader)
{
    reader->failed = true;
    return false;
}

bool lum_reader_refuse(lum_reader *reader, const char *cause)
{
    if (!reader->failed)
        lum_fail(LUM_ERROR_INVALID, "it is damaged: %s", cause);
    return lum_reader_abandon(reader);
}

static bool has_room(lum_reader *reader, size_t count, size_t size)
{
    return !reader->failed && (!size || count <= reader->left / size || lum_reader_refuse(reader, "it ends too soon"));
}

const char *lum_take(lum_reader *reader, size_t count, size_t size)
{
    if (!has_room(reader, count, size))
        return NULL;
    reader->next += count * size;
    reader->left -= count * size;
    return reader->next - count * size;
}

static void take_number(lum_reader *reader, void *number, size_t size)
{
    const char *bytes = lum_take(reader, 1, size);
    if (bytes)
        memcpy(number, bytes, size);
}

uint32_t lum_take_u32(lum_reader *reader)
{
    uint32_t number = 0;
    take_number(reader, &number, sizeof number);
    return number;
}

uint64_t lum_take_u64(lum_reader *reader)
{
    uint64_t number = 0;
    take_number(reader, &number, sizeof number);
    return number;
}

double lum_take_double(lum_reader *reader)
{
    double number = 0;
    take_number(reader, &number, sizeof number);
    return number;
}

uint32_t lum_take_count(lum_reader *reader, size_t least_size)
{
    const uint32_t count = lum_take_u32(reader);
    return has_room(reader, count, least_size) ? count : 0;
}

const char *lum_take_string(lum_reader *reader)
{
    return reader->failed ? NULL : lum_take(reader, strnlen(reader->next, reader->left) + 1, 1);
}
