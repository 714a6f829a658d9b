/* Reads the entries that recorder.c has written, and acts on each. Nothing in the file is trusted. */
#include "replay/replay.h"

#include "asset/replay_check.h"
#include "module/lifecycle.h"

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

static void close_file(void *state)
{
    lum_replay *replay = state;
    if (replay->file.file)
        fclose(replay->file.file);
    lum_vector_free(&replay->file.contents);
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

static lum_reader contents_of(const lum_replay *replay)
{
    return (lum_reader){ replay->file.contents.bytes, replay->file.contents.length, false };
}

static lum_status compare_build(lum_engine *engine)
{
    lum_replay *replay = lum_replay_of(engine);
    lum_reader reader = contents_of(replay);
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
    lum_reader reader = contents_of(lum_replay_of(engine));
    lum_asset_note note = { .fingerprint = lum_take_u64(&reader) };
    note.raw = lum_take_u32(&reader);
    note.name = lum_take_string(&reader);
    return note.name ? lum_assets_check_note(lum_engine_assets(engine, __func__), &note) : lum_error_status();
}

static lum_snapshot *take_snapshot(const lum_replay *replay)
{
    return lum_snapshot_from_bytes(replay->file.contents.bytes, replay->file.contents.length);
}

lum_snapshot *lum_replay_take_start(lum_engine *engine)
{
    lum_replay *replay = lum_replay_of(engine);
    lum_status status;
    do
        status = advance(replay);
    while (status == LUM_OK && replay->file.kind == LUM_REPLAY_FILE_BUILD &&
           (status = compare_build(engine)) == LUM_OK);
    if (status == LUM_OK && replay->file.kind != LUM_REPLAY_FILE_SNAPSHOT)
        status = lum_fail(LUM_ERROR_INVALID, "it is truncated or damaged: it does not begin with a whole snapshot");
    lum_snapshot *snapshot = status == LUM_OK ? take_snapshot(replay) : NULL;
    if (!snapshot)
        refuse(replay);
    return snapshot;
}

static lum_status act(lum_engine *engine)
{
    lum_replay *replay = lum_replay_of(engine);
    switch (replay->file.kind) {
    case LUM_REPLAY_FILE_BUILD:
        return compare_build(engine);
    case LUM_REPLAY_FILE_ASSET:
        return compare_asset(engine);
    case LUM_REPLAY_FILE_SNAPSHOT: {
        lum_snapshot *snapshot = take_snapshot(replay);
        const lum_status status = snapshot ? lum_snapshot_bring_back(snapshot, engine->world) : lum_error_status();
        lum_snapshot_destroy(snapshot);
        return status;
    }
    default:
        return LUM_OK;
    }
}

static void announce_end(const lum_engine *engine)
{
    const lum_replay *replay = lum_replay_of(engine);
    const uint64_t tick = lum_world_tick(engine->world);
    if (replay->file.is_cut_off)
        LUM_LOG_WARNING("replay", "\"%s\" is cut off, after tick %" PRIu64, replay->name, tick);
    LUM_LOG_INFO("replay", "%" PRIu64 " ticks have been replayed, up to tick %" PRIu64 "%s", replay->ticks, tick,
                 replay->file.version < LUM_REPLAY_VERSION ? ""
                 : replay->hashes                          ? "; every hash is the same"
                                                           : "; there were no hashes to compare");
}

lum_status lum_replay_begin_tick(lum_engine *engine, const void **record, size_t *size)
{
    lum_replay *replay = lum_replay_of(engine);
    do {
        if (advance(replay) != LUM_OK || act(engine) != LUM_OK)
            return refuse(replay);
    } while (replay->file.kind != LUM_REPLAY_FILE_TICK && replay->file.kind != LUM_REPLAY_FILE_END);
    *record = replay->file.kind == LUM_REPLAY_FILE_TICK ? replay->file.contents.bytes : NULL;
    *size = replay->file.contents.length;
    replay->ticks += *record != NULL;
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
    if (replay->is_ahead || replay->file.version < LUM_REPLAY_VERSION)
        return LUM_OK;
    lum_reader reader = contents_of(replay);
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
