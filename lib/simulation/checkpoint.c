/* Joins a checkpoint of the world with the subsystems' copies of what they keep outside it. */
#include "simulation/checkpoint.h"

#include "base/memory.h"
#include "world/checkpoint.h"

#include <stdlib.h>

struct lum_checkpoint {
    const lum_engine *engine;
    uint64_t tick, failures;
    lum_world_checkpoint *world;
    void *copies[]; /* by slot */
};

static size_t index_of(const lum_engine *engine, const lum_subsystem_slot *slot)
{
    return (size_t)(slot - engine->subsystems.slots);
}

static lum_status copy_state(lum_checkpoint *checkpoint)
{
    const lum_engine *engine = checkpoint->engine;
    if (!(checkpoint->world = lum_world_checkpoint_create(engine->world)))
        return lum_error_status();
    LUM_FOR_EACH_SUBSYSTEM(slot, engine, checkpoint) {
        if (slot->table->checkpoint(slot->state, &checkpoint->copies[index_of(engine, slot)]) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

lum_checkpoint *lum_simulation_checkpoint(lum_simulation *simulation)
{
    const lum_engine *engine = simulation->engine;
    lum_checkpoint *checkpoint =
        lum_allocate(1, sizeof *checkpoint + engine->subsystems.count * sizeof *checkpoint->copies, "a checkpoint");
    if (!checkpoint)
        return NULL;
    *checkpoint = (lum_checkpoint){ .engine = engine, .tick = simulation->tick, .failures = simulation->failures };
    if (copy_state(checkpoint) == LUM_OK)
        return checkpoint;
    lum_checkpoint_destroy(checkpoint);
    return NULL;
}

lum_status lum_simulation_rewind(lum_simulation *simulation, const lum_checkpoint *checkpoint)
{
    lum_engine *engine = simulation->engine;
    const uint64_t failures_of_frames = atomic_load(&engine->world->failures) - simulation->failures;
    if (lum_world_rewind(engine->world, checkpoint->world) != LUM_OK)
        return lum_error_status();
    LUM_FOR_EACH_SUBSYSTEM(slot, engine, rewind)
        slot->table->rewind(slot->state, checkpoint->copies[index_of(engine, slot)]);
    LUM_NOTIFY_SUBSYSTEMS(engine, rewound);
    lum_effects_rewind(&engine->effects, checkpoint->tick);
    atomic_store(&engine->world->failures, failures_of_frames + checkpoint->failures);
    simulation->failures = checkpoint->failures;
    simulation->tick = checkpoint->tick;
    return LUM_OK;
}

void lum_checkpoint_destroy(lum_checkpoint *checkpoint)
{
    if (!checkpoint)
        return;
    LUM_FOR_EACH_SUBSYSTEM(slot, checkpoint->engine, release) {
        void *copy = checkpoint->copies[index_of(checkpoint->engine, slot)];
        if (copy)
            slot->table->release(copy);
    }
    lum_world_checkpoint_destroy(checkpoint->world);
    free(checkpoint);
}
