/* Gives the replicas their names. Samples are of different ticks, so two may show the same name for a while: then the
 * second waits until the first has given it up. */
#pragma once

#include "replication/change_writer.h"

/* All zeroes is empty. */
typedef struct lum_replica_names {
    lum_id_map holders; /* tracks, by the hashes of their names */
    lum_vector waiting; /* of pointers to tracks */
} lum_replica_names;

/* A track is about to show that sample, of the same entity or of another. Returns false after lum_fail. */
bool lum_replica_names_note(lum_replica_names *names, const lum_schema *schema, lum_track *track,
                            const lum_sample *next);

/* After the tick's other changes, which have removed the old names. */
void lum_replica_names_put(lum_replica_names *names, lum_change_writer *writer);

void lum_replica_names_free(lum_replica_names *names);
