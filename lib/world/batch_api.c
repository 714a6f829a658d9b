/* The calls with which a system reads and writes its batch, and the world's singletons. */
#include "base/hash.h"
#include "base/sized_struct.h"
#include "world/access_check.h"
#include "world/event.h"

/* Even a main-thread system gets only the columns that it declares: the others may not be in this batch's table. A
 * batch is the first member of its visit. */
static const lum_type *declared(lum_caller *caller, lum_batch *batch, const char *function, lum_component component,
                                lum_component_kind kind, lum_access wanted)
{
    LUM_REQUIRE_ARGUMENT(batch, NULL);
    if (!lum_caller_enter(caller, batch->world, function))
        return NULL;
    caller->visit = (lum_system_call *)batch;
    const lum_type *type = lum_caller_type(caller, component, kind);
    if (!type || LUM_LIKELY(lum_system_may(caller->visit->system, type, wanted)))
        return type;
    lum_caller_refuse_access(caller, type, wanted);
    return NULL;
}

const void *lum_batch_read(lum_batch *batch, lum_component component)
{
    lum_caller caller;
    const lum_type *type = declared(&caller, batch, __func__, component, LUM_KIND_COMPONENT, LUM_ACCESS_READ);
    const lum_column *column = type ? lum_table_column(caller.visit->piece->table, type->id) : NULL;
    return column ? lum_column_value(column, caller.visit->piece->first) : NULL;
}

void *lum_batch_write(lum_batch *batch, lum_component component)
{
    lum_caller caller;
    const lum_type *type = declared(&caller, batch, __func__, component, LUM_KIND_COMPONENT, LUM_ACCESS_WRITE);
    lum_column *column = type ? lum_table_column(caller.visit->piece->table, type->id) : NULL;
    if (!column)
        return NULL;
    /* Under validation this fails the run, but a system does not expect NULL for a column that it has declared. */
    lum_caller_may_write(&caller, type);
    lum_caller_note_write(&caller, type);
    const lum_batch_range *piece = caller.visit->piece;
    if (lum_caller_marks_change(&caller, type))
        lum_store_stamp_rows(&batch->world->store, column, piece->first, piece->count);
    return lum_column_value(column, piece->first);
}

const void *lum_batch_events(lum_batch *batch, lum_component type, size_t *count)
{
    LUM_REQUIRE_ARGUMENT(count, NULL);
    *count = 0;
    lum_caller caller;
    const lum_type *event = declared(&caller, batch, __func__, type, LUM_KIND_EVENT, LUM_ACCESS_READ);
    if (!event)
        return NULL;
    if (!(caller.visit->system->access[event->id] & LUM_ACCESS_READ)) {
        lum_caller_refuse_access(&caller, event, LUM_ACCESS_READ);
        return NULL;
    }
    const lum_storage *storage = &batch->world->store.storages[event->id];
    const bool is_repeat = batch->world->schedule.mode == LUM_RUN_REPEAT;
    const size_t seen = lum_events_until(storage, is_repeat ? UINT64_MAX : caller.visit->system->last_run);
    *count = lum_events_count(storage) - seen;
    return *count ? storage->values.bytes + seen * event->size : event->initial;
}

lum_random lum_batch_random(const lum_batch *batch, lum_entity entity)
{
    LUM_REQUIRE_ARGUMENT(batch, (lum_random){ 0 });
    const uint64_t lasting_bits = entity.id & LUM_PROVISIONAL ? entity.id >> 32 << 32 : entity.id;
    return lum_world_random(batch->world,
                            lum_hash_step(((const lum_system_call *)batch)->system->name_hash, lasting_bits));
}

const void *lum_singleton_read(lum_world *world, lum_component singleton)
{
    lum_caller caller;
    const lum_type *type = lum_caller_open(&caller, world, __func__, singleton, LUM_KIND_SINGLETON, LUM_ACCESS_READ);
    return type ? world->store.storages[type->id].values.bytes : NULL;
}

void *lum_singleton_write(lum_world *world, lum_component singleton)
{
    lum_caller caller;
    const lum_type *type = lum_caller_open(&caller, world, __func__, singleton, LUM_KIND_SINGLETON, LUM_ACCESS_WRITE);
    return type ? lum_store_edit_singleton(&world->store, type->id) : NULL;
}
