/* A table of generational handles, for entities and for buffers. A handle is its slot's index, with the slot's
 * generation above it. A slot that has been through all its generations is retired, so no handle ever comes back. */
#pragma once

#include "base/vector.h"

#include <stdint.h>

enum {
    LUM_MAX_SLOTS = 1 << 28,
    LUM_LAST_GENERATION = UINT16_MAX,
};

/* Small, because finding an entity is mostly the cost of missing the cache here. */
typedef struct lum_slot {
    uint32_t row;        /* in a free or retired slot: the next such slot's index + 1, or 0 */
    uint16_t table;      /* 0 unless the slot is in use */
    uint16_t generation; /* of its handle, or in a free slot of its next one */
} lum_slot;

/* In each handle of the local world, so that none is also one of the simulation's. */
#define LUM_LOCAL_HANDLE (UINT64_C(1) << 62)

/* All zeroes is empty. */
typedef struct lum_slots {
    lum_vector records;
    uint32_t count;
    uint32_t live;
    uint32_t free, retired; /* the first one's index + 1, or 0 */
    uint64_t tag;           /* LUM_LOCAL_HANDLE, or 0 */
} lum_slots;

bool lum_slots_grow(lum_slots *slots, size_t count, const char *what);

static inline lum_slot *lum_slots_at(const lum_slots *slots, uint32_t index)
{
    return &LUM_ITEMS(&slots->records, lum_slot)[index];
}

static inline uint64_t lum_slots_handle(const lum_slots *slots, uint32_t index)
{
    return slots->tag | (uint64_t)lum_slots_at(slots, index)->generation << 32 | index;
}

/* NULL unless the handle is alive. */
static inline lum_slot *lum_slots_find(const lum_slots *slots, uint64_t handle)
{
    if ((uint32_t)handle >= slots->count)
        return NULL;
    lum_slot *slot = lum_slots_at(slots, (uint32_t)handle);
    return slot->generation == (handle ^ slots->tag) >> 32 && slot->table ? slot : NULL;
}

/* Makes sure that lum_slots_take can be called `count` times. Returns false after lum_fail has named `what`. */
__attribute__((nonnull)) static inline bool lum_slots_reserve(lum_slots *slots, size_t count, const char *what)
{
    return LUM_LIKELY(count <= slots->records.capacity / sizeof(lum_slot) - slots->count) ||
           lum_slots_grow(slots, count, what);
}

/* Takes a slot that has never been used. */
static inline uint64_t lum_slots_append(lum_slots *slots, uint16_t table, uint32_t row)
{
    const uint32_t index = slots->count++;
    *lum_slots_at(slots, index) = (lum_slot){ row, table, 1 };
    slots->live++;
    return slots->tag | UINT64_C(1) << 32 | index;
}

static inline uint64_t lum_slots_take(lum_slots *slots, uint16_t table, uint32_t row)
{
    if (!slots->free)
        return lum_slots_append(slots, table, row);
    const uint32_t index = slots->free - 1;
    lum_slot *slot = lum_slots_at(slots, index);
    slots->free = slot->row;
    *slot = (lum_slot){ row, table, slot->generation };
    slots->live++;
    return lum_slots_handle(slots, index);
}

static inline void lum_slots_release(lum_slots *slots, uint64_t handle)
{
    lum_slot *slot = lum_slots_at(slots, (uint32_t)handle);
    const bool spent = slot->generation == LUM_LAST_GENERATION;
    uint32_t *list = spent ? &slots->retired : &slots->free;
    *slot = (lum_slot){ *list, 0, (uint16_t)(slot->generation + !spent) };
    *list = (uint32_t)handle + 1;
    slots->live--;
}
