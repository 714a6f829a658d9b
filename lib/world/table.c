/* Makes tables, and grows them. */
#include "world/table.h"

#include "base/memory.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    FIRST_CAPACITY = 8,
    WORTH_TRIMMING = 256 * 1024, /* bytes */
};

lum_table *lum_table_create(const lum_type *const *types, size_t count)
{
    lum_table *table = lum_allocate(1, sizeof *table + (count + 1) * sizeof(lum_column), "a table of entities");
    if (!table)
        return NULL;
    table->column_count = (uint16_t)(count + 1);
    table->columns[0].size = sizeof(lum_entity);
    for (size_t i = 0; i < count; i++) {
        table->columns[i + 1] = (lum_column){ .size = types[i]->size, .type = types[i] };
        table->column_of[types[i]->id] = (uint8_t)(i + 1);
        table->signature += types[i]->name_hash;
    }
    return table;
}

void lum_table_destroy(lum_table *table)
{
    for (size_t i = 0; table && i < table->column_count; i++) {
        lum_vector_free(&table->columns[i].values);
        lum_vector_free(&table->columns[i].stamps);
        lum_versions_free(&table->columns[i].versions);
    }
    free(table);
}

/* A tag's column gets a byte, so that having one gives a pointer like any other. New stamps are zero. */
bool lum_table_grow(lum_table *table, size_t more)
{
    size_t capacity = LUM_MAX(table->capacity, FIRST_CAPACITY);
    while (capacity < table->count + more)
        capacity *= 2;
    for (size_t i = 0; i < table->column_count; i++) {
        lum_column *column = &table->columns[i];
        const char *what = column->type ? column->type->name : "entities";
        if (!lum_vector_reserve(&column->values, LUM_MAX(capacity * column->size, 1), what) ||
            !lum_vector_reserve(&column->stamps, lum_chunks_for(capacity) * sizeof(lum_stamp_cell), what) ||
            !lum_versions_reserve(&column->versions, lum_chunks_for(capacity)))
            return false;
    }
    table->capacity = (uint32_t)capacity;
    return true;
}

/* An eighth to spare keeps a table whose size wavers from losing the same pages again and again. */
void lum_table_trim(lum_table *table)
{
    const size_t page = lum_page_size();
    for (const lum_column *column = table->columns; column < table->columns + table->column_count; column++) {
        const uintptr_t start = (uintptr_t)column->values.bytes;
        const uintptr_t begin = lum_align_up(start + (table->count + table->count / 8) * column->size, page);
        const uintptr_t end = (start + column->values.capacity) / page * page;
        if (end >= begin + WORTH_TRIMMING)
            madvise(column->values.bytes + (begin - start), end - begin, MADV_DONTNEED);
    }
}

void lum_column_set_chunks(lum_column *column, size_t first, size_t end, uint64_t stamp, uint64_t version)
{
    lum_stamp_cell *stamps = LUM_ITEMS(&column->stamps, lum_stamp_cell);
    for (size_t chunk = first; chunk < end; chunk++)
        atomic_store_explicit(&stamps[chunk], stamp, memory_order_relaxed);
    lum_versions_raise(&column->versions, first, end, version);
}

void lum_table_set_chunks(lum_table *table, size_t first, size_t end, uint64_t stamp, uint64_t version)
{
    for (size_t i = 0; i < table->column_count; i++)
        lum_column_set_chunks(&table->columns[i], first, end, stamp, version);
}

bool lum_table_changed(const lum_table *table, const lum_column *column, uint32_t first, uint32_t count, uint64_t since)
{
    for (size_t chunk = first / LUM_CHUNK_ROWS; chunk < lum_chunks_for((size_t)first + count); chunk++)
        if (lum_column_stamp_of(column, chunk) > since || lum_column_stamp_of(&table->columns[0], chunk) > since)
            return true;
    return false;
}
