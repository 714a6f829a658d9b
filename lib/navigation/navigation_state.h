/* Navigation, as its own files see it.
 *
 * Its state is the components. The meshes are a cache, and a pure function of those and of the static colliders:
 * physics tells of each one that changes, by an edit, a rewind or a load alike, and the tiles that it touches are
 * brought up to date as the next stage begins. Within a stage nothing changes a mesh, so any system may search it.
 * An agent holds positions, and never a polygon. */
#pragma once

#include "navigation/crowd.h"
#include "navigation/navigation.h"
#include "navigation/pathfinder.h"
#include "physics/physics_state.h"

enum {
    LUM_MAX_NAV_MESHES = 16
};

typedef struct lum_navigation {
    lum_cache cache;
    lum_static_watcher watcher;
    const lum_physics *physics;
    lum_error failure; /* the first; the meshes are then of no use, and the game ends */

    lum_tile_source source;                  /* it has no driver until there has been a mesh */
    lum_navmesh *meshes[LUM_MAX_NAV_MESHES]; /* in the order of their entities' handles */
    size_t mesh_count;
    lum_pathfinder *pathfinders;
    lum_crowd crowd;
} lum_navigation;

/* navigation.c. The first is for the owner, while no system runs. It may park, unless that is a coroutine. The second
 * takes zero for the default, and returns NULL after lum_fail. */
lum_status lum_navigation_update(lum_navigation *navigation);
const lum_navmesh *lum_navigation_find_mesh(const lum_navigation *navigation, lum_entity entity);

/* types.c */
lum_status lum_navigation_declare(lum_navigation *navigation);

/* agent.c */
lum_status lum_agents_move(lum_batch *batch);
