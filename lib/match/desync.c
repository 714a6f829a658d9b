/* Reviews the ticks around a desync. */
#include "match/desync.h"

#include "base/status.h"

#include <inttypes.h>

/* Keeps the first failure. */
static lum_status end_review(lum_rollback *rollback, lum_status status)
{
    lum_error outcome;
    lum_error_keep(&outcome, status);
    status = lum_rollback_end_review(rollback);
    return outcome.status == LUM_OK ? status : lum_error_raise(&outcome);
}

static lum_status hash_next(lum_rollback *rollback, uint64_t *hash)
{
    const lum_status status = lum_rollback_review_next(rollback);
    return status == LUM_OK ? rollback->table->hash(rollback->game, hash) : status;
}

lum_status lum_desync_describe(lum_desync *desync, lum_rollback *rollback, uint64_t agreed, uint64_t tick)
{
    *desync = (lum_desync){ .from = LUM_MAX(agreed, tick - LUM_MIN(tick, (uint64_t)LUM_REVIEWED_TICKS)), .tick = tick };
    while (!lum_rollback_kept(rollback, desync->from))
        desync->from++;
    lum_status status = lum_rollback_begin_review(rollback, desync->from);
    while (status == LUM_OK && rollback->position < tick)
        status = hash_next(rollback, &desync->hashes[rollback->position - desync->from]);
    return end_review(rollback, status);
}

/* Leaves the game at the first tick that differs, if there is one. */
static lum_status find_first(const lum_desync *desync, lum_rollback *rollback, uint64_t *first)
{
    uint64_t start = desync->tick, hash = 0;
    for (uint64_t tick = start; start > desync->from && desync->tick - tick < LUM_REVIEWED_TICKS && tick--;)
        start = lum_rollback_kept(rollback, tick) ? tick : start;
    lum_status status = lum_rollback_begin_review(rollback, start);
    while (status == LUM_OK && !*first && rollback->position < desync->tick)
        if ((status = hash_next(rollback, &hash)) == LUM_OK && rollback->position > desync->from &&
            hash != desync->hashes[rollback->position - desync->from - 1])
            *first = rollback->position;
    return status;
}

lum_status lum_desync_find(const lum_desync *desync, lum_rollback *rollback, uint64_t *first, lum_vector *snapshot)
{
    *first = 0;
    if (!lum_rollback_kept(rollback, desync->tick) || desync->tick - desync->from > LUM_REVIEWED_TICKS)
        return LUM_OK;
    lum_status status = find_first(desync, rollback, first);
    if (status == LUM_OK && !*first)
        status = lum_rollback_begin_review(rollback, desync->tick);
    return end_review(rollback, status == LUM_OK ? rollback->table->snapshot(rollback->game, snapshot) : status);
}

lum_status lum_desync_explain(const lum_desync *desync, lum_rollback *rollback, uint64_t first, lum_slice snapshot)
{
    const bool is_exact = first > desync->from && first <= desync->tick;
    if (!snapshot.size)
        return lum_fail(LUM_ERROR_FAILED, "desync by tick %" PRIu64 ", which is too long ago to compare", desync->tick);
    lum_status status = lum_rollback_begin_review(rollback, is_exact ? desync->from : desync->tick);
    while (status == LUM_OK && is_exact && rollback->position < first)
        status = lum_rollback_review_next(rollback);
    if (status == LUM_OK)
        rollback->table->compare(rollback->game, snapshot);
    if (is_exact)
        status = lum_fail(LUM_ERROR_FAILED, "desync at tick %" PRIu64 ": %s", first, lum_error_message());
    else
        status = lum_fail(LUM_ERROR_FAILED,
                          "desync by tick %" PRIu64 ": %s; ticks that are run again come out otherwise, so look for "
                          "state outside the world with --check-rollback",
                          desync->tick, lum_error_message());
    return end_review(rollback, status);
}
