/* The rules of prediction.h, and the repeat of a tick. */
#include "world/prediction.h"

#include "world/query.h"
#include "world/run_stage.h"

const lum_type *lum_system_unreplicated_write(const lum_world *world, const lum_system *system,
                                              const bool *is_replicated)
{
    for (size_t i = 0; i < system->accessed.count; i++) {
        const lum_type *type = lum_world_type_at(world, system->accessed.ids[i]);
        if (system->access[type->id] & LUM_ACCESS_WRITE && type->kind != LUM_KIND_EVENT &&
            (type->kind != LUM_KIND_COMPONENT || !is_replicated[type->id]))
            return type;
    }
    return NULL;
}

bool lum_world_predicts(const lum_world *world, const lum_table *table, const bool *is_replicated)
{
    LUM_FOR_EACH_SYSTEM(system, &world->schedule)
        if (system->is_predicted && lum_query_matches(system, table) &&
            !lum_system_unreplicated_write(world, system, is_replicated))
            return true;
    return false;
}

bool lum_prediction_skips_system(const lum_world *world, const lum_system *system)
{
    if (world->schedule.mode == LUM_RUN_AS_CLIENT)
        return system->is_servers;
    return !system->is_repeated || lum_system_unreplicated_write(world, system, world->schedule.is_replicated);
}

/* What a predicted system does to a replica is a guess, so it counts only where the server will correct it. */
bool lum_prediction_drops_change(const lum_world *world, const lum_system *system, lum_entity entity, size_t type_id)
{
    const lum_table *table = lum_store_table_of(&world->store, entity);
    const bool is_predicted = table && table->column_of[LUM_PREDICTED.id];
    if (world->schedule.mode == LUM_RUN_REPEAT)
        return !is_predicted || !world->schedule.is_replicated[type_id];
    return system->is_predicted && table && table->column_of[LUM_REPLICA.id] && !(is_predicted && type_id);
}

static bool has_work(const lum_world *world, lum_stage stage)
{
    for (lum_system *system = world->schedule.stages[stage].first_added; system; system = system->next_added) {
        if (lum_prediction_skips_system(world, system))
            continue;
        lum_cursor cursor = lum_query_begin(world, system, true);
        if (lum_query_next(&cursor, &(lum_batch_range){ 0 }))
            return true;
    }
    return false;
}

/* An observer takes all of it for the network's doing. */
void lum_world_repeat_predicted(lum_world *world)
{
    lum_schedule *schedule = &world->schedule;
    lum_observer *observer = world->observer;
    const lum_run_mode mode = schedule->mode;
    world->observer = NULL;
    schedule->mode = LUM_RUN_REPEAT;
    schedule->step = world->store.game_time.time_scale / world->store.game_time.tick_rate;
    for (size_t i = 0; i < LUM_STAGE_COUNT; i++)
        if (lum_stage_is_of_tick(lum_stage_order[i]) && has_work(world, lum_stage_order[i]))
            lum_stage_run(world, lum_stage_order[i], (float)schedule->step);
    schedule->mode = mode;
    world->observer = observer;
}
