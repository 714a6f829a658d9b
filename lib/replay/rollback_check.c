/* Keeps the last few ticks with their records and hashes, and explains the first that goes differently again.
 *
 * Neither run can be repeated, since what hides has moved on. So each leaves a checkpoint of the world after every
 * system, which costs only what that has written, and the two series are compared once a tick's hashes differ. */
#include "replay/rollback_check.h"

#include "simulation/checkpoint.h"
#include "world/checkpoint.h"
#include "world/compare.h"
#include "world/observer.h"
#include "world/snapshot.h"

#include <lumina/watchdog.h>

#include <inttypes.h>
#include <stdio.h>

enum {
    DEPTH = 8
};

typedef struct moment {
    lum_cause cause;
    lum_world_checkpoint *state;
} moment;

typedef struct past_tick {
    lum_checkpoint *before;
    lum_vector record;
    lum_vector moments; /* of its first run */
    uint64_t hash;
} past_tick;

typedef struct rollback_check {
    lum_observer observer;
    lum_engine *engine;
    past_tick ring[DEPTH];
    uint64_t first, end; /* the ticks in it, as the simulation counts them */
    lum_vector moments;  /* of the tick that is running */
    lum_error failure;   /* of the observer */
    bool is_restored;
} rollback_check;

static rollback_check *check_of(const lum_engine *engine)
{
    return engine->options.check_rollback ? lum_subsystem_state(engine, &lum_rollback_check_subsystem) : NULL;
}

static void clear_moments(lum_vector *moments)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(moments, moment); i++)
        lum_world_checkpoint_destroy(LUM_ITEMS(moments, moment)[i].state);
    moments->length = 0;
}

static void keep_moment(lum_observer *observer, const lum_cause *cause)
{
    rollback_check *self = LUM_CONTAINER_OF(observer, rollback_check, observer);
    if (cause->kind == LUM_CAUSE_NOTHING_DEFERRED)
        return;
    const moment kept = { *cause, lum_world_checkpoint_create_unchecked(self->engine->world) };
    if (kept.state && lum_vector_append(&self->moments, &kept, sizeof kept, "--check-rollback"))
        return;
    lum_error_keep(&self->failure, lum_error_status());
    lum_world_checkpoint_destroy(kept.state);
}

static lum_status begin_run(rollback_check *self, past_tick *tick)
{
    lum_checkpoint_destroy(tick->before);
    clear_moments(&self->moments);
    self->engine->world->observer = &self->observer;
    return (tick->before = lum_simulation_checkpoint(self->engine->simulation)) ? LUM_OK : lum_error_status();
}

static lum_status end_run(rollback_check *self, uint64_t *hash)
{
    self->engine->world->observer = NULL;
    return lum_error_raise(&self->failure) == LUM_OK ? lum_world_hash_afresh(self->engine->world, hash)
                                                     : lum_error_status();
}

lum_status lum_rollback_check_begin_tick(lum_engine *engine, const void *record, size_t size)
{
    rollback_check *self = check_of(engine);
    if (!self)
        return LUM_OK;
    if (self->is_restored)
        self->first = self->end;
    self->first += self->end - self->first == DEPTH;
    past_tick *tick = &self->ring[self->end++ % DEPTH];
    tick->record.length = 0;
    return lum_vector_append(&tick->record, record, size, "--check-rollback") ? begin_run(self, tick)
                                                                              : lum_error_status();
}

/* Leaves the world at that moment. */
static lum_status look_at(lum_world *world, const moment *past, uint64_t *hash, lum_snapshot *snapshot)
{
    lum_writer writer = { .hashing = true, .is_within_stage = true };
    if (lum_world_rewind(world, past->state) != LUM_OK)
        return lum_error_status();
    lum_put_state(&writer, world);
    *hash = lum_hasher_result(&writer.hasher);
    return lum_snapshot_take(snapshot, world);
}

static lum_status report(const lum_cause *cause, const lum_difference *found)
{
    char buffer[LUM_CAUSE_TEXT_SIZE];
    lum_text writer = LUM_TEXT_IN(buffer);
    lum_cause_describe(cause, &writer);
    return lum_fail(LUM_ERROR_FAILED,
                    "rollback is not exact: tick %" PRIu64 ", %s: %s is %s in the first run and %s when run again",
                    cause->tick, lum_text_string(&writer), found->subject, found->values[0], found->values[1]);
}

/* Always fails, and leaves the world within a tick, where no cache acts on what it sees. */
static lum_status explain(lum_world *world, const lum_vector *first, const lum_vector *again)
{
    const moment *const runs[] = { LUM_ITEMS(first, moment), LUM_ITEMS(again, moment) };
    const size_t count = LUM_MIN(first->length, again->length) / sizeof(moment);
    lum_snapshot states[2] = { 0 };
    uint64_t hashes[2] = { 0 };
    lum_difference found;
    lum_status status = LUM_OK;
    size_t at = 0;
    world->outside_tick = false;
    for (; status == LUM_OK && hashes[0] == hashes[1] && at < count; at++)
        if ((status = look_at(world, &runs[0][at], &hashes[0], &states[0])) == LUM_OK)
            status = look_at(world, &runs[1][at], &hashes[1], &states[1]);
    if (status == LUM_OK && (status = lum_snapshots_compare(world, &states[0], &states[1], &found)) == LUM_OK)
        status = report(&runs[0][at - 1].cause, &found);
    lum_vector_free(&states[0].bytes);
    lum_vector_free(&states[1].bytes);
    return status;
}

static lum_status run_again(rollback_check *self, past_tick *tick)
{
    lum_engine *engine = self->engine;
    uint64_t hash = 0;
    lum_watchdog_beat();
    if (begin_run(self, tick) != LUM_OK ||
        lum_simulation_step(engine->simulation, tick->record.bytes, tick->record.length) != LUM_OK ||
        end_run(self, &hash) != LUM_OK)
        return lum_error_status();
    return hash == tick->hash ? LUM_OK : explain(engine->world, &tick->moments, &self->moments);
}

lum_status lum_rollback_check_end_tick(lum_engine *engine)
{
    rollback_check *self = check_of(engine);
    if (!self)
        return LUM_OK;
    past_tick *latest = &self->ring[(self->end - 1) % DEPTH];
    lum_vector_swap(&latest->moments, &self->moments);
    lum_checkpoint *present =
        end_run(self, &latest->hash) == LUM_OK ? lum_simulation_checkpoint(engine->simulation) : NULL;
    lum_status status = present ? lum_simulation_rewind(engine->simulation, self->ring[self->first % DEPTH].before)
                                : lum_error_status();
    for (uint64_t tick = self->first; status == LUM_OK && tick < self->end; tick++)
        status = run_again(self, &self->ring[tick % DEPTH]);
    lum_error outcome;
    lum_error_keep(&outcome, status);
    engine->world->observer = NULL;
    if (present && status != LUM_OK)
        lum_simulation_rewind(engine->simulation, present);
    engine->world->outside_tick = true;
    lum_checkpoint_destroy(present);
    self->is_restored = false;
    return lum_error_raise(&outcome);
}

static lum_status create(void *state, lum_engine *engine)
{
    *(rollback_check *)state = (rollback_check){ { keep_moment, .is_serial = true }, .engine = engine };
    return LUM_OK;
}

/* No rewind goes back past a load. */
static void restored(void *state)
{
    ((rollback_check *)state)->is_restored = true;
}

static void free_moments(lum_vector *moments)
{
    clear_moments(moments);
    lum_vector_free(moments);
}

static void close_ring(void *state)
{
    rollback_check *self = state;
    if (self->engine->options.check_rollback)
        self->engine->world->observer = NULL;
    free_moments(&self->moments);
    for (past_tick *tick = self->ring; tick < self->ring + DEPTH; tick++) {
        lum_checkpoint_destroy(tick->before);
        lum_vector_free(&tick->record);
        free_moments(&tick->moments);
    }
}

static void finish(void *state)
{
    const rollback_check *self = state;
    if (self->engine->options.check_rollback && self->engine->failure.status == LUM_OK)
        printf("rollback is exact: %" PRIu64 " ticks agree when run again from %d ticks before\n", self->end, DEPTH);
}

const lum_subsystem lum_rollback_check_subsystem = {
    .name = "the rollback check",
    .size = sizeof(rollback_check),
    .create = create,
    .close = close_ring,
    .finish = finish,
    .restored = restored,
};
