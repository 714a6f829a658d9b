/* Reading values that were written under one description of a type into today's. Fields match by name. */
#pragma once

#include "world/wire.h"

/* All zeroes is ready for use, and it can be used again. */
typedef struct lum_migration {
    const char *name; /* in the reader's bytes */
    lum_component_kind kind;
    const lum_type *type; /* NULL if the world has none of that name, and the values are dropped */
    uint32_t packed_size; /* of a value as it was written */
    bool verbatim;        /* the bytes are the values already */
    lum_vector steps;
} lum_migration;

/* Reads what lum_put_layout wrote. With `warn`, what will be dropped is logged. */
bool lum_take_layout(lum_reader *reader, const lum_world *world, lum_migration *migration, bool warn);

/* Reads what lum_put_value_count wrote. */
uint32_t lum_take_value_count(lum_reader *reader, const lum_migration *migration);

/* Reads `count` values into `values`, or if that is NULL skips them. One that does not fit its field is refused. */
bool lum_take_values(lum_reader *reader, const lum_migration *migration, void *values, size_t count);

void lum_migration_free(lum_migration *migration);
