/* A recording that fails is given up, with an error and an exit status of 1, but the game goes on. */
#include "asset/recording.h"
#include "engine/engine.h"

#include <lumina/log.h>

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void lose_outlet(lum_engine *engine, lum_outlet *outlet, int error)
{
    if (outlet->path) {
        lum_fail_errno(error, "cannot record to \"%s\"", outlet->path);
        LUM_LOG_ERROR("replay", "%s; the recording ends here", lum_error_message());
        engine->has_lost_output = true;
    }
    if (outlet->descriptor >= 0)
        close(outlet->descriptor);
    outlet->descriptor = -1;
}

static void write_to(lum_engine *engine, lum_outlet *outlet, const lum_writer *writer)
{
    if (outlet->descriptor < 0)
        return;
    const int error =
        writer->failed ? ENOMEM : lum_tape_write(outlet->descriptor, writer->bytes->bytes, writer->bytes->length);
    if (error)
        lose_outlet(engine, outlet, error);
}

static void write_to_outlets(lum_engine *engine, const lum_writer *writer)
{
    for (size_t i = 0; i < engine->journal.outlet_count; i++)
        write_to(engine, &engine->journal.outlets[i], writer);
}

static void write_to_box(lum_engine *engine, const lum_writer *writer)
{
    if (writer->failed)
        atomic_store(&engine->journal.box.current, NULL);
    else
        lum_black_box_add(&engine->journal.box, writer->bytes);
}

static lum_writer begin_writing(lum_engine *engine)
{
    engine->journal.entries.length = 0;
    return (lum_writer){ .bytes = &engine->journal.entries };
}

static void put_entry(lum_writer *writer, lum_tape_kind kind, const void *bytes, size_t size)
{
    const size_t start = lum_tape_begin_entry(writer);
    lum_put(writer, bytes, size);
    lum_tape_end_entry(writer, start, kind);
}

static lum_writer describe_build(lum_engine *engine, bool with_header)
{
    lum_writer writer = begin_writing(engine);
    if (with_header)
        lum_tape_put_header(&writer);
    const size_t start = lum_tape_begin_entry(&writer);
    lum_put_u64(&writer, lum_module_fingerprint(&engine->module));
    lum_put_string(&writer, lum_version());
    lum_tape_end_entry(&writer, start, LUM_TAPE_BUILD);
    return writer;
}

static void put_asset(void *writer, const lum_asset_note *note)
{
    const size_t start = lum_tape_begin_entry(writer);
    lum_put_u64(writer, note->fingerprint);
    lum_put_u32(writer, note->raw);
    lum_put_string(writer, note->name);
    lum_tape_end_entry(writer, start, LUM_TAPE_ASSET);
}

static lum_writer describe_assets(lum_engine *engine)
{
    lum_writer writer = begin_writing(engine);
    lum_assets_take_notes(engine->assets, true, put_asset, &writer);
    return writer;
}

static void restart_box(lum_engine *engine)
{
    if (engine->options.no_black_box)
        return;
    lum_writer writer = describe_build(engine, true);
    if (!writer.failed) {
        lum_black_box_restart(&engine->journal.box, engine->world, writer.bytes);
        writer = describe_assets(engine);
    }
    write_to_box(engine, &writer);
}

static void write_state(lum_engine *engine, lum_outlet *outlet, bool with_header, bool with_snapshot)
{
    lum_writer writer = describe_build(engine, with_header);
    write_to(engine, outlet, &writer);
    if (!with_snapshot || outlet->descriptor < 0)
        return;
    lum_snapshot snapshot = { 0 };
    const int error = lum_snapshot_take(&snapshot, engine->world) == LUM_OK
                          ? lum_tape_write_snapshot(outlet->descriptor, &snapshot)
                          : ENOMEM;
    lum_vector_free(&snapshot.bytes);
    if (error)
        lose_outlet(engine, outlet, error);
    writer = describe_assets(engine);
    write_to(engine, outlet, &writer);
}

void lum_journal_add_outlet(lum_engine *engine, lum_outlet outlet, bool with_snapshot)
{
    lum_outlet *added = &engine->journal.outlets[engine->journal.outlet_count++];
    *added = outlet;
    write_state(engine, added, true, with_snapshot);
}

lum_status lum_journal_start(lum_engine *engine)
{
    const char *path = engine->options.record;
    engine->journal.restores = engine->world->restores;
    engine->journal.snapshots = engine->world->snapshots;
    restart_box(engine);
    if (!path)
        return LUM_OK;
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return lum_fail_errno(errno, "cannot record to \"%s\"", path);
    lum_journal_add_outlet(engine, (lum_outlet){ descriptor, path }, true);
    return LUM_OK;
}

void lum_journal_catch_up(lum_engine *engine)
{
    lum_journal *journal = &engine->journal;
    const lum_world *world = engine->world;
    if (journal->restores != world->restores) {
        restart_box(engine);
        for (size_t i = 0; i < journal->outlet_count; i++)
            write_state(engine, &journal->outlets[i], false, true);
    } else if (journal->snapshots != world->snapshots) {
        lum_writer writer = begin_writing(engine);
        put_entry(&writer, LUM_TAPE_REBUILD, NULL, 0);
        write_to_box(engine, &writer);
        write_to_outlets(engine, &writer);
        lum_physics_void(engine->physics);
    }
    journal->restores = world->restores;
    journal->snapshots = world->snapshots;
}

void lum_journal_begin_tick(lum_engine *engine, const void *record, size_t size)
{
    if (engine->options.no_black_box && !engine->journal.outlet_count)
        return;
    lum_writer writer = begin_writing(engine);
    if (size)
        lum_assets_take_notes(engine->assets, false, put_asset, &writer);
    put_entry(&writer, LUM_TAPE_TICK, record, size);
    write_to_box(engine, &writer);
    write_to_outlets(engine, &writer);
}

/* The black box has no hashes, since each costs a pass over the whole world. */
void lum_journal_end_tick(lum_engine *engine)
{
    uint64_t hash;
    if (engine->journal.outlet_count && lum_world_hash(engine->world, &hash) == LUM_OK) {
        lum_writer writer = begin_writing(engine);
        put_entry(&writer, LUM_TAPE_HASH, &hash, sizeof hash);
        write_to_outlets(engine, &writer);
    }
    if (lum_world_tick(engine->world) % LUM_CHECKPOINT_TICKS == 0) {
        lum_physics_void(engine->physics);
        restart_box(engine);
    }
}

void lum_journal_close(lum_engine *engine)
{
    for (; engine->journal.outlet_count; engine->journal.outlet_count--) {
        const lum_outlet *outlet = &engine->journal.outlets[engine->journal.outlet_count - 1];
        if (outlet->descriptor >= 0 && close(outlet->descriptor) != 0)
            lose_outlet(engine, &(lum_outlet){ -1, outlet->path }, errno);
    }
}

void lum_journal_free(lum_journal *journal)
{
    lum_black_box_free(&journal->box);
    lum_vector_free(&journal->entries);
}
