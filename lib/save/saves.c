/* Takes a game's requests to save and load, and runs them in the background. A replay takes none: it has what came of
 * each, and must leave the player's saves alone. */
#include "save/saves.h"

#include "asset/assets.h"
#include "base/memory.h"
#include "base/sized_struct.h"
#include "save/preview.h"
#include "world/builtin.h"
#include "world/raw_access.h"

#include <lumina/log.h>
#include <lumina/trace.h>
#include <lumina/watchdog.h>

#include <stdlib.h>

enum {
    PREFAULT_TICKS = 256 /* how often the size of the world is looked at, which takes a pass over its buffers */
};

typedef struct lum_save_task {
    lum_engine *engine;
    lum_save_event event;
    bool is_unasked;            /* the game is not told of it */
    bool has_failed;            /* the run, by the time that the world was copied */
    char source[LUM_SLOT_SIZE]; /* of a load: the slot that has been read */
    lum_snapshot *snapshot;
    lum_error *outcome; /* or NULL */
    atomic_bool *has_ended;
} task;

lum_status lum_saves_prepare(lum_engine *engine)
{
    lum_saves *saves = lum_saves_of(engine);
    lum_save_slots_init(&saves->slots, engine->name, engine->options.state_dir);
    saves->autosaves.slots = &saves->slots;
    return engine->options.autosave.given ? lum_save_slots_prepare(&saves->slots) : LUM_OK;
}

static lum_status create(void *saves, lum_engine *engine)
{
    (void)saves;
    return lum_world_declare_builtin(engine->world, LUM_SAVE_EVENT,
                                     LUM_BUILTIN(lum_save_event, LUM_KIND_EVENT, NULL, LUM_FIELD(lum_save_event, slot),
                                                 LUM_FIELD_AS(lum_save_event, kind, LUM_TYPE_UINT32),
                                                 LUM_FIELD_AS(lum_save_event, status, LUM_TYPE_UINT32),
                                                 LUM_FIELD(lum_save_event, reserved)),
                                     NULL);
}

static void free_preview(void *saves)
{
    lum_vector_free(&((lum_saves *)saves)->preview);
}

const lum_subsystem lum_saves_subsystem = {
    .name = "saves",
    .size = sizeof(lum_saves),
    .free = free_preview,
    .create = create,
};

static lum_status apply_request(lum_engine *engine, const lum_effect *effect)
{
    lum_saves *saves = lum_saves_of(engine);
    const lum_save_event wanted = *(const lum_save_event *)effect->payload;
    pthread_mutex_lock(&saves->lock);
    const size_t count = saves->request_count;
    const bool is_repeat = count && memcmp(&saves->requests[count - 1], &wanted, sizeof wanted) == 0;
    if (!is_repeat && count < LUM_MAX_SAVE_REQUESTS) {
        saves->requests[count] = wanted;
        saves->request_count++;
    }
    pthread_mutex_unlock(&saves->lock);
    if (is_repeat || count < LUM_MAX_SAVE_REQUESTS)
        return LUM_OK;
    return lum_fail(LUM_ERROR_LIMIT, "%s: a tick can make %d requests", *(const char *const *)effect->arguments,
                    LUM_MAX_SAVE_REQUESTS);
}

static lum_status request(lum_engine *engine, const char *slot, lum_save_event_kind kind, const char *function)
{
    if (!lum_subsystem_require(engine, &lum_saves_subsystem, function) ||
        lum_save_slot_check(slot ? slot : "") != LUM_OK)
        return lum_error_status();
    if (engine->is_replay)
        return LUM_OK;
    lum_save_event wanted = { .kind = kind };
    snprintf(wanted.slot, sizeof wanted.slot, "%s", slot);
    return lum_effect_emit(engine, &(lum_effect){ apply_request, LUM_EFFECT_ARGUMENTS(function), .payload = &wanted,
                                                  .payload_size = sizeof wanted });
}

lum_status lum_engine_save(lum_engine *engine, const char *slot)
{
    return request(engine, slot, LUM_SAVE_WRITTEN, __func__);
}

lum_status lum_engine_load(lum_engine *engine, const char *slot)
{
    return request(engine, slot, LUM_SAVE_LOADED, __func__);
}

lum_status lum_engine_delete_save(lum_engine *engine, const char *slot)
{
    return request(engine, slot, LUM_SAVE_DELETED, __func__);
}

static int newest_first(const void *a, const void *b)
{
    const lum_save_info *first = a, *second = b;
    if (first->modified != second->modified)
        return first->modified < second->modified ? 1 : -1;
    return strverscmp(second->slot, first->slot);
}

static lum_status require_outside_simulation(const lum_engine *engine, const char *function)
{
    const lum_assets *assets = lum_engine_assets(engine, function);
    if (!assets)
        return lum_error_status();
    if (!lum_assets_caller_simulates(assets))
        return LUM_OK;
    return lum_fail(LUM_ERROR_WRONG_PLACE,
                    "%s tells of the disk, which the simulation must not depend on; call it in a coroutine or in "
                    "RENDER, and use lum_input_post",
                    function);
}

lum_status lum_engine_list_saves(lum_engine *engine, lum_save_info *saves, size_t capacity, size_t *count)
{
    LUM_REQUIRE_ARGUMENT(count && (saves || !capacity), LUM_ERROR_INVALID);
    if (require_outside_simulation(engine, __func__) != LUM_OK)
        return lum_error_status();
    lum_vector list = { 0 };
    const lum_status status = lum_save_slots_list(&lum_saves_of(engine)->slots, &list);
    *count = status == LUM_OK ? LUM_ITEM_COUNT(&list, lum_save_info) : 0;
    if (*count && capacity) {
        qsort(list.bytes, *count, sizeof *saves, newest_first);
        memcpy(saves, list.bytes, LUM_MIN(*count, capacity) * sizeof *saves);
    }
    lum_vector_free(&list);
    return status;
}

const lum_save_preview *lum_engine_read_save_preview(lum_engine *engine, const char *slot)
{
    lum_saves *saves = lum_saves_of(engine);
    char own[LUM_SLOT_SIZE], path[PATH_MAX];
    if (require_outside_simulation(engine, __func__) != LUM_OK || lum_save_slot_check(slot ? slot : "") != LUM_OK)
        return NULL;
    snprintf(own, sizeof own, "%s", slot);
    const bool is_autosave = strcmp(own, LUM_AUTOSAVE) == 0;
    const lum_save_preview *preview = NULL;
    while ((!is_autosave || lum_autosaves_next(&saves->autosaves, own) == LUM_OK) &&
           lum_save_slots_path(&saves->slots, own, path) == LUM_OK &&
           !(preview = lum_preview_read(engine->scheduler, path)) && is_autosave)
        continue;
    return preview;
}

static void swap_preview(lum_saves *saves, lum_vector *preview, bool is_new)
{
    pthread_mutex_lock(&saves->lock);
    const lum_vector old = saves->preview;
    saves->preview = *preview;
    *preview = old;
    atomic_store(&saves->has_preview, is_new);
    pthread_mutex_unlock(&saves->lock);
}

static void discard_preview(const lum_effect *effect)
{
    lum_vector preview = *(const lum_vector *)effect->arguments;
    lum_vector_free(&preview);
}

static lum_status apply_preview(lum_engine *engine, const lum_effect *effect)
{
    lum_vector preview = *(const lum_vector *)effect->arguments;
    swap_preview(lum_saves_of(engine), &preview, true);
    lum_vector_free(&preview);
    return LUM_OK;
}

lum_status lum_engine_set_save_preview(lum_engine *engine, const char *title, const lum_image_data *picture)
{
    lum_vector preview = { 0 };
    if (lum_subsystem_require(engine, &lum_saves_subsystem, __func__) &&
        lum_preview_encode(&preview, title, picture) == LUM_OK)
        return lum_effect_emit(engine, &(lum_effect){ apply_preview, discard_preview, LUM_EFFECT_ARGUMENTS(preview) });
    lum_vector_free(&preview);
    return lum_error_status();
}

/* Looking for a save that is not there is how a game finds out. */
static void announce(const task *ended, lum_status status)
{
    lum_save_event event = ended->event;
    event.status = status;
    if (status != LUM_OK && event.kind == LUM_SAVE_WRITTEN) {
        LUM_LOG_ERROR("save", "cannot save \"%s\": %s", event.slot, lum_error_message());
        atomic_store(&lum_saves_of(ended->engine)->has_failed, true);
    } else if (status != LUM_OK && status != LUM_ERROR_NOT_FOUND) {
        LUM_LOG_ERROR("save", "%s", lum_error_message());
    } else if (ended->snapshot && event.kind == LUM_SAVE_WRITTEN) {
        LUM_LOG_DEBUG("save", "\"%s\" has tick %llu", event.slot, (unsigned long long)ended->snapshot->preface.tick);
    }
    if (ended->outcome) {
        lum_error_keep(ended->outcome, status);
        atomic_store(ended->has_ended, true);
    } else if (!ended->is_unasked) {
        lum_input_post(ended->engine->input, LUM_SAVE_EVENT, &event);
    }
}

static lum_spare_pages *pages_for(const task *work)
{
    lum_saves *saves = lum_saves_of(work->engine);
    return work->is_unasked ? &saves->autosave_pages : &saves->black_box_pages;
}

static void finish(task *ended, lum_status status)
{
    lum_saves *saves = lum_saves_of(ended->engine);
    announce(ended, status);
    if (ended->snapshot)
        lum_spare_pages_give(pages_for(ended), &ended->snapshot->bytes);
    lum_snapshot_destroy(ended->snapshot);
    free(ended);
    atomic_fetch_sub(&saves->under_way, 1);
}

static bool is_autosave(const task *work)
{
    return strcmp(work->event.slot, LUM_AUTOSAVE) == 0;
}

static lum_status write_save(const task *work)
{
    lum_saves *saves = lum_saves_of(work->engine);
    if (is_autosave(work))
        return lum_autosaves_write(&saves->autosaves, work->engine->scheduler, work->snapshot, work->has_failed);
    return lum_save_slots_write(&saves->slots, work->engine->scheduler, work->event.slot, work->snapshot);
}

static lum_snapshot *read_save(task *work)
{
    const lum_saves *saves = lum_saves_of(work->engine);
    if (!*work->source)
        memcpy(work->source, work->event.slot, sizeof work->source);
    if (is_autosave(work))
        return lum_autosaves_read_next(&saves->autosaves, work->engine->scheduler, work->source);
    return lum_save_slots_read(&saves->slots, work->engine->scheduler, work->source);
}

static lum_status run_task(void *data)
{
    task *work = data;
    lum_saves *saves = lum_saves_of(work->engine);
    if (work->event.kind == LUM_SAVE_WRITTEN)
        finish(work, write_save(work));
    else if (work->event.kind == LUM_SAVE_DELETED)
        finish(work, lum_save_slots_delete(&saves->slots, work->event.slot));
    else if (!(work->snapshot = read_save(work)))
        finish(work, lum_error_status());
    else if ((work = atomic_exchange(&saves->fetched, work)))
        finish(work, lum_fail(LUM_ERROR_CANCELLED, "a later load has overtaken that of \"%s\"", work->event.slot));
    return LUM_OK;
}

/* Passes on that the world has been migrated, and returns whether the run has failed. */
static bool prepare_autosave(lum_engine *engine)
{
    if (lum_world_take_migrated(engine->world))
        atomic_store(&lum_saves_of(engine)->autosaves.keeps_ancestor, true);
    return atomic_load(&engine->world->failures) || atomic_load(&engine->status);
}

static lum_status copy_world(task *work)
{
    LUM_ZONE("copy for a save");
    work->has_failed = is_autosave(work) && prepare_autosave(work->engine);
    if (!(work->snapshot = lum_allocate(1, sizeof *work->snapshot, "a save")))
        return lum_error_status();
    work->snapshot->bytes = lum_spare_pages_take(pages_for(work));
    return lum_snapshot_take(work->snapshot, work->engine->world);
}

static lum_status submit(lum_saves *saves, task *work)
{
    if (atomic_load(&saves->under_way) > LUM_MAX_SAVE_REQUESTS)
        return lum_fail(LUM_ERROR_LIMIT, "%d requests are still waiting for the disk", LUM_MAX_SAVE_REQUESTS);
    if (!saves->queue)
        saves->queue = lum_serial_create(work->engine->scheduler,
                                         LUM_SERIAL(.name = "saves", .priority = LUM_PRIORITY_BACKGROUND));
    if (!saves->queue || (work->event.kind == LUM_SAVE_WRITTEN &&
                          (LUM_CALL_SUBSYSTEMS(work->engine, settle) != LUM_OK || copy_world(work) != LUM_OK)))
        return lum_error_status();
    return lum_serial_submit(saves->queue, LUM_COMMAND(.name = "save or load", .run = run_task, .data = work));
}

static void begin(const task *wanted)
{
    lum_saves *saves = lum_saves_of(wanted->engine);
    if (wanted->is_unasked && atomic_load(&saves->under_way)) {
        if (lum_throttle_admit(&saves->complaints, &(uint64_t){ 0 }))
            LUM_LOG_WARNING("save", "an autosave is skipped, since the disk is still busy with an earlier save");
        return;
    }
    task *work = lum_allocate(1, sizeof *work, "a save");
    if (!work) {
        announce(wanted, LUM_ERROR_NO_MEMORY);
        return;
    }
    *work = *wanted;
    atomic_fetch_add(&saves->under_way, 1);
    if (submit(saves, work) != LUM_OK)
        finish(work, lum_error_status());
}

lum_status lum_saves_begin_for_operator(lum_engine *engine, const char *slot, lum_error *outcome,
                                        atomic_bool *has_ended)
{
    if (engine->is_replay)
        return lum_fail(LUM_ERROR_WRONG_PLACE, "a replay leaves the saves alone");
    if (lum_save_slot_check(slot) != LUM_OK)
        return lum_error_status();
    task wanted = { engine, .outcome = outcome, .has_ended = has_ended };
    snprintf(wanted.event.slot, sizeof wanted.event.slot, "%s", slot);
    begin(&wanted);
    return LUM_OK;
}

void lum_saves_note_tick(lum_engine *engine, uint64_t tick)
{
    const double period = round(engine->options.autosave.value * lum_world_tick_rate(engine->world));
    lum_saves *saves = lum_saves_of(engine);
    saves->is_autosave_due |= engine->options.autosave.given && tick % (uint64_t)fmax(period, 1) == 0;
    saves->is_prefault_due |= tick % PREFAULT_TICKS == 1;
}

/* A save that is under way has the spare pages, and will give them back. */
static void prefault(const lum_engine *engine)
{
    lum_saves *saves = lum_saves_of(engine);
    if (atomic_load(&saves->under_way))
        return;
    if (engine->options.autosave.given)
        lum_spare_pages_prefault(&saves->autosave_pages, engine->world);
    if (!engine->options.no_black_box)
        lum_spare_pages_prefault(&saves->black_box_pages, engine->world);
}

static void begin_requests(lum_engine *engine)
{
    lum_saves *saves = lum_saves_of(engine);
    lum_save_event requests[LUM_MAX_SAVE_REQUESTS];
    pthread_mutex_lock(&saves->lock);
    const size_t count = atomic_exchange(&saves->request_count, 0);
    memcpy(requests, saves->requests, sizeof requests);
    pthread_mutex_unlock(&saves->lock);
    for (size_t i = 0; i < count; i++)
        begin(&(task){ engine, .event = requests[i] });
}

void lum_saves_serve(lum_engine *engine)
{
    lum_saves *saves = lum_saves_of(engine);
    if (atomic_load(&saves->has_preview))
        swap_preview(saves, lum_world_edit_preview(engine->world), false);
    if (saves->is_autosave_due)
        begin(&(task){ engine, { .slot = LUM_AUTOSAVE }, .is_unasked = true });
    if (atomic_load(&saves->request_count))
        begin_requests(engine);
    if (saves->is_prefault_due)
        prefault(engine);
    saves->is_autosave_due = saves->is_prefault_due = false;
}

lum_status lum_saves_check_origin(const lum_engine *engine, const lum_snapshot *save)
{
    const lum_preface *preface = &save->preface;
    if (!preface->origin_size || strcmp(preface->origin, engine->name) == 0)
        return LUM_OK;
    return lum_fail(LUM_ERROR_INVALID, "it is a save of \"%s\", not of \"%s\"", preface->origin, engine->name);
}

static void await_queue(lum_saves *saves)
{
    if (!saves->queue || !atomic_load(&saves->under_way))
        return;
    const lum_watchdog_extension extension = lum_watchdog_extend("saving", LUM_TIME_TO_SAVE);
    lum_serial_flush(saves->queue);
    lum_watchdog_extension_end(extension);
}

/* Returns false if it is an autosave that cannot be loaded, and the one before it is on its way instead. */
static bool deliver(lum_engine *engine, task *load)
{
    lum_saves *saves = lum_saves_of(engine);
    if (engine->shares_world) {
        finish(load,
               lum_fail(LUM_ERROR_WRONG_PLACE, "cannot load \"%s\" while hosting or joining a match", load->source));
        return true;
    }
    lum_status status = lum_saves_check_origin(engine, load->snapshot);
    if (status == LUM_OK)
        status = lum_snapshot_bring_back(load->snapshot, engine->world);
    if (status == LUM_OK)
        lum_autosaves_note_load(&saves->autosaves, load->source, is_autosave(load));
    else
        lum_fail(status, "cannot load \"%s\": %s", load->source, lum_error_message());
    if (status != LUM_OK && is_autosave(load)) {
        LUM_LOG_WARNING("save", "%s; trying the autosave before it", lum_error_message());
        lum_snapshot_destroy(load->snapshot);
        load->snapshot = NULL;
        if ((status = submit(saves, load)) == LUM_OK)
            return false;
    }
    finish(load, status);
    return true;
}

void lum_saves_deliver(lum_engine *engine)
{
    lum_saves *saves = lum_saves_of(engine);
    task *load;
    do {
        if (lum_engine_is_repeatable(engine))
            await_queue(saves);
        load = atomic_load(&saves->fetched) ? atomic_exchange(&saves->fetched, NULL) : NULL;
    } while (load && !deliver(engine, load));
}

lum_status lum_saves_write_last(lum_engine *engine, const lum_snapshot *snapshot)
{
    return lum_autosaves_write(&lum_saves_of(engine)->autosaves, engine->scheduler, snapshot, prepare_autosave(engine));
}

void lum_saves_finish(lum_engine *engine)
{
    lum_saves *saves = lum_saves_of(engine);
    await_queue(saves);
    lum_serial_destroy(saves->queue);
    saves->queue = NULL;
    task *unwanted = atomic_exchange(&saves->fetched, NULL);
    if (unwanted)
        finish(unwanted, LUM_OK);
    lum_spare_pages_free(&saves->black_box_pages);
    lum_spare_pages_free(&saves->autosave_pages);
    engine->has_lost_output |= atomic_load(&saves->has_failed);
}
