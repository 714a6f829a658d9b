/* Finds the pose of a collider that has ancestors, and notices when it is moved through one of them, at any depth and
 * without waiting for LUM_GLOBAL_TRANSFORM. */
#pragma once

#include "base/id_map.h"
#include "physics/change_tracker.h"

#include <lumina/math.h>

/* All zeroes is empty. */
typedef struct lum_ancestors {
    lum_id_map by_id;
    lum_change_tracker tracker; /* it watches nothing until there has been an ancestor */
    uint64_t version;           /* the world's, at the last scan */
    uint64_t round;
} lum_ancestors;

/* Forgets the poses that it has found. No transform or parent may change between this and the calls below. */
static inline void lum_ancestors_begin_round(lum_ancestors *ancestors)
{
    ancestors->round++;
}

/* Takes `pose` from the space of `parent` to the world's, and from now on watches that and its ancestors. */
lum_status lum_ancestors_apply(lum_ancestors *ancestors, const lum_world *world, lum_entity parent,
                               lum_transform *pose);

bool lum_ancestors_have_changes(const lum_ancestors *ancestors, const lum_world *world);

/* Visits the descendants of each one that has moved. */
lum_status lum_ancestors_scan(lum_ancestors *ancestors, lum_world *world, lum_change_visitor *visit, void *data);

void lum_ancestors_free(lum_ancestors *ancestors);
