/* Finds the values that have been written in place, by their chunks' stamps, and resolves their defaults. */
#include "world/defaults.h"

#include <inttypes.h>

void lum_defaults_attach(lum_world *world, lum_component component, void (*resolve)(void *values, size_t count))
{
    atomic_load(&world->types[component.id])->resolve_defaults = resolve;
}

/* A batch stamps only some of its chunks if it writes with lum_entity_write. Its neighbour may stamp one that they
 * share, which costs a needless look at marked values and changes no result. */
static void resolve_stamped_rows(const lum_column *column, uint32_t row, uint32_t end, uint64_t clock)
{
    while (row < end) {
        const uint32_t chunk = row / LUM_CHUNK_ROWS, next = LUM_MIN((chunk + 1) * LUM_CHUNK_ROWS, end);
        if (lum_column_stamp_of(column, chunk) == clock)
            column->type->resolve_defaults(lum_column_value(column, row), next - row);
        row = next;
    }
}

void lum_defaults_resolve_piece(const lum_world *world, const lum_system *system, const lum_batch_range *piece)
{
    for (size_t i = 0; piece->table && i < system->accessed.count; i++) {
        const uint16_t id = system->accessed.ids[i];
        const lum_column *column = system->access[id] & LUM_ACCESS_WRITE ? lum_table_column(piece->table, id) : NULL;
        if (column && column->type->resolve_defaults)
            resolve_stamped_rows(column, piece->first, piece->first + piece->count, world->store.clock);
    }
}

/* A row that has moved since it was written counts as changed where it now is. */
static void resolve_table(const lum_table *table, uint64_t since)
{
    for (const lum_column *column = table->columns + 1; column < table->columns + table->column_count; column++) {
        for (uint32_t row = 0; column->type->resolve_defaults && row < table->count; row += LUM_CHUNK_ROWS) {
            const uint32_t count = LUM_MIN(table->count - row, LUM_CHUNK_ROWS);
            if (lum_table_changed(table, column, row, count, since - 1))
                column->type->resolve_defaults(lum_column_value(column, row), count);
        }
    }
}

void lum_defaults_resolve_pending(lum_world *world)
{
    for (size_t i = 0; world->unresolved_since && i < lum_store_table_count(&world->store); i++)
        resolve_table(lum_store_table_in_order(&world->store, i), world->unresolved_since);
    world->unresolved_since = 0;
}

lum_status lum_zeros_check(uint64_t zeros, const char *function)
{
    if (zeros && zeros != LUM_ZEROS_LITERAL)
        return lum_fail(LUM_ERROR_INVALID, "%s: .zeros is %" PRIu64 "; give LUM_ZEROS_LITERAL, or leave it out",
                        function, zeros);
    return LUM_OK;
}
