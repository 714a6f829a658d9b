/* Values as text, for people. */
#pragma once

#include "base/text.h"
#include "world/type.h"

/* One number or handle. With `exact`, two floats that differ never look alike. */
void lum_describe_scalar(lum_text *text, lum_field_type scalar, const char *bytes, bool exact);
