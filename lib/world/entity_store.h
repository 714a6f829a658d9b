/* All of a world's state, apart from the code that acts on it. Restoring a snapshot builds a new one.
 *
 * Tables are visited in order of their signatures, never of their creation. So the order of iteration depends only on
 * what exists now: a snapshot need not remember empty tables, and the making of a table may free the empty ones. */
#pragma once

#include "world/handle_table.h"
#include "world/table.h"

enum {
    LUM_MAX_BUFFER_SIZE = 1 << 30, /* also of one type's undelivered events */
    LUM_CHUNK_BYTES = 4096,        /* roughly, of a buffer */
};

/* A cache; see buffer_hash.h. All zeroes is empty. */
typedef struct lum_chunk_hashes {
    lum_vector chunks; /* of uint64_t */
    size_t buffer_length;
    uint64_t sum;
    uint64_t settled;       /* the hash of a chunk holds if its version is no later than this; or 0 */
    uint64_t version, tick; /* the world's, at the last hash */
} lum_chunk_hashes;

typedef struct lum_buffer_body {
    lum_vector values; /* its length is that of the elements */
    lum_entity owner;
    uint64_t stamp, serial;
    lum_versions versions; /* in chunks of lum_chunk_length_of elements */
    lum_chunk_hashes hashes;
} lum_buffer_body;

/* What the world holds of a type that is not a component. */
typedef struct lum_storage {
    lum_vector values;     /* the singleton, or the undelivered events */
    lum_vector stamps;     /* of uint64_t: when each event was emitted */
    lum_slots slots;       /* of buffers */
    lum_vector bodies;     /* of lum_buffer_body, by slot */
    lum_versions versions; /* of a singleton; or of buffers, with a chunk for each slot */
} lum_storage;

typedef struct lum_game_time {
    double tick_rate;
    double time;
    double time_scale;
    bool level_ends; /* with this tick */
    uint64_t next_level;
} lum_game_time;

typedef struct lum_store {
    lum_slots entities;
    lum_vector tables;   /* of pointers, by index; NULL at 0 and where one has been freed; 1 has no components */
    lum_vector order;    /* of pointers, by signature */
    size_t first_vacant; /* no lower index is free */
    size_t reclaim_at;   /* the number of tables at which the empty ones are freed */
    uint64_t tables_made;
    uint64_t clock; /* advances after each group of systems */
    bool deaths;    /* an entity has died since buffers were last checked for owners */
    lum_game_time game_time;
    lum_vector names; /* see entity_names.c */
    size_t names_used;
    lum_storage *storages; /* by type */
    size_t storage_end;    /* those from here on have never been used, and their pages are left untouched */

    /* For checkpoints and caches, and never rewound. */
    uint64_t version_offset;                 /* see lum_store_version */
    lum_versions slot_versions;              /* of the entities' slots and serials, as they are taken and released */
    const struct lum_world_checkpoint *base; /* what the store equalled at `base_version`, or NULL */
    uint64_t base_version;

    /* A handle is given out once between two rewinds or loads, so counting those is enough for a serial. */
    uint64_t serial;       /* of what is created now */
    uint64_t first_serial; /* of an entity that has 0 or nothing in `serials` */
    lum_vector serials;    /* of uint64_t, by slot */

    /* What goes from save to save, and is not state. */
    lum_vector unknown; /* of pointers; see unknown_fields.h */
    lum_vector preview; /* the bytes of a title and a picture, or none */
    bool is_migrated;   /* no later save has all that an earlier one had, or can be read by all that could read that */
} lum_store;

lum_status lum_store_init(lum_store *store, double tick_rate);

/* Accepts what a failed lum_store_init leaves. */
void lum_store_free(lum_store *store);

/* These give a singleton its initial value. */
lum_status lum_storage_init(lum_storage *storage, const lum_type *type);
lum_status lum_store_storage(lum_store *store, const lum_type *type);

void lum_storage_free(lum_storage *storage);

/* Leaves it all zeroes. */
void lum_buffer_body_free(lum_buffer_body *body);

/* Notes that the store equals a checkpoint, and keeps a reference to that. */
void lum_store_set_base(lum_store *store, const struct lum_world_checkpoint *checkpoint);

/* Extends `serials` with zeroes, for `count` more entities. Returns false after lum_fail. */
bool lum_store_reserve_serials(lum_store *store, size_t count);

/* For a store that has been loaded with the entities of `from`, which loses its serials. */
void lum_store_take_serials(lum_store *store, lum_store *from);

/* 0 if the entity is dead. */
uint64_t lum_store_serial_of(const lum_store *store, lum_entity entity);

/* What a change gets now. It moves with the clock, so a chunk that has this version also has the clock's stamp. */
static inline uint64_t lum_store_version(const lum_store *store)
{
    return store->clock + store->version_offset;
}

static inline void lum_store_set_version(lum_store *store, uint64_t version)
{
    store->version_offset = version - store->clock;
}

/* Returns the version that it leaves. */
static inline uint64_t lum_store_advance_version(lum_store *store)
{
    return store->clock + store->version_offset++;
}

/* Call as values are written in place. */
static inline void lum_store_stamp_row(const lum_store *store, lum_column *column, size_t row)
{
    const size_t chunk = row / LUM_CHUNK_ROWS;
    if (LUM_UNLIKELY(lum_versions_at(&column->versions, chunk) != lum_store_version(store)))
        lum_column_set_chunks(column, chunk, chunk + 1, store->clock, lum_store_version(store));
}

static inline void lum_store_stamp_rows(const lum_store *store, lum_column *column, size_t first, size_t count)
{
    lum_column_set_chunks(column, first / LUM_CHUNK_ROWS, lum_chunks_for(first + count), store->clock,
                          lum_store_version(store));
}

/* Call as a row gets another entity. */
static inline void lum_store_stamp_filled(const lum_store *store, lum_table *table, size_t row)
{
    const size_t chunk = row / LUM_CHUNK_ROWS;
    if (LUM_UNLIKELY(lum_versions_at(&table->columns[0].versions, chunk) != lum_store_version(store)))
        lum_table_set_chunks(table, chunk, chunk + 1, store->clock, lum_store_version(store));
}

/* Call as an entity's slot is released or taken again, or gets a serial. */
static inline void lum_store_note_slot(lum_store *store, lum_entity entity)
{
    lum_versions_raise_one(&store->slot_versions, (uint32_t)entity.id / LUM_CHUNK_ROWS, lum_store_version(store));
}

/* A singleton, for writing. */
static inline void *lum_store_edit_singleton(const lum_store *store, size_t type_id)
{
    lum_versions_raise_all(&store->storages[type_id].versions, lum_store_version(store));
    return store->storages[type_id].values.bytes;
}

/* How many elements of a buffer, or events, make a chunk. */
static inline size_t lum_chunk_length_of(const lum_type *type)
{
    return LUM_MAX(LUM_CHUNK_BYTES / LUM_MAX(type->size, 1), 1);
}

/* `types` are in order of name. Returns NULL after lum_fail. */
lum_table *lum_store_table_for(lum_store *store, const lum_type *const *types, size_t count);

lum_table *lum_store_find_neighbour(lum_store *store, lum_table *table, const lum_type *type);

/* Moves an entity to a table that has room for it, keeping the values that both have; any other is left as it is. */
void lum_store_move(lum_store *store, lum_slot *slot, lum_table *from, lum_table *to);

/* Removes this entity alone, without regard to its family. */
void lum_store_erase(lum_store *store, lum_entity entity);

static inline lum_table *lum_store_table(const lum_store *store, size_t index)
{
    return LUM_ITEMS(&store->tables, lum_table *)[index];
}

/* Above every table's index. */
static inline size_t lum_store_table_end(const lum_store *store)
{
    return LUM_ITEM_COUNT(&store->tables, lum_table *);
}

static inline lum_table *lum_store_bare_table(const lum_store *store)
{
    return lum_store_table(store, 1);
}

static inline size_t lum_store_table_count(const lum_store *store)
{
    return LUM_ITEM_COUNT(&store->order, lum_table *);
}

static inline lum_table *lum_store_table_in_order(const lum_store *store, size_t place)
{
    return LUM_ITEMS(&store->order, lum_table *)[place];
}

/* NULL if the entity is dead. */
static inline const lum_table *lum_store_table_of(const lum_store *store, lum_entity entity)
{
    const lum_slot *slot = lum_slots_find(&store->entities, entity.id);
    return slot ? lum_store_table(store, slot->table) : NULL;
}

/* In the order of iteration; none past the last. */
lum_entity lum_store_entity_at(const lum_store *store, size_t index);

/* The table with `type` if `table` lacks it, and otherwise without. Returns NULL after lum_fail. */
static inline lum_table *lum_store_neighbour(lum_store *store, lum_table *table, const lum_type *type)
{
    const uint16_t known = table->neighbours[type->id];
    return LUM_LIKELY(known) ? lum_store_table(store, known) : lum_store_find_neighbour(store, table, type);
}

/* NULL if the entity is dead or lacks the component. */
static inline void *lum_store_value(const lum_store *store, lum_entity entity, size_t type_id)
{
    const lum_slot *slot = lum_slots_find(&store->entities, entity.id);
    const lum_column *column = slot ? lum_table_column(lum_store_table(store, slot->table), type_id) : NULL;
    return column ? lum_column_value(column, slot->row) : NULL;
}

/* The same, for writing. */
static inline void *lum_store_edit(const lum_store *store, lum_entity entity, size_t type_id)
{
    const lum_slot *slot = lum_slots_find(&store->entities, entity.id);
    lum_column *column = slot ? lum_table_column(lum_store_table(store, slot->table), type_id) : NULL;
    if (!column)
        return NULL;
    void *value = lum_column_value(column, slot->row);
    lum_store_stamp_row(store, column, slot->row);
    return value;
}

/* The body of a live buffer, or of a slot that is not in use, which is all zeroes. */
static inline lum_buffer_body *lum_storage_body(const lum_storage *storage, uint32_t index)
{
    return &LUM_ITEMS(&storage->bodies, lum_buffer_body)[index];
}
