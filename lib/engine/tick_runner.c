/* Chooses each tick's input record, and has the simulation's clients look on.
 *
 *     before   a save that has been loaded, or what the recording has; the physics step, if that has not begun
 *     input    the record is gathered, or read, and is applied and recorded
 *     tick     console commands, messages and the stages
 *     after    sound and the network, hashes, saves; and the next physics step begins
 *
 * Neither stepper here rewinds, so each confirms a tick before it runs. */
#include "engine/tick_runner.h"

#include "replay/determinism.h"
#include "replay/recorder.h"
#include "replay/replay.h"
#include "save/saves.h"
#include "service/metrics.h"
#include "simulation/simulation.h"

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
    const lum_status status = lum_replay_begin_tick(engine, record, size);
    return status == LUM_OK && *record ? gather_record(engine, &(const void *){ NULL }, &(size_t){ 0 }) : status;
}

static const lum_stepper live = { gather_record, NULL }, replay = { read_record, lum_replay_end_tick };

static bool succeeds(lum_engine *engine, lum_status status)
{
    return status == LUM_OK || lum_engine_fail(engine, LUM_EXIT_FAILURE);
}

static void follow_tick(lum_engine *engine, const lum_stepper *stepper, bool is_sound)
{
    LUM_NOTIFY_SUBSYSTEMS(engine, present_tick);
    lum_checker_compare(engine, "the end of the tick");
    lum_recorder_end_tick(engine);
    if (stepper->check_tick)
        succeeds(engine, stepper->check_tick(engine));
    lum_checker_end_tick(engine);
    if (is_sound)
        lum_saves_serve(engine, true);
    lum_watchdog_beat();
}

bool lum_stepper_run_tick(lum_engine *engine, bool is_last)
{
    const lum_stepper *stepper = engine->is_replay ? &replay : &live;
    lum_simulation *simulation = engine->simulation;
    const lum_time began = lum_clock_now();
    const void *record = NULL;
    size_t size = 0;
    lum_saves_deliver(engine);
    if (!succeeds(engine, stepper->next_record(engine, &record, &size)) || !record ||
        !succeeds(engine, lum_simulation_take_input(simulation, record, size))) {
        lum_engine_request_exit(engine, 0);
        return false;
    }
    lum_recorder_begin_tick(engine, record, size);
    lum_checker_compare(engine, "the physics step after it");
    lum_simulation_confirm(simulation, simulation->tick + 1);
    follow_tick(engine, stepper, succeeds(engine, lum_simulation_run_tick(simulation)));
    if (!is_last && !atomic_load(&engine->quitting))
        succeeds(engine, prepare(engine));
    lum_metrics_note_tick(engine, began);
    return true;
}
