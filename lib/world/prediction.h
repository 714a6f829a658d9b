/* Which systems run on a client that predicts, on which entities, and which of their changes count.
 *
 *                       in a tick                        in a repeat
 *     LUM_SYSTEM_SERVER     not at all                       not at all
 *     LUM_SYSTEM_PREDICTED  on all but the other replicas    on the predicted replicas
 *     any other             as usual                         not at all
 *
 * A repeat sees no events and emits none, and may change only what the next restore puts right. */
#pragma once

#include "world/world.h"

/* The first type that a system writes and that is not a replicated component, events apart; or NULL. `is_replicated`
 * goes by the types' ids. */
const lum_type *lum_system_unreplicated_write(const lum_world *world, const lum_system *system,
                                              const bool *is_replicated);

/* Whether a client would predict an entity of that table, if it owned it. */
bool lum_world_predicts(const lum_world *world, const lum_table *table, const bool *is_replicated);

/* Runs the stages of a tick as a repeat. The owner, on a client, as a tick begins. */
void lum_world_repeat_predicted(lum_world *world);

/* These are for a world whose mode is not LUM_RUN_ALL. */
bool lum_prediction_skips_system(const lum_world *world, const lum_system *system);
bool lum_prediction_drops_change(const lum_world *world, const lum_system *system, lum_entity entity, size_t type_id);

static inline bool lum_prediction_skips_table(lum_run_mode mode, const lum_system *system, const lum_table *table)
{
    return LUM_UNLIKELY(mode != LUM_RUN_ALL) && !table->column_of[LUM_PREDICTED.id] &&
           (mode == LUM_RUN_REPEAT || (system->is_predicted && table->column_of[LUM_REPLICA.id]));
}
