/* Matches written fields with declared ones, and converts numbers between types where no value changes. */
#include "world/migration.h"

#include "world/former.h"
#include "world/world.h"

#include <lumina/log.h>

#include <float.h>

/* One written leaf that has a namesake. */
typedef struct step {
    const lum_leaf *to;
    lum_field_type scalar;
    uint32_t offset, count;
} step;

static bool is_number(lum_field_type scalar)
{
    return scalar <= LUM_TYPE_DOUBLE && scalar != LUM_TYPE_CHAR;
}

/* `guess` is where it is if nothing has changed. */
static const lum_leaf *leaf_named(const lum_type *type, const char *path, size_t guess)
{
    const size_t count = LUM_ITEM_COUNT(&type->leaves, lum_leaf);
    const uint64_t path_hash = lum_hash_string(path);
    for (size_t i = 0; i < count; i++) {
        const lum_leaf *leaf = &LUM_ITEMS(&type->leaves, lum_leaf)[(guess + i) % count];
        if (leaf->path_hash == path_hash)
            return leaf;
    }
    return NULL;
}

static bool match_leaf(lum_migration *migration, const char *path, step next, size_t index, bool warn)
{
    char renamed[LUM_MAX_PATH_LENGTH + 1];
    if (!(next.to = leaf_named(migration->type, path, index))) {
        lum_former_translate(migration->type, path, renamed);
        next.to = leaf_named(migration->type, renamed, index);
    }
    if (warn && !next.to)
        LUM_LOG_WARNING("world", "the saved %s.%s is no longer declared, and is dropped", migration->name, path);
    else if (warn && next.to->count < next.count && next.scalar != LUM_TYPE_CHAR)
        LUM_LOG_WARNING("world", "the saved %s.%s has %u elements, and only %u are kept", migration->name, path,
                        next.count, next.to->count);
    if (!next.to || next.to->offset != next.offset || next.to->scalar != next.scalar || next.to->count != next.count ||
        next.scalar == LUM_TYPE_BOOL)
        migration->verbatim = false;
    if (!next.to)
        return true;
    if (next.scalar != next.to->scalar && !(is_number(next.scalar) && is_number(next.to->scalar))) {
        lum_fail(LUM_ERROR_INVALID, "%s.%s was saved as %s, which cannot become %s; rename the field to drop it",
                 migration->name, path, lum_scalar_name(next.scalar), lum_scalar_name(next.to->scalar));
        return false;
    }
    step *place = LUM_PUSH(&migration->steps, step, "saved state");
    if (place)
        *place = next;
    return place != NULL;
}

static bool take_leaves(lum_reader *reader, lum_migration *migration, bool warn)
{
    const uint32_t count = lum_take_u32(reader);
    if (count > LUM_MAX_LEAVES)
        return lum_reader_refuse(reader, "a type has too many fields");
    for (uint32_t i = 0; i < count; i++) {
        const char *path = lum_take_string(reader);
        step next = { .scalar = lum_take_u32(reader), .offset = migration->packed_size };
        next.count = lum_take_u32(reader);
        const uint64_t size = (uint64_t)next.count * lum_scalar_size(next.scalar);
        if (reader->failed || !size || size > LUM_MAX_VALUE_SIZE - migration->packed_size)
            return lum_reader_refuse(reader, "a field has an impossible type or size");
        migration->packed_size += (uint32_t)size;
        if (migration->type && !match_leaf(migration, path, next, i, warn))
            return lum_reader_abandon(reader);
    }
    return !reader->failed;
}

static const lum_type *type_once_named(const lum_world *world, const char *name)
{
    const lum_type *namesake = lum_world_type_named(world, name);
    const uint64_t hash = lum_hash_string(name);
    for (size_t id = LUM_FIRST_USER_TYPE; !namesake && id < world->type_end; id++) {
        const lum_type *type = lum_world_type_at(world, id);
        namesake = type && lum_former_is_name(type, hash, UINT64_MAX) ? type : NULL;
    }
    return namesake;
}

bool lum_take_layout(lum_reader *reader, const lum_world *world, lum_migration *migration, bool warn)
{
    *migration = (lum_migration){ .name = lum_take_string(reader), .verbatim = true, .steps = migration->steps };
    migration->steps.length = 0;
    const uint32_t kind = lum_take_u32(reader);
    if (reader->failed || kind > LUM_KIND_BUFFER)
        return lum_reader_refuse(reader, "a type is of no known kind");
    migration->kind = kind;

    const lum_type *type = migration->type = type_once_named(world, migration->name);
    if (!type && warn)
        LUM_LOG_WARNING("world", "the saved %s is no longer declared, and is dropped", migration->name);
    if (type && type->kind != migration->kind) {
        lum_fail(LUM_ERROR_INVALID, "%s was saved as %s, and is now %s; rename it to drop it", type->name,
                 lum_kind_name(migration->kind), lum_kind_name(type->kind));
        return lum_reader_abandon(reader);
    }
    if (!take_leaves(reader, migration, warn))
        return false;
    migration->verbatim &= type && migration->packed_size == type->size;
    return true;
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
    switch (scalar) {
        EACH_INTEGER(LOAD)
        EACH_REAL(LOAD)
    default:
        return 0;
    }
}

/* Returns false if the number would change. */
static bool store_number(lum_field_type scalar, char *bytes, long double number)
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

static bool take_step(const lum_migration *migration, const step *next, const char *packed, char *value)
{
    const lum_leaf *to = next->to;
    const size_t count = LUM_MIN(next->count, to->count);
    const size_t old_size = lum_scalar_size(next->scalar), size = lum_scalar_size(to->scalar);
    packed += next->offset;
    value += to->offset;
    if (next->scalar == LUM_TYPE_CHAR && count < next->count && !memchr(packed, '\0', count)) {
        lum_fail(LUM_ERROR_INVALID, "the text in a saved %s.%s does not fit %u bytes", migration->name, to->path,
                 to->count);
        return false;
    }
    if (next->scalar == to->scalar && to->scalar != LUM_TYPE_BOOL) {
        memcpy(value, packed, count * size);
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        const long double number = load_number(next->scalar, packed + i * old_size);
        if (!store_number(to->scalar, value + i * size, number)) {
            lum_fail(LUM_ERROR_INVALID, "a saved %s.%s is %.21Lg, which %s cannot hold", migration->name, to->path,
                     number, lum_scalar_name(to->scalar));
            return false;
        }
    }
    return true;
}

uint32_t lum_take_value_count(lum_reader *reader, const lum_migration *migration)
{
    const uint32_t count = lum_take_count(reader, LUM_MAX(migration->packed_size, 1));
    lum_take(reader, migration->packed_size ? 0 : count, 1);
    return count;
}

static bool take_values(lum_reader *reader, const lum_migration *migration, void *values, size_t count)
{
    const char *packed = lum_take(reader, count, migration->packed_size);
    if (!packed || !values)
        return !reader->failed;
    const lum_type *type = migration->type;
    if (migration->verbatim) {
        memcpy(values, packed, count * type->size);
        return true;
    }
    lum_type_fill(type, values, count);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < LUM_ITEM_COUNT(&migration->steps, step); j++)
            if (!take_step(migration, &LUM_ITEMS(&migration->steps, step)[j], packed + i * migration->packed_size,
                           (char *)values + i * type->size))
                return lum_reader_abandon(reader);
    return true;
}

bool lum_take_values(lum_reader *reader, const lum_migration *migration, void *values, size_t count)
{
    const bool is_taken = take_values(reader, migration, values, count);
    if (is_taken && values && migration->type->resolve_defaults)
        migration->type->resolve_defaults(values, count);
    return is_taken;
}

void lum_migration_free(lum_migration *migration)
{
    lum_vector_free(&migration->steps);
}
