/* The list of subsystems. */
#pragma once

#include "subsystem/subsystem.h"

/* Gives a new engine a slot for each. lum_subsystems_free must follow, even after a failure. */
lum_status lum_engine_add_subsystems(lum_engine *engine);
