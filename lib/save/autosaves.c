/* Rotates the autosaves. They are numbered, since the date may be set back, and an old one goes only once a new one is
 * on the disk.
 *
 * A new one can stand in for an old one only if it descends from it. Any other is renamed first, which takes it out of
 * the rotation: the last of a world that has not been resumed, one that could not be loaded, and the last from before a
 * migration. It keeps its number, so a kill between the two steps changes nothing for the next start.
 *
 * An older build may be unable to load the newest, and go on from one before. The world then has two branches. Until
 * the second has run as many ticks as the first, the first stays first in line, for the newer build to find. */
#include "save/autosaves.h"

#include "base/value_parser.h"
#include "save/preview.h"

#include <lumina/log.h>

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROTATED = 3,
    MOST_KEPT = 16,
    RECENT_KEPT = 4, /* these stay however short their worlds are */
};

typedef enum autosave_kind {
    GOOD,
    FAILED,  /* of a run in which something had failed */
    SKIPPED, /* it could not be loaded, and is ahead of all that are newer */
    KEPT,
} autosave_kind;

static const char *const endings[] = { [GOOD] = "", [FAILED] = ".failed", [SKIPPED] = ".skipped", [KEPT] = ".kept" };

typedef struct autosave {
    uint64_t number; /* or 0 for a slot that is none */
    autosave_kind kind;
    char slot[LUM_SLOT_SIZE];
} autosave;

static autosave make_autosave(uint64_t number, autosave_kind kind)
{
    autosave made = { number, kind, "" };
    snprintf(made.slot, sizeof made.slot, LUM_AUTOSAVE "-%" PRIu64 "%s", number, endings[kind]);
    return made;
}

static autosave parse_slot(const char *slot)
{
    static const char prefix[] = LUM_AUTOSAVE "-";
    autosave found = { 0 };
    if (strncmp(slot, prefix, strlen(prefix)) != 0)
        return found;
    const char *digits = slot + strlen(prefix), *ending = digits + strspn(digits, "0123456789");
    while (found.kind < KEPT && strcmp(ending, endings[found.kind]) != 0)
        found.kind++;
    if (ending - digits < 19 && strcmp(ending, endings[found.kind]) == 0)
        found.number = strtoull(digits, NULL, 10);
    snprintf(found.slot, sizeof found.slot, "%s", slot);
    return found;
}

static int newest_first(const void *a, const void *b)
{
    const autosave *first = a, *second = b;
    return first->number != second->number ? (first->number < second->number ? 1 : -1)
                                           : strcmp(first->slot, second->slot);
}

static lum_status list_autosaves(const lum_autosaves *autosaves, lum_vector *list)
{
    lum_vector saves = { 0 };
    lum_status status = lum_save_slots_list(autosaves->slots, &saves);
    for (size_t i = 0; status == LUM_OK && i < LUM_ITEM_COUNT(&saves, lum_save_info); i++) {
        const autosave found = parse_slot(LUM_ITEMS(&saves, lum_save_info)[i].slot);
        if (found.number && !lum_vector_append(list, &found, sizeof found, "saves"))
            status = lum_error_status();
    }
    lum_vector_free(&saves);
    if (list->length)
        qsort(list->bytes, LUM_ITEM_COUNT(list, autosave), sizeof(autosave), newest_first);
    return status;
}

static lum_status set_aside(const lum_autosaves *autosaves, autosave *old, autosave_kind kind, const char *reason)
{
    const autosave renamed = make_autosave(old->number, kind);
    char from[PATH_MAX], to[PATH_MAX];
    if (old->kind == kind || old->kind == KEPT)
        return LUM_OK;
    lum_save_slots_path(autosaves->slots, old->slot, from);
    lum_save_slots_path(autosaves->slots, renamed.slot, to);
    if (rename(from, to) != 0 && errno != ENOENT)
        return lum_fail_errno(errno, "cannot keep \"%s\"", from);
    LUM_LOG_INFO("save", "\"%s\" is kept as \"%s\", since %s", old->slot, to, reason);
    *old = renamed;
    return LUM_OK;
}

static bool is_whole(const lum_autosaves *autosaves, lum_scheduler *scheduler, const autosave *old)
{
    lum_snapshot *snapshot = lum_save_slots_read(autosaves->slots, scheduler, old->slot);
    lum_snapshot_destroy(snapshot);
    return snapshot;
}

static uint64_t ticks_in(const lum_autosaves *autosaves, lum_scheduler *scheduler, const autosave *old)
{
    char path[PATH_MAX];
    lum_save_slots_path(autosaves->slots, old->slot, path);
    const lum_save_preview *preview = lum_preview_read(scheduler, path);
    const uint64_t tick = preview ? preview->tick : 0;
    lum_save_preview_destroy(preview);
    return tick;
}

/* Of another world, it keeps the newest that is good and whole, and all that are newer. `tick` is the running one's. */
static lum_status keep_unrelated(const lum_autosaves *autosaves, lum_scheduler *scheduler, const lum_vector *list,
                                 uint64_t tick, bool keeps_ancestor)
{
    const uint64_t ancestor = atomic_load(&autosaves->ancestor);
    lum_status status = LUM_OK;
    bool has_kept_whole = false;
    for (size_t i = 0; status == LUM_OK && i < LUM_ITEM_COUNT(list, autosave); i++) {
        autosave *old = &LUM_ITEMS(list, autosave)[i];
        const bool is_unrelated = old->kind == SKIPPED || (old->number > ancestor && !has_kept_whole);
        has_kept_whole = has_kept_whole || (!ancestor && old->kind != FAILED && is_whole(autosaves, scheduler, old));
        if (is_unrelated && atomic_load(&autosaves->has_resumed) && ticks_in(autosaves, scheduler, old) > tick)
            status = set_aside(autosaves, old, SKIPPED, "it is ahead of this run, which could not load it");
        else if (is_unrelated)
            status =
                set_aside(autosaves, old, KEPT,
                          old->number == ancestor ? "this run has gone back to it" : "this run does not go on from it");
        else if (old->number == ancestor && keeps_ancestor)
            status = set_aside(autosaves, old, KEPT, "it is the last from before a migration");
    }
    return status;
}

/* The one with the least play in it goes, so that a loop of short runs cannot push a long game out. */
static void drop_shortest_kept(const lum_autosaves *autosaves, lum_scheduler *scheduler, const lum_vector *list)
{
    autosave *shortest = NULL;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0, seen = 0; i < LUM_ITEM_COUNT(list, autosave); i++) {
        autosave *old = &LUM_ITEMS(list, autosave)[i];
        const uint64_t ticks =
            old->kind == KEPT && ++seen > RECENT_KEPT ? ticks_in(autosaves, scheduler, old) : UINT64_MAX;
        if (ticks < least) {
            least = ticks;
            shortest = old;
        }
    }
    if (!shortest)
        return;
    shortest->kind = GOOD; /* which takes it out of the search for another */
    if (lum_save_slots_delete(autosaves->slots, shortest->slot) == LUM_OK)
        LUM_LOG_WARNING("save", "\"%s\", of %" PRIu64 " ticks, is deleted to make room: the limit is %d kept autosaves",
                        shortest->slot, least, MOST_KEPT);
}

/* `list` lacks the one that has just been written. A good one gives way only to good ones. */
static void prune(const lum_autosaves *autosaves, lum_scheduler *scheduler, const lum_vector *list,
                  autosave_kind written)
{
    size_t counts[LUM_COUNT_OF(endings)] = { 0 };
    counts[written]++;
    for (size_t i = 0; i < LUM_ITEM_COUNT(list, autosave); i++) {
        const autosave *old = &LUM_ITEMS(list, autosave)[i];
        counts[old->kind]++;
        if (old->kind <= FAILED && counts[GOOD] + (old->kind == FAILED ? counts[FAILED] : 0) > ROTATED)
            lum_save_slots_delete(autosaves->slots, old->slot);
    }
    for (size_t left = counts[KEPT]; left > MOST_KEPT; left--)
        drop_shortest_kept(autosaves, scheduler, list);
}

lum_status lum_autosaves_write(lum_autosaves *autosaves, lum_scheduler *scheduler, const lum_snapshot *snapshot,
                               bool has_failed)
{
    lum_vector list = { 0 };
    const bool keeps_ancestor = atomic_exchange(&autosaves->keeps_ancestor, false);
    lum_status status = list_autosaves(autosaves, &list);
    const autosave fresh =
        make_autosave(list.length ? LUM_ITEMS(&list, autosave)->number + 1 : 1, has_failed ? FAILED : GOOD);
    if (status == LUM_OK)
        status = keep_unrelated(autosaves, scheduler, &list, snapshot->preface.tick, keeps_ancestor);
    if (status == LUM_OK)
        status = lum_save_slots_write(autosaves->slots, scheduler, fresh.slot, snapshot);
    if (status == LUM_OK) {
        atomic_store(&autosaves->ancestor, fresh.number);
        prune(autosaves, scheduler, &list, fresh.kind);
    } else if (keeps_ancestor) {
        atomic_store(&autosaves->keeps_ancestor, true);
    }
    lum_vector_free(&list);
    return status;
}

static int in_order_of_trying(const void *a, const void *b)
{
    const int order = (((const autosave *)b)->kind == SKIPPED) - (((const autosave *)a)->kind == SKIPPED);
    return order ? order : newest_first(a, b);
}

/* An old one that has been kept may be of another world, or months behind, so it takes --load to go back to it. */
lum_status lum_autosaves_next(const lum_autosaves *autosaves, char slot[LUM_SLOT_SIZE])
{
    const autosave last = parse_slot(slot), *next = NULL;
    lum_vector list = { 0 };
    lum_status status = lum_save_slots_path(autosaves->slots, slot, (char[PATH_MAX]){ 0 });
    if (status == LUM_OK)
        status = list_autosaves(autosaves, &list);
    for (size_t i = 0; status == LUM_OK && i < LUM_ITEM_COUNT(&list, autosave); i++) {
        const autosave *old = &LUM_ITEMS(&list, autosave)[i];
        if ((old->kind != KEPT || i < ROTATED) && (!last.number || in_order_of_trying(&last, old) < 0) &&
            (!next || in_order_of_trying(old, next) < 0))
            next = old;
    }
    if (next)
        memcpy(slot, next->slot, sizeof next->slot);
    else if (status == LUM_OK)
        status = lum_fail(last.number ? LUM_ERROR_INVALID : LUM_ERROR_NOT_FOUND,
                          "there is no autosave in \"%s\" that can be loaded", autosaves->slots->folder);
    lum_vector_free(&list);
    return status;
}

lum_snapshot *lum_autosaves_read_next(const lum_autosaves *autosaves, lum_scheduler *scheduler,
                                      char slot[LUM_SLOT_SIZE])
{
    lum_snapshot *snapshot = NULL;
    while (lum_autosaves_next(autosaves, slot) == LUM_OK &&
           !(snapshot = lum_save_slots_read(autosaves->slots, scheduler, slot)))
        LUM_LOG_WARNING("save", "%s; trying the autosave before it", lum_error_message());
    return snapshot;
}

void lum_autosaves_note_load(lum_autosaves *autosaves, const char *slot, bool has_resumed)
{
    const autosave loaded = parse_slot(slot);
    atomic_store(&autosaves->has_resumed, has_resumed);
    if (loaded.number)
        atomic_store(&autosaves->ancestor, loaded.number);
    if (has_resumed && loaded.kind == SKIPPED)
        LUM_LOG_WARNING("save",
                        "\"%s\" is ahead of the newer autosaves, whose run could not load it; they will be kept", slot);
}
