/* Notices when a collider is moved through one of its ancestors, without waiting for LUM_GLOBAL_TRANSFORM. */
#pragma once

#include "base/id_map.h"
#include "physics/change_tracker.h"

/* All zeroes is empty. */
typedef struct lum_ancestors {
    lum_id_map by_id;
    lum_change_tracker tracker; /* it watches nothing until there has been an ancestor */
    uint64_t version;           /* the world's, at the last scan */
} lum_ancestors;

/* Watches those of an entity that has this parent. */
lum_status lum_ancestors_add(lum_ancestors *ancestors, const lum_world *world, lum_entity parent);

bool lum_ancestors_have_changes(const lum_ancestors *ancestors, const lum_world *world);

/* Visits the descendants of each one that has moved. */
lum_status lum_ancestors_scan(lum_ancestors *ancestors, lum_world *world, lum_change_visitor *visit, void *data);

void lum_ancestors_free(lum_ancestors *ancestors);
