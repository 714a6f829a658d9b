/* Copies the tiles that have come into view or have changed.
 *
 * A buffer's versions go by runs of a row, so the rows of a grid are looked up in them one by one. What has changed
 * outside those rows costs nothing. */
#include "render/tile_chunks.h"

#include "base/memory.h"
#include "world/checkpoint.h"

#include <stdlib.h>

enum {
    SIDE = LUM_TILE_CHUNK_SIDE
};

static const char what[] = "the tiles in view";

typedef struct update {
    const lum_chunk_request *request;
    lum_chunk_grid *grid;
    uint64_t copied;
} update;

static size_t area_of(lum_cell_range range)
{
    return (size_t)(range.end.x - range.first.x) * (size_t)(range.end.y - range.first.y);
}

static void release_chunk(lum_tile_chunk *chunk)
{
    if (chunk && atomic_fetch_sub(&chunk->references, 1) == 1)
        free(chunk);
}

void lum_chunk_grid_release(lum_chunk_grid *grid)
{
    if (!grid || atomic_fetch_sub(&grid->references, 1) > 1)
        return;
    for (size_t i = 0; i < area_of(grid->range); i++)
        release_chunk(grid->chunks[i]);
    free(grid);
}

/* NULL unless the grid before has it. */
static lum_tile_chunk *former_chunk(const update *work, int32_t x, int32_t y)
{
    const lum_chunk_grid *grid = work->request->before;
    return grid && x >= grid->range.first.x && x < grid->range.end.x && y >= grid->range.first.y &&
                   y < grid->range.end.y
               ? grid->chunks[lum_chunk_grid_index(grid, x, y)]
               : NULL;
}

/* `row` counts the rows of the level, from the top of the map. What is outside the map is left as it is. */
static void read_row(update *work, int32_t chunk_x, int32_t row, lum_tile tiles[SIDE])
{
    const lum_tile_source *source = &work->request->source;
    const uint32_t level = work->request->level;
    const size_t x = (size_t)chunk_x * SIDE << level, y = (size_t)row << level;
    if (y >= source->height)
        return;
    const lum_tile *from = LUM_ITEMS(&source->body->values, lum_tile) + y * source->width + x;
    const size_t count = LUM_MIN(((source->width - 1 - x) >> level) + 1, (size_t)SIDE);
    for (size_t i = 0; i < count; i++)
        tiles[i] = from[i << level];
    work->copied += count;
}

static lum_tile_chunk *read_chunk(update *work, int32_t x, int32_t y)
{
    lum_tile_chunk *chunk = lum_allocate(1, sizeof *chunk, what);
    for (int32_t row = 0; chunk && row < SIDE; row++)
        read_row(work, x, y * SIDE + row, chunk->tiles[row]);
    return chunk;
}

static bool fill(update *work)
{
    const lum_cell_range range = work->grid->range;
    lum_tile_chunk **chunk = work->grid->chunks;
    for (int32_t y = range.first.y; y < range.end.y; y++) {
        for (int32_t x = range.first.x; x < range.end.x; x++, chunk++) {
            if (!(*chunk = former_chunk(work, x, y)) && !(*chunk = read_chunk(work, x, y)))
                return false;
            atomic_fetch_add(&(*chunk)->references, 1);
        }
    }
    return true;
}

/* A chunk that is shared with the grid before is copied on the first write. */
static bool refresh_row(update *work, int32_t x, int32_t row)
{
    lum_tile_chunk **chunk = &work->grid->chunks[lum_chunk_grid_index(work->grid, x, row / SIDE)];
    lum_tile_chunk *former = former_chunk(work, x, row / SIDE);
    lum_tile tiles[SIDE] = { 0 };
    if (!former)
        return true;
    read_row(work, x, row, tiles);
    if (memcmp(tiles, former->tiles[row % SIDE], sizeof tiles) == 0)
        return true;
    if (*chunk == former) {
        lum_tile_chunk *copy = lum_reallocate(NULL, 1, sizeof *copy, what);
        if (!copy)
            return false;
        atomic_init(&copy->references, 1);
        memcpy(copy->tiles, former->tiles, sizeof copy->tiles);
        release_chunk(former);
        *chunk = copy;
    }
    memcpy((*chunk)->tiles[row % SIDE], tiles, sizeof tiles);
    return true;
}

static bool refresh(update *work)
{
    const lum_chunk_request *request = work->request;
    const lum_tile_source *source = &request->source;
    const lum_cell_range range = work->grid->range;
    const size_t span = (size_t)SIDE << request->level, length = source->chunk_length;
    const size_t left = (size_t)range.first.x * span, right = LUM_MIN((size_t)range.end.x * span, source->width);
    for (int32_t row = range.first.y * SIDE; row < range.end.y * SIDE && (size_t)row << request->level < source->height;
         row++) {
        const size_t start = ((size_t)row << request->level) * source->width, end = (start + right - 1) / length + 1;
        for (size_t run = (start + left) / length;
             (run = lum_buffer_next_changed(source->body, request->since, run, end)) < end; run++) {
            const size_t first = LUM_MAX(run * length, start + left) - start;
            const size_t last = LUM_MIN((run + 1) * length, start + right) - start - 1;
            for (size_t x = first / span; x <= last / span; x++)
                if (!refresh_row(work, (int32_t)x, row))
                    return false;
        }
    }
    return true;
}

static uint32_t highest_index_of(const lum_tile_chunk *chunk)
{
    int32_t highest = 0;
    for (size_t row = 0; row < SIDE; row++)
        for (size_t i = 0; i < SIDE; i++)
            highest = LUM_MAX(highest, (int32_t)(chunk->tiles[row][i] & LUM_TILE_INDEX));
    return (uint32_t)highest;
}

/* Returns how many of the chunks are new. */
static size_t find_highest_indices(const update *work)
{
    lum_chunk_grid *grid = work->grid;
    size_t new_count = 0;
    for (int32_t y = grid->range.first.y; y < grid->range.end.y; y++) {
        for (int32_t x = grid->range.first.x; x < grid->range.end.x; x++) {
            lum_tile_chunk *chunk = grid->chunks[lum_chunk_grid_index(grid, x, y)];
            const lum_tile_chunk *former = former_chunk(work, x, y);
            const bool is_new = !former || chunk != former;
            if (is_new)
                chunk->highest_index = highest_index_of(chunk);
            new_count += is_new;
            grid->highest_index = LUM_MAX(grid->highest_index, chunk->highest_index);
        }
    }
    return new_count;
}

lum_chunk_grid *lum_chunk_grid_update(const lum_chunk_request *request, uint64_t *copied)
{
    const int32_t span = SIDE << request->level;
    const lum_cell_range cells = request->cells;
    const lum_cell_range range = { { cells.first.x / span, cells.first.y / span },
                                   { (cells.end.x - 1) / span + 1, (cells.end.y - 1) / span + 1 } };
    lum_chunk_grid *before = request->before;
    lum_chunk_grid *grid = lum_allocate(1, sizeof *grid + area_of(range) * sizeof(lum_tile_chunk *), what);
    if (!grid)
        return NULL;
    atomic_init(&grid->references, 1);
    grid->level = request->level;
    grid->range = range;
    update work = { request, grid, 0 };
    if (!fill(&work) || (before && lum_buffer_changed_since(request->source.body, request->since) && !refresh(&work))) {
        lum_chunk_grid_release(grid);
        return NULL;
    }
    *copied += work.copied;
    if (find_highest_indices(&work) || !before || area_of(range) != area_of(before->range))
        return grid;
    lum_chunk_grid_release(grid);
    atomic_fetch_add(&before->references, 1);
    return before;
}
