/* The index from names to entities. */
#pragma once

#include "world/entity_store.h"

/* For a message: entity "crate", or if it has no name, entity 0x100000002. */
typedef struct lum_entity_label {
    char text[80];
} lum_entity_label;

lum_entity_label lum_entity_label_of(const lum_store *store, lum_entity entity);

/* Builds it from the entities' LUM_NAME. Refuses a name that is not a string, or that two entities have. */
lum_status lum_names_rebuild(lum_store *store);

/* Makes room in the index for a store with `count` names in all. Returns false after lum_fail. */
bool lum_names_reserve(lum_store *store, size_t count);

/* Enters the names that a rewind has written to a chunk. There is room. */
void lum_names_index_chunk(lum_store *store, lum_table *table, size_t chunk);
