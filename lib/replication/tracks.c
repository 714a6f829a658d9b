/* Decodes updates into samples, in whatever order they come. packet.h has the format. */
#include "replication/tracks.h"

#include "base/memory.h"
#include "replication/varint.h"

#include <stdlib.h>

enum {
    MAX_TRACKS = 16 * LUM_MAX_REPLICAS,
    SPARE_SAMPLES = 4, /* for a packet that has been overtaken, and for extrapolation */
};

static const char what[] = "the replicas";

lum_track *lum_track_obtain(lum_tracks *tracks, uint32_t id)
{
    lum_track *track = lum_id_map_find(&tracks->by_id, id);
    if (track)
        return track;
    if (tracks->by_id.count == MAX_TRACKS) {
        lum_fail(LUM_ERROR_LIMIT, "it has named %d entities, which is the limit", MAX_TRACKS);
        return NULL;
    }
    if (!(track = lum_allocate(1, sizeof *track, what)) || !lum_id_map_add(&tracks->by_id, id, track, what)) {
        free(track);
        return NULL;
    }
    track->id = id;
    return track;
}

bool lum_track_activate(lum_tracks *tracks, lum_track *track)
{
    return track->is_active ||
           (track->is_active = lum_vector_append(&tracks->active, &track, sizeof(lum_track *), what));
}

static void drop_oldest(lum_track *track, size_t count)
{
    for (size_t i = 0; i < count; i++)
        lum_entity_state_release(lum_track_sample(track, i)->state);
    if (count)
        memmove(track->samples.bytes, lum_track_sample(track, count),
                track->samples.length -= count * sizeof(lum_sample));
}

void lum_track_trim(lum_track *track)
{
    const bool is_removed = track->shown.tick && !track->shown.state;
    const uint64_t needed_from = is_removed ? track->shown.tick : LUM_MIN(track->shown.tick, track->baseline_tick);
    const size_t count = lum_track_count_until(track, (double)needed_from);
    drop_oldest(track, is_removed ? count : count - LUM_MIN(count, SPARE_SAMPLES));
    if (!track->samples.length)
        lum_vector_free(&track->samples);
}

/* It takes over the sample's reference, and returns false after lum_fail. */
static bool insert(lum_tracks *tracks, lum_track *track, const lum_sample *sample)
{
    const size_t place = lum_track_count_until(track, (double)sample->tick), count = lum_track_sample_count(track);
    const bool is_repeat = place && lum_track_sample(track, place - 1)->tick == sample->tick;
    if (is_repeat || !LUM_PUSH(&track->samples, lum_sample, what)) {
        lum_entity_state_release(sample->state);
        return is_repeat;
    }
    memmove(lum_track_sample(track, place + 1), lum_track_sample(track, place), (count - place) * sizeof *sample);
    *lum_track_sample(track, place) = *sample;
    drop_oldest(track, count == LUM_MAX_SAMPLES);
    return lum_track_activate(tracks, track);
}

static const lum_sample *find_baseline(const lum_track *track, uint64_t tick)
{
    const size_t count = lum_track_count_until(track, (double)tick);
    const lum_sample *found = count ? lum_track_sample(track, count - 1) : NULL;
    return found && found->tick == tick && found->state ? found : NULL;
}

/* Only the singletons' state has singletons, and it has nothing else. */
static bool suits(const lum_schema *schema, uint32_t id, const lum_entity_state *state)
{
    for (size_t i = 0; i < state->archetype->code_count; i++)
        if ((schema->types[state->archetype->codes[i]].type->kind == LUM_KIND_SINGLETON) != (id == 0))
            return false;
    return true;
}

/* Returns false if its baseline is gone. Any other failure is left in the reader. */
static bool take_state(lum_tracks *tracks, lum_reader *reader, lum_track *track, uint64_t info, lum_sample *sample)
{
    const uint64_t age = info / LUM_ENTRY_AGE_UNIT;
    const lum_sample *baseline = age && age < sample->tick ? find_baseline(track, sample->tick - age) : NULL;
    if (age && !baseline)
        return false;
    sample->handle = baseline ? baseline->handle : lum_take_varint(reader) << 32 | (track->id ? track->id - 1 : 0);
    sample->start = info & LUM_ENTRY_HAS_START ? lum_take_varint(reader) : sample->tick;
    sample->start = sample->start && sample->start < sample->tick ? sample->tick - sample->start : 0;
    sample->is_at_rest = info & LUM_ENTRY_IS_AT_REST;
    sample->state =
        lum_delta_take(tracks->codec, reader, info & LUM_ENTRY_HAS_ARCHETYPE, baseline ? baseline->state : NULL);
    if (sample->state && (!suits(tracks->codec->schema, track->id, sample->state) ||
                          (track->id == 0) != (lum_handle_without_life(sample->handle) == 0)))
        lum_reader_refuse(reader, "it takes a singleton for a component, or a component for a singleton");
    if (baseline)
        track->baseline_tick = LUM_MAX(track->baseline_tick, baseline->tick);
    return true;
}

lum_update_outcome lum_tracks_take_update(lum_tracks *tracks, const char *bytes, size_t size, uint64_t *tick)
{
    lum_reader reader = { bytes, size, false };
    *tick = lum_take_varint(&reader);
    const uint64_t applied_input = lum_take_varint(&reader);
    if (!*tick || *tick >> 48)
        lum_reader_refuse(&reader, "its tick cannot be");
    for (uint64_t id = 0, info = 0; reader.left && !reader.failed; id++) {
        const uint64_t head = lum_take_varint(&reader);
        id += head >> 1;
        info = head & 1 ? lum_take_varint(&reader) : info;
        if (id > LUM_MAX_SLOTS || (!id && info & LUM_ENTRY_IS_REMOVAL))
            lum_reader_refuse(&reader, "it names an entity that cannot be");
        lum_track *track = reader.failed ? NULL : lum_track_obtain(tracks, (uint32_t)id);
        lum_sample sample = { .tick = *tick, .applied_input = applied_input };
        if (track && !(info & LUM_ENTRY_IS_REMOVAL) && !take_state(tracks, &reader, track, info, &sample))
            return LUM_UPDATE_STALE;
        if (reader.failed)
            lum_entity_state_release(sample.state);
        else if (!track || !insert(tracks, track, &sample))
            lum_reader_abandon(&reader);
    }
    return reader.failed ? LUM_UPDATE_REFUSED : LUM_UPDATE_TAKEN;
}

static void free_track(void *data)
{
    lum_track *track = data;
    drop_oldest(track, lum_track_sample_count(track));
    lum_entity_state_release(track->shown.state);
    lum_entity_state_release(track->previous.state);
    lum_vector_free(&track->samples);
    lum_vector_free(&track->waiters);
    free(track->motion);
    free(track);
}

void lum_tracks_free(lum_tracks *tracks)
{
    lum_id_map_free(&tracks->by_id, free_track);
    lum_vector_free(&tracks->active);
}
