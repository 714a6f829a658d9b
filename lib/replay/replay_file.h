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
    LUM_REPLAY_FILE_FAULT,
} lum_replay_file_kind;

void lum_replay_file_put_header(lum_writer *writer);

/* What is put between these is the entry's contents. The second takes what the first has returned. */
size_t lum_replay_file_begin_entry(lum_writer *writer);
void lum_replay_file_end_entry(lum_writer *writer, size_t start, lum_replay_file_kind kind);

/* These block, are safe in a signal handler, and return an error number or 0. */
int lum_replay_file_write(int descriptor, const void *bytes, size_t size);
int lum_replay_file_write_snapshot(int descriptor, const lum_snapshot *snapshot);

/* Where a run was when its report was written. */
typedef struct lum_fault {
    uint64_t tick;                        /* 0 between two ticks */
    char system[LUM_MAX_NAME_LENGTH + 1]; /* or empty */
} lum_fault;

int lum_replay_file_write_fault(int descriptor, const lum_fault *fault);

/* It reads no further than it has to, so the file may be a pipe. All but `file` starts as zeroes. */
typedef struct lum_replay_file {
    FILE *file;
    uint64_t version;
    uint64_t start, offset; /* of the latest entry, and of the next */
    bool is_cut_off;
    lum_replay_file_kind kind; /* of the latest */
    lum_vector contents;
} lum_replay_file;

/* Reads the next entry, and before the first the header. */
lum_status lum_replay_file_read(lum_replay_file *replay_file);

/* Whether no byte follows the latest entry. In a pipe it waits to see. */
bool lum_replay_file_is_at_end(lum_replay_file *replay_file);

/* Has the next read begin at the offset of an earlier entry. It fails for a pipe. */
lum_status lum_replay_file_seek(lum_replay_file *replay_file, uint64_t offset);

/* How many ticks follow that offset; 0 in a pipe. It reads only the head of each entry, and checks nothing. */
uint64_t lum_replay_file_count_ticks(const lum_replay_file *replay_file, uint64_t offset);

static inline lum_reader lum_replay_file_contents(const lum_replay_file *replay_file)
{
    return (lum_reader){ replay_file->contents.bytes, replay_file->contents.length, false };
}

/* Of an entry that is one. Returns NULL after lum_fail. */
static inline lum_snapshot *lum_replay_file_snapshot(const lum_replay_file *replay_file)
{
    return lum_snapshot_from_bytes(replay_file->contents.bytes, replay_file->contents.length);
}

/* Accepts one that has no file. */
void lum_replay_file_close(lum_replay_file *replay_file);
