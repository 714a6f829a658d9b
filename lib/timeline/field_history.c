/* Chooses the keyframe from which a field's history can be told, and reviews the ticks since. */
#include "timeline/field_history.h"

#include "timeline/playback.h"

typedef struct review {
    lum_observer observer;
    lum_watchpoint watchpoint;
    const lum_timeline *timeline;
    uint64_t first; /* the position at which it begins to look */
} review;

static void look(lum_observer *observer, const lum_cause *cause)
{
    review *self = LUM_CONTAINER_OF(observer, review, observer);
    const lum_engine *engine = self->timeline->engine;
    const bool is_between_ticks = engine->world->outside_tick && cause->tick == lum_world_tick(engine->world);
    const uint64_t position = lum_timeline_position(self->timeline);
    if (self->watchpoint.is_armed || (position == self->first && is_between_ticks))
        lum_watchpoint_look(&self->watchpoint, cause);
}

/* Today's code would not repeat what an earlier build has written. */
static const lum_keyframe *find_start(const lum_timeline *timeline, uint64_t first)
{
    const lum_keyframes *keyframes = &timeline->keyframes;
    const lum_keyframe *start =
        lum_keyframe_at(keyframes, lum_keyframes_up_to(keyframes, lum_timeline_position(timeline)) - 1);
    while (start > lum_keyframe_at(keyframes, 0) && start->position > first && start[-1].build == timeline->build)
        start--;
    return start;
}

lum_status lum_field_history(lum_timeline *timeline, const char *path, uint64_t count,
                             void (*report)(void *data, const lum_change *change), void *data, uint64_t *since)
{
    lum_world *world = timeline->engine->world;
    review self = { { look, .is_serial = true }, { world, .report = report, .data = data }, timeline, 0 };
    lum_timeline_catch_up(timeline);
    if (lum_field_path_parse(&self.watchpoint.path, world, path, strlen(path)) != LUM_OK ||
        lum_playback_check(timeline) != LUM_OK || lum_watchpoint_prepare(&self.watchpoint) != LUM_OK)
        return lum_error_status();
    const uint64_t position = lum_timeline_position(timeline), wanted = position - LUM_MIN(count, position);
    const lum_keyframe *start = find_start(timeline, wanted);
    self.first = start->build == timeline->build ? LUM_MAX(wanted, start->position) : position;
    *since = lum_timeline_tick_at(timeline, self.first);
    lum_status status = self.first < position ? lum_playback_review(timeline, start, &self.observer) : LUM_OK;
    if (status == LUM_OK && !self.watchpoint.has_been_present && !lum_field_path_find(&self.watchpoint.path, world))
        status = lum_watchpoint_explain_absence(&self.watchpoint);
    lum_vector_free(&self.watchpoint.value);
    return status;
}
