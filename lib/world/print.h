/* Values as text, for people. */
#pragma once

#include "base/text.h"
#include "world/entity_store.h"

/* One number or handle. With `exact`, two floats that differ never look alike. */
void lum_describe_scalar(lum_text *text, lum_field_type scalar, const char *bytes, bool exact);

/* Its handle and its name. Without a name it goes by the game's own components. */
void lum_describe_entity(const lum_store *store, lum_entity entity, char *label, size_t size);
