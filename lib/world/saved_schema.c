/* Writes and reads layouts. Each says for itself whether it has details, since an input record has no version. */
#include "world/saved_schema.h"

#include "base/memory.h"
#include "base/status.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    HAS_DETAILS = 1 << 8 /* with the kind */
};

static const char what[] = "a saved type";

static void put_outline(lum_writer *writer, const lum_type *type, uint32_t flags)
{
    lum_put_string(writer, type->name);
    lum_put_u32(writer, type->kind | flags);
    lum_put_u32(writer, lum_type_leaf_count(type));
    for (size_t i = 0; i < lum_type_leaf_count(type); i++) {
        const lum_leaf *leaf = lum_type_leaf(type, i);
        lum_put_string(writer, leaf->path);
        lum_put_u32(writer, leaf->scalar);
        lum_put_u32(writer, leaf->count);
    }
}

static void put_extents(lum_writer *writer, const lum_extents *extents)
{
    lum_put_u32(writer, extents->rank);
    lum_put(writer, extents->sizes, extents->rank * sizeof *extents->sizes);
}

static void put_details(lum_writer *writer, const lum_type *type)
{
    lum_put_u32(writer, type->version);
    for (size_t i = 0; i < lum_type_leaf_count(type); i++)
        put_extents(writer, &lum_type_leaf(type, i)->extents);

    lum_put_u32(writer, LUM_ITEM_COUNT(&type->substructs, lum_substruct));
    for (size_t i = 0; i < LUM_ITEM_COUNT(&type->substructs, lum_substruct); i++) {
        const lum_substruct *nested = &LUM_ITEMS(&type->substructs, lum_substruct)[i];
        lum_put_string(writer, nested->path);
        lum_put_u32(writer, nested->version);
        lum_put_u32(writer, nested->count);
        put_extents(writer, &nested->extents);
    }
    for (size_t i = 0; i < LUM_ITEM_COUNT(&type->renamings, lum_renaming); i++) {
        const lum_renaming *renaming = &LUM_ITEMS(&type->renamings, lum_renaming)[i];
        if (*renaming->current) {
            lum_put_string(writer, renaming->current);
            lum_put_string(writer, renaming->former);
        }
    }
    lum_put_string(writer, "");
    lum_put_u32(writer, LUM_ITEM_COUNT(&type->former_hashes, uint64_t));
    lum_put(writer, type->former_hashes.bytes, type->former_hashes.length);
}

lum_status lum_layout_encode(lum_type *type)
{
    lum_writer writer = { .bytes = &type->layout };
    put_outline(&writer, type, HAS_DETAILS);
    put_details(&writer, type);
    return writer.failed ? lum_error_status() : LUM_OK;
}

void lum_put_layout(lum_writer *writer, const lum_type *type)
{
    if (writer->hashing)
        put_outline(writer, type, 0);
    else
        lum_put(writer, type->layout.bytes, type->layout.length);
}

static void check_added(lum_reader *reader, lum_status status)
{
    if (status == LUM_ERROR_NO_MEMORY)
        lum_reader_abandon(reader);
    else if (status != LUM_OK)
        lum_reader_refuse(reader, "a type has too many fields, or one whose name is impossible");
}

static void take_leaves(lum_reader *reader, lum_type *type)
{
    for (uint32_t left = lum_take_u32(reader); left && !reader->failed; left--) {
        const char *path = lum_take_string(reader);
        lum_leaf leaf = { .scalar = lum_take_u32(reader), .offset = type->packed_size };
        leaf.count = lum_take_u32(reader);
        const uint64_t size = (uint64_t)leaf.count * lum_scalar_size(leaf.scalar);
        if (reader->failed || !size || size > LUM_MAX_VALUE_SIZE - type->packed_size)
            lum_reader_refuse(reader, "a field has an impossible type or size");
        else
            check_added(reader, lum_type_add_leaf(type, path, leaf));
    }
}

static lum_extents take_extents(lum_reader *reader, uint32_t count)
{
    lum_extents extents = { .rank = lum_take_u32(reader) };
    uint64_t product = 1;
    for (uint32_t i = 0; i < LUM_MIN(extents.rank, LUM_MAX_RANK) && product <= count; i++)
        product *= extents.sizes[i] = lum_take_u32(reader);
    if (!count || count > LUM_MAX_VALUE_SIZE || extents.rank > LUM_MAX_RANK || (extents.rank && product != count))
        lum_reader_refuse(reader, "an array has impossible dimensions");
    return extents;
}

static void take_renamings(lum_reader *reader, lum_type *type)
{
    for (const char *current; (current = lum_take_string(reader)) && *current;) {
        const char *former = lum_take_string(reader);
        lum_renaming renaming = { 0 };
        if (!former || !memccpy(renaming.former, former, '\0', sizeof renaming.former) ||
            !memccpy(renaming.current, current, '\0', sizeof renaming.current) ||
            LUM_ITEM_COUNT(&type->renamings, lum_renaming) == LUM_MAX_LEAVES)
            lum_reader_refuse(reader, "a type has impossible former names");
        else if (!lum_vector_append(&type->renamings, &renaming, sizeof renaming, what))
            lum_reader_abandon(reader);
    }
    const uint32_t count = lum_take_count(reader, sizeof(uint64_t));
    const char *hashes = lum_take(reader, count, sizeof(uint64_t));
    if (hashes && !lum_vector_append(&type->former_hashes, hashes, count * sizeof(uint64_t), what))
        lum_reader_abandon(reader);
}

static void take_details(lum_reader *reader, lum_type *type)
{
    type->version = lum_take_u32(reader);
    for (size_t i = 0; i < lum_type_leaf_count(type); i++)
        LUM_ITEMS(&type->leaves, lum_leaf)[i].extents = take_extents(reader, lum_type_leaf(type, i)->count);
    for (uint32_t left = lum_take_u32(reader); left && !reader->failed; left--) {
        const char *path = lum_take_string(reader);
        lum_substruct nested = { .version = lum_take_u32(reader) };
        nested.count = lum_take_u32(reader);
        nested.extents = take_extents(reader, nested.count);
        if (!reader->failed)
            check_added(reader, lum_type_add_substruct(type, path, nested));
    }
    take_renamings(reader, type);
}

/* Without details, the paths still tell how many elements an array of structs had, though not in what shape. */
static void infer_substructs(lum_reader *reader, lum_type *type, const char *path)
{
    char name[LUM_MAX_PATH_LENGTH + 1], *end;
    for (const char *bracket = path; !reader->failed && (bracket = strchr(bracket, '[')); bracket++) {
        const unsigned long index = strtoul(bracket + 1, &end, 10);
        if (strncmp(end, "].", 2) != 0 || index >= LUM_MAX_VALUE_SIZE)
            continue;
        snprintf(name, sizeof name, "%.*s", (int)(bracket - path), path);
        lum_substruct *known = lum_type_find_substruct(type, lum_hash_string(name));
        if (known)
            known->count = LUM_MAX(known->count, (uint32_t)index + 1);
        else
            check_added(reader, lum_type_add_substruct(type, name, (lum_substruct){ .count = (uint32_t)index + 1 }));
    }
}

static lum_type *begin_type(const char *name, lum_component_kind kind)
{
    lum_type *type = lum_allocate(1, sizeof *type, what);
    if (type) {
        memcpy(type->name, name, strlen(name));
        type->name_hash = lum_hash_string(name);
        type->kind = kind;
    }
    return type;
}

/* A value with no state still takes a byte, so that a list of them has a length. */
static lum_type *end_type(lum_type *type, bool is_sound)
{
    type->size = LUM_MAX(type->packed_size, 1);
    if (is_sound && (type->initial = lum_allocate(1, type->size, what)) && lum_layout_encode(type) == LUM_OK)
        return type;
    lum_type_destroy(type);
    return NULL;
}

lum_type *lum_take_layout(lum_reader *reader)
{
    const char *name = lum_take_string(reader);
    const uint32_t word = lum_take_u32(reader), kind = word & ~(uint32_t)HAS_DETAILS;
    if (reader->failed || kind > LUM_KIND_BUFFER || strlen(name) > LUM_MAX_NAME_LENGTH) {
        lum_reader_refuse(reader, "a type has an impossible name or kind");
        return NULL;
    }
    lum_type *type = begin_type(name, kind);
    if (type) {
        take_leaves(reader, type);
        if (word & HAS_DETAILS)
            take_details(reader, type);
        for (size_t i = 0; !(word & HAS_DETAILS) && i < lum_type_leaf_count(type); i++)
            infer_substructs(reader, type, lum_type_leaf(type, i)->path);
        type = end_type(type, !reader->failed);
    }
    reader->failed = !type;
    return type;
}

lum_type *lum_layout_select(const lum_type *saved, bool (*is_kept)(const void *data, size_t leaf), const void *data)
{
    lum_type *type = begin_type(saved->name, saved->kind);
    if (!type)
        return NULL;
    type->version = saved->version;
    bool is_sound =
        lum_vector_append(&type->renamings, saved->renamings.bytes, saved->renamings.length, what) &&
        lum_vector_append(&type->former_hashes, saved->former_hashes.bytes, saved->former_hashes.length, what);
    for (size_t i = 0; is_sound && i < lum_type_leaf_count(saved); i++) {
        lum_leaf leaf = *lum_type_leaf(saved, i);
        leaf.offset = type->packed_size;
        is_sound = (is_kept && !is_kept(data, i)) || lum_type_add_leaf(type, leaf.path, leaf) == LUM_OK;
    }
    for (size_t i = 0; is_sound && i < LUM_ITEM_COUNT(&saved->substructs, lum_substruct); i++) {
        const lum_substruct *nested = &LUM_ITEMS(&saved->substructs, lum_substruct)[i];
        is_sound = lum_type_add_substruct(type, nested->path, *nested) == LUM_OK;
    }
    return end_type(type, is_sound);
}
