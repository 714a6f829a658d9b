#include "sweep/sweep.h"

#include <lumina.h>

static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    lum_tile_map map;
    lum_tile_path path;
    const lum_entity ground =
        lum_tile_map_create(world, LUM_TILE_MAP_DESC(.width = 200, .height = 100, LUM_TILE_ATLAS(.columns = 1)), &map);
    if (!ground.id || lum_tile_find_path(world, LUM_TILE_PATH(.map = &map, .to = { 20, 20 }), NULL, 0, &path) != LUM_OK)
        return lum_error_status();
    REQUIRE_EQUAL(path.cell_count, 21);
    return lum_entity_set(world, ground, LUM_COLLIDER, &(lum_collider){ .shape.kind = LUM_SHAPE_TILES });
}

SWEEP_COPING(engine_makes_searches_and_hashes_a_map_with_a_collider)
{
    needs_drivers("bullet");
    sweep_module((lum_module){ .start = start }, (char *[3]){ "--fast", "--ticks=2", "--record=/dev/null" });
}
