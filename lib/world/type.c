/* Checks a description against its struct, and flattens it. */
#include "world/type.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/status.h"
#include "world/former.h"
#include "world/world.h"

#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    uint32_t size;
} scalars[] = {
    [LUM_TYPE_BOOL] = { "bool", 1 },         [LUM_TYPE_CHAR] = { "char", 1 },
    [LUM_TYPE_INT8] = { "int8_t", 1 },       [LUM_TYPE_INT16] = { "int16_t", 2 },
    [LUM_TYPE_INT32] = { "int32_t", 4 },     [LUM_TYPE_INT64] = { "int64_t", 8 },
    [LUM_TYPE_UINT8] = { "uint8_t", 1 },     [LUM_TYPE_UINT16] = { "uint16_t", 2 },
    [LUM_TYPE_UINT32] = { "uint32_t", 4 },   [LUM_TYPE_UINT64] = { "uint64_t", 8 },
    [LUM_TYPE_FLOAT] = { "float", 4 },       [LUM_TYPE_DOUBLE] = { "double", 8 },
    [LUM_TYPE_ENTITY] = { "lum_entity", 8 }, [LUM_TYPE_BUFFER] = { "lum_buffer", 8 },
    [LUM_TYPE_ASSET] = { "lum_asset", 8 },
};

uint32_t lum_scalar_size(lum_field_type scalar)
{
    return (size_t)scalar < LUM_COUNT_OF(scalars) ? scalars[scalar].size : 0;
}

const char *lum_scalar_name(lum_field_type scalar)
{
    return scalars[scalar].name;
}

const char *lum_kind_name(lum_component_kind kind)
{
    static const char *const names[] = { "a component", "a singleton", "an event", "a buffer type" };
    return names[kind];
}

void lum_type_fill(const lum_type *type, void *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        lum_copy_value((char *)values + i * type->size, type->initial, type->size);
}

/* A field, as one or more elements. */
typedef struct member {
    lum_field field;
    const lum_type *nested;
    lum_field_type scalar;
    uint32_t element_size, alignment;
} member;

static bool is_transient(const member *part)
{
    return part->field.flags & LUM_FIELD_IS_TRANSIENT;
}

static lum_status measure(const lum_world *world, const lum_type *type, member *part)
{
    static const uint32_t floats[] = {
        [LUM_TYPE_VEC2] = 2, [LUM_TYPE_VEC3] = 3, [LUM_TYPE_VEC4] = 4, [LUM_TYPE_QUAT] = 4
    };
    const lum_field *field = &part->field;
    const uint32_t float_count = (size_t)field->type < LUM_COUNT_OF(floats) ? floats[field->type] : 0;
    part->scalar = float_count ? LUM_TYPE_FLOAT : field->type;
    part->alignment = lum_scalar_size(part->scalar);
    part->element_size = part->alignment * LUM_MAX(float_count, 1);

    if (field->type == LUM_TYPE_STRUCT) {
        part->nested = lum_world_type(world, field->nested);
        if (!part->nested || !part->nested->size)
            return lum_fail(LUM_ERROR_INVALID, "the struct in %s.%s has not been declared", type->name, field->name);
        part->alignment = part->nested->alignment;
        part->element_size = part->nested->size;
    } else if (!part->element_size && is_transient(part)) {
        part->element_size = (uint32_t)field->size;
        part->alignment = LUM_MIN(part->element_size & -part->element_size, type->alignment);
    } else if (!part->element_size) {
        return lum_fail(LUM_ERROR_INVALID,
                        "%s.%s is not a number, a vector, a handle or an array of them; describe it with "
                        "LUM_FIELD_STRUCT or LUM_FIELD_AS, or if it is not state with LUM_FIELD_TRANSIENT",
                        type->name, field->name);
    }
    if (field->alignment)
        part->alignment = (uint32_t)LUM_MIN(field->alignment, type->alignment);
    if (field->size % part->element_size)
        return lum_fail(LUM_ERROR_INVALID, "%s.%s has %zu bytes, which is no multiple of its type's %u", type->name,
                        field->name, field->size, part->element_size);
    return LUM_OK;
}

static int by_offset(const void *a, const void *b)
{
    const size_t first = ((const member *)a)->field.offset, second = ((const member *)b)->field.offset;
    return (first > second) - (first < second);
}

/* Notes are taken on the way, and are not counted. */
static lum_status read_members(const lum_world *world, lum_type *type, const lum_component_desc *desc, member *members,
                               size_t *count)
{
    for (size_t i = 0; i < desc->field_count; i++) {
        lum_field *field = &members[*count].field;
        memcpy(field, (const char *)desc->fields + i * desc->field_size, sizeof *field);
        if (field->flags == LUM_FIELD_IS_NOTE) {
            if (field->initial)
                memcpy(type->initial, field->initial, type->size);
            if (field->former_name && lum_former_add(type, field->name, field->former_name) != LUM_OK)
                return lum_error_status();
            continue;
        }
        if (!field->name || !*field->name || field->flags & ~(uint32_t)LUM_FIELD_IS_TRANSIENT)
            return lum_fail(LUM_ERROR_INVALID, "field %zu of %s has no name, or an unknown flag", i + 1, type->name);
        if (!field->size || field->offset > type->size || field->size > type->size - field->offset)
            return lum_fail(LUM_ERROR_INVALID, "%s.%s is not within its struct", type->name, field->name);
        if (measure(world, type, &members[(*count)++]) != LUM_OK)
            return LUM_ERROR_INVALID;
    }
    qsort(members, *count, sizeof *members, by_offset);
    return LUM_OK;
}

/* Without the compiler's word, a gap passes for padding if the alignment of what follows it could have caused it. */
static bool is_padding(const lum_component_desc *desc, size_t begin, size_t end, size_t next_alignment)
{
    if (!desc->mask)
        return end - begin < next_alignment;
    while (begin < end && !((const char *)desc->mask)[begin])
        begin++;
    return begin == end;
}

static lum_status check_coverage(const lum_type *type, const lum_component_desc *desc, const member *members,
                                 size_t count)
{
    size_t covered = 0;
    for (size_t i = 0; i <= count; i++) {
        const bool past_end = i == count;
        const size_t offset = past_end ? type->size : members[i].field.offset;
        const char *previous = i ? members[i - 1].field.name : "";
        if (offset < covered)
            return lum_fail(LUM_ERROR_INVALID, "%s.%s overlaps %s.%s; describe one member of a union, once", type->name,
                            members[i].field.name, type->name, previous);
        if (!is_padding(desc, covered, offset, past_end ? type->alignment : members[i].alignment))
            return lum_fail(LUM_ERROR_INVALID,
                            "the description of %s leaves out %zu bytes %s%s; add a LUM_FIELD for each member, or "
                            "LUM_FIELD_TRANSIENT for one that is not state",
                            type->name, offset - covered, i ? "after ." : "at its start", previous);
        covered = past_end ? offset : offset + members[i].field.size;
    }
    return LUM_OK;
}

static bool add_span(lum_type *type, uint32_t offset, uint32_t size)
{
    const size_t count = LUM_ITEM_COUNT(&type->spans, lum_span);
    lum_span *span = count ? &LUM_ITEMS(&type->spans, lum_span)[count - 1] : NULL;
    type->packed_size += size;
    if (span && span->offset + span->size == offset)
        span->size += size;
    else if ((span = LUM_PUSH(&type->spans, lum_span, "a type")))
        *span = (lum_span){ offset, size };
    return span != NULL;
}

static lum_status add_leaf(lum_type *type, const char *path, lum_field_type scalar, uint32_t offset, uint32_t count)
{
    const size_t leaf_count = LUM_ITEM_COUNT(&type->leaves, lum_leaf);
    if (leaf_count == LUM_MAX_LEAVES || strlen(path) > LUM_MAX_PATH_LENGTH)
        return lum_fail(LUM_ERROR_LIMIT,
                        "%s is past the limits of %d fields, nested ones included, and %d bytes for a "
                        "field's full name, at %s",
                        type->name, LUM_MAX_LEAVES, LUM_MAX_PATH_LENGTH, path);
    const uint64_t path_hash = lum_hash_string(path);
    for (size_t i = 0; i < leaf_count; i++)
        if (LUM_ITEMS(&type->leaves, lum_leaf)[i].path_hash == path_hash)
            return lum_fail(LUM_ERROR_INVALID, "%s has two fields named %s", type->name, path);

    lum_leaf *leaf = LUM_PUSH(&type->leaves, lum_leaf, "a type");
    if (leaf)
        *leaf = (lum_leaf){ lum_copy_string(path, "a type"), path_hash, scalar, offset, count };
    return leaf && leaf->path && add_span(type, offset, count * lum_scalar_size(scalar)) ? LUM_OK : lum_error_status();
}

static lum_status add_reference(lum_type *type, uint32_t offset)
{
    uint32_t *reference = LUM_PUSH(&type->references, uint32_t, "a type");
    if (!reference)
        return lum_error_status();
    *reference = offset;
    return LUM_OK;
}

static lum_status add_nested(lum_type *type, const member *part, uint32_t element)
{
    const lum_type *nested = part->nested;
    const uint32_t start = (uint32_t)part->field.offset + element * nested->size;
    lum_status status = LUM_OK;
    for (size_t i = 0; status == LUM_OK && i < LUM_ITEM_COUNT(&nested->references, uint32_t); i++)
        status = add_reference(type, start + LUM_ITEMS(&nested->references, uint32_t)[i]);

    if (status != LUM_OK || is_transient(part))
        return status;

    /* The first element has no index, so that a save still loads when a struct becomes an array of them. */
    char path[2 * (LUM_MAX_PATH_LENGTH + 1)];
    const size_t length =
        (size_t)snprintf(path, sizeof path, element ? "%.240s[%u]." : "%.254s.", part->field.name, element);
    status = lum_former_inherit(type, path, nested);
    for (size_t i = 0; status == LUM_OK && i < LUM_ITEM_COUNT(&nested->leaves, lum_leaf); i++) {
        const lum_leaf *leaf = &LUM_ITEMS(&nested->leaves, lum_leaf)[i];
        snprintf(path + length, sizeof path - length, "%s", leaf->path);
        status = add_leaf(type, path, leaf->scalar, start + leaf->offset, leaf->count);
    }
    return status;
}

static lum_status add_member(lum_type *type, const member *part)
{
    const uint32_t offset = (uint32_t)part->field.offset, size = (uint32_t)part->field.size;
    lum_status status = LUM_OK;
    type->has_transient |= is_transient(part) || (part->nested && part->nested->has_transient);
    for (uint32_t i = 0; status == LUM_OK && i < size / part->element_size; i++) {
        if (part->nested)
            status = add_nested(type, part, i);
        else if (part->scalar == LUM_TYPE_ENTITY)
            status = add_reference(type, offset + i * part->element_size);
    }
    if (status != LUM_OK || part->nested || is_transient(part))
        return status;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a part that is neither nested nor transient is a scalar */
    return add_leaf(type, part->field.name, part->scalar, offset, size / lum_scalar_size(part->scalar));
}

static lum_status describe(const lum_world *world, lum_type *type, const lum_component_desc *desc)
{
    member *members = lum_allocate(desc->field_count, sizeof *members, "a type");
    if (!members)
        return lum_error_status();
    if (desc->initial)
        memcpy(type->initial, desc->initial, type->size);
    size_t count = 0;
    lum_status status = read_members(world, type, desc, members, &count);
    if (status == LUM_OK)
        status = check_coverage(type, desc, members, count);
    for (size_t i = 0; status == LUM_OK && i < count; i++)
        status = add_member(type, &members[i]);
    free(members);
    return status == LUM_OK ? lum_former_check(type) : status;
}

static lum_status check_shape(const lum_component_desc *desc)
{
    const size_t alignment = desc->value_alignment;
    if (!desc->name || !*desc->name || strlen(desc->name) > LUM_MAX_NAME_LENGTH)
        return lum_fail(LUM_ERROR_INVALID, "a type needs a .name of 1 to %d bytes", LUM_MAX_NAME_LENGTH);
    if ((unsigned)desc->kind > LUM_KIND_BUFFER)
        return lum_fail(LUM_ERROR_INVALID, "%s has kind %d, which is not a lum_component_kind", desc->name, desc->kind);
    if (desc->value_size > LUM_MAX_VALUE_SIZE || desc->field_count > LUM_MAX_LEAVES)
        return lum_fail(LUM_ERROR_LIMIT,
                        "%s has %zu bytes in %zu fields; the limits are 64 KiB and %d, so use a buffer", desc->name,
                        desc->value_size, desc->field_count, LUM_MAX_LEAVES);
    if (alignment > 64 || alignment & (alignment - 1) || (alignment && desc->value_size % alignment))
        return lum_fail(LUM_ERROR_INVALID,
                        "%s has an alignment of %zu; it must be a power of two, up to 64, that "
                        "divides the size",
                        desc->name, alignment);
    if (!desc->value_size && desc->kind != LUM_KIND_COMPONENT)
        return lum_fail(LUM_ERROR_INVALID, "%s is %s, which needs a field", desc->name, lum_kind_name(desc->kind));
    if (desc->field_count && (!desc->fields || desc->field_size < sizeof(lum_field)))
        return lum_fail(LUM_ERROR_INVALID, "%s needs .fields, and .field_size = sizeof(lum_field)", desc->name);
    return LUM_OK;
}

lum_type *lum_type_create(const lum_world *world, const lum_component_desc *desc)
{
    lum_type *type = check_shape(desc) == LUM_OK ? lum_allocate(1, sizeof *type, "a type") : NULL;
    if (!type)
        return NULL;
    memcpy(type->name, desc->name, strlen(desc->name));
    type->name_hash = lum_hash_string(type->name);
    type->kind = desc->kind;
    type->size = (uint32_t)desc->value_size;
    type->alignment = (uint32_t)LUM_MAX(desc->value_alignment, 1);
    type->initial = lum_allocate(1, type->size, "a type");
    if (!type->initial || describe(world, type, desc) != LUM_OK) {
        lum_type_destroy(type);
        return NULL;
    }
    return type;
}

void lum_type_destroy(lum_type *type)
{
    if (!type)
        return;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&type->leaves, lum_leaf); i++)
        free(LUM_ITEMS(&type->leaves, lum_leaf)[i].path);
    lum_vector_free(&type->leaves);
    lum_vector_free(&type->spans);
    lum_vector_free(&type->references);
    lum_vector_free(&type->renamings);
    lum_vector_free(&type->former_hashes);
    free(type->initial);
    free(type);
}

bool lum_types_agree(const lum_type *a, const lum_type *b)
{
    if (a->kind != b->kind || a->size != b->size || a->leaves.length != b->leaves.length)
        return false;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&a->leaves, lum_leaf); i++) {
        const lum_leaf *one = &LUM_ITEMS(&a->leaves, lum_leaf)[i], *other = &LUM_ITEMS(&b->leaves, lum_leaf)[i];
        if (one->path_hash != other->path_hash || one->scalar != other->scalar || one->offset != other->offset ||
            one->count != other->count)
            return false;
    }
    return true;
}

int lum_types_by_name(const void *a, const void *b)
{
    return strcmp((*(const lum_type *const *)a)->name, (*(const lum_type *const *)b)->name);
}
