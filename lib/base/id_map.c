/* Implements the id map with open addressing, at most half full. A removal moves later entries back, so there are no
 * tombstones. */
#include "base/id_map.h"

#include "base/memory.h"

#include <stdlib.h>

/* The id's entry, or the empty one where it would go. */
static lum_id_map_entry *entry_for(const lum_id_map *index, uint64_t id)
{
    size_t at = lum_id_map_home(index, id);
    while (index->entries[at].value && index->entries[at].id != id)
        at = (at + 1) & (index->capacity - 1);
    return &index->entries[at];
}

void *lum_id_map_find(const lum_id_map *index, uint64_t id)
{
    return index->count ? entry_for(index, id)->value : NULL;
}

bool lum_id_map_add(lum_id_map *index, uint64_t id, void *value, const char *what)
{
    if (index->count >= index->capacity / 2) {
        lum_id_map larger = { .capacity = index->capacity ? index->capacity * 2 : 16, .count = index->count };
        if (!(larger.entries = lum_allocate(larger.capacity, sizeof *larger.entries, what)))
            return false;
        for (size_t i = 0; i < index->capacity; i++)
            if (index->entries[i].value)
                *entry_for(&larger, index->entries[i].id) = index->entries[i];
        free(index->entries);
        *index = larger;
    }
    *entry_for(index, id) = (lum_id_map_entry){ id, value };
    index->count++;
    return true;
}

void lum_id_map_remove(lum_id_map *index, uint64_t id)
{
    const size_t mask = index->capacity - 1;
    size_t hole = (size_t)(entry_for(index, id) - index->entries);
    for (size_t at = (hole + 1) & mask; index->entries[at].value; at = (at + 1) & mask) {
        if (((at - lum_id_map_home(index, index->entries[at].id)) & mask) >= ((at - hole) & mask)) {
            index->entries[hole] = index->entries[at];
            hole = at;
        }
    }
    index->entries[hole].value = NULL;
    index->count--;
}

void lum_id_map_free(lum_id_map *index, void (*release)(void *value))
{
    for (size_t i = 0; release && i < index->capacity; i++)
        if (index->entries[i].value)
            release(index->entries[i].value);
    free(index->entries);
    *index = (lum_id_map){ 0 };
}
