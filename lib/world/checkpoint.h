/* Checkpoints of a world's state, and the versions by which a cache learns what has changed.
 *
 * A checkpoint is immutable, and shares the chunks that have not changed with the one before. Taking one and rewinding
 * to one cost what has changed. After either, a pointer that was given out for writing must be asked for again. */
#pragma once

#include "world/world.h"

typedef struct lum_world_checkpoint lum_world_checkpoint;

/* The owner, at rest. It has no effect on the run. Returns NULL after lum_fail. */
lum_world_checkpoint *lum_world_checkpoint_create(lum_world *world);

/* The same for an observer, within a tick. Such a checkpoint can be looked at, but no tick can go on from it. */
lum_world_checkpoint *lum_world_checkpoint_create_unchecked(lum_world *world);

/* Goes backward or forward to any checkpoint of this world; to one from before its types changed, by migration.
 * Transient fields stay as they are in what lives on, and get their initial values in what comes back.
 * The owner, at rest. After a failure the world is as it was. */
lum_status lum_world_rewind(lum_world *world, const lum_world_checkpoint *checkpoint);

/* Accepts NULL. The owner, in any order, before the world is destroyed. */
void lum_world_checkpoint_destroy(lum_world_checkpoint *checkpoint);

/* The world itself keeps its latest checkpoint, for the next one to share chunks with. This lets go of it. */
void lum_world_drop_base(lum_world *world);

/* The memory of all the checkpoints that the calling thread has made, with shared chunks counted once. */
size_t lum_world_checkpoint_bytes(void);

/* Tells apart entities that have had one handle, on either side of a rewind or a load. An entity keeps its serial
 * through rewinds and reloads. 0 if it is dead. */
uint64_t lum_world_serial_of(const lum_world *world, lum_entity entity);

/* Returns a version that no change so far is above and every later one is, to be given as `since`. With 0 there, all
 * counts as changed. It has no effect on the run. The owner, while no batch runs. */
static inline uint64_t lum_world_version_advance(lum_world *world)
{
    return lum_store_advance_version(&world->store);
}

/* The first chunk from `first` on in which a value has been written or a row filled, or `end` if none is before that.
 * A table that only loses its last rows shows that in its count alone. */
static inline size_t lum_column_next_changed(const lum_column *column, uint64_t since, size_t first, size_t end)
{
    return lum_versions_next(&column->versions, since, first, end);
}

/* Filling a row changes its chunk in every column, and a load changes every chunk. So a cache that goes by a table's
 * index also notices when that has become another table's. */
static inline bool lum_column_changed_since(const lum_column *column, size_t chunk, uint64_t since)
{
    return lum_versions_at(&column->versions, chunk) > since;
}

/* Whether a singleton, or any buffer of a type, has changed. */
static inline bool lum_type_changed_since(const lum_world *world, lum_component type, uint64_t since)
{
    return lum_versions_latest(&world->store.storages[type.id].versions) > since;
}

static inline bool lum_buffer_changed_since(const lum_buffer_body *body, uint64_t since)
{
    return lum_versions_latest(&body->versions) > since;
}

/* As lum_column_next_changed, in chunks of lum_chunk_length_of elements. */
static inline size_t lum_buffer_next_changed(const lum_buffer_body *body, uint64_t since, size_t first, size_t end)
{
    return lum_versions_next(&body->versions, since, first, end);
}
