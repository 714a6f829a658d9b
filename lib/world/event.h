/* Events. Each bears the store's clock, so a reader's share is simply what is newer than its last run. An event is
 * dropped once every reader has run since. */
#pragma once

#include "world/world.h"

/* Appends an event at once. It is a lum_apply. */
lum_status lum_event_emit_now(lum_world *world, lum_entity none, const lum_type *type, const void *event);

/* How many of a type's events every reader has seen; with `ticks_only`, every reader in the stages of a tick. */
size_t lum_events_delivered(const lum_world *world, const lum_type *type, bool ticks_only);

/* How many were emitted by the time that the clock read `clock`. */
size_t lum_events_until(const lum_storage *storage, uint64_t clock);

void lum_events_drop_delivered(lum_world *world);

/* Takes back all but a type's first `count` events, before any system has seen them. */
void lum_events_retract(lum_world *world, const lum_type *type, size_t count);

static inline size_t lum_events_count(const lum_storage *storage)
{
    return LUM_ITEM_COUNT(&storage->stamps, uint64_t);
}
