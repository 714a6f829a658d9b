/* A client's jitter buffer: for each of the server's entities, the samples that updates have brought, by their ticks.
 *
 * None of this is state. presenter.h turns the samples that are due into changes, which the input record then holds. */
#pragma once

#include "replication/delta.h"
#include "replication/packet.h"

typedef struct lum_sample {
    uint64_t tick;
    uint64_t start;          /* it was as in the sample before until this tick; or 0 */
    uint64_t handle;         /* the server's, with its life */
    uint64_t applied_input;  /* the last of this client's that the server had applied */
    lum_entity_state *state; /* it has a reference; NULL for a removal */
    bool is_at_rest;
} lum_sample;

/* It lasts as long as the connection, so that a late packet cannot bring back what has been removed. */
typedef struct lum_track {
    uint32_t id;
    bool is_active;         /* it is on the list of those that the presenter looks at */
    lum_vector samples;     /* the oldest first */
    uint64_t baseline_tick; /* the newest that the server has used */

    /* The presenter's. */
    lum_sample shown;
    lum_sample previous; /* what was shown, while its changes are written; then it has no reference */
    bool has_new_sample, has_new_references, is_predicted, awaits_name;
    struct lum_motion *motion; /* from malloc; NULL while it stands still */
    lum_vector waiters;        /* of pointers: the tracks that name it, and have not found its replica */
} lum_track;

/* All but the codec starts as zeroes. */
typedef struct lum_tracks {
    lum_delta_codec *codec;
    lum_id_map by_id;
    lum_vector active; /* of pointers */
} lum_tracks;

typedef enum lum_update_outcome {
    LUM_UPDATE_TAKEN,
    LUM_UPDATE_STALE,   /* it has been overtaken, and a baseline that it needs is gone; it must not be acknowledged */
    LUM_UPDATE_REFUSED, /* after lum_fail */
} lum_update_outcome;

/* Decodes an update, and gives its tick. */
lum_update_outcome lum_tracks_take_update(lum_tracks *tracks, const char *bytes, size_t size, uint64_t *tick);

/* These two return NULL or false after lum_fail. */
lum_track *lum_track_obtain(lum_tracks *tracks, uint32_t id);
bool lum_track_activate(lum_tracks *tracks, lum_track *track);

/* Drops the samples that neither the server nor the presenter can need. */
void lum_track_trim(lum_track *track);

void lum_tracks_free(lum_tracks *tracks);

static inline size_t lum_track_sample_count(const lum_track *track)
{
    return LUM_ITEM_COUNT(&track->samples, lum_sample);
}

static inline lum_sample *lum_track_sample(const lum_track *track, size_t index)
{
    return &LUM_ITEMS(&track->samples, lum_sample)[index];
}

/* How many of its samples are from that tick or before. */
static inline size_t lum_track_count_until(const lum_track *track, double tick)
{
    size_t count = lum_track_sample_count(track);
    while (count && (double)lum_track_sample(track, count - 1)->tick > tick)
        count--;
    return count;
}

/* The handle of its parent, with its life, or 0. */
static inline uint64_t lum_sample_parent(const lum_sample *sample)
{
    const uint32_t *words = lum_entity_state_words(sample->state, LUM_CODE_FAMILY);
    return words ? lum_handle_load(words) : 0;
}

static inline bool lum_sample_is_exact(const lum_sample *sample)
{
    return sample->state && sample->state->archetype->is_exact;
}
