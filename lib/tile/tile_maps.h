/* The subsystem of tile maps. */
#pragma once

#include "subsystem/engine_state.h"

#include <lumina/tile_map.h>

/* Fills in the defaults of new values. */
void lum_tile_maps_resolve(void *values, size_t count);

extern const lum_subsystem lum_tile_maps_subsystem;
