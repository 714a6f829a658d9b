/* A comparison of a field with a value, as in ship.hull.health <= 0. */
#pragma once

#include "timeline/field_path.h"

typedef enum lum_ordering {
    LUM_LESS = 1 << 0,
    LUM_EQUAL = 1 << 1,
    LUM_GREATER = 1 << 2,
    LUM_UNORDERED = 1 << 3, /* one is NaN and the other is not, or they are different texts */
} lum_ordering;

typedef struct lum_field_condition {
    lum_field_path path;
    unsigned accepted;  /* lum_ordering */
    long double number; /* which holds any whole number of 64 bits exactly */
    char text[LUM_MAX_FIELD_PATH];
} lum_field_condition;

lum_status lum_field_condition_parse(lum_field_condition *condition, const lum_world *world, const char *text);

/* A vector or an array meets it if any element does. `bytes` may be NULL, which meets none. */
bool lum_field_condition_is_met(const lum_field_condition *condition, const char *bytes);
