/* Goes through the active tracks twice: first for deaths and births, so that any reference finds its replica, and then
 * for values.
 *
 * A predicted entity shows its newest sample at once, and is then brought up to the present: it is restored, and the
 * predicted systems run again for each input that the server had not applied. */
#include "replication/presenter.h"

#include "replication/shadows.h"

#include <stdlib.h>

static const char what[] = "the replicas";

typedef struct presenting {
    lum_presenter *presenter;
    const lum_moment *moment;
    lum_change_writer writer;
    lum_writer births;
    bool has_prediction_news;
} presenting;

static lum_track *track_at(const lum_vector *list, size_t index)
{
    return LUM_ITEMS(list, lum_track *)[index];
}

static size_t count_of(const lum_vector *list)
{
    return LUM_ITEM_COUNT(list, lum_track *);
}

static const lum_sample *newest_of(const lum_track *track)
{
    return track->samples.length ? lum_track_sample(track, lum_track_sample_count(track) - 1) : NULL;
}

/* NULL unless one is to take the place of what is shown. */
static const lum_sample *due_sample(const lum_track *track, double time)
{
    const lum_sample *due = newest_of(track);
    if (due && !lum_sample_is_exact(due) && !lum_sample_is_exact(&track->shown)) {
        const size_t count = lum_track_count_until(track, time);
        due = count ? lum_track_sample(track, count - 1) : NULL;
    }
    return due && due->tick > track->shown.tick ? due : NULL;
}

/* While two entities change places in a hierarchy, one's sample may come before the other's. */
static bool would_make_cycle(const lum_tracks *tracks, const lum_track *child, const lum_track *parent)
{
    while (parent && parent != child)
        parent =
            lum_sample_parent(&parent->shown) ? lum_track_of_shown(tracks, lum_sample_parent(&parent->shown)) : NULL;
    return parent;
}

/* A child's transform means nothing without its parent. */
static bool can_show(presenting *work, lum_track *track, const lum_sample *due)
{
    const uint64_t handle = lum_sample_parent(due);
    if (!handle || (handle == lum_sample_parent(&track->shown) && due->handle == track->shown.handle))
        return true;
    const lum_track *parent = lum_track_of_shown(work->presenter->tracks, handle);
    if (!parent)
        lum_track_await(&work->writer, track, handle);
    return parent && !(track->shown.state && would_make_cycle(work->presenter->tracks, track, parent));
}

static void wake_waiters(presenting *work, lum_track *born)
{
    for (size_t i = 0; i < count_of(&born->waiters); i++) {
        track_at(&born->waiters, i)->has_new_references = true;
        work->writer.out.failed |= !lum_track_activate(work->presenter->tracks, track_at(&born->waiters, i));
    }
    work->writer.out.failed |=
        !lum_vector_append(&work->presenter->woken, born->waiters.bytes, born->waiters.length, what);
    lum_vector_free(&born->waiters);
}

static void advance(presenting *work, lum_track *track)
{
    const lum_sample *due = due_sample(track, work->moment->time);
    if (!due || track->has_new_sample || !can_show(work, track, due))
        return;
    work->writer.out.failed |=
        !lum_replica_names_note(&work->presenter->names, work->presenter->tracks->codec->schema, track, due);
    const bool goes_on = track->shown.state && due->state && (due->handle == track->shown.handle || !track->id);
    if (!goes_on && track->shown.state)
        lum_put_u64(&work->writer.out, lum_handle_without_life(track->shown.handle));
    if (!goes_on)
        lum_entity_state_release(track->shown.state);
    track->previous = goes_on ? track->shown : (lum_sample){ 0 };
    track->shown = *due;
    track->has_new_sample = true;
    if (!LUM_SHARE(due->state) || goes_on || !track->id)
        return;
    lum_put_u64(&work->births, lum_handle_without_life(due->handle));
    wake_waiters(work, track);
}

static void note_prediction(presenting *work, lum_track *track)
{
    if (!track->has_new_sample || !lum_sample_is_exact(&track->shown))
        return;
    work->has_prediction_news = true;
    if (!track->is_predicted)
        work->writer.out.failed |=
            !(track->is_predicted = lum_vector_append(&work->presenter->predicted, &track, sizeof(lum_track *), what));
}

/* Returns whether it is to stay active. */
static bool present(presenting *work, lum_track *track)
{
    const lum_sample *before = track->has_new_sample ? &track->previous : &track->shown;
    const lum_entity_state *state = track->shown.state;
    const bool is_interpolated = state && state->archetype->is_interpolated;
    bool is_moving = false;
    if (is_interpolated && !work->writer.out.failed)
        work->writer.out.failed =
            !lum_track_interpolate(track, work->presenter->tracks->codec->schema, before, work->moment, &is_moving);
    if (state && !work->writer.out.failed && (is_interpolated || track->has_new_sample || track->has_new_references))
        lum_changes_put_differences(&work->writer, track, before);
    note_prediction(work, track);
    if (track->has_new_sample)
        lum_track_trim(track);
    lum_entity_state_release(track->previous.state);
    track->previous.state = NULL;
    track->has_new_sample = track->has_new_references = false;
    if (!is_moving) {
        free(track->motion);
        track->motion = NULL;
    }
    const lum_sample *newest = newest_of(track);
    const bool is_waiting = newest && newest->tick > track->shown.tick;
    const bool lacks_parent = is_waiting && (double)newest->tick <= work->moment->time && lum_sample_parent(newest) &&
                              !lum_track_of_shown(work->presenter->tracks, lum_sample_parent(newest));
    return is_moving || (is_waiting && !lacks_parent);
}

static int by_applied_input(const void *first, const void *second)
{
    const lum_track *a = *(lum_track *const *)first, *b = *(lum_track *const *)second;
    if (a->shown.applied_input != b->shown.applied_input)
        return a->shown.applied_input < b->shown.applied_input ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static void drop_unpredicted(lum_vector *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < count_of(list); i++)
        if ((track_at(list, i)->is_predicted = lum_sample_is_exact(&track_at(list, i)->shown)))
            LUM_ITEMS(list, lum_track *)[kept++] = track_at(list, i);
    list->length = kept * sizeof(lum_track *);
}

/* Samples may be of different ticks, so each entity is restored when the repeats have come to its own. */
static void put_prediction(presenting *work, const lum_input_history *inputs)
{
    lum_vector *list = &work->presenter->predicted;
    drop_unpredicted(list);
    qsort(list->bytes, count_of(list), sizeof(lum_track *), by_applied_input);
    for (size_t i = 0; i < count_of(list); i++) {
        const uint64_t applied = track_at(list, i)->shown.applied_input;
        const uint64_t last = i + 1 < count_of(list) ? track_at(list, i + 1)->shown.applied_input : UINT64_MAX;
        lum_changes_put_restore(&work->writer, track_at(list, i));
        for (uint64_t number = LUM_MAX(applied, lum_input_history_oldest(inputs)) + 1;
             number <= LUM_MIN(last, inputs->count); number++) {
            lum_change_begin(&work->writer, 0, LUM_CHANGE_PREDICT);
            lum_put(&work->writer.out, lum_input_history_at(inputs, number)->own, inputs->size);
            lum_put(&work->writer.out, lum_input_history_at(inputs, number - 1)->own, inputs->size);
        }
    }
}

bool lum_presenter_run(lum_presenter *presenter, const lum_moment *moment, const lum_input_history *inputs,
                       lum_changes_sink *sink, void *data)
{
    lum_vector *active = &presenter->tracks->active;
    presenting work = { presenter,
                        moment,
                        { { .bytes = &presenter->bytes }, presenter->tracks, sink, data },
                        .births = { .bytes = &presenter->births } };
    presenter->bytes.length = presenter->births.length = presenter->woken.length = 0;
    for (size_t i = 0; i < count_of(active); i++)
        advance(&work, track_at(active, i));
    for (size_t i = 0; i < count_of(&presenter->woken); i++)
        advance(&work, track_at(&presenter->woken, i));
    lum_put_u64(&work.writer.out, 0);
    lum_put(&work.writer.out, presenter->births.bytes, presenter->births.length);
    lum_put_u64(&work.writer.out, 0);

    size_t kept = 0;
    for (size_t i = 0; i < count_of(active); i++)
        if ((track_at(active, i)->is_active = present(&work, track_at(active, i))))
            LUM_ITEMS(active, lum_track *)[kept++] = track_at(active, i);
    active->length = kept * sizeof(lum_track *);
    lum_replica_names_put(&presenter->names, &work.writer);
    if (work.has_prediction_news && inputs && !work.writer.out.failed)
        put_prediction(&work, inputs);
    work.writer.out.failed |= work.births.failed;
    lum_changes_flush(&work.writer);
    return !work.writer.out.failed;
}

void lum_presenter_free(lum_presenter *presenter)
{
    lum_replica_names_free(&presenter->names);
    lum_vector_free(&presenter->predicted);
    lum_vector_free(&presenter->bytes);
    lum_vector_free(&presenter->births);
    lum_vector_free(&presenter->woken);
}
