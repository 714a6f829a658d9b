/* The engine's own console commands. lumina-ctl(1) describes each. */
#pragma once

#include "console/registry.h"

extern const lum_console_entry lum_engine_commands[];

/* inspect.c: those that look at the world, or set a setting in it. */
lum_status lum_command_get(lum_console_call *call);
lum_status lum_command_check_set(lum_console_call *call);
lum_status lum_command_set(lum_console_call *call);
lum_status lum_command_entity(lum_console_call *call);

/* timeline_commands.c. The first gives the answer that most of them have. */
lum_status lum_command_reply_with_tick(lum_console_call *call);
lum_status lum_command_pause(lum_console_call *call);
lum_status lum_command_resume(lum_console_call *call);
lum_status lum_command_step(lum_console_call *call);
lum_status lum_command_rewind(lum_console_call *call);
lum_status lum_command_seek(lum_console_call *call);
lum_status lum_command_loop(lum_console_call *call);
lum_status lum_command_history(lum_console_call *call);
