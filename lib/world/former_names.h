/* The former names of types and fields, by which older saves and older builds know them. */
#pragma once

#include "world/type_info.h"

/* While a type is made. `field` is NULL for the type itself, and `prefix` is the path of a nested value, with its dot.
 */
lum_status lum_former_add(lum_type *type, const char *field, const char *former_name);
lum_status lum_former_remove(lum_type *type, const char *former_name);
lum_status lum_former_inherit(lum_type *type, const char *prefix, const lum_type *nested);
lum_status lum_former_check(const lum_type *type);

/* Whether it has state under this path: a leaf, or a nested struct. */
bool lum_type_has_field(const lum_type *type, const char *field);

/* Whether the type has had a name whose hash agrees with `hash` in the bits of `mask`. */
bool lum_former_is_name(const lum_type *type, uint64_t hash, uint64_t mask);

/* For a save of a later build: appends to `renamings` those that take its fields back to the names that `type` has. */
lum_status lum_former_reverse(const lum_type *saved, const lum_type *type, lum_vector *renamings);

/* Applies a list of lum_renaming. Returns false if it says that the field has been removed. */
bool lum_former_translate(const lum_vector *renamings, char path[LUM_MAX_PATH_LENGTH + 1]);
