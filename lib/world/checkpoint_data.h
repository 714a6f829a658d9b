/* What a checkpoint holds. checkpoint.c fills it, and rewind.c copies it back.
 *
 * The store keeps the checkpoint that it last equalled as its base, and the versions tell what has changed since. A
 * rewind first takes a checkpoint of the present, and then copies the chunks that the two do not share. */
#pragma once

#include "world/checkpoint.h"
#include "world/copy_on_write_array.h"
#include "world/unknown_fields.h"

/* It keeps its types alive after a reload has retired them. */
typedef struct lum_type_set {
    lum_shared shared;
    size_t end, stored_count;
    uint16_t stored[LUM_MAX_TYPES]; /* the ids of those that are not components */
    lum_type *types[];              /* by id */
} lum_type_set;

typedef struct lum_column_copy {
    const lum_type *type;
    lum_chunked_array values;
} lum_column_copy;

/* A table is known by its components, since its index may go to another. */
typedef struct lum_table_copy {
    lum_shared shared;
    uint64_t signature;
    uint32_t count;
    uint16_t column_count;
    lum_column_copy columns[];
} lum_table_copy;

typedef struct lum_slot_lists {
    uint32_t count, live, free, retired;
} lum_slot_lists;

/* One slot, in use or not. */
typedef struct lum_buffer_copy {
    lum_shared shared;
    lum_slot slot;
    lum_entity owner;
    uint64_t stamp, serial;
    lum_chunked_array values;
} lum_buffer_copy;

typedef struct lum_storage_copy {
    lum_chunked_array values, stamps;
    lum_slot_lists slots;
    lum_radix_tree buffers; /* of lum_buffer_copy, by slot */
} lum_storage_copy;

/* Only its entries change after a load. */
typedef struct lum_unknown_copy {
    lum_unknown *unknown;
    lum_chunked_array entries;
} lum_unknown_copy;

typedef struct lum_last_run {
    uint64_t name_hash, clock;
} lum_last_run;

struct lum_world_checkpoint {
    lum_shared shared;
    const lum_world *world;
    const lum_type_set *types;
    uint64_t seed, tick, failures, clock, first_serial;
    lum_game_time game_time;
    double step;
    bool deaths;
    uint32_t promised, settled;
    lum_slot_lists entities;
    lum_chunked_array slots; /* the table and row of a live entity may be stale: its table's copy has them */
    lum_chunked_array serials, births;

    /* These follow it in memory. */
    size_t table_count, storage_count, unknown_count, system_count;
    const lum_table_copy **tables; /* those with rows, by signature */
    lum_storage_copy *storages;    /* in the order of `types->stored` */
    lum_unknown_copy *unknown;
    lum_last_run *last_runs;
};

/* NULL if the checkpoint has no entities with the components of that table. */
const lum_table_copy *lum_checkpoint_find_table(const lum_world_checkpoint *checkpoint, const lum_table *table);

/* Gives the unknown fields that a checkpoint shares the entries that they had then. */
void lum_checkpoint_reset_unknown(const lum_world_checkpoint *checkpoint);

bool lum_type_set_is_current(const lum_type_set *set, const lum_world *world);

/* Makes a store that equals `present`, or is new if that is NULL, equal `target`. Both have the world's types. After a
 * failure it is as it was. */
lum_status lum_rewind_store(lum_world *world, const lum_world_checkpoint *present, const lum_world_checkpoint *target);

/* The same for a checkpoint with other types. */
lum_status lum_rewind_migrating(lum_world *world, const lum_world_checkpoint *target);

/* Each views a vector as it is now. */
static inline lum_array_view lum_view_of(const lum_vector *vector, size_t element_size, const lum_versions *versions)
{
    return (
        lum_array_view){ vector->bytes, vector->length / element_size, element_size, LUM_CHUNK_ROWS, versions, NULL };
}

static inline lum_array_view lum_view_of_values(const lum_vector *vector, const lum_type *type,
                                                const lum_versions *versions)
{
    lum_array_view view = lum_view_of(vector, LUM_MAX(type->size, 1), versions);
    view.chunk_length = lum_chunk_length_of(type);
    return view;
}
