/* The framing of a replay, as lumina-replay(5) gives it: a header, and then entries that each check themselves. */
#pragma once

#include "world/snapshot.h"

#include <stdio.h>

enum {
    LUM_REPLAY_VERSION = 2 /* raised too when the world's hash changes, or a fix changes how a run goes */
};

typedef enum lum_replay_file_kind {
    LUM_REPLAY_FILE_END, /* there is no whole entry left */
    LUM_REPLAY_FILE_BUILD,
    LUM_REPLAY_FILE_SNAPSHOT,
    LUM_REPLAY_FILE_ASSET,
    LUM_REPLAY_FILE_OBSOLETE, /* only in version 1, and skipped */
    LUM_REPLAY_FILE_TICK,
    LUM_REPLAY_FILE_HASH,
} lum_replay_file_kind;

void lum_replay_file_put_header(lum_writer *writer);

/* What is put between these is the entry's contents. The second takes what the first has returned. */
size_t lum_replay_file_begin_entry(lum_writer *writer);
void lum_replay_file_end_entry(lum_writer *writer, size_t start, lum_replay_file_kind kind);

/* These block, are safe in a signal handler, and return an error number or 0. */
int lum_replay_file_write(int descriptor, const void *bytes, size_t size);
int lum_replay_file_write_snapshot(int descriptor, const lum_snapshot *snapshot);

/* It reads no further than it has to, so the file may be a pipe. All but `file` starts as zeroes. */
typedef struct lum_replay_file {
    FILE *file;
    uint64_t version;
    uint64_t offset; /* of the next entry */
    bool is_cut_off;
    lum_replay_file_kind kind; /* of the latest */
    lum_vector contents;
} lum_replay_file;

/* Reads the next entry, and before the first the header. */
lum_status lum_replay_file_read(lum_replay_file *replay_file);
