/* A snapshot is the bytes of a save, as lumina-save(5) gives them: a header, a preface, and then the state. */
#pragma once

#include "world/wire.h"
#include "world/world.h"

#include <lumina/snapshot.h>

typedef struct lum_save_header {
    char magic[8];
    uint64_t version;
    uint64_t length;   /* of what follows the header */
    uint64_t checksum; /* of the same */
} lum_save_header;

/* What is needed before a world exists. */
typedef struct lum_preface {
    uint64_t seed, tick;
    double tick_rate;
    const char *origin; /* see lum_world */
    size_t origin_size;
} lum_preface;

struct lum_snapshot {
    lum_vector bytes;
    lum_preface preface;
    lum_reader state;
};

/* Checks the bytes of a save, and copies them. Returns NULL after lum_fail. */
lum_snapshot *lum_snapshot_from_bytes(const void *bytes, size_t size);

/* All that follows the preface. A writer that hashes gets the state alone, without the bookkeeping. */
void lum_put_state(lum_writer *writer, const lum_world *world);
