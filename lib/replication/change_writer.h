/* Writes how a replica's sample differs from the one before, in the format of changes.h. */
#pragma once

#include "replication/changes.h"
#include "replication/tracks.h"

/* Takes a whole list of changes. Returns false after lum_fail. */
typedef bool lum_changes_sink(void *data, const char *bytes, size_t size);

/* A failure is left in `out`. */
typedef struct lum_change_writer {
    lum_writer out;
    lum_tracks *tracks;
    lum_changes_sink *sink;
    void *data;
} lum_change_writer;

/* Begins one, and first ends a list that has grown long, so that a large buffer is spread over several ticks. */
void lum_change_begin(lum_change_writer *writer, uint64_t handle, size_t kind);

/* Gives the sink what has been written, unless that is nothing, and begins a list with no deaths or births. */
void lum_changes_flush(lum_change_writer *writer);

/* From `before`, whose state is NULL for a birth, to what the track shows. A new name is left to replica_names.h. */
void lum_changes_put_differences(lum_change_writer *writer, lum_track *track, const lum_sample *before);

/* One component that it has. */
void lum_changes_put_whole(lum_change_writer *writer, lum_track *track, size_t code);

/* All of its components but their buffers, whatever prediction has made of them. */
void lum_changes_put_restore(lum_change_writer *writer, lum_track *track);

/* Has a track looked at again when the entity with that handle is born. */
void lum_track_await(lum_change_writer *writer, lum_track *track, uint64_t handle);

/* The track of a handle with its life, if that has a replica; or else NULL. */
lum_track *lum_track_of_shown(const lum_tracks *tracks, uint64_t handle);
