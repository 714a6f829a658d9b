/* Goes through the tables and the storages, skipping by their versions. */
#include "world/state_walk.h"

#include "world/checkpoint.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct walk {
    uint64_t since;
    lum_run_visitor *visit;
    void *data;
} walk;

static size_t next_chunk(const walk *self, const lum_versions *versions, size_t first, size_t end)
{
    return self->since ? lum_versions_next(versions, self->since, first, end) : first;
}

static bool walk_column(const walk *self, const lum_table *table, const lum_column *column)
{
    const size_t end = lum_chunks_for(table->count);
    for (size_t chunk = 0; (chunk = next_chunk(self, &column->versions, chunk, end)) < end; chunk++) {
        const size_t row = chunk * LUM_CHUNK_ROWS;
        const lum_value_run run = { column->type, lum_column_value(column, row),
                                    LUM_MIN(table->count - row, (size_t)LUM_CHUNK_ROWS),
                                    .entities = lum_table_entities(table) + row };
        if (!self->visit(self->data, &run))
            return false;
    }
    return true;
}

static bool walk_buffer(const walk *self, const lum_type *type, const lum_buffer_body *body, lum_buffer buffer)
{
    const size_t count = body->values.length / type->size, length = lum_chunk_length_of(type);
    const size_t end = (count + length - 1) / length;
    for (size_t chunk = 0; (chunk = next_chunk(self, &body->versions, chunk, end)) < end; chunk++) {
        const size_t first = chunk * length;
        const lum_value_run run = { type, body->values.bytes + first * type->size, LUM_MIN(count - first, length),
                                    .buffer = buffer, .first = first };
        if (!self->visit(self->data, &run))
            return false;
    }
    return true;
}

/* A singleton may be written through a pointer that has been kept, so its version does not tell. */
static bool walk_storage(const walk *self, const lum_type *type, const lum_storage *storage)
{
    if (type->kind != LUM_KIND_BUFFER)
        return !storage->values.length ||
               self->visit(self->data, &(lum_value_run){ type, storage->values.bytes,
                                                         .count = storage->values.length / type->size });
    const size_t end = storage->slots.count;
    for (size_t slot = 0; (slot = next_chunk(self, &storage->versions, slot, end)) < end; slot++)
        if (!walk_buffer(self, type, lum_storage_body(storage, (uint32_t)slot),
                         (lum_buffer){ lum_slots_handle(&storage->slots, (uint32_t)slot) }))
            return false;
    return true;
}

void lum_world_walk(const lum_world *world, uint64_t since, lum_run_visitor *visit, void *data)
{
    const walk self = { since, visit, data };
    for (size_t i = 0; i < lum_store_table_count(&world->store); i++) {
        const lum_table *table = lum_store_table_in_order(&world->store, i);
        for (size_t j = 1; j < table->column_count; j++)
            if (!walk_column(&self, table, &table->columns[j]))
                return;
    }
    for (size_t id = 0; id < world->type_end; id++) {
        const lum_type *type = lum_world_type_at(world, id);
        if (type && type->size && type->kind != LUM_KIND_COMPONENT &&
            !walk_storage(&self, type, &world->store.storages[id]))
            return;
    }
}

uint64_t lum_value_run_key(const lum_value_run *run, size_t row)
{
    const uint64_t key = lum_hash_step(run->type->name_hash, run->entities ? run->entities[row].id : run->buffer.id);
    return run->buffer.id ? lum_hash_step(key, run->first + row) : key;
}

void lum_value_run_describe(const lum_value_run *run, size_t row, const lum_world *world, lum_text *text)
{
    char number[64];
    if (run->entities) {
        const lum_name *name = lum_store_value(&world->store, run->entities[row], LUM_NAME.id);
        snprintf(number, sizeof number, "%#" PRIx64, run->entities[row].id);
        const char *owner = name ? name->text : number;
        lum_text_add_terminal(text, owner, strlen(owner));
        lum_text_add_string(text, ".");
    }
    lum_text_add_terminal(text, run->type->name, strlen(run->type->name));
    if (run->buffer.id) {
        snprintf(number, sizeof number, "(%#" PRIx64 ")[%zu]", run->buffer.id, run->first + row);
        lum_text_add_string(text, number);
    }
}

lum_entity lum_world_entity_with_index(const lum_world *world, uint32_t index)
{
    const lum_slots *slots = &world->store.entities;
    return (lum_entity){ index < slots->count && lum_slots_at(slots, index)->table ? lum_slots_handle(slots, index)
                                                                                   : 0 };
}
