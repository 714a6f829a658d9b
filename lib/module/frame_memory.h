/* Scratch memory that lasts to the end of the frame. */
#pragma once

#include "subsystem/subsystem.h"

/* Takes it all back, after a tick that has run between two frames. */
void lum_frame_memory_recycle(lum_engine *engine);

extern const lum_subsystem lum_frame_memory_subsystem;
