/* Chooses each tick's input record, and has the simulation's clients look on.
 *
 *     before   a save that has been loaded, or what the recording has; the physics step, if that has not begun
 *     input    the record is gathered, or read, and is applied and recorded
 *     tick     console commands, messages and the stages
 *     after    sound and the network, hashes, saves; and the next physics step begins
 *
 * These are the ticks that have not been run before, and each is confirmed before it runs. The timeline runs the rest.
 */
#include "engine/tick_runner.h"

#include "replay/determinism.h"
#include "replay/diff.h"
#include "replay/recorder.h"
#include "replay/replay.h"
#include "replay/rollback_check.h"
#include "save/saves.h"
#include "service/metrics.h"
#include "timeline/playback.h"
#include "timeline/replay_query.h"

#include <lumina/watchdog.h>

typedef struct lum_stepper {
    lum_status (*next_record)(lum_engine *engine, const void **record, size_t *size); /* NULL if none is left */
    lum_status (*check_tick)(lum_engine *engine);                                     /* it may be NULL */
} lum_stepper;

static lum_status prepare(lum_engine *engine)
{
    lum_recorder_catch_up(engine);
    return lum_simulation_prepare(engine->simulation);
}

static lum_status gather_record(lum_engine *engine, const void **record, size_t *size)
{
    if (prepare(engine) != LUM_OK || LUM_CALL_SUBSYSTEMS(engine, gather_input) != LUM_OK)
        return lum_error_status();
    return lum_input_take(engine->input, record, size);
}

/* The live input is gathered all the same, and thrown away, so that it does not pile up. */
static lum_status read_record(lum_engine *engine, const void **record, size_t *size)
{
    if (lum_replay_begin_tick(engine, record, size) != LUM_OK)
        return lum_error_status();
    if (!lum_diff_begin_tick(engine, *record, *size))
        *record = NULL;
    return *record ? gather_record(engine, &(const void *){ NULL }, &(size_t){ 0 }) : LUM_OK;
}

static lum_status check_hash(lum_engine *engine)
{
    if (lum_replay_end_tick(engine) != LUM_OK)
        return lum_error_status();
    lum_diff_end_tick(engine);
    return LUM_OK;
}

static const lum_stepper live = { gather_record, NULL }, replay = { read_record, check_hash };

static bool succeeds(lum_engine *engine, lum_status status)
{
    return status == LUM_OK || lum_engine_fail(engine, LUM_EXIT_FAILURE);
}

static void follow_tick(lum_engine *engine, const lum_stepper *stepper, bool is_sound)
{
    lum_timeline *timeline = lum_timeline_of(engine);
    if (!timeline->is_seeking)
        LUM_NOTIFY_SUBSYSTEMS(engine, present_tick);
    lum_checker_compare(engine, "the end of the tick");
    lum_recorder_end_tick(engine);
    if (stepper->check_tick)
        succeeds(engine, stepper->check_tick(engine));
    lum_checker_end_tick(engine);
    if (is_sound && succeeds(engine, lum_rollback_check_end_tick(engine))) {
        lum_saves_note_tick(engine, lum_world_tick(engine->world));
        lum_saves_serve(engine);
    }
    lum_timeline_end_tick(timeline);
    lum_watchdog_beat();
}

/* Returns false if there is no tick to run. */
static bool begin_tick(lum_engine *engine, const lum_stepper *stepper)
{
    lum_timeline *timeline = lum_timeline_of(engine);
    const void *record = NULL;
    size_t size = 0;
    if (!succeeds(engine, stepper->next_record(engine, &record, &size)))
        return false;
    if (!record && timeline->is_engaged)
        lum_playback_set_paused(timeline, true);
    else if (!record)
        lum_engine_request_exit(engine, 0);
    if (!record || !succeeds(engine, lum_rollback_check_begin_tick(engine, record, size)) ||
        !succeeds(engine, lum_simulation_take_input(engine->simulation, record, size)))
        return false;
    lum_recorder_begin_tick(engine, record, size);
    lum_timeline_begin_tick(timeline, record, size);
    lum_checker_compare(engine, "the physics step after it");
    return true;
}

bool lum_stepper_run_tick(lum_engine *engine, bool is_last)
{
    const lum_stepper *stepper = engine->is_replay ? &replay : &live;
    lum_simulation *simulation = engine->simulation;
    const lum_time began = lum_clock_now();
    lum_saves_deliver(engine);
    lum_timeline_catch_up(lum_timeline_of(engine));
    lum_replay_query_begin_tick(engine);
    const bool runs = begin_tick(engine, stepper);
    if (runs) {
        lum_simulation_confirm(simulation, simulation->tick + 1);
        follow_tick(engine, stepper, succeeds(engine, lum_simulation_run_tick(simulation)));
    }
    lum_replay_query_end_tick(engine, runs);
    if (runs && !is_last && !atomic_load(&engine->quitting))
        succeeds(engine, prepare(engine));
    if (runs)
        lum_metrics_note_tick(engine, began);
    return runs;
}
