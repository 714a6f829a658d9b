/* The engine's own console commands. lumina-ctl(1) describes each. */
#pragma once

#include "console/registry.h"

extern const lum_console_entry lum_engine_commands[];

/* inspect.c: those that look at the world, or set a setting in it. */
lum_status lum_command_get(lum_console_call *call);
lum_status lum_command_check_set(lum_console_call *call);
lum_status lum_command_set(lum_console_call *call);
lum_status lum_command_entity(lum_console_call *call);
