/* Makes today's values from saved ones. A number converts to another type only where it stays the same. What does not
 * fit is left to the type's migration function, and is refused if that does not read it. */
#include "base/sized_struct.h"
#include "job/run_loop.h"
#include "world/defaults.h"
#include "world/former_names.h"
#include "world/migration.h"

#include <lumina/migration.h>

#include <float.h>
#include <stdio.h>

#define CURE "convert it in a migration function, as lum_saved_read(3) shows"

static bool is_number(lum_field_type scalar)
{
    return scalar <= LUM_TYPE_DOUBLE && scalar != LUM_TYPE_CHAR;
}

bool lum_scalars_convert(lum_field_type from, lum_field_type to)
{
    return from == to || (is_number(from) && is_number(to));
}

/* A long double holds every value of every one of these exactly. */
#define EACH_INTEGER(X)                     \
    X(BOOL, uint8_t, 0, 1)                  \
    X(INT8, int8_t, INT8_MIN, INT8_MAX)     \
    X(INT16, int16_t, INT16_MIN, INT16_MAX) \
    X(INT32, int32_t, INT32_MIN, INT32_MAX) \
    X(INT64, int64_t, INT64_MIN, INT64_MAX) \
    X(UINT8, uint8_t, 0, UINT8_MAX)         \
    X(UINT16, uint16_t, 0, UINT16_MAX)      \
    X(UINT32, uint32_t, 0, UINT32_MAX)      \
    X(UINT64, uint64_t, 0, UINT64_MAX)
#define EACH_REAL(X)                   \
    X(FLOAT, float, -FLT_MAX, FLT_MAX) \
    X(DOUBLE, double, -DBL_MAX, DBL_MAX)

static long double load_number(lum_field_type scalar, const char *bytes)
{
#define LOAD(name, c_type, low, high) \
    case LUM_TYPE_##name:             \
        return (long double)*(c_type *)memcpy(&(c_type){ 0 }, bytes, sizeof(c_type));
    if (scalar == LUM_TYPE_BOOL)
        return *bytes != 0;
    switch (scalar) {
        EACH_INTEGER(LOAD)
        EACH_REAL(LOAD)
    default:
        return 0;
    }
}

bool lum_scalar_store(lum_field_type scalar, char *bytes, long double number)
{
    const bool special = !isfinite(number) && scalar >= LUM_TYPE_FLOAT;
#define STORE(name, c_type, low, high)                                                               \
    case LUM_TYPE_##name:                                                                            \
        if (!special && !(number >= low && number <= high && (long double)(c_type)number == number)) \
            return false;                                                                            \
        memcpy(bytes, &(c_type){ (c_type)number }, sizeof(c_type));                                  \
        return true;
    switch (scalar) {
        EACH_INTEGER(STORE)
        EACH_REAL(STORE)
    default:
        return false;
    }
}

/* Returns false after lum_fail, whose message ends with `ending`. */
static bool convert_scalars(const lum_type *saved, const lum_leaf *leaf, const char *from, lum_field_type scalar,
                            char *to, size_t count, const char *ending)
{
    const size_t old_size = lum_scalar_size(leaf->scalar), size = lum_scalar_size(scalar);
    if (leaf->scalar == scalar && scalar != LUM_TYPE_BOOL) {
        memcpy(to, from, count * size);
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        const long double number = load_number(leaf->scalar, from + i * old_size);
        if (!lum_scalar_store(scalar, to + i * size, number)) {
            lum_fail(LUM_ERROR_INVALID, "a saved %s.%s is %.21Lg, which %s cannot hold%s", saved->name, leaf->path,
                     number, lum_scalar_name(scalar), ending);
            return false;
        }
    }
    return true;
}

/* A row is the innermost dimension, and in an array of char it is one text. */
static bool convert_rows(const lum_type *saved, const lum_leaf_match *match, const char *packed, char *value)
{
    const lum_leaf *from = match->from, *to = match->to;
    const uint32_t last = match->reshape.from.rank - 1, length = match->reshape.from.sizes[last];
    const uint32_t kept = LUM_MIN(length, match->reshape.to.sizes[last]);
    for (uint32_t first = 0, moved; first < from->count; first += length) {
        const char *row = packed + from->offset + first * lum_scalar_size(from->scalar);
        if (!lum_reshape_move(&match->reshape, first, &moved))
            continue;
        if (from->scalar == LUM_TYPE_CHAR && kept < length && !memchr(row, '\0', kept)) {
            lum_fail(LUM_ERROR_INVALID, "the text in a saved %s.%s does not fit %u bytes; " CURE, saved->name,
                     from->path, kept);
            return false;
        }
        if (!convert_scalars(saved, from, row, to->scalar, value + to->offset + moved * lum_scalar_size(to->scalar),
                             kept, "; " CURE))
            return false;
    }
    return true;
}

static bool convert_leaf(const lum_type *saved, const lum_leaf_match *match, const char *packed, char *value)
{
    switch (match->fate) {
    case LUM_LEAF_LOADED:
    case LUM_LEAF_TRUNCATED:
        return convert_rows(saved, match, packed, value);
    case LUM_LEAF_RETYPED:
        lum_fail(LUM_ERROR_INVALID, "%s.%s was saved as %s, which cannot become %s; " CURE, saved->name,
                 match->from->path, lum_scalar_name(match->from->scalar), lum_scalar_name(match->to->scalar));
        return false;
    case LUM_LEAF_RESHAPED:
        if (match->to && !match->to->extents.rank && match->from->extents.rank)
            lum_fail(LUM_ERROR_INVALID,
                     "%s.%s was saved in an array of another size, and the module does not tell where its elements "
                     "belong now; build it with today's headers",
                     saved->name, match->from->path);
        else
            lum_fail(
                LUM_ERROR_INVALID,
                "%s.%s was saved in an array of another size, and the save does not tell where its elements belong "
                "now; " CURE,
                saved->name, match->from->path);
        return false;
    default:
        return true;
    }
}

static void unpack(const lum_type *type, const char *packed, char *value)
{
    const lum_span *spans = LUM_ITEMS(&type->spans, lum_span);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&type->spans, lum_span); packed += spans[i++].size)
        lum_copy_value(value + spans[i].offset, packed, spans[i].size);
}

/* The first time, a leaf that a migration function may yet read is only marked. The second is for those that none has.
 */
static bool convert_leaves(const lum_packed_value *part, char *value, bool is_second_time)
{
    for (size_t i = 0; i < lum_migration_match_count(part->migration); i++) {
        lum_leaf_match *match = lum_migration_match(part->migration, i);
        if (is_second_time && !match->is_pending)
            continue;
        match->is_pending = !convert_leaf(part->migration->saved, match, part->bytes, value);
        if (match->is_pending && (is_second_time || !match->is_migrated))
            return false;
    }
    return true;
}

/* One call of a migration function. */
typedef struct invocation {
    lum_saved_value saved;
    const lum_migration_call *call;
    const lum_packed_value *parts;
    size_t part_count;
    char *value;
    lum_status status;
} invocation;

static lum_status invoke(void *data)
{
    invocation *work = data;
    const uint32_t serial = lum_error_serial();
    const lum_status status = work->call->migrate(work->value + work->call->offset, &work->saved);
    if (status != LUM_OK)
        work->status =
            lum_fail(status, "the migration of %s%s%.*s from version %u failed: %s", work->parts->migration->type->name,
                     *work->call->prefix ? "." : "", (int)LUM_MAX(strlen(work->call->prefix), 1) - 1,
                     work->call->prefix, work->call->version, lum_error_since(serial, status));
    return LUM_OK;
}

static bool has_call(const lum_packed_value *parts, const lum_packed_value *end, const char *prefix)
{
    for (; parts < end; parts++)
        for (size_t i = 0; i < LUM_ITEM_COUNT(&parts->migration->calls, lum_migration_call); i++)
            if (strcmp(LUM_ITEMS(&parts->migration->calls, lum_migration_call)[i].prefix, prefix) == 0)
                return true;
    return false;
}

/* Each runs as a job of its own, which the world refuses: what it would reach there is the state before the load. */
static bool call_functions(const lum_packed_value *parts, size_t part_count, char *value, lum_entity entity)
{
    for (const lum_packed_value *part = parts; part < parts + part_count; part++) {
        for (size_t i = 0; i < LUM_ITEM_COUNT(&part->migration->calls, lum_migration_call); i++) {
            const lum_migration_call *call = &LUM_ITEMS(&part->migration->calls, lum_migration_call)[i];
            if (has_call(part + 1, parts + part_count, call->prefix))
                continue;
            invocation work = { { sizeof work.saved, entity, call->version }, call, parts, part_count, value, LUM_OK };
            lum_job_stack *job_stack = lum_thread_state_current()->job_stack;
            lum_loop_run_apart(job_stack,
                               &(lum_job){ .run = invoke, .data = &work, .level = job_stack->top->job->level }, NULL);
            if (work.status != LUM_OK)
                return false;
        }
    }
    return true;
}

static void finish_values(const lum_type *type, void *values, size_t count)
{
    lum_type_normalize_bools(type, values, count);
    lum_defaults_resolve(type, values, count);
}

bool lum_convert_parts(const lum_packed_value *parts, size_t part_count, void *value, lum_entity entity)
{
    const lum_type *type = parts->migration->type;
    lum_type_fill(type, value, 1);
    for (const lum_packed_value *part = parts; part < parts + part_count; part++) {
        if (part->migration->saved == type)
            unpack(type, part->bytes, value);
        else if (!convert_leaves(part, value, false))
            return false;
    }
    if (!call_functions(parts, part_count, value, entity))
        return false;
    for (const lum_packed_value *part = parts; part < parts + part_count; part++)
        if (!convert_leaves(part, value, true))
            return false;
    finish_values(type, value, 1);
    return true;
}

bool lum_convert_values(const lum_migration *migration, const char *packed, void *values, const lum_entity *entities,
                        size_t count)
{
    const lum_type *type = migration->type;
    const size_t size = migration->saved->packed_size;
    if (migration->saved != type) {
        for (size_t i = 0; i < count; i++)
            if (!lum_convert_parts(&(lum_packed_value){ migration, packed + i * size }, 1,
                                   (char *)values + i * type->size, entities ? entities[i] : (lum_entity){ 0 }))
                return false;
        return true;
    }
    if (size == type->size) {
        memcpy(values, packed, count * size);
    } else {
        lum_type_fill(type, values, count);
        for (size_t i = 0; i < count; i++)
            unpack(type, packed + i * size, (char *)values + i * type->size);
    }
    finish_values(type, values, count);
    return true;
}

/* The type's own function goes by the saved paths. One of a nested struct knows only its own part of a path. */
static lum_leaf_match *find_match(const lum_migration *migration, const char *prefix, const char *name)
{
    const lum_leaf *leaf = !*prefix && migration->parsed ? lum_type_find_leaf(migration->saved, name, 0) : NULL;
    if (leaf)
        return lum_migration_match(migration, (size_t)(leaf - lum_type_leaf(migration->saved, 0)));
    char path[LUM_MAX_PATH_LENGTH + 1];
    snprintf(path, sizeof path, "%s%s", prefix, name);
    lum_former_translate(&migration->type->renamings, path);
    return lum_id_map_find(&migration->by_path, lum_hash_string(path));
}

/* Finds a field in the last part that has it. NULL if none does. */
static const lum_leaf *find_saved(const invocation *work, const char *name, bool is_read,
                                  const lum_packed_value **holder)
{
    const lum_leaf *leaf = NULL;
    for (const lum_packed_value *part = work->parts; part < work->parts + work->part_count; part++) {
        lum_leaf_match *match = find_match(part->migration, work->call->prefix, name);
        if (!match)
            continue;
        match->is_pending &= !is_read;
        leaf = match->from;
        *holder = part;
    }
    return leaf;
}

size_t lum_saved_count(const lum_saved_value *saved, const char *path)
{
    LUM_REQUIRE_ARGUMENT(saved && path, 0);
    const lum_packed_value *holder;
    const lum_leaf *leaf = find_saved((const invocation *)saved, path, false, &holder);
    return leaf ? leaf->count : 0;
}

static lum_status read_saved(const invocation *work, const char *path, lum_field_type scalar, void *values, size_t size)
{
    const lum_packed_value *holder = work->parts;
    const lum_leaf *leaf = find_saved(work, path, false, &holder);
    const lum_type *type = holder->migration->saved;
    if (!leaf)
        return lum_fail(LUM_ERROR_NOT_FOUND, "the saved %s has no field %s%s", type->name, work->call->prefix, path);
    if (!lum_scalars_convert(leaf->scalar, scalar))
        return lum_fail(LUM_ERROR_INVALID, "%s.%s was saved as %s, which cannot be read as %s", type->name, leaf->path,
                        lum_scalar_name(leaf->scalar), lum_scalar_name(scalar));
    if (size != (size_t)leaf->count * lum_scalar_size(scalar))
        return lum_fail(LUM_ERROR_INVALID, "the saved %s.%s has %u scalars, and is read into room for %zu", type->name,
                        leaf->path, leaf->count, size / lum_scalar_size(scalar));
    if (!convert_scalars(type, leaf, holder->bytes + leaf->offset, scalar, values, leaf->count, ""))
        return LUM_ERROR_INVALID;
    find_saved(work, path, true, &holder);
    return LUM_OK;
}

lum_status lum_saved_read(const lum_saved_value *saved, const char *path, lum_field_type type, void *values,
                          size_t size)
{
    LUM_REQUIRE_ARGUMENT(saved && path && values, LUM_ERROR_INVALID);
    const lum_field_type scalar = type >= LUM_TYPE_VEC2 && type <= LUM_TYPE_QUAT ? LUM_TYPE_FLOAT : type;
    if (!lum_scalar_size(scalar))
        return lum_fail(LUM_ERROR_INVALID, "%s reads numbers, vectors and handles; read the fields of %s one by one",
                        __func__, path);
    return read_saved((const invocation *)saved, path, scalar, values, size);
}
