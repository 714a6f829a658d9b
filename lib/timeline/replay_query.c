/* Skips to the tick of --seek, watches from there on, and stops: paused if somebody can look, and otherwise for good.
 */
#include "timeline/replay_query.h"

#include "base/value_parser.h"
#include "replay/replay.h"
#include "timeline/condition.h"
#include "timeline/nan_watch.h"
#include "timeline/playback.h"
#include "timeline/watchpoint.h"

#include <lumina/log.h>

#include <inttypes.h>
#include <stdio.h>

typedef enum query_phase {
    IDLE,
    SKIPPING,
    WATCHING,
} query_phase;

typedef struct replay_query {
    lum_observer observer;
    lum_engine *engine;
    query_phase phase;
    lum_watchpoint history, until; /* each is in use if it has a world */
    lum_field_condition condition;
    lum_nan_watch nans;
    bool watches_nans, is_met;
} replay_query;

static replay_query *query_of(const lum_engine *engine)
{
    return lum_subsystem_state(engine, &lum_replay_query_subsystem);
}

static bool is_attended(const lum_options *options)
{
    return options->control || (!options->headless && !options->offscreen);
}

/* At once, since the next system may be one that crashes. */
static void print_line(lum_text *line)
{
    puts(lum_text_string(line));
    fflush(stdout);
}

static void print_change(void *unused, const lum_change *change)
{
    (void)unused;
    char buffer[sizeof *change + 32];
    lum_text line = LUM_TEXT_IN(buffer);
    lum_change_describe(change, &line);
    print_line(&line);
}

static bool is_same_field(const lum_field_path *a, const lum_field_path *b)
{
    return a->type == b->type && a->leaf.offset == b->leaf.offset && a->leaf.count == b->leaf.count &&
           strcmp(a->entity, b->entity) == 0;
}

static void test_change(void *data, const lum_change *change)
{
    replay_query *self = data;
    if (self->is_met ||
        !lum_field_condition_is_met(&self->condition, lum_field_path_find(&self->until.path, self->until.world)))
        return;
    self->is_met = true;
    if (!is_same_field(&self->history.path, &self->until.path))
        print_change(NULL, change);
}

static void look_for_nan(replay_query *self, const lum_cause *cause)
{
    lum_change change;
    lum_text path = LUM_TEXT_IN(change.from), writer = LUM_TEXT_IN(change.writer);
    if (!(self->is_met = lum_nan_watch_find(&self->nans, self->engine->world, &path)))
        return;
    change.tick = cause->tick;
    change.element[0] = '\0';
    snprintf(change.to, sizeof change.to, "nan");
    lum_cause_describe(cause, &writer);
    lum_text_string(&writer);
    lum_text_string(&path);
    print_change(NULL, &change);
}

static void look(lum_observer *observer, const lum_cause *cause)
{
    replay_query *self = LUM_CONTAINER_OF(observer, replay_query, observer);
    if (self->history.world)
        lum_watchpoint_look(&self->history, cause);
    if (self->until.world && !self->is_met)
        lum_watchpoint_look(&self->until, cause);
    if (self->watches_nans && !self->is_met && cause->kind != LUM_CAUSE_NOTHING_DEFERRED)
        look_for_nan(self, cause);
}

static lum_status find_fault(replay_query *self)
{
    const lum_options *options = &self->engine->options;
    const uint64_t tick = lum_world_tick(self->engine->world);
    if (self->phase == SKIPPING && tick != options->seek.value)
        return lum_fail(LUM_ERROR_NOT_FOUND, "--seek %" PRIu64 ": the replay has ended, at tick %" PRIu64,
                        options->seek.value, tick);
    lum_watchpoint *const watchpoints[] = { &self->history, &self->until };
    for (size_t i = 0; i < LUM_COUNT_OF(watchpoints); i++)
        if (watchpoints[i]->world && !watchpoints[i]->has_been_present)
            return lum_watchpoint_explain_absence(watchpoints[i]);
    if (options->until && !self->is_met)
        return lum_fail(LUM_ERROR_NOT_FOUND, "--until \"%.200s\" has not been met, up to tick %" PRIu64, options->until,
                        tick);
    return LUM_OK;
}

static void conclude(replay_query *self)
{
    lum_engine *engine = self->engine;
    const lum_options *options = &engine->options;
    const bool plays_on = options->ticks.given && !options->until && !options->history;
    const lum_status status = find_fault(self);
    self->phase = IDLE;
    lum_playback_set_paused(lum_timeline_of(engine), !plays_on);
    if (status != LUM_OK && is_attended(options))
        LUM_LOG_ERROR("replay", "%s", lum_error_message());
    else if (status != LUM_OK)
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    else if (!plays_on && is_attended(options))
        LUM_LOG_INFO("replay", "paused after tick %" PRIu64, lum_world_tick(engine->world));
    else if (!plays_on)
        lum_engine_request_exit(engine, 0);
}

static void test_start(replay_query *self)
{
    lum_world *world = self->engine->world;
    char buffer[LUM_VALUE_TEXT_SIZE];
    lum_text line = LUM_TEXT_IN(buffer);
    if (!(self->is_met = lum_field_condition_is_met(&self->condition, lum_watchpoint_value(&self->until))))
        return;
    lum_text_add_string(&line, "tick ");
    lum_text_add_unsigned(&line, lum_world_tick(world), 0);
    lum_text_add_string(&line, " already ");
    lum_field_describe(&line, world, &self->until.path.leaf, lum_watchpoint_value(&self->until));
    print_line(&line);
}

static lum_status begin_watching(replay_query *self)
{
    lum_world *world = self->engine->world;
    char buffer[LUM_VALUE_TEXT_SIZE];
    lum_text path = LUM_TEXT_IN(buffer);
    if (self->watches_nans && lum_nan_watch_begin(&self->nans, world, &path) != LUM_OK)
        return lum_error_status();
    if (path.length)
        LUM_LOG_WARNING("replay", "%s is NaN already, after tick %" PRIu64 ", and only new ones count",
                        lum_text_string(&path), lum_world_tick(world));
    look(&self->observer, &(lum_cause){ LUM_CAUSE_ENGINE, lum_world_tick(world), LUM_CAUSE_OUTSIDE_TICK, NULL });
    if (self->until.world)
        test_start(self);
    self->phase = WATCHING;
    if (!self->is_met && (self->engine->options.history || self->engine->options.until))
        return lum_playback_seek(lum_timeline_of(self->engine), UINT64_MAX);
    conclude(self);
    return LUM_OK;
}

void lum_replay_query_begin_tick(lum_engine *engine)
{
    replay_query *self = query_of(engine);
    if (self->phase == WATCHING)
        engine->world->observer = &self->observer;
}

void lum_replay_query_end_tick(lum_engine *engine, bool has_run)
{
    replay_query *self = query_of(engine);
    if (self->phase == IDLE)
        return;
    engine->world->observer = NULL;
    if (!has_run || self->is_met)
        conclude(self);
    else if (self->phase == SKIPPING && lum_world_tick(engine->world) == engine->options.seek.value &&
             begin_watching(self) != LUM_OK)
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
}

bool lum_replay_query_is_skipping(const lum_engine *engine)
{
    return query_of(engine)->phase == SKIPPING;
}

static lum_status refuse(lum_engine *engine, const char *option)
{
    lum_engine_request_exit(engine, LUM_EXIT_WRONG_CALL);
    return lum_fail(lum_error_status(), "%s: %s", option, lum_error_message());
}

static lum_status parse_options(replay_query *self)
{
    lum_world *world = self->engine->world;
    const char *history = self->engine->options.history, *until = self->engine->options.until;
    if (history) {
        self->history = (lum_watchpoint){ world, .report = print_change };
        if (lum_field_path_parse(&self->history.path, world, history, strlen(history)) != LUM_OK ||
            lum_watchpoint_prepare(&self->history) != LUM_OK)
            return refuse(self->engine, "--history");
    }
    if (!until || (self->watches_nans = lum_word_is(until, "nan")))
        return LUM_OK;
    if (lum_field_condition_parse(&self->condition, world, until) != LUM_OK)
        return refuse(self->engine, "--until");
    self->until = (lum_watchpoint){ world, self->condition.path, .report = test_change, .data = self };
    return lum_watchpoint_prepare(&self->until);
}

static lum_status create(void *state, lum_engine *engine)
{
    replay_query *self = state;
    self->observer = (lum_observer){ look, .is_serial = true };
    self->engine = engine;
    return LUM_OK;
}

static lum_status begin(void *state)
{
    replay_query *self = state;
    lum_engine *engine = self->engine;
    const lum_options *options = &engine->options;
    const uint64_t tick = lum_world_tick(engine->world);
    if (!options->history && !options->until && !options->seek.given)
        return LUM_OK;
    if (parse_options(self) != LUM_OK)
        return lum_error_status();
    lum_replay_of(engine)->halts_at_fault = true;
    if (is_attended(options))
        lum_playback_engage(lum_timeline_of(engine));
    if (!options->seek.given || options->seek.value == tick)
        return begin_watching(self);
    if (options->seek.value < tick)
        return lum_fail(LUM_ERROR_NOT_FOUND, "--seek %" PRIu64 ": the replay begins after tick %" PRIu64,
                        options->seek.value, tick);
    self->phase = SKIPPING;
    return lum_playback_seek_tick(lum_timeline_of(engine), options->seek.value);
}

/* The game has quit, or has run the ticks that it was to. */
static void end(void *state)
{
    replay_query *self = state;
    if (self->phase != IDLE && !atomic_load(&self->engine->status))
        conclude(self);
    lum_vector_free(&self->history.value);
    lum_vector_free(&self->until.value);
    lum_nan_watch_free(&self->nans);
}

/* Its types have gone. */
static void commit_reload(void *state)
{
    replay_query *self = state;
    if (self->phase == IDLE)
        return;
    LUM_LOG_WARNING("replay", "the reload has ended the search, after tick %" PRIu64,
                    lum_world_tick(self->engine->world));
    self->phase = IDLE;
    lum_playback_set_paused(lum_timeline_of(self->engine), is_attended(&self->engine->options));
}

const lum_subsystem lum_replay_query_subsystem = {
    .name = "the search of a replay",
    .size = sizeof(replay_query),
    .create = create,
    .open = begin,
    .close = end,
    .commit_reload = commit_reload,
};
