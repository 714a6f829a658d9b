/* Decides, for each of a client's ticks, which samples have become due, and writes the changes that show them. */
#pragma once

#include "replication/change_writer.h"
#include "replication/input_stream.h"
#include "replication/interpolation.h"
#include "replication/replica_names.h"

/* All but the tracks starts as zeroes. */
typedef struct lum_presenter {
    lum_tracks *tracks;
    lum_vector predicted; /* of pointers to tracks */
    lum_vector woken;     /* likewise: those that have waited for a birth of this tick */
    lum_replica_names names;
    lum_vector bytes, births;
} lum_presenter;

/* Gives the sink the changes for a tick. `inputs` are the client's up to the tick before, or NULL if it has none.
 * Returns false after lum_fail, and then the tracks are good only for freeing. */
bool lum_presenter_run(lum_presenter *presenter, const lum_moment *moment, const lum_input_history *inputs,
                       lum_changes_sink *sink, void *data);

void lum_presenter_free(lum_presenter *presenter);
