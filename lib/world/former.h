/* The former names of types and fields, by which older saves know them. */
#pragma once

#include "world/type.h"

/* While a type is made. `field` is NULL for the type itself, and `prefix` is the path of a nested value, with its dot.
 */
lum_status lum_former_add(lum_type *type, const char *field, const char *former_name);
lum_status lum_former_inherit(lum_type *type, const char *prefix, const lum_type *nested);
lum_status lum_former_check(const lum_type *type);

/* Whether the type has had a name whose hash agrees with `hash` in the bits of `mask`. */
bool lum_former_is_name(const lum_type *type, uint64_t hash, uint64_t mask);

/* Today's form of a saved path. */
void lum_former_translate(const lum_type *type, const char *saved, char path[LUM_MAX_PATH_LENGTH + 1]);
