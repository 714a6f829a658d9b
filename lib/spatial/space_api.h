/* The spatial index and perception, as a subsystem. Their state is the world's. */
#pragma once

#include "subsystem/engine_state.h"

extern const lum_subsystem lum_space_subsystem;
