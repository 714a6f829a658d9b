/* What the last export gave each node of one copy of a scene, so that the next changes only what differs.
 *
 * They are state: a buffer that the scene's root owns, in the order of nodes' ids. */
#pragma once

#include "world/world.h"

#include <lumina/level.h>

#define LUM_SCENE_RECORDS LUM_HANDLE_(lum_component, 57) /* the type of buffers of lum_scene_record */

/* One component of one node. */
typedef struct lum_scene_record {
    lum_node node;
    lum_entity entity; /* which the game may have destroyed */
    uint64_t type;     /* the hash of its name */
    uint64_t value;    /* lum_record_hash */
} lum_scene_record;

typedef struct lum_record_span {
    const lum_scene_record *first;
    size_t count;
} lum_record_span;

/* A scene's, until they are next stored; none before it has been spawned. */
lum_record_span lum_records_of(const lum_world *world, const lum_scene *scene);

/* Those of one node, among a scene's. */
lum_record_span lum_records_of_node(lum_record_span all, lum_node node);

/* Sorts a vector of them, and makes them the scene's. */
lum_status lum_records_store(lum_world *world, lum_entity root, lum_vector *records);

/* It covers only the fields that differ from the initial value, so it stays the same when the type gains one. */
uint64_t lum_record_hash(const lum_type *type, const char *value);
