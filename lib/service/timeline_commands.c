/* The console commands that pause the game and move about in its timeline. */
#include "base/value_parser.h"
#include "console/console.h"
#include "service/commands.h"
#include "timeline/field_history.h"
#include "timeline/playback.h"

#include <lumina/engine.h>

#include <inttypes.h>
#include <stdio.h>

enum {
    MAX_STEPS = 1000000
};

lum_status lum_command_reply_with_tick(lum_console_call *call)
{
    lum_reply_number(&lum_request_of(call)->reply, "tick", "%" PRIu64, lum_world_tick(call->engine->world));
    return LUM_OK;
}

/* A number of ticks, or of seconds with an "s" after it. */
static lum_status read_duration(lum_console_call *call, const char *word, uint64_t *ticks)
{
    char number[64];
    double seconds;
    const int length = snprintf(number, sizeof number, "%s", word);
    if (lum_word_whole(word, ticks) && *ticks)
        return LUM_OK;
    if (length > 1 && length < (int)sizeof number && lum_fold_case(number[length - 1]) == 's') {
        number[length - 1] = '\0';
        if (lum_word_real(number, &seconds) && seconds > 0) {
            *ticks = lum_timeline_ticks_in(lum_timeline_of(call->engine), seconds);
            return LUM_OK;
        }
    }
    return lum_fail(LUM_ERROR_INVALID, "%s takes ticks from 1 up, or seconds as in 2.5s, not \"%.100s\"",
                    lum_request_of(call)->name, word);
}

static lum_status read_tick(lum_console_call *call, const char *word, uint64_t *tick)
{
    return lum_word_whole(word, tick) ? LUM_OK
                                      : lum_fail(LUM_ERROR_INVALID, "%s takes the number of a tick, not \"%.100s\"",
                                                 lum_request_of(call)->name, word);
}

lum_status lum_command_pause(lum_console_call *call)
{
    lum_playback_set_paused(lum_timeline_of(call->engine), true);
    return lum_command_reply_with_tick(call);
}

lum_status lum_command_resume(lum_console_call *call)
{
    lum_playback_set_paused(lum_timeline_of(call->engine), false);
    return lum_command_reply_with_tick(call);
}

lum_status lum_command_step(lum_console_call *call)
{
    lum_request *request = lum_request_of(call);
    uint64_t count = 1;
    if (call->count && (!lum_word_whole(call->words[0], &count) || !count || count > MAX_STEPS))
        return lum_fail(LUM_ERROR_INVALID, "step takes a whole number from 1 to %d, not \"%s\"%s", MAX_STEPS,
                        call->words[0], *call->words[0] == '-' ? "; rewind goes back" : "");
    if (!request->has_begun) {
        lum_engine_set_paused(call->engine, true);
        call->engine->steps += count;
    }
    return (request->goes_on = call->engine->steps) ? LUM_OK : lum_command_reply_with_tick(call);
}

static lum_status await_seek(lum_console_call *call)
{
    lum_timeline *timeline = lum_timeline_of(call->engine);
    lum_playback_engage(timeline);
    if ((lum_request_of(call)->goes_on = timeline->is_seeking))
        return LUM_OK;
    if (!call->engine->is_replay && lum_error_raise(&timeline->loss) != LUM_OK)
        return lum_error_status();
    lum_command_reply_with_tick(call);
    if (timeline->state_build != timeline->build && lum_timeline_position(timeline) < timeline->end)
        lum_reply_text(&lum_request_of(call)->reply, "note", "from before a reload, only checkpoints can be reached");
    return LUM_OK;
}

static uint64_t position_before(const lum_timeline *timeline, uint64_t ticks)
{
    const uint64_t position =
        timeline->is_seeking ? LUM_MIN(timeline->target, timeline->end) : lum_timeline_position(timeline);
    return position - LUM_MIN(ticks, position);
}

lum_status lum_command_rewind(lum_console_call *call)
{
    lum_timeline *timeline = lum_timeline_of(call->engine);
    uint64_t ticks = 1;
    if (!lum_request_of(call)->has_begun && ((call->count && read_duration(call, call->words[0], &ticks) != LUM_OK) ||
                                             lum_playback_check(timeline) != LUM_OK ||
                                             lum_playback_seek(timeline, position_before(timeline, ticks)) != LUM_OK))
        return lum_error_status();
    return await_seek(call);
}

lum_status lum_command_seek(lum_console_call *call)
{
    lum_timeline *timeline = lum_timeline_of(call->engine);
    uint64_t tick;
    if (read_tick(call, call->words[0], &tick) != LUM_OK ||
        (!lum_request_of(call)->has_begun && lum_playback_seek_tick(timeline, tick) != LUM_OK))
        return lum_error_status();
    const uint64_t reached = lum_world_tick(call->engine->world);
    if (!timeline->is_seeking && reached != tick && timeline->state_build == timeline->build &&
        timeline->loss.status == LUM_OK)
        return lum_fail(LUM_ERROR_NOT_FOUND, "the seek to tick %" PRIu64 " has ended at tick %" PRIu64, tick, reached);
    return await_seek(call);
}

static lum_status read_stretch(lum_console_call *call, uint64_t ends[2])
{
    const lum_timeline *timeline = lum_timeline_of(call->engine);
    uint64_t ticks;
    if (call->count == 1) {
        ends[1] = position_before(timeline, 0);
        if (read_duration(call, call->words[0], &ticks) != LUM_OK)
            return lum_error_status();
        ends[0] = position_before(timeline, ticks);
        return LUM_OK;
    }
    for (size_t i = 0; i < 2; i++)
        if (read_tick(call, call->words[i], &ticks) != LUM_OK ||
            lum_timeline_position_of(timeline, ticks, &ends[i]) != LUM_OK)
            return lum_error_status();
    return LUM_OK;
}

lum_status lum_command_loop(lum_console_call *call)
{
    lum_timeline *timeline = lum_timeline_of(call->engine);
    lum_reply *reply = &lum_request_of(call)->reply;
    uint64_t ends[2] = { 0 };
    if (call->count == 1 && lum_word_is(call->words[0], "off")) {
        if (!timeline->loop.is_on)
            return lum_fail(LUM_ERROR_WRONG_PLACE, "there is no loop");
        lum_timeline_end_loop(timeline);
        return lum_command_pause(call);
    }
    if (lum_playback_check(timeline) != LUM_OK || read_stretch(call, ends) != LUM_OK ||
        lum_playback_loop(timeline, ends[0], ends[1]) != LUM_OK)
        return lum_error_status();
    lum_playback_engage(timeline);
    lum_reply_number(reply, "from", "%" PRIu64, lum_timeline_tick_at(timeline, timeline->loop.from));
    lum_reply_number(reply, "to", "%" PRIu64, lum_timeline_tick_at(timeline, timeline->loop.to));
    return LUM_OK;
}

static void add_change(void *data, const lum_change *change)
{
    lum_reply *reply = data;
    char buffer[sizeof *change + 32];
    lum_text line = LUM_TEXT_IN(buffer);
    if (!reply->is_json) {
        lum_change_describe(change, &line);
        lum_reply_print(reply, "%s\n", lum_text_string(&line));
        return;
    }
    lum_reply_open_object(reply, NULL);
    lum_reply_number(reply, "tick", "%" PRIu64, change->tick);
    lum_reply_text(reply, "writer", change->writer);
    if (*change->element)
        lum_reply_text(reply, "element", change->element);
    lum_reply_text(reply, "from", change->from);
    lum_reply_text(reply, "to", change->to);
    lum_reply_close(reply);
}

lum_status lum_command_history(lum_console_call *call)
{
    lum_timeline *timeline = lum_timeline_of(call->engine);
    lum_reply *reply = &lum_request_of(call)->reply;
    uint64_t ticks = lum_timeline_ticks_in(timeline, LUM_RECENT_SECONDS), since;
    if (call->count > 1 && read_duration(call, call->words[1], &ticks) != LUM_OK)
        return lum_error_status();
    lum_reply_open_list(reply, "changes");
    const size_t length = reply->bytes.length;
    if (lum_field_history(timeline, call->words[0], ticks, add_change, reply, &since) != LUM_OK)
        return lum_error_status();
    if (!reply->is_json && reply->bytes.length == length)
        lum_reply_print(reply, "no change since tick %" PRIu64 "\n", since);
    lum_reply_close(reply);
    if (reply->is_json)
        lum_reply_number(reply, "since", "%" PRIu64, since);
    return LUM_OK;
}
