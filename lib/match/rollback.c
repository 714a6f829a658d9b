/* Predicts, rewinds and confirms.
 *
 * A tick that is run for the first time on a guess gets a checkpoint before it. Those that are run again get none, but
 * where the guesses begin: a checkpoint costs a good part of a tick, and a rollback is when there is least time. */
#include "match/rollback.h"

static lum_past_tick *past(const lum_rollback *rollback, uint64_t tick)
{
    return (lum_past_tick *)&rollback->ring[tick % LUM_ROLLBACK_RING];
}

static void release(const lum_rollback *rollback, uint64_t tick)
{
    if (past(rollback, tick)->checkpoint)
        rollback->table->release(past(rollback, tick)->checkpoint);
    past(rollback, tick)->checkpoint = NULL;
}

static bool is_for_review(const lum_rollback *rollback, uint64_t tick)
{
    return tick % LUM_HASH_PERIOD == 0 || tick == rollback->start;
}

static void move_base(lum_rollback *rollback, uint64_t tick)
{
    if (tick != rollback->base && !is_for_review(rollback, rollback->base))
        release(rollback, rollback->base);
    rollback->base = tick;
}

static lum_status take_checkpoint(lum_rollback *rollback)
{
    void **checkpoint = &past(rollback, rollback->position)->checkpoint;
    if (!*checkpoint && !(*checkpoint = rollback->table->checkpoint(rollback->game)))
        return lum_error_status();
    if (rollback->position <= rollback->confirmed)
        move_base(rollback, rollback->position);
    return LUM_OK;
}

lum_status lum_rollback_begin(lum_rollback *rollback, uint64_t tick)
{
    rollback->start = rollback->base = rollback->confirmed = rollback->position = rollback->furthest = tick;
    rollback->acknowledged = UINT64_MAX;
    return take_checkpoint(rollback);
}

void lum_rollback_free(lum_rollback *rollback)
{
    for (uint64_t tick = 0; tick < LUM_ROLLBACK_RING; tick++)
        release(rollback, tick);
}

uint64_t lum_rollback_last_final(const lum_rollback *rollback)
{
    return LUM_MIN(lum_input_history_complete(rollback->history), rollback->acknowledged);
}

static void confirm_known(lum_rollback *rollback)
{
    const uint64_t last = LUM_MIN(rollback->position, lum_rollback_last_final(rollback));
    while (rollback->confirmed < last && !rollback->has_ended) {
        const uint64_t tick = ++rollback->confirmed;
        if (past(rollback, tick)->checkpoint)
            move_base(rollback, tick);
        release(rollback, tick - LUM_REVIEWED_TICKS);
        rollback->has_ended = !rollback->table->confirm(rollback->game, tick);
    }
}

/* To the latest checkpoint at or before that tick. */
static lum_status rewind_to(lum_rollback *rollback, uint64_t tick)
{
    while (!past(rollback, tick)->checkpoint)
        tick--;
    if (rollback->table->rewind(rollback->game, past(rollback, tick)->checkpoint) != LUM_OK)
        return lum_error_status();
    for (; rollback->position > tick; rollback->position--)
        release(rollback, rollback->position);
    return LUM_OK;
}

/* Events are never guessed, so their size tells. */
static bool was_right(const lum_rollback *rollback, uint64_t tick)
{
    const lum_tick_input *used = &past(rollback, tick)->input;
    lum_tick_input known;
    lum_input_history_predict(rollback->history, tick, &known);
    return used->present == known.present && used->events.size == known.events.size &&
           memcmp(used->players, known.players, sizeof known.players) == 0;
}

lum_status lum_rollback_correct(lum_rollback *rollback)
{
    uint64_t right = rollback->confirmed;
    while (right < rollback->position && was_right(rollback, right + 1))
        right++;
    if (right < rollback->position) {
        if (rewind_to(rollback, right) != LUM_OK)
            return lum_error_status();
        rollback->rollbacks++;
    }
    confirm_known(rollback);
    return LUM_OK;
}

lum_status lum_rollback_step(lum_rollback *rollback, uint64_t target)
{
    const uint64_t tick = rollback->position + 1, complete = lum_input_history_complete(rollback->history);
    const bool is_final = tick <= lum_rollback_last_final(rollback), is_new = tick > rollback->furthest;
    lum_past_tick *own = past(rollback, tick);
    if (tick > complete && (is_new || rollback->position == complete) && take_checkpoint(rollback) != LUM_OK)
        return lum_error_status();
    lum_input_history_predict(rollback->history, tick, &own->input);
    if (rollback->table->step(rollback->game, &own->input, is_final ? LUM_STEP_FINAL : LUM_STEP_GUESS, tick == target,
                              is_new) != LUM_OK)
        return lum_error_status();
    rollback->position = tick;
    rollback->furthest += is_new;
    rollback->repeated_ticks += !is_new;
    if (tick % LUM_HASH_PERIOD == 0 &&
        (rollback->table->hash(rollback->game, &own->hash) != LUM_OK || take_checkpoint(rollback) != LUM_OK))
        return lum_error_status();
    confirm_known(rollback);
    return LUM_OK;
}

lum_status lum_rollback_settle(lum_rollback *rollback)
{
    if (rollback->position > rollback->confirmed && rewind_to(rollback, rollback->confirmed) != LUM_OK)
        return lum_error_status();
    while (rollback->position < rollback->confirmed)
        if (lum_rollback_step(rollback, UINT64_MAX) != LUM_OK)
            return lum_error_status();
    return take_checkpoint(rollback);
}

uint64_t lum_rollback_last_hashed(const lum_rollback *rollback)
{
    return LUM_MAX(rollback->confirmed - rollback->confirmed % LUM_HASH_PERIOD, rollback->start);
}

const lum_past_tick *lum_rollback_kept(const lum_rollback *rollback, uint64_t tick)
{
    return tick >= rollback->start && tick <= rollback->confirmed && rollback->confirmed - tick < LUM_REVIEWED_TICKS &&
                   is_for_review(rollback, tick)
               ? past(rollback, tick)
               : NULL;
}

lum_status lum_rollback_begin_review(lum_rollback *rollback, uint64_t tick)
{
    for (; rollback->position > rollback->base; rollback->position--)
        release(rollback, rollback->position);
    rollback->position = tick;
    return rollback->table->rewind(rollback->game, past(rollback, tick)->checkpoint);
}

lum_status lum_rollback_review_next(lum_rollback *rollback)
{
    lum_tick_input input;
    lum_input_history_predict(rollback->history, ++rollback->position, &input);
    return rollback->table->step(rollback->game, &input, LUM_STEP_REVIEW, false, false);
}

lum_status lum_rollback_end_review(lum_rollback *rollback)
{
    rollback->position = rollback->base;
    return rollback->table->rewind(rollback->game, past(rollback, rollback->base)->checkpoint);
}
