/* Raises the versions of chunks, and finds those that have changed. The `length` of `chunks` counts its cells. */
#include "world/versions.h"

enum {
    GROUP_CHUNKS = 64
};

bool lum_versions_reserve(lum_versions *versions, size_t chunk_count)
{
    if (chunk_count <= versions->chunks.length)
        return true;
    if (!lum_vector_reserve(&versions->chunks, chunk_count * sizeof(lum_version_cell), "versions") ||
        !lum_vector_reserve(&versions->groups, (chunk_count / GROUP_CHUNKS + 1) * sizeof(lum_version_cell), "versions"))
        return false;
    versions->chunks.length = chunk_count;
    return true;
}

void lum_versions_free(lum_versions *versions)
{
    lum_vector_free(&versions->chunks);
    lum_vector_free(&versions->groups);
    *versions = (lum_versions){ 0 };
}

/* Reading first keeps threads from passing a summary's cache line back and forth. */
static void set(lum_version_cell *cell, uint64_t version)
{
    if (atomic_load_explicit(cell, memory_order_relaxed) != version)
        atomic_store_explicit(cell, version, memory_order_relaxed);
}

static lum_version_cell *group_of(const lum_versions *versions, size_t chunk)
{
    return &LUM_ITEMS(&versions->groups, lum_version_cell)[chunk / GROUP_CHUNKS];
}

void lum_versions_raise(lum_versions *versions, size_t first, size_t end, uint64_t version)
{
    if (LUM_UNLIKELY(end > versions->chunks.length) && !lum_versions_reserve(versions, end)) {
        lum_versions_raise_all(versions, version);
        return;
    }
    lum_version_cell *chunks = LUM_ITEMS(&versions->chunks, lum_version_cell);
    for (size_t chunk = first; chunk < end; chunk++)
        atomic_store_explicit(&chunks[chunk], version, memory_order_release); /* see lum_versions_at */
    for (size_t chunk = first - first % GROUP_CHUNKS; chunk < end; chunk += GROUP_CHUNKS)
        set(group_of(versions, chunk), version);
    set(&versions->latest, version);
}

void lum_versions_raise_all(lum_versions *versions, uint64_t version)
{
    versions->whole = version;
    set(&versions->latest, version);
}

size_t lum_versions_next(const lum_versions *versions, uint64_t since, size_t first, size_t end)
{
    if (versions->whole > since)
        return LUM_MIN(first, end);
    const size_t known = lum_versions_latest(versions) > since ? LUM_MIN(end, versions->chunks.length) : 0;
    for (size_t chunk = first; chunk < known;) {
        const size_t group_end = LUM_MIN((chunk / GROUP_CHUNKS + 1) * GROUP_CHUNKS, known);
        if (atomic_load_explicit(group_of(versions, chunk), memory_order_relaxed) > since)
            for (; chunk < group_end; chunk++)
                if (lum_versions_at(versions, chunk) > since)
                    return chunk;
        chunk = group_end;
    }
    return end;
}
