/* Finding a module, and loading it. */
#pragma once

#include <lumina/engine.h>

#include <limits.h>

/* `name` is a path, or an example's name; `path` becomes absolute. */
lum_status lum_module_locate(char path[PATH_MAX], const char *name);

/* Says what is wrong with a file that the loader cannot be given. `name` is for messages. */
lum_status lum_module_inspect(const char *path, const char *name);

/* Sets `*library` if dlopen succeeds, even where it then turns out to be no module. */
lum_status lum_module_load(lum_module *module, void **library, const char *path, const char *name);

/* An address within it, or NULL. */
const void *lum_module_code(const lum_module *module);

/* It changes with the module's build. */
uint64_t lum_module_fingerprint(const lum_module *module);

/* Checks an entry, and copies as much of it as both sides know. `name` is for messages. */
lum_status lum_module_read(lum_module *module, const lum_module *entry, const char *name);
