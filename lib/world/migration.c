/* Matches a saved type with a declared one, and each saved field with its place there.
 *
 * A path first gets today's names: back from those of a later build, and forward from former ones. Then each index in
 * it, which counts an array of structs in the order of memory, is moved to where that element lies today. */
#include "world/migration.h"

#include "base/memory.h"
#include "world/former_names.h"
#include "world/saved_schema.h"
#include "world/world.h"

#include <stdio.h>
#include <stdlib.h>

static const char what[] = "saved state";

typedef struct matcher {
    lum_migration *migration;
    lum_vector reversals;  /* of lum_renaming */
    lum_id_map substructs; /* the saved ones, by the hash of their paths in today's names */
    lum_id_map called;     /* the hashes of the calls' prefixes */
} matcher;

static bool rename_path(const matcher *work, const char *saved, char path[LUM_MAX_PATH_LENGTH + 1])
{
    snprintf(path, LUM_MAX_PATH_LENGTH + 1, "%s", saved);
    lum_former_translate(&work->reversals, path);
    return lum_former_translate(&work->migration->type->renamings, path);
}

static bool index_once(lum_id_map *index, uint64_t hash, void *value)
{
    return lum_id_map_find(index, hash) || lum_id_map_add(index, hash, value, what);
}

static bool index_substructs(matcher *work)
{
    const lum_vector *saved = &work->migration->saved->substructs;
    char path[LUM_MAX_PATH_LENGTH + 1];
    for (size_t i = 0; i < LUM_ITEM_COUNT(saved, lum_substruct); i++) {
        lum_substruct *nested = &LUM_ITEMS(saved, lum_substruct)[i];
        if (rename_path(work, nested->path, path) && !index_once(&work->substructs, lum_hash_string(path), nested))
            return false;
    }
    return true;
}

/* `prefix` is the path of a nested struct with its dot, or is empty. */
static bool match_versions(matcher *work, lum_leaf_match *match, const char *prefix, uint32_t saved_version,
                           const lum_substruct *today)
{
    if (saved_version > today->version) {
        lum_fail(LUM_ERROR_INVALID, "%s%s%.*s was saved at version %u, and this build has only version %u",
                 work->migration->type->name, *prefix ? "." : "", (int)LUM_MAX(strlen(prefix), 1) - 1, prefix,
                 saved_version, today->version);
        return false;
    }
    match->is_migrated |= saved_version < today->version;
    const uint64_t hash = lum_hash_string(prefix);
    if (saved_version == today->version || !today->migrate || lum_id_map_find(&work->called, hash))
        return true;
    lum_migration_call call = { today->migrate, today->offset, saved_version, "" };
    snprintf(call.prefix, sizeof call.prefix, "%s", prefix);
    return lum_id_map_add(&work->called, hash, work, what) &&
           lum_vector_append(&work->migration->calls, &call, sizeof call, what);
}

static void add_index(lum_text *path, uint32_t index)
{
    lum_text_add_string(path, "[");
    lum_text_add_unsigned(path, index, 0);
    lum_text_add_string(path, "]");
}

/* Appends to `moved` today's form of one struct of a path, such as "cells[5].", which lies from `begin` to `dot`. */
static bool move_struct(matcher *work, lum_leaf_match *match, const char *path, const char *begin, const char *dot,
                        lum_text *moved)
{
    static const lum_substruct single = { .count = 1 };
    const char *bracket = begin + strcspn(begin, "[.");
    lum_text_add(moved, begin, (size_t)(bracket - begin));
    const lum_substruct *from = lum_id_map_find(&work->substructs, lum_hash_bytes(path, (size_t)(bracket - path))),
                        *to =
                            lum_type_find_substruct(work->migration->type, lum_hash_bytes(moved->bytes, moved->length));
    uint32_t index = *bracket == '[' ? (uint32_t)strtoul(bracket + 1, NULL, 10) : 0;
    lum_reshape reshape;
    if (!from || !to)
        lum_text_add(moved, bracket, (size_t)(dot - bracket));
    else if (!lum_reshape_init(&reshape, &from->extents, from->count, &to->extents, to->count))
        match->fate = LUM_LEAF_RESHAPED;
    else if (!lum_reshape_move(&reshape, index, &index))
        match->fate = LUM_LEAF_UNKNOWN;
    else if (index)
        add_index(moved, index);
    if (!to && from && from->version && !lum_type_has_field(work->migration->type, lum_text_string(moved)))
        match->fate = LUM_LEAF_UNKNOWN;
    lum_text_add_string(moved, ".");

    lum_substruct element = to ? *to : single;
    if (match->fate != LUM_LEAF_LOADED || index >= element.count)
        return true;
    element.offset += index * element.stride;
    return match_versions(work, match, lum_text_string(moved), from ? from->version : 0, &element);
}

static lum_leaf_fate compare_leaves(lum_leaf_match *match)
{
    const lum_leaf *from = match->from, *to = match->to;
    if (!to)
        return LUM_LEAF_UNKNOWN;
    if (!lum_scalars_convert(from->scalar, to->scalar))
        return LUM_LEAF_RETYPED;
    if (!lum_reshape_init(&match->reshape, &from->extents, from->count, &to->extents, to->count))
        return LUM_LEAF_RESHAPED;
    return lum_reshape_keeps_all(&match->reshape) ? LUM_LEAF_LOADED : LUM_LEAF_TRUNCATED;
}

static bool match_leaf(matcher *work, lum_leaf_match *match, size_t guess)
{
    lum_migration *migration = work->migration;
    char path[LUM_MAX_PATH_LENGTH + 1], buffer[LUM_MAX_PATH_LENGTH + 1];
    lum_text moved = LUM_TEXT_IN(buffer);
    const bool is_removed = !rename_path(work, match->from->path, path);
    const char *begin = path;
    for (const char *dot; match->fate == LUM_LEAF_LOADED && (dot = strchr(begin, '.')); begin = dot + 1)
        if (!move_struct(work, match, path, begin, dot, &moved))
            return false;
    if (match->fate != LUM_LEAF_LOADED) {
        match->fate = is_removed ? LUM_LEAF_REMOVED : match->fate;
        return true;
    }
    /* An element that has moved may only now be one for which the type has former names. */
    lum_text_add_string(&moved, begin);
    lum_text_string(&moved);
    if (!lum_former_translate(&migration->type->renamings, buffer) || is_removed) {
        match->fate = LUM_LEAF_REMOVED;
    } else {
        match->to = lum_type_find_leaf(migration->type, buffer, guess);
        match->fate = compare_leaves(match);
    }
    return index_once(&migration->by_path, lum_hash_string(buffer), match);
}

static int innermost_first(const void *a, const void *b)
{
    const lum_migration_call *first = a, *second = b;
    const int order = (int)strlen(second->prefix) - (int)strlen(first->prefix);
    return order ? order : strcmp(first->prefix, second->prefix);
}

static bool match_leaves(matcher *work, bool is_lenient)
{
    lum_migration *migration = work->migration;
    const lum_type *saved = migration->saved, *type = migration->type;
    lum_leaf_match whole = { 0 };
    if (lum_former_reverse(saved, type, &work->reversals) != LUM_OK || !index_substructs(work) ||
        !match_versions(work, &whole, "", saved->version,
                        &(lum_substruct){ .version = type->version, .migrate = type->migrate }))
        return false;
    for (size_t i = 0; i < lum_type_leaf_count(saved); i++) {
        lum_leaf_match *match = lum_migration_match(migration, i);
        *match = (lum_leaf_match){ .from = lum_type_leaf(saved, i), .is_migrated = whole.is_migrated };
        if (!match_leaf(work, match, i))
            return false;
        if (is_lenient && match->fate >= LUM_LEAF_RETYPED && !match->is_migrated)
            match->fate = LUM_LEAF_UNKNOWN;
    }
    if (migration->calls.length)
        qsort(migration->calls.bytes, LUM_ITEM_COUNT(&migration->calls, lum_migration_call), sizeof(lum_migration_call),
              innermost_first);
    return true;
}

static bool plan(lum_migration *migration, bool is_lenient)
{
    const size_t count = lum_type_leaf_count(migration->saved);
    if (count && !lum_vector_push(&migration->matches, count * sizeof(lum_leaf_match), what))
        return false;
    matcher work = { .migration = migration };
    const bool is_matched = match_leaves(&work, is_lenient);
    lum_vector_free(&work.reversals);
    lum_id_map_free(&work.substructs, NULL);
    lum_id_map_free(&work.called, NULL);
    return is_matched;
}

/* The game may have renamed the type since the save, or may be a build from before it did. */
static const lum_type *find_renamed(const lum_world *world, const lum_type *saved)
{
    for (size_t id = LUM_FIRST_USER_TYPE; id < world->type_end; id++) {
        const lum_type *type = lum_world_type_at(world, id);
        if (type && (lum_former_is_name(type, saved->name_hash, UINT64_MAX) ||
                     (!type->is_removed && lum_former_is_name(saved, type->name_hash, UINT64_MAX))))
            return type;
    }
    return NULL;
}

static bool is_next(const lum_reader *reader, const lum_vector *bytes)
{
    return reader->left >= bytes->length && memcmp(reader->next, bytes->bytes, bytes->length) == 0;
}

bool lum_migration_take(lum_migration *migration, lum_reader *reader, const lum_world *world, bool is_lenient)
{
    lum_migration_free(migration);
    const char *name = lum_take_string(&(lum_reader){ reader->next, reader->left, reader->failed });
    const lum_type *type = name ? lum_world_type_named(world, name) : NULL;
    if (type && !type->is_removed && is_next(reader, &type->layout)) {
        migration->saved = migration->type = type;
        return lum_take(reader, type->layout.length, 1);
    }
    const lum_type *saved = migration->saved = migration->parsed = lum_take_layout(reader);
    if (!saved)
        return false;
    type = type ? type : find_renamed(world, saved);
    migration->is_removed = type && type->is_removed;
    if (!type || type->is_removed || (is_lenient && type->kind != saved->kind))
        return true;
    if (type->kind != saved->kind) {
        lum_fail(LUM_ERROR_INVALID, "%s was saved as %s, and is now %s; give it another name", type->name,
                 lum_kind_name(saved->kind), lum_kind_name(type->kind));
        return lum_reader_abandon(reader);
    }
    migration->type = type;
    return plan(migration, is_lenient) || lum_reader_abandon(reader);
}

uint32_t lum_take_value_count(lum_reader *reader, const lum_migration *migration)
{
    const uint32_t size = migration->saved->packed_size, count = lum_take_count(reader, LUM_MAX(size, 1));
    lum_take(reader, size ? 0 : count, 1);
    return count;
}

void lum_migration_free(lum_migration *migration)
{
    lum_type_destroy(migration->parsed);
    lum_vector_free(&migration->matches);
    lum_vector_free(&migration->calls);
    lum_id_map_free(&migration->by_path, NULL);
    *migration = (lum_migration){ 0 };
}
