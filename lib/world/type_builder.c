/* Makes a type from a description: checks that against its struct, and flattens it. */
#include "base/hash.h"
#include "base/memory.h"
#include "world/former_names.h"
#include "world/saved_schema.h"
#include "world/world.h"

#include <stdio.h>
#include <stdlib.h>

/* Descriptions that were compiled with fields of this size do not give the dimensions of their arrays. */
static const size_t least_field_size = offsetof(lum_field, migrate);

/* A field, as one or more elements. */
typedef struct member {
    lum_field field;
    const lum_type *nested;
    lum_field_type scalar;
    uint32_t element_size, alignment;
    lum_extents extents;
} member;

static bool is_transient(const member *part)
{
    return part->field.flags & LUM_FIELD_IS_TRANSIENT;
}

/* The room that a built-in type keeps for later releases is not state. */
static bool is_reserved(const lum_type *type, const member *part)
{
    return strncmp(type->name, "lum_", 4) == 0 &&
           (strcmp(part->field.name, "reserved") == 0 || strcmp(part->field.name, "unused") == 0);
}

/* The dimensions that the field gives, one for whatever they leave, and the floats of a vector. LUM_FIELD_AS may take
 * a whole row for one element, as in float[4][3] for four vectors, and that row is then no dimension. */
static lum_extents extents_of(const member *part, uint32_t float_count, bool has_dimensions)
{
    lum_extents extents = { 0 };
    const uint32_t *given = part->field.dimensions;
    uint32_t left = (uint32_t)part->field.size / part->element_size;
    if (!has_dimensions && left > 1)
        return extents;
    for (size_t i = 0; i < LUM_COUNT_OF(part->field.dimensions) && given[i] && left % given[i] == 0; i++)
        left /= extents.sizes[extents.rank++] = given[i];
    if (left > 1)
        extents.sizes[extents.rank++] = left;
    if (float_count)
        extents.sizes[extents.rank++] = float_count;
    return extents;
}

static lum_status measure(const lum_world *world, const lum_type *type, member *part, bool has_dimensions)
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
    part->extents = extents_of(part, float_count, has_dimensions);
    return LUM_OK;
}

static int by_offset(const void *a, const void *b)
{
    const size_t first = ((const member *)a)->field.offset, second = ((const member *)b)->field.offset;
    return (first > second) - (first < second);
}

static lum_status take_note(lum_type *type, const lum_field *note)
{
    if (note->flags & LUM_FIELD_IS_REMOVED) {
        type->is_removed |= !note->former_name;
        return note->former_name ? lum_former_remove(type, note->former_name) : LUM_OK;
    }
    if (note->migrate && !note->version)
        return lum_fail(LUM_ERROR_INVALID, "%s has a migration function, and so needs a version of 1 or more",
                        type->name);
    if (note->version && type->version)
        return lum_fail(LUM_ERROR_INVALID, "%s has two versions; one function serves all the earlier ones", type->name);
    if (note->version) {
        type->version = note->version;
        type->migrate = note->migrate;
    }
    if (note->initial)
        memcpy(type->initial, note->initial, type->size);
    return note->former_name ? lum_former_add(type, note->name, note->former_name) : LUM_OK;
}

static lum_field field_at(const lum_component_desc *desc, size_t index)
{
    lum_field field = { 0 };
    memcpy(&field, (const char *)desc->fields + index * desc->field_size, LUM_MIN(desc->field_size, sizeof field));
    return field;
}

static bool names_values(const lum_field *field)
{
    const uint32_t naming = field->flags ^ LUM_FIELD_IS_NOTE;
    return naming == LUM_FIELD_NAMES_ENUM || naming == LUM_FIELD_NAMES_FLAGS || naming == LUM_FIELD_NAMES_NODES;
}

/* Notes are not counted. Those that name values wait for the leaves, and the rest are taken on the way. */
static lum_status read_members(const lum_world *world, lum_type *type, const lum_component_desc *desc, member *members,
                               size_t *count)
{
    for (size_t i = 0; i < desc->field_count; i++) {
        lum_field *field = &members[*count].field;
        *field = field_at(desc, i);
        if (names_values(field))
            continue;
        if ((field->flags & ~(uint32_t)LUM_FIELD_IS_REMOVED) == LUM_FIELD_IS_NOTE) {
            if (take_note(type, field) != LUM_OK)
                return lum_error_status();
            continue;
        }
        if (!field->name || !*field->name || field->flags & ~(uint32_t)LUM_FIELD_IS_TRANSIENT)
            return lum_fail(LUM_ERROR_INVALID, "field %zu of %s has no name, or an unknown flag", i + 1, type->name);
        if (!field->size || field->offset > type->size || field->size > type->size - field->offset)
            return lum_fail(LUM_ERROR_INVALID, "%s.%s is not within its struct", type->name, field->name);
        if (measure(world, type, &members[(*count)++], desc->field_size > least_field_size) != LUM_OK)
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
    for (size_t i = 0; status == LUM_OK && i < lum_type_leaf_count(nested); i++) {
        lum_leaf leaf = *lum_type_leaf(nested, i);
        leaf.offset += start;
        snprintf(path + length, sizeof path - length, "%s", leaf.path);
        status = lum_type_add_leaf(type, path, leaf);
    }
    for (size_t i = 0; status == LUM_OK && i < LUM_ITEM_COUNT(&nested->substructs, lum_substruct); i++) {
        lum_substruct inner = LUM_ITEMS(&nested->substructs, lum_substruct)[i];
        inner.offset += start;
        snprintf(path + length, sizeof path - length, "%s", inner.path);
        status = lum_type_add_substruct(type, path, inner);
    }
    return status;
}

static lum_status add_substruct(lum_type *type, const member *part)
{
    const lum_type *nested = part->nested;
    const lum_substruct entry = { .offset = (uint32_t)part->field.offset,
                                  .stride = nested->size,
                                  .count = (uint32_t)part->field.size / nested->size,
                                  .extents = part->extents,
                                  .version = nested->version,
                                  .migrate = nested->migrate };
    return entry.count > 1 || entry.version ? lum_type_add_substruct(type, part->field.name, entry) : LUM_OK;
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
    if (status != LUM_OK || is_transient(part))
        return status;
    if (part->nested)
        return add_substruct(type, part);
    if (is_reserved(type, part))
        return lum_former_remove(type, part->field.name);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a part that is neither nested nor transient is a scalar */
    const uint32_t count = size / lum_scalar_size(part->scalar);
    return lum_type_add_leaf(
        type, part->field.name,
        (lum_leaf){ .scalar = part->scalar, .offset = offset, .count = count, .extents = part->extents });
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
    for (size_t i = 0; status == LUM_OK && i < desc->field_count; i++) {
        const lum_field field = field_at(desc, i);
        status = names_values(&field) ? lum_type_name_values(type, &field) : LUM_OK;
    }
    if (status == LUM_OK)
        status = lum_former_check(type);
    return status == LUM_OK ? lum_layout_encode(type) : status;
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
    if (desc->field_count && (!desc->fields || desc->field_size < least_field_size))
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
