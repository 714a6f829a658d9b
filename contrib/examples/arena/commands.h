/* The game's commands, for lumina-ctl and the overlay's console. */
#ifndef ARENA_COMMANDS_H
#define ARENA_COMMANDS_H

#include <lumina.h>

void declare_commands(lum_engine *engine, bool serves);

#endif
