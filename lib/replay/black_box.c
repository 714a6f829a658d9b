/* Keeps the latest snapshot and replay entries in memory, for a crash report.
 *
 * Two segments take turns, so that one is whole while the other gets its snapshot. That takes the spare pages, and
 * the snapshot that it replaces gives its own back.
 *
 * The crash that the box is to explain may come from a stray write. So a segment lies between guard pages, and its
 * snapshot is read-only except while it is taken. */
#include "replay/black_box.h"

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

static lum_segment **other_than(lum_black_box *box, const lum_segment *segment)
{
    return &box->segments[segment && segment == box->segments[0]];
}

/* A report pins the current segment and then sees that it still is. So while there is none, no new pin can hold. */
static lum_segment **find_free_segment(lum_black_box *box)
{
    lum_segment **segment = other_than(box, atomic_load(&box->current));
    if (!*segment || atomic_load(&box->pinned) != *segment)
        return segment;
    atomic_store(&box->current, NULL);
    return atomic_load(&box->pinned) == *segment ? other_than(box, *segment) : segment;
}

static bool take_snapshot(lum_snapshot *snapshot, const lum_world *world, lum_spare_pages *spare)
{
    if (!snapshot->bytes.capacity)
        snapshot->bytes = lum_spare_pages_take(spare);
    return lum_vector_set_writable(&snapshot->bytes, true, "the black box") &&
           lum_snapshot_take(snapshot, world) == LUM_OK &&
           lum_vector_set_writable(&snapshot->bytes, false, "the black box");
}

/* It is not current, so no new pin can hold. One that a report has pinned keeps its pages for its next turn. */
static void release_snapshot(lum_black_box *box, lum_segment *segment, lum_spare_pages *spare)
{
    if (segment && atomic_load(&box->pinned) != segment && segment->snapshot.bytes.capacity &&
        lum_vector_set_writable(&segment->snapshot.bytes, true, "the black box"))
        lum_spare_pages_give(spare, &segment->snapshot.bytes);
}

void lum_black_box_restart(lum_black_box *box, const lum_world *world, const lum_vector *head, lum_spare_pages *spare)
{
    if (box->is_outgrown)
        return;
    LUM_ZONE("black box");
    lum_segment **place = find_free_segment(box);
    if (!*place)
        *place = lum_map_guarded(sizeof **place, "the black box");
    lum_segment *segment = *place;
    if (!segment || !take_snapshot(&segment->snapshot, world, spare)) {
        give_up(box);
    } else if ((box->is_outgrown = segment->snapshot.bytes.length > MAX_SNAPSHOT_SIZE)) {
        lum_vector_free(&segment->snapshot.bytes);
        lum_fail(LUM_ERROR_LIMIT, "the world is past the black box's limit of 1 GiB");
        give_up(box);
    } else {
        memcpy(segment->entries, head->bytes, head->length);
        segment->head_size = head->length;
        atomic_store(&segment->length, head->length);
        atomic_store(&box->current, segment);
        release_snapshot(box, *other_than(box, segment), spare);
    }
}

void lum_black_box_add(lum_black_box *box, const lum_vector *entries)
{
    lum_segment *segment = atomic_load(&box->current);
    if (!segment || !entries->length)
        return;
    const size_t length = atomic_load(&segment->length);
    if (entries->length > sizeof segment->entries - length) {
        lum_fail(LUM_ERROR_LIMIT, "the input between two checkpoints is past the black box's limit of 64 MiB");
        give_up(box);
        return;
    }
    memcpy(segment->entries + length, entries->bytes, entries->length);
    atomic_store(&segment->length, length + entries->length);
}

size_t lum_black_box_length(lum_black_box *box)
{
    const lum_segment *segment = atomic_load(&box->current);
    return segment ? atomic_load(&segment->length) : 0;
}

/* A report that pins it later reads the new length. One that has it now may be reading what would be written over. */
void lum_black_box_truncate(lum_black_box *box, size_t length)
{
    lum_segment *segment = atomic_load(&box->current);
    if (!segment)
        return;
    atomic_store(&segment->length, length);
    if (atomic_load(&box->pinned) == segment)
        atomic_store(&box->current, NULL);
}

/* Keeps the main thread off the current segment, which may be NULL, until the pin is cleared. */
static lum_segment *pin_current(lum_black_box *box)
{
    lum_segment *segment;
    do
        atomic_store(&box->pinned, segment = atomic_load(&box->current));
    while (segment != atomic_load(&box->current));
    return segment;
}

uint64_t lum_black_box_size(lum_black_box *box)
{
    const lum_segment *segment = pin_current(box);
    const uint64_t size = segment ? segment->snapshot.bytes.length + atomic_load(&segment->length) : 0;
    atomic_store(&box->pinned, NULL);
    return size;
}

bool lum_black_box_write(lum_black_box *box, int descriptor, const lum_fault *fault)
{
    lum_segment *segment = pin_current(box);
    const size_t length = segment ? atomic_load(&segment->length) : 0;
    const bool written =
        segment && !lum_replay_file_write(descriptor, segment->entries, segment->head_size) &&
        (!fault->tick || !lum_replay_file_write_fault(descriptor, fault)) &&
        !lum_replay_file_write_snapshot(descriptor, &segment->snapshot) &&
        !lum_replay_file_write(descriptor, segment->entries + segment->head_size, length - segment->head_size);
    atomic_store(&box->pinned, NULL);
    return written;
}

void lum_black_box_free(lum_black_box *box)
{
    for (size_t i = 0; i < LUM_COUNT_OF(box->segments); i++) {
        if (box->segments[i]) {
            lum_vector_free(&box->segments[i]->snapshot.bytes);
            lum_unmap_guarded(box->segments[i], sizeof(lum_segment));
        }
    }
}
