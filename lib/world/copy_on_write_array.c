/* Copies the chunks of an array that have changed, and copies them back. */
#include "world/copy_on_write_array.h"

static size_t chunks_for(const lum_array_view *view, size_t count)
{
    return (count + view->chunk_length - 1) / view->chunk_length;
}

static char *start_of(const lum_array_view *view, size_t index)
{
    return view->bytes + index * view->chunk_length * view->element_size;
}

static size_t count_in(const lum_array_view *view, size_t index)
{
    return LUM_MIN(view->chunk_length, view->count - index * view->chunk_length);
}

static bool copy_chunk(lum_chunked_array *copy, const lum_array_view *view, size_t index)
{
    const size_t count = count_in(view, index), size = count * view->element_size;
    lum_chunk *chunk = lum_shared_create_uninitialized(sizeof *chunk + size);
    if (!chunk)
        return false;
    *chunk = (lum_chunk){ chunk->shared, view->stamps ? atomic_load(&view->stamps[index]) : 0, count };
    memcpy(chunk->bytes, start_of(view, index), size);
    return lum_radix_set(&copy->chunks, index, chunk);
}

static size_t next_change(const lum_chunked_array *base, const lum_array_view *view, uint64_t since, size_t index,
                          size_t end)
{
    if (view->versions)
        return lum_versions_next(view->versions, since, index, end);
    while (index < end && memcmp(lum_chunked_at(base, index)->bytes, start_of(view, index),
                                 count_in(view, index) * view->element_size) == 0)
        index++;
    return index;
}

/* A change of length needs no version: the chunks from the shorter end on are copied anyway. */
bool lum_chunked_capture(lum_chunked_array *copy, const lum_chunked_array *base, const lum_array_view *view,
                         uint64_t since)
{
    *copy = (lum_chunked_array){ view->count ? lum_radix_copy(&base->chunks) : (lum_radix_tree){ 0 }, view->count };
    if (!view->count)
        return true;
    const size_t end = chunks_for(view, view->count);
    const size_t tail = base->count == view->count ? end : LUM_MIN(base->count, view->count) / view->chunk_length;
    for (size_t index = 0; (index = next_change(base, view, since, index, tail)) < tail; index++)
        if (!copy_chunk(copy, view, index))
            return false;
    for (size_t index = tail; index < end; index++)
        if (!copy_chunk(copy, view, index))
            return false;
    for (size_t index = end; index * view->chunk_length < base->count; index++)
        if (!lum_radix_set(&copy->chunks, index, NULL))
            return false;
    return true;
}

void lum_chunked_restore(const lum_chunked_array *present, const lum_chunked_array *target, const lum_array_view *view)
{
    LUM_FOR_EACH_DIFFERENCE(index, &present->chunks, &target->chunks) {
        const lum_chunk *chunk = lum_chunked_at(target, index);
        if (chunk)
            memcpy(start_of(view, index), chunk->bytes, chunk->count * view->element_size);
    }
}
