/* Levels as a subsystem. What it spawns is in the world; its own state only keeps the log short. */
#pragma once

#include "asset/assets.h"
#include "base/id_map.h"

#include <lumina/level.h>
#include <lumina/system.h>

typedef struct lum_levels {
    lum_engine *engine;
    lum_assets *assets;
    lum_id_map reported; /* the revisions whose skipped properties have been logged */
    lum_vector outdated; /* of lum_entity; scratch */
} lum_levels;

/* A system, whose data is the registry of assets. */
lum_status lum_moved_nodes_run(lum_batch *batch);

extern const lum_subsystem lum_level_subsystem;
