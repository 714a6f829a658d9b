/* Reads a map's orientation and size, and places cells and objects where Tiled draws them. */
#include "drivers/tiled/reader.h"

static bool is_staggered(const lum_tiled *tiled)
{
    return tiled->layout.orientation >= LUM_TILES_STAGGERED;
}

lum_tiled_area lum_tiled_read_area(lum_tiled *tiled, const json_t *object)
{
    lum_tiled_input *in = &tiled->in;
    lum_tiled_area area;
    area.x = (int32_t)lum_tiled_whole(in, object, "x", -LUM_TILED_MAX_CELL, LUM_TILED_MAX_CELL);
    area.y = (int32_t)lum_tiled_whole(in, object, "y", -LUM_TILED_MAX_CELL, LUM_TILED_MAX_CELL);
    area.width = (uint32_t)lum_tiled_whole(in, object, "width", 1, LUM_TILE_MAP_MAX_SIDE);
    area.height = (uint32_t)lum_tiled_whole(in, object, "height", 1, LUM_TILE_MAP_MAX_SIDE);
    return area;
}

lum_tiled_area lum_tiled_align(const lum_tiled *tiled, lum_tiled_area area)
{
    const bool shifts_columns = tiled->layout.layout & LUM_TILES_STAGGER_X;
    const uint32_t left = is_staggered(tiled) && shifts_columns && area.x % 2;
    const uint32_t up = is_staggered(tiled) && !shifts_columns && area.y % 2;
    return (lum_tiled_area){ area.x - (int32_t)left, area.y - (int32_t)up, area.width + left, area.height + up };
}

static lum_tiled_area unite(lum_tiled_area a, lum_tiled_area b)
{
    if (!a.width)
        return b;
    const int32_t x = LUM_MIN(a.x, b.x), y = LUM_MIN(a.y, b.y);
    return (lum_tiled_area){ x, y, (uint32_t)(LUM_MAX(a.x + (int32_t)a.width, b.x + (int32_t)b.width) - x),
                             (uint32_t)(LUM_MAX(a.y + (int32_t)a.height, b.y + (int32_t)b.height) - y) };
}

static lum_tiled_area cover_chunks(lum_tiled *tiled, const json_t *group, lum_tiled_area area)
{
    const json_t *chunks = lum_tiled_list(&tiled->in, group, "chunks");
    const json_t *layers = lum_tiled_list(&tiled->in, group, "layers");
    for (size_t i = 0; i < json_array_size(chunks); i++)
        area = unite(area, lum_tiled_read_area(tiled, json_array_get(chunks, i)));
    for (size_t i = 0; i < json_array_size(layers); i++)
        area = cover_chunks(tiled, json_array_get(layers, i), area);
    return area;
}

/* `along` is the axis on which hexagons interlock, and `across` the one on which every other line is shifted. */
static void stagger(float side, uint32_t lines, float tile_along, float tile_across, lum_vec2 *step, lum_vec2 *extra)
{
    *step = (lum_vec2){ (tile_along + side) / 2, tile_across };
    *extra = (lum_vec2){ (tile_along - side) / 2, lines > 1 ? tile_across / 2 : 0 };
}

lum_bounds lum_tiled_bounds(const lum_tiled *tiled, lum_tiled_area area)
{
    const lum_vec2 tile = tiled->layout.tile_size;
    const float x = (float)area.x, y = (float)area.y, width = (float)area.width, height = (float)area.height;
    lum_vec2 step = tile, extra = { 0, 0 };
    if (is_staggered(tiled) && (tiled->layout.layout & LUM_TILES_STAGGER_X)) {
        stagger(tiled->layout.hex_side, area.width, tile.x, tile.y, &step, &extra);
    } else if (is_staggered(tiled)) {
        stagger(tiled->layout.hex_side, area.height, tile.y, tile.x, &step, &extra);
        step = (lum_vec2){ step.y, step.x };
        extra = (lum_vec2){ extra.y, extra.x };
    }
    lum_vec2 corner = { x * step.x, y * step.y }, size = { width * step.x + extra.x, height * step.y + extra.y };
    if (tiled->layout.orientation == LUM_TILES_ISOMETRIC) {
        corner = (lum_vec2){ (x - y - height) * tile.x / 2 + tiled->top_x, (x + y) * tile.y / 2 };
        size = (lum_vec2){ (width + height) * tile.x / 2, (width + height) * tile.y / 2 };
    }
    return (lum_bounds){ { corner.x, 0 - corner.y - size.y, 0 }, { corner.x + size.x, 0 - corner.y, 0 } };
}

lum_vec2 lum_tiled_vector(const lum_tiled *tiled, lum_vec2 vector)
{
    const lum_vec2 tile = tiled->layout.tile_size;
    if (tiled->layout.orientation != LUM_TILES_ISOMETRIC)
        return (lum_vec2){ vector.x, 0 - vector.y };
    return (lum_vec2){ (vector.x - vector.y) * tile.x / (2 * tile.y), 0 - (vector.x + vector.y) / 2 };
}

lum_vec2 lum_tiled_position(const lum_tiled *tiled, lum_vec2 position)
{
    const lum_vec2 vector = lum_tiled_vector(tiled, position);
    return (lum_vec2){ vector.x + tiled->top_x, vector.y };
}

/* Tiled keeps the corners of staggered cells on whole pixels, which takes one from an odd size. */
static void read_stagger(lum_tiled *tiled, const json_t *map)
{
    lum_tiled_input *in = &tiled->in;
    lum_tile_map *layout = &tiled->layout;
    const bool shifts_columns = lum_tiled_choice(in, map, "staggeraxis", "y|x");
    layout->layout = (shifts_columns ? LUM_TILES_STAGGER_X : 0) |
                     (lum_tiled_choice(in, map, "staggerindex", "odd|even") ? LUM_TILES_STAGGER_EVEN : 0);
    float *along = shifts_columns ? &layout->tile_size.x : &layout->tile_size.y;
    float *across = shifts_columns ? &layout->tile_size.y : &layout->tile_size.x;
    if (layout->orientation == LUM_TILES_HEXAGONAL)
        layout->hex_side = (float)lum_tiled_whole(in, map, "hexsidelength", 0, (int64_t)*along);
    *along = lum_max(2 * floorf((*along - layout->hex_side) / 2) + layout->hex_side, 1);
    *across = lum_max(2 * floorf(*across / 2), 1);
}

void lum_tiled_read_layout(lum_tiled *tiled, const json_t *map)
{
    static const uint32_t orders[] = { 0, LUM_TILES_BOTTOM_TO_TOP, LUM_TILES_RIGHT_TO_LEFT,
                                       LUM_TILES_RIGHT_TO_LEFT | LUM_TILES_BOTTOM_TO_TOP };
    lum_tiled_input *in = &tiled->in;
    lum_tile_map *layout = &tiled->layout;
    lum_map_data *data = &in->task->map->data;
    layout->orientation =
        (lum_tile_orientation)lum_tiled_choice(in, map, "orientation", "orthogonal|isometric|staggered|hexagonal");
    layout->tile_size.x = (float)lum_tiled_whole(in, map, "tilewidth", 1, LUM_TILED_MAX_PIXELS);
    layout->tile_size.y = (float)lum_tiled_whole(in, map, "tileheight", 1, LUM_TILED_MAX_PIXELS);
    if (is_staggered(tiled))
        read_stagger(tiled, map);
    else if (layout->orientation == LUM_TILES_ORTHOGONAL)
        layout->layout = orders[lum_tiled_choice(in, map, "renderorder", "right-down|right-up|left-down|left-up")];

    tiled->is_infinite = lum_tiled_flag(in, map, "infinite", false);
    const int64_t least = !tiled->is_infinite;
    const uint32_t width = (uint32_t)lum_tiled_whole(in, map, "width", least, LUM_TILE_MAP_MAX_SIDE);
    const uint32_t height = (uint32_t)lum_tiled_whole(in, map, "height", least, LUM_TILE_MAP_MAX_SIDE);
    if (layout->orientation == LUM_TILES_ISOMETRIC)
        tiled->top_x = (float)height * layout->tile_size.x / 2;
    const lum_tiled_area chunks = cover_chunks(tiled, tiled->is_infinite ? map : NULL, (lum_tiled_area){ 0 });
    tiled->area =
        chunks.width ? lum_tiled_align(tiled, chunks) : (lum_tiled_area){ 0, 0, LUM_MAX(width, 1), LUM_MAX(height, 1) };
    *data = (lum_map_data){ sizeof *data,
                            tiled->area.width,
                            tiled->area.height,
                            tiled->area.x,
                            tiled->area.y,
                            layout->tile_size,
                            .bounds = lum_tiled_bounds(tiled, tiled->area) };
    lum_tiled_color(in, map, "backgroundcolor", &data->background);
}
