/* Changes that wait for a barrier.
 *
 * Each batch lists its own, and the lists are applied in the order of the systems and then of their batches. So neither
 * the number of workers nor their timing shows in the result.
 *
 * That holds for the handles of new entities too, which therefore cannot be known before the barrier. A batch gets a
 * provisional one. At the barrier, the descriptions of the types lead to every place where it can have been stored, and
 * it is replaced there. One that was taken out of the world is still understood while its birth is among the latest. */
#pragma once

#include "base/arena.h"
#include "world/type_info.h"
#include "world/versions.h"

typedef struct lum_system lum_system;
typedef struct lum_system_call lum_system_call;
typedef struct lum_change lum_change;

#define LUM_PROVISIONAL (UINT64_C(1) << 63)
#define LUM_LOCAL_PROVISIONAL (UINT64_C(3) << 62) /* the whole upper half of such a handle in the local world */

/* LUM_ERROR_NOT_FOUND means that the entity is dead. */
typedef lum_status lum_apply(lum_world *world, lum_entity entity, const lum_type *type, const void *payload);

/* All zeroes is empty. */
typedef struct lum_change_list {
    lum_change *first, *last;
} lum_change_list;

typedef struct lum_outbox {
    lum_change_list changes, events;
    uint32_t births;
} lum_outbox;

typedef struct lum_birth {
    lum_entity provisional, lasting;
} lum_birth;

typedef struct lum_deferral {
    lum_outbox owners_outbox;
    lum_vector births;             /* a ring of provisional and lasting handles */
    lum_versions versions;         /* of the ring */
    uint32_t settled;              /* `promised`, as of the last barrier */
    size_t load;                   /* the bytes of changes applied since the arenas were last recycled */
    size_t peak_load, recent_load; /* the greatest since the arenas were made, and since the last trim */
    _Atomic uint32_t promised LUM_CACHE_ALIGNED;
    lum_arenas arenas LUM_CACHE_ALIGNED;
} lum_deferral;

/* Appends a change, and returns room for its payload, or NULL after lum_fail. */
void *lum_defer(lum_world *world, lum_change_list *list, lum_apply *apply, lum_entity entity, const lum_type *type,
                size_t size);

/* Applies a list and empties it. A change that fails counts against `system`. */
void lum_defer_apply(lum_world *world, lum_change_list *list, lum_system *system);

/* Brackets the applying of lists that may create entities. What has been written since the clock read `since` is then
 * searched for provisional handles. */
void lum_defer_open_barrier(lum_world *world, lum_system *system);
void lum_defer_close_barrier(lum_world *world, uint64_t since);

/* A provisional handle. Its upper half is `salt`, which should be the same on every run; its lower half is not. */
lum_entity lum_defer_promise(lum_world *world, uint64_t salt);
void lum_defer_fulfil(lum_world *world, lum_entity provisional, lum_entity lasting);

lum_entity lum_defer_look_up(const lum_world *world, lum_entity provisional);

/* Replaces the provisional handles, whose entities have been born, in `count` values. Returns whether it has. */
bool lum_defer_resolve_values(const lum_world *world, const lum_type *type, void *values, size_t count);

/* Takes back the memory of all lists, which have been applied. */
void lum_deferral_recycle(lum_deferral *deferral);

/* Frees what only a burst of changes needed, if there has been none like it since the last call. Between ticks. */
void lum_deferral_trim(lum_deferral *deferral, uint64_t version);

void lum_deferral_free(lum_deferral *deferral);

/* The lasting handle, if there is one yet. */
static inline lum_entity lum_world_resolve(const lum_world *world, lum_entity entity)
{
    return LUM_UNLIKELY(entity.id & LUM_PROVISIONAL) ? lum_defer_look_up(world, entity) : entity;
}

/* As much of a handle as is the same on every run. */
static inline uint64_t lum_entity_steady_part(lum_entity entity)
{
    return entity.id & LUM_PROVISIONAL ? entity.id >> 32 << 32 : entity.id;
}
