/* The commands and the settings. A name is found whatever its case, and with "_" for "-". */
#pragma once

#include "console/setting.h"

enum {
    LUM_MAX_CONSOLE_ENTRIES = 256 /* of each kind, from a module */
};

typedef enum lum_console_place {
    LUM_RUN_AT_ONCE,       /* on the thread that it is given to, so that it answers during a hang */
    LUM_RUN_BETWEEN_TICKS, /* on the main thread */
    LUM_RUN_IN_TICK,       /* through the input record */
} lum_console_place;

typedef struct lum_console_entry {
    char name[LUM_CONSOLE_NAME_SIZE], usage[LUM_CONSOLE_NAME_SIZE], help[LUM_CONSOLE_HELP_SIZE];
    lum_console_place place;
    lum_status (*run)(lum_console_call *call);
    lum_status (*check)(lum_console_call *call); /* unless NULL, what has to succeed before it is recorded */
    void *data;
    bool is_overridable; /* one of the engine's, whose name a module may take */
} lum_console_entry;

/* What a module has added. All zeroes is nothing. */
typedef struct lum_registry {
    lum_vector commands; /* of lum_console_entry */
    lum_vector settings; /* of lum_setting */
} lum_registry;

void lum_registry_free(lum_registry *registry);

/* A table ends with an entry that has no name. */
const lum_console_entry *lum_console_table_find(const lum_console_entry *table, const char *name);

/* These return NULL after lum_fail has named the nearest. */
const lum_console_entry *lum_registry_command(const lum_registry *registry, const lum_console_entry *table,
                                              const char *name);
const lum_setting *lum_registry_setting(const lum_registry *registry, const char *name);

/* Whether its usage allows that many words. */
lum_status lum_console_entry_check(const lum_console_entry *entry, size_t count);

/* The first fails at a preset that names no setting or does not suit it. The second passes over those. */
lum_status lum_registry_check_presets(const lum_registry *registry, const lum_vector *presets);
void lum_registry_apply_presets(const lum_registry *registry, const lum_vector *presets, lum_world *world);
