/* Finds the save that a run begins with, checks it against the options, and puts it in the world. */
#include "engine/startup_load.h"

#include "replay/determinism.h"
#include "replay/replay.h"
#include "save/saves.h"

#include <lumina/log.h>

#include <fcntl.h>
#include <inttypes.h>

static lum_status check_options(const lum_first_save *first, lum_engine *engine)
{
    const lum_options *options = &engine->options;
    const lum_preface *saved = &first->snapshot->preface;
    if (options->seed.given && options->seed.value != saved->seed)
        lum_fail(LUM_ERROR_INVALID, "--seed %" PRIu64 " conflicts with \"%s\", whose seed is %" PRIu64,
                 options->seed.value, first->path, saved->seed);
    else if (options->tick_rate.given && options->tick_rate.value != saved->tick_rate)
        lum_fail(LUM_ERROR_INVALID, "--tick-rate %g conflicts with \"%s\", whose tick rate is %g",
                 options->tick_rate.value, first->path, saved->tick_rate);
    else
        return LUM_OK;
    lum_engine_request_exit(engine, LUM_EXIT_WRONG_CALL);
    return LUM_ERROR_INVALID;
}

/* Once there is a world, the module has seen the arguments of a later autosave, and cannot be given others. */
static lum_status check_origin(const lum_first_save *first, const lum_engine *engine)
{
    const lum_preface *saved = &first->snapshot->preface;
    const lum_vector *origin = engine->world && !engine->options.operand_count ? &engine->world->origin : NULL;
    if (lum_saves_check_origin(engine, first->snapshot) != LUM_OK)
        return lum_fail(LUM_ERROR_INVALID, "cannot load \"%s\": %s", first->path, lum_error_message());
    if (origin && saved->origin_size &&
        (origin->length != saved->origin_size || memcmp(origin->bytes, saved->origin, origin->length) != 0))
        return lum_fail(LUM_ERROR_INVALID, "cannot fall back on \"%s\": it has other arguments, so it takes --load",
                        first->path);
    return LUM_OK;
}

static void pass_over(lum_first_save *first)
{
    LUM_LOG_WARNING("save", "%s; trying the autosave before it", lum_error_message());
    lum_snapshot_destroy(first->snapshot);
    first->snapshot = NULL;
}

static lum_status read_next_autosave(lum_first_save *first, lum_engine *engine)
{
    lum_saves *saves = lum_saves_of(engine);
    while ((first->snapshot = lum_autosaves_read_next(&saves->autosaves, engine->scheduler, first->slot))) {
        lum_save_slots_path(&saves->slots, first->slot, first->path);
        if (check_origin(first, engine) == LUM_OK)
            return check_options(first, engine);
        pass_over(first);
    }
    return lum_error_status();
}

lum_status lum_first_save_find(lum_first_save *first, lum_engine *engine)
{
    const lum_options *options = &engine->options;
    if (options->replay &&
        lum_replay_open(engine, open(options->replay, O_RDONLY | O_CLOEXEC), options->replay) != LUM_OK)
        return lum_error_status();
    const bool replays = engine->is_replay && !lum_checker_of(engine)->runs_start;
    if (replays || options->load) {
        snprintf(first->path, sizeof first->path, "%s", replays ? lum_replay_of(engine)->name : options->load);
        first->snapshot = replays ? lum_replay_take_start(engine) : lum_snapshot_load(engine->scheduler, first->path);
        return first->snapshot && check_origin(first, engine) == LUM_OK ? check_options(first, engine)
                                                                        : lum_error_status();
    }
    if (!options->resume)
        return LUM_OK;
    memcpy(first->slot, LUM_AUTOSAVE, sizeof LUM_AUTOSAVE);
    const lum_status status = read_next_autosave(first, engine);
    return status == LUM_ERROR_NOT_FOUND ? LUM_OK : status;
}

lum_status lum_first_save_restore(lum_first_save *first, lum_engine *engine)
{
    for (lum_status status; (status = lum_snapshot_bring_back(first->snapshot, engine->world)) != LUM_OK;) {
        lum_fail(status, "cannot load \"%s\": %s", first->path, lum_error_message());
        if (!*first->slot)
            return status;
        pass_over(first);
        if (read_next_autosave(first, engine) != LUM_OK)
            return lum_error_status();
    }
    if (*first->slot)
        LUM_LOG_INFO("save", "resuming after tick %" PRIu64 ", from \"%s\"", first->snapshot->preface.tick,
                     first->path);
    lum_autosaves_note_load(&lum_saves_of(engine)->autosaves, first->slot, *first->slot);
    return LUM_OK;
}
