/* A snapshot's envelope, and its way to and from a file. */
#include "world/snapshot.h"

#include "base/memory.h"
#include "base/sized_struct.h"
#include "world/access_check.h"
#include "world/checkpoint.h"

#include <lumina/file.h>

#include <inttypes.h>
#include <stdlib.h>

/* The first byte shows a transfer that lost the high bit, and the last one that changed line ends. */
static const char magic[8] = "\x89LUMINA\n";

static void take_head(lum_reader *reader, lum_preface *preface, uint64_t version)
{
    *preface = (lum_preface){ .version = version, .seed = lum_take_u64(reader) };
    preface->tick = lum_take_u64(reader);
    preface->tick_rate = lum_take_double(reader);
    preface->preview_size = version > 1 ? lum_take_u32(reader) : 0;
    preface->preview = lum_take(reader, preface->preview_size, 1);
    if (!lum_tick_rate_is_valid(preface->tick_rate) || preface->tick > INT64_MAX ||
        preface->preview_size > LUM_MAX_PREVIEW_SIZE)
        lum_reader_refuse(reader, "its tick, tick rate or preview is impossible");
}

static lum_status read_preface(lum_snapshot *snapshot, uint64_t version)
{
    lum_reader reader = { snapshot->bytes.bytes + sizeof(lum_save_header),
                          snapshot->bytes.length - sizeof(lum_save_header), false };
    lum_preface *preface = &snapshot->preface;
    take_head(&reader, preface, version);
    preface->origin_size = lum_take_u32(&reader);
    preface->origin = lum_take(&reader, preface->origin_size, 1);
    if (preface->origin && preface->origin_size && preface->origin[preface->origin_size - 1])
        lum_reader_refuse(&reader, "its arguments have no end");
    snapshot->state = reader;
    return reader.failed ? LUM_ERROR_INVALID : LUM_OK;
}

static lum_status take(lum_snapshot *snapshot, const lum_world *world, bool is_for_peer)
{
    const size_t preview_size = is_for_peer ? 0 : world->store.preview.length,
                 origin_size = is_for_peer ? 0 : world->origin.length;
    snapshot->bytes.length = 0;
    atomic_store(&snapshot->is_sealed, false);
    lum_writer writer = { .bytes = &snapshot->bytes, .is_for_peer = is_for_peer };
    lum_put(&writer, &(lum_save_header){ 0 }, sizeof(lum_save_header));
    lum_put_u64(&writer, atomic_load(&world->seed));
    lum_put_u64(&writer, atomic_load(&world->tick));
    lum_put_double(&writer, world->store.game_time.tick_rate);
    lum_put_u32(&writer, preview_size);
    lum_put(&writer, world->store.preview.bytes, preview_size);
    lum_put_u32(&writer, origin_size);
    lum_put(&writer, world->origin.bytes, origin_size);
    lum_put_state(&writer, world);
    if (writer.failed)
        return lum_error_status();
    if (snapshot->bytes.length > LUM_MAX_SNAPSHOT_SIZE)
        return lum_fail(LUM_ERROR_LIMIT, "the world's state is past a snapshot's limit of %zu GiB",
                        LUM_MAX_SNAPSHOT_SIZE >> 30);
    return read_preface(snapshot, LUM_SAVE_VERSION);
}

lum_status lum_snapshot_take(lum_snapshot *snapshot, const lum_world *world)
{
    return take(snapshot, world, false);
}

lum_status lum_snapshot_take_for_peer(lum_snapshot *snapshot, const lum_world *world)
{
    return take(snapshot, world, true);
}

lum_save_header lum_snapshot_header(const lum_snapshot *snapshot)
{
    lum_save_header header = { .version = snapshot->preface.version, .length = snapshot->bytes.length - sizeof header };
    memcpy(header.magic, magic, sizeof magic);
    header.checksum = lum_hash_bytes(snapshot->bytes.bytes + sizeof header, header.length);
    return header;
}

/* To its users it stays the same, and several may be saving it at once. */
void lum_snapshot_seal(const lum_snapshot *snapshot)
{
    lum_snapshot *own = (lum_snapshot *)snapshot;
    if (atomic_load(&own->is_sealed))
        return;
    const lum_save_header header = lum_snapshot_header(own);
    lum_spinlock_lock(&own->seal_lock);
    if (!atomic_load(&own->is_sealed))
        memcpy(own->bytes.bytes, &header, sizeof header);
    atomic_store(&own->is_sealed, true);
    lum_spinlock_unlock(&own->seal_lock);
}

lum_snapshot *lum_snapshot_create(lum_world *world)
{
    if (lum_caller_require_rest(world, __func__) != LUM_OK)
        return NULL;
    lum_snapshot *snapshot = lum_allocate(1, sizeof *snapshot, "a snapshot");
    if (snapshot && lum_snapshot_take(snapshot, world) == LUM_OK)
        return snapshot;
    lum_snapshot_destroy(snapshot);
    return NULL;
}

void lum_snapshot_destroy(lum_snapshot *snapshot)
{
    if (snapshot)
        lum_vector_free(&snapshot->bytes);
    free(snapshot);
}

static lum_status read_header(lum_save_header *header, const char *bytes, size_t size)
{
    *header = (lum_save_header){ 0 };
    if (!size)
        return lum_fail(LUM_ERROR_INVALID, "it is empty");
    if (memcmp(bytes, magic, LUM_MIN(size, sizeof magic)) != 0)
        return lum_fail(LUM_ERROR_INVALID, "it is not a Lumina save");
    if (size < sizeof *header)
        return lum_fail(LUM_ERROR_INVALID, "it is truncated, within its header");
    memcpy(header, bytes, sizeof *header);
    if (!header->version || header->version > LUM_SAVE_VERSION)
        return lum_fail(LUM_ERROR_INVALID,
                        "it is damaged or from a later Lumina: its format is version %" PRIu64
                        ", and this one reads up to %d",
                        header->version, LUM_SAVE_VERSION);
    return LUM_OK;
}

static lum_status check_contents(const lum_save_header *header, const char *bytes, size_t length)
{
    if (length < header->length)
        return lum_fail(LUM_ERROR_INVALID, "it is truncated: %" PRIu64 " bytes are missing", header->length - length);
    if (length > header->length)
        return lum_fail(LUM_ERROR_INVALID, "it is damaged: %" PRIu64 " bytes follow its end", length - header->length);
    if (lum_hash_bytes(bytes, length) != header->checksum)
        return lum_fail(LUM_ERROR_INVALID, "it is damaged: its checksum is wrong");
    return LUM_OK;
}

lum_status lum_preface_peek(lum_preface *preface, const void *bytes, size_t size)
{
    lum_save_header header;
    if (read_header(&header, bytes, size) != LUM_OK)
        return LUM_ERROR_INVALID;
    lum_reader reader = { (const char *)bytes + sizeof header, size - sizeof header, false };
    take_head(&reader, preface, header.version);
    return reader.failed ? LUM_ERROR_INVALID : LUM_OK;
}

lum_snapshot *lum_snapshot_from_bytes(const void *bytes, size_t size)
{
    lum_save_header header;
    if (read_header(&header, bytes, size) != LUM_OK ||
        check_contents(&header, (const char *)bytes + sizeof header, size - sizeof header) != LUM_OK)
        return NULL;
    lum_snapshot *snapshot = lum_allocate(1, sizeof *snapshot, "a snapshot");
    if (snapshot && lum_vector_append(&snapshot->bytes, bytes, size, "a snapshot") &&
        read_preface(snapshot, header.version) == LUM_OK)
        return snapshot;
    lum_snapshot_destroy(snapshot);
    return NULL;
}

lum_snapshot *lum_snapshot_load(lum_scheduler *scheduler, const char *path)
{
    lum_bytes file;
    if (lum_file_read(scheduler, path, LUM_MAX_SNAPSHOT_SIZE, &file) != LUM_OK)
        return NULL;
    lum_snapshot *snapshot = lum_snapshot_from_bytes(file.data, file.size);
    lum_bytes_free(&file);
    if (!snapshot)
        lum_fail(lum_error_status(), "cannot load \"%s\": %s", path, lum_error_message());
    return snapshot;
}

lum_status lum_snapshot_save(const lum_snapshot *snapshot, lum_scheduler *scheduler, const char *path)
{
    LUM_REQUIRE_ARGUMENT(snapshot, LUM_ERROR_INVALID);
    lum_snapshot_seal(snapshot);
    return lum_file_replace(scheduler, path, snapshot->bytes.bytes, snapshot->bytes.length);
}

static lum_status hash_state(lum_world *world, bool trusts_versions, uint64_t *hash)
{
    if (lum_caller_require_rest(world, "lum_world_hash") != LUM_OK)
        return lum_error_status();
    lum_writer writer = { .hashing = true,
                          .version = trusts_versions ? lum_world_version_advance(world) : 0,
                          .tick = lum_world_tick(world) };
    lum_put_state(&writer, world);
    *hash = lum_hasher_result(&writer.hasher);
    return LUM_OK;
}

lum_status lum_world_hash(lum_world *world, uint64_t *hash)
{
    LUM_REQUIRE_ARGUMENT(hash, LUM_ERROR_INVALID);
    return hash_state(world, true, hash);
}

lum_status lum_world_hash_afresh(lum_world *world, uint64_t *hash)
{
    return hash_state(world, false, hash);
}
