/* Steps, rewinds and confirms the simulation for a session, and keeps the recorder, the saves and the picture in step.
 *
 * The host's events for a tick, and its snapshot, each begin with notes of the assets that they tell the ticks of. So a
 * client learns their names, and that its files are the same. */
#include "match/simulation_game.h"

#include "asset/replay_check.h"
#include "match/manifest.h"
#include "render/render.h"
#include "replay/recorder.h"
#include "replication/players.h"
#include "save/saves.h"
#include "simulation/checkpoint.h"
#include "world/compare.h"
#include "world/pack.h"

#include <lumina/log.h>
#include <lumina/watchdog.h>

_Static_assert(LUM_MAX_UNCONFIRMED + LUM_HASH_PERIOD < LUM_MAX_UNCONFIRMED_TICKS,
               "the recorder holds what may be run again");

static lum_render *render_of(const lum_engine *engine)
{
    return lum_subsystem_state(engine, &lum_render_subsystem);
}

static void put_note(void *writer, const lum_asset_note *note)
{
    lum_put_string(writer, note->name);
    lum_put_u64(writer, note->fingerprint);
    lum_put_u32(writer, note->raw);
}

/* Leaves the reader after them. */
static lum_status check_notes(const lum_engine *engine, lum_reader *reader)
{
    const lum_reader start = *reader;
    for (int is_trusted = 1; is_trusted >= 0; is_trusted--) {
        *reader = start;
        for (lum_asset_note note; (note.name = lum_take_string(reader)) && *note.name;) {
            note.fingerprint = lum_take_u64(reader);
            note.raw = lum_take_u32(reader);
            if (!reader->failed &&
                lum_assets_require_same(lum_engine_assets(engine, __func__), &note, is_trusted) != LUM_OK)
                return lum_error_status();
        }
    }
    return reader->failed ? lum_error_status() : LUM_OK;
}

static lum_status gather_events(void *game, lum_vector *events)
{
    lum_engine *engine = ((lum_match *)game)->engine;
    lum_assets *assets = lum_engine_assets(engine, __func__);
    lum_writer writer = { .bytes = events };
    const void *record;
    size_t size;
    lum_assets_watch_posts(assets, put_note, &writer);
    const lum_status status = LUM_CALL_SUBSYSTEMS(engine, gather_input);
    lum_assets_watch_posts(assets, NULL, NULL);
    if (status != LUM_OK || lum_input_take(engine->input, &record, &size) != LUM_OK)
        return lum_error_status();
    if (size) {
        lum_put_string(&writer, "");
        lum_put(&writer, record, size);
    }
    return writer.failed ? lum_error_status() : LUM_OK;
}

static lum_status apply_input(lum_match *match, const lum_tick_input *input)
{
    lum_engine *engine = match->engine;
    lum_writer record = { .bytes = &match->record };
    lum_reader events = { input->events.bytes, input->events.size, false };
    match->record.length = 0;
    lum_seat seats[LUM_MAX_PLAYERS];
    size_t count = 0;
    for (uint32_t player = 0; player < LUM_MAX_PLAYERS; player++)
        if (input->present >> player & 1)
            seats[count++] = (lum_seat){ .player = player };
    lum_players_put(&record, engine->world, match->declared.input, seats, input->players, count);
    if (events.left && check_notes(engine, &events) != LUM_OK) {
        match->is_incompatible = !match->session->is_host;
        return lum_error_status();
    }
    lum_put(&record, events.next, events.left);
    return record.failed ? lum_error_status()
                         : lum_simulation_take_input(engine->simulation, match->record.bytes, match->record.length);
}

static void follow_tick(lum_match *match, bool is_new)
{
    lum_engine *engine = match->engine;
    lum_recorder_end_tick(engine);
    if (lum_world_tick(engine->world) == match->correcting_tick) {
        lum_render_end_correction(render_of(engine));
        match->correcting_tick = 0;
    }
    if (is_new && lum_session_state(match->session) == LUM_MATCH_PLAYING)
        LUM_NOTIFY_SUBSYSTEMS(engine, present_tick);
    engine->frame_has_ticked |= is_new;
}

static lum_status step(void *game, const lum_tick_input *input, lum_step_kind kind, bool is_last, bool is_new)
{
    lum_match *match = game;
    lum_engine *engine = match->engine;
    lum_simulation *simulation = engine->simulation;
    lum_watchdog_beat();
    if (is_last && !engine->options.fast)
        lum_engine_check_output(engine, lum_render_remember(render_of(engine)));
    if (apply_input(match, input) != LUM_OK)
        return lum_error_status();
    if (kind != LUM_STEP_REVIEW)
        lum_recorder_begin_tick(engine, match->record.bytes, match->record.length);
    if (kind == LUM_STEP_FINAL)
        lum_simulation_confirm(simulation, simulation->tick + 1);
    if (lum_simulation_run_tick(simulation) != LUM_OK)
        return lum_error_status();
    if (kind != LUM_STEP_REVIEW)
        follow_tick(match, is_new);
    return LUM_OK;
}

static bool confirm(void *game, uint64_t tick)
{
    const lum_match *match = game;
    lum_engine *engine = match->engine;
    lum_simulation_confirm(engine->simulation, tick + match->tick_offset);
    lum_recorder_confirm(engine, tick + match->tick_offset);
    lum_saves_note_tick(engine, tick);
    return !atomic_load(&engine->quitting);
}

static void *checkpoint(void *game)
{
    return lum_simulation_checkpoint(((lum_match *)game)->engine->simulation);
}

static lum_status rewind_game(void *game, void *target)
{
    lum_match *match = game;
    lum_engine *engine = match->engine;
    if (!match->correcting_tick) {
        match->correcting_tick = lum_world_tick(engine->world);
        lum_render_begin_correction(render_of(engine));
    }
    return lum_simulation_rewind(engine->simulation, target);
}

static void release(void *target)
{
    lum_checkpoint_destroy(target);
}

static lum_status hash(void *game, uint64_t *result)
{
    return lum_world_hash(((lum_match *)game)->engine->world, result);
}

static lum_status sample(void *game, uint32_t local, uint32_t player, char input[LUM_MAX_INPUT_SIZE])
{
    const lum_match *match = game;
    return lum_players_sample(match->engine, match->declared.input, match->declared.sample, local, player, input);
}

static bool is_valid_input(void *game, const char *input)
{
    return !lum_value_invalid_field(((const lum_match *)game)->declared.input, input, true);
}

static void put_manifest(void *game, lum_writer *writer)
{
    lum_manifest_put(writer, game);
}

static lum_status check_manifest(void *game, lum_slice manifest)
{
    return lum_manifest_check(game, manifest);
}

static lum_status take_snapshot(void *game, lum_vector *bytes)
{
    lum_engine *engine = ((lum_match *)game)->engine;
    lum_writer writer = { .bytes = bytes };
    lum_snapshot snapshot = { 0 };
    lum_assets_take_notes(lum_engine_assets(engine, __func__), true, put_note, &writer);
    lum_put_string(&writer, "");
    const lum_status status = lum_snapshot_take_for_peer(&snapshot, engine->world);
    if (status == LUM_OK) {
        lum_snapshot_seal(&snapshot);
        lum_put(&writer, snapshot.bytes.bytes, snapshot.bytes.length);
    }
    lum_vector_free(&snapshot.bytes);
    return status == LUM_OK && !writer.failed ? LUM_OK : lum_error_status();
}

/* Returns NULL after lum_fail. */
static lum_snapshot *read_snapshot(const lum_engine *engine, lum_slice bytes)
{
    lum_reader reader = { bytes.bytes, bytes.size, false };
    return check_notes(engine, &reader) == LUM_OK ? lum_snapshot_from_bytes(reader.next, reader.left) : NULL;
}

static lum_status adopt(void *game, lum_slice bytes, uint64_t *tick)
{
    lum_match *match = game;
    lum_engine *engine = match->engine;
    const lum_watchdog_extension extension = lum_watchdog_extend("loading the host's world", LUM_TIME_TO_SAVE);
    lum_snapshot *snapshot = read_snapshot(engine, bytes);
    const lum_status status = snapshot ? lum_snapshot_adopt(snapshot, engine->world) : lum_error_status();
    lum_snapshot_destroy(snapshot);
    lum_watchdog_extension_end(extension);
    if (status != LUM_OK)
        return status;
    *tick = lum_world_tick(engine->world);
    match->tick_offset = engine->simulation->tick - *tick;
    lum_autosaves_note_load(&lum_saves_of(engine)->autosaves, "", false);
    lum_recorder_catch_up(engine);
    return LUM_OK;
}

static lum_status compare(void *game, lum_slice bytes)
{
    lum_engine *engine = ((lum_match *)game)->engine;
    lum_snapshot own = { 0 }, *hosts = read_snapshot(engine, bytes);
    lum_difference found;
    if (hosts && lum_snapshot_take(&own, engine->world) == LUM_OK &&
        lum_snapshots_compare(engine->world, hosts, &own, &found) == LUM_OK)
        lum_fail(LUM_ERROR_FAILED, "%s is %s on the host and %s on the client", found.subject, found.values[0],
                 found.values[1]);
    lum_vector_free(&own.bytes);
    lum_snapshot_destroy(hosts);
    return lum_error_status();
}

/* A report has the black box beside it. */
static void report_desync(void *game, const char *finding)
{
    lum_match *match = game;
    LUM_LOG_ERROR("match", "%s", finding);
    if (lum_throttle_admit(&match->reports, &(uint64_t){ 0 }) && lum_watchdog_report("for a desync", NULL, 0) != LUM_OK)
        LUM_LOG_WARNING("match", "no replay of the desync has been kept: %s", lum_error_message());
}

static void report_refusal(void *game, const char *reason)
{
    (void)game;
    LUM_LOG_ERROR("match", "cannot play with this host: %s", reason);
}

const lum_match_game lum_simulation_game = {
    .step = step,
    .confirm = confirm,
    .checkpoint = checkpoint,
    .rewind = rewind_game,
    .release = release,
    .hash = hash,
    .sample = sample,
    .gather_events = gather_events,
    .is_valid_input = is_valid_input,
    .put_manifest = put_manifest,
    .check_manifest = check_manifest,
    .snapshot = take_snapshot,
    .adopt = adopt,
    .compare = compare,
    .report_desync = report_desync,
    .report_refusal = report_refusal,
};
