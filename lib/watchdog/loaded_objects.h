/* Lists the loaded ELF objects, and looks addresses up in their symbol tables. Neither call asks the dynamic loader, or
 * allocates: a stuck thread may hold their locks. */
#pragma once

#include "watchdog/process_dump.h"

void lum_objects_list(lum_dump *dump, lum_time deadline);

/* Gives each place its symbol, and finds which files have been replaced. */
void lum_objects_name_places(lum_dump *dump, lum_time deadline);
