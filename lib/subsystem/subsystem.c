/* Makes, finds and destroys the states of an engine's subsystems. */
#include "base/memory.h"
#include "subsystem/engine_state.h"

#include <stdlib.h>

lum_status lum_subsystems_init(lum_engine *engine, const lum_subsystem *const *tables, size_t count)
{
    lum_subsystems *all = &engine->subsystems;
    if (!(all->slots = lum_allocate(count, sizeof *all->slots, "the subsystems")))
        return lum_error_status();
    for (; all->count < count; all->count++) {
        const lum_subsystem *table = tables[all->count];
        all->slots[all->count].table = table;
        if (table->size && !(all->slots[all->count].state = lum_allocate(1, table->size, table->name)))
            return lum_error_status();
    }
    for (const lum_subsystem_slot *slot = all->slots; slot < all->slots + count; slot++)
        if (slot->table->init && slot->table->init(slot->state, engine) != LUM_OK)
            return lum_error_status();
    return LUM_OK;
}

void lum_subsystems_free(lum_engine *engine)
{
    lum_subsystems *all = &engine->subsystems;
    while (all->count) {
        const lum_subsystem_slot *slot = &all->slots[--all->count];
        if (slot->table->free)
            slot->table->free(slot->state);
        free(slot->state);
    }
    free(all->slots);
}

lum_status lum_subsystems_create(lum_engine *engine)
{
    for (lum_subsystems *all = &engine->subsystems; all->created < all->count; all->created++) {
        const lum_subsystem_slot *slot = &all->slots[all->created];
        if (slot->table->create && slot->table->create(slot->state, engine) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

void lum_subsystems_destroy(lum_engine *engine)
{
    LUM_NOTIFY_SUBSYSTEMS_REVERSED(engine, destroy);
    engine->subsystems.created = 0;
}

lum_status lum_subsystems_begin_reload(lum_engine *engine)
{
    LUM_FOR_EACH_SUBSYSTEM(slot, engine, begin_reload) {
        if (slot->table->begin_reload(slot->state) == LUM_OK)
            continue;
        lum_error failure;
        lum_error_keep(&failure, lum_error_status());
        for (const lum_subsystem_slot *begun = slot; begun > engine->subsystems.slots;)
            if ((--begun)->table->abort_reload)
                begun->table->abort_reload(begun->state);
        return lum_error_raise(&failure);
    }
    return LUM_OK;
}

void *lum_subsystem_state(const lum_engine *engine, const lum_subsystem *table)
{
    const lum_subsystem_slot *slot = engine->subsystems.slots;
    while (slot->table != table)
        slot++;
    return slot->state;
}

void *lum_subsystem_require(const lum_engine *engine, const lum_subsystem *table, const char *function)
{
    for (size_t i = 0; engine && i < engine->subsystems.created; i++)
        if (engine->subsystems.slots[i].table == table)
            return engine->subsystems.slots[i].state;
    lum_fail(LUM_ERROR_INVALID, "%s: the engine is %s", function, engine ? "not running" : "NULL");
    return NULL;
}
