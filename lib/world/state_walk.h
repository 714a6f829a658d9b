/* Walks the values of a world's state together with their owners, for a search that has to say where it has found one.
 */
#pragma once

#include "world/world.h"

/* Values that lie side by side. */
typedef struct lum_value_run {
    const lum_type *type;
    const char *values;
    size_t count;
    const lum_entity *entities; /* of components; otherwise NULL */
    lum_buffer buffer;          /* of a buffer's elements */
    size_t first;               /* the index of the first of those */
} lum_value_run;

/* Returns false to end the walk. */
typedef bool lum_run_visitor(void *data, const lum_value_run *run);

/* Visits at least what has changed since that version, and with 0 everything. The owner, while no batch runs. */
void lum_world_walk(const lum_world *world, uint64_t since, lum_run_visitor *visit, void *data);

/* Stands for one value in every run of a game. All the events of a type have the same. */
uint64_t lum_value_run_key(const lum_value_run *run, size_t row);

/* Appends the path of a value, as in ship.velocity, to which a field's can be added. */
void lum_value_run_describe(const lum_value_run *run, size_t row, const lum_world *world, lum_text *text);

/* The entity that now has that index, which is the low half of a handle; or none. */
lum_entity lum_world_entity_with_index(const lum_world *world, uint32_t index);
