/* Finds the entities that have gained a component, lost it, or may have had it written, at a cost that follows the
 * chunks that have changed. It goes by versions, so a rewind or a load is a change like any other. */
#pragma once

#include "world/world.h"

typedef struct lum_change_tracker {
    const lum_component *watched; /* the component, and then others whose writes count too; it ends in zero */
    lum_vector tables;            /* by index, of lum_vector: the entities that each had at the last scan */
} lum_change_tracker;

/* It may be called twice for one entity, or for one that is as it was. It must not add or remove components. */
typedef lum_status lum_change_visitor(void *data, lum_entity entity);

/* `since` is the world's version at the last scan, or 0 for all. */
bool lum_tracker_has_changes(const lum_change_tracker *tracker, const lum_world *world, uint64_t since);
lum_status lum_tracker_scan(lum_change_tracker *tracker, const lum_world *world, uint64_t since,
                            lum_change_visitor *visit, void *data);

void lum_tracker_free(lum_change_tracker *tracker);
