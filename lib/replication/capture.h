/* Takes a state from the world's values. */
#pragma once

#include "replication/entity_state.h"

typedef struct lum_capture {
    const lum_world *world;
    const lum_schema *schema;
    uint64_t since; /* the world's version when the earlier states were taken */
} lum_capture;

/* `values` has one for each of the archetype's codes. It replaces `*state`, which may be NULL, unless the new one would
 * be the same. Returns false after lum_fail. */
bool lum_capture_state(const lum_capture *capture, const lum_archetype *archetype, const char *const *values,
                       lum_entity_state **state);
