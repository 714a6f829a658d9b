/* A tile map, between two engines. */
#include "replication/pair.h"

static const lum_cell corner = { 255, 255 }, door = { 3, 0 };

static lum_status declare(lum_engine *own)
{
    const lum_component replicated[] = { LUM_TRANSFORM, LUM_TILE_MAP, LUM_COLLIDER, LUM_NAME };
    for (size_t i = 0; i < sizeof replicated / sizeof *replicated; i++)
        lum_net_replicate(own, replicated[i]);
    return lum_replication_declare(own, LUM_REPLICATION(.update_rate = 60));
}

static const lum_tile_map *map(void)
{
    return lum_entity_read(here, lum_entity_find(here, "map"), LUM_TILE_MAP);
}

static void make_map(void)
{
    const lum_tile_atlas_desc *atlas =
        LUM_TILE_ATLAS(.image = lum_asset_load(engine, "tiles.png"), .columns = 2, .tile_width = 8);
    lum_tile_map own;
    const lum_entity entity =
        lum_tile_map_create(here, LUM_TILE_MAP_DESC(.width = 256, .height = 256, atlas, .fill = 2), &own);
    ((lum_tile_type *)lum_buffer_write(here, own.types, LUM_TILE_TYPES, NULL))[2].flags = LUM_TILE_SOLID;
    REQUIRE_OK(lum_entity_set_name(here, entity, "map"));
    REQUIRE_OK(lum_entity_set(here, entity, LUM_COLLIDER, &(lum_collider){ .shape.kind = LUM_SHAPE_TILES }));
    REQUIRE_OK(lum_entity_set(here, entity, LUM_REPLICATED, NULL));
}

static void open_door(void)
{
    REQUIRE_OK(lum_tile_set(here, map(), door, 1 | LUM_TILE_FLIP_X));
}

static float depth_at_door(void)
{
    lum_hit hit;
    REQUIRE_OK(lum_physics_cast(engine, LUM_CAST(.from = { 3.5f, 1, 0 }, .to = { 3.5f, -9, 0 }), &hit));
    return -hit.point.y;
}

static uint64_t bytes_received(void)
{
    lum_net_statistics statistics = { .size = sizeof statistics };
    REQUIRE_OK(lum_net_get_statistics(engine, &statistics));
    return statistics.bytes_received;
}

TEST(map_arrives_with_its_types_and_collides_and_then_only_its_changes_travel)
{
    needs_drivers("bullet png");
    enter_scratch_directory();
    capture_start();
    output_of("mkdir assets; echo "
              "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg== | "
              "base64 -d >assets/tiles.png");
    start_pair(declare, "--assets assets", "--assets assets", false);
    on_server(make_map);
    STEP_UNTIL(lum_entity_find(here, "map").id);
    const lum_tile_type *types = lum_buffer_read(here, map()->types, LUM_TILE_TYPES, NULL);
    REQUIRE(types && types[2].region.x == 8 && lum_tile_get(here, map(), corner) == 2);
    REQUIRE(strcmp(lum_asset_name(engine, types[1].image), "tiles.png") == 0 && fabsf(depth_at_door()) < 1e-4f);

    step_pair(10);
    const uint64_t before = bytes_received();
    on_server(open_door);
    STEP_UNTIL(lum_tile_get(here, map(), door) == (1 | LUM_TILE_FLIP_X));
    REQUIRE(fabsf(depth_at_door() - 1) < 1e-4f && bytes_received() - before < 8000);
    stop_pair();
}
