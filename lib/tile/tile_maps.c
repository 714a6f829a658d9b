/* The built-in types of <lumina/tile_map.h>. */
#include "tile/tile_maps.h"

#include "scene/defaults.h"
#include "scene/types.h"
#include "world/builtin.h"
#include "world/defaults.h"

_Static_assert(sizeof(lum_tile_type) == 64 && sizeof(lum_tile_map) == 128, "modules compile these sizes in");

typedef struct tile {
    lum_tile value;
} tile;

void lum_tile_maps_resolve(void *values, size_t count)
{
    for (lum_tile_map *map = values; count--; map++) {
        if (lum_zeros_mark(&map->zeros)) {
            map->tint = lum_color_or_default(map->tint, (lum_color){ 1, 1, 1, 1 });
            map->tile_size = (lum_vec2){ lum_or_default(map->tile_size.x, 1), lum_or_default(map->tile_size.y, 1) };
        }
    }
}

static lum_status create(void *no_state, lum_engine *engine)
{
    (void)no_state;
    const lum_builtin builtins[] = {
        { LUM_TILES, LUM_BUILTIN_NAMED(tile, "lum_tile", LUM_KIND_BUFFER, NULL, LUM_FIELD(tile, value)), NULL },
        { LUM_TILE_TYPES,
          LUM_BUILTIN(
              lum_tile_type, LUM_KIND_BUFFER, NULL, LUM_FIELD(lum_tile_type, image), LUM_FIELD(lum_tile_type, texture),
              LUM_FIELD_AS(lum_tile_type, region, LUM_TYPE_UINT16), LUM_FIELD(lum_tile_type, size),
              LUM_FIELD(lum_tile_type, offset), LUM_FIELD(lum_tile_type, first_frame),
              LUM_FIELD(lum_tile_type, frame_count), LUM_FIELD(lum_tile_type, duration), LUM_FIELD(lum_tile_type, cost),
              LUM_FIELD(lum_tile_type, flags), LUM_FIELD(lum_tile_type, reserved), LUM_FLAG_NAMES(flags, "solid")),
          NULL },
        { LUM_TILE_MAP,
          LUM_BUILTIN(
              lum_tile_map, LUM_KIND_COMPONENT, NULL, LUM_FIELD(lum_tile_map, tiles), LUM_FIELD(lum_tile_map, types),
              LUM_FIELD(lum_tile_map, width), LUM_FIELD(lum_tile_map, height), LUM_FIELD(lum_tile_map, tile_size),
              LUM_FIELD_AS(lum_tile_map, orientation, LUM_TYPE_UINT32), LUM_FIELD(lum_tile_map, layout),
              LUM_FIELD(lum_tile_map, hex_side), LUM_FIELD(lum_tile_map, tint), LUM_FIELD(lum_tile_map, layer),
              LUM_FIELD(lum_tile_map, flags), LUM_FIELD(lum_tile_map, zeros), LUM_FIELD(lum_tile_map, reserved),
              LUM_ENUM_NAMES(orientation, "orthogonal|isometric|staggered|hexagonal"),
              LUM_FLAG_NAMES(layout, "stagger_x|stagger_even|right_to_left|bottom_to_top"), LUM_DRAW_FLAG_NAMES),
          NULL },
    };
    if (lum_world_declare_each(engine->world, builtins, LUM_COUNT_OF(builtins)) != LUM_OK)
        return lum_error_status();
    lum_defaults_attach(engine->world, LUM_TILE_MAP, lum_tile_maps_resolve);
    return LUM_OK;
}

const lum_subsystem lum_tile_maps_subsystem = { .name = "tile maps", .create = create };
