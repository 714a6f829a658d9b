/* Finds types and fields by the names that users give them, as in collider.shape.size.x. */
#pragma once

#include "base/value_parser.h"
#include "world/world.h"

/* A built-in type may be named without its "lum_". NULL if there is none; it does not call lum_fail. */
const lum_type *lum_type_look_up(const lum_world *world, const char *word, size_t length, lum_component_kind kind);

/* The type that `word`, up to its first dot, may have been meant to be. */
lum_guess lum_type_guess(const lum_world *world, const char *word, lum_component_kind kind, bool insists);

/* Sets `leaf` to a field, narrowed to the element that indices or an axis after its name select. Returns false if there
 * is no such field; it does not call lum_fail. */
bool lum_field_look_up(const lum_type *type, const char *field, lum_leaf *leaf);

/* The first field within a nested struct, or with "" within the type. NULL if `path` names no struct. */
const lum_leaf *lum_field_first_within(const lum_type *type, const char *path);

/* Fails with the fields that the type has instead, and the nearest of them. */
lum_status lum_field_refuse(const lum_type *type, const char *field);

/* Appends the indices of one of a leaf's scalars, as in [1][2]; nothing if it has only one. */
void lum_field_describe_element(lum_text *text, const lum_leaf *leaf, uint32_t element);
