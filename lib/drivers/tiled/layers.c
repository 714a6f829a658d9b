/* Reads the tree of layers into nodes, with the cells of tile layers and the pictures of image layers. */
#include "drivers/tiled/reader.h"

#include <string.h>

typedef enum layer_type {
    TILE_LAYER,
    OBJECT_LAYER,
    IMAGE_LAYER,
    GROUP
} layer_type;

static void move_node(lum_tiled *tiled, uint32_t node, float x, float y)
{
    lum_vec3 *position = &tiled->nodes[node].transform.position;
    *position = lum_vec3_add(*position, lum_vec3_make(x, y, 0));
}

/* `holder` is a chunk, or the layer itself. */
static void read_part(lum_tiled *tiled, const json_t *layer, const json_t *holder, lum_tiled_area whole,
                      lum_tile *tiles)
{
    lum_tiled_input *in = &tiled->in;
    const lum_tiled_area part = lum_tiled_read_area(tiled, holder);
    const int64_t left = (int64_t)part.x - whole.x, top = (int64_t)part.y - whole.y;
    const size_t count = (size_t)part.width * part.height;
    if (left < 0 || top < 0 || left + part.width > whole.width || top + part.height > whole.height)
        LUM_TILED_REFUSE(in, holder, "these tiles lie outside their layer");
    if (!lum_tiled_within(in, holder, tiled->read_count += count, LUM_TILED_MAX_CELLS, "cells in its chunks"))
        return;
    lum_tile *corner = tiles + top * whole.width + left;
    if (part.width == whole.width) {
        lum_tiled_read_tiles(in, layer, holder, corner, count);
        return;
    }
    lum_tile *rows = lum_decoder_allocate(&in->decoder, count, sizeof *rows);
    if (rows && lum_tiled_read_tiles(in, layer, holder, rows, count))
        for (size_t y = 0; y < part.height; y++)
            memcpy(corner + y * whole.width, rows + y * part.width, part.width * sizeof *rows);
    in->decoder.host->release(rows);
}

/* Tiled keeps the cells whose tiles have been taken out of their set, and a hexagon's flag in other orientations. */
static void clear_unknown(lum_tiled *tiled, const json_t *layer, lum_tile *tiles, size_t count)
{
    const lum_tile kept = tiled->layout.orientation == LUM_TILES_HEXAGONAL ? UINT32_MAX : ~LUM_TILE_TURN_120;
    uint32_t unknown = 0;
    for (size_t i = 0; i < count && (i % 65536 || lum_tiled_proceeds(&tiled->in)); i++) {
        const uint32_t gid = tiles[i] & LUM_TILE_INDEX;
        const bool exists = gid < tiled->gid_end && tiled->map->types[gid].image.id;
        if (tiles[i])
            tiles[i] = exists ? tiles[i] & kept : 0;
        unknown = unknown || exists ? unknown : gid;
    }
    if (unknown)
        LUM_TILED_WARN(&tiled->in, layer, "no tile set has tile %u, so its cells are empty", unknown);
}

/* An infinite layer with no chunks may still have white space. */
static bool has_own_tiles(const lum_tiled *tiled, const json_t *layer)
{
    const json_t *data = lum_tiled_get(layer, "data");
    const char *text = json_is_string(data) ? json_string_value(data) : "";
    return tiled->is_infinite ? json_array_size(data) || text[strspn(text, LUM_TILED_SPACE)] : data != NULL;
}

static void read_tile_layer(lum_tiled *tiled, const json_t *layer, uint32_t node, const lum_tiled_look *look)
{
    const json_t *chunks = lum_tiled_list(&tiled->in, layer, "chunks");
    const lum_tiled_area area =
        tiled->is_infinite ? tiled->area : lum_tiled_align(tiled, lum_tiled_read_area(tiled, layer));
    const lum_bounds bounds = lum_tiled_bounds(tiled, area);
    lum_map_grid grid = { .component = tiled->layout };
    grid.component.width = area.width;
    grid.component.height = area.height;
    lum_tile *tiles = lum_tiled_add_grid(tiled, layer, node, grid, look);
    if (!tiles)
        return;
    move_node(tiled, node, bounds.min.x, bounds.max.y);
    if (has_own_tiles(tiled, layer))
        read_part(tiled, layer, layer, area, tiles);
    for (size_t i = 0; i < json_array_size(chunks); i++)
        read_part(tiled, layer, json_array_get(chunks, i), area, tiles);
    clear_unknown(tiled, layer, tiles, (size_t)area.width * area.height);
}

/* How many copies of `size` cover the span from `low` to `high`, and where the first of those begins. */
static uint32_t repeat(float low, float high, float size, float *start)
{
    const float first = floorf(low / size);
    *start = first * size;
    return (uint32_t)lum_clamp(ceilf(high / size) - first, 1, LUM_TILED_MAX_NUMBER);
}

/* One that repeats is a grid of copies, which covers the map. */
static void read_image_layer(lum_tiled *tiled, const json_t *layer, uint32_t node, const lum_tiled_look *look)
{
    lum_tiled_input *in = &tiled->in;
    const lum_map_image image = lum_tiled_read_image(tiled, layer);
    const bool repeats_x = lum_tiled_flag(in, layer, "repeatx", false),
               repeats_y = lum_tiled_flag(in, layer, "repeaty", false);
    if (!image.asset.id)
        return;
    if (!(repeats_x || repeats_y) || !image.width || !image.height) {
        lum_tiled_add_sprite(tiled, node, (lum_sprite){ image.asset, .pivot = { -0.5f, 0.5f } }, look);
        return;
    }
    const lum_bounds map = in->task->map->data.bounds;
    const lum_vec2 size = { (float)image.width, (float)image.height }, at = look->offset;
    lum_vec2 start = { 0, 0 };
    lum_tile_type *types = lum_tiled_keep(in, 2, sizeof *types);
    lum_map_grid grid = { { .tile_size = size }, .types = types, .type_count = 2 };
    grid.component.width = repeats_x ? repeat(map.min.x - at.x, map.max.x - at.x, size.x, &start.x) : 1;
    grid.component.height = repeats_y ? repeat(at.y - map.max.y, at.y - map.min.y, size.y, &start.y) : 1;
    lum_tile *tiles = lum_tiled_add_grid(tiled, layer, node, grid, look);
    if (!types || !tiles)
        return;
    types[1].image = image.asset;
    for (size_t i = 0; i < (size_t)grid.component.width * grid.component.height; i++)
        tiles[i] = 1;
    move_node(tiled, node, start.x, 0 - start.y);
}

static lum_tiled_look read_look(lum_tiled *tiled, const json_t *layer, lum_tiled_look look)
{
    lum_tiled_input *in = &tiled->in;
    const char *mode = lum_tiled_text(in, layer, "mode");
    lum_color tint = { 1, 1, 1, 1 };
    lum_tiled_color(in, layer, "tintcolor", &tint);
    tint.a *= lum_clamp(lum_tiled_number(in, layer, "opacity", 1), 0, 1);
    look.tint = (lum_color){ look.tint.r * tint.r, look.tint.g * tint.g, look.tint.b * tint.b, look.tint.a * tint.a };
    look.flags |= lum_tiled_flag(in, layer, "visible", true) ? 0 : LUM_DRAW_HIDDEN;
    if (strcmp(mode, "add") == 0)
        look.flags |= LUM_DRAW_ADDITIVE;
    else if (*mode && strcmp(mode, "normal") != 0)
        LUM_TILED_WARN(in, layer, "the blend mode \"%.20s\" is drawn as \"normal\"", mode);
    return look;
}

static void read_class_and_properties(lum_tiled *tiled, const json_t *json, uint32_t node)
{
    const char *class_name = lum_tiled_keep_text(&tiled->in, lum_tiled_text(&tiled->in, json, "class"));
    lum_tiled_give_properties(tiled, json, node, class_name, lum_tiled_read_properties(tiled, json));
}

static void read_group(lum_tiled *tiled, const json_t *group, uint32_t node, const lum_tiled_look *look);

/* Before version 0.15, an image layer's offset was its x and y. */
static void read_layer(lum_tiled *tiled, const json_t *layer, uint32_t parent, const lum_tiled_look *above)
{
    lum_tiled_input *in = &tiled->in;
    const layer_type type = (layer_type)lum_tiled_choice(in, layer, "type", "tilelayer|objectgroup|imagelayer|group");
    lum_vec2 offset = type == IMAGE_LAYER && !lum_tiled_get(layer, "offsetx")
                          ? lum_tiled_pair(in, layer, "x", "y")
                          : lum_tiled_pair(in, layer, "offsetx", "offsety");
    offset.y = 0 - offset.y;
    lum_tiled_look look = read_look(tiled, layer, *above);
    look.offset = (lum_vec2){ look.offset.x + offset.x, look.offset.y + offset.y };
    look.layer = type == GROUP ? 0 : tiled->draw_layer++;
    const uint32_t id = (uint32_t)lum_tiled_whole(in, layer, "id", 0, UINT32_MAX);
    const uint32_t node =
        lum_tiled_add_node(tiled, lum_tiled_keep_text(in, lum_tiled_text(in, layer, "name")), parent, offset, id);
    in->task->map->data.layer_count++;
    read_class_and_properties(tiled, layer, node);
    if (type == TILE_LAYER)
        read_tile_layer(tiled, layer, node, &look);
    else if (type == OBJECT_LAYER)
        lum_tiled_read_objects(tiled, layer, node, look);
    else if (type == IMAGE_LAYER)
        read_image_layer(tiled, layer, node, &look);
    else
        read_group(tiled, layer, node, &look);
}

static void read_group(lum_tiled *tiled, const json_t *group, uint32_t node, const lum_tiled_look *look)
{
    const json_t *layers = lum_tiled_list(&tiled->in, group, "layers");
    for (size_t i = 0; i < json_array_size(layers) && lum_tiled_proceeds(&tiled->in); i++)
        read_layer(tiled, json_array_get(layers, i), node, look);
}

static uint64_t count_nodes(const json_t *group)
{
    const json_t *layers = json_object_get(group, "layers");
    uint64_t count = json_array_size(json_object_get(group, "objects"));
    for (size_t i = 0; i < json_array_size(layers); i++)
        count += 1 + count_nodes(json_array_get(layers, i));
    return count;
}

/* The map's own node comes last, so that a layer or an object of its name is found first. */
void lum_tiled_read_layers(lum_tiled *tiled, const json_t *map)
{
    lum_tiled_input *in = &tiled->in;
    lum_map_file *file = in->task->map;
    const uint64_t count = count_nodes(map);
    lum_tiled_within(in, map, count, LUM_TILED_MAX_NODES, "layers and objects");
    file->model.nodes = tiled->nodes = lum_tiled_keep(in, count + 1, sizeof *tiled->nodes);
    file->keys = tiled->keys = lum_tiled_keep(in, count + 1, sizeof *tiled->keys);
    tiled->map->nodes = tiled->contents = lum_tiled_keep(in, count + 1, sizeof *tiled->contents);
    read_group(tiled, map, LUM_NO_INDEX, &(lum_tiled_look){ { 1, 1, 1, 1 }, .flags = LUM_DRAW_PIXELATED });
    if (lum_tiled_ok(in) && (lum_tiled_get(map, "properties") || lum_tiled_get(map, "class")))
        read_class_and_properties(tiled, map, lum_tiled_add_node(tiled, "map", LUM_NO_INDEX, (lum_vec2){ 0, 0 }, 0));
}
