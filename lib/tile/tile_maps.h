/* The subsystem of tile maps. */
#pragma once

#include "subsystem/engine_state.h"

#include <lumina/tile_map.h>

extern const lum_subsystem lum_tile_maps_subsystem;
