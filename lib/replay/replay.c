/* Reads the entries that recorder.c has written, and acts on each. Nothing in the file is trusted. */
#include "replay/replay.h"

#include "asset/replay_check.h"
#include "module/lifecycle.h"
#include "simulation/simulation.h"

#include <lumina/log.h>

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

lum_status lum_replay_open(lum_engine *engine, int descriptor, const char *name)
{
    lum_replay *replay = lum_replay_of(engine);
    engine->is_replay = true;
    *replay = (lum_replay){ .file.file = descriptor < 0 ? NULL : fdopen(descriptor, "r"), .name = name };
    if (replay->file.file)
        return LUM_OK;
    const lum_status status = lum_fail_errno(errno, "cannot replay \"%s\"", name);
    if (descriptor >= 0)
        close(descriptor);
    return status;
}

static void close_file(void *replay)
{
    lum_replay_file_close(&((lum_replay *)replay)->file);
}

const lum_subsystem lum_replay_subsystem = { .name = "a replay", .size = sizeof(lum_replay), .free = close_file };

static lum_status refuse(const lum_replay *replay)
{
    return lum_fail(lum_error_status(), "cannot replay \"%s\": %s", replay->name, lum_error_message());
}

static lum_status advance(lum_replay *replay)
{
    const bool was_ahead = replay->is_ahead;
    replay->is_ahead = false;
    return was_ahead ? LUM_OK : lum_replay_file_read(&replay->file);
}

static lum_status compare_build(lum_engine *engine)
{
    lum_replay *replay = lum_replay_of(engine);
    lum_reader reader = lum_replay_file_contents(&replay->file);
    const uint64_t fingerprint = lum_take_u64(&reader);
    const char *version = lum_take_string(&reader);
    if (!version)
        return lum_error_status();
    if (replay->has_warned)
        return LUM_OK;
    if (replay->file.version < LUM_REPLAY_VERSION) {
        LUM_LOG_WARNING(
            "replay",
            "\"%s\" was recorded with Lumina %.32s, so it may go differently, and its hashes are not compared",
            replay->name, version);
        replay->has_warned = true;
        return LUM_OK;
    }
    if ((replay->has_warned = fingerprint != lum_module_fingerprint(&lum_module_of(engine)->entry)))
        LUM_LOG_WARNING("replay", "\"%s\" was recorded with another build of the module, so it may go differently",
                        replay->name);
    else if ((replay->has_warned = strcmp(version, lum_version()) != 0))
        LUM_LOG_WARNING("replay", "\"%s\" was recorded with Lumina %.32s, so it may go differently", replay->name,
                        version);
    return LUM_OK;
}

static lum_status compare_asset(lum_engine *engine)
{
    lum_reader reader = lum_replay_file_contents(&lum_replay_of(engine)->file);
    lum_asset_note note = { .fingerprint = lum_take_u64(&reader) };
    note.raw = lum_take_u32(&reader);
    note.name = lum_take_string(&reader);
    return note.name ? lum_assets_check_note(lum_engine_assets(engine, __func__), &note) : lum_error_status();
}

static lum_status take_fault(lum_replay *replay)
{
    lum_reader reader = lum_replay_file_contents(&replay->file);
    const char *bytes = lum_take(&reader, 1, sizeof replay->fault);
    if (!bytes)
        return lum_error_status();
    memcpy(&replay->fault, bytes, sizeof replay->fault - 1); /* the terminator stays */
    return LUM_OK;
}

static lum_status load_snapshot(lum_engine *engine)
{
    lum_snapshot *snapshot = lum_replay_file_snapshot(&lum_replay_of(engine)->file);
    const lum_status status = snapshot ? lum_snapshot_bring_back(snapshot, engine->world) : lum_error_status();
    lum_snapshot_destroy(snapshot);
    return status;
}

static lum_status act(lum_engine *engine)
{
    lum_replay *replay = lum_replay_of(engine);
    switch (replay->file.kind) {
    case LUM_REPLAY_FILE_BUILD:
        return compare_build(engine);
    case LUM_REPLAY_FILE_ASSET:
        return compare_asset(engine);
    case LUM_REPLAY_FILE_SNAPSHOT:
        return load_snapshot(engine);
    case LUM_REPLAY_FILE_FAULT:
        return take_fault(replay);
    default:
        return LUM_OK;
    }
}

lum_snapshot *lum_replay_take_start(lum_engine *engine)
{
    lum_replay *replay = lum_replay_of(engine);
    lum_status status;
    do
        status = advance(replay);
    while (status == LUM_OK &&
           (replay->file.kind == LUM_REPLAY_FILE_BUILD || replay->file.kind == LUM_REPLAY_FILE_FAULT) &&
           (status = act(engine)) == LUM_OK);
    if (status == LUM_OK && replay->file.kind != LUM_REPLAY_FILE_SNAPSHOT)
        status = lum_fail(LUM_ERROR_INVALID, "it is truncated or damaged: it does not begin with a whole snapshot");
    lum_snapshot *snapshot = status == LUM_OK ? lum_replay_file_snapshot(&replay->file) : NULL;
    if (!snapshot)
        refuse(replay);
    return snapshot;
}

static void announce_end(const lum_engine *engine)
{
    lum_replay *replay = lum_replay_of(engine);
    const uint64_t tick = lum_world_tick(engine->world);
    if (replay->has_ended)
        return;
    replay->has_ended = true;
    if (replay->halts_at_fault && replay->fault.tick)
        LUM_LOG_INFO("replay",
                     "the recording ends within tick %" PRIu64 "%s%s%s, so the replay has stopped short of that",
                     replay->fault.tick, *replay->fault.system ? ", system \"" : "", replay->fault.system,
                     *replay->fault.system ? "\"" : "");
    if (replay->file.is_cut_off)
        LUM_LOG_WARNING("replay", "\"%s\" is cut off, after tick %" PRIu64, replay->name, tick);
    LUM_LOG_INFO("replay", "%" PRIu64 " ticks have been replayed, up to tick %" PRIu64 "%s", engine->simulation->tick,
                 tick,
                 replay->file.version < LUM_REPLAY_VERSION || replay->ignores_hashes ? ""
                 : replay->hashes                                                    ? "; every hash is the same"
                                  : "; there were no hashes to compare");
}

/* A fault that was in no system takes its whole tick with it, and so does one that has left a recording without its
 * last hash. */
static bool may_run_tick(lum_engine *engine)
{
    lum_replay *replay = lum_replay_of(engine);
    lum_schedule *schedule = &engine->world->schedule;
    const uint64_t tick = lum_world_tick(engine->world) + 1;
    if (replay->halts_at_fault && replay->has_hashes && lum_replay_file_is_at_end(&replay->file))
        replay->fault.tick = tick;
    if (!replay->halts_at_fault || replay->fault.tick != tick)
        return true;
    schedule->halt_before = lum_schedule_find(schedule, replay->fault.system);
    replay->is_ahead = !schedule->halt_before;
    return schedule->halt_before;
}

lum_status lum_replay_begin_tick(lum_engine *engine, const void **record, size_t *size)
{
    lum_replay *replay = lum_replay_of(engine);
    do {
        if (advance(replay) != LUM_OK || act(engine) != LUM_OK)
            return refuse(replay);
    } while (replay->file.kind != LUM_REPLAY_FILE_TICK && replay->file.kind != LUM_REPLAY_FILE_END);
    *record = replay->file.kind == LUM_REPLAY_FILE_TICK && may_run_tick(engine) ? replay->file.contents.bytes : NULL;
    *size = replay->file.contents.length;
    if (!*record)
        announce_end(engine);
    return LUM_OK;
}

lum_status lum_replay_end_tick(lum_engine *engine)
{
    lum_replay *replay = lum_replay_of(engine);
    if (advance(replay) != LUM_OK)
        return refuse(replay);
    replay->is_ahead = replay->file.kind != LUM_REPLAY_FILE_HASH;
    replay->has_hashes |= !replay->is_ahead;
    if (replay->is_ahead || replay->ignores_hashes || replay->file.version < LUM_REPLAY_VERSION)
        return LUM_OK;
    lum_reader reader = lum_replay_file_contents(&replay->file);
    const uint64_t recorded = lum_take_u64(&reader);
    uint64_t hash;
    if (reader.failed || lum_world_hash(engine->world, &hash) != LUM_OK)
        return refuse(replay);
    replay->hashes++;
    if (hash == recorded)
        return LUM_OK;
    return lum_fail(LUM_ERROR_FAILED,
                    "the replay first differs at tick %" PRIu64 ": the hash is %016" PRIx64
                    ", and \"%s\" has %016" PRIx64
                    "; if the build and the assets are the same, try --check-determinism",
                    lum_world_tick(engine->world), hash, replay->name, recorded);
}

uint64_t lum_replay_tell(const lum_replay *replay)
{
    return replay->is_ahead ? replay->file.start : replay->file.offset;
}

lum_status lum_replay_seek(lum_replay *replay, uint64_t offset)
{
    if (lum_replay_file_seek(&replay->file, offset) != LUM_OK)
        return refuse(replay);
    replay->is_ahead = false;
    return LUM_OK;
}
