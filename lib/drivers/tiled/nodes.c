/* Adds the nodes that layers and objects become, and what those hold, within the map's limits. */
#include "drivers/tiled/reader.h"

#include <string.h>

uint32_t lum_tiled_add_node(lum_tiled *tiled, const char *name, uint32_t parent, lum_vec2 position, uint64_t key)
{
    const uint32_t index = tiled->in.task->map->model.node_count++;
    tiled->nodes[index] = (lum_node_data){ name, LUM_TRANSFORM_IDENTITY, parent, .skin = LUM_NO_INDEX };
    tiled->nodes[index].transform.position = (lum_vec3){ position.x, position.y, 0 };
    tiled->keys[index] = key;
    return index;
}

static bool count_cells(lum_tiled *tiled, const json_t *object, uint64_t width, uint64_t height)
{
    return lum_tiled_within(&tiled->in, object, LUM_MAX(width, height), LUM_TILE_MAP_MAX_SIDE,
                            "cells along one side") &&
           lum_tiled_within(&tiled->in, object, tiled->cell_count += width * height, LUM_TILED_MAX_CELLS,
                            "cells in its layers");
}

lum_tile *lum_tiled_add_grid(lum_tiled *tiled, const json_t *object, uint32_t node, lum_map_grid grid,
                             const lum_tiled_look *look)
{
    lum_tile_map *map = &grid.component;
    lum_tile *tiles = count_cells(tiled, object, map->width, map->height)
                          ? lum_tiled_keep(&tiled->in, (size_t)map->width * map->height, sizeof *tiles)
                          : NULL;
    lum_map_grid *kept = lum_tiled_keep(&tiled->in, 1, sizeof *kept);
    if (!kept)
        return NULL;
    map->tint = look->tint;
    map->layer = look->layer;
    map->flags = look->flags;
    map->zeros = LUM_ZEROS_LITERAL;
    grid.tiles = tiles;
    *kept = grid;
    tiled->contents[node].grid = kept;
    return tiles;
}

void lum_tiled_add_sprite(lum_tiled *tiled, uint32_t node, lum_sprite sprite, const lum_tiled_look *look)
{
    lum_sprite *kept = lum_tiled_keep(&tiled->in, 1, sizeof *kept);
    sprite.tint = look->tint;
    sprite.layer = look->layer;
    sprite.flags |= look->flags | LUM_DRAW_LITERAL;
    if (kept)
        *kept = sprite;
    tiled->contents[node].sprite = kept;
}

bool lum_tiled_count_copies(lum_tiled *tiled, const json_t *object, uint64_t count)
{
    return lum_tiled_within(&tiled->in, object, tiled->copy_count += count, LUM_TILED_MAX_COPIES,
                            "properties, points and frames in its layers and objects");
}

void lum_tiled_give_properties(lum_tiled *tiled, const json_t *object, uint32_t node, const char *class_name,
                               lum_tiled_properties properties)
{
    lum_map_node *contents = &tiled->contents[node];
    contents->class_name = class_name;
    contents->properties = properties.items;
    contents->property_count = properties.count;
    lum_tiled_count_copies(tiled, object,
                           properties.value_count + (strlen(class_name) + strlen(tiled->nodes[node].name)) / 64);
}
