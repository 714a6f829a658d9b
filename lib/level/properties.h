/* Sets the fields of components from an editor's named values. It knows no file format, and changes no entity.
 * lumina-levels(7) has the rules. */
#pragma once

#include "level/draft.h"
#include "world/world.h"

#include <lumina/media.h>

/* What the names in a file's properties stand for, and who hears of those that are skipped. */
typedef struct lum_property_source lum_property_source;
struct lum_property_source {
    /* Each gives the zero handle after lum_fail. */
    lum_entity (*find_entity)(lum_property_source *source, const char *name);
    lum_asset (*load_asset)(lum_property_source *source, const char *path);

    /* NULL unless the file refers to entities by number. */
    lum_entity (*find_numbered)(lum_property_source *source, double number);

    /* For a property whose name begins with no component's; and for one that has failed, after lum_fail. */
    void (*skip_unknown)(lum_property_source *source, const char *name);
    void (*skip_invalid)(lum_property_source *source, const char *path);

    bool is_alpha_first; /* a colour is #aarrggbb, and not #rrggbbaa */
};

/* Blender hides these, and they are ignored without a word. */
static inline bool lum_property_is_hidden(const char *name)
{
    return *name == '_';
}

/* The component that a property's name is, or begins with before a dot; or NULL. */
const lum_type *lum_property_component(const lum_world *world, const char *name);

/* Applies one property, such as door.speed = 2 or door = { speed: 2 }. What is wrong in it is skipped, so it fails only
 * for want of memory. */
lum_status lum_property_apply(const lum_world *world, const lum_property_data *property, lum_property_source *source,
                              lum_draft *draft);
