/* Reads and checks the command line, and does what needs no game: --help, --version and --new. */
#pragma once

#include "subsystem/engine_state.h"

/* Fills the engine's options. A failure is a wrong call. */
lum_status lum_command_line_read(lum_engine *engine);

/* Says on stderr what was wrong with the call, and returns the exit status for that. */
int lum_command_line_refuse(const lum_engine *engine);

/* Whether the options ask for something else than a game. The second does that. */
bool lum_command_line_is_task(const lum_options *options);
void lum_command_line_run_task(lum_engine *engine);
