/* Matches the shapes of an array in two builds. It refuses wherever there would be two ways to do so. */
#include "world/array_reshape.h"

#include <string.h>

static lum_extents flat(uint32_t count)
{
    return (lum_extents){ 1, { count } };
}

/* Whether `inner` is what remains of `outer` without its first dimensions. */
static bool ends_with(const lum_extents *outer, const lum_extents *inner)
{
    return memcmp(outer->sizes + outer->rank - inner->rank, inner->sizes, inner->rank * sizeof *inner->sizes) == 0;
}

bool lum_extents_differ(const lum_extents *a, const lum_extents *b)
{
    return a->rank && b->rank && (a->rank != b->rank || !ends_with(a, b));
}

/* What has become the element of an array is its first. */
static bool raise_rank(lum_extents *lower, const lum_extents *higher)
{
    if (!ends_with(higher, lower))
        return false;
    const uint32_t added = higher->rank - lower->rank;
    *lower = *higher;
    for (uint32_t i = 0; i < added; i++)
        lower->sizes[i] = 1;
    return true;
}

bool lum_reshape_init(lum_reshape *reshape, const lum_extents *from, uint32_t from_count, const lum_extents *to,
                      uint32_t to_count)
{
    *reshape = (lum_reshape){ *from, *to };
    if (from->rank && from->rank == to->rank)
        return true;
    const bool is_from_unknown = !from->rank && from_count > 1, is_to_unknown = !to->rank && to_count > 1;
    if (from_count == to_count || from_count == 1 || to_count == 1 || (is_from_unknown && to->rank == 1)) {
        *reshape = (lum_reshape){ flat(from_count), flat(to_count) };
        return true;
    }
    if (is_from_unknown || is_to_unknown)
        return false;
    return from->rank < to->rank ? raise_rank(&reshape->from, to) : raise_rank(&reshape->to, from);
}

bool lum_reshape_move(const lum_reshape *reshape, uint32_t index, uint32_t *moved)
{
    uint32_t stride = 1;
    *moved = 0;
    for (uint32_t i = reshape->from.rank; i--; stride *= reshape->to.sizes[i]) {
        const uint32_t place = index % reshape->from.sizes[i];
        if (place >= reshape->to.sizes[i])
            return false;
        *moved += place * stride;
        index /= reshape->from.sizes[i];
    }
    return index == 0;
}

bool lum_reshape_keeps_all(const lum_reshape *reshape)
{
    for (uint32_t i = 0; i < reshape->from.rank; i++)
        if (reshape->from.sizes[i] > reshape->to.sizes[i])
            return false;
    return true;
}
