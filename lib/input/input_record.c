/* Gathers posted events into records, and plays records into a world.
 *
 * A live tick gets its events from the record's bytes, just as a replayed one does, so the two cannot differ. */
#include "input/input_record.h"

#include "base/memory.h"
#include "base/sized_struct.h"
#include "subsystem/engine_state.h"
#include "world/access_check.h"
#include "world/migration.h"
#include "world/raw_access.h"
#include "world/saved_schema.h"

#include <lumina/log.h>

#include <pthread.h>
#include <stdlib.h>

enum {
    MAX_PENDING_SIZE = 64 * 1024 * 1024
};

struct lum_input {
    lum_world *world;
    lum_vector record;
    bool is_held;       /* the record is still to be taken */
    lum_vector decoded; /* one event */
    lum_migration migration;
    bool has_warned;                /* of what a record has, and this build has no place for */
    bool has_counts;                /* the latest record was not empty */
    uint32_t counts[LUM_MAX_TYPES]; /* of the world's events, before that was applied */

    pthread_mutex_t lock;
    size_t pending_size;
    lum_vector pending[LUM_MAX_TYPES]; /* by type */
};

lum_input *lum_input_create(lum_world *world)
{
    lum_input *input =
        lum_caller_require_rest(world, __func__) == LUM_OK ? lum_allocate(1, sizeof *input, "input") : NULL;
    if (input) {
        input->world = world;
        pthread_mutex_init(&input->lock, NULL);
    }
    return input;
}

void lum_input_destroy(lum_input *input)
{
    if (!input)
        return;
    for (size_t id = 0; id < LUM_MAX_TYPES; id++)
        lum_vector_free(&input->pending[id]);
    lum_migration_free(&input->migration);
    lum_vector_free(&input->decoded);
    lum_vector_free(&input->record);
    free(input);
}

/* The caller holds the lock. */
static lum_status append(lum_input *input, const lum_type *type, const void *bytes, size_t size)
{
    const size_t whole = (size + type->size - 1) / type->size * type->size;
    if (input->pending_size + whole > MAX_PENDING_SIZE)
        return lum_fail(LUM_ERROR_LIMIT, "cannot post %s: %d MiB of input is waiting for a tick, which is the limit",
                        type->name, MAX_PENDING_SIZE >> 20);
    char *copy = lum_vector_push(&input->pending[type->id], whole, type->name);
    if (!copy)
        return lum_error_status();
    memset(mempcpy(copy, bytes, size), 0, whole - size);
    input->pending_size += whole;
    return LUM_OK;
}

static lum_status post(lum_input *input, const lum_type *type, const void *bytes, size_t size)
{
    pthread_mutex_lock(&input->lock);
    const lum_status status = append(input, type, bytes, size);
    pthread_mutex_unlock(&input->lock);
    return status;
}

lum_status lum_input_post_bytes(lum_input *input, lum_component type, const void *bytes, size_t size)
{
    return post(input, lum_world_type(input->world, type), bytes, size);
}

static lum_status apply_post(lum_engine *engine, const lum_effect *effect)
{
    return post(engine->input, effect->payload_type, effect->payload, effect->payload_size);
}

lum_status lum_input_post(lum_input *input, lum_component type, const void *event)
{
    LUM_REQUIRE_ARGUMENT(input, LUM_ERROR_INVALID);
    LUM_REQUIRE_ARGUMENT(event, LUM_ERROR_INVALID);
    const lum_type *posted = lum_world_type(input->world, type);
    if (!posted || posted->kind != LUM_KIND_EVENT)
        return lum_fail(LUM_ERROR_INVALID, "%s: %s has not been declared with LUM_EVENT_TYPE", __func__,
                        posted ? posted->name : "that type");
    lum_caller caller = { input->world, lum_caller_visit(input->world), __func__ };
    if (caller.visit && !input->world->outside_tick && atomic_load(&input->world->schedule.running))
        return lum_caller_refuse(&caller,
                                 "posts %s from within a tick, where the order would depend on timing; use "
                                 "lum_world_emit",
                                 posted->name);
    lum_engine *engine = input->world->engine;
    if (!engine || engine->input != input)
        return post(input, posted, event, posted->size);
    return lum_effect_emit(
        engine, &(lum_effect){ apply_post, .payload = event, .payload_size = posted->size, .payload_type = posted });
}

/* The caller holds the lock. */
static void forget_pending(lum_input *input)
{
    for (size_t id = 0; id < input->world->type_end; id++)
        input->pending[id].length = input->pending_size = 0;
}

/* The same. A thread of a module's former code may have posted a type just as it went. */
static void put_pending(lum_writer *writer, lum_input *input)
{
    for (size_t id = 0; id < input->world->type_end; id++) {
        const lum_vector *events = &input->pending[id];
        const lum_type *type = events->length ? lum_world_type_at(input->world, id) : NULL;
        if (!type)
            continue;
        const size_t count = events->length / type->size;
        lum_defer_resolve_values(input->world, type, events->bytes, count);
        lum_put_layout(writer, type);
        lum_put_value_count(writer, type, count);
        lum_put_values(writer, type, events->bytes, count);
    }
    if (!writer->failed)
        forget_pending(input);
}

lum_status lum_input_hold(lum_input *input)
{
    lum_writer writer = { .bytes = &input->record };
    const size_t held = input->record.length = input->is_held ? input->record.length : 0;
    input->is_held = true;
    pthread_mutex_lock(&input->lock);
    if (input->pending_size)
        put_pending(&writer, input);
    pthread_mutex_unlock(&input->lock);
    if (writer.failed)
        input->record.length = held;
    return writer.failed ? lum_error_status() : LUM_OK;
}

lum_status lum_input_try_held(lum_input *input)
{
    return lum_input_apply(input, input->record.bytes, input->record.length);
}

void lum_input_drop(lum_input *input)
{
    pthread_mutex_lock(&input->lock);
    forget_pending(input);
    pthread_mutex_unlock(&input->lock);
}

lum_status lum_input_take(lum_input *input, const void **record, size_t *size)
{
    LUM_REQUIRE_ARGUMENT(input, LUM_ERROR_INVALID);
    LUM_REQUIRE_ARGUMENT(record && size, LUM_ERROR_INVALID);
    if (lum_caller_require_rest(input->world, __func__) != LUM_OK)
        return lum_error_status();
    const lum_status status = lum_input_hold(input);
    input->is_held = status != LUM_OK;
    *record = input->record.length ? input->record.bytes : "";
    *size = status == LUM_OK ? input->record.length : 0;
    return status;
}

static void warn_of_unknown(lum_input *input)
{
    const lum_migration *migration = &input->migration;
    const char *field = migration->type || migration->is_removed ? NULL : "";
    for (size_t i = 0; !field && i < lum_migration_match_count(migration); i++) {
        const lum_leaf_match *match = lum_migration_match(migration, i);
        if (!match->is_migrated && (match->fate == LUM_LEAF_UNKNOWN || match->fate == LUM_LEAF_TRUNCATED))
            field = match->from->path;
    }
    if ((input->has_warned = field))
        LUM_LOG_WARNING("input", "the recorded %s%s%s has no place in this build, so the ticks go without it",
                        migration->saved->name, *field ? "." : "", field);
}

/* Reads one type's events, and hands them to the world. */
static void take_events(lum_reader *reader, lum_input *input)
{
    lum_migration *migration = &input->migration;
    if (!lum_migration_take(migration, reader, input->world, false))
        return;
    if (!input->has_warned)
        warn_of_unknown(input);
    const lum_type *type = migration->type, *saved = migration->saved;
    const uint32_t count = lum_take_value_count(reader, migration);
    const char *packed = lum_take(reader, count, saved->packed_size);
    if (saved->kind != LUM_KIND_EVENT)
        lum_reader_refuse(reader, "it holds what is not an event");
    else if (type && !lum_vector_reserve(&input->decoded, type->size, type->name))
        lum_reader_abandon(reader);
    for (uint32_t i = 0; type && i < count && !reader->failed; i++, packed += saved->packed_size)
        if (!lum_convert_values(migration, packed, input->decoded.bytes, NULL, 1) ||
            lum_event_emit_now(input->world, (lum_entity){ 0 }, type, input->decoded.bytes) != LUM_OK)
            lum_reader_abandon(reader);
}

/* All of the record, or none. */
static bool play(lum_input *input, const void *record, size_t size)
{
    lum_world *world = input->world;
    for (size_t id = 0; id < world->type_end; id++)
        input->counts[id] = (uint32_t)lum_world_event_count(world, id);
    lum_reader reader = { record, size, false };
    while (reader.left && !reader.failed)
        take_events(&reader, input);
    for (size_t id = 0; reader.failed && id < world->type_end; id++)
        if (lum_world_event_count(world, id) > input->counts[id])
            lum_events_retract(world, lum_world_type_at(world, id), input->counts[id]);
    return !reader.failed;
}

lum_status lum_input_apply(lum_input *input, const void *record, size_t size)
{
    LUM_REQUIRE_ARGUMENT(input, LUM_ERROR_INVALID);
    LUM_REQUIRE_ARGUMENT(record || !size, LUM_ERROR_INVALID);
    if (lum_caller_require_rest(input->world, __func__) != LUM_OK)
        return lum_error_status();
    input->has_counts = size;
    if (!size || play(input, record, size))
        return LUM_OK;
    return lum_fail(lum_error_status(), "cannot apply the input record: %s", lum_error_message());
}

const void *lum_input_applied(const lum_input *input, lum_component type, size_t *count)
{
    const size_t first = input->counts[type.id], end = lum_world_event_count(input->world, type.id);
    *count = input->has_counts && end > first ? end - first : 0; /* a console command may have restored a snapshot */
    if (!*count)
        return NULL;
    return (const char *)lum_world_events(input->world, type.id) + first * lum_world_type(input->world, type)->size;
}

const char *lum_input_find_posted(lum_input *input)
{
    const lum_type *found = NULL;
    pthread_mutex_lock(&input->lock);
    for (size_t id = LUM_FIRST_USER_TYPE; input->pending_size && !found && id < input->world->type_end; id++)
        found = input->pending[id].length ? lum_world_type_at(input->world, id) : NULL;
    pthread_mutex_unlock(&input->lock);
    return found ? found->name : NULL;
}
