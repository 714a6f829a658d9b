/* All that a run is told: its command line, over its configuration file. See lumina.conf(5). */
#pragma once

#include "base/vector.h"
#include "service/options.h"

/* All zeroes is empty. */
typedef struct lum_config {
    lum_options options;
    lum_vector presets;  /* of lum_preset: the file's, and then those of --set */
    lum_vector operands; /* of pointers */
    lum_vector strings;  /* of pointers, to all that it owns */
} lum_config;

/* `words` are the command line's, and have to outlast it. With `names_module` the first operand is the module. Free it
 * even if this fails. */
lum_status lum_config_read(lum_config *config, char *const *words, size_t count, bool names_module);

/* The file's part of that. */
lum_status lum_config_parse(lum_config *config, const char *path, const char *bytes, size_t size, bool names_module);

void lum_config_free(lum_config *config);
