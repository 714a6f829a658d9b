/* A long sound, decoded by jobs into a ring that the mixer reads. All calls are for the main thread. */
#pragma once

#include "asset/version.h"
#include "audio/mixer/command.h"

typedef struct lum_stream lum_stream;

/* The caller keeps `version` pinned. The ring holds five seconds at `pitch`. Returns NULL after lum_fail. */
lum_stream *lum_stream_create(lum_scheduler *scheduler, const lum_asset_version *version, int64_t frame, float pitch);

/* Only once the mixer has let go. Unless it is `waits`, it may have to ask a job to stop, and then returns false. */
bool lum_stream_destroy(lum_stream *stream, bool waits);

lum_feed *lum_stream_feed(lum_stream *stream);

/* Starts a job if an eighth of the ring is free, which leaves more than four seconds in it. May park if `waits`. */
void lum_stream_refill(lum_stream *stream, bool waits);

lum_source_clip lum_clip_of(const lum_sound_data *sound);
