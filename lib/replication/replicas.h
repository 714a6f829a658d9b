/* A client's replicas, which are part of the simulation. For the main thread, outside any system. */
#pragma once

#include "base/id_map.h"
#include "replication/schema.h"

/* From the server's handles to the client's. It follows from LUM_REPLICA, and so is no state. All but `world` starts as
 * zeroes. */
typedef struct lum_replicas {
    lum_world *world;
    lum_id_map locals;
    bool is_current; /* no restore or rewind has come since it was made */
} lum_replicas;

lum_status lum_replicas_declare(lum_world *world);

/* Applies a list in the format of changes.h. One that is damaged is refused whole. */
lum_status lum_replicas_apply(lum_replicas *replicas, const lum_schema *schema, const char *bytes, size_t size);
void lum_replicas_destroy_all(lum_replicas *replicas);

/* Destroys what a client has made with LUM_REPLICATED, since that is for the server to make. */
void lum_replicas_destroy_originals(lum_replicas *replicas);

/* Each is for a lum_translator whose data is a lum_replicas, and gives 0 for an entity that has no counterpart. */
uint64_t lum_replicas_local(void *data, uint64_t original);
uint64_t lum_replicas_original(void *replicas, uint64_t local);
