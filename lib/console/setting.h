/* A field of a singleton that users can set, and its values as text. */
#pragma once

#include "world/raw_access.h"

#include <lumina/console.h>

enum {
    LUM_CONSOLE_NAME_SIZE = 64,
    LUM_CONSOLE_HELP_SIZE = 128,
    LUM_MAX_SETTING_SIZE = 1024,
};

typedef struct lum_setting {
    char name[LUM_CONSOLE_NAME_SIZE], help[LUM_CONSOLE_HELP_SIZE];
    const lum_type *type;
    const lum_leaf *leaf;
    double min, max;
} lum_setting;

/* A value that a setting is given from outside. */
typedef struct lum_preset {
    const char *name, *value;
    const char *origin; /* such as "server.conf:3" */
} lum_preset;

/* Leaves the name and the help to the caller. */
lum_status lum_setting_init(lum_setting *setting, const lum_world *world, const lum_setting_desc *desc);

/* One that has no type, and the whole range of its numbers. It can only be read. */
lum_setting lum_setting_for_leaf(const lum_leaf *leaf);

/* Fills `bytes`, unless that is NULL, or fails and leaves them alone. */
lum_status lum_setting_read(const lum_setting *setting, const char *text, char *bytes);

/* Each appends the text that lum_setting_read takes for a value: `bytes`, or the field's initial one. */
void lum_setting_describe(const lum_leaf *leaf, const char *bytes, lum_text *text);
void lum_setting_describe_initial(const lum_setting *setting, lum_text *text);

static inline const char *lum_setting_value(const lum_setting *setting, const lum_world *world)
{
    return (const char *)lum_world_singleton(world, setting->type->id) + setting->leaf->offset;
}

/* The same, for writing. */
static inline char *lum_setting_bytes(const lum_setting *setting, lum_world *world)
{
    return (char *)lum_world_edit_singleton(world, setting->type->id) + setting->leaf->offset;
}
