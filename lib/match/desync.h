/* Finds the first tick at which a client has parted from its host.
 *
 * Only some ticks are hashed as they run. So once two hashes differ, the client runs the ticks between again, and sends
 * a hash for each. The host does the same up to the first that differs, and sends its state there, for the client to
 * compare with its own. If no tick differs that time, the states of the hashed tick serve. */
#pragma once

#include "match/rollback.h"

typedef struct lum_desync {
    uint64_t from;                       /* a tick that the client has kept */
    uint64_t tick;                       /* whose hashes differ */
    uint64_t hashes[LUM_REVIEWED_TICKS]; /* the client's, of the ticks after `from` */
} lum_desync;

/* For the client. `agreed` is the last tick that is known to be the same, and `tick` has been kept. */
lum_status lum_desync_describe(lum_desync *desync, lum_rollback *rollback, uint64_t agreed, uint64_t tick);

/* For the host, which trusts none of it. `*first` is 0 if the snapshot is of the hashed tick, and it stays empty if
 * that tick is no longer kept. */
lum_status lum_desync_find(const lum_desync *desync, lum_rollback *rollback, uint64_t *first, lum_vector *snapshot);

/* For the client, with the host's answer. It always fails, with the finding. */
lum_status lum_desync_explain(const lum_desync *desync, lum_rollback *rollback, uint64_t first, lum_slice snapshot);
