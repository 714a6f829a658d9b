/* Reading values that were written under one description of a type into today's. migration.c matches the two by name,
 * once; convert.c then makes each value, and calls the game's migration functions. */
#pragma once

#include "base/id_map.h"
#include "world/stream.h"

typedef enum lum_leaf_fate {
    LUM_LEAF_LOADED,
    LUM_LEAF_TRUNCATED, /* its array has shrunk */
    LUM_LEAF_UNKNOWN,
    LUM_LEAF_REMOVED,

    /* These refuse a value, unless a migration function reads them. */
    LUM_LEAF_RETYPED,
    LUM_LEAF_RESHAPED,
} lum_leaf_fate;

typedef struct lum_leaf_match {
    const lum_leaf *from, *to; /* the second may be NULL */
    lum_leaf_fate fate;
    lum_reshape reshape;
    bool is_migrated; /* it is in a struct whose version has risen */
    bool is_pending;  /* of the value under way: it has not loaded, and no function has read it yet */
} lum_leaf_match;

/* The migration function of the type itself, or of a struct within it. */
typedef struct lum_migration_call {
    lum_migrate_function *migrate;
    uint32_t offset;
    uint32_t version;                     /* the saved one */
    char prefix[LUM_MAX_PATH_LENGTH + 1]; /* such as "slots[2]." */
} lum_migration_call;

/* All zeroes is empty. */
typedef struct lum_migration {
    const lum_type *saved; /* `type` itself if nothing has changed, and then the rest is empty */
    const lum_type *type;  /* NULL if the world has none for it */
    bool is_removed;       /* the game has said so, of a type that the world has none for */
    lum_type *parsed;      /* `saved`, where that is the migration's own */
    lum_vector matches;    /* of lum_leaf_match, for each saved leaf */
    lum_vector calls;      /* of lum_migration_call, the innermost first */
    lum_id_map by_path;    /* the matches, by the hash of the path that each would have today */
} lum_migration;

/* Reads what lum_put_layout wrote, in the place of what the migration had. With `is_lenient`, a type or a field that
 * cannot become its namesake counts as unknown. */
bool lum_migration_take(lum_migration *migration, lum_reader *reader, const lum_world *world, bool is_lenient);

void lum_migration_free(lum_migration *migration);

/* Reads what lum_put_value_count wrote. */
uint32_t lum_take_value_count(lum_reader *reader, const lum_migration *migration);

static inline lum_leaf_match *lum_migration_match(const lum_migration *migration, size_t index)
{
    return &LUM_ITEMS(&migration->matches, lum_leaf_match)[index];
}

static inline size_t lum_migration_match_count(const lum_migration *migration)
{
    return LUM_ITEM_COUNT(&migration->matches, lum_leaf_match);
}

/* A value, or some of its fields, as a file has them. */
typedef struct lum_packed_value {
    const lum_migration *migration;
    const char *bytes;
} lum_packed_value;

/* Makes one value of today's type from its parts, of which a later one overrules an earlier. One that does not fit its
 * field is refused. They return false after lum_fail. `entities` may be NULL. */
bool lum_convert_parts(const lum_packed_value *parts, size_t part_count, void *value, lum_entity entity);
bool lum_convert_values(const lum_migration *migration, const char *packed, void *values, const lum_entity *entities,
                        size_t count);

/* Whether scalars of one type can become the other's. */
bool lum_scalars_convert(lum_field_type from, lum_field_type to);
