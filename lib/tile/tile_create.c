/* Makes tile types from an atlas, and maps with their buffers. */
#include "base/compiler.h"
#include "base/sized_struct.h"
#include "tile/tile_grid.h"

#include <lumina/buffer.h>
#include <lumina/entity.h>

#include <inttypes.h>

enum {
    MAX_ATLAS_TILES = 1 << 20,
    MAX_CELLS = 1 << 28, /* which fill a buffer */
};

static uint64_t pixel_at(const lum_tile_atlas_desc *atlas, uint32_t place, uint32_t tile_size)
{
    return atlas->margin + place * ((uint64_t)tile_size + atlas->spacing);
}

/* Fills in its defaults. */
static lum_status read_atlas(lum_tile_atlas_desc *atlas, const lum_tile_atlas_desc *given, const char *function)
{
    if (lum_descriptor_read(atlas, sizeof *atlas, given, function) != LUM_OK)
        return lum_error_status();
    atlas->rows = atlas->rows ? atlas->rows : 1;
    atlas->tile_height = atlas->tile_height ? atlas->tile_height : atlas->tile_width;
    if (!atlas->columns)
        return lum_fail(LUM_ERROR_INVALID, "%s: the atlas needs its .columns", function);
    if (!atlas->tile_width && (atlas->image.id || atlas->texture.id))
        return lum_fail(LUM_ERROR_INVALID, "%s: the atlas needs its .tile_width, in pixels", function);
    if ((uint64_t)atlas->columns * atlas->rows > MAX_ATLAS_TILES)
        return lum_fail(LUM_ERROR_LIMIT, "%s: an atlas of %" PRIu32 " x %" PRIu32 " tiles is past the limit of %d",
                        function, atlas->columns, atlas->rows, MAX_ATLAS_TILES);
    if (pixel_at(atlas, atlas->columns - 1, atlas->tile_width) + atlas->tile_width > UINT16_MAX ||
        pixel_at(atlas, atlas->rows - 1, atlas->tile_height) + atlas->tile_height > UINT16_MAX)
        return lum_fail(LUM_ERROR_LIMIT, "%s: the atlas is past the limit of %d pixels each way", function, UINT16_MAX);
    return LUM_OK;
}

static lum_buffer create_types(lum_world *world, const lum_tile_atlas_desc *atlas, lum_entity owner)
{
    const uint32_t count = atlas->columns * atlas->rows;
    const lum_buffer buffer = lum_buffer_create(world, LUM_TILE_TYPES, count + 1, owner);
    lum_tile_type *types = buffer.id ? lum_buffer_write(world, buffer, LUM_TILE_TYPES, NULL) : NULL;
    for (uint32_t i = 0; types && i < count; i++)
        types[i + 1] = (lum_tile_type){ atlas->image, atlas->texture,
                                        .region = { (uint16_t)pixel_at(atlas, i % atlas->columns, atlas->tile_width),
                                                    (uint16_t)pixel_at(atlas, i / atlas->columns, atlas->tile_height),
                                                    (uint16_t)atlas->tile_width, (uint16_t)atlas->tile_height } };
    return buffer;
}

lum_buffer lum_tile_types_create(lum_world *world, const lum_tile_atlas_desc *desc, lum_entity owner)
{
    lum_tile_atlas_desc atlas;
    return read_atlas(&atlas, desc, __func__) == LUM_OK ? create_types(world, &atlas, owner) : (lum_buffer){ 0 };
}

static lum_status check_map(const lum_tile_map *map, const lum_tile_map_desc *desc, const char *function)
{
    if (!map->width || !map->height)
        return lum_fail(LUM_ERROR_INVALID, "%s: the map needs a .width and a .height", function);
    if (LUM_MAX(map->width, map->height) > LUM_TILE_MAP_MAX_SIDE || (uint64_t)map->width * map->height > MAX_CELLS)
        return lum_fail(LUM_ERROR_LIMIT,
                        "%s: a map of %" PRIu32 " x %" PRIu32 " is past the limits of %" PRIu32
                        " cells each way and %d in all",
                        function, map->width, map->height, LUM_TILE_MAP_MAX_SIDE, MAX_CELLS);
    if (lum_tile_map_flaw(map))
        return lum_fail(LUM_ERROR_INVALID, "%s: %s", function, lum_tile_map_flaw(map));
    if (!desc->atlas == !desc->types.id)
        return lum_fail(LUM_ERROR_INVALID, "%s: the map needs either an .atlas or .types", function);
    return LUM_OK;
}

static lum_status add_buffers(lum_world *world, lum_entity entity, lum_tile_map *map, const lum_tile_atlas_desc *atlas,
                              lum_tile fill)
{
    const size_t count = (size_t)map->width * map->height;
    if ((atlas && !(map->types = create_types(world, atlas, entity)).id) ||
        !(map->tiles = lum_buffer_create(world, LUM_TILES, count, entity)).id)
        return lum_error_status();
    lum_tile *tiles = lum_buffer_write(world, map->tiles, LUM_TILES, NULL);
    for (size_t i = 0; fill && i < count; i++)
        tiles[i] = fill;
    return lum_entity_set(world, entity, LUM_TILE_MAP, map);
}

/* A hexagon's side defaults to that of a regular one, at any tile_size that keeps its proportions. */
static lum_tile_map map_from(const lum_tile_map_desc *desc)
{
    lum_tile_map map = { .types = desc->types,
                         .width = desc->width,
                         .height = desc->height,
                         .tile_size = desc->tile_size,
                         .orientation = desc->orientation,
                         .layout = desc->layout,
                         .hex_side = desc->hex_side,
                         .layer = desc->layer };
    map.tile_size = lum_tile_cell_size(&map);
    if (map.orientation == LUM_TILES_HEXAGONAL && map.hex_side == 0)
        map.hex_side = (map.layout & LUM_TILES_STAGGER_X ? map.tile_size.x : map.tile_size.y) / 2;
    return map;
}

lum_entity lum_tile_map_create(lum_world *world, const lum_tile_map_desc *desc, lum_tile_map *map)
{
    lum_tile_map_desc own;
    lum_tile_atlas_desc atlas;
    if (map)
        *map = (lum_tile_map){ 0 };
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return (lum_entity){ 0 };
    lum_tile_map made = map_from(&own);
    if (check_map(&made, &own, __func__) != LUM_OK || (own.atlas && read_atlas(&atlas, own.atlas, __func__) != LUM_OK))
        return (lum_entity){ 0 };
    const lum_transform transform = lum_transform_at(own.position);
    const lum_entity entity = LUM_SPAWN(world, { LUM_TRANSFORM, &transform });
    if (entity.id && add_buffers(world, entity, &made, own.atlas ? &atlas : NULL, own.fill) != LUM_OK) {
        lum_entity_destroy(world, entity);
        return (lum_entity){ 0 };
    }
    if (map && entity.id)
        *map = made;
    return entity;
}
