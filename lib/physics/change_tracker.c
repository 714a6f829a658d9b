/* Compares the changed chunks of each table with the entities that were in them. */
#include "physics/change_tracker.h"

#include "world/checkpoint.h"
#include "world/raw_access.h"

static const char what[] = "the list of colliders";

typedef struct scan {
    const lum_component *watched;
    uint64_t since;
    lum_change_visitor *visit;
    void *data;
} scan;

static size_t index_end(const lum_change_tracker *tracker, const lum_world *world)
{
    return LUM_MAX(lum_world_table_end(world), LUM_ITEM_COUNT(&tracker->tables, lum_vector));
}

/* NULL unless a table has this index, and has rows with the component. */
static lum_table *table_at(const lum_change_tracker *tracker, const lum_world *world, size_t index)
{
    lum_table *table = index < lum_world_table_end(world) ? lum_world_table(world, index) : NULL;
    return table && table->count && table->column_of[tracker->watched->id] ? table : NULL;
}

static size_t known_count(const lum_change_tracker *tracker, size_t index)
{
    return index < LUM_ITEM_COUNT(&tracker->tables, lum_vector)
               ? LUM_ITEM_COUNT(&LUM_ITEMS(&tracker->tables, lum_vector)[index], lum_entity)
               : 0;
}

static size_t next_changed(const lum_component *watched, lum_table *table, uint64_t since, size_t first)
{
    size_t chunk = lum_chunks_for(table->count);
    for (; watched->id; watched++)
        if (table->column_of[watched->id])
            chunk = lum_column_next_changed(lum_table_column(table, watched->id), since, first, chunk);
    return chunk;
}

bool lum_tracker_has_changes(const lum_change_tracker *tracker, const lum_world *world, uint64_t since)
{
    for (size_t index = 0, end = index_end(tracker, world); index < end; index++) {
        lum_table *table = table_at(tracker, world, index);
        if ((table ? table->count : 0) != known_count(tracker, index) ||
            (table && next_changed(tracker->watched, table, since, 0) < lum_chunks_for(table->count)))
            return true;
    }
    return false;
}

static lum_status scan_chunk(const scan *self, lum_entity *known, const lum_table *table, size_t chunk)
{
    for (size_t row = chunk * LUM_CHUNK_ROWS; row < LUM_MIN((chunk + 1) * LUM_CHUNK_ROWS, table->count); row++) {
        const lum_entity before = known[row], entity = known[row] = lum_table_entities(table)[row];
        if ((before.id && before.id != entity.id && self->visit(self->data, before) != LUM_OK) ||
            self->visit(self->data, entity) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

/* Entries past the length of `known` are zero. */
static lum_status scan_table(const scan *self, lum_vector *known, lum_table *table)
{
    const size_t count = table ? table->count : 0;
    if (!lum_vector_reserve(known, count * sizeof(lum_entity), what))
        return lum_error_status();
    lum_entity *entities = LUM_ITEMS(known, lum_entity);
    for (size_t row = count; row < LUM_ITEM_COUNT(known, lum_entity); entities[row++].id = 0)
        if (entities[row].id && self->visit(self->data, entities[row]) != LUM_OK)
            return lum_error_status();
    known->length = count * sizeof(lum_entity);
    for (size_t chunk = 0;
         table && (chunk = next_changed(self->watched, table, self->since, chunk)) < lum_chunks_for(count); chunk++)
        if (scan_chunk(self, entities, table, chunk) != LUM_OK)
            return lum_error_status();
    return LUM_OK;
}

lum_status lum_tracker_scan(lum_change_tracker *tracker, const lum_world *world, uint64_t since,
                            lum_change_visitor *visit, void *data)
{
    const scan self = { tracker->watched, since, visit, data };
    for (size_t index = 0, end = index_end(tracker, world); index < end; index++) {
        lum_table *table = table_at(tracker, world, index);
        if (!table && !known_count(tracker, index))
            continue;
        const size_t size = LUM_MAX(tracker->tables.length, (index + 1) * sizeof(lum_vector));
        if (!lum_vector_reserve(&tracker->tables, size, what))
            return lum_error_status();
        tracker->tables.length = size;
        if (scan_table(&self, &LUM_ITEMS(&tracker->tables, lum_vector)[index], table) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

void lum_tracker_free(lum_change_tracker *tracker)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&tracker->tables, lum_vector); i++)
        lum_vector_free(&LUM_ITEMS(&tracker->tables, lum_vector)[i]);
    lum_vector_free(&tracker->tables);
}
