/* One navigation mesh: a square of tiles, which is a pure function of its settings and of the static colliders. */
#pragma once

#include "navigation/tile_cache.h"
#include "navigation/tile_geometry.h"

#include <lumina/navigation.h>

/* What all meshes are built with. */
typedef struct lum_tile_source {
    const lum_navigation_driver *driver;
    lum_world *world;
    const lum_proxy_store *proxies;
    lum_tile_cache cache;
} lum_tile_source;

typedef struct lum_navmesh {
    lum_entity entity;     /* zero for the one that agents get by default */
    lum_nav_mesh given;    /* as in the component */
    lum_nav_mesh settings; /* with the defaults filled in */
    lum_error flaw;        /* of the settings; the rest is then zero */

    lum_tile_settings tile_settings;
    int32_t first_x, first_z, side; /* in tiles */
    uint32_t most_polygons;         /* in a tile */
    struct lum_tile_slot *slots;    /* row by row */
    lum_vector dirty;               /* of uint32_t: indices of slots */
    lum_nav_graph *graph;
    uint64_t digest; /* of its tiles and their places; never 0 */
} lum_navmesh;

/* The tiles that have colliders are dirty. Returns NULL after lum_fail, which a flaw in the settings is not. */
lum_navmesh *lum_navmesh_create(lum_tile_source *source, lum_entity entity, const lum_nav_mesh *given);
void lum_navmesh_destroy(lum_navmesh *mesh, lum_tile_source *source);

/* Marks as dirty the tiles that a static collider shapes, where it is now. */
void lum_navmesh_disturb(lum_navmesh *mesh, const lum_proxy *proxy, lum_aabb part);

/* Brings the dirty tiles up to date. With a scheduler it uses jobs, and may park. After a failure the mesh can only be
 * destroyed. */
lum_status lum_navmesh_update(lum_navmesh *mesh, lum_tile_source *source, lum_scheduler *scheduler);
