/* Works out a replica's interpolated fields for the moment that is shown. */
#pragma once

#include "replication/tracks.h"

/* One number of an interpolated field. */
typedef struct lum_channel {
    double value;
    double change; /* in the last tick */
    double error;  /* of a guess that a late sample has corrected, which fades */
    bool has_changed;
} lum_channel;

typedef struct lum_motion {
    uint64_t guess;         /* what the last tick's values were extrapolated from, or 0 */
    double fade;            /* how much of the errors is left */
    lum_channel channels[]; /* the schema's */
} lum_motion;

typedef struct lum_moment {
    double time;      /* in the server's ticks */
    double tick_rate; /* the server's */
    double seconds;   /* since the last */
} lum_moment;

/* Updates the motion of a track that shows an interpolated sample, and says whether that will go on without another.
 * `before` is the sample that the last tick has shown. Returns false after lum_fail. */
bool lum_track_interpolate(lum_track *track, const lum_schema *schema, const lum_sample *before,
                           const lum_moment *moment, bool *is_moving);

/* Whether the second can be interpolated from the first. */
bool lum_samples_are_continuous(const lum_sample *first, const lum_sample *second);
