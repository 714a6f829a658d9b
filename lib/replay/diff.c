/* Compares two recordings: their snapshots, their input records, and the hash and sketch after each tick.
 *
 * They may have been made by different builds, of which only one can run. So it is what they have recorded that is
 * compared, and the running world only gives names to what the sketches find. */
#include "replay/diff.h"

#include "replay/replay.h"
#include "replay/sketch.h"
#include "world/compare.h"
#include "world/raw_access.h"
#include "world/saved_schema.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>

enum {
    MOST_TICKS_TO_SEARCH = 16, /* for a field, once the hashes differ */
    LINE_SIZE = 2048,
};

typedef struct diff {
    lum_engine *engine;
    lum_replay_file other; /* its latest entry is still to be acted on */
    uint64_t other_tick;   /* that it has come to */
    uint64_t agreed, hashes;
    uint64_t parted_at; /* the first tick whose hashes differ, or 0 */
    bool has_answered;
} diff;

static diff *diff_of(const lum_engine *engine)
{
    return lum_subsystem_state(engine, &lum_diff_subsystem);
}

/* Prints the one line of the result, and ends the run. Returns false. */
static LUM_PRINTF(3, 4) bool answer(diff *self, int status, const char *format, ...)
{
    char line[LINE_SIZE], escaped[LINE_SIZE * LUM_TERMINAL_GROWTH];
    lum_text text = LUM_TEXT_IN(escaped);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    lum_text_add_terminal(&text, line, strlen(line));
    puts(lum_text_string(&text));
    self->has_answered = true;
    lum_engine_request_exit(self->engine, status);
    return false;
}

/* Returns false. */
static bool refuse(diff *self)
{
    lum_fail(lum_error_status(), "cannot compare with \"%s\": %s", self->engine->options.diff, lum_error_message());
    self->has_answered = true;
    return lum_engine_fail(self->engine, LUM_EXIT_FAILURE);
}

static bool answer_without_field(diff *self)
{
    return answer(self, LUM_EXIT_FAILURE, "the recordings part at tick %" PRIu64 ", in a field that they do not tell",
                  self->parted_at);
}

static bool compare_state(diff *self, const lum_snapshot *other)
{
    const lum_options *options = &self->engine->options;
    lum_world *world = self->engine->world;
    lum_snapshot own = { 0 };
    lum_difference found;
    if (other->preface.seed != atomic_load(&world->seed))
        return answer(self, LUM_EXIT_FAILURE, "their inputs differ: the seeds are %" PRIu64 " and %" PRIu64,
                      atomic_load(&world->seed), other->preface.seed);
    if (other->preface.tick_rate != lum_world_tick_rate(world))
        return answer(self, LUM_EXIT_FAILURE, "their inputs differ: the tick rates are %g and %g",
                      lum_world_tick_rate(world), other->preface.tick_rate);
    const bool has_both =
        lum_snapshot_take(&own, world) == LUM_OK && lum_snapshots_compare(world, &own, other, &found) == LUM_OK;
    lum_vector_free(&own.bytes);
    if (!has_both)
        return refuse(self);
    return !found.is_located ||
           answer(self, LUM_EXIT_FAILURE,
                  "the recordings part at tick %" PRIu64 ": %s is %s in \"%s\" and %s in \"%s\"", lum_world_tick(world),
                  found.subject, found.values[0], options->replay, found.values[1], options->diff);
}

/* Passes the other's entries up to its first tick that the world has yet to run. A snapshot of a later tick waits, if
 * the two have not met yet: a black box begins in the middle of a run. */
static bool catch_up(diff *self)
{
    const uint64_t tick = lum_world_tick(self->engine->world);
    for (lum_replay_file *other = &self->other; other->kind != LUM_REPLAY_FILE_END;) {
        if (other->kind == LUM_REPLAY_FILE_TICK && (self->agreed || self->other_tick >= tick))
            break;
        self->other_tick += other->kind == LUM_REPLAY_FILE_TICK;
        if (other->kind == LUM_REPLAY_FILE_SNAPSHOT) {
            lum_preface preface;
            if (lum_preface_peek(&preface, other->contents.bytes, other->contents.length) != LUM_OK)
                return refuse(self);
            if ((self->other_tick = preface.tick) > tick && !self->agreed)
                break;
        }
        if (other->kind == LUM_REPLAY_FILE_SNAPSHOT && self->other_tick == tick && !self->parted_at) {
            lum_snapshot *snapshot = lum_replay_file_snapshot(other);
            const bool agrees = snapshot ? compare_state(self, snapshot) : refuse(self);
            lum_snapshot_destroy(snapshot);
            if (!agrees)
                return false;
        }
        if (lum_replay_file_read(other) != LUM_OK)
            return refuse(self);
    }
    return true;
}

/* Reads one type's events from a record. Returns NULL at its end, or after lum_fail. */
static lum_type *take_events(lum_reader *record, lum_reader *events)
{
    lum_type *type = record->left ? lum_take_layout(record) : NULL;
    const uint32_t count = type ? lum_take_u32(record) : 0;
    events->left = count ? count * (size_t)LUM_MAX(type->packed_size, 1) : 0;
    if (!(events->next = lum_take(record, events->left, 1)))
        events->left = 0;
    return type;
}

/* Whether each type's events in `own` are also in `other`. If not, `name` gets that type's. */
static bool is_contained(lum_reader own, lum_reader other, char name[LUM_MAX_NAME_LENGTH + 1])
{
    lum_reader events, twins;
    bool is_found = true;
    for (lum_type *type; is_found && (type = take_events(&own, &events)); lum_type_destroy(type)) {
        lum_reader rest = other;
        is_found = false;
        for (lum_type *twin; !is_found && (twin = take_events(&rest, &twins)); lum_type_destroy(twin))
            is_found = twin->name_hash == type->name_hash && twins.left == events.left &&
                       (!events.left || memcmp(twins.next, events.next, events.left) == 0);
        memcpy(name, type->name, sizeof type->name);
    }
    return is_found;
}

static bool compare_input(diff *self, lum_reader own)
{
    const lum_reader other = lum_replay_file_contents(&self->other);
    char name[LUM_MAX_NAME_LENGTH + 1];
    if (self->parted_at || (is_contained(own, other, name) && is_contained(other, own, name)))
        return true;
    return answer(self, LUM_EXIT_FAILURE, "their inputs differ at tick %" PRIu64 ": in the events of %s",
                  self->other_tick + 1, name);
}

static bool conclude(diff *self, const char *longer)
{
    if (self->parted_at)
        return answer_without_field(self);
    if (!self->agreed && longer)
        return answer(self, LUM_EXIT_FAILURE, "the recordings have no tick in common");
    return answer(self, 0, "the recordings agree for %" PRIu64 " ticks%s%s%s%s", self->agreed,
                  self->hashes || !self->agreed ? "" : ", in their inputs: there are no hashes to compare",
                  longer ? "; \"" : "", longer ? longer : "", longer ? "\" goes on" : "");
}

bool lum_diff_begin_tick(lum_engine *engine, const void *record, size_t size)
{
    diff *self = diff_of(engine);
    if (!self->other.file)
        return true;
    if (!catch_up(self))
        return false;
    const bool has_other_ended = self->other.kind == LUM_REPLAY_FILE_END;
    if (!record || has_other_ended)
        return conclude(self, record ? engine->options.replay : has_other_ended ? NULL : engine->options.diff);
    if (self->other.kind == LUM_REPLAY_FILE_SNAPSHOT)
        return true;
    if (self->other_tick != lum_world_tick(engine->world))
        return self->parted_at ? answer_without_field(self)
                               : answer(self, LUM_EXIT_FAILURE,
                                        "their inputs differ: a load or a rewind has taken one to tick %" PRIu64
                                        ", and the other is at tick %" PRIu64,
                                        lum_world_tick(engine->world), self->other_tick);
    return compare_input(self, (lum_reader){ record, size, false });
}

/* Returns false if the recording has none. */
static bool take_sketch(lum_reader *reader, lum_sketch *sketch)
{
    return reader->left >= sizeof *sketch && memcpy(sketch, lum_take(reader, 1, sizeof *sketch), sizeof *sketch);
}

static void explain(diff *self, lum_reader *own, lum_reader *other)
{
    const lum_options *options = &self->engine->options;
    const uint64_t tick = lum_world_tick(self->engine->world);
    char buffer[LINE_SIZE / 2], when[48] = "";
    lum_text path = LUM_TEXT_IN(buffer);
    lum_sketch a, b;
    if (tick != self->parted_at)
        snprintf(when, sizeof when, ", and by tick %" PRIu64, tick);
    const bool has_sketches = take_sketch(own, &a) && take_sketch(other, &b);
    if (has_sketches && a.entity_count != b.entity_count)
        answer(self, LUM_EXIT_FAILURE,
               "the recordings part at tick %" PRIu64 "%s: \"%s\" has %" PRIu32 " entities, and \"%s\" has %" PRIu32,
               self->parted_at, when, options->replay, a.entity_count, options->diff, b.entity_count);
    else if (has_sketches && lum_sketch_find_difference(&a, &b, self->engine->world, &path))
        answer(self, LUM_EXIT_FAILURE, "the recordings part at tick %" PRIu64 "%s: %s differs", self->parted_at, when,
               lum_text_string(&path));
    else if (!has_sketches || tick - self->parted_at >= MOST_TICKS_TO_SEARCH)
        answer_without_field(self);
}

void lum_diff_end_tick(lum_engine *engine)
{
    diff *self = diff_of(engine);
    const lum_replay_file *own = &lum_replay_of(engine)->file;
    if (!self->other.file || self->other.kind != LUM_REPLAY_FILE_TICK)
        return;
    self->agreed++;
    self->other_tick++;
    if (lum_replay_file_read(&self->other) != LUM_OK) {
        refuse(self);
        return;
    }
    if (own->kind != LUM_REPLAY_FILE_HASH || self->other.kind != own->kind || self->other.version != own->version)
        return;
    lum_reader ours = lum_replay_file_contents(own), theirs = lum_replay_file_contents(&self->other);
    self->hashes++;
    if (lum_take_u64(&ours) != lum_take_u64(&theirs) && !self->parted_at)
        self->parted_at = lum_world_tick(engine->world);
    if (self->parted_at)
        explain(self, &ours, &theirs);
}

static lum_status create(void *state, lum_engine *engine)
{
    ((diff *)state)->engine = engine;
    return LUM_OK;
}

static lum_status open_other(void *state)
{
    diff *self = state;
    const char *path = self->engine->options.diff;
    if (!path)
        return LUM_OK;
    lum_replay *replay = lum_replay_of(self->engine);
    replay->ignores_hashes = replay->halts_at_fault = true;
    self->other.file = fopen(path, "re");
    if ((self->other.file ? lum_replay_file_read(&self->other) : lum_fail_errno(errno, "it cannot be opened")) ==
        LUM_OK)
        return LUM_OK;
    self->has_answered = true;
    return lum_fail(lum_error_status(), "cannot compare with \"%s\": %s", path, lum_error_message());
}

/* The game has quit by itself, or has run the ticks that it was to. */
static void close_other(void *state)
{
    diff *self = state;
    if (self->other.file && !self->has_answered)
        conclude(self, NULL);
    lum_replay_file_close(&self->other);
}

const lum_subsystem lum_diff_subsystem = {
    .name = "the comparison of recordings",
    .size = sizeof(diff),
    .create = create,
    .open = open_other,
    .close = close_other,
};
