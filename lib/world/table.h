/* A table holds the entities that have one set of components, with a contiguous column for each component.
 *
 * For change detection a column has a stamp for each chunk of rows: the store's clock when it was last written.
 * It also has a version for each; see versions.h. Filling a row counts as writing all its columns. */
#pragma once

#include "world/type_info.h"
#include "world/versions.h"

#include <stdatomic.h>

enum {
    LUM_MAX_TABLES = 16384,
    LUM_MAX_COLUMNS = 128, /* components of one entity */
    LUM_CHUNK_ROWS = 256,
};

typedef _Atomic uint64_t lum_stamp_cell;

typedef struct lum_column {
    lum_vector values;
    size_t size; /* of one value */
    const lum_type *type;
    lum_vector stamps; /* of lum_stamp_cell */
    lum_versions versions;
} lum_column;

typedef struct lum_table {
    uint32_t count, capacity; /* in rows */
    uint16_t index;           /* in the store */
    uint16_t column_count;
    bool is_pinned;                     /* it is not to be freed, even if it is empty */
    uint64_t signature;                 /* the sum of its components' name hashes */
    uint8_t column_of[LUM_MAX_TYPES];   /* 0 for a type that it lacks */
    uint16_t neighbours[LUM_MAX_TYPES]; /* the table that differs by that type alone, or 0 if not yet looked for */

    /* The first has no type: it holds the entities, and is stamped when a row is filled. The rest go by name. */
    lum_column columns[];
} lum_table;

/* `types` are in order of name. Returns NULL after lum_fail. */
lum_table *lum_table_create(const lum_type *const *types, size_t count);
void lum_table_destroy(lum_table *table);

bool lum_table_grow(lum_table *table, size_t more);

/* Gives the system back the pages of a large table that lie past its rows. Nothing moves, and the capacity stays. */
void lum_table_trim(lum_table *table);

/* Gives the chunks from `first` up to `end` a stamp and a version. */
void lum_column_set_chunks(lum_column *column, size_t first, size_t end, uint64_t stamp, uint64_t version);

/* The same for every column. */
void lum_table_set_chunks(lum_table *table, size_t first, size_t end, uint64_t stamp, uint64_t version);

/* Whether the column, or the set of entities, has changed in these rows since the clock read `since`. */
bool lum_table_changed(const lum_table *table, const lum_column *column, uint32_t first, uint32_t count,
                       uint64_t since);

/* Returns false after lum_fail. */
static inline bool lum_table_reserve(lum_table *table, size_t more)
{
    return LUM_LIKELY(more <= table->capacity - table->count) || lum_table_grow(table, more);
}

static inline lum_column *lum_table_column(lum_table *table, size_t type_id)
{
    return table->column_of[type_id] ? &table->columns[table->column_of[type_id]] : NULL;
}

/* NULL if the table lacks the component. */
static inline void *lum_table_values(lum_table *table, lum_component component)
{
    const lum_column *column = lum_table_column(table, component.id);
    return column ? column->values.bytes : NULL;
}

static inline lum_entity *lum_table_entities(const lum_table *table)
{
    return LUM_ITEMS(&table->columns[0].values, lum_entity);
}

static inline size_t lum_chunks_for(size_t rows)
{
    return (rows + LUM_CHUNK_ROWS - 1) / LUM_CHUNK_ROWS;
}

static inline char *lum_column_value(const lum_column *column, size_t row)
{
    return column->values.bytes + row * column->size;
}

/* Stamps are relaxed: batches that share a chunk store the same value, and a barrier comes before anyone reads it. */
static inline uint64_t lum_column_stamp_of(const lum_column *column, size_t chunk)
{
    return atomic_load_explicit(&LUM_ITEMS(&column->stamps, lum_stamp_cell)[chunk], memory_order_relaxed);
}
