/* Writes replay entries to the black box and to the outputs.
 *
 * A recording that fails is given up, with an error and an exit status of 1, but the game goes on. */
#include "replay/recorder.h"

#include "asset/replay_check.h"
#include "module/lifecycle.h"
#include "replay/sketch.h"
#include "save/saves.h"
#include "simulation/simulation.h"
#include "world/run_stage.h"

#include <lumina/log.h>

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void lose_output(lum_engine *engine, lum_replay_output *output, int error)
{
    if (output->path) {
        lum_fail_errno(error, "cannot record to \"%s\"", output->path);
        LUM_LOG_ERROR("replay", "%s; the recording ends here", lum_error_message());
        engine->has_lost_output = true;
    }
    if (output->descriptor >= 0)
        close(output->descriptor);
    output->descriptor = -1;
}

static void write_to(lum_engine *engine, lum_replay_output *output, const lum_writer *writer)
{
    if (output->descriptor < 0)
        return;
    const int error = writer->failed
                          ? ENOMEM
                          : lum_replay_file_write(output->descriptor, writer->bytes->bytes, writer->bytes->length);
    if (error)
        lose_output(engine, output, error);
}

static void write_to_outputs(lum_engine *engine, const lum_writer *writer)
{
    lum_recorder *recorder = lum_recorder_of(engine);
    for (size_t i = 0; i < recorder->output_count; i++)
        write_to(engine, &recorder->outputs[i], writer);
}

static void write_or_hold(lum_engine *engine, uint64_t tick, const lum_writer *writer)
{
    lum_recorder *recorder = lum_recorder_of(engine);
    lum_vector *held = &recorder->unconfirmed[tick % LUM_MAX_UNCONFIRMED_TICKS].entries;
    if (!recorder->holds_ticks || writer->failed)
        write_to_outputs(engine, writer);
    else if (recorder->output_count &&
             !lum_vector_append(held, writer->bytes->bytes, writer->bytes->length, "a recording"))
        write_to_outputs(engine, &(lum_writer){ .failed = true });
}

static void write_to_box(lum_engine *engine, const lum_writer *writer)
{
    lum_recorder *recorder = lum_recorder_of(engine);
    if (writer->failed)
        atomic_store(&recorder->box.current, NULL);
    else
        lum_black_box_add(&recorder->box, writer->bytes);
}

static lum_writer begin_writing(lum_engine *engine)
{
    lum_recorder *recorder = lum_recorder_of(engine);
    recorder->entries.length = 0;
    return (lum_writer){ .bytes = &recorder->entries };
}

static void put_entry(lum_writer *writer, lum_replay_file_kind kind, const void *bytes, size_t size)
{
    const size_t start = lum_replay_file_begin_entry(writer);
    lum_put(writer, bytes, size);
    lum_replay_file_end_entry(writer, start, kind);
}

static lum_writer describe_build(lum_engine *engine, bool with_header)
{
    lum_writer writer = begin_writing(engine);
    if (with_header)
        lum_replay_file_put_header(&writer);
    const size_t start = lum_replay_file_begin_entry(&writer);
    lum_put_u64(&writer, lum_module_fingerprint(&lum_module_of(engine)->entry));
    lum_put_string(&writer, lum_version());
    lum_replay_file_end_entry(&writer, start, LUM_REPLAY_FILE_BUILD);
    return writer;
}

static void put_asset(void *writer, const lum_asset_note *note)
{
    const size_t start = lum_replay_file_begin_entry(writer);
    lum_put_u64(writer, note->fingerprint);
    lum_put_u32(writer, note->raw);
    lum_put_string(writer, note->name);
    lum_replay_file_end_entry(writer, start, LUM_REPLAY_FILE_ASSET);
}

static lum_writer describe_assets(lum_engine *engine)
{
    lum_writer writer = begin_writing(engine);
    lum_assets_take_notes(lum_engine_assets(engine, __func__), true, put_asset, &writer);
    return writer;
}

static void restart_box(lum_engine *engine)
{
    lum_recorder_of(engine)->box_start = lum_recorder_of(engine)->box_end = engine->simulation->tick;
    if (engine->options.no_black_box)
        return;
    lum_writer writer = describe_build(engine, true);
    if (!writer.failed) {
        lum_black_box_restart(&lum_recorder_of(engine)->box, engine->world, writer.bytes,
                              &lum_saves_of(engine)->black_box_pages);
        writer = describe_assets(engine);
    }
    write_to_box(engine, &writer);
}

static void write_state(lum_engine *engine, lum_replay_output *output, bool with_header, bool with_snapshot)
{
    lum_writer writer = describe_build(engine, with_header);
    write_to(engine, output, &writer);
    if (!with_snapshot || output->descriptor < 0)
        return;
    lum_snapshot snapshot = { 0 };
    const int error = lum_snapshot_take(&snapshot, engine->world) == LUM_OK
                          ? lum_replay_file_write_snapshot(output->descriptor, &snapshot)
                          : ENOMEM;
    lum_vector_free(&snapshot.bytes);
    if (error)
        lose_output(engine, output, error);
    writer = describe_assets(engine);
    write_to(engine, output, &writer);
}

void lum_recorder_add_output(lum_engine *engine, lum_replay_output output, bool with_snapshot)
{
    lum_recorder *recorder = lum_recorder_of(engine);
    lum_replay_output *added = &recorder->outputs[recorder->output_count++];
    *added = output;
    write_state(engine, added, true, with_snapshot);
}

static lum_status start(void *state)
{
    lum_recorder *recorder = state;
    lum_engine *engine = recorder->engine;
    const char *path = engine->options.record;
    recorder->is_restored = false;
    restart_box(engine);
    if (!path)
        return LUM_OK;
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return lum_fail_errno(errno, "cannot record to \"%s\"", path);
    lum_recorder_add_output(engine, (lum_replay_output){ descriptor, path }, true);
    return LUM_OK;
}

void lum_recorder_catch_up(lum_engine *engine)
{
    lum_recorder *recorder = lum_recorder_of(engine);
    if (!recorder->is_restored)
        return;
    recorder->is_restored = false;
    restart_box(engine);
    for (size_t i = 0; i < recorder->output_count; i++)
        write_state(engine, &recorder->outputs[i], false, true);
}

static void drop_earlier_runs(lum_recorder *recorder, uint64_t tick)
{
    lum_unconfirmed_tick *own = &recorder->unconfirmed[tick % LUM_MAX_UNCONFIRMED_TICKS];
    if (tick <= recorder->box_end)
        lum_black_box_truncate(&recorder->box, own->box_length);
    own->box_length = lum_black_box_length(&recorder->box);
    own->entries.length = 0;
    recorder->box_end = tick;
}

void lum_recorder_hold_ticks(lum_engine *engine, bool holds)
{
    lum_recorder *recorder = lum_recorder_of(engine);
    if (recorder->holds_ticks && recorder->box_end > engine->simulation->tick)
        drop_earlier_runs(recorder, engine->simulation->tick + 1);
    recorder->holds_ticks = holds;
    recorder->box_end = engine->simulation->tick;
    lum_recorder_catch_up(engine);
}

void lum_recorder_confirm(lum_engine *engine, uint64_t tick)
{
    lum_vector *held = &lum_recorder_of(engine)->unconfirmed[tick % LUM_MAX_UNCONFIRMED_TICKS].entries;
    write_to_outputs(engine, &(lum_writer){ .bytes = held });
}

lum_status lum_recorder_serve(lum_engine *engine)
{
    if (engine->options.no_black_box ||
        engine->simulation->tick - lum_recorder_of(engine)->box_start < LUM_BLACK_BOX_TICKS)
        return LUM_OK;
    if (LUM_CALL_SUBSYSTEMS(engine, settle) != LUM_OK)
        return lum_error_status();
    restart_box(engine);
    return LUM_OK;
}

void lum_recorder_begin_tick(lum_engine *engine, const void *record, size_t size)
{
    atomic_store(&lum_recorder_of(engine)->running_tick, lum_world_tick(engine->world) + 1);
    if (engine->options.no_black_box && !lum_recorder_of(engine)->output_count)
        return;
    if (lum_recorder_of(engine)->holds_ticks)
        drop_earlier_runs(lum_recorder_of(engine), engine->simulation->tick + 1);
    lum_writer writer = begin_writing(engine);
    if (size)
        lum_assets_take_notes(lum_engine_assets(engine, __func__), false, put_asset, &writer);
    put_entry(&writer, LUM_REPLAY_FILE_TICK, record, size);
    write_to_box(engine, &writer);
    write_or_hold(engine, engine->simulation->tick + 1, &writer);
}

static void write_hash(lum_engine *engine, uint64_t hash)
{
    lum_writer writer = begin_writing(engine);
    const size_t start = lum_replay_file_begin_entry(&writer);
    lum_put_u64(&writer, hash);
    if (engine->options.record) {
        const lum_sketch sketch = lum_sketch_of(engine->world);
        lum_put(&writer, &sketch, sizeof sketch);
    }
    lum_replay_file_end_entry(&writer, start, LUM_REPLAY_FILE_HASH);
    write_or_hold(engine, engine->simulation->tick, &writer);
}

/* The black box has no hashes, since each costs a pass over the whole world. */
void lum_recorder_end_tick(lum_engine *engine)
{
    lum_recorder *recorder = lum_recorder_of(engine);
    uint64_t hash;
    atomic_store(&recorder->running_tick, 0);
    if (recorder->output_count && lum_world_hash(engine->world, &hash) == LUM_OK)
        write_hash(engine, hash);
    if (!recorder->holds_ticks && lum_world_tick(engine->world) % LUM_BLACK_BOX_TICKS == 0)
        restart_box(engine);
}

bool lum_recorder_write_black_box(const lum_engine *engine, int descriptor)
{
    lum_recorder *recorder = lum_recorder_of(engine);
    lum_fault fault = { .tick = atomic_load(&recorder->running_tick) };
    const lum_system *system = fault.tick ? lum_stage_first_running(engine->world) : NULL;
    if (system)
        memcpy(fault.system, system->name, sizeof fault.system);
    return lum_black_box_write(&recorder->box, descriptor, &fault);
}

static lum_status create(void *recorder, lum_engine *engine)
{
    ((lum_recorder *)recorder)->engine = engine;
    return LUM_OK;
}

static void restored(void *recorder)
{
    ((lum_recorder *)recorder)->is_restored = true;
}

/* The black box stays, for a crash in the module's `stop`. */
static void close_outputs(void *state)
{
    lum_recorder *recorder = state;
    for (; recorder->output_count; recorder->output_count--) {
        const lum_replay_output *output = &recorder->outputs[recorder->output_count - 1];
        if (output->descriptor >= 0 && close(output->descriptor) != 0)
            lose_output(recorder->engine, &(lum_replay_output){ -1, output->path }, errno);
    }
}

static void destroy(void *state)
{
    lum_recorder *recorder = state;
    lum_black_box_free(&recorder->box);
    lum_vector_free(&recorder->entries);
    for (size_t i = 0; i < LUM_MAX_UNCONFIRMED_TICKS; i++)
        lum_vector_free(&recorder->unconfirmed[i].entries);
}

const lum_subsystem lum_recorder_subsystem = {
    .name = "the recorder",
    .size = sizeof(lum_recorder),
    .create = create,
    .open = start,
    .close = close_outputs,
    .destroy = destroy,
    .restored = restored,
};
