/* Two reels take turns, so that one is whole while the other gets its snapshot. The box never asks for a snapshot of
 * its own accord, since that would rebuild the physics, and so change the game.
 *
 * The crash that the box is to explain may come from a stray write. So a reel lies between guard pages, and its
 * snapshot is read-only except while it is taken. */
#include "engine/black_box.h"

#include "base/memory.h"

#include <lumina/log.h>
#include <lumina/trace.h>

enum {
    MAX_SNAPSHOT_SIZE = 1 << 30
};

static void give_up(lum_black_box *box)
{
    atomic_store(&box->current, NULL);
    if (!box->has_complained)
        LUM_LOG_WARNING("replay", "a crash may not replay: %s", lum_error_message());
    box->has_complained = true;
}

static lum_reel **other_than(lum_black_box *box, const lum_reel *reel)
{
    return &box->reels[reel && reel == box->reels[0]];
}

/* A report pins the current reel and then sees that it still is. So while there is none, no new pin can hold. */
static lum_reel **find_free_reel(lum_black_box *box)
{
    lum_reel **reel = other_than(box, atomic_load(&box->current));
    if (!*reel || atomic_load(&box->pinned) != *reel)
        return reel;
    atomic_store(&box->current, NULL);
    return atomic_load(&box->pinned) == *reel ? other_than(box, *reel) : reel;
}

static bool take_snapshot(lum_snapshot *snapshot, const lum_world *world)
{
    return lum_vector_set_writable(&snapshot->bytes, true, "the black box") &&
           lum_snapshot_take(snapshot, world) == LUM_OK &&
           lum_vector_set_writable(&snapshot->bytes, false, "the black box");
}

void lum_black_box_restart(lum_black_box *box, const lum_world *world, const lum_vector *head)
{
    if (box->is_outgrown)
        return;
    LUM_ZONE("black box");
    lum_reel **place = find_free_reel(box);
    if (!*place)
        *place = lum_map_guarded(sizeof **place, "the black box");
    lum_reel *reel = *place;
    if (!reel || !take_snapshot(&reel->snapshot, world)) {
        give_up(box);
    } else if ((box->is_outgrown = reel->snapshot.bytes.length > MAX_SNAPSHOT_SIZE)) {
        lum_vector_free(&reel->snapshot.bytes);
        lum_fail(LUM_ERROR_LIMIT, "the world is past the black box's limit of 1 GiB");
        give_up(box);
    } else {
        memcpy(reel->entries, head->bytes, head->length);
        reel->head_size = head->length;
        atomic_store(&reel->length, head->length);
        atomic_store(&box->current, reel);
    }
}

void lum_black_box_add(lum_black_box *box, const lum_vector *entries)
{
    lum_reel *reel = atomic_load(&box->current);
    if (!reel || !entries->length)
        return;
    const size_t length = atomic_load(&reel->length);
    if (entries->length > sizeof reel->entries - length) {
        lum_fail(LUM_ERROR_LIMIT, "the input between two checkpoints is past the black box's limit of 64 MiB");
        give_up(box);
        return;
    }
    memcpy(reel->entries + length, entries->bytes, entries->length);
    atomic_store(&reel->length, length + entries->length);
}

/* Keeps the main thread off the current reel, which may be NULL, until the pin is cleared. */
static lum_reel *pin_current(lum_black_box *box)
{
    lum_reel *reel;
    do
        atomic_store(&box->pinned, reel = atomic_load(&box->current));
    while (reel != atomic_load(&box->current));
    return reel;
}

uint64_t lum_black_box_size(lum_black_box *box)
{
    const lum_reel *reel = pin_current(box);
    const uint64_t size = reel ? reel->snapshot.bytes.length + atomic_load(&reel->length) : 0;
    atomic_store(&box->pinned, NULL);
    return size;
}

bool lum_black_box_write(lum_black_box *box, int descriptor)
{
    lum_reel *reel = pin_current(box);
    const size_t length = reel ? atomic_load(&reel->length) : 0;
    const bool written = reel && !lum_tape_write(descriptor, reel->entries, reel->head_size) &&
                         !lum_tape_write_snapshot(descriptor, &reel->snapshot) &&
                         !lum_tape_write(descriptor, reel->entries + reel->head_size, length - reel->head_size);
    atomic_store(&box->pinned, NULL);
    return written;
}

void lum_black_box_free(lum_black_box *box)
{
    for (size_t i = 0; i < LUM_COUNT_OF(box->reels); i++) {
        if (box->reels[i]) {
            lum_vector_free(&box->reels[i]->snapshot.bytes);
            lum_unmap_guarded(box->reels[i], sizeof(lum_reel));
        }
    }
}
