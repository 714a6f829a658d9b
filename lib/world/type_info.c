/* The parts of a type, and what can be done to its values without knowing more of them. */
#include "world/type_info.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/status.h"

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

void lum_type_copy_state(const lum_type *type, void *to, const void *from, size_t count)
{
    if (!type->has_transient) {
        memcpy(to, from, count * type->size);
        return;
    }
    const lum_span *spans = LUM_ITEMS(&type->spans, lum_span);
    for (size_t at = 0; at < count * type->size; at += type->size)
        for (size_t i = 0; i < LUM_ITEM_COUNT(&type->spans, lum_span); i++)
            lum_copy_value((char *)to + at + spans[i].offset, (const char *)from + at + spans[i].offset, spans[i].size);
}

static bool find_stray_bools(const lum_type *type, const uint8_t *values, size_t count, uint8_t *mended)
{
    uint8_t seen = 0;
    for (size_t i = 0; type->has_bools && i < lum_type_leaf_count(type); i++) {
        const lum_leaf *leaf = lum_type_leaf(type, i);
        for (size_t row = 0; leaf->scalar == LUM_TYPE_BOOL && row < count; row++) {
            for (size_t at = row * type->size + leaf->offset, end = at + leaf->count; at < end; at++) {
                seen |= values[at];
                if (mended)
                    mended[at] = values[at] != 0;
            }
        }
    }
    return seen > 1;
}

bool lum_type_has_stray_bools(const lum_type *type, const void *values, size_t count)
{
    return find_stray_bools(type, values, count, NULL);
}

void lum_type_normalize_bools(const lum_type *type, void *values, size_t count)
{
    find_stray_bools(type, values, count, values);
}

const lum_leaf *lum_type_find_leaf(const lum_type *type, const char *path, size_t guess)
{
    const size_t count = lum_type_leaf_count(type);
    const uint64_t path_hash = lum_hash_string(path);
    for (size_t i = 0, at = guess; i < count; i++, at++) {
        at = at < count ? at : 0;
        if (lum_type_leaf(type, at)->path_hash == path_hash)
            return lum_type_leaf(type, at);
    }
    return NULL;
}

lum_substruct *lum_type_find_substruct(const lum_type *type, uint64_t path_hash)
{
    for (size_t i = LUM_ITEM_COUNT(&type->substructs, lum_substruct); i--;)
        if (LUM_ITEMS(&type->substructs, lum_substruct)[i].path_hash == path_hash)
            return &LUM_ITEMS(&type->substructs, lum_substruct)[i];
    return NULL;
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

static lum_status check_room(const lum_type *type, size_t count, const char *path)
{
    if (count < LUM_MAX_LEAVES && strlen(path) <= LUM_MAX_PATH_LENGTH)
        return LUM_OK;
    return lum_fail(LUM_ERROR_LIMIT,
                    "%s is past the limits of %d fields, nested ones included, and %d bytes for a field's full name, "
                    "at %s",
                    type->name, LUM_MAX_LEAVES, LUM_MAX_PATH_LENGTH, path);
}

lum_status lum_type_add_leaf(lum_type *type, const char *path, lum_leaf leaf)
{
    if (check_room(type, lum_type_leaf_count(type), path) != LUM_OK)
        return LUM_ERROR_LIMIT;
    if (lum_type_find_leaf(type, path, 0))
        return lum_fail(LUM_ERROR_INVALID, "%s has two fields named %s", type->name, path);
    leaf.path_hash = lum_hash_string(path);
    leaf.path = lum_copy_string(path, "a type");
    leaf.names = leaf.naming ? lum_copy_string(leaf.names, "a type") : NULL;
    if (!leaf.path || (leaf.naming && !leaf.names) || !lum_vector_append(&type->leaves, &leaf, sizeof leaf, "a type")) {
        free(leaf.path);
        free(leaf.names);
        return lum_error_status();
    }
    type->has_bools |= leaf.scalar == LUM_TYPE_BOOL;
    return add_span(type, leaf.offset, lum_leaf_size(&leaf)) ? LUM_OK : lum_error_status();
}

lum_status lum_type_name_values(lum_type *type, const lum_field *note)
{
    const char *field = note->name ? note->name : "";
    const uint32_t naming = note->flags & ~(uint32_t)LUM_FIELD_IS_NOTE;
    lum_leaf *leaf = (lum_leaf *)lum_type_find_leaf(type, field, 0);
    if (!leaf || leaf->scalar < LUM_TYPE_INT8 || leaf->scalar > LUM_TYPE_UINT64 ||
        (naming == LUM_FIELD_NAMES_NODES && leaf->scalar != LUM_TYPE_UINT64))
        return lum_fail(LUM_ERROR_INVALID, "%s names the values of .%s, which is not one of its %s fields", type->name,
                        field, naming == LUM_FIELD_NAMES_NODES ? "lum_node" : "integer");
    if (leaf->naming || !note->former_name)
        return lum_fail(LUM_ERROR_INVALID, "%s.%s needs exactly one list of names", type->name, field);
    if (!(leaf->names = lum_copy_string(note->former_name, "a type")))
        return lum_error_status();
    leaf->naming = naming;
    return LUM_OK;
}

lum_status lum_type_add_substruct(lum_type *type, const char *path, lum_substruct nested)
{
    if (check_room(type, LUM_ITEM_COUNT(&type->substructs, lum_substruct), path) != LUM_OK)
        return LUM_ERROR_LIMIT;
    nested.path_hash = lum_hash_string(path);
    if ((nested.path = lum_copy_string(path, "a type")) &&
        lum_vector_append(&type->substructs, &nested, sizeof nested, "a type"))
        return LUM_OK;
    free(nested.path);
    return lum_error_status();
}

void lum_type_destroy(lum_type *type)
{
    if (!type || type->sharers--)
        return;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&type->leaves, lum_leaf); i++) {
        free(LUM_ITEMS(&type->leaves, lum_leaf)[i].path);
        free(LUM_ITEMS(&type->leaves, lum_leaf)[i].names);
    }
    for (size_t i = 0; i < LUM_ITEM_COUNT(&type->substructs, lum_substruct); i++)
        free(LUM_ITEMS(&type->substructs, lum_substruct)[i].path);
    lum_vector_free(&type->leaves);
    lum_vector_free(&type->substructs);
    lum_vector_free(&type->layout);
    lum_vector_free(&type->spans);
    lum_vector_free(&type->references);
    lum_vector_free(&type->renamings);
    lum_vector_free(&type->former_hashes);
    free(type->initial);
    free(type);
}

static bool substructs_agree(const lum_type *a, const lum_type *b)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&a->substructs, lum_substruct); i++) {
        const lum_substruct *one = &LUM_ITEMS(&a->substructs, lum_substruct)[i],
                            *other = &LUM_ITEMS(&b->substructs, lum_substruct)[i];
        if (one->version != other->version || lum_extents_differ(&one->extents, &other->extents))
            return false;
    }
    return true;
}

bool lum_types_agree(const lum_type *a, const lum_type *b)
{
    if (a->kind != b->kind || a->size != b->size || a->version != b->version || a->is_removed != b->is_removed ||
        a->leaves.length != b->leaves.length || a->substructs.length != b->substructs.length)
        return false;
    for (size_t i = 0; i < lum_type_leaf_count(a); i++) {
        const lum_leaf *one = lum_type_leaf(a, i), *other = lum_type_leaf(b, i);
        if (one->path_hash != other->path_hash || one->scalar != other->scalar || one->offset != other->offset ||
            one->count != other->count || lum_extents_differ(&one->extents, &other->extents))
            return false;
    }
    return substructs_agree(a, b);
}

int lum_types_by_name(const void *a, const void *b)
{
    return strcmp((*(const lum_type *const *)a)->name, (*(const lum_type *const *)b)->name);
}
