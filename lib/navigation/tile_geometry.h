/* The triangles of the static colliders that shape one tile. */
#pragma once

#include "navigation/navigation_driver.h"
#include "physics/proxy.h"

/* What a mesh's settings come to. */
typedef struct lum_tile_settings {
    lum_voxel_grid grid;
    float least_upness; /* of the normal of a walkable face */
    uint32_t mask;
} lum_tile_settings;

/* Memory that serves one tile after another. All zeroes is the start. */
typedef struct lum_tile_geometry {
    lum_vector proxies, triangles;
} lum_tile_geometry;

/* What shapes the tiles from (x, z) on, `count` each way. */
lum_aabb lum_tile_bounds(const lum_voxel_grid *grid, int32_t x, int32_t z, int32_t count);

/* Fills `input` until the next call. It has no triangles unless one is walkable. Any thread, while no proxy changes. */
lum_status lum_tile_gather(lum_tile_geometry *geometry, const lum_proxy_store *proxies,
                           const lum_tile_settings *settings, int32_t x, int32_t z, lum_tile_input *input);

void lum_tile_geometry_free(lum_tile_geometry *geometry);
