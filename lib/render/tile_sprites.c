/* Walks the cells in view in the order in which they overlap, and batches their tiles by image.
 *
 * Sprites are placed in units of cells, from a cell in the middle of the view. There the corners of an orthogonal map
 * are exact, however large it is, so neighbours give the rasterizer the same vertices.
 *
 * A tile joins the latest batch of its image, unless a later batch has something in the same columns of the screen,
 * which it might have to cover. So a map with a few images takes a few draws for each row at most, or a few in all if
 * its tiles keep to their cells. */
#include "render/tile_sprites.h"

enum {
    COLUMNS = 1024,   /* of half a cell each; those further apart share one, which only costs draws */
    FRACTIONS = 4096, /* of a cell, to which an orthogonal map's offsets are rounded, so that sums stay exact */
    NO_BATCH = 0,     /* they are numbered from 1 */
};

typedef struct known_type {
    uint64_t stamp;
    uint32_t image;        /* or LUM_NO_TILE_IMAGE */
    lum_gpu_sprite sprite; /* unflipped, in a cell whose box has its bottom left corner at the origin */
} known_type;

typedef struct known_image {
    uint64_t stamp;
    bool is_ready;
    lum_gpu_draw draw;
    uint32_t latest_batch;
} known_image;

typedef struct tile_batch {
    uint32_t image, first, count;
} tile_batch;

typedef struct walk {
    lum_tile_sprites *scratch;
    lum_frame_plan *plan;
    const lum_seen_map *seen;
    lum_sprite_draw draw;
    lum_tile_map lattice; /* the map, with cells of size 1 */
    lum_cell anchor;
    float aspect; /* of a cell: its width over its height */
    bool can_overlap;
    uint32_t top_batches[COLUMNS];
} walk;

static bool prepare_image(walk *work, uint32_t index)
{
    known_image *known = &LUM_ITEMS(&work->scratch->images, known_image)[index];
    if (known->stamp != work->scratch->stamp) {
        *known = (known_image){ .stamp = work->scratch->stamp };
        known->is_ready = lum_sprite_image_find(work->plan, work->seen->set->images[index], &work->draw.image) &&
                          lum_sprite_draw_prepare(work->plan, &work->draw, &known->draw);
    }
    return known->is_ready;
}

static LUM_NOINLINE void prepare_type(walk *work, uint32_t index, known_type *known)
{
    const lum_tile_map *map = &work->seen->placed.map;
    const lum_tile_look *look = lum_tileset_look(work->seen->set, index, work->plan->packet->time);
    *known = (known_type){ work->scratch->stamp, .image = LUM_NO_TILE_IMAGE };
    if (!look || !prepare_image(work, look->image))
        return;
    const lum_vec2 cell = lum_tile_cell_size(map), size = lum_tile_look_size(look, cell);
    const lum_vec2 extent = { size.x / cell.x, size.y / cell.y };
    lum_vec2 offset = { look->offset.x / cell.x, look->offset.y / cell.y };
    if (map->orientation == LUM_TILES_ORTHOGONAL)
        offset = (lum_vec2){ roundf(offset.x * FRACTIONS) / FRACTIONS, roundf(offset.y * FRACTIONS) / FRACTIONS };
    known->image = look->image;
    known->sprite = (lum_gpu_sprite){ { offset.x + extent.x / 2, offset.y + extent.y / 2 },
                                      { extent.x, 0 },
                                      { 0, extent.y },
                                      { 1, 1 },
                                      .tint = lum_color_pack(&map->tint) };
    memcpy(known->sprite.region, &look->region, sizeof look->region);
}

/* Its bottom left corner stays where it is. */
static void swap_axes(lum_gpu_sprite *sprite, float aspect)
{
    const float width = sprite->up.y / aspect, height = sprite->across.x * aspect;
    sprite->position.x += (width - sprite->across.x) / 2;
    sprite->position.y += (height - sprite->up.y) / 2;
    sprite->across = (lum_vec2){ 0, -height };
    sprite->up = (lum_vec2){ -width, 0 };
}

/* Clockwise about its centre. */
static void turn(lum_gpu_sprite *sprite, uint32_t sixths, float aspect)
{
    static const lum_vec2 turns[] = { { 1, 0 }, { 0.5f, 0.8660254f }, { -0.5f, 0.8660254f }, { -1, 0 } };
    const float cosine = turns[sixths].x, sine = turns[sixths].y;
    sprite->across = (lum_vec2){ sprite->across.x * cosine, -sprite->across.x * sine * aspect };
    sprite->up = (lum_vec2){ sprite->up.y * sine / aspect, sprite->up.y * cosine };
}

static void orient(const walk *work, lum_gpu_sprite *sprite, lum_tile tile)
{
    const bool is_hexagon = work->lattice.orientation == LUM_TILES_HEXAGONAL;
    const float x = tile & LUM_TILE_FLIP_X ? -1 : 1, y = tile & LUM_TILE_FLIP_Y ? -1 : 1;
    if (!is_hexagon && tile & LUM_TILE_FLIP_DIAGONAL)
        swap_axes(sprite, work->aspect);
    sprite->across = (lum_vec2){ sprite->across.x * x, sprite->across.y * y };
    sprite->up = (lum_vec2){ sprite->up.x * x, sprite->up.y * y };
    if (is_hexagon)
        turn(sprite, (tile & LUM_TILE_FLIP_DIAGONAL ? 1u : 0) + (tile & LUM_TILE_TURN_120 ? 2u : 0), work->aspect);
}

static bool is_within(const lum_vec4 *row, lum_vec2 center, lum_vec2 half)
{
    return fabsf(row->x * center.x + row->y * center.y + row->w) <= 1 + fabsf(row->x) * half.x + fabsf(row->y) * half.y;
}

/* `left` and `right` are the sides of the tile. Returns NO_BATCH after a failure. */
static uint32_t choose_batch(walk *work, uint32_t image, float left, float right)
{
    lum_vector *batches = &work->scratch->batches;
    uint32_t *latest = &LUM_ITEMS(&work->scratch->images, known_image)[image].latest_batch;
    uint32_t first = 0, count = 0;
    if (work->can_overlap) {
        const float start = floorf(2 * left + 0.001f);
        first = (uint32_t)(int32_t)fminf(fmaxf(start, -1e9f), 1e9f);
        count = (uint32_t)fminf(fmaxf(ceilf(2 * right - 0.001f) - start, 1), COLUMNS);
    }
    bool can_join = *latest != NO_BATCH;
    for (uint32_t i = 0; can_join && i < count; i++)
        can_join = work->top_batches[(first + i) % COLUMNS] <= *latest;
    if (!can_join) {
        tile_batch *batch = lum_plan_push(work->plan, batches, sizeof *batch);
        if (!batch)
            return NO_BATCH;
        *batch = (tile_batch){ .image = image };
        *latest = (uint32_t)LUM_ITEM_COUNT(batches, tile_batch);
    }
    for (uint32_t i = 0; i < count; i++)
        work->top_batches[(first + i) % COLUMNS] = *latest;
    LUM_ITEMS(batches, tile_batch)[*latest - 1].count++;
    return *latest;
}

/* `corner` is the bottom left of the cell's box. The scratch vectors have room for it. */
static void add_tile(walk *work, lum_tile tile, lum_vec2 corner)
{
    lum_tile_sprites *scratch = work->scratch;
    known_type *type = &LUM_ITEMS(&scratch->types, known_type)[tile & LUM_TILE_INDEX];
    if (LUM_UNLIKELY(type->stamp != scratch->stamp))
        prepare_type(work, tile & LUM_TILE_INDEX, type);
    if (type->image == LUM_NO_TILE_IMAGE)
        return;
    lum_gpu_sprite sprite = type->sprite;
    if (tile & ~LUM_TILE_INDEX)
        orient(work, &sprite, tile);
    const lum_vec2 center = sprite.position = (lum_vec2){ corner.x + sprite.position.x, corner.y + sprite.position.y };
    const lum_vec2 half = { (fabsf(sprite.across.x) + fabsf(sprite.up.x)) / 2,
                            (fabsf(sprite.across.y) + fabsf(sprite.up.y)) / 2 };
    const lum_vec4 *rows = work->draw.constants.to_clip.rows;
    if (!is_within(&rows[0], center, half) || !is_within(&rows[1], center, half))
        return;
    const uint32_t batch = choose_batch(work, type->image, center.x - half.x, center.x + half.x);
    if (batch == NO_BATCH)
        return;
    const size_t index = LUM_ITEM_COUNT(&scratch->batch_indices, uint32_t);
    LUM_ITEMS(&scratch->sprites, lum_gpu_sprite)[index] = sprite;
    LUM_ITEMS(&scratch->batch_indices, uint32_t)[index] = batch - 1;
    scratch->batch_indices.length += sizeof batch;
}

/* Cells that lie side by side on the screen. */
static void walk_line(walk *work, lum_cell cell, lum_cell step, int32_t count)
{
    const lum_cell first = { cell.x - work->anchor.x, cell.y - work->anchor.y };
    const lum_vec2 start = lum_tile_cell_box(&work->lattice, first).min;
    const float pitch =
        lum_tile_cell_box(&work->lattice, step).min.x - lum_tile_cell_box(&work->lattice, (lum_cell){ 0, 0 }).min.x;
    const size_t most = LUM_ITEM_COUNT(&work->scratch->batch_indices, uint32_t) + (size_t)LUM_MAX(count, 0);
    if (!lum_pass_list_check(work->plan->passes,
                             lum_vector_reserve(&work->scratch->sprites, most * sizeof(lum_gpu_sprite), "tiles") &&
                                 lum_vector_reserve(&work->scratch->batch_indices, most * sizeof(uint32_t), "tiles")))
        return;
    for (int32_t i = 0; i < count; i++, cell.x += step.x, cell.y += step.y) {
        const lum_tile tile = lum_chunk_grid_tile(work->seen->grid, cell);
        if (tile & LUM_TILE_INDEX && (tile & LUM_TILE_INDEX) < work->seen->set->count)
            add_tile(work, tile, (lum_vec2){ start.x + (float)i * pitch, start.y });
    }
}

static void walk_rows(walk *work, lum_cell first, lum_cell end)
{
    const uint32_t layout = work->lattice.orientation == LUM_TILES_ORTHOGONAL ? work->lattice.layout : 0;
    const bool goes_left = layout & LUM_TILES_RIGHT_TO_LEFT, goes_up = layout & LUM_TILES_BOTTOM_TO_TOP;
    for (int32_t i = 0; i < end.y - first.y; i++)
        walk_line(work, (lum_cell){ goes_left ? end.x - 1 : first.x, goes_up ? end.y - 1 - i : first.y + i },
                  (lum_cell){ goes_left ? -1 : 1, 0 }, end.x - first.x);
}

static void walk_diagonals(walk *work, lum_cell first, lum_cell end)
{
    for (int32_t sum = first.x + first.y; sum < end.x + end.y - 1; sum++) {
        const int32_t x = LUM_MAX(first.x, sum - end.y + 1);
        walk_line(work, (lum_cell){ x, sum - x }, (lum_cell){ 1, -1 }, LUM_MIN(end.x, sum - first.y + 1) - x);
    }
}

/* In each row, the columns that are not shifted down come first. */
static void walk_half_rows(walk *work, lum_cell first, lum_cell end)
{
    for (int32_t y = first.y; y < end.y; y++) {
        for (int32_t shift = 0; shift < 2; shift++) {
            const int32_t x = first.x + (lum_tile_shift(&work->lattice, first.x) != shift);
            walk_line(work, (lum_cell){ x, y }, (lum_cell){ 2, 0 }, (end.x - x + 1) / 2);
        }
    }
}

static void walk_cells(walk *work)
{
    const lum_cell_range cells = work->seen->cells;
    if (work->lattice.orientation == LUM_TILES_ISOMETRIC)
        walk_diagonals(work, cells.first, cells.end);
    else if (lum_tile_map_is_staggered(&work->lattice) && work->lattice.layout & LUM_TILES_STAGGER_X)
        walk_half_rows(work, cells.first, cells.end);
    else
        walk_rows(work, cells.first, cells.end);
}

static bool is_whole_number(double value)
{
    return fabs(value - round(value)) < 0.01;
}

/* Sprites that interlock cannot each be moved onto pixels, so a map of them is moved as a whole, if its cells fit. */
static void snap_to_pixels(lum_plane_transform *to_clip, lum_gpu_rectangle area)
{
    const double across = area.width / 2.0, down = area.height / 2.0;
    if (fabs(to_clip->xy * across) + fabs(to_clip->yx * down) > 0.001 || !is_whole_number(to_clip->xx * across) ||
        !is_whole_number(to_clip->yy * down))
        return;
    to_clip->x = floor((to_clip->x + 1) * across + 0.501) / across - 1;
    to_clip->y = floor((to_clip->y + 1) * down + 0.501) / down - 1;
}

/* The anchor's coordinates are even, so cells that are counted from it have their stagger. */
static void place_lattice(walk *work)
{
    const lum_seen_map *seen = work->seen;
    const lum_vec2 size = lum_tile_cell_size(&seen->placed.map);
    lum_tile_map *lattice = &work->lattice;
    *lattice = seen->placed.map;
    lattice->tile_size = (lum_vec2){ 1, 1 };
    lattice->hex_side /= lattice->layout & LUM_TILES_STAGGER_X ? size.x : size.y;
    work->aspect = size.x / size.y;
    work->anchor = (lum_cell){ (seen->cells.first.x + seen->cells.end.x) / 4 * 2,
                               (seen->cells.first.y + seen->cells.end.y) / 4 * 2 };
    const lum_vec2 anchored = lum_tile_cell_box(lattice, work->anchor).min;
    lattice->height = 1; /* which would shift an isometric map */
    const lum_vec2 origin = lum_tile_cell_box(lattice, (lum_cell){ 0, 0 }).min;

    lum_plane_transform to_clip = lum_plane_combine(seen->to_clip, (lum_plane_transform){ size.x, .yy = size.y });
    if (work->draw.interlocks)
        snap_to_pixels(&to_clip, work->draw.area);
    work->draw.constants.to_clip = lum_plane_projection(lum_plane_combine(
        to_clip, (lum_plane_transform){ 1, 0, (double)anchored.x - origin.x, 0, 1, (double)anchored.y - origin.y }));
}

static void add_draws(const lum_tile_sprites *scratch, lum_frame_plan *plan)
{
    const size_t count = LUM_ITEM_COUNT(&scratch->batch_indices, uint32_t);
    const lum_gpu_span span =
        count ? lum_pass_list_reserve(plan->passes, count * sizeof(lum_gpu_sprite)) : (lum_gpu_span){ 0 };
    if (!span.buffer)
        return;
    tile_batch *batches = LUM_ITEMS(&scratch->batches, tile_batch);
    for (uint32_t i = 0, first = 0; i < LUM_ITEM_COUNT(&scratch->batches, tile_batch); first += batches[i++].count) {
        lum_gpu_draw *draw = &LUM_ITEMS(&scratch->images, known_image)[batches[i].image].draw;
        draw->streams[0] = span;
        lum_sprite_draw_instances(plan, draw, batches[i].first = first, batches[i].count);
    }
    lum_gpu_sprite *sprites = lum_gpu_span_memory(span);
    for (size_t i = 0; i < count; i++)
        sprites[batches[LUM_ITEMS(&scratch->batch_indices, uint32_t)[i]].first++] =
            LUM_ITEMS(&scratch->sprites, lum_gpu_sprite)[i];
    plan->statistics->tiles += count;
}

void lum_tile_sprites_draw(lum_tile_sprites *scratch, lum_frame_plan *plan, const lum_seen_map *seen,
                           lum_sprite_draw draw)
{
    const lum_tileset *set = seen->set;
    if (!lum_pass_list_check(plan->passes,
                             lum_vector_reserve(&scratch->types, set->count * sizeof(known_type), "tiles") &&
                                 lum_vector_reserve(&scratch->images, set->image_count * sizeof(known_image), "tiles")))
        return;
    scratch->stamp++;
    scratch->batch_indices.length = scratch->batches.length = 0;
    const lum_tile_box reach = lum_tileset_reach(set, &seen->placed.map);
    draw.interlocks = seen->placed.map.orientation != LUM_TILES_ORTHOGONAL;
    walk work = { scratch, plan, seen, draw,
                  .can_overlap = set->image_count > 1 &&
                                 (draw.interlocks || reach.min.x + reach.min.y + reach.max.x + reach.max.y > 0) };
    place_lattice(&work);
    walk_cells(&work);
    add_draws(scratch, plan);
}

void lum_tile_sprites_free(lum_tile_sprites *scratch)
{
    lum_vector *const vectors[] = { &scratch->types, &scratch->images, &scratch->sprites, &scratch->batch_indices,
                                    &scratch->batches };
    for (size_t i = 0; i < LUM_COUNT_OF(vectors); i++)
        lum_vector_free(vectors[i]);
}
