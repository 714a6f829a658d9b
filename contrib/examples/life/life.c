/* life PATTERN.rle: Conway's Game of Life on a torus, one generation a tick. */
#include "rle.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    SIDE = RLE_MAX_SIDE,
    WORDS = SIDE / 64,
    LARGEST_FILE = 64 << 20,
};

typedef struct row {
    uint64_t cells[WORDS]; /* a bit each */
    uint64_t population;
} row;

typedef struct board {
    lum_buffer now, next;
} board;

static lum_component ROW, BOARD;

typedef struct generation {
    const row *now;
    row *next;
} generation;

/* The count of a cell's live neighbours, for 64 cells at once: its two low bits, and whether it has passed 3. */
typedef struct tally {
    uint64_t ones, twos, crowded;
} tally;

static void count(tally *sum, uint64_t neighbours)
{
    const uint64_t carry = sum->ones & neighbours;
    sum->ones ^= neighbours;
    sum->crowded |= sum->twos & carry;
    sum->twos ^= carry;
}

static void count_sides(tally *sum, const row *line, size_t word)
{
    count(sum, line->cells[word] << 1 | line->cells[(word + WORDS - 1) % WORDS] >> 63);
    count(sum, line->cells[word] >> 1 | line->cells[(word + 1) % WORDS] << 63);
}

static void advance_row(row *next, const row *above, const row *own, const row *below)
{
    uint64_t population = 0;
    for (size_t word = 0; word < WORDS; word++) {
        tally sum = { 0 };
        count_sides(&sum, above, word);
        count_sides(&sum, own, word);
        count_sides(&sum, below, word);
        count(&sum, above->cells[word]);
        count(&sum, below->cells[word]);
        const uint64_t cells = sum.twos & ~sum.crowded & (sum.ones | own->cells[word]);
        next->cells[word] = cells;
        population += cells ? (uint64_t)__builtin_popcountll(cells) : 0;
    }
    next->population = population;
}

static lum_status advance_rows(void *data, size_t begin, size_t end)
{
    const generation *step = data;
    for (size_t y = begin; y < end; y++) {
        const row *above = &step->now[(y + SIDE - 1) % SIDE], *own = &step->now[y], *below = &step->now[(y + 1) % SIDE];
        if (above->population || own->population || below->population || step->next[y].population)
            advance_row(&step->next[y], above, own, below);
    }
    return LUM_OK;
}

static lum_status advance(lum_batch *batch)
{
    board *grid = lum_singleton_write(batch->world, BOARD);
    size_t rows, next_rows;
    generation step = { lum_buffer_read(batch->world, grid->now, ROW, &rows),
                        lum_buffer_write(batch->world, grid->next, ROW, &next_rows) };
    if (rows != SIDE || next_rows != SIDE)
        return lum_fail(LUM_ERROR_INVALID, "the board does not have %d rows", SIDE);
    *grid = (board){ .now = grid->next, .next = grid->now };
    return lum_parallel_for(lum_engine_scheduler(batch->engine),
                            LUM_FOR(.count = SIDE, .min_batch = 64, .run = advance_rows, .data = &step));
}

/* Shows the middle of the board, a cell to two points, as a texture that is made anew for each frame. */
static lum_status show(lum_batch *batch)
{
    lum_window_info window = { .size = sizeof window };
    if (lum_window_get_info(batch->engine, &window) != LUM_OK || !window.width)
        return LUM_OK;
    const uint32_t width = (uint32_t)lum_min((float)window.width / window.scale / 2 + 1, SIDE);
    const uint32_t height = (uint32_t)lum_min((float)window.height / window.scale / 2 + 1, SIDE);
    const board *grid = lum_singleton_read(batch->world, BOARD);
    size_t row_count;
    const row *rows = lum_buffer_read(batch->world, grid->now, ROW, &row_count);
    uint32_t *pixels = lum_frame_allocate(batch->engine, (size_t)width * height * sizeof *pixels);
    if (!pixels || row_count != SIDE)
        return LUM_OK;
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0, at = (SIDE - width) / 2; x < width; x++, at++)
            pixels[y * width + x] = rows[(SIDE - height) / 2 + y].cells[at / 64] >> at % 64 & 1 ? UINT32_MAX : 0;

    const lum_sprite cells = { .texture = lum_texture_create(
                                   batch->engine,
                                   LUM_TEXTURE(.name = "cells",
                                               .image = LUM_IMAGE_DATA(width, height, .pixels = (uint8_t *)pixels))),
                               .tint = LUM_RGB(0x8be9a8),
                               .size = { 2 * (float)width, 2 * (float)height },
                               .flags = LUM_DRAW_PIXELATED };
    lum_draw_picture(batch->engine, LUM_PICTURE(.sprite = cells, .anchor = { 0.5f, 0.5f }));
    return lum_draw_text(batch->engine, LUM_TEXT(.position = { 12, 8, 0 }), "generation %" PRIu64, batch->tick);
}

static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    ROW = LUM_BUFFER_TYPE(world, row, LUM_FIELD(row, cells), LUM_FIELD(row, population));
    BOARD = LUM_SINGLETON(world, board, LUM_FIELD(board, now), LUM_FIELD(board, next));
    lum_system_add(world,
                   LUM_SYSTEM(.name = "show", .run = show, .stage = LUM_STAGE_RENDER, .flags = LUM_SYSTEM_MAIN_THREAD));
    return lum_system_add(world, LUM_SYSTEM(.name = "advance", .run = advance, .writes = { BOARD, ROW }));
}

/* The pattern's corner goes to the middle of the board. */
static void bring_to_life(void *rows, size_t x, size_t y, size_t length)
{
    row *line = (row *)rows + (y + SIDE / 2) % SIDE;
    for (size_t at = x + SIDE / 2; at < x + SIDE / 2 + length; at++)
        line->cells[at / 64 % WORDS] |= UINT64_C(1) << at % 64;
    line->population += length;
}

static lum_status start(lum_engine *engine)
{
    const char *path = lum_engine_argument(engine, 0);
    if (lum_engine_argument_count(engine) != 1) {
        lum_engine_quit(engine, 2);
        return lum_fail(LUM_ERROR_INVALID, "usage: lumina-run [OPTION...] life PATTERN.rle");
    }
    lum_world *world = lum_engine_world(engine);
    board *grid = lum_singleton_write(world, BOARD);
    grid->now = lum_buffer_create(world, ROW, SIDE, (lum_entity){ 0 });
    grid->next = lum_buffer_create(world, ROW, SIDE, (lum_entity){ 0 });
    lum_bytes file;
    if (!grid->now.id || !grid->next.id ||
        lum_file_read(lum_engine_scheduler(engine), path, LARGEST_FILE, &file) != LUM_OK)
        return lum_error_status();

    const lum_status status = rle_read(&file, bring_to_life, lum_buffer_write(world, grid->now, ROW, NULL));
    lum_bytes_free(&file);
    return status == LUM_OK ? LUM_OK : lum_fail(status, "\"%s\": %s", path, lum_error_message());
}

static lum_status stop(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    const board *grid = lum_singleton_read(world, BOARD);
    size_t row_count;
    const row *rows = lum_buffer_read(world, grid->now, ROW, &row_count);
    uint64_t population = 0;
    for (size_t y = 0; y < row_count; y++)
        population += rows[y].population;
    printf("generation %" PRIu64 " population %" PRIu64 "\n", lum_world_tick(world), population);
    return LUM_OK;
}

LUM_MODULE(.name = "life", .declare = declare, .start = start, .stop = stop);
