/* The stages of a tick, and what happens at its end. */
#include "world/tick.h"

#include "world/access_check.h"
#include "world/buffer.h"
#include "world/entity.h"
#include "world/event.h"
#include "world/hierarchy.h"
#include "world/observer.h"
#include "world/run_stage.h"

#include <lumina/log.h>

enum {
    TICKS_BETWEEN_TRIMS = 256
};

static bool is_persistent(const lum_table *table)
{
    return table->column_of[LUM_PERSISTENT.id];
}

/* A survivor whose parent is about to go becomes a root, where it stands. */
static void free_survivors(lum_world *world, const lum_table *table)
{
    const lum_store *store = &world->store;
    for (uint32_t row = 0; is_persistent(table) && table->column_of[LUM_FAMILY.id] && row < table->count; row++) {
        const lum_entity entity = lum_table_entities(table)[row];
        const lum_family *family = lum_store_value(store, entity, LUM_FAMILY.id);
        if (family->parent.id && !lum_store_value(store, family->parent, LUM_PERSISTENT.id))
            lum_family_make_root(world, entity);
    }
}

static lum_status change_level(lum_world *world)
{
    lum_store *store = &world->store;
    for (size_t i = 0; i < lum_store_table_count(store); i++)
        free_survivors(world, lum_store_table_in_order(store, i));
    for (size_t i = 0; i < lum_store_table_count(store); i++) {
        const lum_table *table = lum_store_table_in_order(store, i);
        while (!is_persistent(table) && table->count)
            lum_entity_destroy_now(world, lum_table_entities(table)[table->count - 1], NULL, NULL);
    }
    const lum_level_begun begun = { .level = store->game_time.next_level };
    store->game_time.level_ends = false;
    store->game_time.next_level = 0;
    return lum_event_emit_now(world, (lum_entity){ 0 }, lum_world_type(world, LUM_LEVEL_BEGUN), &begun);
}

/* So that the world's size follows what it holds, and not the most that it has ever held. */
static void trim(lum_world *world)
{
    for (size_t i = 0; i < lum_store_table_count(&world->store); i++)
        lum_table_trim(lum_store_table_in_order(&world->store, i));
    lum_deferral_trim(&world->deferral, lum_store_version(&world->store));
}

static lum_status finish_stages(lum_world *world)
{
    if (lum_family_propagate(world) != LUM_OK)
        return lum_error_status();
    lum_observe(world, LUM_CAUSE_ENGINE, "the hierarchy");
    return world->store.game_time.level_ends ? change_level(world) : LUM_OK;
}

void lum_tick_run(lum_world *world)
{
    lum_game_time *game_time = &world->store.game_time;
    world->schedule.step = game_time->time_scale / game_time->tick_rate;
    game_time->time += world->schedule.step;
    atomic_fetch_add(&world->tick, 1);

    world->outside_tick = false;
    world->in_tick = true;
    for (size_t i = 0; i < LUM_STAGE_COUNT; i++)
        if (lum_stage_is_of_tick(lum_stage_order[i]))
            lum_stage_run(world, lum_stage_order[i], (float)world->schedule.step);
    world->schedule.halt_before = NULL;
    world->schedule.is_halted = false;
    world->schedule.mode = LUM_RUN_ALL;
    if (finish_stages(world) != LUM_OK) {
        atomic_fetch_add(&world->failures, 1);
        LUM_LOG_ERROR("world", "cannot finish the tick: %s", lum_error_message());
    }
    lum_observe(world, LUM_CAUSE_ENGINE, "the level change");
    lum_buffers_sweep(world);
    lum_events_drop_delivered(world);
    lum_observe(world, LUM_CAUSE_ENGINE, "the end of the tick");
    if (lum_world_tick(world) % TICKS_BETWEEN_TRIMS == 0)
        trim(world);
    world->outside_tick = world->started;
    world->in_tick = false;
}

lum_status lum_world_step(lum_world *world)
{
    if (lum_caller_require_rest(world, __func__) != LUM_OK)
        return lum_error_status();
    if (world->engine)
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s: this world's engine runs its ticks", __func__);
    const uint64_t failures = atomic_load(&world->failures);
    lum_tick_run(world);
    lum_local_end_frame(world->local);
    if (atomic_load(&world->failures) == failures)
        return LUM_OK;
    return lum_fail(LUM_ERROR_FAILED, "a system failed in tick %llu; the log names it",
                    (unsigned long long)lum_world_tick(world));
}

static lum_status set_time_scale_now(lum_world *world, lum_entity none, const lum_type *no_type, const void *scale)
{
    (void)none, (void)no_type;
    world->store.game_time.time_scale = *(const double *)scale;
    return LUM_OK;
}

lum_status lum_world_set_time_scale(lum_world *world, double scale)
{
    lum_caller caller;
    if (lum_caller_require_simulation(world, __func__) != LUM_OK || !lum_caller_enter(&caller, world, __func__))
        return lum_error_status();
    if (!lum_time_scale_is_valid(scale))
        return lum_fail(LUM_ERROR_INVALID, "the time scale cannot be %g; the limits are 0 and 1,000", scale);
    return lum_caller_change(&caller, set_time_scale_now, (lum_entity){ 0 }, NULL, &scale, sizeof scale);
}

double lum_world_time_scale(lum_world *world)
{
    lum_caller caller;
    return lum_caller_enter(&caller, world, __func__) ? lum_world_simulation(world)->store.game_time.time_scale : 0;
}

static lum_status change_level_now(lum_world *world, lum_entity none, const lum_type *no_type, const void *level)
{
    (void)none, (void)no_type;
    world->store.game_time.level_ends = true;
    world->store.game_time.next_level = *(const uint64_t *)level;
    return LUM_OK;
}

lum_status lum_world_change_level(lum_world *world, uint64_t level)
{
    lum_caller caller;
    if (lum_caller_require_simulation(world, __func__) != LUM_OK || !lum_caller_enter(&caller, world, __func__))
        return lum_error_status();
    return lum_caller_change(&caller, change_level_now, (lum_entity){ 0 }, NULL, &level, sizeof level);
}
