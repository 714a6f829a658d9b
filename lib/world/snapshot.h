/* A snapshot is the bytes of a save, as lumina-save(5) gives them: a header, a preface, and then the state. */
#pragma once

#include "base/spinlock.h"
#include "world/stream.h"
#include "world/world.h"

#include <lumina/snapshot.h>

enum {
    LUM_SAVE_VERSION = 2,
    LUM_MAX_PREVIEW_SIZE = 320 * 1024,
    LUM_MAX_HEAD_SIZE = LUM_MAX_PREVIEW_SIZE + 64, /* of a file, up to the end of its preview */
};

#define LUM_MAX_SNAPSHOT_SIZE ((size_t)16 << 30)

typedef struct lum_save_header {
    char magic[8];
    uint64_t version;
    uint64_t length;   /* of what follows the header */
    uint64_t checksum; /* of the same */
} lum_save_header;

/* What is needed before a world exists. */
typedef struct lum_preface {
    uint64_t version, seed, tick;
    double tick_rate;
    const char *preview; /* see lum_store */
    size_t preview_size;
    const char *origin; /* see lum_world */
    size_t origin_size;
} lum_preface;

/* Its header gets the checksum only when that is needed, so that taking one is no more than a copy. */
struct lum_snapshot {
    lum_vector bytes;
    lum_preface preface;
    lum_reader state;
    lum_spinlock seal_lock;
    atomic_bool is_sealed;
};

/* Fills a snapshot, which is all zeroes or is used again. It checks no caller. */
lum_status lum_snapshot_take(lum_snapshot *snapshot, const lum_world *world);

/* The same for a peer: without the local state, the module's arguments and the preview. */
lum_status lum_snapshot_take_for_peer(lum_snapshot *snapshot, const lum_world *world);

/* The header, with its checksum. Safe in a signal handler. */
lum_save_header lum_snapshot_header(const lum_snapshot *snapshot);

/* Makes `bytes` a whole save. Any thread. */
void lum_snapshot_seal(const lum_snapshot *snapshot);

/* lum_snapshot_restore for the engine, which keeps the record itself. */
lum_status lum_snapshot_bring_back(const lum_snapshot *snapshot, lum_world *world);

/* The same for a peer's. The local state stays, but for its references to the simulation's entities. */
lum_status lum_snapshot_adopt(const lum_snapshot *snapshot, lum_world *world);

/* The same without what higher layers add, since they carry on. The old store goes to `replaced`, which starts as
 * zeroes and is the caller's to free. */
lum_status lum_snapshot_replace_store(const lum_snapshot *snapshot, lum_world *world, lum_store *replaced);

/* Builds a store apart from the world's. `store` starts as zeroes, and is the caller's to free even after a failure. */
lum_status lum_snapshot_unpack(const lum_snapshot *snapshot, lum_world *world, lum_store *store);

/* Checks the bytes of a save, and copies them. Returns NULL after lum_fail. */
lum_snapshot *lum_snapshot_from_bytes(const void *bytes, size_t size);

/* Reads a preface, but for its origin, from the start of a save. It points into `bytes`, and no checksum vouches for
 * it. */
lum_status lum_preface_peek(lum_preface *preface, const void *bytes, size_t size);

/* All that follows the preface. A writer that hashes gets the state alone, without the bookkeeping. */
void lum_put_state(lum_writer *writer, const lum_world *world);

/* lum_world_hash, which reads every value even if no version says that it has changed. For a check of a game. */
lum_status lum_world_hash_afresh(lum_world *world, uint64_t *hash);
