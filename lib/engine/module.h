/* Finding a module, and loading it. */
#pragma once

#include <lumina/engine.h>

/* `name` is a path, or an example's name. The library stays loaded for good. */
lum_status lum_module_load(lum_module *module, const char *name);

/* Checks an entry, and copies as much of it as both sides know. `name` is for messages. */
lum_status lum_module_read(lum_module *module, const lum_module *entry, const char *name);
