/* Creates the simulation, and runs its ticks. */
#include "simulation/simulation.h"

#include "base/memory.h"
#include "world/observer.h"
#include "world/tick.h"

#include <stdlib.h>

static void announce_restore(lum_world *world)
{
    LUM_NOTIFY_SUBSYSTEMS(world->engine, restored);
    if (!world->in_tick)
        lum_observe(world, LUM_CAUSE_ENGINE, "load");
}

lum_status lum_simulation_create(lum_engine *engine, const lum_world_desc *desc)
{
    if (!(engine->simulation = lum_allocate(1, sizeof *engine->simulation, "the simulation")) ||
        !(engine->world = lum_world_create(desc)) || !(engine->input = lum_input_create(engine->world)))
        return lum_error_status();
    engine->simulation->engine = engine->world->engine = engine;
    engine->world->on_restore = announce_restore;
    return lum_subsystems_create(engine);
}

void lum_simulation_destroy(lum_engine *engine)
{
    lum_effects_rewind(&engine->effects, 0);
    lum_subsystems_destroy(engine);
    lum_input_destroy(engine->input);
    if (engine->world)
        engine->world->engine = NULL;
    lum_world_destroy(engine->world);
    free(engine->simulation);
    engine->input = NULL;
    engine->world = NULL;
    engine->simulation = NULL;
}

lum_status lum_simulation_prepare(lum_simulation *simulation)
{
    return LUM_CALL_SUBSYSTEMS(simulation->engine, prepare_tick);
}

lum_status lum_simulation_take_input(lum_simulation *simulation, const void *record, size_t size)
{
    lum_engine *engine = simulation->engine;
    simulation->failures_before_tick = atomic_load(&engine->world->failures);
    lum_observe(engine->world, LUM_CAUSE_ENGINE, LUM_CAUSE_OUTSIDE_TICK);
    if (lum_simulation_prepare(simulation) != LUM_OK || lum_input_apply(engine->input, record, size) != LUM_OK)
        return lum_error_status();
    lum_observe_before_stages(engine->world, LUM_CAUSE_ENGINE, "the input");
    LUM_FOR_EACH_SUBSYSTEM(slot, engine, take_input) {
        if (slot->table->take_input(slot->state) != LUM_OK)
            return lum_error_status();
        lum_observe_before_stages(engine->world, LUM_CAUSE_ENGINE, slot->table->name);
    }
    return LUM_OK;
}

static void begin_tick(lum_engine *engine)
{
    LUM_FOR_EACH_SUBSYSTEM(slot, engine, begin_tick) {
        slot->table->begin_tick(slot->state);
        lum_observe_before_stages(engine->world, LUM_CAUSE_ENGINE, slot->table->name);
    }
}

static lum_status end_tick(lum_engine *engine)
{
    LUM_FOR_EACH_SUBSYSTEM(slot, engine, end_tick) {
        if (slot->table->end_tick(slot->state) != LUM_OK)
            return lum_error_status();
        lum_observe(engine->world, LUM_CAUSE_ENGINE, slot->table->name);
    }
    return LUM_OK;
}

lum_status lum_simulation_run_tick(lum_simulation *simulation)
{
    lum_engine *engine = simulation->engine;
    lum_effects_begin_tick(engine, ++simulation->tick);
    engine->world->outside_tick = false;
    engine->world->in_tick = true;
    begin_tick(engine);
    lum_tick_run(engine->world);
    lum_error outcome;
    lum_error_keep(&outcome, end_tick(engine));
    lum_effects_end_tick(engine);
    simulation->failures += atomic_load(&engine->world->failures) - simulation->failures_before_tick;
    return lum_error_raise(&outcome);
}

lum_status lum_simulation_step(lum_simulation *simulation, const void *record, size_t size)
{
    const lum_status status = lum_simulation_take_input(simulation, record, size);
    return status == LUM_OK ? lum_simulation_run_tick(simulation) : status;
}

void lum_simulation_confirm(lum_simulation *simulation, uint64_t tick)
{
    lum_effects_confirm(simulation->engine, tick);
}
