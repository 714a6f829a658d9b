/* Scratch memory that lasts to the end of the frame. */
#pragma once

#include "subsystem/subsystem.h"

extern const lum_subsystem lum_frame_memory_subsystem;
