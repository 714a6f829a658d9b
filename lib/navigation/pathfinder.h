/* Searches of a mesh, for queries and agents alike. They change nothing that another can see. */
#pragma once

#include "navigation/navmesh.h"

enum {
    LUM_MAX_PATHFINDERS = 64
};

/* For one thread at a time, which must not park while it has it. All zeroes is the start. */
typedef struct lum_pathfinder {
    lum_spinlock lock LUM_CACHE_ALIGNED;
    const lum_navigation_driver *driver;
    lum_nav_searcher *searcher;
    const lum_navmesh *mesh;
} lum_pathfinder;

/* Takes one of LUM_MAX_PATHFINDERS, for a mesh without a flaw. Returns NULL after lum_fail. */
lum_pathfinder *lum_pathfinder_take(lum_pathfinder *all, const lum_navigation_driver *driver, const lum_navmesh *mesh);
void lum_pathfinder_give_back(lum_pathfinder *finder);
void lum_pathfinders_free(lum_pathfinder *all);

/* Each gives a point without a polygon if it finds none. The second looks as far as the mesh's agent can reach. */
lum_nav_point lum_pathfinder_nearest(const lum_pathfinder *finder, lum_vec3 point, float range);
lum_nav_point lum_pathfinder_locate(const lum_pathfinder *finder, lum_vec3 point);

static inline bool lum_pathfinder_is_clear(const lum_pathfinder *finder, lum_nav_point from, lum_vec3 to)
{
    return finder->driver->is_clear(finder->searcher, from, to);
}

/* `to` may be off the mesh. */
lum_corner_list lum_pathfinder_search(const lum_pathfinder *finder, lum_nav_point from, lum_vec3 to);

float lum_path_length(const lum_vec3 *corners, uint32_t count);
