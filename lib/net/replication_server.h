/* The server's side of replication.
 *
 * Each replicated entity has a shadow: its packed components, with the round in which each field last changed. Shadows
 * are listed by their latest change, so the update for a client that has had round N costs only what is newer. Updates
 * are reliable, and a client that lags gets one later for all that it has missed.
 *
 * An update is the handles that have died, a zero, those that are born, a zero, and then changes. A change is a handle,
 * a byte for the component, and unless that is a removal, a bit for each leaf and the leaves whose bits are set.
 * Singletons are the components of one more shadow, whose handle is zero and which is never born and never dies. */
#pragma once

#include "base/id_map.h"
#include "base/list.h"
#include "net/message_schema.h"

enum {
    LUM_REMOVAL = 0x80, /* with a component's index */
    LUM_MAX_REPLICAS = 1 << 20,
};

/* All zeroes is empty. */
typedef struct lum_replicator {
    lum_id_map living;
    lum_list shadows, graves; /* each with its latest last */
    struct lum_shadow *singletons;
    uint64_t round;   /* the latest in which anything has changed */
    uint64_t version; /* the world's, at the last scan */
    lum_vector packed;
    lum_id_map mentions; /* the handles that replicated values have held, each with the first scan that saw it */
    size_t most_mentions;
} lum_replicator;

/* Brings the shadows up to date. After a failure they are good only for clearing. */
lum_status lum_replicator_scan(lum_replicator *replicator, lum_world *world, const lum_protocol *protocol);

/* What has happened after round `since`; with 0, all that there is. */
void lum_replicator_put_update(const lum_replicator *replicator, const lum_protocol *protocol, uint64_t since,
                               lum_writer *writer);

/* Forgets the deaths up to a round that every client has had. */
void lum_replicator_forget(lum_replicator *replicator, uint64_t round);
void lum_replicator_clear(lum_replicator *replicator);
