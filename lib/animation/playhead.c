/* Moves playheads, and tells of what they pass. */
#include "animation/playhead.h"

#include "world/raw_access.h"

/* Less than this is the error of floats and of adding up ticks, so that a mark at 0.1 s is passed in tick 6. */
static const double negligible = 1e-5;

lum_status lum_animation_refuse(const lum_world *world, lum_entity entity)
{
    return lum_fail(LUM_ERROR_INVALID, "cannot animate %s: %s", lum_world_label(world, entity).text,
                    lum_error_message());
}

lum_status lum_playhead_check(const lum_playhead *playhead)
{
    if (!(fabsf(playhead->speed) <= 1000))
        return lum_fail(LUM_ERROR_INVALID, "its .speed is %g; the limits are -1,000 and 1,000", playhead->speed);
    if (!(playhead->time >= 0 && playhead->time <= 1e9))
        return lum_fail(LUM_ERROR_INVALID, "its .time is %g; the limits are 0 and 1e9", playhead->time);
    if (playhead->mark_count > LUM_MAX_MARKS)
        return lum_fail(LUM_ERROR_INVALID, "it has more than %d marks, which is the limit", LUM_MAX_MARKS);
    return LUM_OK;
}

static lum_status emit(lum_world *world, const lum_animation_event *about, lum_animation_event_kind kind, uint32_t mark)
{
    const lum_animation_event event = { about->entity, kind, about->clip, .mark = mark, .layer = about->layer };
    return lum_world_emit(world, LUM_ANIMATION_EVENT, &event);
}

/* A mark where it stands was passed on the way there, unless it has only just begun. */
static bool passes(const lum_playhead *playhead, double mark, double duration, double stride)
{
    double ahead = stride < 0 ? playhead->time - mark : mark - playhead->time;
    const double behind = playhead->has_begun ? negligible : -negligible;
    if (playhead->flags & LUM_PLAYHEAD_LOOPING && ahead <= behind)
        ahead += duration;
    return mark >= 0 && mark <= duration + negligible && ahead > behind && ahead <= fabs(stride) + negligible;
}

lum_status lum_playhead_advance(lum_playhead *playhead, double duration, double step, lum_world *world,
                                const lum_animation_event *event)
{
    const double stride = step * playhead->speed;
    playhead->advance = 0;
    if (!playhead->has_begun && playhead->time == 0 && playhead->speed < 0)
        playhead->time = duration;
    playhead->time = LUM_MIN(playhead->time, duration);
    if (playhead->flags & LUM_PLAYHEAD_PAUSED || stride == 0)
        return LUM_OK;

    lum_status status = LUM_OK;
    for (uint32_t i = 0; event && status == LUM_OK && i < playhead->mark_count; i++)
        if (passes(playhead, playhead->marks[i], duration, stride))
            status = emit(world, event, LUM_ANIMATION_MARKED, i);

    const double left = stride < 0 ? playhead->time : duration - playhead->time;
    const bool loops = playhead->flags & LUM_PLAYHEAD_LOOPING, is_over = fabs(stride) > left - negligible;
    const bool had_ended = playhead->has_ended;
    const double into_lap = loops && is_over && duration > 0 ? fmod(LUM_MAX(fabs(stride) - left, 0), duration) : 0;
    if (!is_over)
        playhead->time += stride;
    else
        playhead->time = (stride > 0) == loops ? into_lap : duration - into_lap;
    playhead->advance = (float)(is_over && !loops ? copysign(left, stride) : stride);
    playhead->has_begun = true;
    playhead->has_ended = is_over && !loops;
    if (status != LUM_OK || !event || !is_over || (loops ? duration == 0 : had_ended))
        return status;
    return emit(world, event, loops ? LUM_ANIMATION_LOOPED : LUM_ANIMATION_ENDED, 0);
}
